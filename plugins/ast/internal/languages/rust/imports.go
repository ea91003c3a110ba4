package rust

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"repoatlas/plugins/ast/internal/facts"
	"repoatlas/plugins/ast/internal/syntax"
)

// name returns an identifier without the r# that lets it be a keyword.
func (e *extractor) name(n syntax.Node) string { return strings.TrimPrefix(e.Text(n), "r#") }

// segments returns the names of a path, and whether it starts with "::".
func segments(n syntax.Node) (names []syntax.Node, global bool) {
	for n.Kind() == "scoped_identifier" || n.Kind() == "scoped_type_identifier" {
		names, n = append(names, n.Field("name")), n.Field("path")
	}
	if n.Exists() {
		names = append(names, n)
	}
	slices.Reverse(names)
	return names, !n.Exists() && len(names) > 0
}

func (e *extractor) spell(prefix string, names []syntax.Node, global bool) string {
	for i, segment := range names {
		switch name := e.name(segment); {
		case i == 0 && global:
			prefix = "::" + name
		case name == "$crate":
			prefix = "crate"
		case name != "self" || prefix == "":
			prefix = join(prefix, name)
		}
	}
	return prefix
}

// useTree records one import for each leaf. last is the final name of prefix, which `self` binds.
func (e *extractor) useTree(n syntax.Node, prefix string, last syntax.Node, reexport bool) {
	path, alias := n, syntax.Node{}
	switch n.Kind() {
	case "use_list":
		for child := range n.Children() {
			e.useTree(child, prefix, last, reexport)
		}
		return
	case "scoped_use_list", "use_as_clause":
		path, alias = n.Field("path"), n.Field("alias")
	case "use_wildcard":
		path = n.First()
	}
	names, global := segments(path)
	prefix = e.spell(prefix, names, global)
	at := n
	if len(names) > 0 {
		if at = names[len(names)-1]; !at.Is("self") || !last.Exists() {
			last = at
		}
	}
	switch {
	case len(prefix) > maxPathBytes:
	case n.Kind() == "scoped_use_list":
		e.useTree(n.Field("list"), prefix, last, reexport)
	case n.Kind() == "use_wildcard":
		opened := e.Import(n, e.use(prefix+"::*", useGlob, "", reexport))
		e.Open(opened)
		if !e.InFunction() {
			e.Inherit(e.module.ref, opened)
		}
	default:
		if !alias.Exists() {
			alias = last
		}
		e.bindItem(alias, e.Use(e.Import(at, e.use(prefix, useItem, e.name(alias), reexport)), at, facts.Listed))
	}
}

// maxPathBytes bounds what nested lists can multiply.
const maxPathBytes = 512

func (e *extractor) use(specifier string, form uint8, binds string, reexport bool) facts.Import {
	return facts.Import{
		Specifier: specifier, Form: form, Member: note{scope: e.module.scope, name: binds}.String(),
		Reexport: reexport, Silent: e.staysInFile(specifier),
	}
}

// staysInFile is true of the likes of `use super::*` in a test module, and `use Kind::*`.
func (e *extractor) staysInFile(specifier string) bool {
	rest := strings.TrimPrefix(specifier, "self::")
	for depth := e.module.depth; depth > 0 && strings.HasPrefix(rest, "super::"); depth-- {
		rest = strings.TrimPrefix(rest, "super::")
	}
	return rest == "*" || !isModuleName(rest) && (rest != specifier || strings.Contains(rest, "::"))
}

func (e *extractor) externCrate(n syntax.Node) {
	name, alias := n.Field("name"), n.Field("alias")
	if !alias.Exists() {
		alias = name
	}
	imported := e.use(e.name(name), externCrate, e.name(alias), isPublic(n))
	imported.Silent = name.Is("self")
	e.Import(name, imported)
}

var pathAttribute = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\bpath\s*=\s*r?#*"([^"\n]*)"`) })

// attribute notes what bears on the next item.
func (e *extractor) attribute(n syntax.Node) {
	names, _ := segments(n.First().First())
	if len(names) == 0 {
		return
	}
	switch name := names[len(names)-1]; {
	case name.Is("test"), name.Is("rstest"), name.Is("test_case"):
		e.MarkInlineTests()
	case name.Is("macro_export"):
		e.attributes.exportsMacro = true
	case name.Is("macro_use"):
		e.attributes.macroUse = true
	case name.Is("cfg"):
		e.attributes.testOnly = e.attributes.testOnly || n.Is("#[cfg(test)]")
	case name.Is("path"), name.Is("cfg_attr"):
		e.notePaths(n)
	}
}

func (e *extractor) notePaths(attribute syntax.Node) {
	for _, found := range pathAttribute().FindAllSubmatch(attribute.Bytes(), 8) {
		e.attributes.paths = append(e.attributes.paths, string(found[1]))
		e.attributes.conditional = strings.Contains(string(attribute.Bytes()), "cfg_attr")
	}
}

// moduleFile records `mod name;` once for each file that it may mean.
func (e *extractor) moduleFile(name syntax.Node, given attributes) {
	imported := func(path string) facts.Import {
		return facts.Import{Specifier: e.name(name), Form: moduleFile, Member: note{e.module.scope, e.name(name), path, given.macroUse}.String()}
	}
	for _, path := range given.paths {
		e.Import(name, imported(path))
	}
	if len(given.paths) == 0 || given.conditional {
		usual := imported("")
		usual.Implied = given.conditional // the conditions may leave no case for it
		e.Import(name, usual)
	}
}

// implied returns what a path or a macro's name gives, and records it once a module.
func (e *extractor) implied(at syntax.Node, specifier string, form uint8) facts.Ref {
	imported := facts.Import{Specifier: specifier, Form: form, Member: e.module.note, Implied: true}
	ref, known := e.impliedImports[imported]
	if !known {
		ref = e.Import(at, imported)
		e.impliedImports[imported] = ref
	}
	return ref
}

// path records the uses in a::b::Type::name. The resolver finds the modules, and the linker the rest.
func (e *extractor) path(names []syntax.Node, global bool, kind facts.UseKind) facts.Ref {
	modules := 0
	for modules < len(names)-1 && isSegment(names[modules]) && isModuleName(e.name(names[modules])) {
		modules++
	}
	kindOf := func(i int) facts.UseKind {
		if i == len(names)-1 {
			return kind
		}
		return facts.Mentioned
	}
	var ref facts.Ref
	switch first := names[0]; {
	case modules > 0:
		ref = e.implied(first, e.spell("", names[:modules], global), modulePath)
	case first.Is("Self"), first.Is("self"):
		ref, modules = e.Copy(e.self), 1
	case isSegment(first):
		ref, modules = e.Use(e.Name(first), first, kindOf(0)), 1
	default:
		ref, modules = e.visit(first), 1
	}
	for i := modules; i < len(names); i++ {
		ref = e.Use(e.Member(ref, names[i]), names[i], kindOf(i))
	}
	return ref
}

func isSegment(n syntax.Node) bool {
	switch n.Kind() {
	case "identifier", "type_identifier", "crate", "super", "self":
		return true
	}
	return n.Is("$crate")
}
