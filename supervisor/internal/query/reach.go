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
	maxDepth int // 0 for any

	steps   []step // by file
	order   []*snapshot.File
	targets int // the first of order
	walked  int
	// groups are the packages and units whose members have been reached.
	groups map[string]bool
	// beyond is set if maxDepth stopped the walk.
	beyond bool
}

func newReach(s *snapshot.Snapshot, targets []*snapshot.File, maxDepth int) *reach {
	r := &reach{snapshot: s, graph: s.Graph(), maxDepth: maxDepth, steps: make([]step, len(s.Files)), groups: map[string]bool{}}
	for _, target := range targets {
		r.visit(target, step{link: -1, use: -1})
	}
	r.targets = len(r.order)
	return r
}

func (r *reach) visit(file *snapshot.File, how step) {
	switch {
	case r.steps[file.Index].reached:
	case r.maxDepth > 0 && how.depth > r.maxDepth:
		r.beyond = true
	default:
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
		if r.steps[file.Index].depth == 0 && r.once("tests "+file.Unit) {
			r.visitGroup(file, r.graph.Units[file.Unit], relationSamePackage, isGoTest)
		}
		return
	}
	if file.Unit != "" && r.once("unit "+file.Unit) {
		r.visitGroup(file, r.graph.Units[file.Unit], relationSamePackage, func(*snapshot.File) bool { return true })
		r.visitGroup(file, r.snapshot.Under(file.Dir()), relationSamePackage, func(f *snapshot.File) bool { return isGoTest(f) && f.Dir() == file.Dir() })
	}
	if !r.groups["package "+file.Dir()] && slices.Contains(r.graph.Packages[file.Dir()], file) && r.once("package "+file.Dir()) {
		for _, arc := range r.graph.PackageImporters[file.Dir()] {
			r.follow(file, arc, snapshot.RelationImports)
		}
	}
}

func (r *reach) once(group string) bool {
	done := r.groups[group]
	r.groups[group] = true
	return !done
}

func (r *reach) visitGroup(file *snapshot.File, group []*snapshot.File, relation string, member func(*snapshot.File) bool) {
	for _, other := range group {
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
func (r *reach) affected(near *neighbourhood) []*snapshot.File {
	files := slices.Clone(r.order[r.targets:])
	keys := make([]int, len(r.steps))
	for _, file := range files {
		keys[file.Index] = r.steps[file.Index].depth*int(tieCount)*2 + int(near.tie(file, r.steps[file.Index]))*2
		if file.Role != snapshot.RoleSource {
			keys[file.Index]++
		}
	}
	slices.SortFunc(files, func(a, b *snapshot.File) int { return cmp.Or(keys[a.Index]-keys[b.Index], a.Index-b.Index) })
	return files
}
