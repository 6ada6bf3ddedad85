package knowledge_test

import (
	"context"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/medrel/medrel/internal/database"
	"github.com/medrel/medrel/internal/fault"
	"github.com/medrel/medrel/internal/knowledge"
	"github.com/medrel/medrel/internal/registry"
	"github.com/medrel/medrel/internal/servertest"
)

func TestMain(m *testing.M) { servertest.Main(m) }

func TestStore(t *testing.T) {
	servertest.EachStorage(t, func(t *testing.T, storage servertest.Storage) {
		ctx := t.Context()
		state, err := registry.Location(storage).Open(ctx)
		require.NoError(t, err)
		defer state.Close()
		store := knowledge.Store{DB: state.DB, Blobs: state.Blobs}
		current := func() string {
			digest, err := store.Resolve(ctx, "")
			require.NoError(t, err)
			return digest
		}
		assert.Empty(t, current())

		files, err := knowledge.Files(samples)
		require.NoError(t, err)
		var importing sync.WaitGroup
		for _, part := range [][]knowledge.File{files[:2], files[2:5], files[5:]} {
			read, err := knowledge.Read(ctx, part)
			require.NoError(t, err)
			importing.Go(func() {
				_, err := store.Add(ctx, read)
				assert.NoError(t, err)
			})
		}
		importing.Wait()
		whole := build(t, nil, samples).Digest
		require.Equal(t, whole, current(), "imports at once lose nothing")
		all, err := store.List(ctx)
		require.NoError(t, err)
		require.Len(t, all, 3)
		earlier := all[2].GetDigest()
		if earlier == whole { // They may be of one millisecond.
			earlier = all[0].GetDigest()
		}

		unused := func(context.Context, database.Querier, string) error { return nil }
		require.ErrorIs(t, store.Delete(ctx, whole, unused), fault.Conflict)
		_, err = store.Use(ctx, earlier[:12])
		require.NoError(t, err)
		assert.Equal(t, earlier, current())
		require.NoError(t, store.Delete(ctx, whole, unused))
		for _, reference := range []string{whole, earlier[:11], strings.Repeat("%", 12)} {
			_, err = store.Use(ctx, reference)
			require.ErrorIs(t, err, fault.UnknownKnowledge)
		}
		keys, err := state.Blobs.Keys(ctx, "")
		require.NoError(t, err)
		assert.Len(t, keys, 4)

		require.NoError(t, state.Blobs.Put(ctx, "knowledge/"+earlier, strings.NewReader("")))
		_, err = store.Open(ctx, earlier, false)
		require.ErrorIs(t, err, fault.BadKnowledge)
		_, err = store.Use(ctx, knowledge.None)
		require.NoError(t, err)
		assert.Empty(t, current())
	})
}
