package rust

import (
	"repoatlas/plugins/ast/internal/facts"
	"repoatlas/plugins/ast/internal/language"
	"repoatlas/plugins/ast/internal/syntax"
)

var (
	// pointers have the methods of what they point to; holders give up what they hold to ? and for.
	pointers = language.Words("Box Rc Arc Pin Cow Ref RefMut MutexGuard")
	holders  = language.Words("Option Result Vec VecDeque HashSet BTreeSet")

	unwrapping = language.Words("unwrap expect unwrap_or unwrap_or_else unwrap_or_default")
	rewrapping = language.Words("iter iter_mut into_iter as_ref as_mut as_deref map_err ok ok_or ok_or_else context with_context")
)

// visit records what is under n, and returns what n means if it is an expression or a type.
func (e *extractor) visit(n syntax.Node) facts.Ref {
	switch n.Kind() {
	case "", "attribute_item", "primitive_type", "lifetime", "label":
	case "identifier", "type_identifier", "self", "scoped_identifier", "scoped_type_identifier":
		return e.named(n, facts.Mentioned)
	case "string_literal", "raw_string_literal", "integer_literal":
		return facts.Foreign
	case "field_expression":
		return e.MemberNamed(e.visit(n.Field("value")), fieldKey(e.name(n.Field("field"))))
	case "call_expression":
		return e.call(n)
	case "macro_invocation":
		e.macroCall(n)
	case "generic_type", "generic_type_with_turbofish":
		return e.generic(n)
	case "reference_type", "pointer_type":
		return e.visit(n.Field("type"))
	case "reference_expression":
		return e.visit(n.Field("value"))
	case "type_cast_expression":
		e.visit(n.Field("value"))
		return e.Copy(e.visit(n.Field("type")))
	case "parenthesized_expression", "unary_expression", "await_expression", "dynamic_type", "abstract_type", "bounded_type",
		"trait_bounds", "bracketed_type", "qualified_type", "generic_function", "struct_expression":
		return e.Copy(e.visitChildren(n))
	case "try_expression", "index_expression":
		return e.Element(e.visitChildren(n))
	case "array_type":
		return e.Collection(e.visitChildren(n))
	case "closure_expression":
		return e.signatureAndBody(n)
	default:
		e.statement(n)
	}
	return facts.Unknown
}

func (e *extractor) statement(n syntax.Node) {
	switch n.Kind() {
	case "block":
		e.EnterBlock()
		e.items(n, owner{})
		e.Leave()
	case "let_declaration", "let_condition":
		value := e.visit(n.Field("value"))
		if stated := n.Field("type"); stated.Exists() {
			value = e.visit(stated)
		}
		e.visit(n.Field("alternative"))
		e.pattern(n.Field("pattern"), value)
	case "if_expression", "while_expression":
		e.EnterBlock()
		e.visit(n.Field("condition"))
		e.visit(n.Field("consequence"))
		e.visit(n.Field("body"))
		e.Leave()
		e.visit(n.Field("alternative"))
	case "for_expression":
		e.EnterBlock()
		e.pattern(n.Field("pattern"), e.Element(e.visit(n.Field("value"))))
		e.visit(n.Field("body"))
		e.Leave()
	case "match_expression":
		e.match(n)
	case "type_binding":
		e.visit(n.Field("type"))
	case syntax.Error:
		e.salvage(n)
	default:
		e.visitChildren(n)
	}
}

// visitChildren returns what the first child means.
func (e *extractor) visitChildren(n syntax.Node) facts.Ref {
	first, isFirst := facts.Unknown, true
	for child := range n.Children() {
		if value := e.visit(child); isFirst && child.Kind() != "lifetime" {
			first, isFirst = value, false
		}
	}
	return first
}

func (e *extractor) named(n syntax.Node, kind facts.UseKind) facts.Ref {
	if n.Kind() == "identifier" && !n.Is("Self") {
		return e.Use(e.Name(n), n, kind)
	}
	names, global := segments(n)
	if len(names) == 0 {
		return facts.Unknown
	}
	return e.path(names, global, kind)
}

func (e *extractor) generic(n syntax.Node) facts.Ref {
	base, argument := e.visit(n.Field("type")), e.visitChildren(n.Field("type_arguments"))
	switch name := e.Text(typeName(n.Field("type"))); {
	case n.Role() == "path":
	case pointers[name] && argument != facts.Unknown:
		return argument
	case holders[name]:
		return e.Collection(argument)
	}
	return base
}

func (e *extractor) call(n syntax.Node) facts.Ref {
	callee := n.Field("function")
	if callee.Kind() == "generic_function" {
		e.visit(callee.Field("type_arguments"))
		callee = callee.Field("function")
	}
	if callee.Kind() == "field_expression" {
		defer e.visitChildren(n.Field("arguments"))
		return e.methodCall(e.visit(callee.Field("value")), callee.Field("field"))
	}
	function, first := e.named(callee, facts.Called), e.visitChildren(n.Field("arguments"))
	switch {
	case callee.Is("Some"), callee.Is("Ok"):
		return e.Collection(first)
	case callee.Is("Box::new"), callee.Is("Arc::new"), callee.Is("Rc::new"), callee.Is("Arc::clone"):
		return first
	case callee.Is("Self"):
		return function
	}
	return e.Result(function)
}

func (e *extractor) methodCall(receiver facts.Ref, name syntax.Node) facts.Ref {
	method := e.Use(e.Member(receiver, name), name, facts.Called)
	switch text := e.Text(name); {
	case text == "clone":
		return receiver
	case unwrapping[text]:
		return e.Element(receiver)
	case rewrapping[text]:
		return e.Collection(e.Element(receiver))
	}
	return e.Result(method)
}

func (e *extractor) match(n syntax.Node) {
	subject := e.visit(n.Field("value"))
	for arm := range n.Field("body").Children() {
		e.EnterBlock()
		e.pattern(arm.Field("pattern"), subject)
		e.visit(arm.Field("value"))
		e.Leave()
	}
}

// pattern binds the variables of a pattern that is matched against value.
func (e *extractor) pattern(n syntax.Node, value facts.Ref) {
	switch n.Kind() {
	case "identifier", "shorthand_field_identifier":
		if isModuleName(e.Text(n)) {
			e.Bind(n, e.Copy(value))
		} else {
			e.visit(n) // a constant or a variant
		}
	case "tuple_struct_pattern", "struct_pattern":
		e.destructure(n, value)
	case "match_pattern", "ref_pattern", "mut_pattern", "reference_pattern", "or_pattern", "captured_pattern",
		"tuple_pattern", "slice_pattern":
		if n.Kind() == "tuple_pattern" || n.Kind() == "slice_pattern" {
			value = facts.Unknown
		}
		for child := range n.Children() {
			if child.Role() == "condition" {
				e.visit(child)
			} else {
				e.pattern(child, value)
			}
		}
	case "self", "self_parameter":
	default:
		e.visit(n)
	}
}

func (e *extractor) destructure(n syntax.Node, value facts.Ref) {
	shape := n.Field("type")
	ref := e.visit(shape)
	first := e.MemberNamed(ref, fieldKey("0"))
	if shape.Is("Some") || shape.Is("Ok") {
		first = e.Element(value)
	}
	for child := range n.Children() {
		switch {
		case child == shape:
		case child.Kind() == "field_pattern":
			name, inner := child.Field("name"), child.Field("pattern")
			if !inner.Exists() {
				inner = name
			}
			e.pattern(inner, e.MemberNamed(ref, fieldKey(e.name(name))))
		default:
			e.pattern(child, first)
			first = facts.Unknown
		}
	}
}
