package python

import (
	"cmp"
	"errors"
	"path"
	"regexp"
	"slices"
	"strings"

	"repoatlas/plugins/ast/internal/language"
	"repoatlas/shared/boundedtoml"
)

// A project is a folder from which Python is installed or run.
var projectMarkers = language.Words("pyproject.toml setup.py setup.cfg pytest.ini requirements.txt Pipfile manage.py")

// sideFolders hold code that others do not import, whatever its packages are called.
var sideFolders = language.Words(`test tests testing testdata test_data fixtures example examples sample samples doc docs
	benchmarks stubs typeshed templates _vendor vendor third_party`)

// findRoots learns where absolute imports may start.
func (r *resolver) findRoots() {
	r.projects["."] = []string{".", "src"}
	var tops []string
	for _, file := range r.workspace.Paths() {
		folder, name := language.Dir(file), path.Base(file)
		// Deep in a package, setup.py is a module like any other.
		if projectMarkers[name] && (name == "pyproject.toml" || !r.isPackage(folder) || name != "setup.py" && !r.isPackage(language.Dir(folder))) {
			r.addProject(folder, file)
		}
		if name == "__init__.py" && folder != "." {
			tops = append(tops, folder)
		}
	}
	shared := map[string]bool{}
	for _, roots := range r.projects {
		for _, root := range roots {
			shared[root] = true
		}
	}
	for _, folder := range tops {
		if parent := language.Dir(folder); !r.insidePackage(parent) {
			r.addProvider(path.Base(folder), parent)
		}
	}
	for file := range r.workspace.Named("*.py") {
		provided := false
		for folder := range language.Upwards(language.Dir(file)) {
			r.holdsPython[folder] = true
			if rest, _ := language.Below(folder, file); shared[folder] && !provided {
				top, _, _ := strings.Cut(rest, "/")
				r.addProvider(strings.TrimSuffix(top, ".py"), folder)
				provided = true
			}
		}
	}
}

func (r *resolver) addProvider(name, root string) {
	if known := r.providers[name]; len(known) < maxProviders && !slices.Contains(known, root) {
		r.providers[name] = append(known, root)
	}
}

// maxProviders bounds the roots that are searched for one name.
const maxProviders = 1000

var namePrefix = regexp.MustCompile(`^(\w+)[-.]`)

func (r *resolver) addProject(folder, marker string) {
	if r.projects[folder] == nil {
		r.projects[folder] = []string{folder, path.Join(folder, "src")}
	}
	name, configured := r.readProject(marker)
	for _, root := range configured {
		if root = path.Join(folder, root); r.workspace.HasFolder(root) && !slices.Contains(r.projects[folder], root) {
			r.projects[folder] = append(r.projects[folder], root)
		}
	}
	// By convention, a project called acme-tools puts its packages in the namespace acme.
	if prefix := namePrefix.FindStringSubmatch(cmp.Or(name, path.Base(folder))); prefix != nil {
		for _, root := range r.projects[folder] {
			if top := path.Join(root, prefix[1]); r.workspace.HasFolder(top) && !r.isPackage(top) {
				r.namespaces[top] = true
			}
		}
	}
}

func (r *resolver) isPackage(folder string) bool {
	return r.workspace.HasFile(path.Join(folder, "__init__.py"))
}

// insidePackage reports whether a folder is a package or lies in one, within its project.
func (r *resolver) insidePackage(folder string) bool {
	for folder := range language.Upwards(folder) {
		if r.projects[folder] != nil {
			return false
		}
		if r.namespaces[folder] || r.isPackage(folder) && (path.Base(folder) != "src" || r.projects[language.Dir(folder)] == nil) {
			return true
		}
	}
	return false
}

var iniRoot = regexp.MustCompile(`(?m)^(?:package_dir\s*=\s*=|where\s*=|pythonpath\s*=)\s*([^\n=]+)$`)

func (r *resolver) readProject(file string) (name string, roots []string) {
	switch path.Base(file) {
	case "setup.cfg", "pytest.ini":
		text, _ := r.workspace.Manifest(file)
		for _, match := range iniRoot.FindAllSubmatch(text, -1) {
			roots = append(roots, strings.Fields(string(match[1]))...)
		}
	case "pyproject.toml":
		text, _ := r.workspace.Manifest(file)
		var project map[string]any
		if err := boundedtoml.Decode(text, &project); errors.Is(err, boundedtoml.ErrTooManyEntries) {
			r.workspace.Problem(file, err.Error())
		} else if err != nil {
			r.workspace.Problem(file, "it is not valid TOML")
		}
		for _, keys := range rootSettings {
			roots = append(roots, stringsAt(project["tool"], strings.Split(keys, "/"))...)
		}
		for _, included := range stringsAt(project["tool"], []string{"hatch", "build", "targets", "wheel", "packages"}) {
			roots = append(roots, path.Dir(included))
		}
		name = cmp.Or(slices.Concat(stringsAt(project, []string{"project", "name"}), stringsAt(project, []string{"tool", "poetry", "name"}))...)
	}
	return name, roots
}

// rootSettings are the keys below [tool] that name source roots.
var rootSettings = []string{
	"setuptools/package-dir/", "setuptools/packages/find/where", "poetry/packages/from", "pdm/build/package-dir",
	"maturin/python-source", "uv/build-backend/module-root", "pytest/ini_options/pythonpath", "pytest/pythonpath",
	"pyright/extraPaths", "mypy/mypy_path",
}

// stringsAt returns the strings that keys lead to, through every element of an array on the way.
func stringsAt(value any, keys []string) (found []string) {
	switch value := value.(type) {
	case string:
		if len(keys) == 0 {
			return []string{value}
		}
	case []any:
		for _, element := range value {
			found = append(found, stringsAt(element, keys)...)
		}
	case map[string]any:
		if len(keys) > 0 {
			return stringsAt(value[keys[0]], keys[1:])
		}
	}
	return found
}

// ownRoots returns the roots above a file, nearest first.
func (r *resolver) ownRoots(folder string) (roots []string) {
	for folder := range language.Upwards(folder) {
		if r.projects[folder] != nil {
			roots = append(roots, r.projects[folder]...)
		} else if !r.insidePackage(folder) {
			roots = append(roots, folder)
		}
	}
	return roots
}

// reachable reports whether a file may import from a root that is not above it.
func reachable(root, from string) bool {
	for folder := range language.Upwards(root) {
		if _, inside := language.Below(folder, from); inside {
			return true
		}
		if sideFolders[path.Base(folder)] {
			return false
		}
	}
	return true
}
