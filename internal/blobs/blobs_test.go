package blobs_test

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/medrel/medrel/internal/blobs"
	"github.com/medrel/medrel/internal/servertest"
)

func TestMain(m *testing.M) { servertest.Main(m) }

func TestABlobIsWholeOrAbsent(t *testing.T) {
	servertest.EachStorage(t, func(t *testing.T, s servertest.Storage) {
		ctx := t.Context()
		store, err := blobs.OpenFolder(s.Home)
		if s.Blobs != "" {
			store, err = blobs.OpenS3(ctx, s.Blobs)
		}
		require.NoError(t, err)
		defer store.Close()

		inParts := bytes.Repeat([]byte("0123456789"), 2<<20)
		require.NoError(t, store.Put(ctx, "a/large", bytes.NewReader(inParts)))
		require.NoError(t, store.Put(ctx, "ab/empty", strings.NewReader("")))
		broken := errors.New("broken")
		require.ErrorIs(t, store.Write(ctx, "a/large", func(w io.Writer) error {
			_, _ = w.Write([]byte("half"))
			return broken
		}), broken)
		stored, err := store.Read(ctx, "a/large")
		require.NoError(t, err)
		assert.True(t, bytes.Equal(inParts, stored))

		require.NoError(t, store.Delete(ctx, "a/"))
		require.NoError(t, store.Delete(ctx, "never/"))
		_, err = store.Open(ctx, "a/large")
		require.ErrorIs(t, err, fs.ErrNotExist)
		keys, err := store.Keys(ctx, "")
		require.NoError(t, err)
		assert.Equal(t, []string{"ab/empty"}, keys)
	})
}

func TestCredentialsAreNotSearchedFor(t *testing.T) {
	metadata := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the metadata server was asked") }))
	defer metadata.Close()
	bucket := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusForbidden) }))
	defer bucket.Close()
	t.Setenv("AWS_EC2_METADATA_SERVICE_ENDPOINT", metadata.URL)
	t.Setenv("AWS_DEFAULTS_MODE", "auto")
	t.Setenv("AWS_ACCESS_KEY_ID", "")
	address := "s3://models?endpoint=" + bucket.URL

	_, err := blobs.OpenS3(t.Context(), address)
	require.ErrorContains(t, err, "set AWS_ACCESS_KEY_ID")

	t.Setenv("AWS_ACCESS_KEY_ID", "id")
	t.Setenv("AWS_SECRET_ACCESS_KEY", "hunter2")
	for address, want := range map[string]string{
		address:                       "cannot list the bucket",
		address + "&secret=hunter2":   "unknown parameter",
		address + "&credentials=auto": "ambient",
		strings.Replace(address, "models", "id:hunter2@models", 1): "must hold no keys",
	} {
		_, err := blobs.OpenS3(t.Context(), address)
		require.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), "hunter2")
	}
}
