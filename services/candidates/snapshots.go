package candidates

import (
	"context"

	"github.com/medrel/medrel/internal/bundle"
	"github.com/medrel/medrel/internal/knowledge"
)

// cachedSnapshots is room for the current one, and for two that jobs have pinned.
const cachedSnapshots = 3

// digestsAlone lets the cache of bundles keep what else is named by a digest.
type digestsAlone struct{}

func (digestsAlone) Open(_ context.Context, digest string) (*bundle.Bundle, error) {
	return &bundle.Bundle{Digest: digest}, nil
}

func snapshotCache(source knowledge.Source, whole bool) *bundle.Cache[*knowledge.Snapshot] {
	open := func(ctx context.Context, b *bundle.Bundle) (*knowledge.Snapshot, error) {
		return source.Open(ctx, b.Digest, whole)
	}
	return bundle.NewBudgetCache(digestsAlone{}, open, bundle.Budget[*knowledge.Snapshot]{
		Max: cachedSnapshots, Size: func(*knowledge.Snapshot) int64 { return 1 }, Free: func(*knowledge.Snapshot) {},
	})
}
