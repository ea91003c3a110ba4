package java

import (
	"slices"
	"strings"

	"repoatlas/plugins/ast/internal/facts"
	"repoatlas/plugins/ast/internal/syntax"
)

// maxWildcards bounds the places in which each name of a file is sought.
const maxWildcards = 256

// chain returns the names of a.b.c, or nothing if n is more than names and dots.
func chain(n syntax.Node) (names []syntax.Node) {
	for {
		switch n.Kind() {
		case "identifier", "type_identifier":
			names = append(names, n)
			slices.Reverse(names)
			return names
		case "scoped_identifier", "scoped_type_identifier", "field_access":
			last := lastChild(n)
			if last.Kind() != "identifier" && last.Kind() != "type_identifier" || last == n.First() {
				return nil
			}
			names, n = append(names, last), n.First()
		default:
			return nil
		}
	}
}

func lastChild(n syntax.Node) (last syntax.Node) {
	for last = range n.Children() {
	}
	return last
}

func (e *extractor) spell(names []syntax.Node) string {
	parts := make([]string, len(names))
	for i, name := range names {
		parts[i] = e.Text(name)
	}
	return strings.Join(parts, ".")
}

func (e *extractor) importDeclaration(n syntax.Node) {
	names := chain(n.First())
	if len(names) == 0 {
		return
	}
	last, isStatic := names[len(names)-1], n.HasToken("static")
	imported := facts.Import{Specifier: e.spell(names), Form: singleType, Member: e.Text(last)}
	switch {
	case n.Child("asterisk").Exists():
		imported.Specifier, imported.Member, imported.Form = imported.Specifier+".*", "", onDemand
		if e.wildcards++; e.wildcards > maxWildcards {
			return
		}
		if !isStatic {
			e.Import(names[0], imported)
			return
		}
		imported.Form, e.hasStaticWildcard = staticAll, true
		e.openMembers(e.Import(names[0], imported))
	case isStatic:
		imported.Form = staticMember
		class := e.Import(names[0], imported)
		e.staticImports[imported.Member] = class
		e.Use(e.Member(class, last), last, facts.Listed)
		e.hoist(last, e.MemberNamed(class, fieldKey(imported.Member)))
	default:
		e.hoist(last, e.Use(e.Import(names[0], imported), last, facts.Listed))
	}
}

// openMembers lets the whole file name the members of a supertype, or of a class imported with a
// static wildcard. Where two of those have one name, it stays unbound.
func (e *extractor) openMembers(class facts.Ref) {
	e.Open(class)
	e.Inherit(facts.ThisModule, class)
}

func (e *extractor) hoist(name syntax.Node, value facts.Ref) {
	e.declared[e.Text(name)] = true
	if len(e.classes) == 0 {
		e.inHeader[e.Text(name)] = false
	}
	e.Hoist(name, value)
}

func (e *extractor) bind(name syntax.Node, value facts.Ref) {
	e.declared[e.Text(name)] = true
	e.Bind(name, e.Copy(value))
}

// simple records a use of a bare name.
func (e *extractor) simple(n syntax.Node, kind facts.UseKind) facts.Ref {
	text := e.Text(n)
	if _, met := e.inHeader[text]; !met && len(e.classes) == 0 && !e.InFunction() {
		e.inHeader[text] = true
	}
	if !e.named[text] {
		e.named[text], e.firstUses = true, append(e.firstUses, n)
	}
	return e.Use(e.Name(n), n, kind)
}

// bindFreeNames runs last. A type that the file neither declares nor imports is left to the resolver,
// and any other name is an inherited field if no scope binds it.
func (e *extractor) bindFreeNames() {
	for _, name := range e.firstUses {
		switch text := e.Text(name); {
		case !isTypeName(name.Bytes()) && name.Kind() == "identifier":
			e.Hoist(name, e.MemberNamed(facts.ThisModule, fieldKey(text)))
		case !e.declared[text] || e.inHeader[text]:
			e.Import(name, facts.Import{Specifier: text, Form: simpleName, Implied: true})
		}
	}
}

// dotted records the uses in a name that may start with a package, and go on to members.
func (e *extractor) dotted(names []syntax.Node, kind facts.UseKind) facts.Ref {
	kindOf := func(i int) facts.UseKind {
		if i == len(names)-1 {
			return kind
		}
		return facts.Mentioned
	}
	var ref facts.Ref
	class := slices.IndexFunc(names, func(name syntax.Node) bool { return isTypeName(name.Bytes()) })
	if class > 0 && (names[0].Kind() == "type_identifier" || class > 1 || !e.declared[e.Text(names[0])]) {
		specifier := e.spell(names[:class+1])
		if ref = e.fullNames[specifier]; ref == facts.Unknown {
			ref = e.Import(names[0], facts.Import{Specifier: specifier, Form: fullName, Implied: true})
			e.fullNames[specifier] = ref
		}
		e.Use(ref, names[class], kindOf(class))
	} else {
		ref, class = e.simple(names[0], kindOf(0)), 0
	}
	for i := class + 1; i < len(names); i++ {
		ref = e.Use(e.MemberNamed(ref, fieldKey(e.Text(names[i]))), names[i], kindOf(i))
	}
	return ref
}
