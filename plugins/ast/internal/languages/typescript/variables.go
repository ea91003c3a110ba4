package typescript

import (
	"slices"

	"repoatlas/plugins/ast/internal/facts"
	"repoatlas/plugins/ast/internal/syntax"
)

// unwrapped looks through what does not change a value.
func unwrapped(n syntax.Node) syntax.Node {
	for {
		switch n.Kind() {
		case "parenthesized_expression", "await_expression", "as_expression", "satisfies_expression", "non_null_expression":
			n = n.First()
		default:
			return n
		}
	}
}

func isFunction(n syntax.Node) bool {
	kind := n.Kind()
	return kind == "arrow_function" || kind == "function_expression" || kind == "generator_function"
}

func (e *extractor) variables(n syntax.Node, at placement) {
	kind := facts.Variable
	if n.HasToken("const") {
		kind = facts.Constant
	}
	hoist := e.Hoist
	if n.Kind() == "variable_declaration" {
		hoist = e.HoistToFunction
	}
	alone := n.First().Next().Kind() != "variable_declarator"
	for declarator := range n.Children() {
		if declarator.Kind() != "variable_declarator" {
			e.visit(declarator)
			continue
		}
		whole := declarator
		if alone {
			whole = at.whole
		}
		e.variable(declarator, whole, kind, at, hoist)
	}
}

func (e *extractor) variable(declarator, whole syntax.Node, kind facts.Kind, at placement, hoist func(syntax.Node, facts.Ref)) {
	name, initial := declarator.Field("name"), declarator.Field("value")
	inner, stated := unwrapped(initial), e.typeOf(declarator.Field("type"))
	simple, topLevel := name.Kind() == "identifier", e.atModuleLevel(at.whole)
	defer e.visit(declarator.Child(syntax.Error))

	switch {
	case !at.exported && (isImport(inner) || !simple && inner.Kind() == "identifier" || isExports(inner.Field("left"))):
		value := e.visit(initial)
		if simple {
			hoist(name, e.Use(value, name, facts.Listed))
		} else {
			e.pattern(name, value, hoist)
		}
	case !topLevel && name.Kind() == "array_pattern" && inner.Field("function").Is("Promise.all"):
		e.pairwise(name, inner.Field("arguments").First(), hoist)
	case simple && (topLevel || isFunction(inner) || inner.Kind() == "class"):
		declared := e.declareValue(whole, name, initial, e.describe(kind, at))
		if stated != facts.Unknown && !isFunction(inner) {
			e.Define(declared, stated)
		}
		if topLevel {
			e.bind(name, declared, at)
		} else {
			hoist(name, declared)
		}
	case topLevel:
		e.pattern(name, firstKnown(stated, e.visit(initial)), func(name syntax.Node, value facts.Ref) {
			described := e.describe(kind, at)
			described.Value = value
			e.bind(name, e.Declare(facts.Site{Whole: whole, Name: name}, described), at)
		})
	default:
		e.pattern(name, e.Copy(firstKnown(stated, e.visit(initial))), hoist)
	}
}

// pairwise binds `[a, b] = await Promise.all([x, y])`.
func (e *extractor) pairwise(pattern, list syntax.Node, bind func(syntax.Node, facts.Ref)) {
	targets, items := slices.Collect(pattern.Children()), slices.Collect(list.Children())
	if list.Kind() != "array" || len(targets) != len(items) || list.Child("spread_element").Exists() {
		e.pattern(pattern, e.Copy(e.visit(list)), bind)
		return
	}
	for i, item := range items {
		e.pattern(targets[i], e.Copy(e.visit(item)), bind)
	}
}

func firstKnown(a, b facts.Ref) facts.Ref {
	if a != facts.Unknown {
		return a
	}
	return b
}

// declareValue declares a name for a value, as a function or class if it is one, and visits the value.
func (e *extractor) declareValue(whole, name, value syntax.Node, described facts.Declaration) facts.Ref {
	inner, site := unwrapped(value), facts.Site{Whole: whole, Name: name}
	switch {
	case isFunction(inner):
		if site.Body = inner.Field("body"); described.Kind != facts.Method {
			described.Kind = facts.Function
		}
	case inner.Kind() == "class":
		site.Body, described.Kind = inner.Field("body"), facts.Class
	case inner.Kind() == "call_expression" || inner.Kind() == "new_expression":
		if arguments := inner.Field("arguments"); arguments.End()-arguments.Start() > shortValueBytes {
			site.Body = arguments
		}
	case value.End()-value.Start() > shortValueBytes:
		site.Body = value
	}
	declared := e.Declare(site, described)
	e.Define(declared, e.visitAs(value, declared))
	return declared
}

// shortValueBytes is the most that a value may take to count as part of a signature.
const shortValueBytes = 60

// visitAs is visit for the value of a declaration, which gets the members of an object or class.
func (e *extractor) visitAs(n syntax.Node, declared facts.Ref) facts.Ref {
	switch n.Kind() {
	case "object":
		e.object(n, declared)
	case "class":
		e.classExpression(n, declared)
	case "parenthesized_expression", "as_expression", "satisfies_expression":
		value := e.visitAs(n.First(), declared)
		for child := range n.Children() {
			if child != n.First() {
				if stated := e.typeOf(child); n.Kind() == "as_expression" {
					value = firstKnown(stated, value)
				}
			}
		}
		return value
	default:
		return e.visit(n)
	}
	return facts.Unknown
}

// pattern binds each name in a destructuring of value.
func (e *extractor) pattern(n syntax.Node, value facts.Ref, bind func(syntax.Node, facts.Ref)) {
	switch n.Kind() {
	case "identifier", "shorthand_property_identifier_pattern":
		bind(n, value)
	case "assignment_pattern":
		e.pattern(n.Field("left"), firstKnown(value, e.Copy(e.visit(n.Field("right")))), bind)
	case "rest_pattern":
		e.pattern(n.First(), value, bind)
	case "array_pattern":
		for element := range n.Children() {
			e.pattern(element, e.Element(value), bind)
		}
	case "object_pattern":
		for property := range n.Children() {
			e.propertyPattern(property, value, bind)
		}
	default:
		e.visit(n)
	}
}

func (e *extractor) propertyPattern(n syntax.Node, object facts.Ref, bind func(syntax.Node, facts.Ref)) {
	key, target := n, n
	switch n.Kind() {
	case "pair_pattern":
		key, target = n.Field("key"), n.Field("value")
	case "object_assignment_pattern":
		key, target = n.Field("left"), n.Field("left")
		e.visit(n.Field("right"))
	case "rest_pattern":
		e.pattern(n, e.Copy(object), bind)
		return
	}
	value := facts.Unknown
	if name := e.keyText(key); name != "" && object != facts.Unknown {
		value = e.Use(e.MemberNamed(object, name), key, facts.Listed)
	}
	e.pattern(target, value, bind)
}

// object visits an object literal. If it has an owner, its properties become the owner's members.
func (e *extractor) object(n syntax.Node, owner facts.Ref) {
	member := facts.Declaration{Kind: facts.Method, Container: e.Declaration(owner).Name, Exported: e.Declaration(owner).Exported}
	nameKind := facts.Mentioned
	if owner == facts.ThisModule {
		member.Kind, nameKind = facts.Function, facts.Listed
	}
	for property := range n.Children() {
		switch property.Kind() {
		case "method_definition":
			e.method(property, owner, member)
		case "pair":
			key, value := property.Field("key"), property.Field("value")
			if member.Name = e.keyText(key); owner != facts.Unknown && member.Name != "" && isFunction(value) {
				e.Attach(owner, member.Name, e.declareValue(property, key, value, member))
			} else if meaning := e.visit(value); meaning > facts.Foreign {
				e.Attach(owner, member.Name, meaning)
			}
		case "shorthand_property_identifier":
			e.Attach(owner, e.Text(property), e.Use(e.Name(property), property, nameKind))
		case "spread_element":
			e.Inherit(owner, e.visitChildren(property))
		default:
			e.visit(property)
		}
	}
}

func (e *extractor) assignment(n syntax.Node) facts.Ref {
	left, right := n.Field("left"), n.Field("right")
	if !e.InFunction() && e.commonJSExport(n, left, right) {
		if left.Is("module.exports") {
			return facts.ThisModule
		}
		return facts.Unknown
	}
	object, property := left.Field("object"), left.Field("property")
	if e.AtTop() && property.Exists() && isFunction(right) {
		if object.Field("property").Is("prototype") {
			object = object.Field("object")
		}
		if object.Kind() == "identifier" {
			owner := e.visit(object)
			declared := e.Declare(facts.Site{Whole: n, Name: property, Body: right.Field("body")}, facts.Declaration{Kind: facts.Method, Container: e.Text(object)})
			e.Attach(owner, e.Text(property), declared)
			e.Define(declared, e.function(right, e.Copy(owner), facts.Unknown))
			return facts.Unknown
		}
	}
	e.visit(left)
	value := e.visit(right)
	if object.Kind() == "this" && e.class != nil && e.class.constructing && e.this == e.class.instance && value != facts.Unknown {
		e.class.assigned = append(e.class.assigned, facts.Member{Name: e.Text(property), Value: e.Copy(value)})
	}
	return value
}
