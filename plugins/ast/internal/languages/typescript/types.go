package typescript

import (
	"repoatlas/plugins/ast/internal/facts"
	"repoatlas/plugins/ast/internal/syntax"
)

// typeOf visits a type, and returns a value of it.
func (e *extractor) typeOf(n syntax.Node) facts.Ref {
	outer := e.inType
	e.inType = true
	value := e.Copy(e.visit(n))
	e.inType = outer
	return value
}

func (e *extractor) visitType(n syntax.Node) facts.Ref {
	switch n.Kind() {
	case "type_identifier":
		return e.Use(e.AsType(e.Name(n)), n, facts.Mentioned)
	case "nested_type_identifier":
		name := n.Field("name")
		return e.Use(e.AsType(e.Member(e.visit(n.Field("module")), name)), name, facts.Mentioned)
	case "predefined_type":
		if n.Is("string") || n.Is("number") || n.Is("boolean") {
			return facts.Foreign
		}
	case "this_type":
		return e.this
	case "type_annotation", "parenthesized_type", "readonly_type", "type_query", "constraint":
		return e.typeOfFirst(n)
	case "type_arguments":
		e.typeOfFirst(n)
	case "generic_type":
		return e.generic(n)
	case "array_type":
		return e.Collection(e.typeOfFirst(n))
	case "union_type":
		return e.union(n)
	case "object_type":
		e.members(n, facts.Unknown)
	case "function_type", "constructor_type", "call_signature", "construct_signature":
		return e.function(n, e.this, facts.Unknown)
	case "index_signature", "conditional_type":
		e.EnterBlock()
		e.Hoist(n.Field("name"), facts.Unknown)
		e.visitChildren(n)
		e.Leave()
	case "mapped_type_clause", "infer_type":
		e.Hoist(n.First(), facts.Unknown)
		e.visitChildren(n)
	case "required_parameter", "optional_parameter": // a labelled element of a tuple
		e.typeOf(n.Field("type"))
	default:
		e.visitChildren(n)
	}
	return facts.Unknown
}

func (e *extractor) typeOfFirst(n syntax.Node) (first facts.Ref) {
	for child := range n.Children() {
		if value := e.typeOf(child); child == n.First() {
			first = value
		}
	}
	return first
}

func (e *extractor) generic(n syntax.Node) facts.Ref {
	name := n.Field("name")
	base := e.visit(name)
	var first, last facts.Ref
	for argument := range n.Field("type_arguments").Children() {
		if last = e.typeOf(argument); argument == argument.Parent().First() {
			first = last
		}
	}
	switch string(name.Bytes()) {
	case "Promise", "PromiseLike", "Awaited", "Readonly", "Partial", "Required", "NonNullable", "Pick", "Omit", "InstanceType":
		return first
	case "Array", "ReadonlyArray", "Set", "ReadonlySet", "Iterable", "AsyncIterable", "Record":
		return e.Collection(last)
	case "ReturnType":
		return e.Result(first)
	}
	return base
}

// union is evident only if it has one alternative apart from null and undefined.
func (e *extractor) union(n syntax.Node) (value facts.Ref) {
	count := 0
	for alternative := range n.Children() {
		if !alternative.Is("null") && !alternative.Is("undefined") && !alternative.Is("void") && !alternative.Is("false") {
			value = e.visit(alternative)
			count++
		}
	}
	if count != 1 {
		return facts.Unknown
	}
	return value
}

func (e *extractor) typeParameters(list syntax.Node) {
	for parameter := range list.Children() {
		e.Hoist(parameter.Field("name"), e.typeOf(parameter.Field("constraint")))
		e.typeOf(parameter.Field("value"))
	}
}

// typeDefinition gives a declared type the members of its definition.
func (e *extractor) typeDefinition(n syntax.Node, declared facts.Ref) {
	outer, outerThis := e.inType, e.this
	e.inType, e.this = true, e.Copy(declared)
	switch n.Kind() {
	case "interface_body", "object_type":
		e.members(n, declared)
	case "intersection_type":
		for part := range n.Children() {
			e.typeDefinition(part, declared)
		}
	default:
		if value := e.typeOf(n); n.Parent().Kind() == "intersection_type" {
			e.Inherit(declared, value)
		} else {
			e.Define(declared, value)
		}
	}
	e.inType, e.this = outer, outerThis
}
