package pretrained_test

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	model  = "lab/tiny"
	commit = "0123456789012345678901234567890123456789"
)

// hub serves a folder as the Hugging Face hub does: it describes the weights
// itself, and sends their download on to a store.
type hub struct {
	*httptest.Server
	requests, downloads atomic.Int32
}

// startHub's store answers with send, or with the file if that is nil.
func startHub(t *testing.T, dir string, send func(http.ResponseWriter, *http.Request, []byte)) *hub {
	t.Helper()
	h := &hub{}
	store := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h.downloads.Add(1)
		assert.Empty(t, r.Header.Get("Authorization"), "the token is for the hub alone")
		data, err := os.ReadFile(filepath.Join(dir, "model.safetensors"))
		assert.NoError(t, err)
		if send != nil {
			send(w, r, data)
		} else {
			_, _ = w.Write(data)
		}
	}))
	t.Cleanup(store.Close)
	h.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h.requests.Add(1)
		if !strings.HasPrefix(r.URL.Path, "/"+model+"/resolve/") || r.Header.Get("Authorization") != "Bearer token" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		w.Header().Set("X-Repo-Commit", commit)
		switch data, err := os.ReadFile(filepath.Join(dir, path.Base(r.URL.Path))); {
		case err != nil:
			http.NotFound(w, r)
		case path.Ext(r.URL.Path) == ".safetensors":
			w.Header().Set("X-Linked-Etag", strconv.Quote(sha(data)))
			http.Redirect(w, r, store.URL, http.StatusFound)
		default:
			w.Header().Set("Etag", strconv.Quote(sha(data)[:40]))
			_, _ = w.Write(data)
		}
	}))
	t.Cleanup(h.Close)
	for name, value := range map[string]string{
		"HF_ENDPOINT": h.URL, "HF_HUB_CACHE": t.TempDir(), "HF_TOKEN": "token", "HF_HUB_OFFLINE": "", "HF_HUB_DOWNLOAD_TIMEOUT": "",
	} {
		t.Setenv(name, value)
	}
	return h
}

func TestTheHubGivesWhatTheFolderDoes(t *testing.T) {
	dir := encoder(t, files{"tokenizer_config.json": ""})
	want, h := load(t, dir, nil), startHub(t, dir, nil)
	want.Name = model
	require.Equal(t, want, load(t, model, nil))
	require.Equal(t, want, load(t, model, nil))
	assert.EqualValues(t, 1, h.downloads.Load())

	cached := filepath.Join(os.Getenv("HF_HUB_CACHE"), "models--lab--tiny", "snapshots", commit, "model.safetensors")
	require.NoError(t, os.Truncate(cached, 10))
	require.Equal(t, want, load(t, model, nil), "a damaged copy is replaced")

	h.Close()
	require.Equal(t, want, load(t, model, nil), "the cache stands in for the hub")
}

func TestPinnedOrOfflineLoadsAskNothing(t *testing.T) {
	h := startHub(t, encoder(t, nil), nil)
	requireRefused(t, model, files{"model.safetensors": sha(nil)}, "not the pinned")
	assert.Zero(t, h.downloads.Load())

	want := load(t, model, nil)
	h.requests.Store(0)
	require.Equal(t, want, load(t, model, want.Checksums))
	t.Setenv("HF_HUB_OFFLINE", "1")
	require.Equal(t, want, load(t, model, nil))
	requireRefused(t, "lab/other", nil, "HF_HUB_OFFLINE")
	assert.Zero(t, h.requests.Load())
}

func TestAnUnknownModelOrUnreachableHub(t *testing.T) {
	h := startHub(t, encoder(t, nil), nil)
	requireRefused(t, "lab/other", nil, "check the name, or set HF_TOKEN")
	h.Close()
	requireRefused(t, model, nil, "cannot reach the Hugging Face hub at "+h.Listener.Addr().String())

	portal := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	defer portal.Close()
	t.Setenv("HF_ENDPOINT", portal.URL)
	requireRefused(t, model, nil, "such as a proxy")
}

func TestABadDownloadIsNotKept(t *testing.T) {
	for want, send := range map[string]func(http.ResponseWriter, *http.Request, []byte){
		"damaged on its way": func(w http.ResponseWriter, _ *http.Request, data []byte) { _, _ = w.Write(data[1:]) },
		"broke off": func(w http.ResponseWriter, _ *http.Request, data []byte) {
			w.Header().Set("Content-Length", strconv.Itoa(len(data)))
			_, _ = w.Write(data[:len(data)/2])
		},
		"no answer for 1s": func(_ http.ResponseWriter, r *http.Request, _ []byte) { <-r.Context().Done() },
	} {
		t.Run(want, func(t *testing.T) {
			startHub(t, encoder(t, nil), send)
			if strings.HasPrefix(want, "no answer") {
				t.Setenv("HF_HUB_DOWNLOAD_TIMEOUT", "1")
			}
			requireRefused(t, model, nil, want)
			large, err := filepath.Glob(filepath.Join(os.Getenv("HF_HUB_CACHE"), "*", "blobs", strings.Repeat("?", 64)+"*"))
			require.NoError(t, err)
			assert.Empty(t, large)
		})
	}
}
