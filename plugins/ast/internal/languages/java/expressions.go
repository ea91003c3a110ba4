package java

import (
	"slices"

	"repoatlas/plugins/ast/internal/facts"
	"repoatlas/plugins/ast/internal/language"
	"repoatlas/plugins/ast/internal/syntax"
)

// holders are the library's types whose last type argument is what a loop over them gives.
var holders = language.Words(`List ArrayList LinkedList Set HashSet LinkedHashSet TreeSet Collection Iterable Queue Deque
	ArrayDeque`)

// visit records what is under n, and returns what n means if it is an expression or a type.
func (e *extractor) visit(n syntax.Node) facts.Ref {
	switch n.Kind() {
	case "identifier", "type_identifier", "scoped_identifier", "scoped_type_identifier", "field_access":
		return e.name(n, facts.Mentioned)
	case "string_literal", "integral_type", "boolean_type", "floating_point_type", "void_type":
		return facts.Foreign
	case "class_literal":
		e.visitChildren(n)
		return facts.Foreign
	case "this":
		return e.Copy(e.current().self())
	case "super":
		return e.Copy(e.current().super)
	case "method_invocation":
		return e.call(n)
	case "object_creation_expression":
		return e.creation(n)
	case "generic_type":
		return e.generic(n)
	case "array_type", "array_creation_expression":
		return e.Collection(e.visitChildren(n))
	case "array_access":
		return e.Element(e.visitChildren(n))
	case "parenthesized_expression", "cast_expression", "catch_type", "assignment_expression":
		return e.Copy(e.visitChildren(n))
	case "annotated_type", "wildcard", "type_arguments":
		last := facts.Unknown
		for child := range n.Children() {
			last = e.visit(child)
		}
		return last
	default:
		e.statement(n)
	}
	return facts.Unknown
}

// self is what `this` has the members of.
func (c class) self() facts.Ref {
	if c.ref == facts.Unknown {
		return c.super
	}
	return c.ref
}

func (e *extractor) statement(n syntax.Node) {
	switch n.Kind() {
	case "", "break_statement", "continue_statement", "requires_module_directive", "exports_module_directive", "opens_module_directive":
	case "package_declaration":
		e.SetPackage(e.spell(chain(lastChild(n))))
	case "import_declaration":
		e.importDeclaration(n)
	case "method_declaration", "constructor_declaration", "compact_constructor_declaration", "annotation_type_element_declaration":
		e.method(n)
	case "field_declaration", "constant_declaration":
		e.fields(n)
	case "enum_constant":
		e.enumConstant(n)
	case "formal_parameter", "spread_parameter", "catch_formal_parameter", "type_pattern", "record_pattern_component":
		e.bind(e.parameter(n))
	case "local_variable_declaration", "resource", "enhanced_for_statement", "instanceof_expression":
		e.variables(n)
	case "lambda_expression":
		e.lambda(n)
	case "method_reference":
		e.methodReference(n)
	case "block", "constructor_body", "for_statement", "catch_clause", "try_with_resources_statement", "switch_block", "switch_rule":
		e.EnterBlock()
		e.visitChildren(n)
		e.Leave()
	case "static_initializer":
		e.EnterFunction()
		e.visitChildren(n)
		e.Leave()
	case "labeled_statement", "element_value_pair", "module_declaration":
		e.visit(lastChild(n))
	case "switch_label":
		e.switchLabel(n)
	case syntax.Error:
		e.salvage(n)
	default:
		if kind, isType := typeKinds[n.Kind()]; isType {
			e.typeDeclaration(n, kind)
		} else {
			e.visitChildren(n)
		}
	}
}

// visitChildren returns what the first child means.
func (e *extractor) visitChildren(n syntax.Node) facts.Ref {
	first := facts.Unknown
	for child := range n.Children() {
		if value := e.visit(child); child.Start() == n.First().Start() {
			first = value
		}
	}
	return first
}

// switchLabel does not take `case A` for a type of the package.
func (e *extractor) switchLabel(n syntax.Node) {
	for label := range n.Children() {
		if label.Kind() == "identifier" {
			e.Use(e.Name(label), label, facts.Mentioned)
		} else {
			e.visit(label)
		}
	}
}

func (e *extractor) name(n syntax.Node, kind facts.UseKind) facts.Ref {
	if n.Kind() == "identifier" || n.Kind() == "type_identifier" {
		return e.simple(n, kind)
	}
	if names := chain(n); names != nil {
		return e.dotted(names, kind)
	}
	owner, last := e.visit(n.First()), lastChild(n)
	if last.Kind() == "this" {
		return e.Copy(owner)
	}
	return e.Use(e.MemberNamed(owner, fieldKey(e.Text(last))), last, kind)
}

func (e *extractor) generic(n syntax.Node) facts.Ref {
	base, element := e.visit(n.First()), e.visit(n.Child("type_arguments"))
	isSupertype := n.Parent().Kind() == "superclass" || n.Parent().Kind() == "type_list"
	if holders[e.Text(n.First())] && !isSupertype {
		return e.Collection(element)
	}
	return base
}

func (e *extractor) call(n syntax.Node) facts.Ref {
	name, object, count := n.Field("name"), n.Field("object"), 0
	receiver := e.visit(object)
	if !object.Exists() {
		receiver = e.implicitReceiver(e.Text(name))
	}
	e.visit(n.Field("type_arguments"))
	for argument := range n.Field("arguments").Children() {
		e.visit(argument)
		count++
	}
	return e.Result(e.Use(e.MemberNamed(receiver, methodKey(e.Text(name), count)), name, facts.Called))
}

// implicitReceiver finds what a bare call is made on: the nearest class that declares the method,
// a static import, or a supertype.
func (e *extractor) implicitReceiver(method string) facts.Ref {
	heirs, heir := 0, facts.Unknown
	for _, c := range slices.Backward(e.classes) {
		if c.methods[method] {
			return c.self()
		}
		if c.inherits {
			heirs, heir = heirs+1, c.self()
		}
	}
	if class, imported := e.staticImports[method]; imported {
		return class
	}
	if heirs == 1 && !e.hasStaticWildcard {
		return heir
	}
	return facts.ThisModule
}

func (e *extractor) creation(n syntax.Node) facts.Ref {
	named := n.Field("type")
	for child := range n.Children() {
		if child != named && child.Kind() != "class_body" {
			e.visit(child)
		}
	}
	if named.Kind() == "generic_type" {
		e.visit(named.Child("type_arguments"))
		named = named.First()
	}
	created := e.Copy(e.name(named, facts.Called))
	e.anonymous(n.Child("class_body"), created, e.current().name)
	return created
}

func (e *extractor) methodReference(n syntax.Node) {
	owner := e.visit(n.First())
	if name := lastChild(n); name != n.First() && name.Kind() == "identifier" {
		e.Use(e.Member(owner, name), name, facts.Mentioned)
	}
}

// variables binds the names of a statement that has a type, which may be var, and values.
func (e *extractor) variables(n syntax.Node) {
	stated := n.Field("type")
	if n.Kind() == "instanceof_expression" {
		stated = n.Field("right")
	}
	if n.Kind() == "enhanced_for_statement" {
		e.EnterBlock()
		defer e.Leave()
	}
	var typed facts.Ref
	bind := func(declarator syntax.Node, value facts.Ref) {
		if !stated.Is("var") {
			value = e.withDimensions(declarator, typed)
		}
		e.bind(declarator.Field("name"), value)
	}
	for child := range n.Children() {
		switch role := child.Role(); {
		case child == stated:
			if !stated.Is("var") {
				typed = e.visit(child)
			}
		case role == "declarator":
			bind(child, e.visit(child.Field("value")))
		case role == "value" && n.Kind() == "resource":
			bind(n, e.visit(child))
		case role == "value":
			bind(n, e.Element(e.visit(child)))
		case role != "name":
			e.visit(child)
		case n.Kind() == "instanceof_expression":
			bind(n, facts.Unknown)
		}
	}
}

func (e *extractor) lambda(n syntax.Node) {
	e.EnterFunction()
	defer e.Leave()
	switch parameters := n.Field("parameters"); parameters.Kind() {
	case "identifier":
		e.bind(parameters, facts.Unknown)
	case "inferred_parameters":
		for name := range parameters.Children() {
			e.bind(name, facts.Unknown)
		}
	default:
		e.visit(parameters)
	}
	e.visit(n.Field("body"))
}
