package typescript

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"repoatlas/plugins/ast/internal/language"
)

// An npmPackage is one package.json.
type npmPackage struct {
	folder, name, version string
	types, main, tsconfig string
	// otherEntries are the entry points that only bundlers read.
	otherEntries     []string
	exports, imports *patternMap
	dependencies     map[string]string
}

func (r *resolver) loadPackages() {
	var all []*npmPackage
	globs := map[string][]string{}
	for file := range r.workspace.Named("package.json") {
		root := readJSON(r.workspace, file)
		p := newPackage(language.Dir(file), root)
		all, r.packages[p.folder], r.byName[p.name] = append(all, p), p, append(r.byName[p.name], p)
		if listed := root.get("workspaces"); listed.exists() {
			globs[p.folder] = append(listed.texts(), listed.get("packages").texts()...)
		}
	}
	for file := range r.workspace.Named("lerna.json") {
		globs[language.Dir(file)] = append(globs[language.Dir(file)], readJSON(r.workspace, file).get("packages").texts()...)
	}
	for file := range r.workspace.Named("pnpm-workspace.yaml") {
		text, _ := r.workspace.Manifest(file)
		listed, ok := pnpmPackages(text)
		if !ok {
			r.workspace.Problem(file, "it is not valid YAML with a list of packages")
		}
		globs[language.Dir(file)] = append(globs[language.Dir(file)], listed...)
	}
	r.noteUnlisted(globs)
	for _, p := range all {
		for folder := range language.Upwards(p.folder) {
			rest, _ := language.Below(folder, p.folder)
			if patterns, isRoot := globs[folder]; isRoot && (rest == "." || selects(patterns, rest)) {
				if r.members[folder] == nil {
					r.members[folder] = map[string][]*npmPackage{}
				}
				r.members[folder][p.name] = append(r.members[folder][p.name], p)
			}
		}
	}
}

func (r *resolver) noteUnlisted(globs map[string][]string) {
	for folder, patterns := range globs {
		for _, pattern := range patterns {
			fixed, _, _ := strings.Cut(pattern, "/*")
			if !strings.ContainsAny(fixed, "!*?[{") && !r.workspace.HasFolder(path.Join(folder, fixed)) {
				r.unlisted = append(r.unlisted, path.Join(folder, pattern))
			}
		}
	}
	slices.Sort(r.unlisted)
}

// pnpmPackages decodes no mapping, since that would compare each of its keys with all the others.
func pnpmPackages(text []byte) (globs []string, ok bool) {
	var document yaml.Node
	if err := yaml.Unmarshal(text, &document); err != nil || len(document.Content) == 0 {
		return nil, err == nil
	}
	root := document.Content[0]
	for i := 0; root.Kind == yaml.MappingNode && i+1 < len(root.Content); i += 2 {
		if root.Content[i].Value != "packages" {
			continue
		}
		list := cmp.Or(root.Content[i+1].Alias, root.Content[i+1])
		for _, item := range list.Content {
			globs = append(globs, cmp.Or(item.Alias, item).Value)
		}
		return globs, list.Kind == yaml.SequenceNode && !slices.Contains(globs, "") || list.Tag == "!!null"
	}
	return nil, root.Kind == yaml.MappingNode || root.Tag == "!!null"
}

func newPackage(folder string, root jsonValue) *npmPackage {
	p := &npmPackage{
		folder: folder, name: root.get("name").text(), version: root.get("version").text(),
		types: cmp.Or(root.get("typings").text(), root.get("types").text()), main: root.get("main").text(), tsconfig: root.get("tsconfig").text(),
		exports: newSubpathMap(root.get("exports")), imports: newSubpathMap(root.get("imports")), dependencies: map[string]string{},
	}
	for _, field := range []string{"source", "module", "browser"} {
		if entry := root.get(field).text(); entry != "" {
			p.otherEntries = append(p.otherEntries, entry)
		}
	}
	for _, field := range []string{"peerDependencies", "optionalDependencies", "devDependencies", "dependencies"} {
		for name, version := range root.get(field).members() {
			p.dependencies[name] = version.text()
		}
	}
	return p
}

func selects(patterns []string, folder string) (selected bool) {
	for _, pattern := range patterns {
		if excluded, negated := strings.CutPrefix(pattern, "!"); negated && matchGlob(excluded, folder) {
			return false
		}
		selected = selected || matchGlob(pattern, folder)
	}
	return selected
}

// splitPackage splits "@a/b/c" into "@a/b" and "./c".
func splitPackage(specifier string) (name, subpath string) {
	name, rest, found := strings.Cut(specifier, "/")
	if found && strings.HasPrefix(name, "@") {
		var second string
		second, rest, found = strings.Cut(rest, "/")
		name = specifier[:len(name)+1+len(second)]
	}
	if !found {
		return name, "."
	}
	return name, "./" + rest
}

// dependency returns the nearest package that depends on name, and the version that it asks for.
func (r *resolver) dependency(folder, name string) (*npmPackage, string) {
	for folder := range language.Upwards(folder) {
		if p := r.packages[folder]; p != nil {
			if version, found := p.dependencies[name]; found {
				return p, version
			}
		}
	}
	return nil, ""
}

// linkedPackages returns the packages of the repository that an installer would link to name.
func (r *resolver) linkedPackages(folder, name string) []*npmPackage {
	dependant, version := r.dependency(folder, name)
	protocol, target, hasProtocol := strings.Cut(version, ":")
	switch {
	case !hasProtocol && isRelative(version):
		return r.packageAt(path.Join(dependant.folder, version), name)
	case protocol == "file" || protocol == "link" || protocol == "portal" || protocol == "workspace" && isRelative(target):
		if linked := r.packageAt(path.Join(dependant.folder, target), name); linked != nil || protocol != "workspace" {
			return linked
		}
	case protocol == "workspace":
		if at := strings.LastIndexByte(target, '@'); at > 0 {
			name = target[:at]
		}
	case hasProtocol && protocol != "catalog":
		return nil
	}
	for folder := range language.Upwards(folder) {
		if members := r.members[folder][name]; len(members) > 0 {
			return slices.DeleteFunc(slices.Clone(members), func(p *npmPackage) bool { return !hasProtocol && rulesOut(version, p.version) })
		}
	}
	if protocol == "workspace" {
		return r.byName[name]
	}
	return nil
}

// packageAt takes a folder that is not built yet, such as lib/dist, for the package of that name around it.
func (r *resolver) packageAt(folder, name string) []*npmPackage {
	if p := r.packages[folder]; p != nil {
		return []*npmPackage{p}
	}
	if r.workspace.HasFolder(folder) {
		return []*npmPackage{{folder: folder}}
	}
	if p := r.packageOf(folder); p != nil && p.name == name && !language.Escapes(folder) && path.Ext(folder) == "" {
		return []*npmPackage{p}
	}
	return nil
}

// rulesOut reports whether a plain range asks for another major version, which an installer would download.
func rulesOut(wanted, version string) bool {
	wantedMajor, _, _ := strings.Cut(strings.TrimLeft(wanted, "^~="), ".")
	major, _, _ := strings.Cut(version, ".")
	isNumber := func(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }
	return isNumber(wantedMajor) && isNumber(major) && wantedMajor != major && !strings.ContainsAny(wanted, "| ") && !strings.HasPrefix(version, "0.0.0")
}

// targets returns what `exports` or `imports` gives for a key, best first, under the conditions, or
// under any if they are nil. What is no relative path is returned behind bareTarget.
func (p *npmPackage) targets(table *patternMap, key string, conditions []string) []string {
	value, star := table.match(key)
	var targets []string
	var collect func(value jsonValue) (blocked bool)
	collect = func(value jsonValue) bool {
		if text := strings.ReplaceAll(value.text(), "*", star); strings.HasPrefix(text, "./") {
			targets = append(targets, path.Join(p.folder, text))
		} else if text != "" {
			targets = append(targets, bareTarget+text)
		}
		for condition, inner := range value.members() {
			if (conditions == nil || condition == "default" || slices.Contains(conditions, condition)) && collect(inner) {
				return conditions != nil
			}
		}
		return value.isNull() || slices.ContainsFunc(value.elements(), collect)
	}
	collect(value)
	return targets
}

// bareTarget marks a target that names a package. No listed path starts with it.
const bareTarget = "/"
