package survey

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"repoatlas/contracts/gen/surveyv1"
	"repoatlas/plugins/ast/internal/survey/document"
)

var (
	requirementName = regexp.MustCompile(`(?m)^\s*([A-Za-z][\w.-]*)`)
	setupArgument   = regexp.MustCompile(`\b(name|description|python_requires)\s*=\s*['"]([^'"\n]+)['"]`)
	setupScript     = regexp.MustCompile(`['"]\s*([\w.-]+)\s*=\s*([\w.]+):[\w.]+\s*['"]`)
	setupRequires   = regexp.MustCompile(`(?s)install_requires\s*=\s*(\[.*?[^\w]\])`)
	quotedName      = regexp.MustCompile(`['"]([A-Za-z][\w.-]*)`)

	pythonLocks = []string{"uv.lock", "poetry.lock", "pdm.lock", "Pipfile"}
	// For each lock file, the tool's name and how it runs a command in its environment.
	pythonManagers = map[string][2]string{
		"uv.lock": {"uv", "uv run "}, "poetry.lock": {"Poetry", "poetry run "},
		"pdm.lock": {"PDM", "pdm run "}, "Pipfile": {"Pipenv", "pipenv run "},
	}
)

// python reads all of a folder's manifests at once, since one project is often spread over several.
func (s *survey) python(u *unit) {
	u.manifest = s.first(u.Folder, "pyproject.toml", "setup.cfg", "setup.py", "Pipfile", "requirements.txt")
	hasCode := slices.ContainsFunc(below(s.paths, u.Folder), func(file string) bool { return path.Ext(file) == ".py" })
	if !hasCode && path.Base(u.manifest) != "pyproject.toml" || !s.admit(u, "python") {
		return
	}
	s.pyproject(u, u.file("pyproject.toml"))
	s.setupCfg(u, u.file("setup.cfg"))
	s.setupPy(u, u.file("setup.py"))
	for _, file := range s.matching(u.Folder, "*requirements*.txt") {
		for _, required := range s.grep(file, requirementName) {
			u.needs(required.groups[0], path.Base(file) != "requirements.txt", required.place)
		}
	}
	pipfile := s.parse(u.file("Pipfile"), document.TOML)
	u.needsAll(u.file("Pipfile"), pipfile.Get("packages"), false)
	u.needsAll(u.file("Pipfile"), pipfile.Get("dev-packages"), true)

	s.pythonApplications(u)
	s.pythonLibrary(u)
	s.pythonCommands(u)
}

func (s *survey) pyproject(u *unit, file string) {
	manifest := s.parse(file, document.TOML)
	project, tools := manifest.Get("project"), manifest.Get("tool")
	poetry := tools.Get("poetry")
	u.identify(file, project)
	u.identify(file, poetry)
	s.gathers("python", u.Folder, texts(tools.Get("uv", "workspace", "members")))
	if version := cmp.Or(project.Get("requires-python"), poetry.Get("dependencies", "python")); version.Text() != "" {
		u.requires("Python "+version.Text(), in(file, version))
	}

	u.needsAll(file, project.Get("dependencies"), false)
	u.needsAll(file, poetry.Get("dependencies"), false)
	development := slices.Concat(project.Get("optional-dependencies").Children(), manifest.Get("dependency-groups").Children(),
		tools.Find("dev-dependencies"), poetry.Get("group").Find("dependencies"), manifest.Get("build-system").Find("requires"))
	for _, group := range development {
		u.needsAll(file, group, true)
	}
	if settings := tools.Get("pytest"); settings != nil {
		u.uses("pytest", testTool, in(file, settings))
		u.test = append(u.test, statement("pytest", in(file, settings)))
	}
	for _, script := range slices.Concat(project.Get("scripts").Children(), project.Get("gui-scripts").Children(), poetry.Get("scripts").Children()) {
		u.enter(program, script.Key, s.pythonModule(u.Folder, script.Text()), in(file, script), false)
	}
}

func (s *survey) setupCfg(u *unit, file string) {
	manifest := s.parse(file, document.INI)
	u.identify(file, manifest.Get("metadata"))
	if version := manifest.Get("options", "python_requires"); version.Text() != "" {
		u.requires("Python "+version.Text(), in(file, version))
	}
	u.needsAll(file, manifest.Get("options", "install_requires"), false)
	for _, group := range manifest.Get("options.extras_require").Children() {
		u.needsAll(file, group, true)
	}
	if settings := manifest.Get("tool:pytest"); settings != nil {
		u.uses("pytest", testTool, in(file, settings))
		u.test = append(u.test, statement("pytest", in(file, settings)))
	}
	for _, script := range manifest.Get("options.entry_points", "console_scripts").Children() {
		name, target, _ := strings.Cut(script.Text(), "=")
		u.enter(program, name, s.pythonModule(u.Folder, target), in(file, script), false)
	}
}

// setupPy takes literal arguments only, since the file is never run.
func (s *survey) setupPy(u *unit, file string) {
	for _, argument := range s.grep(file, setupArgument) {
		switch value := argument.groups[1]; argument.groups[0] {
		case "name":
			u.named(value, argument.place)
		case "description":
			u.described(value, argument.place)
		default:
			u.requires("Python "+value, argument.place)
		}
	}
	for _, list := range s.grep(file, setupRequires) {
		for i, line := range strings.Split(list.groups[0], "\n") {
			for _, required := range quotedName.FindAllStringSubmatch(line, maxMatches) {
				u.needs(required[1], false, at(file, int(list.place.Line)+i))
			}
		}
	}
	if strings.Contains(string(s.text(file)), "_scripts") {
		for _, script := range s.grep(file, setupScript) {
			u.enter(program, script.groups[0], s.pythonModule(u.Folder, script.groups[1]), script.place, false)
		}
	}
}

// needsAll reads a list of requirements, or a table whose keys are names.
func (u *unit) needsAll(file string, requirements *document.Node, development bool) {
	for _, required := range requirements.Children() {
		name := strings.TrimSpace(requirementName.FindString(cmp.Or(required.Key, required.Text())))
		u.needs(name, development, in(file, required))
	}
}

func (u *unit) needs(name string, development bool, place *surveyv1.Place) {
	u.depends(strings.ReplaceAll(strings.ToLower(name), "_", "-"), development, place)
}

// pythonModule finds the file of "package.module:function".
func (s *survey) pythonModule(folder, target string) string {
	dotted, _, _ := strings.Cut(strings.TrimSpace(target), ":")
	if dotted == "" {
		return ""
	}
	stem := strings.ReplaceAll(dotted, ".", "/")
	for _, root := range []string{".", "src", "lib", "python"} {
		if file := s.first(path.Join(folder, root), stem+".py", stem+"/__init__.py"); file != "" {
			return file
		}
	}
	return ""
}

var (
	webApplication = regexp.MustCompile(`(?m)^\s*\w+(?:\s*:\s*\w+)?\s*=\s*(?:\w+\.)?(FastAPI|Flask|Starlette|Litestar|Sanic|Quart)\(`)
	djangoSettings = regexp.MustCompile(`DJANGO_SETTINGS_MODULE['"]\s*,\s*['"]([\w.]+)['"]`)
	djangoRoutes   = regexp.MustCompile(`(?m)^ROOT_URLCONF\s*=\s*['"]([\w.]+)['"]`)
)

func (s *survey) pythonApplications(u *unit) {
	if manage := cmp.Or(s.first(u.Folder, "manage.py"), only(s.matching(u.Folder, "*/manage.py"))); manage != "" {
		for _, named := range s.grep(manage, djangoSettings) {
			u.uses("Django", framework, named.place)
			u.enter(program, "manage.py", manage, named.place, false)
			settings := s.pythonModule(path.Dir(manage), named.groups[0])
			for _, routes := range s.grep(settings, djangoRoutes) {
				u.enter(application, "Django URL routes", s.pythonModule(path.Dir(manage), routes.groups[0]), routes.place, false)
			}
			if settings != "" {
				u.requires("Django settings", at(settings, 0))
			}
		}
	}
	if !slices.ContainsFunc([]string{"FastAPI", "Flask", "Starlette", "Litestar", "Sanic", "Quart"}, func(name string) bool { return u.using(name) != nil }) {
		return
	}
	for _, file := range below(s.paths, u.Folder) {
		likely := slices.Contains([]string{"main.py", "app.py", "server.py", "wsgi.py", "asgi.py", "api.py", "__init__.py"}, path.Base(file))
		if !likely || depth(strings.TrimPrefix(relative(u.Folder, file), "src/")) > 1 {
			continue
		}
		if made := s.grep(file, webApplication); made != nil {
			u.enter(application, "creates the "+made[0].groups[0]+" application", file, made[0].place, false)
		}
	}
}

// pythonLibrary finds the importable package of a named distribution, and its __main__.
func (s *survey) pythonLibrary(u *unit) {
	if u.Name == "" {
		return
	}
	name := strings.NewReplacer("-", "_", ".", "/").Replace(strings.ToLower(u.Name))
	file := cmp.Or(s.pythonModule(u.Folder, name), only(slices.Concat(s.matching(u.Folder, "src/*/__init__.py"), s.matching(u.Folder, "*/__init__.py"))))
	name = strings.TrimSuffix(path.Base(strings.TrimSuffix(file, "/__init__.py")), ".py")
	if file == "" { // acme-tools may stand for acme.tools, in a namespace package
		name = strings.ReplaceAll(strings.ToLower(u.Name), "-", ".")
		file = s.pythonModule(u.Folder, name)
	}
	if main := s.first(path.Dir(file), "__main__.py"); path.Base(file) == "__init__.py" && main != "" {
		u.enter(program, "python -m "+name, main, at(main, 0), false)
	}
	if !slices.ContainsFunc(u.entries, func(entry *surveyv1.Entry) bool { return entry.Kind == application }) {
		u.enter(library, name, file, u.Place, true)
	}
}

func (s *survey) pythonCommands(u *unit) {
	runner := ""
	if lock := s.nearest(u.Folder, pythonLocks...); lock != "" {
		manager := pythonManagers[path.Base(lock)]
		u.uses(manager[0], packageManager, at(lock, 0))
		runner = manager[1]
	} else if requirements := s.first(u.Folder, "requirements.txt"); requirements != "" {
		u.uses("pip", packageManager, at(requirements, 0))
	}
	if settings := s.first(u.Folder, "pytest.ini", "conftest.py"); settings != "" {
		u.uses("pytest", testTool, at(settings, 0))
	}
	manage := s.first(u.Folder, "manage.py")
	switch pytest := u.using("pytest"); {
	case pytest != nil:
		u.usually(toTest, runner+"pytest", pytest.Place)
	case manage != "":
		u.usually(toTest, runner+"python manage.py test", at(manage, 0))
	case len(below(s.aside, u.file("tests"))) > 0:
		u.usually(toTest, runner+"python -m unittest", u.Place)
	}
	if manage != "" {
		u.usually(toRun, runner+"python manage.py runserver", at(manage, 0))
	}
}
