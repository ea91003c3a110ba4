package golang

import (
	"repoatlas/plugins/ast/internal/facts"
	"repoatlas/plugins/ast/internal/language"
	"repoatlas/plugins/ast/internal/syntax"
)

// visit records what is under n, and returns what n means if it is an expression or a type.
func (e *extractor) visit(n syntax.Node) facts.Ref {
	switch n.Kind() {
	case "identifier", "type_identifier", "selector_expression", "qualified_type":
		return e.name(n, facts.Mentioned)
	case "interpreted_string_literal", "raw_string_literal", "int_literal":
		return facts.Foreign
	case "call_expression":
		return e.call(n)
	case "pointer_type", "parenthesized_type", "parenthesized_expression", "generic_type", "type_elem",
		"type_constraint", "slice_expression", "literal_element", "type_instantiation_expression":
		return e.visitChildren(n)
	case "unary_expression":
		if n.Field("operator").Kind() == "<-" {
			return e.Element(e.visitChildren(n))
		}
		return e.visitChildren(n)
	case "index_expression":
		return e.Element(e.visitChildren(n))
	case "slice_type", "array_type", "implicit_length_array_type", "map_type", "channel_type":
		var element facts.Ref
		for child := range n.Children() {
			element = e.visit(child)
		}
		return e.Collection(element)
	case "type_assertion_expression":
		e.visit(n.Field("operand"))
		return e.Copy(e.visit(n.Field("type")))
	case "type_conversion_expression":
		return e.conversion(n)
	case "composite_literal":
		value := e.Copy(e.visit(n.Field("type")))
		e.literal(n.Field("body"), n.Field("type"))
		return value
	case "func_literal", "function_type":
		return e.signatureAndBody(n)
	case "struct_type":
		e.fields(n, facts.Unknown)
	case "interface_type":
		e.interfaceElements(n, facts.Unknown)
	default:
		e.statement(n)
	}
	return facts.Unknown
}

func (e *extractor) statement(n syntax.Node) {
	switch n.Kind() {
	case "package_clause":
		e.packageClause(n.First())
	case "import_spec":
		e.importSpec(n.Field("name"), n.Field("path"))
	case "function_declaration":
		e.function(n)
	case "method_declaration":
		e.method(n)
	case "type_spec", "type_alias":
		e.typeSpec(n)
	case "var_spec":
		e.valueSpec(n, facts.Variable)
	case "const_spec":
		e.valueSpec(n, facts.Constant)
	case "short_var_declaration":
		e.assign(n, e.values(n.Field("right")))
	case "receive_statement":
		e.assign(n, []facts.Ref{e.visit(n.Field("right"))})
	case "range_clause":
		e.assign(n, []facts.Ref{facts.Unknown, e.Element(e.visit(n.Field("right")))})
	case "type_switch_statement":
		e.typeSwitch(n)
	case "block", "if_statement", "for_statement", "expression_switch_statement", "expression_case", "default_case", "communication_case":
		e.EnterBlock()
		e.visitChildren(n)
		e.Leave()
	case syntax.Error:
		e.salvage(n)
	default:
		e.visitChildren(n)
	}
}

func (e *extractor) visitChildren(n syntax.Node) facts.Ref { return language.VisitChildren(n, e.visit) }

func (e *extractor) values(list syntax.Node) []facts.Ref {
	var values []facts.Ref
	for child := range list.Children() {
		values = append(values, e.visit(child))
	}
	return values
}

func (e *extractor) name(n syntax.Node, kind facts.UseKind) facts.Ref {
	switch n.Kind() {
	case "identifier", "type_identifier":
		return e.Use(e.Name(n), n, kind)
	case "selector_expression":
		field := n.Field("field")
		return e.Use(e.Member(e.visit(n.Field("operand")), field), field, kind)
	case "qualified_type":
		name := n.Field("name")
		return e.Use(e.Member(e.Name(n.Field("package")), name), name, kind)
	}
	return e.visit(n)
}

func (e *extractor) call(n syntax.Node) facts.Ref {
	callee := n.Field("function")
	if callee.Is("new") || callee.Is("make") {
		return e.Copy(e.visitChildren(n.Field("arguments")))
	}
	if callee.Kind() == "index_expression" { // f[T](x), as far as can be told
		e.visit(callee.Field("index"))
		callee = callee.Field("operand")
	}
	function := e.name(callee, facts.Called)
	e.visit(n.Field("type_arguments"))
	first := e.visitChildren(n.Field("arguments"))
	if callee.Is("append") {
		return first
	}
	return e.Result(function)
}

// conversion also handles f[T](x), which the grammar takes for one.
func (e *extractor) conversion(n syntax.Node) facts.Ref {
	defer e.visit(n.Field("operand"))
	target := n.Field("type")
	if target.Kind() != "generic_type" {
		return e.Copy(e.visit(target))
	}
	e.visit(target.Field("type_arguments"))
	return e.Result(e.name(target.Field("type"), facts.Called))
}

// literal visits the braces of a composite literal. A bare key names a field, except in a map or list.
func (e *extractor) literal(body, literalType syntax.Node) {
	elementType := literalType.Field("element")
	if literalType.Kind() == "map_type" {
		elementType = literalType.Field("value")
	}
	for element := range body.Children() {
		if element.Kind() == "keyed_element" {
			key := element.First()
			if key.First().Kind() != "identifier" || elementType.Exists() {
				e.literalElement(key, literalType.Field("key"))
			}
			for element = key.Next(); element.IsToken(); {
				element = element.Next()
			}
		}
		e.literalElement(element, elementType)
	}
}

func (e *extractor) literalElement(element, elementType syntax.Node) {
	if inner := element.First(); inner.Kind() == "literal_value" {
		e.literal(inner, elementType)
	} else {
		e.visit(element)
	}
}

// assign binds the names on the left of `:=`.
func (e *extractor) assign(n syntax.Node, values []facts.Ref) {
	if !n.HasToken(":=") {
		e.visit(n.Field("left"))
		return
	}
	for name := range n.Field("left").Children() {
		value := facts.Unknown
		if len(values) > 0 {
			value, values = values[0], values[1:]
		}
		e.Bind(name, e.Copy(value))
	}
}

func (e *extractor) typeSwitch(n syntax.Node) {
	e.EnterBlock()
	defer e.Leave()
	e.visit(n.Field("initializer"))
	alias, subject := n.Field("alias").First(), e.visit(n.Field("value"))
	for clause := range n.Children() {
		if clause.Kind() != "type_case" && clause.Kind() != "default_case" {
			continue
		}
		e.EnterBlock()
		value, types := subject, 0
		for child := range clause.Children() {
			if child.Role() == "type" {
				value = e.visit(child)
				types++
			}
		}
		if types > 1 {
			value = subject
		}
		e.Bind(alias, e.Copy(value))
		for child := range clause.Children() {
			if child.Role() != "type" {
				e.visit(child)
			}
		}
		e.Leave()
	}
}
