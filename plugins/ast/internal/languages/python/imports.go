package python

import (
	"strings"

	"repoatlas/plugins/ast/internal/facts"
	"repoatlas/plugins/ast/internal/syntax"
)

// dotted returns a module's name without the spaces that may stand in it.
func (e *extractor) dotted(n syntax.Node) string {
	text := e.Text(n)
	if strings.ContainsAny(text, " \t\\") {
		return strings.Join(strings.Fields(strings.ReplaceAll(text, `\`, "")), "")
	}
	return text
}

func (e *extractor) newImport(module syntax.Node) facts.Import {
	return facts.Import{Specifier: e.dotted(module), TypeOnly: e.typeChecking, Deferred: e.InFunction()}
}

func (e *extractor) importStatement(n syntax.Node) {
	for item := range n.Children() {
		switch item.Kind() {
		case "aliased_import":
			e.bindImport(item.Field("alias"), e.Import(item, e.newImport(item.Field("name"))))
		case "dotted_name":
			imported := e.newImport(item)
			module := e.Import(item, imported)
			if strings.Contains(imported.Specifier, ".") {
				imported.Form, imported.Silent = topPackage, true
				module = e.Import(item, imported)
			}
			e.bindImport(item.First(), module)
		}
	}
}

func (e *extractor) importFrom(n syntax.Node) {
	module := n.Field("module_name")
	for item := range n.Children() {
		imported := e.newImport(module)
		switch {
		case item.Kind() == "wildcard_import":
			all := e.Import(module, imported)
			e.Open(all)
			e.Inherit(facts.ThisModule, all)
		case item.Role() == "name":
			name, alias := item, item
			if item.Kind() == "aliased_import" {
				name, alias = item.Field("name"), item.Field("alias")
			}
			imported.Member = e.Text(name)
			e.bindImport(alias, e.Use(e.Import(module, imported), name, facts.Listed))
		}
	}
}

func (e *extractor) bindImport(name syntax.Node, value facts.Ref) {
	e.bind(name, value)
	if e.class != nil { // the class's own body must see it too
		e.Bind(name, value)
	}
}

// importByName handles importlib.import_module and __import__.
func (e *extractor) importByName(callee, arguments syntax.Node) facts.Ref {
	name := stringContent(arguments.First())
	if !name.Exists() || name.Bytes()[0] == '.' {
		e.ComputedImport(callee)
		return facts.Unknown
	}
	return e.Import(name, facts.Import{Specifier: e.Text(name), Form: byName, Deferred: true})
}

// stringContent returns the inside of a string without interpolations.
func stringContent(n syntax.Node) syntax.Node {
	if n.Kind() != "string" || n.Child("interpolation").Exists() || len(n.Child("string_content").Bytes()) == 0 {
		return syntax.Node{}
	}
	return n.Child("string_content")
}

// salvage finds what it can among the tokens of a broken statement.
func (e *extractor) salvage(n syntax.Node) {
	inFrom := false
	for part := range n.Parts() {
		switch next := part.Next(); {
		case part.Is("from") && (next.Kind() == "dotted_name" || next.Kind() == "relative_import"):
			e.Import(next, e.newImport(next))
			inFrom = true
		case part.Is("import"):
			if !inFrom && next.Kind() == "dotted_name" {
				e.Import(next, e.newImport(next))
			}
			inFrom = false
		case (part.Is("def") || part.Is("class")) && next.Kind() == "identifier" && part.StartsLine():
			kind := facts.Function
			if part.Is("class") {
				kind = facts.Class
			}
			e.declare(facts.Site{Whole: part, Name: next}, kind)
		case !part.IsToken():
			e.visit(part)
		}
	}
}
