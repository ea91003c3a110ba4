package rust

import (
	"cmp"
	"slices"
	"strings"

	"repoatlas/plugins/ast/internal/facts"
	"repoatlas/plugins/ast/internal/language"
)

const (
	maxSearchSteps = 2000
	// maxGlobs bounds how many of a module's globs are searched for the name of another module.
	maxGlobs = 128
	// maxAlternatives bounds how many modules one name is taken to mean under different cfgs.
	maxAlternatives = 8
)

var (
	standardCrates = language.Words("std core alloc proc_macro test")
	primitives     = language.Words("bool char str f32 f64 i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize")
)

// A place is where a path leads: to members of a module, or outside the repository.
type place struct {
	module  *module
	members []string
	outside language.Resolution
}

func (p place) resolution() language.Resolution {
	if p.module == nil {
		return p.outside
	}
	found := language.File(p.module.file)
	found.Path = slices.Concat(p.module.inline, p.members)
	return found
}

// A search follows one path through modules, and through the `use` items that rename or re-export them.
type search struct {
	origin *module
	steps  int
	// skippedGlobs is set once a module with more than maxGlobs was searched in vain.
	skippedGlobs bool
	// open holds the lookups under way, since globs may form cycles and `use a;` names itself.
	open map[lookup]bool
}

type lookup struct {
	in   *module
	name string
}

func newSearch(origin *module) *search { return &search{origin: origin, steps: maxSearchSteps} }

// follow returns every place that an import may mean. endsInItem says that its last name need not be a module.
func (s *search) follow(in *module, imported facts.Import, endsInItem bool) []place {
	specifier, global := strings.CutPrefix(strings.TrimSuffix(imported.Specifier, "::*"), "::")
	names := strings.Split(specifier, "::")
	var places []place
	if imported.Form == externCrate {
		places = in.crate.external(names[0])
	} else {
		places = s.start(in, names[0], global || imported.Form != modulePath && in.crate.pkg.rootsPaths(), global)
	}
	for i, name := range names[1:] {
		var next []place
		for _, from := range places {
			next = append(next, s.step(from, name, endsInItem && i == len(names)-2)...)
		}
		places = next[:min(len(next), maxAlternatives)]
	}
	return places
}

func (s *search) start(in *module, name string, fromRoot, global bool) []place {
	switch name {
	case "crate":
		return []place{{module: in.crate.root}}
	case "self":
		return []place{{module: in}}
	case "super":
		return s.step(place{module: in}, name, false)
	}
	if fromRoot && in.crate.pkg.rootsPaths() {
		if found := s.modules(in.crate.root, name); len(found) > 0 {
			return found
		}
	}
	if !global {
		if found := s.modules(in, name); len(found) > 0 {
			return found
		}
	}
	if _, isDependency := in.crate.dependency(name); !isDependency && !isModuleName(name) {
		return []place{{module: in, members: []string{name}}}
	}
	return in.crate.external(cmp.Or(in.crate.externs[name], name))
}

func (s *search) step(from place, name string, mayBeItem bool) []place {
	switch {
	case from.module == nil:
		return []place{from}
	case name == "super" && from.module.parent == nil:
		return nil
	case name == "super":
		return []place{{module: from.module.parent}}
	}
	if len(from.members) == 0 && (!mayBeItem || from.module.onlyModuleNamed(name)) {
		if found := s.modules(from.module, name); len(found) > 0 && (!mayBeItem || found[0].module != nil) {
			return found
		}
	}
	return []place{{module: from.module, members: append(slices.Clip(from.members), name)}}
}

// onlyModuleNamed is false after `mod run; pub use run::run;`, where the function is what is wanted.
func (m *module) onlyModuleNamed(name string) bool {
	return isModuleName(name) && !m.values[name] && (len(m.children[name]) == 0 || len(m.uses[name]) == 0)
}

// modules returns the modules and crates that a name means in a module.
func (s *search) modules(in *module, name string) (found []place) {
	for _, child := range in.children[name][:min(len(in.children[name]), maxAlternatives)] {
		if s.origin.isWithin(child) { // whichever cfg compiles the origin has chosen this one
			return []place{{module: child}}
		}
		found = append(found, place{module: child})
	}
	key := lookup{in, name}
	if s.steps--; len(found) > 0 || s.steps < 0 || s.open[key] || !isModuleName(name) || len(in.uses[name])+len(in.globs) == 0 {
		return found
	}
	if !in.crate.bound[name] {
		return nil
	}
	if s.open == nil {
		s.open = map[lookup]bool{}
	}
	s.open[key] = true
	defer delete(s.open, key)

	for _, use := range in.uses[name][:min(len(in.uses[name]), maxAlternatives)] {
		found = append(found, slices.DeleteFunc(s.follow(in, use, false), func(p place) bool { return len(p.members) > 0 })...)
	}
	if len(found) > 0 {
		return found
	}
	return s.throughGlobs(in, name)
}

func (s *search) throughGlobs(in *module, name string) []place {
	// The start of one glob is not sought through the others, which would cost their factorial.
	busy := lookup{in, "*"}
	if s.open[busy] {
		return nil
	}
	s.open[busy] = true
	defer delete(s.open, busy)
	for _, glob := range in.globs[:min(len(in.globs), maxGlobs)] {
		if s.steps--; s.steps < 0 {
			return nil
		}
		for _, opened := range s.follow(in, glob, false) {
			if opened.module == nil || len(opened.members) > 0 {
				continue
			}
			if found := s.modules(opened.module, name); len(found) > 0 {
				return found
			}
		}
	}
	s.skippedGlobs = s.skippedGlobs || len(in.globs) > maxGlobs
	return nil
}

// dependency returns the crate that the manifest gives a name.
func (c *crate) dependency(name string) (place, bool) {
	if c.pkg == nil {
		return place{}, false
	}
	declared, known := c.pkg.dependencies[name]
	if declared.inside != nil && declared.inside.library != nil {
		return place{module: declared.inside.library}, true
	}
	return place{outside: language.External(declared.name)}, known && declared.inside == nil
}

func (c *crate) external(name string) []place {
	if found, known := c.dependency(name); known {
		return []place{found}
	}
	switch {
	case name == "self":
		return []place{{module: c.root}}
	case standardCrates[name]:
		return []place{{outside: language.Standard(name)}}
	case primitives[name]:
		return []place{{outside: language.Standard("core")}}
	case c.pkg == nil:
		return []place{{outside: language.External(name)}}
	}
	// A registry's package may give its library a name that only its own manifest tells.
	for _, usedAs := range []string{"rust_" + name, name + "_rs", "lib" + name} {
		if found, known := c.dependency(usedAs); known && found.module == nil {
			return []place{found}
		}
	}
	return nil
}
