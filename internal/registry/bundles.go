package registry

import (
	"bytes"
	"context"
	"fmt"
	"slices"

	"github.com/medrel/medrel/internal/bundle"
	"github.com/medrel/medrel/internal/fault"
)

func key(digest, file string) string { return "bundles/" + digest + "/" + file }

// Put stores a bundle, which exists from the moment that its last file, the
// manifest, does. To put it again repairs any file that is missing or damaged.
func (r *Registry) Put(ctx context.Context, b *bundle.Bundle) error {
	for _, file := range b.Files() {
		data, err := b.Read(ctx, file)
		if err != nil {
			return err
		}
		if stored, err := r.Blobs.Read(ctx, key(b.Digest, file)); err == nil && bytes.Equal(stored, data) {
			continue
		}
		if err := r.Blobs.Put(ctx, key(b.Digest, file), bytes.NewReader(data)); err != nil {
			return fmt.Errorf("storing %s of model %.12s: %w", file, b.Digest, err)
		}
	}
	return nil
}

// Open returns a stored bundle. Its files are read, and verified, on demand.
func (r *Registry) Open(ctx context.Context, digest string) (*bundle.Bundle, error) {
	if err := r.checkStored(ctx, digest); err != nil {
		return nil, err
	}
	return bundle.OpenStored(ctx, digest, func(ctx context.Context, file string) ([]byte, error) {
		return r.Blobs.Read(ctx, key(digest, file))
	})
}

func (r *Registry) checkStored(ctx context.Context, digest string) error {
	if bundle.IsDigest(digest) {
		stored, err := r.Blobs.Exists(ctx, key(digest, bundle.ManifestFile))
		if err != nil {
			return fmt.Errorf("looking for model %.12s: %w", digest, err)
		}
		if stored {
			return nil
		}
	}
	return fault.UnknownModel.Errorf("unknown model %.64q: the blob store has no such bundle; see `medrel model list`", digest)
}

func (r *Registry) checkWhole(ctx context.Context, digest string) error {
	b, err := r.Open(ctx, digest)
	if err != nil {
		return err
	}
	keys, err := r.Blobs.Keys(ctx, key(digest, ""))
	if err != nil {
		return err
	}
	for _, file := range b.Files() {
		if !slices.Contains(keys, key(digest, file)) {
			return fault.BadBundle.Errorf("the blob store lacks %s of model %.12s: import or train it again", file, digest)
		}
	}
	return nil
}
