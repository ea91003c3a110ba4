package query

import (
	"fmt"
	"strings"
	"testing"
)

func referencesOf(answer Answer) []string {
	return each(answer.(*NameResult).References, func(r Reference) string {
		return fmt.Sprintf("%s:%d %s %s", r.SourcePath, r.Line, r.Kind, r.Status)
	})
}

func TestLookup(t *testing.T) {
	s := analysed(t, tree{
		"lib/run.ts":   "// Runs it.\nexport function run(\n  times: number,\n) {\n  return times\n}\n",
		"lib/index.ts": "export { run as go } from './run'\n",
		"other.ts":     "export function run() {}\nrun()\nexport class Job {\n  start() {}\n}\n",
		"main.ts":      "import { go } from './lib'\nimport 'left-pad'\nfunction main(thing) {\n  thing.run()\n  go(1)\n}\n",
		"script.py":    "thing.run()\n",
		"jobs.ts":      "interface Task {\n  stop(): void\n}\nclass Nightly implements Task {\n  stop() {}\n}\n",
		"min.js":       strings.Repeat("f();", 500) + "function last(){}f();",
		"key.pem":      "",
	})
	picked := must(Lookup(s, LookupRequest{Name: "run", Path: "lib"}))
	expect(t, "one of two namesakes", referencesOf(picked),
		"main.ts:5 call syntax-confirmed", "lib/index.ts:1 import syntax-confirmed", "main.ts:1 import syntax-confirmed", "main.ts:4 call inferred")
	if d := picked.(*NameResult).Definitions; len(d) != 1 || d[0].Signature != "function run(times: number)" || !strings.HasPrefix(d[0].Source, "// Runs it.") || d[0].EndLine != 6 {
		t.Errorf("definitions: %+v", d)
	}

	var paged []string
	for request := (LookupRequest{Name: "run", Limit: 2}); ; {
		page := must(Lookup(s, request))
		if paged, request.Offset = append(paged, referencesOf(page)...), page.Summary().NextOffset; request.Offset == 0 {
			break
		}
	}
	both := must(Lookup(s, LookupRequest{Name: "run"})).(*NameResult)
	expect(t, "pages", paged, referencesOf(both)...)
	if own := both.References[3]; own.SourcePath != "other.ts" || both.Definitions[*own.Definition].SourcePath != "other.ts" {
		t.Errorf("namesakes were mixed: %+v", own)
	}

	for name, definitions := range map[string]int{"Job.start": 1, "Job::start": 1, "Job#start": 1, "start()": 1, "Task.start": 0, "other.run": 1} {
		if got := must(Lookup(s, LookupRequest{Name: name})).(*NameResult).TotalDefinitions; got != definitions {
			t.Errorf("%s has %d definitions", name, got)
		}
	}
	if text := must(Lookup(s, LookupRequest{Name: "Nightly.stop"})).Text(); !strings.Contains(text, "1 other method") {
		t.Errorf("an implementation looks unused:\n%s", text)
	}
	if got := must(Lookup(s, LookupRequest{Name: "last"})).(*NameResult).Definitions[0].Source; got != "function last(){}\n" {
		t.Errorf("in a minified line: %q", got)
	}
	expect(t, "a slip", must(Lookup(s, LookupRequest{Name: "sttar"})).(*NameResult).NearestNames, "Job.start")

	file := must(Lookup(s, LookupRequest{Path: "main.ts"})).(*FileResult)
	expect(t, "outline", each(file.Outline, func(e OutlineEntry) string { return e.Signature }), "function main(thing)")
	expect(t, "imports", each(file.Imports, func(i FileImport) string { return i.Kind + " " + i.Target }), "file lib/index.ts", "external left-pad")
	expect(t, "importers", each(must(Lookup(s, LookupRequest{Path: "lib/run.ts"})).(*FileResult).Importers,
		func(i Importer) string { return i.Relation + " " + i.SourcePath }), "imports lib/index.ts", "uses main.ts")
	expect(t, "folder", each(must(Lookup(s, LookupRequest{Path: "lib/"})).(*FolderResult).Entries, func(e FolderEntry) string { return e.Name }), "index.ts", "run.ts")
	if text := must(Lookup(s, LookupRequest{Path: "key.pem", Line: 1})).Text(); !strings.Contains(text, "safety-skipped: sensitive") {
		t.Errorf("a file that was not read:\n%s", text)
	}

	call := must(Lookup(s, LookupRequest{EvidenceID: both.References[0].EvidenceID})).(*EvidenceResult)
	if call.Evidence.Observation != "go(1)" || call.Within != "main" || call.Context.StartLine != 1 || call.Context.EndLine != 6 {
		t.Errorf("evidence: %+v", call)
	}
	for code, request := range map[string]LookupRequest{
		"query-empty": {}, "invalid-arguments": {Name: "a", EvidenceID: "b"}, "unknown-evidence": {EvidenceID: "ev-000000000000"},
		"unknown-path": {Path: "mian.ts"}, "path-outside-workspace": {Path: "lib/../../x"}, "line-out-of-range": {Path: "main.ts", Line: 7},
	} {
		_, err := Lookup(s, request)
		expectRefusal(t, err, code)
	}
}
