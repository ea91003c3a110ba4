package rust

import (
	"maps"
	"slices"
	"strings"

	"repoatlas/contracts/gen/astv1"
	"repoatlas/plugins/ast/internal/facts"
	"repoatlas/plugins/ast/internal/language"
)

type resolver struct {
	*language.Workspace
	packages   packages
	placements map[string][]placement // by file
	// bound holds every name that a `mod` or `use` gives anywhere. No glob can bring in another.
	bound map[string]bool
}

func newResolver(w *language.Workspace) language.Resolver {
	r := &resolver{Workspace: w, packages: readPackages(w), placements: map[string][]placement{}, bound: map[string]bool{}}
	r.plant()
	return r
}

// Resolve gives one answer for all the crates that a file is part of, or none.
func (r *resolver) Resolve(from string, imported facts.Import) language.Resolution {
	n := parseNote(imported.Member)
	var outcomes []language.Resolution
	for _, scopes := range r.placements[from] {
		if in := scopes[n.scope]; in != nil {
			outcomes = append(outcomes, r.resolveIn(in, imported, n))
		}
	}
	return agreed(outcomes)
}

// agreed prefers what lies in the repository, as long as that is one file.
func agreed(outcomes []language.Resolution) language.Resolution {
	chosen := language.Unresolved("the file is in no crate")
	var files []string
	for i, outcome := range outcomes {
		isFile := outcome.Kind == astv1.LinkKind_LINK_KIND_FILE
		if len(files) == 0 && (isFile || i == 0 || chosen.Kind == astv1.LinkKind_LINK_KIND_UNRESOLVED && outcome.Kind != chosen.Kind) {
			chosen = outcome
		}
		if isFile && !slices.Contains(files, outcome.Target) {
			files = append(files, outcome.Target)
		}
	}
	if len(files) > 1 {
		return language.Ambiguous(files)
	}
	return chosen
}

func (r *resolver) resolveIn(in *module, imported facts.Import, n note) language.Resolution {
	switch imported.Form {
	case moduleBody, macroRules:
		return language.File(in.file)
	case moduleFile:
		switch files := slices.DeleteFunc(in.filesFor(n), r.lacks); len(files) {
		case 0:
			return language.NotFound(in.filesFor(n))
		case 1:
			return language.File(files[0])
		default:
			return language.Ambiguous(files)
		}
	case macroName:
		return findMacro(in, imported)
	}
	s := newSearch(in)
	places := s.follow(in, imported, imported.Form == useItem)
	outcomes := make([]language.Resolution, len(places))
	for i, found := range places {
		outcomes[i] = found.resolution()
	}
	if len(places) == 0 && (s.skippedGlobs || s.steps < 0) {
		givenUp := language.Unresolved("its first module was not found within the limit on glob imports")
		givenUp.CutShort = true
		return givenUp
	}
	if len(places) == 0 {
		return language.Unresolved("it starts with no module in scope and no dependency of the crate")
	}
	return agreed(outcomes)
}

// findMacro goes by name within a crate, since a macro's path says little about the file that it is in.
func findMacro(in *module, imported facts.Import) language.Resolution {
	name, crates := imported.Specifier, []*crate{in.crate}
	byPath := len(in.uses[name]) > 0 || strings.Contains(name, "::")
	if uses := in.uses[name]; len(uses) > 0 {
		imported = uses[0]
	}
	if cut := strings.LastIndex(imported.Specifier, "::"); cut > 0 {
		name, imported.Specifier, crates = imported.Specifier[cut+len("::"):], imported.Specifier[:cut], nil
		for _, found := range newSearch(in).follow(in, imported, false) {
			if found.module == nil {
				return found.outside
			}
			crates = append(crates, found.module.crate)
		}
	} else if len(in.crate.macros[name]) == 0 {
		crates = in.crate.externCrates()
	}
	var outcomes []language.Resolution
	for _, c := range crates {
		for _, defined := range c.macros[name] {
			found := language.File(defined.file)
			if found.Path = []string{macroKey(name)}; defined.file == in.file {
				return found
			}
			if defined.exported || c == in.crate && (byPath || in.isWithin(defined.scope)) {
				outcomes = append(outcomes, found)
			}
		}
	}
	return agreed(outcomes)
}

// externCrates are those whose macros #[macro_use] may have brought in.
func (c *crate) externCrates() (crates []*crate) {
	for _, name := range slices.Sorted(maps.Values(c.externs)) {
		if found, known := c.dependency(name); known && found.module != nil {
			crates = append(crates, found.module.crate)
		}
	}
	return crates
}
