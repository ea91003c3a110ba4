package golang

import (
	"path"
	"regexp"
	"strings"

	"repoatlas/plugins/ast/internal/facts"
	"repoatlas/plugins/ast/internal/language"
)

type resolver struct {
	workspace *language.Workspace
	modules   map[string]*goModule // by folder
	works     map[string]*goWork   // by folder
	byPath    map[string][]*goModule
	packages  map[string]string // the name of each folder's importable package
}

func newResolver(workspace *language.Workspace) language.Resolver {
	r := &resolver{
		workspace: workspace, modules: map[string]*goModule{}, works: map[string]*goWork{},
		byPath: map[string][]*goModule{}, packages: map[string]string{},
	}
	for file := range workspace.Named("go.mod") {
		m := readModule(workspace, file)
		r.modules[m.folder], r.byPath[m.path] = m, append(r.byPath[m.path], m)
	}
	for file := range workspace.Named("go.work") {
		r.works[language.Dir(file)] = readWork(workspace, file)
	}
	ranks := map[string]int{}
	for file := range workspace.Named("*.go") {
		folder, name := language.Dir(file), workspace.Package(file)
		if rank := packageRank(file, name); rank > ranks[folder] {
			ranks[folder], r.packages[folder] = rank, name
		}
	}
	return r
}

// packageRank prefers a folder's library to the tests and the stray programs that stand beside it.
func packageRank(file, name string) int {
	switch {
	case name == "":
		return 1
	case strings.HasSuffix(file, "_test.go"):
		return 2
	case name == "main" || name == "ignore" || name == "documentation":
		return 3
	case name != path.Base(language.Dir(file)):
		return 4
	}
	return 5
}

func unitOf(folder, name string) string { return folder + ":" + name }

// Unit implements language.Units.
func (r *resolver) Unit(file string) string {
	return unitOf(language.Dir(file), r.workspace.Package(file))
}

// Resolve implements language.Resolver.
func (r *resolver) Resolve(from string, imported facts.Import) language.Resolution {
	resolution := r.locate(language.Dir(from), imported.Specifier)
	if imported.Form == unnamed {
		if resolution.Name = r.packages[resolution.Target]; resolution.Module.Unit == "" {
			resolution.Name = conventionalName(imported.Specifier)
		}
	}
	return resolution
}

func (r *resolver) folder(folder string) (language.Resolution, bool) {
	name, found := r.packages[folder]
	return language.Folder(folder, unitOf(folder, name)), found
}

func (r *resolver) locate(from, specifier string) language.Resolution {
	if strings.HasPrefix(specifier, "./") || strings.HasPrefix(specifier, "../") {
		if resolution, found := r.folder(path.Join(from, specifier)); found {
			return resolution
		}
		return language.NotFound([]string{path.Join(from, specifier)})
	}
	home := r.moduleOf(from)
	work := r.workOf(home)
	var tried []string
	// As in the go command, the longest module path that provides the package wins.
	for prefix := range language.Upwards(specifier) {
		folders := r.foldersOf(prefix, home, work)
		if len(folders) > 1 {
			return language.Ambiguous(folders)
		}
		if len(folders) == 1 {
			folder := path.Join(folders[0], strings.TrimPrefix(specifier, prefix))
			if resolution, found := r.folder(folder); found && r.moduleOf(folder).folder == r.moduleOf(folders[0]).folder {
				return resolution
			}
			tried = append(tried, folder)
		} else if home.requires[prefix] && !r.providesItself(home, specifier) {
			return language.External(prefix)
		}
	}
	if first, _, _ := strings.Cut(specifier, "/"); len(tried) == 0 && !strings.Contains(first, ".") {
		return language.Standard(specifier)
	}
	if len(tried) > 0 {
		return language.NotFound(tried)
	}
	return language.External(specifier)
}

func (r *resolver) providesItself(home *goModule, specifier string) bool {
	rest, inside := language.Below(home.path, specifier)
	folder := path.Join(home.folder, rest)
	_, found := r.packages[folder]
	return inside && found && r.moduleOf(folder) == home
}

// foldersOf returns where a module's source stands, as seen from home.
func (r *resolver) foldersOf(modulePath string, home *goModule, work *goWork) []string {
	if modulePath == home.path {
		return []string{home.folder}
	}
	var used, all []string
	for _, m := range r.byPath[modulePath] {
		if all = append(all, m.folder); work.uses[m.folder] {
			used = append(used, m.folder)
		}
	}
	if len(used) > 0 {
		return used
	}
	for _, replaced := range []map[string]string{work.replaced, home.replaced} {
		if folder, found := replaced[modulePath]; found && folder == "" {
			return nil
		} else if found {
			return []string{folder}
		}
	}
	// A module that is required by version is built from a download, not from its folder here.
	if home.requires[modulePath] {
		return nil
	}
	return all
}

var (
	noModule = &goModule{}
	noWork   = &goWork{}
)

func (r *resolver) moduleOf(folder string) *goModule {
	for folder := range language.Upwards(folder) {
		if m := r.modules[folder]; m != nil {
			return m
		}
	}
	return noModule
}

func (r *resolver) workOf(m *goModule) *goWork {
	for folder := range language.Upwards(m.folder) {
		if work := r.works[folder]; work != nil && work.uses[m.folder] {
			return work
		}
	}
	return noWork
}

var majorVersion = regexp.MustCompile(`[/.]v[0-9]+$`)

// conventionalName guesses the name of a package whose source is not at hand.
func conventionalName(importPath string) string {
	if strings.Contains(importPath, "v") {
		importPath = majorVersion.ReplaceAllString(importPath, "")
	}
	return strings.TrimSuffix(strings.TrimPrefix(path.Base(importPath), "go-"), "-go")
}
