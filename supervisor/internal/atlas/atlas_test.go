package atlas

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"repoatlas/contracts/gen/surveyv1"
	"repoatlas/supervisor/internal/snapshot"
)

// snapshotOf takes paths and texts in turn, sorted by path.
func snapshotOf(pathsAndTexts ...string) *snapshot.Snapshot {
	parts := snapshot.Parts{ObservationBytes: 240}
	for pair := range slices.Chunk(pathsAndTexts, 2) {
		var sum [32]byte
		copy(sum[:], pair[1])
		parts.Files = append(parts.Files, &snapshot.File{
			Path: pair[0], Status: snapshot.Confirmed, Role: snapshot.RoleOf(pair[0], pair[1]),
			Content: snapshot.NewContent(pair[0], pair[1], sum, nil), Syntax: snapshot.NoSyntax, Linkage: snapshot.NoLinkage,
		})
	}
	return snapshot.New(parts)
}

func TestAConclusionWithoutItsEvidenceIsUnconfirmed(t *testing.T) {
	snap := snapshotOf("README.md", "one line\n")
	for place, want := range map[*surveyv1.Place]snapshot.Status{
		{Path: "README.md", Line: 1}: snapshot.Confirmed, {Path: "README.md", Line: 2}: snapshot.Unconfirmed,
		{Path: "gone.md"}: snapshot.Unconfirmed, nil: snapshot.Unconfirmed,
	} {
		answer := &surveyv1.SurveyResponse{Summary: &surveyv1.Statement{Text: "a claim", Place: place}}
		if got := draw(snap, &facts{SurveyResponse: answer}).About(About)[0].Status; got != want {
			t.Errorf("%v: %s", place, got)
		}
	}
}

func TestASurveyThatNamesWhatIsNotThereIsRefused(t *testing.T) {
	snap := snapshotOf("a/b.ts", "")
	for name, answer := range map[string]*surveyv1.SurveyResponse{
		"entry":   {Entries: []*surveyv1.Entry{{Path: "../b.ts", PackageFolder: "a"}}},
		"package": {Packages: []*surveyv1.Package{{Folder: "/etc"}}},
		"guide":   {Guides: []*surveyv1.Statement{{Text: "no place"}}},
		"shell":   {Commands: []*surveyv1.Command{{Folder: ".", Argv: []string{"make", "test; id"}}}},
		"no argv": {Commands: []*surveyv1.Command{{Folder: "."}}},
		"size":    {Summary: &surveyv1.Statement{Text: strings.Repeat("x", maxFactBytes+1)}},
	} {
		if check(answer, snap) == nil {
			t.Errorf("%s: accepted", name)
		}
	}
}

func TestASurveyHoldsUntilWhatItReadChanges(t *testing.T) {
	snap := snapshotOf("a.ts", "one", "package.json", "{}")
	found, request := newRequest(snap)
	found.hand(request, snap.File("package.json"))
	for other, holds := range map[*snapshot.Snapshot]bool{
		snapshotOf("a.ts", "two", "package.json", "{}"):             true,
		snapshotOf("a.ts", "one", "package.json", "[]"):             false,
		snapshotOf("b.ts", "one", "package.json", "{}"):             false,
		snapshotOf("a.ts", "one", "b.ts", "", "package.json", "{}"): false,
	} {
		if found.holdFor(other) != holds {
			t.Errorf("%s with %q: want %v", other.Files[0].Path, other.Files[len(other.Files)-1].Text, holds)
		}
	}
}

func TestKnotsAreExactlyTheNodesThatReachEachOther(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		const nodes = 7
		graph := make([][]step, nodes)
		var reaches [nodes][nodes]bool
		for range random.IntN(2 * nodes) {
			if from, to := random.IntN(nodes), random.IntN(nodes); from != to {
				graph[from], reaches[from][to] = append(graph[from], step{to, snapshot.Edge{From: &snapshot.File{}}}), true
			}
		}
		for i := range nodes * nodes * nodes {
			via, from, to := i/nodes/nodes, i/nodes%nodes, i%nodes
			reaches[from][to] = reaches[from][to] || reaches[from][via] && reaches[via][to]
		}
		knots := knotsOf(graph)
		for i := range nodes * nodes {
			a, b := i/nodes, i%nodes
			together := slices.ContainsFunc(knots, func(knot []int) bool { return slices.Contains(knot, a) && slices.Contains(knot, b) })
			if together != (reaches[a][b] && reaches[b][a]) {
				t.Fatalf("%d and %d in %v", a, b, knots)
			}
		}
		for _, knot := range knots {
			loop := shortestLoop(graph, knot)
			for i, s := range loop {
				if !slices.Contains(graph[s.to], loop[(i+1)%len(loop)]) {
					t.Fatalf("%v is no loop", loop)
				}
			}
		}
	}
}

func TestTotalsCountEveryNode(t *testing.T) {
	for _, paths := range [][]string{{}, {"a"}, {"a-b/c", "a.b", "a/b-c/d", "a/b.c", "a/b/c/d", "a/b/e", "a/bc/d", "ab/c", "b"}} {
		var pairs []string
		for _, path := range paths {
			pairs = append(pairs, path, "")
		}
		a := &Atlas{Snapshot: snapshotOf(pairs...)}
		if got, want := totalsOf(a.Snapshot).Nodes, len(slices.Collect(a.Nodes())); got != want {
			t.Errorf("%q: got %d, want %d", paths, got, want)
		}
	}
}
