package assets_test

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/assets"
	"github.com/medrel/medrel/internal/caller"
	"github.com/medrel/medrel/internal/fault"
	"github.com/medrel/medrel/internal/registry"
	"github.com/medrel/medrel/internal/servertest"
	"github.com/medrel/medrel/internal/transfer"
)

func TestMain(m *testing.M) { servertest.Main(m) }

// files yields files that each hold their own path, and then end.
func files(end error, paths ...string) transfer.Source {
	return func() (*medrelv1.FileChunk, error) {
		if len(paths) == 0 {
			return nil, end
		}
		chunk := &medrelv1.FileChunk{Path: paths[0], Data: []byte(paths[0])}
		paths = paths[1:]
		return chunk, nil
	}
}

func TestEachOwnerHasACopyThatCanBeDeleted(t *testing.T) {
	servertest.EachStorage(t, func(t *testing.T, s servertest.Storage) {
		as := func(name string, role caller.Role) context.Context {
			return caller.With(t.Context(), caller.Caller{Name: name, Roles: []caller.Role{role}})
		}
		ann, bob, admin := as("ann", caller.Train), as("bob", caller.Train), as("root", caller.Admin)
		state, err := registry.Location(s).Open(admin)
		require.NoError(t, err)
		defer state.Close()
		store := assets.Store{DB: state.DB, Blobs: state.Blobs}
		upload := func(ctx context.Context, kind medrelv1.AssetKind, paths ...string) assets.Copy {
			uploaded, err := store.Upload(ctx, kind, "label", files(io.EOF, paths...))
			require.NoError(t, err)
			return uploaded
		}
		requireBlobs := func(n int) []string {
			t.Helper()
			keys, err := state.Blobs.Keys(admin, "")
			require.NoError(t, err)
			require.Len(t, keys, n)
			return keys
		}
		const corpus = medrelv1.AssetKind_ASSET_KIND_CORPUS

		anns := upload(ann, corpus, "b", "a/x")
		assert.Equal(t, anns.ID, upload(ann, corpus, "a/x", "b").ID)
		broken := errors.New("the connection broke")
		_, err = store.Upload(ann, corpus, "", files(broken, "c"))
		require.ErrorIs(t, err, broken)
		requireBlobs(1)

		_, err = store.Get(bob, anns.GetDigest())
		require.ErrorIs(t, err, fault.UnknownAsset)
		require.ErrorIs(t, store.Delete(bob, anns.GetDigest(), ""), fault.UnknownAsset)
		require.ErrorIs(t, store.Delete(bob, anns.GetDigest(), "ann"), fault.RoleMissing)
		vectors := upload(ann, medrelv1.AssetKind_ASSET_KIND_VECTORS, "a/x", "b")
		seen, err := store.List(bob, "", 10)
		require.NoError(t, err)
		require.Len(t, seen, 1)
		assert.Equal(t, vectors.GetDigest(), seen[0].GetDigest())
		seen, err = store.List(admin, vectors.ID, 10)
		require.NoError(t, err)
		require.Len(t, seen, 1)
		assert.Equal(t, anns.ID, seen[0].ID)

		bobs := upload(bob, corpus, "b", "a/x")
		assert.Equal(t, []any{anns.GetDigest(), "bob", int64(4)}, []any{bobs.GetDigest(), bobs.GetOwner(), bobs.GetSize()})
		require.NoError(t, store.Delete(ann, anns.GetDigest(), ""))
		require.NoError(t, store.Delete(admin, vectors.GetDigest(), "ann"))
		key := requireBlobs(1)[0]
		require.ErrorIs(t, store.Unpack(admin, anns.ID, t.TempDir()), fault.UnknownAsset)
		dir := t.TempDir()
		require.NoError(t, store.Unpack(admin, bobs.ID, dir))
		content, err := os.ReadFile(filepath.Join(dir, "a", "x"))
		require.NoError(t, err)
		assert.Equal(t, "a/x", string(content))

		require.NoError(t, state.Blobs.Put(admin, key, strings.NewReader("ba/y")))
		require.ErrorContains(t, store.Unpack(admin, bobs.ID, t.TempDir()), "is damaged")

		// This is how a process that is killed in the middle of a deletion leaves it.
		_, err = state.DB.ExecContext(admin, `UPDATE assets SET digest = NULL, created_at = 0`)
		require.NoError(t, err)
		require.NoError(t, store.Sweep(admin))
		requireBlobs(0)
	})
}
