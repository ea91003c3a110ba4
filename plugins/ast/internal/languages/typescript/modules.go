package typescript

import (
	"bytes"
	"cmp"
	"regexp"
	"strconv"

	"repoatlas/plugins/ast/internal/facts"
	"repoatlas/plugins/ast/internal/syntax"
)

// literalText returns the value of a string, or of a template without substitutions.
func literalText(n syntax.Node) (string, bool) {
	raw := n.Bytes()
	isTemplate := n.Kind() == "template_string" && !n.Child("template_substitution").Exists()
	if n.Kind() != "string" && !isTemplate || len(raw) < 2 {
		return "", false
	}
	inner := string(raw[1 : len(raw)-1])
	if bytes.IndexByte(raw, '\\') >= 0 {
		if unescaped, err := strconv.Unquote(`"` + inner + `"`); err == nil {
			return unescaped, true
		}
	}
	return inner, true
}

// keyText returns the name of a property or an export, or "" if it is computed.
func (e *extractor) keyText(n syntax.Node) string {
	switch n.Kind() {
	case "string":
		text, _ := literalText(n)
		return text
	case "computed_property_name":
		e.visitChildren(n)
		return ""
	}
	return e.Text(n)
}

func (e *extractor) importFrom(source syntax.Node, imported facts.Import) facts.Ref {
	specifier, isLiteral := literalText(source)
	if !isLiteral {
		return facts.Unknown
	}
	imported.Specifier = specifier
	return e.Import(source, imported)
}

// isTypeOnly reads the text, as `export type *` has lost its keyword by the time it is parsed.
func isTypeOnly(statement, list syntax.Node) bool {
	afterKeyword := bytes.TrimSpace(statement.Bytes()[min(len("import"), len(statement.Bytes())):])
	if statement.HasToken("type") || statement.HasToken("*") && bytes.HasPrefix(afterKeyword, []byte("type")) {
		return true
	}
	for specifier := range list.Children() {
		if !specifier.HasToken("type") {
			return false
		}
	}
	return list.First().Exists()
}

func (e *extractor) importStatement(n syntax.Node) {
	if clause := n.Child("import_require_clause"); clause.Exists() {
		module := e.importFrom(clause.Field("source"), facts.Import{Form: requireCall, TypeOnly: n.HasToken("type")})
		e.Hoist(clause.First(), e.Use(module, clause.First(), facts.Listed))
		return
	}
	clause := n.Child("import_clause")
	typeOnly := isTypeOnly(n, clause.First())
	e.importClause(clause, e.importFrom(n.Field("source"), facts.Import{TypeOnly: typeOnly}), typeOnly)
	e.visit(n.Child(syntax.Error))
}

func (e *extractor) importClause(clause syntax.Node, module facts.Ref, typeOnly bool) {
	for part := range clause.Children() {
		switch part.Kind() {
		case "identifier":
			e.Hoist(part, e.Use(e.MemberNamed(module, "default"), part, facts.Listed))
		case "namespace_import":
			e.Hoist(part.First(), module)
		case "named_imports":
			for specifier := range part.Children() {
				name := specifier.Field("name")
				imported := e.MemberNamed(module, e.keyText(name))
				e.Hoist(orElse(specifier.Field("alias"), name), imported)
				if typeOnly || specifier.HasToken("type") {
					imported = e.AsType(imported)
				}
				e.Use(imported, name, facts.Listed)
			}
		}
	}
}

func orElse(n, otherwise syntax.Node) syntax.Node {
	if n.Exists() {
		return n
	}
	return otherwise
}

func (e *extractor) exportStatement(n syntax.Node) {
	source, list := n.Field("source"), n.Child("export_clause")
	module := e.importFrom(source, facts.Import{Reexport: true, TypeOnly: source.Exists() && isTypeOnly(n, list)})
	for part := range n.Children() {
		switch {
		case part.Role() == "declaration":
			e.declaration(part, placement{whole: n, exported: true, isDefault: n.HasToken("default")})
		case part.Role() == "value":
			e.Attach(e.body.owner, "default", e.exportedValue(n, n, "default", part))
		case part.Kind() == "export_clause":
			e.exportList(list, module, source.Exists())
		case part.Kind() == "namespace_export":
			e.Attach(e.body.owner, cmp.Or(e.keyText(part.First()), "default"), module)
		case n.HasToken("=") && part.Kind() != syntax.Error:
			e.exportWhole(n, part)
		case !n.HasToken("namespace"):
			e.visit(part)
		}
	}
	if n.HasToken("*") {
		e.Inherit(e.body.owner, module)
	}
}

func (e *extractor) exportList(list syntax.Node, module facts.Ref, reexport bool) {
	for specifier := range list.Children() {
		name := specifier.Field("name")
		var value facts.Ref
		if reexport {
			value = e.MemberNamed(module, e.keyText(name))
		} else {
			value = e.Name(name)
		}
		e.Attach(e.body.owner, e.keyText(orElse(specifier.Field("alias"), name)), e.Use(value, name, facts.Listed))
	}
}

// exportedValue visits a value that is exported under a name. Unless it only names something else,
// it becomes a declaration.
func (e *extractor) exportedValue(whole, at syntax.Node, name string, value syntax.Node) facts.Ref {
	switch inner := unwrapped(value); {
	case inner.Kind() == "identifier" && !inner.Is("undefined"):
		return e.name(inner, facts.Listed)
	case isImport(inner):
		return e.visit(value)
	case name == "default" && inner.Field("name").Exists():
		at, name = inner.Field("name"), e.Text(inner.Field("name"))
	}
	declared := e.declareValue(whole, at, value, facts.Declaration{Name: name, Kind: facts.Variable, Exported: true})
	if e.Text(at) == name && at.Parent() == unwrapped(value) {
		e.Hoist(at, declared)
	}
	return declared
}

// exportWhole handles `export = value` and `module.exports = value`.
func (e *extractor) exportWhole(whole, value syntax.Node) {
	e.commonJS = true
	if object := unwrapped(value); object.Kind() == "object" {
		e.object(object, facts.ThisModule)
		return
	}
	exported := e.exportedValue(whole, whole, "default", value)
	e.Attach(e.body.owner, facts.Whole, exported)
	e.Inherit(e.body.owner, exported)
}

func isExports(n syntax.Node) bool { return n.Is("exports") || n.Is("module.exports") }

// commonJSExport handles an assignment to the module's exports, and reports whether n is one.
func (e *extractor) commonJSExport(n, left, right syntax.Node) bool {
	if left.Is("module.exports") {
		for right.Kind() == "assignment_expression" && isExports(right.Field("left")) {
			right = right.Field("right")
		}
		e.exportWhole(n, right)
		return true
	}
	// A compiler first sets every export to nothing: `exports.a = exports.b = void 0`.
	if left.Kind() != "member_expression" || !isExports(left.Field("object")) || bytes.HasSuffix(right.Bytes(), []byte("void 0")) {
		return false
	}
	e.commonJS = true
	property := left.Field("property")
	e.Attach(facts.ThisModule, e.Text(property), e.exportedValue(n, property, e.Text(property), right))
	return true
}

// isImport reports whether an expression is a module, or a member of one.
func isImport(n syntax.Node) bool {
	for n = unwrapped(n); n.Kind() == "member_expression"; {
		n = unwrapped(n.Field("object"))
	}
	return n.Kind() == "call_expression" && isLoader(n.Field("function"))
}

func isLoader(callee syntax.Node) bool { return callee.Kind() == "import" || callee.Is("require") }

// load handles import(…) and require(…).
func (e *extractor) load(callee, arguments syntax.Node) facts.Ref {
	source := arguments.First()
	if _, isLiteral := literalText(source); !isLiteral && source.Exists() {
		e.ComputedImport(callee)
	}
	e.visitChildren(arguments)
	switch {
	case callee.Is("require"):
		return e.importFrom(source, facts.Import{Form: requireCall, Deferred: e.InFunction()})
	case e.inType:
		return e.importFrom(source, facts.Import{TypeOnly: true})
	}
	return e.importFrom(source, facts.Import{Deferred: true})
}

// rewrittenImport handles the import("…") that rewriteImportTypes made an identifier of.
func (e *extractor) rewrittenImport(identifier syntax.Node) (module facts.Ref, ok bool) {
	text := identifier.Bytes()
	if !bytes.HasSuffix(text, []byte(")")) || !bytes.HasPrefix(text, []byte("import(")) {
		return facts.Unknown, false
	}
	quoted := text[len("import("):]
	specifier, _, _ := bytes.Cut(quoted[1:], quoted[:1])
	return e.Import(identifier, facts.Import{Specifier: string(specifier), TypeOnly: true}), true
}

var referenceDirective = regexp.MustCompile(`^///\s*<reference\s[^>]*?\bpath\s*=\s*["']([^"']+)["']`)

// referenceDirectives count only above the first statement.
func (e *extractor) referenceDirectives(root syntax.Node) {
	for part := range root.Parts() {
		if !part.IsToken() && part.Kind() != "hash_bang_line" {
			return
		}
		if !bytes.HasPrefix(part.Bytes(), []byte("///")) {
			continue
		}
		if match := referenceDirective.FindSubmatch(part.Bytes()); match != nil {
			e.Import(part, facts.Import{Specifier: string(match[1]), Form: referencePath, TypeOnly: true})
		}
	}
}
