package query

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"repoatlas/supervisor/internal/snapshot"
)

func placesOf(r *SearchResult) []string {
	return each(r.Hits, func(hit Hit) string { return fmt.Sprintf("%s:%d", hit.SourcePath, hit.Line) })
}

func TestSearch(t *testing.T) {
	s := analysed(t, tree{
		"a/mention.ts":     "parseConfig(1)\nparseConfig(2)\nparseConfig(3)\n",
		"b/other.ts":       "// see parseConfig\n",
		"z/config.ts":      "export function parseConfig() {}\nexport class Loader {\n  reload() {}\n}\n",
		"z/config.test.ts": "function parseConfig() {}\nfunction onlyInATest() {}\n",
		"z/caller.ts":      "onlyInATest()\n",
		"snake.py":         "def retry_on_timeout(): pass\n",
		"notes.md":         "# 订单处理逻辑\nThe ÉCOLE rule\na => b\n",
		"long.txt":         strings.Repeat("filler\n", 30_000) + strings.Repeat("x ", 5000) + "needle" + strings.Repeat(" y", 5000),
		"spread.txt":       "alpha\n\n\nomega\n",
		"a.rb":             "wibble()\n", "b.rb": "def wibble\n",
		".env": "needle\n",
	})
	for query, want := range map[string][]string{
		"parseConfig":                  {"z/config.ts:1", "z/config.test.ts:1", "a/mention.ts:1", "b/other.ts:1", "a/mention.ts:2", "a/mention.ts:3"},
		"onlyInATest":                  {"z/config.test.ts:2", "z/caller.ts:1"},
		"retryOnTimeout":               {"snake.py:1"},
		"where are timeouts retrying?": {"snake.py:1"},
		"Loader.reload":                {"z/config.ts:3"},
		"订单":                           {"notes.md:1"},
		"订单处理":                         {"notes.md:1"},
		"école":                        {"notes.md:2"},
		"=>":                           {"notes.md:3"},
		"eedl":                         {"long.txt:30001"},
		"alpha omega":                  {"spread.txt:1"},
		"b/other.ts":                   {"b/other.ts:0"},
		"wibble":                       {"b.rb:1", "a.rb:1"},
		"parseNothing":                 nil,
	} {
		result := must(Search(s, SearchRequest{Query: query}))
		expect(t, query, placesOf(result), want...)
		if result.TotalMatches != len(want) {
			t.Errorf("%s: %d matches", query, result.TotalMatches)
		}
		for _, hit := range result.Hits {
			if evidence, found := s.Evidence(hit.EvidenceID); !found || evidence.Line != hit.Line || evidence.Status != hit.Status {
				t.Errorf("%+v has the evidence %+v", hit, evidence)
			}
		}
	}

	if hit := must(Search(s, SearchRequest{Query: "needle"})).Hits; len(hit) != 1 || !strings.Contains(hit[0].Excerpt, "needle") || len(hit[0].Excerpt) > excerptBytes {
		t.Errorf("in a long line: %+v", hit)
	}
	page := must(Search(s, SearchRequest{Query: "parseConfig", Limit: 2, Offset: 2}))
	if expect(t, "second page", placesOf(page), "a/mention.ts:1", "b/other.ts:1"); page.NextOffset != 4 || !page.Truncated {
		t.Errorf("second page: %+v", page.Common)
	}
	expect(t, "in a folder", placesOf(must(Search(s, SearchRequest{Query: "parseConfig", Path: "b"}))), "b/other.ts:1")

	for code, request := range map[string]SearchRequest{
		"query-empty": {Query: " \n"}, "query-too-long": {Query: strings.Repeat("订", 501)},
		"path-outside-workspace": {Query: "a", Path: "../a"}, "unknown-path": {Query: "a", Path: "absent"}, "invalid-arguments": {Query: "a", Limit: -1},
	} {
		_, err := Search(s, request)
		expectRefusal(t, err, code)
	}
}

func TestSplitWords(t *testing.T) {
	expect(t, "words", splitWords("parseHTTPServer2Go snake_case, 用户name"), "parse", "HTTP", "Server2", "Go", "snake", "case", "用户", "name")
}

func TestTheWordFilterHidesNoMatch(t *testing.T) {
	pieces := []string{"get", "Get", "HTTP", "X", "user", "42", "_", " ", "é", "订", "单", "\n"}
	random := rand.New(rand.NewPCG(3, 4))
	compose := func(count int) (text string) {
		for range count {
			text += pieces[random.IntN(len(pieces))]
		}
		return text
	}
	for range 20_000 {
		content, p := &snapshot.Content{Text: compose(8)}, newPattern(compose(3))
		for _, term := range p.terms {
			if term.find(content.Text, p.fold(nil, content.Text), 0) >= 0 && !term.unfiltered && !content.MayHoldWord(string(term.text)) {
				t.Fatalf("%q is in %q", term.text, content.Text)
			}
		}
	}
	if (&snapshot.Content{Text: "getUser"}).MayHoldWord("session") {
		t.Error("the filter rules nothing out")
	}
}

func TestFoldChangesOnlyCapitals(t *testing.T) {
	var text, want []byte
	for b := range 256 + 5 {
		text, want = append(text, byte(b)), append(want, byte(b))
		if 'A' <= b && b <= 'Z' {
			want[b] += 'a' - 'A'
		}
	}
	if got := (&pattern{}).fold(nil, string(text)); !bytes.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
