package java

import (
	"path"
	"strings"

	"repoatlas/plugins/ast/internal/facts"
	"repoatlas/plugins/ast/internal/language"
)

// A unit is one source file.
type unit struct {
	path, pkg string
	// root is the folder at which its package's folders start, and tree what stands before its src/.
	root, tree string
	isTest     bool
	project    *project
	source     *facts.File // nil if it was not parsed
}

type typeName struct{ pkg, name string }

type nestedName struct{ file, outer, name string }

// An index finds types by name.
type index struct {
	units    map[string]*unit
	types    map[typeName][]*unit
	nested   map[nestedName]bool
	packages map[string][]*unit
}

func newIndex(w *language.Workspace) *index {
	x := &index{units: map[string]*unit{}, types: map[typeName][]*unit{}, nested: map[nestedName]bool{}, packages: map[string][]*unit{}}
	builds, roots := readProjects(w), map[string]bool{}
	var unparsed []*unit
	for file := range w.Named("*.java") {
		u := &unit{path: file, project: builds.holding(file), source: w.Source(file)}
		if u.source == nil {
			unparsed = append(unparsed, u)
			continue
		}
		u.pkg = u.source.Package
		u.root = strings.TrimSuffix("/"+path.Dir("/" + file)[1:], "/"+strings.ReplaceAll(u.pkg, ".", "/"))
		roots[u.root] = true
		x.add(u)
	}
	for _, u := range unparsed {
		u.guessPackage(roots)
		x.add(u)
	}
	return x
}

// guessPackage places a file that a budget left unread, by the roots of those that were read.
func (u *unit) guessPackage(roots map[string]bool) {
	dir := path.Dir("/" + u.path)
	for u.root = dir; u.root != "/" && !roots[u.root] && path.Base(u.root) != "java"; {
		u.root = path.Dir(u.root)
	}
	u.root = strings.TrimSuffix(u.root, "/")
	u.pkg = strings.ReplaceAll(strings.Trim(dir[len(u.root):], "/"), "/", ".")
}

func (x *index) add(u *unit) {
	u.tree = u.root
	if cut := strings.LastIndex(u.root+"/", "/src/"); cut >= 0 {
		u.tree = u.root[:cut]
		u.isTest = strings.HasPrefix(u.root[cut:]+"/", "/src/test/")
	}
	x.units[u.path], x.packages[u.pkg] = u, append(x.packages[u.pkg], u)

	// A file that did not parse still holds the type that it is named after.
	stem := typeName{u.pkg, strings.TrimSuffix(path.Base(u.path), ".java")}
	x.types[stem] = append(x.types[stem], u)
	if u.source == nil {
		return
	}
	for _, declared := range u.source.Declarations {
		switch name := (typeName{u.pkg, declared.Name}); {
		case declared.Local || !declared.Kind.IsType():
		case declared.Container != "":
			x.nested[nestedName{u.path, declared.Container, declared.Name}] = true
		case name != stem:
			x.types[name] = append(x.types[name], u)
		}
	}
}

// How near one file is to another on its class path, nearest first.
const (
	sameRoot = iota
	sameTree
	sameProject
	dependency
	unrelated
)

func (u *unit) distance(to *unit) int {
	switch {
	case u.root == to.root:
		return sameRoot
	case to.isTest && !u.isTest && u.tree == to.tree:
		return unrelated
	case u.tree == to.tree:
		return sameTree
	case u.project == to.project && u.pkg != "":
		return sameProject
	case u.project != nil && u.project != to.project && u.project.reach()[to.project]:
		return dependency
	}
	return unrelated
}

// nearest returns the candidates that are closest to u, if they are no farther than limit.
func (u *unit) nearest(candidates []*unit, limit int) (found []*unit) {
	for _, candidate := range candidates {
		switch distance := u.distance(candidate); {
		case distance < limit:
			found, limit = append(found[:0], candidate), distance
		case distance == limit:
			found = append(found, candidate)
		}
	}
	return found
}
