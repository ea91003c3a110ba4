package main

import (
	"slices"
	"testing"

	"repoatlas/shared/plugintest"
)

func TestScoreCountsLinesAndSparesTheInferred(t *testing.T) {
	s := newScore(truth{Files: []string{"a"}})
	f := &function{References: []place{{"a", 1}, {"a", 1}, {"a", 2}, {"a", 3}, {"a", 4}}}
	s.add(f, []reference{
		{place{"a", 1}, "syntax-confirmed"}, {place{"a", 2}, "inferred"}, {place{"a", 8}, "inferred"},
		{place{"a", 9}, "syntax-confirmed"}, {place{"a", 9}, "syntax-confirmed"}, {place{"unchecked", 1}, "syntax-confirmed"},
	})
	if s.recall() != 0.5 || s.boundRecall() != 0.25 || s.precision() != 0.5 {
		t.Errorf("recall %v, without the inferred %v, precision %v", s.recall(), s.boundRecall(), s.precision())
	}
}

func TestGoTruthKeepsNamesakesApart(t *testing.T) {
	dir := plugintest.Folder(t, map[string]string{
		"go.mod": "module m", "a/a.go": "package a\nfunc F() {}",
		"a/a_test.go": "package a_test\nimport (\"m/a\"; \"os\")\nfunc F() {\n\tos.Exit(a.F)\n\tF()\n}",
	})
	known := goTruth(dir, []string{"a/a.go", "a/a_test.go"}, false)
	if len(known.Functions) != 1 || !slices.Equal(known.Functions[0].References, []place{{"a/a_test.go", 4}}) {
		t.Errorf("got %+v", known.Functions)
	}
}
