package typescript

import (
	"repoatlas/plugins/ast/internal/facts"
	"repoatlas/plugins/ast/internal/syntax"
)

// A classBody is the class that is being visited.
type classBody struct {
	declared, instance, base facts.Ref
	constructing             bool
	// assigned holds what the constructor gives to `this`. A declared member of the name prevails.
	assigned []facts.Member
}

func (e *extractor) classExpression(n syntax.Node, declared facts.Ref) facts.Ref {
	e.EnterBlock()
	defer e.Leave()
	if name := n.Field("name"); name.Exists() {
		if declared == facts.Unknown {
			declared = e.Declare(facts.Site{Whole: n, Name: name, Body: n.Field("body")}, facts.Declaration{Kind: facts.Class, Local: true})
		}
		e.Hoist(name, declared)
	}
	e.classDefinition(n, declared)
	return e.Copy(declared)
}

func (e *extractor) classDefinition(n syntax.Node, declared facts.Ref) {
	outer, outerThis := e.class, e.this
	class := &classBody{declared: declared, instance: e.Copy(declared)}
	e.EnterBlock()
	for part := range n.Children() {
		switch {
		case part.Kind() == "type_parameters":
			e.typeParameters(part)
		case part.Kind() == "class_heritage":
			class.base = e.heritage(part)
			e.Inherit(declared, class.base)
		case part.Kind() == "class_body":
			e.class, e.this = class, class.instance
			e.members(part, declared)
		case part.Role() != "name":
			e.visit(part)
		}
	}
	for _, field := range class.assigned {
		e.Attach(declared, field.Name, field.Value)
	}
	e.Leave()
	e.class, e.this = outer, outerThis
}

func (e *extractor) heritage(n syntax.Node) (base facts.Ref) {
	for clause := range n.Children() {
		if value := e.visit(clause); clause.Kind() != "implements_clause" {
			base = e.Copy(value)
		}
	}
	return base
}

// members visits the body of a class, an interface or an object type.
func (e *extractor) members(body syntax.Node, owner facts.Ref) {
	whole := *e.Declaration(owner)
	for n := range body.Children() {
		described := facts.Declaration{Kind: facts.Method, Container: whole.Name, Local: whole.Local, Exported: whole.Exported && isPublic(n)}
		switch n.Kind() {
		case "method_definition", "method_signature", "abstract_method_signature":
			e.method(n, owner, described)
		case "public_field_definition", "field_definition", "property_signature":
			e.field(n, owner, described)
		default:
			e.visit(n)
		}
	}
}

func isPublic(member syntax.Node) bool {
	return !member.Child("accessibility_modifier").Is("private") && !member.Child("private_property_identifier").Exists()
}

func (e *extractor) method(n syntax.Node, owner facts.Ref, described facts.Declaration) {
	site := facts.Site{Whole: n, Name: n.Field("name"), Body: n.Field("body")}
	this, inClass := e.Copy(owner), n.Parent().Kind() == "class_body" && e.class != nil
	if inClass {
		class := e.class
		this, class.constructing = class.instance, site.Name.Is("constructor")
		defer func() { class.constructing = false }()
	}
	if described.Name = e.keyText(site.Name); owner == facts.Unknown || described.Name == "" {
		e.function(n, this, facts.Unknown)
		return
	}
	declared, isNew := e.declareFunction(site, described)
	if isNew {
		e.Attach(owner, described.Name, declared)
	}
	e.defineFunction(declared, n, this)
	if n.HasToken("get") {
		e.Define(declared, e.Result(e.Declaration(declared).Value))
	}
}

func (e *extractor) field(n syntax.Node, owner facts.Ref, described facts.Declaration) {
	name, initial, annotation := orElse(n.Field("name"), n.Field("property")), n.Field("value"), n.Field("type")
	for child := range n.Children() {
		if child.Role() == "decorator" || child.Kind() == syntax.Error {
			e.visit(child)
		}
	}
	described.Name = e.keyText(name)
	stated := e.typeOf(annotation)
	if owner != facts.Unknown && described.Name != "" && (isFunction(unwrapped(initial)) || annotation.First().Kind() == "function_type") {
		declared := e.declareValue(n, name, initial, described)
		e.Define(declared, firstKnown(e.Declaration(declared).Value, stated))
		e.Attach(owner, described.Name, declared)
	} else if value := firstKnown(stated, e.Copy(e.visit(initial))); value != facts.Unknown {
		e.Attach(owner, described.Name, value)
	}
}

// function visits anything with parameters, and returns it as a value. The first parameter is
// given argument, unless it states its type.
func (e *extractor) function(n syntax.Node, this, argument facts.Ref) facts.Ref {
	outerThis := e.this
	e.this = this
	e.EnterFunction()
	var result facts.Ref
	for part := range n.Children() {
		switch part.Role() {
		case "name":
		case "type_parameters":
			e.typeParameters(part)
		case "parameter":
			e.Hoist(part, argument)
		case "parameters":
			for parameter := range part.Children() {
				e.parameter(parameter, argument)
				argument = facts.Unknown
			}
		case "return_type":
			result = e.typeOf(part)
		case "body":
			result = firstKnown(result, e.functionBody(part))
		default:
			e.visit(part)
		}
	}
	if name := n.Field("name"); isFunction(n) && name.Exists() && !isDeclaredValue(n, name) {
		e.Hoist(name, facts.Unknown)
	}
	e.Leave()
	e.this = outerThis
	return e.Returning(result)
}

// isDeclaredValue reports whether a function expression's own name also means it outside.
func isDeclaredValue(function, name syntax.Node) bool {
	parent := function.Parent()
	return parent.Kind() == "export_statement" || parent.Field("left").Is("module.exports") || parent.Field("name").Is(string(name.Bytes()))
}

// functionBody returns what the function gives, if its last statement says so.
func (e *extractor) functionBody(body syntax.Node) (result facts.Ref) {
	if body.Kind() != "statement_block" {
		return e.Copy(e.visit(body))
	}
	for statement := range body.Children() {
		if value := e.visit(statement); statement.Kind() == "return_statement" {
			result = e.Copy(value)
		}
	}
	return result
}

func (e *extractor) parameter(n syntax.Node, argument facts.Ref) {
	if n.Kind() != "required_parameter" && n.Kind() != "optional_parameter" {
		e.pattern(n, argument, e.Hoist)
		return
	}
	var target syntax.Node
	value := argument
	for part := range n.Children() {
		switch part.Role() {
		case "pattern", "name":
			target = part
		case "type":
			value = e.typeOf(part)
		case "value":
			value = firstKnown(value, e.Copy(e.visit(part)))
		default:
			e.visit(part)
		}
	}
	if target.Kind() == "this" {
		e.this = value
		return
	}
	e.pattern(target, value, e.Hoist)
	if e.class != nil && e.class.constructing && (n.Child("accessibility_modifier").Exists() || n.HasToken("readonly")) {
		e.Attach(e.class.declared, e.Text(target), value)
	}
}
