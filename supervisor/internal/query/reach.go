package query

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"repoatlas/supervisor/internal/snapshot"
)

// How a file depends on the next one of its chain.
const (
	relationUses        = "uses"
	relationSamePackage = "same-package"
	relationTestSetup   = "test-setup"
)

// A step is how the walk came to a file.
type step struct {
	reached  bool
	depth    int
	via      *snapshot.File // nil for a target, and for an importer of a deleted one
	relation string
	// link and use are indexes into the file's own, or -1.
	link, use int32
	// direct is set if the file names something that a target declares, through however many re-exports.
	direct bool
}

// A reach is everything that depends on some targets.
type reach struct {
	snapshot *snapshot.Snapshot
	graph    *snapshot.Graph

	steps   []step // by file
	order   []*snapshot.File
	targets int // the first of order
	walked  int
	// groups are the packages and units whose members have been reached.
	groups map[group]bool
}

func newReach(s *snapshot.Snapshot, targets []*snapshot.File) *reach {
	r := &reach{snapshot: s, graph: s.Graph(), steps: make([]step, len(s.Files)), groups: map[group]bool{}}
	for _, target := range targets {
		r.visit(target, step{link: -1, use: -1})
	}
	r.targets = len(r.order)
	return r
}

func (r *reach) visit(file *snapshot.File, how step) {
	if !r.steps[file.Index].reached {
		how.reached = true
		r.steps[file.Index], r.order = how, append(r.order, file)
	}
}

// walk follows imports first, so that depth counts imports. A file that uses a name without any
// chain of imports to show for it, as a full path in Rust can, joins afterwards.
func (r *reach) walk() {
	for joined := 0; joined < len(r.order); joined++ {
		for ; r.walked < len(r.order); r.walked++ {
			r.visitImporters(r.order[r.walked])
		}
		file := r.order[joined]
		for _, arc := range r.graph.Dependants[file.Index] {
			r.follow(file, arc, relationUses)
		}
	}
	for _, target := range r.order[:r.targets] {
		for _, arc := range r.graph.Dependants[target.Index] {
			if arc.Names > 0 {
				r.steps[arc.From].direct = true
			}
		}
	}
}

// cut forgets what lies beyond a depth, and says how much that was.
func (r *reach) cut(depth int) (beyond int) {
	r.order = slices.DeleteFunc(r.order, func(file *snapshot.File) bool {
		if r.steps[file.Index].depth > depth {
			r.steps[file.Index], beyond = step{}, beyond+1
		}
		return !r.steps[file.Index].reached
	})
	return beyond
}

func (r *reach) follow(to *snapshot.File, arc snapshot.Arc, relation string) {
	r.visit(r.snapshot.Files[arc.From], step{depth: r.steps[to.Index].depth + 1, via: to, relation: relation, link: arc.Link, use: arc.Use})
}

func (r *reach) visitImporters(file *snapshot.File) {
	for _, arc := range r.graph.Dependants[file.Index] {
		switch from := r.snapshot.Files[arc.From]; {
		case arc.Link >= 0 && from.Links[arc.Link].Kind == snapshot.LinkReference:
			r.follow(file, arc, snapshot.RelationReferences)
		case arc.Link >= 0:
			r.follow(file, arc, snapshot.RelationImports)
		case file.Unit != "" && from.Unit == file.Unit:
			r.follow(file, arc, relationUses)
		}
	}
	if path.Base(file.Path) == "conftest.py" {
		r.visitGroup(file, r.snapshot.Under(file.Dir()), relationTestSetup, func(f *snapshot.File) bool {
			return path.Ext(f.Path) == ".py" && snapshot.NamedAsTest(path.Base(f.Path))
		})
	}
	if isGoTest(file) { // it is compiled with its package's tests, and into nothing else
		if r.steps[file.Index].depth == 0 && r.once(group{"tests", file.Unit}) {
			r.visitGroup(file, r.graph.Units[file.Unit], relationSamePackage, isGoTest)
		}
		return
	}
	if file.Unit != "" && r.once(group{"unit", file.Unit}) {
		r.visitGroup(file, r.graph.Units[file.Unit], relationSamePackage, func(*snapshot.File) bool { return true })
		r.visitGroup(file, r.snapshot.Under(file.Dir()), relationSamePackage, func(f *snapshot.File) bool { return isGoTest(f) && f.Dir() == file.Dir() })
	}
	if folder := (group{"package", file.Dir()}); !r.groups[folder] && slices.Contains(r.graph.Packages[folder.name], file) && r.once(folder) {
		for _, arc := range r.graph.PackageImporters[file.Dir()] {
			r.follow(file, arc, snapshot.RelationImports)
		}
	}
}

type group struct{ kind, name string }

func (r *reach) once(g group) bool {
	done := r.groups[g]
	if !done {
		r.groups[g] = true
	}
	return !done
}

func (r *reach) visitGroup(file *snapshot.File, files []*snapshot.File, relation string, member func(*snapshot.File) bool) {
	for _, other := range files {
		if member(other) {
			r.follow(file, snapshot.Arc{From: int32(other.Index), Link: -1, Use: -1}, relation)
		}
	}
}

// visitOrphans starts the walk from what a deleted file leaves behind: imports that now lead
// nowhere, and the rest of its package.
func (r *reach) visitOrphans(deleted []string) {
	stems, packages := map[string]bool{}, map[string]bool{}
	for _, gone := range deleted {
		stems[importedAs(gone)], packages[path.Dir(gone)+path.Ext(gone)] = true, true
	}
	for _, file := range r.snapshot.Files {
		for i := range file.Links {
			if link := &file.Links[i]; link.Kind == snapshot.LinkUnresolved && mayName(link, stems) {
				r.visit(file, step{depth: 1, relation: "imports-deleted", link: int32(i), use: -1})
			}
		}
		if file.Unit != "" && packages[file.Dir()+path.Ext(file.Path)] {
			r.visit(file, step{depth: 1, relation: relationSamePackage, link: -1, use: -1})
		}
	}
}

// importedAs is the last word by which an import would name a file.
func importedAs(filePath string) string {
	if stem := stemOf(filePath); stem != "index" && stem != "__init__" && stem != "mod" && path.Ext(filePath) != ".go" {
		return stem
	}
	return path.Base(path.Dir(filePath))
}

// mayName reports whether an import that was not resolved has one of some words in its last part.
func mayName(link *snapshot.Link, words map[string]bool) bool {
	parts := strings.FieldsFunc(path.Base(link.Specifier), func(r rune) bool { return r == '.' || r == ':' })
	return slices.ContainsFunc(parts, func(part string) bool { return words[part] })
}

// evidence names what ties a file to the next one of its chain.
func (r *reach) evidence(file *snapshot.File) string {
	switch how := r.steps[file.Index]; {
	case how.link >= 0:
		return file.ImportID(&file.Links[how.link])
	case how.use >= 0:
		return file.UseID(file.Uses[how.use])
	}
	return file.FileID()
}

// affected lists all but the targets: the nearest first, and at one depth the closest tied first.
// The rest are grouped by the file that they depend on, with source before tests.
func (r *reach) affected(near *neighbourhood) []*snapshot.File {
	type entry struct{ depth, tie, via, index int32 }
	entries := make([]entry, 0, len(r.order))
	for _, file := range r.order[r.targets:] {
		how := r.steps[file.Index]
		e := entry{depth: int32(how.depth), tie: int32(near.tie(file, how)), index: int32(file.Index)}
		if how.depth > 1 {
			e.via = int32(how.via.Index)
		}
		if how.depth > 1 && e.tie == int32(tieBeside) {
			e.tie = int32(tieNone)
		}
		if file.Role != snapshot.RoleSource {
			e.index += int32(len(r.steps))
		}
		entries = append(entries, e)
	}
	slices.SortFunc(entries, func(a, b entry) int { return int(cmp.Or(a.depth-b.depth, a.tie-b.tie, a.via-b.via, a.index-b.index)) })
	files := make([]*snapshot.File, len(entries))
	for i, e := range entries {
		files[i] = r.snapshot.Files[int(e.index)%len(r.steps)]
	}
	return files
}
