package rust

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"repoatlas/plugins/ast/internal/facts"
	"repoatlas/plugins/ast/internal/language"
)

const (
	// maxPlacements bounds how many crates, or places in one, a file is followed into.
	maxPlacements  = 8
	maxModuleDepth = 64
)

type crate struct {
	root   *module
	pkg    *cargoPackage // nil without a manifest
	macros map[string][]macro
	// externs are the names that `extern crate` gives at the root, which every module can use.
	externs map[string]string
	// bound is the resolver's.
	bound map[string]bool
}

type macro struct {
	file     string
	scope    *module // where its bare name is visible, with the modules inside that
	exported bool
}

// A module is one node of a crate's tree.
type module struct {
	crate    *crate
	parent   *module
	file     string
	inline   []string // its members' path in file
	depth    int
	macroUse bool
	// dir is where its submodules' files are, and pathDir where a #[path] starts.
	dir, pathDir string
	// children has several of one name where cfg chooses.
	children map[string][]*module
	uses     map[string][]facts.Import // by the name that they bind
	globs    []facts.Import
	values   map[string]bool // names of functions, which a submodule may share
}

// A placement is a file's modules in one crate, by their scope.
type placement map[string]*module

// plant builds every crate's tree. Libraries come first, and a file that no crate reaches is taken
// for a root, so that a script or part of a repository resolves too.
func (r *resolver) plant() {
	for _, dir := range slices.Sorted(maps.Keys(r.packages)) {
		if p := r.packages[dir]; p.Package != nil && r.HasFile(p.libraryFile()) {
			p.library = r.newCrate(p.libraryFile(), p)
		}
	}
	for _, dir := range slices.Sorted(maps.Keys(r.packages)) {
		if p := r.packages[dir]; p.Package != nil {
			for _, file := range p.declaredRoots() {
				r.newCrate(file, p)
			}
		}
	}
	files := slices.Collect(r.Named("*.rs"))
	slices.SortStableFunc(files, func(a, b string) int { return cmp.Compare(r.rootRank(a), r.rootRank(b)) })
	for _, file := range files {
		if len(r.placements[file]) == 0 {
			r.newCrate(file, r.packages.holding(file))
		}
	}
}

// rootRank puts the files that may declare others before those.
func (r *resolver) rootRank(file string) int {
	const perLevel = 4
	base, p := path.Base(file), r.packages.holding(file)
	rank := perLevel * (1 + strings.Count(file, "/"))
	switch {
	case p != nil && p.isUsualRoot(file) && r.declaresModules(file):
		return 0
	case base == "lib.rs" || base == "main.rs":
		return rank
	case base == "mod.rs":
		return rank + 1
	case r.declaresModules(file):
		return rank + 2
	}
	return rank + 3
}

func (r *resolver) declaresModules(file string) bool {
	source := r.Source(file)
	return source != nil && slices.ContainsFunc(source.Imports, func(i facts.Import) bool { return i.Form == moduleFile })
}

func (r *resolver) newCrate(file string, p *cargoPackage) *module {
	c := &crate{pkg: p, macros: map[string][]macro{}, externs: map[string]string{}, bound: r.bound}
	c.root = &module{crate: c, file: file, dir: language.Dir(file), pathDir: language.Dir(file)}
	r.fill(c.root)
	return c.root
}

// fill reads the file of m, and the files of its submodules.
func (r *resolver) fill(m *module) {
	source := r.Source(m.file)
	if source == nil || len(r.placements[m.file]) >= maxPlacements || m.depth > maxModuleDepth || m.isInsideItself() {
		return
	}
	scopes := placement{"": m}
	r.placements[m.file] = append(r.placements[m.file], scopes)
	m.values = map[string]bool{}
	for _, declared := range source.Declarations {
		if declared.Kind == facts.Function && declared.Container == "" && !declared.Local {
			m.values[declared.Name] = true
		}
	}
	for _, imported := range source.Imports {
		n := parseNote(imported.Member)
		if in := scopes[n.scope]; in != nil {
			r.record(scopes, in, imported, n)
		}
	}
}

func (m *module) isWithin(outer *module) bool {
	return m != nil && (m == outer || m.parent.isWithin(outer))
}

func (m *module) isInsideItself() bool {
	for above := m.parent; above != nil; above = above.parent {
		if above.file == m.file {
			return true
		}
	}
	return false
}

func (r *resolver) record(scopes placement, in *module, imported facts.Import, n note) {
	switch imported.Form {
	case useGlob:
		in.globs = append(in.globs, imported)
	case useItem, externCrate:
		if in.uses == nil {
			in.uses = map[string][]facts.Import{}
		}
		in.uses[n.name], r.bound[n.name] = append(in.uses[n.name], imported), true
		if imported.Form == externCrate && in == in.crate.root {
			in.crate.externs[n.name] = imported.Specifier
		}
	case macroRules:
		defined := macro{file: in.file, scope: in, exported: imported.Reexport}
		for defined.scope.macroUse {
			defined.scope = defined.scope.parent
		}
		if others := in.crate.macros[imported.Specifier]; !slices.Contains(others, defined) {
			in.crate.macros[imported.Specifier] = append(others, defined)
		}
	case moduleBody:
		if scope := join(n.scope, n.name); scopes[scope] == nil {
			dir := path.Join(in.dir, n.name)
			if n.path != "" {
				dir = path.Join(in.pathDir, n.path)
			}
			scopes[scope] = in.adopt(n, &module{file: in.file, inline: append(slices.Clip(in.inline), moduleKey(n.name)), dir: dir, pathDir: dir})
		}
	case moduleFile:
		if files := slices.DeleteFunc(in.filesFor(n), r.lacks); len(files) == 1 {
			r.fill(in.adopt(n, fileModule(files[0], n)))
		}
	}
}

func (r *resolver) lacks(file string) bool { return !r.HasFile(file) }

// filesFor returns where `mod name;` may be.
func (m *module) filesFor(n note) []string {
	if n.path != "" {
		return []string{path.Join(m.pathDir, n.path)}
	}
	return []string{path.Join(m.dir, n.name+".rs"), path.Join(m.dir, n.name, "mod.rs")}
}

// fileModule gives a.rs the folder a. A mod.rs, and a file named by #[path], own the folder they are in.
func fileModule(file string, n note) *module {
	m := &module{file: file, dir: language.Dir(file), pathDir: language.Dir(file)}
	if n.path == "" && path.Base(file) != "mod.rs" {
		m.dir = strings.TrimSuffix(file, ".rs")
	}
	return m
}

func (m *module) adopt(n note, child *module) *module {
	child.crate, child.parent, child.depth, child.macroUse = m.crate, m, m.depth+1, n.macroUse
	if m.children == nil {
		m.children = map[string][]*module{}
	}
	m.children[n.name], m.crate.bound[n.name] = append(m.children[n.name], child), true
	return child
}
