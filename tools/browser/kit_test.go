//go:build browser

// Package browser tests the HTML atlas and the Mermaid graph in headless Chromium.
package browser

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"repoatlas/contracts/capability"
	"repoatlas/shared/plugintest"
)

const patience = 5 * time.Minute

func analyze(t *testing.T, files map[string]string, args ...string) string {
	t.Helper()
	plugintest.Build(t, capability.Reader, capability.AST)
	program := filepath.Join(plugintest.BuildBinary(t, "repoatlas", "supervisor/cmd/repoatlas"), "repoatlas")
	command := exec.Command(program, append([]string{"analyze", plugintest.Folder(t, files)}, args...)...)
	command.Env, command.Stderr = []string{"HOME=" + t.TempDir()}, os.Stderr
	output, err := command.Output()
	if err != nil {
		t.Fatal(err)
	}
	return string(output)
}

// A tab shows one page, and records what it fetched and what went wrong in it.
type tab struct {
	t   *testing.T
	ctx context.Context

	mu               sync.Mutex
	requests, faults []string
}

func chromium(t *testing.T) string {
	t.Helper()
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		if found, err := exec.LookPath(name); err == nil {
			return found
		}
	}
	t.Fatal("no chromium on PATH; on Debian, install the package chromium")
	return ""
}

func open(t *testing.T, html string) *tab {
	t.Helper()
	options := []chromedp.ExecAllocatorOption{
		chromedp.ExecPath(chromium(t)), chromedp.WindowSize(1440, 900),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0),
	}
	for _, flag := range []string{
		"headless", "disable-gpu", "disable-quic", "no-first-run", "disable-background-networking", "disable-component-update", "disable-sync",
	} {
		options = append(options, chromedp.Flag(flag, true))
	}
	ctx, expire := context.WithTimeout(context.Background(), patience)
	ctx, quit := chromedp.NewExecAllocator(ctx, options...)
	ctx, closeTab := chromedp.NewContext(ctx)
	page := &tab{t: t, ctx: ctx}
	t.Cleanup(func() {
		closeTab()
		quit()
		expire()
		if _, faults := page.seen(); faults != nil {
			t.Errorf("the page complained: %q", faults)
		}
	})
	if err := chromedp.Listen(ctx, page.record); err != nil {
		t.Fatal(err)
	}
	page.run(chromedp.Navigate("file://" + plugintest.Folder(t, map[string]string{"page.html": html}) + "/page.html"))
	return page
}

func (p *tab) record(event any) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch event := event.(type) {
	case *network.EventRequestWillBeSent:
		p.requests = append(p.requests, event.Request.URL)
	case *runtime.EventExceptionThrown:
		p.faults = append(p.faults, fmt.Sprintf("%s %+v", event.ExceptionDetails.Text, event.ExceptionDetails.Exception))
	case *log.EventEntryAdded:
		if event.Entry.Level == log.EntryLevelError {
			p.faults = append(p.faults, event.Entry.Text)
		}
	}
}

func (p *tab) seen() (requests, faults []string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.requests, p.faults
}

func (p *tab) run(actions ...chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	if err := chromedp.Do(p.ctx, actions...); err != nil {
		p.t.Fatal(err)
	}
}

func evaluate[T any](p *tab, format string, args ...any) T {
	p.t.Helper()
	value, err := chromedp.Run(p.ctx, chromedp.Evaluate[T](fmt.Sprintf(format, args...), chromedp.EvalAwaitPromise))
	if err != nil {
		p.t.Fatal(err)
	}
	return value
}

// settle waits until the map has been drawn and has come to rest.
func (p *tab) settle() {
	p.t.Helper()
	evaluate[bool](p, `(async () => {
		for (let still = 0; still < 4; still = document.getElementById('map').dataset.moving === 'false' ? still + 1 : 0)
			await new Promise(requestAnimationFrame)
		return true
	})()`)
}

func (p *tab) text(selector string) string {
	p.t.Helper()
	return evaluate[string](p, `document.querySelector(%q).innerText`, selector)
}

// pixels counts those of the map that have one of the style sheet's colours.
func (p *tab) pixels(colour string) int {
	p.t.Helper()
	return evaluate[int](p, `{
		const map = document.getElementById('map'), hex = getComputedStyle(map).getPropertyValue('--%s')
		const wanted = [1, 3, 5].map((i) => parseInt(hex.slice(i, i + 2), 16))
		const { data } = map.getContext('2d').getImageData(0, 0, map.width, map.height)
		let count = 0
		for (let i = 0; i < data.length; i += 4) count += data[i] === wanted[0] && data[i + 1] === wanted[1] && data[i + 2] === wanted[2]
		count
	}`, colour)
}

// onMap turns shares of the map's size into a place in the window.
func (p *tab) onMap(across, down float64) (x, y float64) {
	p.t.Helper()
	box := evaluate[[4]float64](p, `{ const { x, y, width, height } = document.getElementById('map').getBoundingClientRect(); [x, y, width, height] }`)
	return box[0] + box[2]*across, box[1] + box[3]*down
}
