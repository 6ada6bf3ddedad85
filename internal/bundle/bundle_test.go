package bundle_test

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/bundle"
	"github.com/medrel/medrel/internal/fault"
)

func newBundle(t *testing.T, file, content string) *bundle.Bundle {
	t.Helper()
	b, err := bundle.New(&medrelv1.Manifest{Family: "document"}, map[string][]byte{file: []byte(content)})
	require.NoError(t, err)
	return b
}

func open(t *testing.T, dir string) *bundle.Bundle {
	t.Helper()
	b, err := bundle.OpenFS(os.DirFS(dir))
	require.NoError(t, err)
	return b
}

func TestTheDigestNamesTheContent(t *testing.T) {
	b := newBundle(t, "a.txt", "")
	manifest, err := b.Read(t.Context(), bundle.ManifestFile)
	require.NoError(t, err)
	//nolint:testifylint // the very bytes count, not only their JSON
	assert.Equal(t, []byte(`{
  "formatVersion": 1,
  "family": "document",
  "checksums": {
    "a.txt": "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"
  }
}
`), manifest, "a change in these bytes renames every model")
	assert.True(t, bundle.IsDigest(b.Digest))
	assert.NotEqual(t, b.Digest, newBundle(t, "a.txt", "x").Digest)
	assert.Equal(t, []string{"z", bundle.ManifestFile}, newBundle(t, "z", "").Files())
}

func TestDamageIsFound(t *testing.T) {
	b, dir := newBundle(t, "vocab.txt", "one"), t.TempDir()
	require.NoError(t, b.WriteDir(t.Context(), dir))
	read := func(_ context.Context, name string) ([]byte, error) { return fs.ReadFile(os.DirFS(dir), name) }
	stored, err := bundle.OpenStored(t.Context(), b.Digest, read)
	require.NoError(t, err)
	data, err := stored.Read(t.Context(), "vocab.txt")
	require.NoError(t, err)
	assert.Equal(t, "one", string(data))

	_, err = bundle.OpenStored(t.Context(), newBundle(t, "vocab.txt", "two").Digest, read)
	require.ErrorIs(t, err, fault.BadBundle)
	_, err = stored.Read(t.Context(), "other")
	require.ErrorIs(t, err, fault.BadBundle)
	require.NoError(t, os.WriteFile(filepath.Join(dir, "vocab.txt"), []byte("two"), 0o600))
	_, err = stored.Read(t.Context(), "vocab.txt")
	require.ErrorContains(t, err, "does not match its checksum")
	require.NoError(t, os.Remove(filepath.Join(dir, "vocab.txt")))
	_, err = stored.Read(t.Context(), "vocab.txt")
	require.ErrorContains(t, err, "is missing")
}

func TestBadManifests(t *testing.T) {
	for manifest, want := range map[string]string{
		`{"formatV`:                                                "cannot be read",
		`{"name": "an app"}`:                                       "not a model bundle",
		`{"formatVersion": 99, "family": 3}`:                       "bundle format 99",
		`{"formatVersion": 1, "new": 3}`:                           "upgrade medrel",
		`{"formatVersion": 1, "checksums": {"../a": ""}}`:          "cannot hold a file",
		`{"formatVersion": 1, "checksums": {"Manifest.json": ""}}`: "cannot hold a file",
	} {
		_, err := bundle.OpenFS(fstest.MapFS{bundle.ManifestFile: {Data: []byte(manifest)}})
		require.ErrorIs(t, err, fault.BadBundle, manifest)
		require.ErrorContains(t, err, want)
	}
	_, err := bundle.OpenFS(fstest.MapFS{})
	require.ErrorIs(t, err, fault.BadBundle)
}

func TestWriteDirReplacesOnlyABundle(t *testing.T) {
	parent := t.TempDir()
	dir, link := filepath.Join(parent, "model"), filepath.Join(t.TempDir(), "link")
	first, second := newBundle(t, "a", "1"), newBundle(t, "b", "2")
	require.NoError(t, first.WriteDir(t.Context(), dir))

	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	require.ErrorIs(t, second.WriteDir(cancelled, dir), context.Canceled)
	assert.Equal(t, first.Digest, open(t, dir).Digest)

	require.NoError(t, os.Symlink(dir, link))
	require.NoError(t, second.WriteDir(t.Context(), link))
	assert.Equal(t, second.Digest, open(t, dir).Digest)
	assert.NoFileExists(t, filepath.Join(dir, "a"))
	beside, err := os.ReadDir(parent)
	require.NoError(t, err)
	assert.Len(t, beside, 1)

	require.NoError(t, bundle.CheckDir(dir))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "notes.txt"), nil, 0o600))
	require.ErrorContains(t, bundle.CheckDir(dir), "notes.txt")
	require.ErrorContains(t, first.WriteDir(t.Context(), dir), "notes.txt")
	assert.FileExists(t, filepath.Join(dir, "notes.txt"))
}
