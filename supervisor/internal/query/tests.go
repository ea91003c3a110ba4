package query

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"repoatlas/supervisor/internal/snapshot"
)

// A tie is why a file is close to a target, the closest first.
type tie int

const (
	tieTarget tie = iota
	tieCompanion
	tieCallsBeside
	tieCalls
	tieBeside
	tieNone
)

var tieWords = [...]string{"a target", "named after it", "uses it", "uses it", "beside it", ""}

// A neighbourhood knows where the targets are.
type neighbourhood struct {
	folders map[string]bool
	stems   map[string]bool
	// places are folders joined with stems.
	places map[string]bool
	// ancestors are all folders above a target.
	ancestors map[string]bool
}

func neighbourhoodOf(targets []*snapshot.File) *neighbourhood {
	n := &neighbourhood{folders: map[string]bool{}, stems: map[string]bool{}, places: map[string]bool{}, ancestors: map[string]bool{}}
	for _, target := range targets {
		if target.IsCode() {
			stem := stemOf(target.Path)
			n.folders[target.Dir()], n.stems[stem], n.places[target.Dir()+"/"+stem] = true, true, true
		}
		for folder := target.Dir(); folder != "." && !n.ancestors[folder]; folder = path.Dir(folder) {
			n.ancestors[folder] = true
		}
	}
	return n
}

// subjectOf is the folder and the stem that a test's own place and name point at.
func subjectOf(test *snapshot.File) (folder, stem string) {
	folder, stem = test.Dir(), strings.TrimPrefix(stemOf(test.Path), "test_")
	if name := path.Base(folder); name == "__tests__" || name == "tests" || name == "test" {
		folder = path.Dir(folder)
	}
	for _, ending := range []string{"_test", "_spec", "Tests", "Test"} {
		stem = strings.TrimSuffix(stem, ending)
	}
	return folder, stem
}

func (n *neighbourhood) tie(file *snapshot.File, how step) tie {
	beside := n.folders[file.Dir()]
	if how.reached && how.depth == 0 {
		return tieTarget
	}
	if file.Role == snapshot.RoleTest {
		folder, stem := subjectOf(file)
		generic := stem == "index" || stem == "main" || stem == "utils"
		nearby := how.direct || how.reached && how.depth <= 2 && !isGoTest(file)
		if n.stems[stem] && (n.places[folder+"/"+stem] || n.places[file.Dir()+"/"+stem] || nearby && !generic) {
			return tieCompanion
		}
		beside = beside || n.folders[folder] && folder != "."
	}
	switch {
	case !how.reached:
		return tieNone
	case how.direct && beside:
		return tieCallsBeside
	case how.direct:
		return tieCalls
	case beside:
		return tieBeside
	}
	return tieNone
}

// kinship is the length of the longest folder that a file shares with a target.
func (n *neighbourhood) kinship(file *snapshot.File) int {
	for folder := file.Dir(); ; {
		cut := strings.LastIndexByte(folder, '/')
		if n.ancestors[folder] {
			return len(folder)
		} else if cut < 0 {
			return 0
		}
		folder = folder[:cut]
	}
}

func isGoTest(file *snapshot.File) bool { return strings.HasSuffix(file.Path, "_test.go") }

// A testToRun is a test and why it is named.
type testToRun struct {
	file           *snapshot.File
	tie            tie
	depth, kinship int
	// distant is 0 for a test that stands beside the file through which it was reached, and otherwise 1.
	distant int
}

// tests lists those that were reached, and those named after a target that stand beside it.
func (r *reach) tests(near *neighbourhood) (tests []testToRun) {
	runnable := r.runnableTests()
	for _, file := range runnable {
		how := r.steps[file.Index]
		if tie := near.tie(file, how); how.reached || tie == tieCompanion {
			test := testToRun{file: file, tie: tie, depth: how.depth, kinship: near.kinship(file), distant: 1}
			if folder, _ := subjectOf(file); how.via != nil && how.via.Dir() == folder {
				test.distant = 0
			}
			tests = append(tests, test)
		}
	}
	slices.SortFunc(tests, func(a, b testToRun) int {
		return cmp.Or(int(a.tie-b.tie), a.depth-b.depth, a.distant-b.distant, b.kinship-a.kinship,
			strings.Count(a.file.Path, "/")-strings.Count(b.file.Path, "/"), a.file.Index-b.file.Index)
	})
	return tests
}

// runnableTests tells tests from their helpers. Where a folder's tests are not marked by name, they
// are the files that nothing imports.
func (r *reach) runnableTests() (tests []*snapshot.File) {
	var unmarked []*snapshot.File
	marked := map[string]bool{}
	for _, file := range r.snapshot.Files {
		switch {
		case file.InlineTests && file.Role != snapshot.RoleFixture:
			tests = append(tests, file)
		case file.Role != snapshot.RoleTest || !file.IsCode():
		case snapshot.NamedAsTest(path.Base(file.Path)):
			tests, marked[file.Dir()] = append(tests, file), true
		case path.Ext(file.Path) == ".rs" && path.Base(file.Dir()) == "tests": // each is a test program, or part of one
			tests = append(tests, file)
		case len(r.graph.Dependants[file.Index]) == 0 && familyOf(file) == scriptFamily && !strings.Contains(file.Path, ".d.") && !strings.Contains(file.Path, ".config."):
			unmarked = append(unmarked, file)
		}
	}
	return append(tests, slices.DeleteFunc(unmarked, func(file *snapshot.File) bool { return marked[file.Dir()] })...)
}
