package python

import (
	"path"
	"slices"
	"strings"
	"sync"

	"repoatlas/contracts/gen/astv1"
	"repoatlas/plugins/ast/internal/facts"
	"repoatlas/plugins/ast/internal/language"
)

// A resolver calls a namespace package a unit, named by its folder.
type resolver struct {
	workspace   *language.Workspace
	projects    map[string][]string // the source roots of each project's folder
	providers   map[string][]string // the roots that hold each top-level name
	holdsPython map[string]bool     // folders, at any depth
	namespaces  map[string]bool     // folders known to be the top of a namespace package
	rootsOf     sync.Map            // folder to its ownRoots
}

func newResolver(workspace *language.Workspace) language.Resolver {
	r := &resolver{workspace: workspace, projects: map[string][]string{}, providers: map[string][]string{}, holdsPython: map[string]bool{}, namespaces: map[string]bool{}}
	r.findRoots()
	return r
}

// moduleAt finds a module by its path without extension, in the interpreter's order.
func (r *resolver) moduleAt(stem string) language.Module {
	for _, file := range []string{path.Join(stem, "__init__.py"), stem + ".py", path.Join(stem, "__init__.pyi"), stem + ".pyi"} {
		if r.workspace.HasFile(file) {
			return language.Module{File: file}
		}
	}
	if r.workspace.HasFolder(stem) {
		return language.Module{Unit: stem}
	}
	return language.Module{}
}

// Submodule implements language.Submodules.
func (r *resolver) Submodule(parent language.Module, name string) language.Module {
	folder := parent.Unit
	if strings.HasPrefix(path.Base(parent.File), "__init__.") {
		folder = language.Dir(parent.File)
	}
	if folder == "" || name == "" {
		return language.Module{}
	}
	return r.moduleAt(path.Join(folder, name))
}

// Companion implements language.Companions: a stub describes the module beside it.
func (r *resolver) Companion(file string) string {
	if strings.HasSuffix(file, ".pyi") && r.workspace.HasFile(strings.TrimSuffix(file, "i")) {
		return strings.TrimSuffix(file, "i")
	}
	return ""
}

// Resolve implements language.Resolver.
func (r *resolver) Resolve(from string, imported facts.Import) language.Resolution {
	name := strings.TrimLeft(imported.Specifier, ".")
	dots := len(imported.Specifier) - len(name)
	if dots == 0 {
		return r.absolute(from, imported)
	}
	folder := path.Join(language.Dir(from), strings.Repeat("../", dots-1))
	if language.Escapes(folder) {
		return language.Unresolved("it leads above the workspace")
	}
	start := language.Module{Unit: folder}
	if module := r.moduleAt(folder); strings.HasPrefix(path.Base(module.File), "__init__.") {
		start = module
	}
	if resolution, found := r.descend(from, start, name, imported); found {
		return resolution
	}
	return language.NotFound([]string{placeOf(folder, name, imported.Member)})
}

func placeOf(root, name, member string) string {
	if name == "" {
		name = member
	}
	return path.Join(root, strings.ReplaceAll(name, ".", "/")) + "{.py,/__init__.py}"
}

// descend follows a dotted name from a package, and reports whether it ends at a module.
func (r *resolver) descend(from string, module language.Module, name string, imported facts.Import) (language.Resolution, bool) {
	var top language.Module
	for part := range strings.FieldsFuncSeq(name, func(c rune) bool { return c == '.' }) {
		if module = r.Submodule(module, part); top == (language.Module{}) {
			top = module
		}
	}
	target, submodule := module, r.Submodule(module, imported.Member)
	if submodule.File != "" || module.File == "" && imported.Member != "" {
		target = submodule
	}
	resolution := language.File(target.File)
	switch {
	case target.Unit != "" && r.holdsPython[target.Unit]:
		resolution = language.Unresolved("%s is a namespace package, which has no file of its own", target.Unit)
	case target.File == "":
		return language.Resolution{}, false
	case imported.Form == byName || strings.HasSuffix(target.File, ".pyi") && !strings.HasSuffix(from, ".pyi"):
		resolution = language.Reference(target.File)
	}
	switch resolution.Module = module; {
	case imported.Form == topPackage:
		resolution.Module = top
	case module.File == from && submodule != language.Module{}:
		resolution.Module = submodule
	case imported.Member != "":
		resolution.Path = []string{imported.Member} // the package's own name prevails over a submodule
	}
	return resolution, true
}

func (r *resolver) absolute(from string, imported facts.Import) language.Resolution {
	top, _, _ := strings.Cut(imported.Specifier, ".")
	var tried []string
	var namespace language.Resolution
	try := func(root string) (language.Resolution, bool) {
		first := r.moduleAt(path.Join(root, top))
		// A script that is named after the library it uses does not import itself.
		if first == (language.Module{}) || first.File == from && !strings.HasSuffix(from, "/__init__.py") {
			return language.Resolution{}, false
		}
		resolution, found := r.descend(from, language.Module{Unit: root}, imported.Specifier, imported)
		if found && resolution.Kind == astv1.LinkKind_LINK_KIND_UNRESOLVED {
			namespace = resolution
			return resolution, false
		}
		if !found && first.File != "" {
			tried = append(tried, placeOf(root, imported.Specifier, ""))
		}
		return resolution, found
	}

	for _, root := range r.cachedRoots(language.Dir(from)) {
		if standardModules[top] && (r.projects[root] == nil || r.moduleAt(path.Join(root, top)).File == "") {
			continue
		}
		if resolution, found := try(root); found {
			return resolution
		}
	}
	if standardModules[top] {
		return language.Standard(top)
	}
	var elsewhere []language.Resolution
	var targets []string
	for _, root := range r.providers[top] {
		if !reachable(root, from) && !r.namespaces[path.Join(root, top)] {
			continue
		}
		if resolution, found := try(root); found && !slices.Contains(targets, resolution.Target) {
			elsewhere, targets = append(elsewhere, resolution), append(targets, resolution.Target)
		}
	}
	switch {
	case len(elsewhere) == 1:
		return elsewhere[0]
	case len(elsewhere) > 1:
		return language.Ambiguous(targets)
	case len(tried) > 0:
		return language.NotFound(tried)
	case namespace.Reason != "":
		return namespace
	}
	return language.External(top)
}

func (r *resolver) cachedRoots(folder string) []string {
	roots, known := r.rootsOf.Load(folder)
	if !known {
		roots = r.ownRoots(folder)
		r.rootsOf.Store(folder, roots)
	}
	return roots.([]string)
}
