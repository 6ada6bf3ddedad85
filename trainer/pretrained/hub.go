package pretrained

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"
)

var (
	hubName   = regexp.MustCompile(`^(\w[\w.-]*/)?\w[\w.-]*$`)
	hubCommit = regexp.MustCompile(`^([0-9a-f]{40}|[0-9a-f]{64})$`)
	// An ETag names a file in the cache. The hub's are checksums, but a mirror's need not be.
	hubETag = regexp.MustCompile(`^\w[\w.-]*$`)

	errUnreachable = errors.New("cannot reach the Hugging Face hub")
	errRefused     = errors.New("check the name, or set HF_TOKEN if the model is private or gated")

	// standIns serve for a file that the cache lacks. `hf download` does not record what a model lacks.
	standIns = map[string]string{safetensorsFile: torchFile, vocabFile: tokenizerFile}
)

const (
	connectTimeout = 5 * time.Second
	useFolder      = "download the model elsewhere and name its folder with --encoder"
)

// hub is the source of one model on the Hugging Face hub. It takes the settings
// of the huggingface_hub library, and shares its cache. go-huggingface's client
// is not used because it prints progress to standard output, where results go.
type hub struct {
	hubSettings
	model    string
	client   *http.Client
	cache    hubCache
	pins     map[string]string
	progress io.Writer

	// commit is fixed by the first answer, so that all files are of one version.
	commit string
	// offline is why only the cache is used.
	offline error
}

func newHub(model string, pins map[string]string, progress io.Writer) (*hub, error) {
	settings, err := readHubSettings()
	if err != nil {
		return nil, err
	}
	h := &hub{
		hubSettings: settings, model: model, cache: newHubCache(settings.cacheRoot, model), pins: pins, progress: progress,
		client: &http.Client{
			Transport: &http.Transport{
				Proxy:               http.ProxyFromEnvironment,
				DialContext:         (&net.Dialer{Timeout: connectTimeout}).DialContext,
				TLSHandshakeTimeout: connectTimeout,
				DisableKeepAlives:   true,
				DisableCompression:  true,
			},
			CheckRedirect: followRedirect,
		},
	}
	if progress == nil {
		h.progress = io.Discard
	}
	if settings.offlineBy != "" {
		h.offline = h.unreachable(errors.New(settings.offlineBy + " is set"))
	}
	return h, nil
}

// followRedirect sends the token only to the endpoint, and to the hub itself where a mirror defers to that.
func followRedirect(next *http.Request, via []*http.Request) error {
	if len(via) >= 10 {
		return errors.New("too many redirects")
	}
	first, said := via[0], next.Response.Header
	origin := next.URL.Scheme + "://" + next.URL.Host
	toHub := origin == first.URL.Scheme+"://"+first.URL.Host || origin == defaultEndpoint || origin == "https://hf.co"
	// It is the hub that describes a file, not the store that it sends us on to.
	if next.Method == http.MethodHead && (said.Get("X-Linked-Etag") != "" || !toHub && said.Get("X-Repo-Commit") != "" && said.Get("Etag") != "") {
		return http.ErrUseLastResponse
	}
	next.Header.Del("Authorization")
	if token := first.Header.Get("Authorization"); toHub && token != "" {
		next.Header.Set("Authorization", token) //nolint:gosec // only for the endpoint and the hub
	}
	return nil
}

func (h *hub) fetch(ctx context.Context, file string) (path, sum string, err error) {
	if pin := h.pins[file]; pin != "" {
		if path, ok := h.cache.find(file, pin); ok {
			return path, pin, nil
		}
	}
	if h.offline == nil {
		path, sum, err = h.fetchRemote(ctx, file)
		if ctx.Err() != nil {
			return "", "", ctx.Err()
		}
		if !errors.Is(err, errUnreachable) && !errors.Is(err, errRefused) {
			return path, sum, err
		}
		h.offline = err
	}
	return h.fetchCached(file)
}

func (h *hub) fetchCached(file string) (path, sum string, err error) {
	h.commit = cmp.Or(h.commit, h.cache.mainCommit())
	path = h.cache.snapshot(h.commit, file)
	if sum, err = checksum(path); err == nil {
		return path, sum, nil
	}
	if h.cache.isAbsent(h.commit, file) || h.pins[file] == "" && standIns[file] != "" && exists(h.cache.snapshot(h.commit, standIns[file])) {
		return "", "", errAbsent
	}
	if file == configFile {
		return "", "", h.offline
	}
	return "", "", fmt.Errorf("its %s is not in the cache: %w", file, h.offline)
}

func (h *hub) fetchRemote(ctx context.Context, file string) (path, sum string, err error) {
	var etag string
	describe := func() (_ bool, err error) {
		etag, err = h.describe(ctx, file)
		return false, err
	}
	if err = insist(ctx, describe); errors.Is(err, errRefused) && h.token == "" {
		// Only now, since a saved token that has expired must not cost the user a public model.
		if h.token = h.savedToken(); h.token != "" {
			err = insist(ctx, describe)
		}
	}
	if err != nil {
		return "", "", err
	}
	if pin := h.pins[file]; pin != "" && isSHA256(etag) && etag != pin {
		return "", "", mismatch(file, etag, pin)
	}
	sum, err = h.cache.store(ctx, h.commit, file, etag, func(w io.Writer) error { return h.download(ctx, file, w) })
	return h.cache.snapshot(h.commit, file), sum, err
}

// describe returns a file's ETag.
func (h *hub) describe(ctx context.Context, file string) (string, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, h.describeSilence, silent(h.describeSilence))
	defer cancel()
	response, err := h.request(ctx, http.MethodHead, file, 0)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()

	code, commit := response.StatusCode, response.Header.Get("X-Repo-Commit")
	switch {
	case code == http.StatusNotFound && file != configFile:
		// A mirror that only lacks the file names no commit, and other programs trust the mark.
		if commit == h.commit {
			h.cache.markAbsent(commit, file)
		}
		return "", errAbsent
	case code == http.StatusNotFound, code == http.StatusUnauthorized, code == http.StatusForbidden:
		return "", fmt.Errorf("there is no such folder, and the hub at %s answers %q for its %s: %w", h.endpoint.Host, response.Status, file, errRefused)
	case code >= http.StatusBadRequest:
		return "", h.failed(response)
	}
	if h.commit == "" && hubCommit.MatchString(commit) {
		h.commit = commit
	}
	etag := cmp.Or(response.Header.Get("X-Linked-Etag"), response.Header.Get("Etag"))
	etag = strings.Trim(strings.TrimPrefix(etag, "W/"), `"`)
	if h.commit == "" || !hubETag.MatchString(etag) {
		return "", h.unreachable(errors.New("something else answered, such as a proxy"))
	}
	return etag, nil
}

// request asks for a file from an offset on.
func (h *hub) request(ctx context.Context, method, file string, offset int64) (*http.Response, error) {
	address := h.endpoint.JoinPath(h.model, "resolve", cmp.Or(h.commit, "main"), file) //nolint:gosec // Load checked the name and the file, and the commit is hex
	request, err := http.NewRequestWithContext(ctx, method, address.String(), http.NoBody)
	if err != nil {
		return nil, h.unreachable(err)
	}
	request.Header.Set("User-Agent", "medrel")
	if h.token != "" {
		request.Header.Set("Authorization", "Bearer "+h.token)
	}
	if offset > 0 {
		request.Header.Set("Range", fmt.Sprintf("bytes=%d-", offset))
	}
	response, err := h.client.Do(request)
	if err != nil {
		return nil, h.unreachable(err)
	}
	return response, nil
}

func silent(silence time.Duration) error { return fmt.Errorf("no answer for %s", silence) }

func (h *hub) unreachable(cause error) error {
	// The URL is left out: after a redirect it is long, and signed.
	if withURL, ok := errors.AsType[*url.Error](cause); ok {
		cause = withURL.Err
	}
	return fmt.Errorf("%w at %s (%w): try again, or %s", errUnreachable, h.endpoint.Host, cause, useFolder)
}
