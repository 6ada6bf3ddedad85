//go:build servers

package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/accessibility"
	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/input"
	cdplog "github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/require"
)

// startChromium returns the context of a browser that lasts as long as the test.
func startChromium(t *testing.T) context.Context {
	path, err := exec.LookPath("chromium")
	require.NoError(t, err, "`make chromium` installs it")
	ctx, stop := chromedp.NewExecAllocator(context.WithoutCancel(t.Context()), append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(path), chromedp.DisableGPU, chromedp.WindowSize(1440, 900), chromedp.StartTimeout(patience),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true))...)
	t.Cleanup(stop)
	ctx, stop = chromedp.NewContext(ctx)
	t.Cleanup(stop)
	require.NoError(t, chromedp.Do(ctx))
	return ctx
}

// tab is a page in Chromium, worked by real input events.
type tab struct {
	*testing.T
	ctx context.Context

	mu sync.Mutex
	// requests are URLs, and faults are uncaught exceptions and breaches of the page's policy.
	requests, faults []string
}

func openTab(chromium context.Context, t *testing.T, url string) *tab {
	p := &tab{T: t}
	ctx, stop := chromedp.NewContext(chromium, chromedp.WithListener(p.record))
	t.Cleanup(stop)
	p.ctx, stop = context.WithTimeout(ctx, 2*patience)
	t.Cleanup(stop)
	p.do(chromedp.Navigate(url))
	return p
}

func (p *tab) record(event any) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch e := event.(type) {
	case *network.EventRequestWillBeSent:
		p.requests = append(p.requests, e.Request.URL)
	case *runtime.EventExceptionThrown:
		p.faults = append(p.faults, e.ExceptionDetails.Exception.Description)
	case *cdplog.EventEntryAdded:
		if e.Entry.Source == cdplog.EntrySourceSecurity {
			p.faults = append(p.faults, e.Entry.Text)
		}
	}
}

func (p *tab) recorded() (requests, faults []string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.requests, p.faults
}

func (p *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	p.Helper()
	require.NoError(p, chromedp.Do(p.ctx, steps...))
}

func devtools[P, R any](p *tab, command cdp.Command[P, R], params P) R {
	p.Helper()
	result, err := chromedp.Call(p.ctx, command, params)
	require.NoError(p, err)
	return result
}

func script[T any](p *tab, format string, args ...any) T {
	p.Helper()
	value, err := chromedp.Run(p.ctx, chromedp.Evaluate[T](fmt.Sprintf(format, args...), chromedp.EvalAwaitPromise))
	require.NoError(p, err)
	return value
}

func (p *tab) until(condition string) {
	p.Helper()
	for !script[bool](p, "Boolean(%s)", condition) {
		time.Sleep(glance)
	}
}

// texts returns the text of each visible element that a selector matches.
func (p *tab) texts(selector string) []string {
	p.Helper()
	return script[[]string](p, "[...document.querySelectorAll(%q)].filter(e => e.checkVisibility()).map(e => e.textContent)", selector)
}

func (p *tab) text(selector string) string {
	p.Helper()
	return strings.Join(p.texts(selector), "\n")
}

// tabTo presses Tab until the focus, which must be visible, is on what a selector matches.
func (p *tab) tabTo(selector string) {
	p.Helper()
	for range 60 {
		if script[bool](p, "document.activeElement.matches(%q)", selector) {
			require.NotEqual(p, "none", script[string](p, "getComputedStyle(document.activeElement).outlineStyle"), selector)
			return
		}
		p.do(chromedp.KeyEvent(kb.Tab))
	}
	require.Fail(p, "Tab does not reach "+selector)
}

// paste replaces the text of a field.
func (p *tab) paste(selector, text string) {
	p.Helper()
	p.tabTo(selector)
	p.do(chromedp.KeyEvent("a", chromedp.KeyModifiers(kb.ModifierCtrl)))
	devtools(p, input.InsertText, input.InsertTextParams{Text: text})
}

// drop drags files onto the page. Its arguments are names and contents in turn.
func (p *tab) drop(files ...string) {
	p.Helper()
	data, dir := &input.DragData{Items: []*input.DragDataItem{}, DragOperationsMask: 1}, p.TempDir()
	for i := 0; i < len(files); i += 2 {
		data.Files = append(data.Files, filepath.Join(dir, files[i]))
		require.NoError(p, os.WriteFile(data.Files[i/2], []byte(files[i+1]), 0o600))
	}
	for _, stage := range []input.DispatchDragEventType{input.DispatchDragEventTypeDragEnter, input.DispatchDragEventTypeDragOver, input.DispatchDragEventTypeDrop} {
		devtools(p, input.DispatchDragEvent, input.DispatchDragEventParams{Type: stage, X: 200, Y: 200, Data: data})
	}
}

// choose presses a button that opens the file dialog, and picks a file there.
func (p *tab) choose(selector, path string) {
	p.Helper()
	devtools(p, page.SetInterceptFileChooserDialog, page.SetInterceptFileChooserDialogParams{Enabled: true})
	p.tabTo(selector)
	dialog, err := chromedp.Run(p.ctx, chromedp.WaitEvent(page.FileChooserOpened, func(page.EventFileChooserOpened) bool { return true }, chromedp.KeyEvent(kb.Enter)))
	require.NoError(p, err)
	devtools(p, dom.SetFileInputFiles, dom.SetFileInputFilesParams{Files: []string{path}, BackendNodeID: dialog.BackendNodeID})
}

// download returns the content of the file that an action saves under a name.
func (p *tab) download(name string, action func()) string {
	p.Helper()
	dir := p.TempDir()
	devtools(p, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{Behavior: browser.SetDownloadBehaviorBehaviorAllow, DownloadPath: dir})
	action()
	var content []byte
	require.Eventually(p, func() bool {
		content, _ = os.ReadFile(filepath.Join(dir, name))
		return len(content) > 0
	}, patience, glance)
	return string(content)
}

// spoken returns the names that a screen reader is given, by role.
func (p *tab) spoken() map[string][]string {
	p.Helper()
	names := map[string][]string{}
	for _, node := range devtools(p, accessibility.GetFullAXTree, accessibility.GetFullAXTreeParams{}).Nodes {
		if !node.Ignored && node.Role != nil && node.Name != nil {
			var role, name string
			require.NoError(p, json.Unmarshal(node.Role.Value, &role))
			require.NoError(p, json.Unmarshal(node.Name.Value, &name))
			names[role] = append(names[role], name)
		}
	}
	return names
}
