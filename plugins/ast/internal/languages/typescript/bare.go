package typescript

import (
	"cmp"
	"path"
	"regexp"
	"strings"

	"repoatlas/plugins/ast/internal/language"
)

var packageName = regexp.MustCompile(`^(@[\w.~-]+/)?\w[\w.~-]*$`)

func (s *search) byPackage(specifier string) language.Resolution {
	own := s.packageOf(s.folder)
	name, subpath := splitPackage(specifier)
	switch scheme, _, hasScheme := strings.Cut(name, ":"); {
	case strings.HasPrefix(specifier, "#"):
		return s.subpathImport(own, specifier)
	case own != nil && own.name == name && own.exports != nil:
		return s.inPackage(own, subpath)
	case hasScheme && (scheme == "node" || scheme == "bun") || nodeModules[specifier]:
		return language.Standard(strings.TrimPrefix(specifier, "node:"))
	case hasScheme:
		return language.External(urlPackage(specifier))
	}
	switch linked := s.linkedPackages(s.folder, name); {
	case len(linked) == 1:
		return s.inPackage(linked[0], subpath)
	case len(linked) > 1:
		var folders []string
		for _, p := range linked {
			folders = append(folders, p.folder)
		}
		return language.Ambiguous(folders)
	}
	dependant, version := s.dependency(s.folder, name)
	switch {
	case strings.HasPrefix(version, "workspace:") && s.unlisted != nil:
		return language.Unresolved("no listed package.json declares the workspace package %s; the members at %s were not analysed", name, s.unlisted[0])
	case strings.HasPrefix(version, "workspace:"):
		return language.Unresolved("no listed package.json declares the workspace package %s", name)
	case dependant == nil && own != nil && own.name == name && s.inPackage(own, subpath).Module.File != "":
		return s.inPackage(own, subpath)
	case dependant == nil && !packageName.MatchString(name):
		return language.Unresolved("it is no package name, and no tsconfig.json, jsconfig.json or package.json above the file maps it")
	}
	return language.External(name)
}

// urlPackage names the origin of a URL, or the package behind npm: and the like.
func urlPackage(specifier string) string {
	scheme, rest, _ := strings.Cut(specifier, ":")
	if address, isURL := strings.CutPrefix(rest, "//"); isURL {
		host, _, _ := strings.Cut(address, "/")
		return host[strings.LastIndexByte(host, '@')+1:]
	}
	name, _ := splitPackage(rest)
	return scheme + ":" + name
}

func (s *search) inPackage(p *npmPackage, subpath string) language.Resolution {
	if p.exports == nil {
		target := path.Join(p.folder, subpath)
		if subpath == "." {
			return s.outcome(cmp.Or(s.asCompiler(target+"/"), s.entryOf(p)))
		}
		if file := s.asCompiler(target); file != "" {
			return language.File(file)
		}
		return s.outcome(cmp.Or(s.asBundler(target), s.sourceBelow(subpath, path.Join(p.folder, "src"))))
	}
	if value, _ := p.exports.match(subpath); !value.exists() || value.isNull() {
		return language.Unresolved("%s does not export %s", path.Join(p.folder, "package.json"), subpath)
	}
	file := s.mapped(p, p.exports, subpath)
	if file == "" && len(s.rivals) == 0 && subpath == "." {
		file = s.entryOf(p)
	}
	return s.outcome(file)
}

func (s *search) subpathImport(p *npmPackage, specifier string) language.Resolution {
	if p == nil || len(p.targets(p.imports, specifier, nil)) == 0 {
		return language.Unresolved("the nearest package.json has no such key in `imports`")
	}
	if file := s.mapped(p, p.imports, specifier); file != "" {
		return language.File(file)
	}
	for _, target := range p.targets(p.imports, specifier, s.conditions()) {
		if name, isBare := strings.CutPrefix(target, bareTarget); isBare && !strings.HasPrefix(name, "#") && !isRelative(name) {
			return s.byPackage(name)
		}
	}
	return s.outcome("")
}

func (s *search) conditions() []string {
	if s.form == requireCall {
		return append([]string{"require", "types"}, s.config.conditions...)
	}
	return append([]string{"import", "types"}, s.config.conditions...)
}

// mapped finds the file behind a key of `exports` or `imports`: under the compiler's conditions,
// then as the source of one of those targets, then under any condition.
func (s *search) mapped(p *npmPackage, table *patternMap, key string) string {
	for _, conditions := range [][]string{s.conditions(), nil} {
		targets := p.targets(table, key, conditions)
		for _, find := range []func(string) string{s.asField, s.asCompiler, s.asBundler} {
			for _, target := range targets {
				if file := find(target); file != "" || len(s.rivals) > 0 {
					return file
				}
			}
		}
	}
	return ""
}

var nodeModules = language.Words(`assert assert/strict async_hooks buffer child_process cluster console constants crypto
	dgram diagnostics_channel dns dns/promises domain events fs fs/promises http http2 https inspector inspector/promises
	module net os path path/posix path/win32 perf_hooks process punycode querystring readline readline/promises repl
	stream stream/consumers stream/promises stream/web string_decoder sys timers timers/promises tls trace_events tty url
	util util/types v8 vm wasi worker_threads zlib`)
