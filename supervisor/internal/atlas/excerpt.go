package atlas

import (
	"cmp"
	"encoding/json"
	"slices"
	"sync"
	"unicode/utf8"

	"repoatlas/supervisor/internal/snapshot"
)

// An Excerpt is the atlas with its lists cut to their most important entries. Whatever an edge or a
// conclusion in it cites is in it too.
type Excerpt struct {
	Version     string              `json:"version"`
	SessionID   string              `json:"sessionId"`
	Project     Project             `json:"project"`
	Packages    []Package           `json:"packages"`
	Conclusions []Conclusion        `json:"conclusions"`
	Limitations []Phrase            `json:"limitations"`
	Coverage    snapshot.Coverage   `json:"coverage"`
	Nodes       []Node              `json:"nodes"`
	Edges       []Edge              `json:"edges"`
	AST         []Parse             `json:"ast"`
	Evidence    []snapshot.Evidence `json:"evidence"`
	// Totals are the lengths of the whole lists. Evidence is not counted, since that would take as long as listing it.
	Totals Totals `json:"totals"`
}

// Totals count what the whole atlas holds.
type Totals struct {
	Packages    int `json:"packages"`
	Conclusions int `json:"conclusions"`
	Nodes       int `json:"nodes"`
	Edges       int `json:"edges"`
	AST         int `json:"ast"`
}

// WireSize is the most bytes that a value takes as JSON, even if all but ASCII is escaped.
func WireSize(value any) int {
	encoded, _ := json.Marshal(value) // our own types always encode
	size := 0
	for _, r := range string(encoded) {
		switch {
		case r < utf8.RuneSelf-1:
			size++
		case r <= 0xffff:
			size += len(`\uffff`)
		default:
			size += 2 * len(`\uffff`)
		}
	}
	return size
}

// A Room is a number of bytes of JSON that may still be spent.
type Room struct{ Bytes int }

func (r *Room) admit(size int) bool {
	fits := size < r.Bytes
	if fits {
		r.Bytes -= size + len(",")
	}
	return fits
}

// Fit returns the first items for which there is room, and never nil.
func Fit[T any](room *Room, items []T) []T {
	for i, item := range items {
		if !room.admit(WireSize(item)) {
			return items[:i:i]
		}
	}
	return append([]T{}, items...)
}

// lend runs fill with a share of the room, and takes back what it leaves.
func (r *Room) lend(share float64, fill func(*Room)) {
	part := &Room{int(float64(r.Bytes) * share)}
	r.Bytes -= part.Bytes
	fill(part)
	r.Bytes += part.Bytes
}

// Excerpt cuts the atlas to at most size bytes by WireSize.
func (a *Atlas) Excerpt(size int) *Excerpt {
	const nameBytes, summaryBytes = 100, 400
	var files []*snapshot.File
	var sorting sync.WaitGroup
	sorting.Go(func() { files = a.byImportance() })
	e := &Excerpt{
		Version: Version, SessionID: a.Snapshot.SessionID, Totals: a.totals(), Coverage: a.Coverage,
		Project:     Project{Name: snapshot.Clip(a.Project.Name, nameBytes), Summary: snapshot.Clip(a.Project.Summary, summaryBytes)},
		Conclusions: []Conclusion{}, Edges: []Edge{}, Evidence: []snapshot.Evidence{},
	}
	e.Coverage.Causes, e.Coverage.Audit, e.Coverage.AuditOmitted = nil, nil, a.Coverage.AuditOmitted+len(a.Coverage.Audit)
	room := &Room{size - WireSize(e)}
	room.lend(0.3, func(room *Room) { e.fillProject(room, &a.Project) })
	room.lend(0.2, func(room *Room) { e.Limitations = Fit(room, a.Limitations) })
	room.lend(0.15, func(room *Room) { e.Coverage.Causes = Fit(room, withOneSample(a.Coverage.Causes)) })

	// A small repository's edges are all there. Of a large one's, a few say less than its conclusions do.
	const smallRepository = 60
	sorting.Wait()
	if e.Totals.Edges <= smallRepository {
		room.lend(0.9, func(room *Room) { e.fillEdges(room, a, files) })
	}
	room.lend(0.75, func(room *Room) { e.fillConclusions(room, a) })
	if e.Totals.Edges > smallRepository {
		room.lend(0.5, func(room *Room) { e.fillEdges(room, a, files) })
	}
	e.fillFiles(room, a, files)
	room.lend(0.5, func(room *Room) { e.Packages = Fit(room, a.Packages) })
	e.Coverage.Audit = Fit(room, a.Coverage.Audit)
	e.Coverage.AuditOmitted -= len(e.Coverage.Audit)
	return e
}

func (a *Atlas) totals() Totals {
	totals := a.snapshotTotals
	totals.Packages, totals.Conclusions, totals.Edges = len(a.Packages), len(a.Conclusions), totals.Edges+len(a.configures)
	return totals
}

// totalsOf counts what needs no survey.
func totalsOf(snap *snapshot.Snapshot) Totals {
	totals, seen := Totals{Nodes: len(snap.Files) + countFolders(snap.Files)}, map[edgeKey]bool{}
	for _, file := range snap.Files {
		if clear(seen); file.IsCode() {
			totals.AST++
		}
		for i := range file.Links {
			if link := &file.Links[i]; link.Internal() {
				seen[keyOf(link)] = true
			}
		}
		totals.Edges += len(seen)
	}
	return totals
}

func withOneSample(causes []snapshot.Cause) []snapshot.Cause {
	causes = slices.Clone(causes)
	for i := range causes {
		causes[i].SamplePaths = head(causes[i].SamplePaths, 1)
	}
	return causes
}

func (e *Excerpt) fillProject(room *Room, whole *Project) {
	p := &e.Project
	p.TechStack, p.Entries, p.ReadingOrder = Fit(room, whole.TechStack), Fit(room, whole.Entries), Fit(room, whole.ReadingOrder)
	p.CoreDirectories, p.RuntimeConfig, p.TestConfig = Fit(room, whole.CoreDirectories), Fit(room, whole.RuntimeConfig), Fit(room, whole.TestConfig)
}

func (a *Atlas) byImportance() []*snapshot.File {
	type scored struct {
		score float64
		index int
	}
	order := make([]scored, len(a.Snapshot.Files))
	for i, centrality := range a.Snapshot.Centrality() {
		order[i] = scored{(centrality + 1e-9) * a.Snapshot.Files[i].Role.Weight(), i}
	}
	slices.SortFunc(order, func(x, y scored) int { return cmp.Or(cmp.Compare(y.score, x.score), x.index-y.index) })
	files := make([]*snapshot.File, len(order))
	for i, each := range order {
		files[i] = a.Snapshot.Files[each.index]
	}
	return files
}

// admitCiting admits an item together with the evidence for it that is not there yet.
func (e *Excerpt) admitCiting(room *Room, item any, evidence []snapshot.Evidence) bool {
	evidence = slices.DeleteFunc(evidence, func(fresh snapshot.Evidence) bool {
		return slices.ContainsFunc(e.Evidence, func(held snapshot.Evidence) bool { return held.EvidenceID == fresh.EvidenceID })
	})
	if !room.admit(WireSize(item) + WireSize(evidence)) {
		return false
	}
	e.Evidence = append(e.Evidence, evidence...)
	return true
}

func (a *Atlas) allCited(ids []string) (evidence []snapshot.Evidence) {
	for _, id := range ids {
		evidence = append(evidence, a.cited[id])
	}
	return evidence
}

func (e *Excerpt) fillConclusions(room *Room, a *Atlas) {
	for _, topic := range []Topic{About, Entry, Workflow, Reading, Stack, Cycle, Structure, Configuration} {
		for _, conclusion := range a.About(topic) {
			if !e.admitCiting(room, conclusion, a.allCited(conclusion.EvidenceIDs)) {
				return
			}
			e.Conclusions = append(e.Conclusions, conclusion)
		}
	}
}

func (e *Excerpt) fillEdges(room *Room, a *Atlas, files []*snapshot.File) {
	for _, file := range files {
		for _, edge := range edgesOf(file) {
			edge.EvidenceIDs = edge.EvidenceIDs[:1]
			link := slices.IndexFunc(file.Links, func(link snapshot.Link) bool { return file.ImportID(&link) == edge.EvidenceIDs[0] })
			if !e.admitCiting(room, edge, []snapshot.Evidence{a.Snapshot.ImportEvidence(file, &file.Links[link])}) {
				return
			}
			e.Edges = append(e.Edges, edge)
		}
	}
	for _, edge := range a.configures {
		if !e.admitCiting(room, edge, a.allCited(edge.EvidenceIDs)) {
			return
		}
		e.Edges = append(e.Edges, edge)
	}
}

func (e *Excerpt) fillFiles(room *Room, a *Atlas, files []*snapshot.File) {
	const plenty = 200
	var nodes []Node
	var parses []Parse
	for _, file := range head(files, plenty) {
		if nodes = append(nodes, fileNode(file)); file.IsCode() {
			parses = append(parses, parseOf(file))
		}
	}
	if e.Totals.Nodes <= plenty {
		for node := range a.Nodes() {
			if node.Kind == "directory" {
				nodes = append(nodes, node)
			}
		}
	}
	room.lend(0.45, func(room *Room) { e.Nodes = Fit(room, nodes) })
	room.lend(0.6, func(room *Room) { e.AST = Fit(room, parses) })
}
