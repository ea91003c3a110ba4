//go:build browser

package browser

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// The largest file lies in the map's top left corner.
var shop = map[string]string{
	"package.json":      `{"name": "shop", "main": "src/index.ts"}`,
	"src/core/money.ts": "export function roundCents() {}\n" + strings.Repeat("// padding\n", 300),
	"src/cart.ts":       "import { roundCents } from './core/money'\nexport const total = roundCents()\n",
	"src/index.ts":      "export * from './cart'\n",
	"src/alone.ts":      "export const alone = 1\n",
	"src/cart.test.ts":  "import './cart'\n",
}

func openAtlas(t *testing.T, files map[string]string) *tab {
	t.Helper()
	page := open(t, analyze(t, files, "--format", "html"))
	page.settle()
	return page
}

func (p *tab) shows(selector string, wanted ...string) {
	p.t.Helper()
	text := strings.Join(strings.Fields(p.text(selector)), " ")
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			p.t.Errorf("%s lacks %q: %s", selector, want, text)
		}
	}
}

func (p *tab) search(query string) {
	p.t.Helper()
	// A key sent through the protocol types its character even where the page has taken the key.
	evaluate[bool](p, `dispatchEvent(new KeyboardEvent('keydown', { key: '/' }))`)
	p.run(chromedp.KeyEvent(query), chromedp.KeyEvent(kb.Enter))
	p.settle()
}

func TestAClickLightsUpWhatDependsOnAFile(t *testing.T) {
	page := openAtlas(t, shop)
	if page.pixels("direct") > 0 {
		t.Error("something is lit before any click")
	}
	page.run(chromedp.MouseClickXY(page.onMap(0.2, 0.4)))
	page.settle()
	page.shows("#panel", "money.ts", "1 use it", "2 indirectly", "src/cart.ts", "src/cart.test.ts")
	if strings.Contains(page.text("#panel"), "alone") {
		t.Error("an unrelated file is listed")
	}
	for _, colour := range []string{"chosen", "direct", "indirect"} {
		if page.pixels(colour) < 1000 {
			t.Errorf("no tile is lit as %s", colour)
		}
	}

	page.run(chromedp.KeyEvent(kb.Escape))
	page.settle()
	if page.shows("#panel", "READING ORDER", "NOT COVERED"); page.pixels("direct") > 0 {
		t.Error("Escape left files lit")
	}
	if requests, _ := page.seen(); len(requests) != 1 {
		t.Errorf("the page fetched more than itself: %q", requests)
	}
}

func TestSearchFindsSymbolsAndFilesThatAreNotOnTheMap(t *testing.T) {
	page := openAtlas(t, shop)
	page.search("roundc")
	page.shows("#panel h3", "money.ts")
	page.search("cart.test")
	if page.shows("#panel h3", "cart.test.ts"); page.pixels("chosen") == 0 || page.pixels("used") == 0 {
		t.Error("the test, and what it uses, did not come onto the map")
	}
}

func TestAClickOnAFolderZoomsIn(t *testing.T) {
	page := openAtlas(t, shop)
	x, y := page.onMap(0.1, 0)
	page.run(chromedp.MouseClickXY(x, y+28))
	page.settle()
	page.shows("#trail", "core", "1 file")
	page.run(chromedp.Click(chromedp.CSS("#trail button")))
	page.settle()
	page.shows("#trail", "4 files")
}

func TestAnEmptyFolderHasAnAtlas(t *testing.T) {
	openAtlas(t, nil).shows("#panel", "Of 0 files listed")
}

// hostileNames are folders. A slash makes two, whose joined path spells the tag.
var hostileNames = []string{
	"</script><img src=x onerror=document.title='run'>", "<!--<script>", "`a``b", `x"]-->y["z`, "\x1b[2J\x07", "%%{init:{}}%%", "end", "a;b#35;&amp;$$x$$",
	"{{data}}", "1. *a* _b_",
}

func hostileRepository() map[string]string {
	files := map[string]string{"package.json": `{"name": "</title><b>", "description": "</script><i>"}`}
	for _, name := range hostileNames {
		files[name+"/a.ts"] = "import '" + strings.Repeat("../", 1+strings.Count(name, "/")) + "end/a'\nexport const a = 1\n"
	}
	return files
}

func TestHostileNamesStayTextInThePage(t *testing.T) {
	page := openAtlas(t, hostileRepository())
	page.shows("h1", "</title><b>")
	page.shows("#panel", "</script><i>")
	page.search("end/a.ts")
	page.shows("#panel .files", hostileNames[0], "<!--<script>", `\u001b[2J\u0007`, "{{data}}")
	if evaluate[bool](page, `document.querySelector('img, i') !== null || document.scripts.length !== 2 || document.title === 'run'`) {
		t.Error("repository text became markup")
	}
}

func TestThePolicyAdmitsNoOtherScript(t *testing.T) {
	page := open(t, strings.Replace(analyze(t, shop, "--format", "html"), "<body>", "<body><script>window.ran = true</script>", 1))
	page.settle()
	if evaluate[bool](page, `window.ran === true`) {
		t.Error("a script that was added to the page ran")
	}
	page.mu.Lock()
	defer page.mu.Unlock()
	page.faults = nil // the refusal is logged
}

func TestMermaidDrawsTheGraphWithEveryNameAsText(t *testing.T) {
	library, err := os.ReadFile("node_modules/mermaid/dist/mermaid.min.js")
	if err != nil {
		t.Fatalf("%v; run `make test-browser`", err)
	}
	page := open(t, "<!doctype html><meta charset=utf-8><body>")
	evaluate[bool](page, "%s\n;true", library)
	draw := func(files map[string]string) string {
		return evaluate[string](page, `(async () => {
			document.body.innerHTML = (await mermaid.render('graph' + Date.now(), %q)).svg
			return [...document.querySelectorAll('.node')].map((node) => node.textContent).join('\n')
		})()`, analyze(t, files, "--format", "mermaid"))
	}

	if labels := draw(nil); labels != "no source files" {
		t.Errorf("an empty graph shows %q", labels)
	}
	labels := draw(hostileRepository())
	shown := strings.NewReplacer("\x1b", `\u001b`, "\x07", `\u0007`, " ", "") // a wrapped label loses spaces
	for _, name := range hostileNames {
		if !strings.Contains(shown.Replace(labels), shown.Replace(name)+"/") {
			t.Errorf("no box is labelled %q:\n%s", name, labels)
		}
	}
	if boxes := strings.Count(labels, "\n") + 1; boxes != len(hostileNames) {
		t.Errorf("%d boxes for %d folders", boxes, len(hostileNames))
	}
}

func TestAFrameOfFiftyThousandFilesDrawsFewTiles(t *testing.T) {
	files := map[string]string{"core.ts": "export const core = 1\n"}
	for i := range 50_000 {
		files[fmt.Sprintf("p%d/m%d/f%d.ts", i/2000, i/50, i)] = fmt.Sprintf("import '../../core'\nexport function name%d() {}\n", i)
	}
	page := openAtlas(t, files)
	x, y := page.onMap(0.5, 0.5)
	evaluate[bool](page, `{
		const request = requestAnimationFrame
		window.costs = []
		window.requestAnimationFrame = (draw) => request(() => {
			const began = performance.now()
			draw()
			costs.push(performance.now() - began)
		})
		true
	}`)
	most := 0
	for range 8 {
		most = max(most, evaluate[int](page, `+document.getElementById('map').dataset.tiles`))
		page.run(chromedp.MouseEvent(input.DispatchMouseEventTypeMouseWheel, x, y, func(wheel *input.DispatchMouseEventParams) { wheel.DeltaX, wheel.DeltaY = 1, -150 }))
		page.settle()
	}
	t.Logf("at most %d tiles; the slowest frames took %v ms", most, evaluate[[]int](page, `costs.map(Math.round).sort((a, b) => b - a).slice(0, 8)`))
	if most < 1000 || most > 20_000 {
		t.Errorf("the fullest frame drew %d tiles", most)
	}
	page.search("name31337")
	if page.shows("#panel h3", "f31337.ts"); page.pixels("chosen") < 50 {
		t.Error("the file that was found is not in sight")
	}
	page.search("core.ts")
	page.shows("#panel", "50,000 use it")
}
