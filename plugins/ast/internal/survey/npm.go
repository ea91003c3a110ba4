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
	lockFiles = map[string]string{
		"pnpm-lock.yaml": "pnpm", "pnpm-workspace.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun", "bun.lockb": "bun",
		"package-lock.json": "npm", "npm-shrinkwrap.json": "npm",
	}
	lockFileOrder = []string{
		"pnpm-lock.yaml", "pnpm-workspace.yaml", "yarn.lock", "bun.lock", "bun.lockb", "package-lock.json", "npm-shrinkwrap.json",
	}
	managerNames = map[string]string{"npm": "npm", "pnpm": "pnpm", "yarn": "Yarn", "bun": "Bun"}

	// workbench fits the folder of an unpublished package in which the product is tried out.
	workbench = regexp.MustCompile(`(^|[/-])(playground|demo|example|debug|benchmark|e2e|fixture|storybook|test)s?($|/)|(^|/)packages-private/`)
	// provingGround fits a folder that may hold real packages, but whose applications only try the others out.
	provingGround = regexp.MustCompile(`^(integrations?|sandbox(es)?|smoke|ecosystem|dev)(-\w+)?/`)

	documentationSites = []string{"vitepress", "vuepress", "@docusaurus/core", "@astrojs/starlight", "nextra", "docsify-cli", "fumadocs-core"}
)

// usualTasks are the names under which scripts and make targets are looked for, the likeliest first.
var usualTasks = []struct {
	purpose surveyv1.Purpose
	names   []string
}{
	{toBuild, []string{"build", "compile", "all"}},
	{toTest, []string{"test", "tests", "test:unit", "test-unit"}},
	{toCheck, []string{"lint", "check", "typecheck"}},
	{toRun, []string{"dev", "start", "run", "serve"}},
}

func (s *survey) npm(u *unit) {
	manifest := s.parse(u.manifest, document.JSON)
	// A package.json that only sets "type" marks a folder of output, and is no package.
	if len(manifest.Children()) == 1 && manifest.Get("type") != nil && u.Folder != "." || !s.admit(u, "npm") {
		return
	}
	u.identify(u.manifest, manifest)
	u.Private = manifest.Get("private").Text() == "true"
	offersNothing := cmp.Or(manifest.Get("exports"), manifest.Get("main"), manifest.Get("bin")) == nil
	if u.Private && (workbench.MatchString(u.Folder) || offersNothing && provingGround.MatchString(u.Folder)) {
		s.setAside(u)
	}
	s.gathers("npm", u.Folder, append(texts(manifest.Get("workspaces")), texts(manifest.Get("workspaces", "packages"))...))

	for _, section := range []string{"dependencies", "peerDependencies", "devDependencies"} {
		for _, dependency := range manifest.Get(section).Children() {
			optional := manifest.Get("peerDependenciesMeta", dependency.Key) != nil
			u.depends(dependency.Key, section == "devDependencies" || optional, in(u.manifest, dependency))
			if slices.Contains(documentationSites, dependency.Key) && manifest.Get("exports") == nil && manifest.Get("bin") == nil {
				s.setAside(u)
			}
		}
	}
	if node := manifest.Get("engines", "node"); node.Text() != "" {
		u.requires("Node.js "+node.Text(), in(u.manifest, node))
	}
	s.npmCommands(u, manifest)
	s.npmEntries(u, manifest)
}

// identify takes the name and description of a manifest that keeps both under those keys.
func (u *unit) identify(file string, table *document.Node) {
	u.named(table.Get("name").Text(), in(file, table.Get("name")))
	u.described(table.Get("description").Text(), in(file, table.Get("description")))
}

// packageManager is npm where nothing says otherwise, but only a manager that is named joins the stack.
func (s *survey) packageManager(u *unit, manifest *document.Node) string {
	declared := manifest.Get("packageManager")
	if name, _, _ := strings.Cut(declared.Text(), "@"); managerNames[name] != "" {
		u.uses(managerNames[name], packageManager, in(u.manifest, declared))
		return name
	}
	if u.workspace != nil && u.workspace.manager != "" {
		return u.workspace.manager
	}
	lock := s.nearest(u.Folder, lockFileOrder...)
	if lock == "" {
		return "npm"
	}
	name := lockFiles[path.Base(lock)]
	u.uses(managerNames[name], packageManager, at(lock, 0))
	return name
}

func (s *survey) npmCommands(u *unit, manifest *document.Node) {
	manager := s.packageManager(u, manifest)
	if own := s.workspaces[[2]string{"npm", u.Folder}]; own != nil {
		own.manager = manager
	}
	for _, task := range usualTasks {
		for _, name := range task.names {
			script := manifest.Get("scripts", name)
			if script.Text() == "" || strings.Contains(script.Text(), "no test specified") {
				continue
			}
			words := manager + " run " + name
			if name == "test" && manager != "bun" { // `bun test` is Bun's own runner
				words = manager + " test"
			}
			u.declares(task.purpose, words, in(u.manifest, script))
			if task.purpose == toTest && strings.Contains(script.Text(), "node ") && strings.Contains(script.Text(), " --test") {
				u.uses("node:test", testTool, in(u.manifest, script))
			}
			break
		}
	}
	for _, key := range []string{"jest", "mocha", "ava"} {
		if settings := manifest.Get(key); settings != nil {
			u.test = append(u.test, statement(key, in(u.manifest, settings)))
		}
	}
}

func (s *survey) deno(u *unit) {
	if s.has(u.file("package.json")) || !s.admit(u, "npm") {
		return
	}
	manifest := s.parse(u.manifest, document.JSON)
	u.identify(u.manifest, manifest)
	u.uses("Deno", packageManager, at(u.manifest, 0))
	s.gathers("npm", u.Folder, texts(manifest.Get("workspace")))
	s.exports(u, manifest.Get("exports"))
	for _, task := range usualTasks {
		if i := slices.IndexFunc(task.names, func(name string) bool { return manifest.Get("tasks", name) != nil }); i >= 0 {
			u.declares(task.purpose, "deno task "+task.names[i], in(u.manifest, manifest.Get("tasks", task.names[i])))
		}
	}
	s.startedFile(u, cmp.Or(manifest.Get("tasks", "start"), manifest.Get("tasks", "dev")))
}
