package typescript

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"repoatlas/plugins/ast/internal/language"
)

// maxExtends bounds a chain of `extends`.
const maxExtends = 50

// A setting is a value, and the folder of the file that gave it.
type setting struct {
	jsonValue
	folder string
}

// A config is a tsconfig.json or jsconfig.json, with what it extends folded in.
type config struct {
	folder   string
	settings map[string]setting

	baseURL, pathsBase      string
	paths                   *patternMap
	rootDirs                []string
	suffixes                []string
	conditions              []string
	references              []*config
	files, include, exclude []string
}

var noConfig = &config{}

var (
	compilerOptions = language.Words("baseUrl paths rootDir rootDirs outDir declarationDir moduleSuffixes customConditions")
	fileSelectors   = []string{"files", "include", "exclude"}
)

// configLoader reads each configuration once.
type configLoader struct {
	*resolver
	loaded map[string]*config
	// extending holds the files whose bases are being read.
	extending map[string]bool
	// Many configurations inherit one table of paths.
	patternMaps map[jsonValue]*patternMap
	unlinked    []pendingReferences
}

type pendingReferences struct {
	from *config
	list jsonValue
}

func (r *resolver) loadConfigs() {
	l := configLoader{resolver: r, loaded: map[string]*config{}, extending: map[string]bool{}, patternMaps: map[jsonValue]*patternMap{}}
	for file := range r.workspace.Named("[tj]sconfig*.json") {
		c := l.load(file)
		r.projects[c.folder] = append(r.projects[c.folder], c)
		if name := path.Base(file); name == "tsconfig.json" || name == "jsconfig.json" {
			r.configs[c.folder] = c // of the two, tsconfig.json is listed last
		}
	}
	for i := 0; i < len(l.unlinked); i++ {
		pending := l.unlinked[i]
		for _, reference := range pending.list.elements() {
			target := path.Join(pending.from.folder, reference.get("path").text())
			if !r.workspace.HasFile(target) {
				target = path.Join(target, "tsconfig.json")
			}
			if r.workspace.HasFile(target) {
				pending.from.references = append(pending.from.references, l.load(target))
			}
		}
	}
}

func (l *configLoader) load(file string) *config {
	if c := l.loaded[file]; c != nil {
		return c
	}
	c := &config{folder: language.Dir(file), settings: map[string]setting{}}
	l.loaded[file], l.extending[file] = c, true
	root := readJSON(l.workspace, file)
	for _, specifier := range root.get("extends").texts() {
		switch base := l.locateBase(c.folder, specifier); {
		case base == "" && isRelative(specifier):
			l.workspace.Problem(file, "it extends "+specifier+", which is not among the listed files")
		case l.extending[base] || len(l.extending) > maxExtends:
			l.workspace.Problem(file, "what it extends goes round in a circle, or too deep, at "+base)
		case base != "":
			maps.Copy(c.settings, l.load(base).settings)
		}
	}
	delete(l.extending, file)
	for name, value := range root.get("compilerOptions").members() {
		if compilerOptions[name] {
			c.settings[name] = setting{value, c.folder}
		}
	}
	for _, name := range fileSelectors {
		if value := root.get(name); value.exists() {
			c.settings[name] = setting{value, c.folder}
		}
	}
	l.derive(c)
	l.unlinked = append(l.unlinked, pendingReferences{c, root.get("references")})
	return c
}

func (l *configLoader) derive(c *config) {
	c.baseURL, c.rootDirs = c.path("baseUrl"), c.pathList("rootDirs")
	c.suffixes, c.conditions = c.settings["moduleSuffixes"].texts(), c.settings["customConditions"].texts()
	c.files, c.include, c.exclude = c.pathList("files"), c.pathList("include"), c.pathList("exclude")
	if !c.settings["include"].exists() && !c.settings["files"].exists() {
		c.include = []string{c.folder}
	}
	if paths := c.settings["paths"]; paths.isObject() {
		if l.patternMaps[paths.jsonValue] == nil {
			l.patternMaps[paths.jsonValue] = newPatternMap(paths.jsonValue)
		}
		c.paths, c.pathsBase = l.patternMaps[paths.jsonValue], cmp.Or(c.baseURL, paths.folder)
	}
}

// locateBase returns the file that `extends` names, or "" if it is not in the repository.
func (l *configLoader) locateBase(folder, specifier string) string {
	candidates := []string{path.Join(folder, specifier)}
	if _, installed, found := strings.Cut(specifier, "node_modules/"); found || !isRelative(specifier) {
		name, subpath := splitPackage(cmp.Or(installed, specifier))
		owners := l.linkedPackages(folder, name)
		if len(owners) != 1 {
			return ""
		}
		p := owners[0]
		candidates = p.targets(p.exports, subpath, []string{"require", "types", "node"})
		if subpath == "." && p.tsconfig != "" {
			candidates = append(candidates, path.Join(p.folder, p.tsconfig))
		}
		candidates = append(candidates, path.Join(p.folder, subpath), path.Join(p.folder, subpath, "tsconfig.json"))
	}
	for _, candidate := range candidates {
		for _, file := range []string{candidate, candidate + ".json"} {
			if l.workspace.HasFile(file) {
				return file
			}
		}
	}
	return ""
}

// join resolves a path that was written in the configuration in folder.
func (c *config) join(folder, written string) string {
	if rest, found := strings.CutPrefix(written, "${configDir}"); found {
		folder, written = c.folder, rest
	}
	return path.Join(folder, strings.ReplaceAll(written, `\`, "/"))
}

func (c *config) path(name string) string {
	if s := c.settings[name]; s.exists() && !s.isNull() {
		return c.join(s.folder, s.text())
	}
	return ""
}

func (c *config) pathList(name string) []string {
	s := c.settings[name]
	list := s.texts()
	for i, written := range list {
		list[i] = c.join(s.folder, written)
	}
	return list
}

// includes reports whether a file is part of the project.
func (c *config) includes(file string) bool {
	covers := func(pattern string) bool { return matchGlob(pattern+"/**", file) }
	return slices.Contains(c.files, file) || slices.ContainsFunc(c.include, covers) && !slices.ContainsFunc(c.exclude, covers)
}

// addsTo reports whether c could resolve something that other does not.
func (c *config) addsTo(other *config) bool {
	return c.paths != other.paths || c.baseURL != other.baseURL || c.rootDirs != nil || c.conditions != nil || c.suffixes != nil
}

// owners returns the projects that c refers to, at any remove, which include a file and add to c.
func (c *config) owners(file string) []*config {
	var owners []*config
	queue, seen := []*config{c}, map[*config]bool{c: true}
	for i := 0; i < len(queue); i++ {
		for _, next := range queue[i].references {
			// A project outside this one's folder is a dependency, and no part of it.
			if _, inside := language.Below(c.folder, next.folder); inside && !seen[next] {
				seen[next], queue = true, append(queue, next)
				if next.addsTo(c) && next.includes(file) {
					owners = append(owners, next)
				}
			}
		}
	}
	return owners
}
