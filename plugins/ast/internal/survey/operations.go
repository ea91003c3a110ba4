package survey

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
)

var (
	makeTarget = regexp.MustCompile(`(?m)^([a-z][\w -]*):(?:[^=]|$)`)
	justRecipe = regexp.MustCompile(`(?m)^@?([a-z][\w-]*)(?: [^:\n]*)?:(?:[^=]|$)`)
)

// rootCommands reads the task runners at the root, whose targets stand before any toolchain's usual command.
func (s *survey) rootCommands() {
	for _, runner := range []struct {
		name, command, file string
		target              *regexp.Regexp
	}{
		{"Make", "make", s.first(".", "GNUmakefile", "makefile", "Makefile"), makeTarget},
		{"just", "just", s.first(".", "justfile", "Justfile"), justRecipe},
	} {
		if runner.file == "" {
			continue
		}
		s.root.uses(runner.name, buildTool, at(runner.file, 0))
		targets := s.grep(runner.file, runner.target)
		for _, task := range usualTasks {
			for _, name := range task.names {
				if i := slices.IndexFunc(targets, func(m match) bool { return slices.Contains(strings.Fields(m.groups[0]), name) }); i >= 0 {
					s.root.declares(task.purpose, runner.command+" "+name, targets[i].place)
					break
				}
			}
		}
	}
	for _, tool := range [][2]string{{"CMakeLists.txt", "CMake"}, {"MODULE.bazel", "Bazel"}, {"meson.build", "Meson"}} {
		if s.has(tool[0]) {
			s.root.uses(tool[1], buildTool, at(tool[0], 0))
		}
	}
}

var (
	runtimeFile = regexp.MustCompile(`^(Dockerfile|Containerfile|(docker-)?compose\.ya?ml|Procfile|\.env\.(example|sample|template)|` +
		`application\.(properties|ya?ml)|wrangler\.(toml|jsonc?)|serverless\.ya?ml|fly\.toml|Chart\.yaml|` +
		`\.nvmrc|\.node-version|\.python-version|\.tool-versions|rust-toolchain(\.toml)?|(next|nuxt|astro|svelte|vite)\.config\.[cm]?[jt]s)$`)
	testFile = regexp.MustCompile(`^((vitest|jest|playwright|cypress|karma)\.([\w-]+\.)*(config|conf|workspace)(\.[\w-]+)+|` +
		`\.mocharc\.\w+|pytest\.ini|conftest\.py|tox\.ini|noxfile\.py|nextest\.toml)$`)
)

// configuration lists the files that say how the product is run and tested, outer ones first.
func (s *survey) configuration() {
	const deepest, most = 4, 40
	var files []string
	for _, file := range s.paths {
		if name := path.Base(file); depth(file) <= deepest && mayConfigure(name) && s.inProduct(file) && !strings.HasPrefix(path.Dir(file), ".devcontainer") {
			files = append(files, file)
		}
	}
	for _, file := range s.aside {
		if depth(file) <= 1 && path.Base(file) == "conftest.py" {
			files = append(files, file)
		}
	}
	slices.SortStableFunc(files, func(a, b string) int { return cmp.Or(cmp.Compare(depth(a), depth(b)), cmp.Compare(len(a), len(b))) })
	for _, file := range files {
		switch name := path.Base(file); {
		case runtimeFile.MatchString(name) && len(s.root.runtime) < most:
			s.root.requires("", at(file, 0))
		case testFile.MatchString(name) && len(s.root.test) < most:
			s.root.test = append(s.root.test, statement("", at(file, 0)))
		}
	}
}

// mayConfigure spares most source files the regular expressions.
func mayConfigure(name string) bool {
	return languageOf[path.Ext(name)] == "" || strings.Count(name, ".") > 1 || name == "conftest.py" || name == "noxfile.py"
}

var servedModule = regexp.MustCompile(`(?m)^(?:CMD|ENTRYPOINT|web:).*\b(gunicorn|uvicorn|hypercorn|daphne)\b.*?[\s"']([A-Za-z_][\w.]*):[A-Za-z_]`)

// deployedEntries finds the Python application that a container or a Procfile serves.
func (s *survey) deployedEntries() {
	for _, u := range s.units {
		if u.Ecosystem != "python" {
			continue
		}
		for _, name := range []string{"Dockerfile", "Procfile"} {
			for _, served := range s.grep(u.file(name), servedModule) {
				u.enter(application, "served by "+served.groups[0], s.pythonModule(u.Folder, served.groups[1]), served.place, false)
			}
		}
	}
}
