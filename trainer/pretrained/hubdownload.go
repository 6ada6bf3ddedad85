package pretrained

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"

	"github.com/medrel/medrel/internal/rpc"
)

// hubPauses are the waits between tries that bring no new byte.
var hubPauses = []time.Duration{time.Second, 2 * time.Second, 4 * time.Second}

// passingError is a failure that another try may not meet.
type passingError struct{ error }

func (e passingError) Unwrap() error { return e.error }

// insist repeats a try that meets a passingError, until hubPauses are spent. One that advanced renews them.
func insist(ctx context.Context, try func() (advanced bool, err error)) error {
	for pauses := hubPauses; ; pauses = pauses[1:] {
		advanced, err := try()
		if advanced {
			pauses = hubPauses
		}
		if _, passing := errors.AsType[passingError](err); !passing || len(pauses) == 0 {
			return err
		}
		if err := rpc.Pause(ctx, pauses[0]); err != nil {
			return err
		}
	}
}

// failed is the error of a status that was not expected.
func (h *hub) failed(response *http.Response) error {
	err := h.unreachable(errors.New(response.Status))
	if slices.Contains([]int{
		http.StatusRequestTimeout, http.StatusTooManyRequests, http.StatusInternalServerError,
		http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout,
	}, response.StatusCode) {
		return passingError{err}
	}
	return err
}

// transfer is the download of one file, over as many requests as that takes.
type transfer struct {
	*hub
	file    string
	to      io.Writer
	written int64
	// advance and finish are nil until the size is known.
	advance func(bytes int)
	finish  func()
}

func (h *hub) download(ctx context.Context, file string, w io.Writer) error {
	t := &transfer{hub: h, file: file, to: w}
	err := insist(ctx, func() (bool, error) {
		before := t.written
		err := t.resume(ctx)
		return t.written > before, err
	})
	if t.finish != nil {
		t.finish()
	}
	return err
}

// resume asks the hub anew, since the store's address that it gave before may have expired.
func (t *transfer) resume(ctx context.Context) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	watchdog := time.AfterFunc(t.downloadSilence, func() { cancel(silent(t.downloadSilence)) })
	defer watchdog.Stop()

	response, err := t.request(ctx, http.MethodGet, t.file, t.written)
	if err != nil {
		return passingError{err}
	}
	defer response.Body.Close()
	var repeated int64
	switch {
	case response.StatusCode == http.StatusOK: // A server may ignore a range.
		repeated = t.written
	case response.StatusCode != http.StatusPartialContent, !strings.HasPrefix(response.Header.Get("Content-Range"), fmt.Sprintf("bytes %d-", t.written)):
		return t.failed(response)
	}
	if t.finish == nil {
		t.advance, t.finish = t.showProgress(t.file, response.ContentLength)
	}
	for chunk := make([]byte, 256<<10); ; {
		n, readErr := response.Body.Read(chunk)
		watchdog.Reset(t.downloadSilence)
		fresh := chunk[min(repeated, int64(n)):n]
		repeated -= int64(n - len(fresh))
		if _, err := t.to.Write(fresh); err != nil {
			return err
		}
		t.written += int64(len(fresh))
		t.advance(len(fresh))
		if errors.Is(readErr, io.EOF) {
			return nil
		}
		if readErr != nil {
			return passingError{t.unreachable(fmt.Errorf("%s broke off: %w", t.file, readErr))}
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
