package golang

import (
	"go/token"
	"strconv"

	"repoatlas/plugins/ast/internal/facts"
	"repoatlas/plugins/ast/internal/syntax"
)

type extractor struct {
	*facts.Builder
	isMain bool
}

func extract(root syntax.Node, b *facts.Builder) {
	e := extractor{Builder: b}
	if root.Kind() == syntax.Error {
		e.salvage(root)
	} else {
		e.visitChildren(root)
	}
}

func (e *extractor) packageClause(name syntax.Node) {
	e.SetPackage(e.Text(name))
	e.isMain = name.Is("main")
}

func (e *extractor) importSpec(name, path syntax.Node) {
	specifier, err := strconv.Unquote(string(path.Bytes()))
	if err != nil || specifier == "" {
		return
	}
	imported := facts.Import{Specifier: specifier, Form: named}
	if !name.Exists() {
		imported.Form = unnamed
	}
	switch ref := e.Import(path, imported); name.Kind() {
	case "dot":
		e.Open(ref)
	case "package_identifier":
		e.Hoist(name, ref)
	}
}

// declare records a declaration and binds its name, in the package or in the current block.
func (e *extractor) declare(site facts.Site, kind facts.Kind) facts.Ref {
	if site.Name.Is("_") {
		return facts.Unknown
	}
	name := e.Text(site.Name)
	declared := e.Declare(site, facts.Declaration{Kind: kind, Exported: token.IsExported(name)})
	if e.InFunction() {
		e.Bind(site.Name, declared)
	} else if name != "init" {
		e.Hoist(site.Name, declared)
		e.Attach(facts.ThisModule, name, declared)
	}
	return declared
}

func (e *extractor) function(n syntax.Node) {
	name := n.Field("name")
	if e.isMain && name.Is("main") {
		e.MarkMain(name)
	}
	declared := e.declare(facts.Site{Whole: n, Name: name, Body: n.Field("body")}, facts.Function)
	e.Define(declared, e.signatureAndBody(n))
}

func (e *extractor) method(n syntax.Node) {
	receiver := typeName(n.Field("receiver").First().Field("type"))
	declared := e.declareMethod(n, e.Name(receiver), e.Text(receiver))
	e.Define(declared, e.signatureAndBody(n))
}

func (e *extractor) declareMethod(n syntax.Node, owner facts.Ref, container string) facts.Ref {
	site := facts.Site{Whole: n, Name: n.Field("name"), Body: n.Field("body")}
	name := e.Text(site.Name)
	declared := e.Declare(site, facts.Declaration{Kind: facts.Method, Container: container, Exported: token.IsExported(name)})
	e.Attach(owner, name, declared)
	return declared
}

// typeName returns the T of *T, T[K] and p.T.
func typeName(n syntax.Node) syntax.Node {
	switch n.Kind() {
	case "pointer_type", "parenthesized_type", "generic_type":
		return typeName(n.First())
	case "qualified_type":
		return n.Field("name")
	}
	return n
}

// signatureAndBody visits anything with parameters, and returns it as a value.
func (e *extractor) signatureAndBody(n syntax.Node) facts.Ref {
	e.EnterFunction()
	defer e.Leave()
	var result facts.Ref
	var parameters []parameter
	for child := range n.Children() {
		switch child.Role() {
		case "type_parameters":
			e.typeParameters(child)
		case "receiver", "parameters":
			parameters, _ = e.parameters(parameters, child)
		case "result":
			if child.Kind() == "parameter_list" {
				parameters, result = e.parameters(parameters, child)
			} else {
				result = e.visit(child)
			}
		case "body":
			// A parameter does not hide a type of the same name in the signature.
			for _, p := range parameters {
				e.Bind(p.name, p.value)
			}
			e.visitChildren(child)
		}
	}
	return e.Returning(result)
}

type parameter struct {
	name  syntax.Node
	value facts.Ref
}

// parameters appends those in list to all, and returns the type of the first.
func (e *extractor) parameters(all []parameter, list syntax.Node) (_ []parameter, first facts.Ref) {
	for declaration := range list.Children() {
		value := e.Copy(e.visit(declaration.Field("type")))
		if declaration.Kind() == "variadic_parameter_declaration" {
			value = e.Collection(value)
		}
		if declaration == list.First() {
			first = value
		}
		for name := range declaration.Children() {
			if name.Role() == "name" {
				all = append(all, parameter{name, value})
			}
		}
	}
	return all, first
}

func (e *extractor) typeParameters(list syntax.Node) {
	parameters, _ := e.parameters(nil, list)
	for _, p := range parameters {
		e.Hoist(p.name, p.value)
	}
}

// wholeOf includes the keyword, unless the declaration is one of a group.
func wholeOf(spec syntax.Node) syntax.Node {
	if parent := spec.Parent(); parent.End() == spec.End() {
		return parent
	}
	return spec
}

func (e *extractor) typeSpec(n syntax.Node) {
	definition := n.Field("type")
	site, kind := facts.Site{Whole: wholeOf(n), Name: n.Field("name")}, facts.Type
	switch definition.Kind() {
	case "struct_type":
		kind, site.Body = facts.Struct, definition.First()
	case "interface_type":
		kind = facts.Interface
	}
	declared := e.declare(site, kind)
	e.EnterBlock()
	defer e.Leave()
	e.typeParameters(n.Field("type_parameters"))
	switch kind {
	case facts.Struct:
		e.fields(definition, declared)
	case facts.Interface:
		e.Declaration(declared).SignatureEnd = definition.Start() + uint32(len("interface"))
		e.interfaceElements(definition, declared)
	default:
		e.Define(declared, e.visit(definition))
	}
}

func (e *extractor) fields(structType syntax.Node, owner facts.Ref) {
	for field := range structType.First().Children() {
		fieldType := field.Field("type")
		value := e.Copy(e.visit(fieldType))
		if !field.Field("name").Exists() {
			e.Inherit(owner, value)
			e.Attach(owner, e.Text(typeName(fieldType)), value)
		}
		for name := range field.Children() {
			if name.Role() == "name" {
				e.Attach(owner, e.Text(name), value)
			}
		}
	}
}

func (e *extractor) interfaceElements(interfaceType syntax.Node, owner facts.Ref) {
	for element := range interfaceType.Children() {
		switch {
		case element.Kind() != "method_elem":
			e.Inherit(owner, e.visit(element))
		case owner == facts.Unknown:
			e.signatureAndBody(element)
		default:
			declared := e.declareMethod(element, owner, e.Declaration(owner).Name)
			e.Define(declared, e.signatureAndBody(element))
		}
	}
}

func (e *extractor) valueSpec(n syntax.Node, kind facts.Kind) {
	stated, initial := n.Field("type"), n.Field("value")
	typed := e.visit(stated)
	values := e.values(initial)
	position := 0
	for name := range n.Children() {
		if name.Role() != "name" {
			continue
		}
		value := typed
		if !stated.Exists() && position < len(values) {
			value = values[position]
		}
		position++
		if e.InFunction() {
			e.Bind(name, e.Copy(value))
			continue
		}
		site := facts.Site{Whole: wholeOf(n), Name: name}
		if first := initial.First(); first.Kind() == "composite_literal" || first.Kind() == "func_literal" {
			site.Body = first.Field("body")
		}
		e.Define(e.declare(site, kind), value)
	}
}

// salvage finds what it can among the tokens of a broken statement.
func (e *extractor) salvage(n syntax.Node) {
	kinds := map[string]facts.Kind{"func": facts.Function, "type": facts.Type, "var": facts.Variable, "const": facts.Constant}
	importing := false
	for part := range n.Parts() {
		next := part.Next()
		isName := next.Kind() == "identifier" || next.Kind() == "type_identifier" || next.Kind() == "package_identifier"
		switch kind := part.Kind(); {
		case !part.IsToken() && importing && kind == "interpreted_string_literal":
			e.importSpec(syntax.Node{}, part)
		case !part.IsToken():
			e.visit(part)
		case kind == "package" && isName:
			e.packageClause(next)
		case kind == "import":
			importing = true
		case kinds[kind] != "":
			importing = false
			if isName && e.AtTop() && next.Start() == part.End()+1 {
				e.declare(facts.Site{Whole: part, Name: next}, kinds[kind])
			}
		}
	}
}
