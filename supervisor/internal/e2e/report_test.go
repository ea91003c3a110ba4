package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"unicode"

	"repoatlas/contracts/capability"
	"repoatlas/shared/plugintest"
)

func reportReader(t *testing.T) *user { return newUser(t, capability.Reader, capability.AST) }

var reportedShop = map[string]string{
	"README.md": "# Shop\n\nShop is a small till for market stalls.\n",
	"package.json": `{"name": "shop", "bin": {"till": "dist/cli.js"},
		"scripts": {"test": "vitest"}, "dependencies": {"express": "1"}, "devDependencies": {"vitest": "1"}}`,
	"src/cli.ts":                 "import { serve } from './server/serve'\nserve()\n",
	"src/server/serve.ts":        "import express from 'express'\nimport { total } from '../cart/cart'\nexport function serve() { express(); total() }\n",
	"src/cart/cart.ts":           "import { price } from './price'\nexport function total() { return price() }\n",
	"src/cart/price.ts":          "import { total } from './cart'\nimport './gone'\nexport function price() { return total() }\n",
	"src/cart/cart.test.ts":      "import './cart'\n",
	"examples/demo/package.json": `{"main": "index.js", "dependencies": {"react": "1"}}`,
	"examples/demo/index.js":     "",
}

type reportedAtlas struct {
	Version, SessionID string
	Project            struct {
		Name, Summary                                     string
		TechStack, Entries, CoreDirectories, ReadingOrder []string
	}
	Totals struct{ Edges int }
	Nodes  []struct{ ID, Kind string }
	Edges  []struct {
		From, To, Relation string
		EvidenceIDs        []string
	}
	Conclusions []struct {
		Text, Status string
		EvidenceIDs  []string
	}
	Evidence []struct {
		EvidenceID, SourcePath, Locator string
		ASTObservation                  struct{ Kind, Name string }
	}
}

func (u *user) atlasOf(files map[string]string, args ...string) (a reportedAtlas) {
	u.t.Helper()
	done := u.run(append([]string{"analyze", plugintest.Folder(u.t, files), "--json"}, args...)...)
	if err := json.Unmarshal([]byte(done.stdout), &a); err != nil || strings.Contains(done.stdout, ":null") {
		u.t.Fatalf("%v: %+v", err, done)
	}
	a.checkCitations(u.t)
	return a
}

func (a reportedAtlas) checkCitations(t *testing.T) {
	t.Helper()
	present := map[string]int{}
	for _, evidence := range a.Evidence {
		present[evidence.EvidenceID]++
	}
	cites := func(what string, ids []string) {
		if len(ids) == 0 || slices.ContainsFunc(ids, func(id string) bool { return present[id] != 1 }) {
			t.Errorf("%s cites %q, which the atlas does not hold exactly once", what, ids)
		}
	}
	for _, edge := range a.Edges {
		cites(edge.From+" -> "+edge.To, edge.EvidenceIDs)
	}
	for _, conclusion := range a.Conclusions {
		cites(conclusion.Text, conclusion.EvidenceIDs)
	}
}

func TestReportReadsAsAnOnboardingNote(t *testing.T) {
	done := reportReader(t).run("analyze", plugintest.Folder(t, reportedShop))
	rest := done.stdout
	for _, want := range []string{
		"# shop", "Shop is a small till for market stalls. (README.md:3)",
		"1. `README.md`", "2. `src/cli.ts`: the `till` command (inferred, package.json:1)",
		"3. `src/server/serve.ts`: defines `serve`; used by `cli.ts`", "4. `src/cart/cart.ts`",
		"Frameworks: Express (package.json:2)", "Cycles: 2 files import each other", "Test: `npm test` (package.json:2)",
		"## Not covered", "`./gone` at `src/cart/price.ts:2`",
	} {
		var found bool
		if _, rest, found = strings.Cut(rest, want); !found {
			t.Fatalf("%q is missing or out of order:\n%s%s", want, done.stdout, done.stderr)
		}
	}
	if done.exit != 0 || done.stderr != "" || strings.Contains(done.stdout, "examples/") || strings.Contains(done.stdout, "React") {
		t.Errorf("%+v", done)
	}
}

func TestReportAtlasIsWholeAndTheSameEachTime(t *testing.T) {
	u := reportReader(t)
	a, again := u.atlasOf(reportedShop), u.atlasOf(reportedShop)
	if again.SessionID = a.SessionID; fmt.Sprint(a) != fmt.Sprint(again) {
		t.Error("the same bytes gave two atlases")
	}
	all := fmt.Sprint(a)
	for _, want := range []string{
		"{src/cli.ts src/server/serve.ts imports", "{package.json src/cli.ts configures", "{src/cart directory}", "{package.json config}",
		"{export total}", "{function total}", "[TypeScript Express Vitest]",
	} {
		if !strings.Contains(all, want) {
			t.Errorf("the atlas lacks %s: %s", want, all)
		}
	}
}

func TestReportEntryPoints(t *testing.T) {
	const goMain = "package main\nfunc main() {}\n"
	u := reportReader(t)
	for want, files := range map[string]map[string]string{
		"main.go cmd/admin/main.go": {
			"go.mod": "module x.test/a\n", "main.go": goMain, "cmd/admin/main.go": goMain, "docs/site/main.go": goMain, "internal/x/gen/main.go": goMain,
			"examples/one/main.go": goMain, "x/table.go": "//go:build ignore\n\n" + goMain, "x/testdata/main.go": goMain, "cmd/gen-docs/main.go": goMain,
		},
		"cache.go": {"go.mod": "module x.test/cache/v2\n", "a.go": "package cache\n", "cache.go": "package cache\n", "lru/l.go": "package lru\n"},
		"core.go out/web/web.go": {
			"go.mod": "module x.test/kit\n", "core.go": "package kit\nfunc Start() {}\n", "out/web/go.mod": "module x.test/kit/out/web\n",
			"out/web/web.go": "package web\nimport \"x.test/kit\"\nfunc Serve() { kit.Start() }\n",
		},
		"index.js kit/cli.js": {
			"package.json": `{"name": "orm", "main": "index.js"}`, "index.js": "require('./a').a()", "a.js": "exports.a = () => {}",
			"kit/package.json": `{"name": "kit", "bin": "cli.js"}`, "kit/cli.js": "require('..')",
		},
		"src/main.ts": {"src/main.ts": "import './app'\n", "src/app.ts": ""},
		"":            {"tool.rb": "", "lib.cob": "", "scripts/main.go": goMain, "scripts/go.mod": "module m\n"},
	} {
		if got := strings.Join(u.atlasOf(files).Project.Entries, " "); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	scoped := u.atlasOf(reportedShop, "--scope", "examples/demo")
	if got := fmt.Sprint(scoped.Project.Entries); got != "[examples/demo/index.js]" {
		t.Errorf("an example that was asked for alone gives %s", got)
	}
}

func TestReportSumsUpARepositoryThatDoesNot(t *testing.T) {
	u := reportReader(t)
	for want, files := range map[string]map[string]string{
		"A project in Go.": {"main.go": "package main\nfunc main() {}\n"},
		"Parses dates":     {"p/a/package.json": `{"name": "a", "description": "Parses dates"}`, "p/a/index.js": ""},
	} {
		if got := u.atlasOf(files).Project.Summary; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestReportKeepsRepositoryTextInert(t *testing.T) {
	const name = "a``b \x1b[2J\u009b\u202e <img src=x> \"]-->\n# x"
	u, root := reportReader(t), plugintest.Folder(t, map[string]string{
		"package.json":     `{"name": "<b>", "description": "1. [a](https://x.test) <img src=x> *b* \u001b[2J"}`,
		name + "/index.ts": "export function f() {}\n",
	})
	for _, format := range []string{"markdown", "json", "mermaid", "html"} {
		done := u.run("analyze", root, "--format", format, "--intent", "architecture")
		steers := func(r rune) bool { return r != '\n' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) }
		if done.exit != 0 || strings.ContainsFunc(done.stdout, steers) || strings.Contains(done.stdout, "\n# x") {
			t.Errorf("%s holds a control character: %q %s", format, done.stdout, done.stderr)
		}
		if (format == "mermaid" || format == "html") && strings.Contains(done.stdout, "<img") {
			t.Errorf("%s holds the tag", format)
		}
	}
	markdown := u.run("analyze", root).stdout
	for _, want := range []string{`# \<b\>`, `1\. \[a\](https\://x.test) \<img src=x\> \*b\* \u001b\[2J`, "``` a``b "} {
		if !strings.Contains(markdown, want) {
			t.Errorf("the report lacks %s:\n%s", want, markdown)
		}
	}
}

func TestReportRefusesBadUsage(t *testing.T) {
	u, root := reportReader(t), plugintest.Folder(t, reportedShop)
	for named, args := range map[string][]string{
		"absent": {root + "/absent"}, `"pdf"`: {root, "--format", "pdf"}, "twice": {root, "-C", root}, "--json": {root, "--json", "--format", "html"},
		"../x": {root, "--scope", "../x"}, "nowhere": {root, "--scope", "nowhere"}, "node_modules": {root, "--export", "node_modules"},
	} {
		if done := u.run(append([]string{"analyze"}, args...)...); done.exit != 2 || done.stdout != "" || !strings.Contains(done.stderr, named) {
			t.Errorf("%q: %+v", args, done)
		}
	}
}

func TestReportSurvivesABrokenManifest(t *testing.T) {
	done := reportReader(t).run("analyze", plugintest.Folder(t, map[string]string{"package.json": "{\n\"name\" 1}", "index.js": ""}))
	if done.exit != 0 || !strings.Contains(done.stdout, "`package.json:2`: not valid JSON") || !strings.Contains(done.stdout, "`index.js`") {
		t.Errorf("%+v", done)
	}
}

func TestReportCountsEachBrokenManifestOnce(t *testing.T) {
	// Import resolution reads the first, the survey the second, and both the third.
	root := plugintest.Folder(t, map[string]string{"a/tsconfig.json": "{", "pom.xml": "<project", "package.json": "{", "a/index.ts": ""})
	done := reportReader(t).run("analyze", root, "--json")
	for _, want := range []string{`"cause":"manifest-not-understood","status":"read-failed","count":3`, "3 manifests not understood", `"complete":false`} {
		if !strings.Contains(done.stdout, want) {
			t.Errorf("no %s in %+v", want, done)
		}
	}
}

func TestReportStatesWhyACycleWasNotFollowed(t *testing.T) {
	done := reportReader(t).run("analyze", plugintest.Folder(t, map[string]string{
		"a.ts": "export { f } from './b'", "b.ts": "export { f } from './a'",
		"tsconfig.json": `{"extends": "./base.json"}`, "base.json": `{"extends": "./tsconfig.json"}`,
	}))
	for _, want := range []string{"name cycle or long chain (2, such as `a.ts`)", "1 manifest not understood, such as `base.json`: what it extends goes round"} {
		if done.exit != 0 || !strings.Contains(done.stdout, want) {
			t.Errorf("no %q in %+v", want, done)
		}
	}
}

func TestReportExportFlag(t *testing.T) {
	u, root := reportReader(t), plugintest.Folder(t, reportedShop)
	done := u.run("analyze", root, "--export", "docs/atlas")
	entries, _ := os.ReadDir(root + "/docs/atlas")
	if saved, _ := os.ReadFile(root + "/docs/atlas/report.md"); done.exit != 0 || len(entries) != 3 || string(saved) != done.stdout {
		t.Errorf("%d files after %+v", len(entries), done)
	}
	if again := u.run("analyze", root, "--export", "docs/atlas"); again.exit != 1 || !strings.Contains(again.stderr, "overwrites nothing") {
		t.Errorf("%+v", again)
	}
}

func TestReportInitPrintsAConfigurationThatLoads(t *testing.T) {
	u, root := reportReader(t), plugintest.Folder(t, reportedShop)
	printed := u.run("init", "-C", root).stdout
	if !strings.Contains(printed, "id: npm-test") || !strings.Contains(printed, fmt.Sprintf(`"args":["serve","-C",%q]`, root)) {
		t.Errorf("init printed:\n%s", printed)
	}
	if done := u.configure(printed).run("analyze", root); done.exit != 0 {
		t.Errorf("%+v", done)
	}
}
