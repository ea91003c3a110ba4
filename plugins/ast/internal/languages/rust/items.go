package rust

import (
	"repoatlas/plugins/ast/internal/facts"
	"repoatlas/plugins/ast/internal/syntax"
)

type extractor struct {
	*facts.Builder
	module inlineModule
	// self is the type of the enclosing impl or trait.
	self           facts.Ref
	attributes     attributes
	impliedImports map[facts.Import]facts.Ref
}

// An inlineModule is the file, or a `mod a { … }` in it.
type inlineModule struct {
	ref               facts.Ref
	scope, name, note string
	depth             int
}

// attributes are those met since the last item.
type attributes struct {
	paths                                         []string
	conditional, testOnly, exportsMacro, macroUse bool
}

// An owner is the type or trait whose body is being read. Without a name, it is the module.
type owner struct {
	ref  facts.Ref
	name string
	// public is set where members are as visible as their trait.
	public bool
}

func extract(root syntax.Node, b *facts.Builder) {
	e := extractor{Builder: b, module: inlineModule{ref: facts.ThisModule}, impliedImports: map[facts.Import]facts.Ref{}}
	if root.Kind() == syntax.Error {
		e.salvage(root)
	} else {
		e.items(root, owner{})
	}
}

func (e *extractor) items(list syntax.Node, in owner) {
	for child := range list.Children() {
		if !e.item(child, in) {
			e.visit(child)
		}
	}
}

// item reports whether n is one.
func (e *extractor) item(n syntax.Node, in owner) bool {
	if n.Kind() == "attribute_item" {
		e.attribute(n)
		return true
	}
	given := e.attributes
	e.attributes = attributes{}
	switch n.Kind() {
	case "use_declaration":
		e.useTree(n.Field("argument"), "", syntax.Node{}, isPublic(n))
	case "extern_crate_declaration":
		e.externCrate(n)
	case "mod_item":
		e.moduleItem(n, given)
	case "foreign_mod_item":
		e.items(n.Field("body"), in)
	case "function_item", "function_signature_item":
		e.function(n, in)
	case "struct_item", "union_item":
		e.typeItem(n, facts.Struct, e.fields)
	case "enum_item":
		e.typeItem(n, facts.Enum, e.variants)
	case "trait_item":
		e.typeItem(n, facts.Trait, func(body syntax.Node, trait owner) { trait.public = isPublic(n); e.items(body, trait) })
	case "impl_item":
		e.impl(n)
	case "type_item", "associated_type":
		e.valueItem(n, in, facts.Type)
	case "const_item":
		e.valueItem(n, in, facts.Constant)
	case "static_item":
		e.valueItem(n, in, facts.Variable)
	case "macro_definition":
		e.macroDefinition(n, given)
	case "inner_attribute_item":
	default:
		return false
	}
	return true
}

// isPublic is also true of pub(crate) and pub(super): other files can name it.
func isPublic(n syntax.Node) bool {
	visibility := n.First()
	return visibility.Kind() == "visibility_modifier" && !visibility.Is("pub(self)")
}

func siteOf(n syntax.Node) facts.Site {
	return facts.Site{Whole: n, Name: n.Field("name"), Body: n.Field("body")}
}

// bindItem makes a name visible in the whole block, and to other modules.
func (e *extractor) bindItem(name syntax.Node, value facts.Ref) {
	e.Hoist(name, value)
	if !e.InFunction() {
		e.Attach(e.module.ref, e.name(name), value)
	}
}

func (e *extractor) declare(site facts.Site, kind facts.Kind, in owner) facts.Ref {
	if site.Name.Is("_") {
		return facts.Unknown
	}
	declaration := facts.Declaration{Name: e.name(site.Name), Kind: kind, Container: in.name, Exported: in.public || isPublic(site.Whole)}
	if in.name == "" {
		declaration.Container = e.module.name
	}
	declared := e.Declare(site, declaration)
	if in.name == "" {
		e.bindItem(site.Name, declared)
	} else {
		e.Attach(in.ref, declaration.Name, declared)
	}
	return declared
}

// moduleItem binds no name, since the resolver follows paths through modules.
func (e *extractor) moduleItem(n syntax.Node, given attributes) {
	site, outer := siteOf(n), e.module
	name := e.name(site.Name)
	declared := e.Declare(site, facts.Declaration{Name: name, Kind: facts.Module, Container: outer.name, Exported: isPublic(n)})
	if !site.Body.Exists() {
		e.moduleFile(site.Name, given)
		return
	}
	if given.testOnly && (name == "tests" || name == "test") {
		e.MarkInlineTests()
	}
	scope, folder := join(outer.scope, name), ""
	if len(given.paths) > 0 {
		folder = given.paths[0]
	}
	if len(scope) > maxPathBytes {
		return
	}
	e.Import(site.Name, facts.Import{Specifier: name, Form: moduleBody, Member: note{outer.scope, name, folder, given.macroUse}.String(), Silent: true})
	e.Attach(outer.ref, moduleKey(name), declared)
	e.module = inlineModule{ref: declared, scope: scope, name: name, note: note{scope: scope}.String(), depth: outer.depth + 1}
	e.EnterBlock()
	e.items(site.Body, owner{})
	e.Leave()
	e.module = outer
}

func (e *extractor) function(n syntax.Node, in owner) {
	site, kind := siteOf(n), facts.Function
	if in.name != "" {
		kind = facts.Method
	} else if site.Name.Is("main") && e.AtTop() {
		e.MarkMain(site.Name)
	}
	declared := e.declare(site, kind, in)
	e.Define(declared, e.signatureAndBody(n))
}

// signatureAndBody visits a function or a closure, and returns it as a value.
func (e *extractor) signatureAndBody(n syntax.Node) facts.Ref {
	e.EnterFunction()
	defer e.Leave()
	e.generics(n)
	result := e.visit(n.Field("return_type"))
	for parameter := range n.Field("parameters").Children() {
		if parameter.Kind() == "parameter" {
			e.pattern(parameter.Field("pattern"), e.visit(parameter.Field("type")))
		} else {
			e.pattern(parameter, facts.Unknown)
		}
	}
	e.visit(n.Field("body"))
	return e.Returning(result)
}

// generics lets each type parameter stand for its first bound.
func (e *extractor) generics(n syntax.Node) {
	for predicate := range n.Child("where_clause").Children() {
		left, bound := predicate.Field("left"), e.visit(predicate.Field("bounds"))
		if declaresParameter(n, left) {
			e.Hoist(left, e.Copy(bound))
		} else {
			e.visit(left)
		}
	}
	for parameter := range n.Field("type_parameters").Children() {
		e.visit(parameter.Field("default_type"))
		if parameter.Kind() == "optional_type_parameter" {
			parameter = parameter.Field("name")
		}
		e.Hoist(parameterName(parameter), e.Copy(e.visit(parameter.Field("bounds"))))
	}
}

func parameterName(parameter syntax.Node) syntax.Node {
	for parameter.First().Exists() {
		parameter = parameter.First()
	}
	return parameter
}

func declaresParameter(item, name syntax.Node) bool {
	const most = 64
	seen := 0
	for parameter := range item.Field("type_parameters").Children() {
		if seen++; seen > most || name.Is(string(parameterName(parameter).Bytes())) {
			return seen <= most
		}
	}
	return false
}

func (e *extractor) valueItem(n syntax.Node, in owner, kind facts.Kind) {
	site := siteOf(n)
	if value := n.Field("value"); len(value.Bytes()) > 40 {
		site.Body = value
	}
	declared := e.declare(site, kind, in)
	e.EnterBlock()
	defer e.Leave()
	e.generics(n)
	e.Define(declared, e.Copy(e.visit(n.Field("type"))))
	e.visit(n.Field("bounds"))
	e.visit(n.Field("value"))
}

// salvage finds what it can among the tokens of a broken item.
func (e *extractor) salvage(n syntax.Node) {
	kinds := map[string]facts.Kind{"fn": facts.Function, "struct": facts.Struct, "enum": facts.Enum, "trait": facts.Trait}
	for part := range n.Parts() {
		switch next := part.Next(); {
		case !part.IsToken():
			if !e.item(part, owner{}) {
				e.visit(part)
			}
		case kinds[part.Kind()] != "" && isSegment(next) && e.AtTop():
			e.declare(facts.Site{Whole: part, Name: next}, kinds[part.Kind()], owner{})
		}
	}
}
