package typescript

import (
	"repoatlas/plugins/ast/internal/facts"
	"repoatlas/plugins/ast/internal/language"
	"repoatlas/plugins/ast/internal/syntax"
)

// visit records what is under n, and returns what n means if it is an expression or a type.
func (e *extractor) visit(n syntax.Node) facts.Ref {
	switch n.Kind() {
	case "", "property_identifier", "statement_identifier":
	case "identifier", "member_expression", "nested_identifier", "shorthand_property_identifier":
		return e.name(n, facts.Mentioned)
	case "string", "number", "regex", "true", "false":
		return facts.Foreign
	case "template_string":
		e.visitChildren(n)
		return facts.Foreign
	case "this":
		return e.this
	case "super":
		if e.class != nil {
			return e.class.base
		}
	case "call_expression":
		return e.call(n)
	case "new_expression":
		return e.construction(n)
	case "await_expression", "non_null_expression", "return_statement", "extends_clause", "instantiation_expression":
		return e.visitChildren(n)
	case "parenthesized_expression", "as_expression", "satisfies_expression":
		return e.visitAs(n, facts.Unknown)
	case "subscript_expression":
		return e.subscript(n)
	case "array":
		e.visitChildren(n)
		return e.Collection(facts.Unknown)
	case "object":
		e.object(n, facts.Unknown)
	case "assignment_expression":
		return e.assignment(n)
	case "arrow_function":
		return e.function(n, e.this, facts.Unknown)
	case "function_expression", "generator_function":
		return e.function(n, facts.Unknown, facts.Unknown)
	case "class":
		return e.classExpression(n, facts.Unknown)
	case "jsx_opening_element", "jsx_self_closing_element":
		e.element(n)
	default:
		return e.statement(n)
	}
	return facts.Unknown
}

func (e *extractor) statement(n syntax.Node) facts.Ref {
	switch n.Kind() {
	case "import_statement":
		e.importStatement(n)
	case "export_statement":
		e.exportStatement(n)
	case "function_declaration", "generator_function_declaration", "function_signature", "class_declaration",
		"abstract_class_declaration", "lexical_declaration", "variable_declaration", "enum_declaration",
		"interface_declaration", "type_alias_declaration", "module", "import_alias", "ambient_declaration":
		e.declaration(n, placement{whole: n})
	case "internal_module": // which the grammar takes for an expression
		e.declaration(n, placement{whole: n.Parent()})
	case "if_statement":
		if condition := n.Field("condition").First(); e.AtTop() && (condition.Is("require.main === module") || condition.Is("import.meta.main")) {
			e.MarkMain(n)
		}
		e.visitChildren(n)
	case "statement_block", "for_statement", "switch_body":
		e.EnterBlock()
		e.visitChildren(n)
		e.Leave()
	case "for_in_statement":
		e.loop(n)
	case "catch_clause":
		e.EnterBlock()
		e.pattern(n.Field("parameter"), facts.Unknown, e.Hoist)
		e.visit(n.Field("body"))
		e.Leave()
	case syntax.Error:
		e.salvage(n)
	default:
		return e.visitType(n)
	}
	return facts.Unknown
}

func (e *extractor) visitChildren(n syntax.Node) facts.Ref { return language.VisitChildren(n, e.visit) }

func (e *extractor) name(n syntax.Node, kind facts.UseKind) facts.Ref {
	switch n.Kind() {
	case "identifier", "shorthand_property_identifier":
		if isExports(n) && (e.commonJS || !e.InFunction()) {
			return facts.ThisModule
		}
		if module, isImportType := e.rewrittenImport(n); isImportType {
			return module
		}
		return e.Use(e.Name(n), n, kind)
	case "member_expression", "nested_identifier":
		value, _ := e.member(n, kind)
		return value
	case "non_null_expression":
		return e.name(n.First(), kind)
	}
	return e.visit(n)
}

func (e *extractor) member(n syntax.Node, kind facts.UseKind) (value, object facts.Ref) {
	if n.Is("module.exports") {
		return facts.ThisModule, facts.Unknown
	}
	var property syntax.Node
	for child := range n.Children() {
		if !property.Exists() {
			object = e.visit(child)
		} else if child.Kind() == syntax.Error {
			e.visit(child)
		}
		property = child
	}
	if property.Is("prototype") {
		return e.Copy(object), object
	}
	return e.Use(e.Member(object, property), property, kind), object
}

func (e *extractor) subscript(n syntax.Node) facts.Ref {
	object, index := e.visit(n.Field("object")), n.Field("index")
	if name, isLiteral := literalText(index); isLiteral && name != "" {
		kind := facts.Mentioned
		if n.Role() == "function" {
			kind = facts.Called
		}
		return e.Use(e.MemberNamed(object, name), index, kind)
	}
	e.visit(index)
	return e.Element(object)
}

// iterators are the methods of an array that hand each element to a callback.
var iterators = language.Words("forEach map flatMap filter find findLast findIndex some every")

func (e *extractor) call(n syntax.Node) facts.Ref {
	callee, arguments := n.Field("function"), n.Field("arguments")
	if isLoader(callee) {
		return e.load(callee, arguments)
	}
	var function, argument facts.Ref
	switch callee.Kind() {
	case "member_expression":
		var receiver facts.Ref
		function, receiver = e.member(callee, facts.Called)
		if method := callee.Field("property"); method.Is("then") {
			argument = e.Copy(receiver)
		} else if receiver != facts.Unknown && iterators[string(method.Bytes())] {
			argument = e.Element(receiver)
		}
	case "await_expression": // the grammar's reading of `await f<T>()`
		function = e.name(callee.First(), facts.Called)
	default:
		function = e.name(callee, facts.Called)
	}
	for part := range n.Children() {
		if part != callee && part != arguments {
			e.visit(part)
		}
	}
	for given := range arguments.Children() {
		if given.Kind() == "arrow_function" {
			e.function(given, e.this, argument)
		} else {
			e.visit(given)
		}
		argument = facts.Unknown
	}
	return e.Result(function)
}

func (e *extractor) construction(n syntax.Node) (instance facts.Ref) {
	for part := range n.Children() {
		if part.Role() == "constructor" {
			instance = e.Copy(e.name(part, facts.Called))
		} else {
			e.visit(part)
		}
	}
	return instance
}

// element counts a JSX element as a call of its component.
func (e *extractor) element(n syntax.Node) {
	for part := range n.Children() {
		if part.Role() != "name" {
			e.visit(part)
		} else if text := part.Bytes(); part.Kind() != "identifier" || len(text) > 0 && (text[0] < 'a' || text[0] > 'z') {
			e.name(part, facts.Called)
		}
	}
}

func (e *extractor) loop(n syntax.Node) {
	element := e.Element(e.visit(n.Field("right")))
	if !n.HasToken("of") {
		element = facts.Foreign
	}
	e.EnterBlock()
	defer e.Leave()
	if n.Field("kind").Exists() {
		e.pattern(n.Field("left"), element, e.Hoist)
	} else {
		e.visit(n.Field("left"))
	}
	e.visit(n.Field("body"))
}
