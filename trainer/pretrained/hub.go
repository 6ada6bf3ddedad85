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
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"
)

var (
	hubName = regexp.MustCompile(`^(\w[\w.-]*/)?\w[\w.-]*$`)
	// A commit is a SHA-1. So is a small file's ETag; a large file's is its SHA-256.
	hubHash = regexp.MustCompile(`^([0-9a-f]{40}|[0-9a-f]{64})$`)

	errUnreachable = errors.New("cannot reach the Hugging Face hub")
)

const (
	connectTimeout = 5 * time.Second
	defaultSilence = 10 * time.Second
	useFolder      = "download the model elsewhere and name its folder with --encoder"
)

// hub is the source of one model on the Hugging Face hub. It takes the settings
// of the huggingface_hub library, and shares its cache. go-huggingface's client
// is not used because it prints progress to standard output, where results go.
type hub struct {
	model, token string
	endpoint     *url.URL
	client       *http.Client
	// silence is how long the hub may send nothing.
	silence  time.Duration
	cache    hubCache
	pins     map[string]string
	progress io.Writer

	// commit is fixed by the first answer, so that all files are of one version.
	commit string
	// offline is why only the cache is used.
	offline error
}

func newHub(model string, pins map[string]string, progress io.Writer) (*hub, error) {
	endpoint, err := url.Parse(cmp.Or(os.Getenv("HF_ENDPOINT"), "https://huggingface.co"))
	if err != nil || endpoint.Host == "" {
		return nil, errors.New("HF_ENDPOINT is not a URL such as https://huggingface.co")
	}
	cache, err := newHubCache(model)
	if err != nil {
		return nil, err
	}
	h := &hub{
		model: model, token: os.Getenv("HF_TOKEN"), endpoint: endpoint, silence: defaultSilence,
		cache: cache, pins: pins, progress: progress,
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
	if seconds, err := strconv.Atoi(os.Getenv("HF_HUB_DOWNLOAD_TIMEOUT")); err == nil && seconds > 0 {
		h.silence = time.Duration(seconds) * time.Second
	}
	if slices.Contains([]string{"1", "on", "yes", "true"}, strings.ToLower(os.Getenv("HF_HUB_OFFLINE"))) {
		h.offline = h.unreachable(errors.New("HF_HUB_OFFLINE is set"))
	}
	return h, nil
}

func followRedirect(next *http.Request, via []*http.Request) error {
	if len(via) >= 10 {
		return errors.New("too many redirects")
	}
	// It is the hub that describes a file, not the store that it sends us on to.
	if next.Method == http.MethodHead && next.Response.Header.Get("X-Linked-Etag") != "" {
		return http.ErrUseLastResponse
	}
	if first := via[0].URL; next.URL.Host != first.Host || next.URL.Scheme != first.Scheme {
		next.Header.Del("Authorization")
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
		if !errors.Is(err, errUnreachable) {
			return path, sum, err
		}
		h.offline = err
	}

	h.commit = cmp.Or(h.commit, h.cache.mainCommit())
	if h.cache.isAbsent(h.commit, file) {
		return "", "", errAbsent
	}
	path = h.cache.snapshot(h.commit, file)
	if sum, err = checksum(path); err != nil {
		return "", "", h.offline
	}
	return path, sum, nil
}

func (h *hub) fetchRemote(ctx context.Context, file string) (path, sum string, err error) {
	etag, err := h.describe(ctx, file)
	if errors.Is(err, errAbsent) {
		h.cache.markAbsent(h.commit, file)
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
	ctx, cancel := context.WithTimeoutCause(ctx, h.silence, h.silent())
	defer cancel()
	response, err := h.request(ctx, http.MethodHead, file)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()

	if commit := response.Header.Get("X-Repo-Commit"); h.commit == "" && hubHash.MatchString(commit) {
		h.commit = commit
	}
	switch code := response.StatusCode; {
	case code == http.StatusNotFound && file != configFile:
		return "", errAbsent
	case code == http.StatusNotFound, code == http.StatusUnauthorized, code == http.StatusForbidden:
		return "", fmt.Errorf("there is no such folder, and the hub at %s answers %q for its %s: check the name, or set HF_TOKEN if the model is private",
			h.endpoint.Host, response.Status, file)
	case code >= http.StatusBadRequest:
		return "", h.unreachable(errors.New(response.Status))
	}
	etag := cmp.Or(response.Header.Get("X-Linked-Etag"), response.Header.Get("Etag"))
	etag = strings.Trim(strings.TrimPrefix(etag, "W/"), `"`)
	if h.commit == "" || !hubHash.MatchString(etag) {
		return "", h.unreachable(errors.New("something else answered, such as a proxy"))
	}
	return etag, nil
}

func (h *hub) download(ctx context.Context, file string, w io.Writer) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	watchdog := time.AfterFunc(h.silence, func() { cancel(h.silent()) })
	defer watchdog.Stop()

	response, err := h.request(ctx, http.MethodGet, file)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return h.unreachable(errors.New(response.Status))
	}

	advance, finish := h.showProgress(file, response.ContentLength)
	defer finish()
	for chunk := make([]byte, 256<<10); ; {
		n, readErr := response.Body.Read(chunk)
		watchdog.Reset(h.silence)
		if _, err := w.Write(chunk[:n]); err != nil {
			return err
		}
		advance(n)
		if errors.Is(readErr, io.EOF) {
			return nil
		}
		if readErr != nil {
			return h.unreachable(fmt.Errorf("%s broke off: %w", file, readErr))
		}
	}
}

// showProgress announces a download of a megabyte or more, and draws a bar on a terminal.
func (h *hub) showProgress(file string, size int64) (advance func(bytes int), finish func()) {
	if size >= 0 && size < 1e6 {
		return func(int) {}, func() {}
	}
	fmt.Fprintf(h.progress, "Downloading %s of %s (%d MB)\n", file, h.model, max(size, 0)/1e6)
	bars := mpb.New(mpb.WithOutput(h.progress), mpb.WithWidth(40))
	bar := bars.AddBar(size, mpb.BarRemoveOnComplete(), mpb.AppendDecorators(
		decor.Percentage(decor.WCSyncSpaceR), decor.AverageETA(decor.ET_STYLE_GO)))
	return bar.IncrBy, func() {
		bar.Abort(true)
		bars.Wait()
	}
}

func (h *hub) request(ctx context.Context, method, file string) (*http.Response, error) {
	address := h.endpoint.JoinPath(h.model, "resolve", cmp.Or(h.commit, "main"), file)
	request, err := http.NewRequestWithContext(ctx, method, address.String(), http.NoBody)
	if err != nil {
		return nil, h.unreachable(err)
	}
	request.Header.Set("User-Agent", "medrel")
	if h.token != "" {
		request.Header.Set("Authorization", "Bearer "+h.token)
	}
	response, err := h.client.Do(request)
	if err != nil {
		return nil, h.unreachable(err)
	}
	return response, nil
}

func (h *hub) silent() error { return fmt.Errorf("no answer for %s", h.silence) }

func (h *hub) unreachable(cause error) error {
	// The URL is left out: after a redirect it is long, and signed.
	if withURL, ok := errors.AsType[*url.Error](cause); ok {
		cause = withURL.Err
	}
	return fmt.Errorf("%w at %s (%w): try again, or %s", errUnreachable, h.endpoint.Host, cause, useFolder)
}
