// Package assets keeps what is uploaded for training: corpora, encoders, word
// vectors and knowledge. An asset is a set of files, written once and named by its
// digest. Each owner has a copy of their own, so that to delete one deletes its bytes.
//
// Methods act for the caller of their context.
package assets

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/blobs"
	"github.com/medrel/medrel/internal/caller"
	"github.com/medrel/medrel/internal/database"
	"github.com/medrel/medrel/internal/fault"
	"github.com/medrel/medrel/internal/transfer"
)

// Limit is the most that one asset may hold.
var Limit = transfer.Limit{Files: 20_000, Bytes: 16 << 30}

// Store holds assets: each is a row, and one blob of its files end to end.
type Store struct {
	DB    *database.DB
	Blobs *blobs.Store
}

// Copy is one owner's copy of an asset.
type Copy struct {
	*medrelv1.Asset
	// ID is never used again, and orders copies by their age.
	ID string
}

func key(id string) string { return "assets/" + id }

// KindName returns a kind as people write it, such as "corpus".
func KindName(kind medrelv1.AssetKind) string {
	return strings.ToLower(strings.TrimPrefix(kind.String(), "ASSET_KIND_"))
}

// Digest returns the name of a set of files.
func Digest(kind medrelv1.AssetKind, files []*medrelv1.File) string {
	hash := sha256.New()
	fmt.Fprintln(hash, KindName(kind))
	byPath := func(a, b *medrelv1.File) int { return strings.Compare(a.GetPath(), b.GetPath()) }
	for _, file := range slices.SortedFunc(slices.Values(files), byPath) {
		fmt.Fprintf(hash, "%s  %s\n", file.GetSha256(), file.GetPath())
	}
	return fmt.Sprintf("%x", hash.Sum(nil))
}

const (
	selectCopies = `SELECT id, digest, kind, name, owner, size, created_at, `
	// visible takes the arguments that viewer returns.
	visible = ` FROM assets WHERE digest IS NOT NULL AND (owner = $1 OR $2 OR kind <> $3) `
)

func viewer(ctx context.Context, more ...any) []any {
	c := caller.From(ctx)
	return append([]any{c.Name, c.Has(caller.Admin), int32(medrelv1.AssetKind_ASSET_KIND_CORPUS)}, more...)
}

func scanCopy(row database.Row) (Copy, error) {
	c := Copy{Asset: &medrelv1.Asset{}}
	var created int64
	var files []byte
	if err := row.Scan(&c.ID, &c.Digest, &c.Kind, &c.Name, &c.Owner, &c.Size, &created, &files); err != nil {
		return Copy{}, err
	}
	c.CreateTime = timestamppb.New(time.UnixMilli(created))
	return c, proto.UnmarshalOptions{Merge: true}.Unmarshal(files, c.Asset)
}

// Get returns a copy that the caller may use, their own if they have one.
func (s Store) Get(ctx context.Context, digest string) (Copy, error) {
	found, err := scanCopy(s.DB.Reader.QueryRowContext(ctx,
		selectCopies+`files`+visible+`AND digest = $4 ORDER BY owner <> $1, id LIMIT 1`, viewer(ctx, digest)...))
	if errors.Is(err, sql.ErrNoRows) {
		return Copy{}, unknown(digest)
	}
	return found, err
}

func unknown(digest string) error {
	return fault.UnknownAsset.Errorf("unknown asset %.64q: see `medrel asset list`", digest)
}

// List returns up to limit copies without their files, newest first, after the one with that ID if it is set.
func (s Store) List(ctx context.Context, after string, limit int) ([]Copy, error) {
	return database.All(ctx, s.DB.Reader, scanCopy,
		selectCopies+`NULL`+visible+`AND ($4 = '' OR id < $4) ORDER BY id DESC LIMIT $5`, viewer(ctx, after, limit)...)
}

// Exists reports whether a copy is still there, whoever owns it.
func (s Store) Exists(ctx context.Context, id string) (exists bool, err error) {
	err = s.DB.Reader.QueryRowContext(ctx, `SELECT EXISTS (SELECT 1 FROM assets WHERE id = $1 AND digest IS NOT NULL)`, id).Scan(&exists)
	return exists, err
}
