package query

import (
	"fmt"
	"strings"
	"testing"
)

func depthsOf(r *ImpactResult) []string {
	return each(r.Affected, func(a Affected) string { return fmt.Sprintf("%d %s", a.Depth, a.SourcePath) })
}

func TestImpactFollowsImportsAndSaysWhatCouldHideOne(t *testing.T) {
	s := analysed(t, tree{
		"src/core.ts":          "import './top'\nexport function core() {}\n",
		"src/core.test.ts":     "",
		"src/index.ts":         "export * from './core'\n",
		"src/top.ts":           "import './index'\n",
		"test/a-far.test.ts":   "import '../src/top'\n",
		"test/calls.test.ts":   "import { core } from '../src/index'\ncore()\n",
		"test/helper.ts":       "import '../src/core'\n",
		"test/apart.test.ts":   "",
		"fixtures/no.test.ts":  "import '../src/core'\n",
		"src/lost.ts":          "import './elsewhere/core'\nimport(name)\n",
		"tool.py":              "from . import absent\n",
		"src/View.vue":         "<script>import './core'</script>\n",
		"scripts/unrelated.sh": "true\n",
	})
	result := must(Impact(s, ImpactRequest{Targets: []string{"./src/core.ts", "src/cor.ts"}}))
	expect(t, "affected", depthsOf(result), "1 src/index.ts", "1 fixtures/no.test.ts", "1 test/helper.ts", "2 test/calls.test.ts", "2 src/top.ts", "3 test/a-far.test.ts")
	expect(t, "tests", result.Tests, "src/core.test.ts", "test/calls.test.ts", "test/a-far.test.ts")
	expect(t, "unknown", result.UnknownTargets, "src/cor.ts")
	expect(t, "nearest", result.NearestPaths[0].Paths[:1], "src/core.ts")
	expect(t, "chain", each(result.Affected[5].EvidenceIDs, func(id string) string {
		evidence, _ := s.Evidence(id)
		return evidence.Observation
	}), "import '../src/top'", "import './index'", "export * from './core'")
	for _, said := range []string{"src/lost.ts:1 imports ./elsewhere/core", "1 import could not be resolved: src/lost.ts:1", "src/lost.ts:2", "1 file of code not analysed: src/View.vue", "no proof"} {
		if !strings.Contains(result.Text(), said) {
			t.Errorf("%q is not in:\n%s", said, result.Text())
		}
	}

	if near := must(Impact(s, ImpactRequest{Targets: []string{"src/core.ts"}, MaxDepth: 1})); near.Total != 3 || !near.Truncated {
		t.Errorf("to depth 1: %+v", near)
	}
	if text := must(Impact(s, ImpactRequest{Targets: []string{"gone.ts"}})).Text(); !strings.HasPrefix(text, "Unknown target") || strings.Contains(text, "none found") {
		t.Errorf("an unknown target reads as a safe one:\n%s", text)
	}
	deleted := must(Impact(s, ImpactRequest{Targets: []string{"src/elsewhere/core.ts"}, FromGit: true}))
	expect(t, "after a deletion", depthsOf(deleted), "1 src/lost.ts")
	_, err := Impact(s, ImpactRequest{Targets: []string{"/etc/passwd"}})
	expectRefusal(t, err, "path-outside-workspace")
	_, err = Impact(s, ImpactRequest{})
	expectRefusal(t, err, "targets-missing")
}

func TestImpactInAGoPackage(t *testing.T) {
	s := analysed(t, tree{
		"go.mod":          "module m\n",
		"p/cut.go":        "package p\nfunc Cut() {}\n",
		"p/sibling.go":    "package p\n",
		"p/a_test.go":     "package p\n",
		"p/black_test.go": "package p_test\n",
		"p/cut_test.go":   "package p\nvar _ = Cut\n",
		"p/sub/s_test.go": "package sub\n",
		"q/q.go":          "package q\nimport \"m/p\"\nvar Q = p.Cut\n",
		"q/q_test.go":     "package q\n",
		"r/r_test.go":     "package r\nimport _ \"m/p\"\n",
		"s/s.go":          "package s\nimport _ \"m/r\"\n",
		"r/r.go":          "package r\n",
	})
	dependants, tests := Dependants(s, []string{"p/cut.go", "absent.go"})
	expect(t, "tests", tests, "p/cut_test.go", "p/a_test.go", "p/black_test.go", "r/r_test.go", "q/q_test.go")
	expect(t, "dependants", dependants, "p/cut_test.go", "q/q.go", "p/sibling.go", "p/a_test.go", "p/black_test.go", "r/r_test.go", "q/q_test.go")

	dependants, tests = Dependants(s, []string{"p/cut_test.go"})
	expect(t, "tests of a test", tests, "p/cut_test.go", "p/a_test.go")
	expect(t, "dependants of a test", dependants, "p/a_test.go")
}

func TestImpactReachesTestsThroughTheirSetup(t *testing.T) {
	s := analysed(t, tree{"app.py": "", "tests/conftest.py": "import app\n", "tests/deep/test_a.py": "", "other/test_b.py": ""})
	_, tests := Dependants(s, []string{"app.py"})
	expect(t, "tests", tests, "tests/deep/test_a.py")
}
