package typescript

import (
	"slices"

	"repoatlas/plugins/ast/internal/facts"
	"repoatlas/plugins/ast/internal/syntax"
)

type extractor struct {
	*facts.Builder
	body     *moduleBody
	class    *classBody
	this     facts.Ref
	inType   bool
	commonJS bool
	// signature is the last function declared, if it has no body: the next may be an overload.
	signature facts.Ref
}

// A moduleBody is the top level of the file or of a namespace.
type moduleBody struct {
	node      syntax.Node
	owner     facts.Ref
	container string
	// ambient bodies export everything.
	ambient bool
	named   map[string]facts.Ref
	// Types and namespaces may share a name with a value, so they are bound after all values.
	namespaces, types []lateDeclaration
}

type lateDeclaration struct {
	name     syntax.Node
	declared facts.Ref
	placement
}

// A placement is what stands around a declaration.
type placement struct {
	whole               syntax.Node
	exported, isDefault bool
}

func extract(root syntax.Node, b *facts.Builder) {
	e := extractor{Builder: b}
	e.ExportByMembership()
	e.referenceDirectives(root)
	if first := root.First(); first.Kind() == "hash_bang_line" {
		e.MarkMain(first)
	}
	e.moduleBody(&moduleBody{node: root, owner: facts.ThisModule})
	if e.commonJS {
		e.Attach(facts.ThisModule, "default", facts.ThisModule)
	}
}

func (e *extractor) moduleBody(body *moduleBody) {
	outer := e.body
	e.body, body.named = body, map[string]facts.Ref{}
	if body.node.Kind() == syntax.Error {
		e.salvage(body.node)
	} else {
		e.visitChildren(body.node)
	}
	for _, late := range slices.Concat(body.namespaces, body.types) {
		e.merge(late)
	}
	e.body = outer
}

// merge binds a type or namespace, as one with any earlier declaration of its name.
func (e *extractor) merge(late lateDeclaration) {
	if earlier, taken := e.body.named[e.Text(late.name)]; taken {
		first := e.Declaration(earlier)
		if e.Declaration(late.declared).Kind == facts.Module || first.Kind.IsType() {
			e.Inherit(earlier, late.declared)
		} else {
			first.TypeTwin = late.declared
		}
	}
	e.bind(late.name, late.declared, late.placement)
}

// atModuleLevel reports whether a statement stands directly in the file or a namespace.
func (e *extractor) atModuleLevel(statement syntax.Node) bool {
	parent := statement.Parent()
	for parent.Kind() == syntax.Error && parent != e.body.node {
		parent = parent.Parent()
	}
	return parent == e.body.node
}

func (e *extractor) describe(kind facts.Kind, at placement) facts.Declaration {
	if !e.atModuleLevel(at.whole) {
		return facts.Declaration{Kind: kind, Local: true}
	}
	return facts.Declaration{Kind: kind, Container: e.body.container, Exported: at.exported}
}

func (e *extractor) bind(name syntax.Node, declared facts.Ref, at placement) {
	e.Hoist(name, declared)
	if !e.atModuleLevel(at.whole) {
		return
	}
	if text := e.Text(name); e.body.named[text] == facts.Unknown {
		e.body.named[text] = declared
	}
	if at.isDefault {
		e.Attach(e.body.owner, "default", declared)
	} else if at.exported || e.body.ambient {
		e.Attach(e.body.owner, e.Text(name), declared)
	}
}

func (e *extractor) declaration(n syntax.Node, at placement) {
	site := facts.Site{Whole: at.whole, Name: n.Field("name"), Body: n.Field("body")}
	switch n.Kind() {
	case "function_declaration", "generator_function_declaration", "function_signature":
		declared, isNew := e.declareFunction(site, e.describe(facts.Function, at))
		if isNew {
			e.bind(site.Name, declared, at)
		}
		e.defineFunction(declared, n, facts.Unknown)
	case "class_declaration", "abstract_class_declaration":
		declared := e.Declare(site, e.describe(facts.Class, at))
		e.bind(site.Name, declared, at)
		e.classDefinition(n, declared)
	case "lexical_declaration", "variable_declaration":
		e.variables(n, at)
	case "enum_declaration":
		e.bind(site.Name, e.Declare(site, e.describe(facts.Enum, at)), at)
		e.visit(site.Body)
	case "interface_declaration", "type_alias_declaration":
		e.typeDeclaration(n, site, at)
	case "internal_module", "module":
		e.namespace(site, at)
	case "import_alias":
		e.bind(n.First(), e.visit(n.First().Next().Next()), at)
	case "ambient_declaration":
		if global := n.Child("statement_block"); global.Exists() {
			e.nestedBody(&moduleBody{node: global, ambient: true})
		} else {
			e.declaration(n.First(), at)
		}
	default:
		e.visit(n)
	}
}

// declareFunction makes one declaration of a function's overloads and its implementation.
func (e *extractor) declareFunction(site facts.Site, described facts.Declaration) (declared facts.Ref, isNew bool) {
	declared = e.signature
	last := e.Declaration(declared)
	isNew = last.Name == "" || !site.Name.Is(last.Name) || last.Kind != described.Kind || last.End <= site.Whole.Parent().Start()
	if isNew {
		declared = e.Declare(site, described)
	} else {
		last.End = site.Whole.End()
	}
	if e.signature = declared; site.Body.Exists() {
		e.signature = facts.Unknown
	}
	return declared, isNew
}

func (e *extractor) defineFunction(declared facts.Ref, n syntax.Node, this facts.Ref) {
	signature := e.signature
	if value := e.function(n, this, facts.Unknown); value != facts.Unknown {
		e.Define(declared, value)
	}
	e.signature = signature
}

func (e *extractor) typeDeclaration(n syntax.Node, site facts.Site, at placement) {
	kind, definition := facts.Interface, site.Body
	if n.Kind() == "type_alias_declaration" {
		if kind, definition = facts.Type, n.Field("value"); definition.Kind() == "object_type" {
			site.Body = definition
		}
	}
	declared := e.Declare(site, e.describe(kind, at))
	if e.atModuleLevel(at.whole) {
		e.body.types = append(e.body.types, lateDeclaration{site.Name, declared, at})
	} else {
		e.Hoist(site.Name, declared)
	}
	e.EnterBlock()
	defer e.Leave()
	e.typeParameters(n.Field("type_parameters"))
	for base := range n.Child("extends_type_clause").Children() {
		e.Inherit(declared, e.typeOf(base))
	}
	e.typeDefinition(definition, declared)
	e.visit(n.Child(syntax.Error))
}

func (e *extractor) namespace(site facts.Site, at placement) {
	described := e.describe(facts.Module, at)
	described.Name = e.keyText(site.Name)
	declared := e.Declare(site, described)
	if site.Name.Kind() == "identifier" {
		e.body.namespaces = append(e.body.namespaces, lateDeclaration{site.Name, declared, at})
	}
	ambient := e.body.ambient || site.Name.Parent().Parent().Kind() == "ambient_declaration"
	e.nestedBody(&moduleBody{node: site.Body, owner: declared, container: described.Name, ambient: ambient})
}

func (e *extractor) nestedBody(body *moduleBody) {
	e.EnterBlock()
	e.moduleBody(body)
	e.Leave()
}

// salvage finds what it can among the tokens of a broken statement.
func (e *extractor) salvage(n syntax.Node) {
	var previous syntax.Node
	for part := range n.Parts() {
		next := part.Next()
		switch kind := declaredBy[string(part.Bytes())]; {
		case part.Is("from") || part.Is("import") || part.Is("require"):
			source := next
			if next.Kind() == "arguments" || next.Kind() == "parenthesized_expression" {
				source = next.First()
			}
			module := e.importFrom(source, facts.Import{})
			if previous.Kind() == "import_clause" {
				e.importClause(previous, module, false)
			}
		case kind != "" && (next.Kind() == "identifier" || next.Kind() == "type_identifier") && e.AtTop() && startsLine(part, previous):
			at := placement{whole: n, exported: previous.Is("export") || previous.Is("default"), isDefault: previous.Is("default")}
			if n == e.body.node {
				at.whole = part
			}
			e.bind(next, e.Declare(facts.Site{Whole: part, Name: next}, e.describe(kind, at)), at)
		case !part.IsToken() && part.Kind() != "import_clause":
			e.visit(part)
		}
		if !part.Is("async") && !part.Is("abstract") && !part.Is("declare") {
			previous = part
		}
	}
}

// startsLine reports whether a keyword opens a top-level statement, and not one in a broken body.
func startsLine(keyword, previous syntax.Node) bool {
	return !previous.Exists() || previous.Is("export") || previous.Is("default") || keyword.StartsLine()
}

var declaredBy = map[string]facts.Kind{
	"function": facts.Function, "class": facts.Class, "interface": facts.Interface, "type": facts.Type, "enum": facts.Enum,
	"const": facts.Constant, "let": facts.Variable, "var": facts.Variable, "namespace": facts.Module,
}
