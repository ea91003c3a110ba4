package survey

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"repoatlas/plugins/ast/internal/survey/document"
)

var (
	sourceExtensions = []string{".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs"}
	sourceFolders    = []string{"src", "source", ".", "lib"}
	outputFolders    = []string{"dist", "lib", "build", "out", "output", "esm", "es", "cjs", "umd", "commonjs", "types", "release"}

	builtSuffix  = regexp.MustCompile(`(\.(d|min|esm|es|cjs|umd|modern|module))*\.[cm]?[jt]sx?$`)
	loadedPath   = regexp.MustCompile(`(?:\bimport\s*\(?|\brequire\s*\(|\bfrom)\s*['"](\.\.?/[^'"\n]*)['"]`)
	bundlerInput = regexp.MustCompile(`([\w/-]+)['"]?: *['"]([\w./-]+\.[cm]?[jt]sx?)['"]`)
	pageScript   = regexp.MustCompile(`<script\b[^>]*\bsrc=["']([^"':]+)["']`)
)

func (s *survey) npmEntries(u *unit, manifest *document.Node) {
	bin := manifest.Get("bin")
	if bin.Text() != "" {
		s.executable(u, path.Base(u.Name), bin)
	}
	for _, command := range bin.Children() {
		s.executable(u, command.Key, command)
	}
	if commands := bin.Children(); len(u.entries) == 0 && len(commands) == 1 {
		s.bundledCommand(u, commands[0].Key, commands[0])
	} else if len(u.entries) == 0 && bin.Text() != "" {
		s.bundledCommand(u, path.Base(u.Name), bin)
	}
	s.startedFile(u, cmp.Or(manifest.Get("scripts", "start"), manifest.Get("scripts", "dev")))
	s.frameworkEntries(u)

	if s.exports(u, manifest.Get("exports")) {
		return
	}
	for _, field := range []string{"source", "module", "main"} {
		if s.exported(u, library, u.Name, manifest.Get(field)) {
			return
		}
	}
	if len(u.entries) == 0 && manifest.Get("exports") == nil && manifest != nil {
		u.enter(library, u.Name, cmp.Or(s.script(u.file("index")), s.script(u.file("src/index"))), at(u.manifest, 0), true)
	}
}

// executable records a command. If its file only loads the real program, that is one too.
func (s *survey) executable(u *unit, name string, declared *document.Node) {
	// What a package installs as a command is part of the product, whatever its folder is called.
	if _, aside := slices.BinarySearch(s.aside, u.file(declared.Text())); aside {
		u.enter(program, name, u.file(declared.Text()), in(u.manifest, declared), false)
		return
	}
	file, mapped := s.sourceOf(u, declared.Text())
	if file != "" && !mapped {
		u.enter(program, name, s.launchedBy(u, file), in(u.manifest, declared), true)
	}
	u.enter(program, name, file, in(u.manifest, declared), mapped)
}

// bundledCommand finds the source of a package's only command, where a bundler gives it another name.
func (s *survey) bundledCommand(u *unit, name string, declared *document.Node) {
	found := []string{s.script(u.file("src/cli")), s.script(u.file("src/bin"))}
	u.enter(program, name, only(slices.DeleteFunc(found, func(file string) bool { return file == "" })), in(u.manifest, declared), true)
}

// launchedBy returns the one source file that a small script outside the source folder loads.
func (s *survey) launchedBy(u *unit, launcher string) string {
	const launcherBytes = 4096
	if strings.HasPrefix(relative(u.Folder, launcher), "src/") || len(s.text(launcher)) > launcherBytes {
		return ""
	}
	launched := ""
	for _, load := range s.grep(launcher, loadedPath) {
		source, _ := s.sourceOf(u, relative(u.Folder, path.Join(path.Dir(launcher), load.groups[0])))
		if !slices.Contains(sourceExtensions, path.Ext(source)) {
			continue
		}
		if launched != "" && launched != source || path.Dir(source) == path.Dir(launcher) {
			return ""
		}
		launched = source
	}
	return launched
}

var scriptRunners = []string{"node", "nodemon", "tsx", "ts-node", "ts-node-dev", "bun", "deno", "babel-node", "node-dev"}

// startedFile finds the file that a start script hands to a runtime.
func (s *survey) startedFile(u *unit, script *document.Node) {
	running := false
	for _, word := range strings.Fields(script.Text()) {
		word = strings.Trim(word, `"'`)
		if running && !strings.HasPrefix(word, "-") && strings.ContainsAny(word, "./") && !strings.Contains(word, "scripts/") {
			if file, mapped := s.sourceOf(u, word); file != "" && path.Ext(file) != ".json" {
				u.enter(application, "run by the "+script.Key+" script", file, in(u.manifest, script), mapped)
				return
			}
		}
		running = slices.Contains(scriptRunners, word) || running && word != "&&" && word != ";" && word != "|"
	}
}

// frameworkRoots are the files at which a framework, if the package uses it, starts an application.
var frameworkRoots = []struct {
	framework, role string
	stems           []string
}{
	{"Next.js", "Next.js root layout", []string{"app/layout", "src/app/layout"}},
	{"Next.js", "Next.js application", []string{"pages/_app", "src/pages/_app"}},
	{"Expo", "Expo root layout", []string{"app/_layout", "src/app/_layout", "App"}},
	{"NestJS", "NestJS bootstrap", []string{"src/main"}},
	{"Angular", "Angular bootstrap", []string{"src/main"}},
	{"Remix", "Remix root route", []string{"app/root"}},
	{"TanStack Start", "TanStack Start router", []string{"src/router", "app/router"}},
	{"Create React App", "React root", []string{"src/index"}},
	{"Nuxt", "Nuxt application", []string{"app.vue", "app/app.vue"}},
	{"SvelteKit", "SvelteKit root route", []string{"src/routes/+layout.svelte", "src/routes/+page.svelte"}},
	{"Astro", "Astro home page", []string{"src/pages/index.astro"}},
}

func (s *survey) frameworkEntries(u *unit) {
	for _, root := range frameworkRoots {
		if used := u.using(root.framework); used != nil {
			file := ""
			for _, stem := range root.stems {
				file = cmp.Or(file, s.first(u.Folder, stem), s.script(u.file(stem)))
			}
			u.enter(application, root.role, file, used.Place, true)
		}
	}
	if page := s.first(u.Folder, "index.html"); page != "" {
		for _, tag := range s.grep(page, pageScript) {
			if file := s.first(u.Folder, tag.groups[0]); file != "" && !strings.Contains(file, ".min.") {
				u.enter(application, "loaded by index.html", file, tag.place, false)
			}
		}
	}
}

// exports reports whether the package's own name leads to a source file.
func (s *survey) exports(u *unit, exports *document.Node) bool {
	subpaths := exports.Children()
	if len(subpaths) == 0 || !strings.HasPrefix(subpaths[0].Key, ".") {
		return s.exported(u, library, u.Name, exports)
	}
	found := s.exported(u, library, u.Name, exports.Get("."))
	for _, export := range subpaths {
		if len(export.Key) > 1 && !strings.Contains(export.Key, "*") {
			s.exported(u, subpath, u.Name+export.Key[1:], export)
		}
	}
	return found
}

// targets lists the paths under an export's conditions, with declaration files last.
func targets(export *document.Node) []string {
	var code, types []string
	if export.Text() != "" {
		return []string{export.Text()}
	}
	for _, condition := range export.Children() {
		if strings.HasPrefix(condition.Key, "types") {
			types = append(types, targets(condition)...)
		} else {
			code = append(code, targets(condition)...)
		}
	}
	return append(code, types...)
}

func (s *survey) exported(u *unit, kind entryKind, name string, export *document.Node) bool {
	for _, target := range targets(export) {
		file, mapped := s.sourceOf(u, target)
		if index := s.script(u.file("src/index")); kind == library && index != "" && s.standsForBundle(u, target, file) {
			file, mapped = index, true
		}
		if slices.Contains(sourceExtensions, path.Ext(file)) && !strings.Contains(path.Base(file), ".d.") {
			u.enter(kind, name, file, in(u.manifest, export), mapped)
			return true
		}
	}
	return false
}

// standsForBundle reports whether a package's main path is a bundle with a name of its own, or a stub
// at its root that only picks between bundles.
func (s *survey) standsForBundle(u *unit, target, source string) bool {
	if source == "" {
		return strings.HasPrefix(path.Clean(target), "dist/") && strings.HasSuffix(target, "js")
	}
	if path.Dir(source) != u.Folder {
		return false
	}
	loads := s.grep(source, loadedPath)
	return loads != nil && !slices.ContainsFunc(loads, func(load match) bool {
		loaded := path.Clean(load.groups[0])
		return !strings.HasPrefix(loaded, "dist/") && !strings.HasPrefix(loaded, "index.")
	})
}

// script completes a path without an extension, as a bundler would.
func (s *survey) script(stem string) string {
	for _, suffix := range []string{"", "/index"} {
		for _, extension := range sourceExtensions {
			if file := path.Clean(stem + suffix + extension); s.has(file) {
				return file
			}
		}
	}
	return ""
}

// sourceOf finds the source of a path in a manifest, which may name what a build has yet to write.
func (s *survey) sourceOf(u *unit, target string) (file string, mapped bool) {
	target = path.Clean(target)
	const longestTarget = 512
	if len(target) > longestTarget || strings.HasPrefix(target, "../") {
		return "", false
	}
	if file := cmp.Or(s.first(u.Folder, target), s.script(u.file(target))); file != "" {
		return file, false
	}
	stem := builtSuffix.ReplaceAllString(target, "")
	if file := cmp.Or(s.script(u.file(stem)), s.bundledFrom(u, stem)); file != "" {
		return file, true
	}
	for segments := strings.Split(stem, "/"); len(segments) > 0; segments = segments[1:] {
		for _, folder := range sourceFolders {
			if file := s.script(path.Join(u.Folder, folder, path.Join(segments...))); file != "" {
				return file, true
			}
		}
		// Output folders may go; and any folder, where the name is distinctive.
		if len(segments) > 1 && !slices.Contains(outputFolders, segments[0]) && path.Base(stem) == "index" {
			break
		}
	}
	return s.compiledFrom(u, stem), true
}

// bundledFrom looks for an output's name among the literal inputs of a bundler, such as `cli: 'src/node/cli.ts'`.
func (s *survey) bundledFrom(u *unit, stem string) string {
	_, name, _ := strings.Cut(stem, "/")
	var found []string
	for _, bundler := range []string{"rollup", "rolldown", "tsup", "tsdown"} {
		for _, input := range s.grep(s.script(u.file(bundler+".config")), bundlerInput) {
			if file := s.first(u.Folder, input.groups[1]); input.groups[0] == name && file != "" && !slices.Contains(found, file) {
				found = append(found, file)
			}
		}
	}
	return only(found)
}

// compiledFrom asks tsconfig.json, and last takes a bundle named after its package for the package's index.
func (s *survey) compiledFrom(u *unit, stem string) string {
	if !strings.Contains(stem, "/") || path.Ext(stem) != "" {
		return ""
	}
	var options *document.Node
	if root, err := document.JSON(s.text(u.file("tsconfig.json"))); err == nil {
		options = root.Get("compilerOptions")
	}
	if rest, ok := strings.CutPrefix(stem, path.Clean(options.Get("outDir").Text())+"/"); ok {
		if file := s.script(path.Join(u.Folder, options.Get("rootDir").Text(), rest)); file != "" {
			return file
		}
	}
	if strings.EqualFold(path.Base(stem), path.Base(u.Name)) {
		return cmp.Or(s.script(u.file("src/index")), s.script(u.file("src/main")))
	}
	return ""
}
