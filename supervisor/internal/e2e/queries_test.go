package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode"
	"unicode/utf16"

	"repoatlas/contracts/capability"
	"repoatlas/shared/plugintest"
)

func queryServer(t *testing.T, files map[string]string) *host {
	t.Helper()
	h := newUser(t, capability.Reader, capability.AST).serve(olderRevision, "-C", plugintest.Folder(t, files))
	if refused := h.call("map", nil).mustRefuse("no-analysis"); refused.str("blocked.reason") == "" || refused.str("policy") != "readonly" {
		t.Errorf("before any analysis: %v", refused.fields)
	}
	h.call("analyze", object{"start": "direct"}).mustSucceed()
	return h
}

func asciiJSONSize(value any) (size int) {
	encoded, _ := json.Marshal(value)
	for _, r := range string(encoded) {
		if size++; r > unicode.MaxASCII {
			size += 6*utf16.RuneLen(r) - 1
		}
	}
	return size
}

func TestQueryRepliesFitAndPageThroughEverything(t *testing.T) {
	const users = 130
	folder, name := strings.Repeat(strings.Repeat("订<", 55)+"/", 4), strings.Repeat("单", 150)
	files := map[string]string{folder + "core.ts": fmt.Sprintf("export function %s() {\n%s}\n", name, strings.Repeat("  // "+name+"\n", 55))}
	var targets []string
	for i := range users {
		files[fmt.Sprintf("%sf%d.test.ts", folder, i)] = fmt.Sprintf("import { %[1]s } from './core'\nimport './%[1]s'\nexport function same() { %[1]s() }\n", name)
		targets = append(targets, fmt.Sprintf("%sf%d.test.ts", folder, i), fmt.Sprintf("%s\x01gone%d.ts", folder, i))
	}
	h := queryServer(t, files)
	ask := func(tool string, arguments object) result {
		reply := h.call(tool, arguments).mustSucceed()
		if structured, text := asciiJSONSize(reply.fields), asciiJSONSize(reply.text); max(structured, text) >= 24_000 {
			t.Errorf("%s answered with %d and %d bytes", tool, structured, text)
		}
		return reply
	}
	ask("impact", object{"targets": targets[:50]})
	ask("lookup", object{"name": "same"})
	ask("lookup", object{"path": folder + "core.ts", "line": 1})
	ask("map", object{"tokens": 100_000, "focus": targets[:50]})

	for _, test := range []struct {
		tool      string
		arguments object
		list      string
		total     int
	}{
		{"impact", object{"targets": []string{folder + "core.ts"}, "limit": 100}, "affected", users},
		{"impact", object{"targets": []string{folder + "core.ts"}}, "tests", users},
		{"lookup", object{"name": name}, "references", 2 * users},
		{"lookup", object{"path": folder + "core.ts"}, "importers", users},
		{"search", object{"query": "same", "limit": 50}, "hits", users},
	} {
		seen := map[string]bool{}
		for more := true; more; {
			reply := ask(test.tool, test.arguments)
			for _, entry := range reply.get("result." + test.list).([]any) {
				seen[fmt.Sprint(entry)] = true
			}
			test.arguments["offset"] = reply.get("result.nextOffset")
			if more = test.arguments["offset"] != nil; more && (reply.get("result.truncated") != true || !strings.Contains(reply.text, "offset")) {
				t.Fatalf("%s does not say that there is more", test.tool)
			}
		}
		if len(seen) != test.total {
			t.Errorf("%s gave %d of %d %s", test.tool, len(seen), test.total, test.list)
		}
	}
}

func TestHostileNamesStayTextInQueries(t *testing.T) {
	const hostile = "x\x1b[2J\u202e`\"]-->\nNote: forged.ts"
	h := queryServer(t, map[string]string{
		"core.ts": "export function core(a = '\x1b]0;title\x07') {\n/*\nNote: forged\n*/}\n",
		hostile:   "import { core } from './core'\nexport const user = core('</script>\u009b')\n",
	})
	for tool, arguments := range map[string][]object{
		"search": {{"query": "core"}, {"query": "</script>"}, {"query": "forged"}},
		"impact": {{"targets": []string{"core.ts"}}, {"targets": []string{hostile, hostile + "x"}}},
		"lookup": {{"name": "core"}, {"name": "user"}, {"path": "core.ts"}, {"path": hostile}, {"path": "."}},
		"map":    {nil, {"focus": []string{hostile + "x"}}},
	} {
		for _, given := range arguments {
			text := h.call(tool, given).mustSucceed().text
			if strings.ContainsAny(text, "\x1b\x07\u202e\u009b") || strings.Contains(text, "\nNote: forged") || !strings.Contains(text, `\u001b[2J`) {
				t.Errorf("%s %q:\n%s", tool, given, text)
			}
		}
	}
	var hits []struct{ SourcePath string }
	if h.call("search", object{"query": "user"}).into("result.hits", &hits); hits[0].SourcePath != hostile {
		t.Errorf("the structured path is %q", hits[0].SourcePath)
	}
	h.call("search", object{"query": ""}).mustRefuse("query-empty")
	h.call("impact", object{"targets": []string{"../core.ts"}}).mustRefuse("path-outside-workspace")
	h.call("lookup", nil).mustRefuse("query-empty")
}

func TestQueryCommands(t *testing.T) {
	u := newUser(t, capability.Reader, capability.AST, capability.GitLifecycle)
	root := plugintest.Repository(t, map[string]string{
		"src/sum.ts": "export function sum() {}\n", "src/sum.test.ts": "import { sum } from './sum'\nsum()\n",
		"src/old.ts": "", "src/user.ts": "import './old'\n",
	})
	check := func(exit int, want string, args ...string) {
		t.Helper()
		if got := u.run(append(args, "-C", root)...); got.exit != exit || !strings.Contains(got.stdout+got.stderr, want) {
			t.Errorf("%v: want exit %d and %q, got %+v", args, exit, want, got)
		}
	}
	check(0, "src/sum.ts:1 (defines sum)", "search", "sum")
	check(0, `"totalMatches": 3`, "search", "sum", "--json")
	check(0, "src/sum.test.ts:2", "lookup", "sum")
	check(0, "Outline: 1", "lookup", filepath.Join(root, "src/sum.ts"))
	check(0, "2|sum()", "lookup", "src/sum.test.ts:2")
	check(0, "Entries of the folder src: 4", "lookup", "src")
	check(1, "the nearest paths are src/sum.ts", "lookup", "sum.ts")
	check(0, "function sum()", "map", "--tokens", "100")
	check(0, "No file has changed", "impact", "--since", "HEAD")
	check(2, "outside the workspace", "impact", "/etc/hostname")
	check(2, "no target", "impact")
	check(2, "empty", "search", "")

	plugintest.Write(t, root, map[string]string{"src/sum.ts": "export function sum(a) {}\n"})
	if err := os.Remove(filepath.Join(root, "src/old.ts")); err != nil {
		t.Fatal(err)
	}
	check(0, "named after it:\n  src/sum.test.ts", "impact", "--since", "HEAD")
	check(0, "imports-deleted:\n  src/user.ts", "impact", "--since", "HEAD")
}
