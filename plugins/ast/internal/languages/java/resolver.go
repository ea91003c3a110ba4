package java

import (
	"slices"
	"strings"

	"repoatlas/contracts/gen/astv1"
	"repoatlas/plugins/ast/internal/facts"
	"repoatlas/plugins/ast/internal/language"
)

type resolver struct {
	*index
	wildcards map[string][]string // by file: what stands before each .*
}

func newResolver(w *language.Workspace) language.Resolver {
	r := &resolver{index: newIndex(w), wildcards: map[string][]string{}}
	for file, u := range r.units {
		if u.source == nil {
			continue
		}
		for _, imported := range u.source.Imports {
			if imported.Form == onDemand {
				r.wildcards[file] = append(r.wildcards[file], strings.TrimSuffix(imported.Specifier, ".*"))
			}
		}
	}
	return r
}

func (r *resolver) Resolve(file string, imported facts.Import) language.Resolution {
	from, name := r.units[file], strings.TrimSuffix(imported.Specifier, ".*")
	switch imported.Form {
	case simpleName:
		return r.simple(from, name)
	case staticMember:
		name = name[:max(0, strings.LastIndexByte(name, '.'))]
	case onDemand:
		if len(r.packages[name]) > 0 {
			return r.wholePackage(from, name)
		}
	}
	if found, inside := r.qualified(from, name); inside {
		return found
	}
	return r.outside(name, imported.Form == onDemand)
}

// qualified finds a.b.Outer.Inner, whichever of its names is the top-level type.
func (r *resolver) qualified(from *unit, name string) (_ language.Resolution, inside bool) {
	const longest = 64
	names := strings.SplitN(name, ".", longest)
	for top := 1; top < len(names); top++ {
		if candidates := r.types[typeName{strings.Join(names[:top], "."), names[top]}]; len(candidates) > 0 {
			return oneOf(from.nearest(candidates, unrelated), names[top:]), true
		}
	}
	return language.Resolution{}, false
}

func oneOf(candidates []*unit, members []string) language.Resolution {
	if len(candidates) > 1 {
		var files []string
		for _, candidate := range candidates {
			files = append(files, candidate.path)
		}
		return language.Ambiguous(files)
	}
	found := language.File(candidates[0].path)
	found.Path = members
	return found
}

// simple finds a type of the file's own package, or of one that it imports whole.
func (r *resolver) simple(from *unit, name string) language.Resolution {
	members := []string{name}
	candidates := from.nearest(r.types[typeName{from.pkg, name}], dependency)
	if len(candidates) == 0 {
		for _, opened := range r.wildcards[from.path] {
			candidates = append(candidates, r.types[typeName{opened, name}]...)
			if outer, inside := r.qualified(from, opened); inside && outer.Path != nil && r.nested[nestedName{outer.Target, outer.Path[len(outer.Path)-1], name}] {
				outer.Path, outer.Name = append(outer.Path, name), name
				return outer
			}
		}
		candidates = slices.Compact(from.nearest(candidates, unrelated))
	}
	if len(candidates) == 0 {
		return language.Unresolved("no such type in the package or its imports")
	}
	found := oneOf(candidates, members)
	found.Name = name
	return found
}

// wholePackage leads to the first type that the file takes from a package. The others have links of
// their own, so a file does not depend on the types that it never names.
func (r *resolver) wholePackage(from *unit, pkg string) language.Resolution {
	for _, imported := range from.source.Imports {
		if imported.Form != simpleName || len(r.types[typeName{pkg, imported.Specifier}]) == 0 {
			continue
		}
		if found := r.simple(from, imported.Specifier); found.Kind == astv1.LinkKind_LINK_KIND_FILE && r.units[found.Target].pkg == pkg {
			return language.File(found.Target)
		}
	}
	return language.Folder(language.Dir(from.nearest(r.packages[pkg], unrelated)[0].path), "")
}

var standardPrefixes = []string{
	"java.", "jdk.", "sun.", "com.sun.", "org.w3c.dom.", "org.xml.sax.", "javax.annotation.processing.", "javax.crypto.",
	"javax.imageio.", "javax.lang.", "javax.management.", "javax.naming.", "javax.net.", "javax.script.", "javax.security.",
	"javax.sound.", "javax.sql.", "javax.swing.", "javax.tools.", "javax.xml.",
}

func (r *resolver) outside(name string, mayBePackage bool) language.Resolution {
	names := strings.Split(name, ".")
	end := slices.IndexFunc(names, func(part string) bool { return isTypeName([]byte(part)) })
	if end < 0 && mayBePackage {
		end = len(names)
	} else if end < 0 {
		end = len(names) - 1
	}
	const namesOfALibrary = 3
	pkg := strings.Join(names[:end], ".")
	switch {
	case slices.ContainsFunc(standardPrefixes, func(prefix string) bool { return strings.HasPrefix(name+".", prefix) }):
		return language.Standard(pkg)
	case pkg == "" || len(r.packages[pkg]) > 0:
		return language.Unresolved("no listed Java file of the package %q declares it; it may be generated, or written in another language", pkg)
	}
	return language.External(strings.Join(names[:min(end, namesOfALibrary)], "."))
}
