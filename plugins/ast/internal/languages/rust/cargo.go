package rust

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"repoatlas/plugins/ast/internal/language"
	"repoatlas/shared/boundedtoml"
)

// A manifest is what a Cargo.toml says about crates and where they are.
type manifest struct {
	dependencyTables
	Package *struct {
		Name           string
		Edition, Build any
		Workspace      string
	}
	Lib                       target
	Bin, Test, Example, Bench []target
	Target                    map[string]dependencyTables
	Patch                     map[string]map[string]any
	Workspace                 *dependencyTables
}

// In dependencyTables, a value is a version or a table.
type dependencyTables struct {
	Dependencies map[string]any
	Dev          map[string]any `toml:"dev-dependencies"`
	Build        map[string]any `toml:"build-dependencies"`
}

type target struct{ Name, Path string }

// A cargoPackage has at most one library, which its other crates can name.
type cargoPackage struct {
	dir string
	manifest
	// dependencies are by the name that source uses.
	dependencies map[string]dependency
	library      *module
}

type dependency struct {
	name   string        // on the registry
	inside *cargoPackage // if it is in the workspace
}

type packages map[string]*cargoPackage // by folder

func readPackages(w *language.Workspace) packages {
	all := packages{}
	for file := range w.Named("Cargo.toml") {
		text, held := w.Manifest(file)
		if !held {
			continue
		}
		p := &cargoPackage{dir: language.Dir(file), dependencies: map[string]dependency{}}
		if err := boundedtoml.Decode(text, &p.manifest); err != nil {
			w.Problem(file, err.Error())
		}
		all[p.dir] = p
	}
	for _, p := range all {
		all.link(p)
	}
	return all
}

func (all packages) link(p *cargoPackage) {
	root := all.workspaceOf(p)
	tables := []dependencyTables{p.dependencyTables}
	for _, condition := range slices.Sorted(maps.Keys(p.Target)) {
		tables = append(tables, p.Target[condition])
	}
	for _, table := range tables {
		for _, group := range []map[string]any{table.Dependencies, table.Dev, table.Build} {
			for _, key := range slices.Sorted(maps.Keys(group)) {
				if name, found := all.dependency(p, root, key, group[key]); p.dependencies[name].inside == nil {
					p.dependencies[name] = found
				}
			}
		}
	}
	if p.Package != nil {
		p.dependencies[p.libraryName()] = dependency{p.Package.Name, p}
	}
}

func (all packages) workspaceOf(p *cargoPackage) *cargoPackage {
	start := p.dir
	if p.Package != nil && p.Package.Workspace != "" {
		start = path.Join(p.dir, p.Package.Workspace)
	}
	for dir := range language.Upwards(strings.TrimPrefix(start, "/")) {
		if root := all[dir]; root != nil && root.Workspace != nil {
			return root
		}
	}
	return p
}

// dependency follows an entry through the workspace's table and its patches.
func (all packages) dependency(p, root *cargoPackage, key string, entry any) (usedAs string, _ dependency) {
	details, _ := entry.(map[string]any)
	if details["workspace"] == true && root.Workspace != nil {
		details, _ = root.Workspace.Dependencies[key].(map[string]any)
		p = root
	}
	renamed, _ := details["package"].(string)
	found := dependency{name: cmp.Or(renamed, key)}
	if details["path"] == nil {
		details, _ = root.Patch["crates-io"][found.name].(map[string]any)
		p = root
	}
	if dir, local := details["path"].(string); local {
		found.inside = all[path.Join(p.dir, dir)]
	}
	if found.inside != nil && found.inside.Package != nil && renamed == "" {
		return found.inside.libraryName(), found
	}
	return strings.ReplaceAll(key, "-", "_"), found
}

func (p *cargoPackage) libraryName() string {
	return strings.ReplaceAll(cmp.Or(p.Lib.Name, p.Package.Name), "-", "_")
}

func (p *cargoPackage) libraryFile() string {
	return path.Join(p.dir, cmp.Or(p.Lib.Path, "src/lib.rs"))
}

// declaredRoots are the crates, other than the library, to which the manifest gives a path.
func (p *cargoPackage) declaredRoots() (files []string) {
	for _, declared := range slices.Concat(p.Bin, p.Test, p.Example, p.Bench) {
		if declared.Path != "" {
			files = append(files, path.Join(p.dir, declared.Path))
		}
	}
	if script, isPath := p.Package.Build.(string); isPath {
		files = append(files, path.Join(p.dir, script))
	}
	return files
}

// isUsualRoot reports whether Cargo takes a file for a crate by its place alone.
func (p *cargoPackage) isUsualRoot(file string) bool {
	rest, _ := language.Below(p.dir, file)
	dir := language.Dir(rest)
	if path.Base(rest) == "main.rs" && !targetFolders[dir] {
		dir = language.Dir(dir)
	}
	return rest == "src/main.rs" || rest == "build.rs" || targetFolders[dir]
}

var targetFolders = language.Words("src/bin tests examples benches")

// rootsPaths reports whether a path in `use` starts at the crate's root, as it did before 2018.
func (p *cargoPackage) rootsPaths() bool {
	return p != nil && p.Package != nil && (p.Package.Edition == nil || p.Package.Edition == "2015")
}

// holding returns the package that a file is in, or nil.
func (all packages) holding(file string) *cargoPackage {
	for dir := range language.Upwards(language.Dir(file)) {
		if p := all[dir]; p != nil && p.Package != nil {
			return p
		}
	}
	return nil
}
