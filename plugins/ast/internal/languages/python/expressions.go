package python

import (
	"bytes"
	"regexp"

	"repoatlas/plugins/ast/internal/facts"
	"repoatlas/plugins/ast/internal/language"
	"repoatlas/plugins/ast/internal/syntax"
)

// visit records what is under n, and returns what n means if it is an expression.
func (e *extractor) visit(n syntax.Node) facts.Ref {
	switch n.Kind() {
	case "identifier", "attribute":
		return e.name(n, facts.Mentioned)
	case "string", "concatenated_string", "integer", "float":
		e.visitChildren(n)
		return facts.Foreign
	case "list", "dictionary", "set", "tuple":
		e.visitChildren(n)
		return e.Collection(facts.Unknown)
	case "call":
		return e.call(n)
	case "await", "parenthesized_expression":
		return e.visitChildren(n)
	case "subscript":
		return e.Element(e.visitChildren(n))
	case "keyword_argument":
		e.visit(n.Field("value"))
	case "assignment":
		return e.assignment(n)
	case "named_expression":
		value := e.Copy(e.visit(n.Field("value")))
		e.target(n.Field("name"), value)
		return value
	case "as_pattern":
		e.target(n.Field("alias"), e.Copy(e.visit(n.First())))
	case "lambda":
		return e.function(n, false)
	case "list_comprehension", "set_comprehension", "dictionary_comprehension", "generator_expression":
		e.comprehension(n)
		return e.Collection(facts.Unknown)
	default:
		e.statement(n)
	}
	return facts.Unknown
}

func (e *extractor) statement(n syntax.Node) {
	switch n.Kind() {
	case "import_statement":
		e.importStatement(n)
	case "import_from_statement":
		e.importFrom(n)
	case "future_import_statement":
	case "function_definition", "class_definition":
		e.definition(n, n)
	case "decorated_definition":
		for part := range n.Children() {
			if part.Role() == "definition" {
				e.definition(part, n)
			} else {
				e.visit(part)
			}
		}
	case "decorator":
		e.name(n.First(), facts.Called)
	case "type_alias_statement":
		if name := n.First().First(); name.Kind() == "identifier" {
			e.Define(e.declare(facts.Site{Whole: n, Name: name}, facts.Type), e.annotation(n.First().Next().Next()))
		}
	case "if_statement":
		e.conditional(n)
	case "for_statement", "for_in_clause":
		e.target(n.Field("left"), e.Element(e.visit(n.Field("right"))))
		e.visit(n.Field("body"))
		e.visit(n.Field("alternative"))
	case "global_statement", "nonlocal_statement":
		if e.notLocal == nil {
			e.notLocal = map[string]bool{}
		}
		for name := range n.Children() {
			e.notLocal[e.Text(name)] = true
		}
	case "dotted_name": // in a `case`
		e.casePattern(n)
	case syntax.Error:
		e.salvage(n)
	default:
		e.visitChildren(n)
	}
}

func (e *extractor) visitChildren(n syntax.Node) facts.Ref { return language.VisitChildren(n, e.visit) }

func (e *extractor) name(n syntax.Node, kind facts.UseKind) facts.Ref {
	switch n.Kind() {
	case "identifier":
		return e.Use(e.Name(n), n, kind)
	case "attribute":
		attribute := n.Field("attribute")
		return e.Use(e.Member(e.visit(n.Field("object")), attribute), attribute, kind)
	}
	return e.visit(n)
}

func (e *extractor) call(n syntax.Node) facts.Ref {
	callee, arguments := n.Field("function"), n.Field("arguments")
	function := e.name(callee, facts.Called)
	e.visit(arguments)
	switch {
	case callee.Is("super") && e.method != nil:
		return e.method.bases
	case callee.Is("cls") && e.method != nil:
		return function
	case callee.Is("importlib.import_module") || callee.Is("import_module") || callee.Is("__import__"):
		return e.importByName(callee, arguments)
	}
	return e.Result(function)
}

var mainGuard = regexp.MustCompile(`^\(?(__name__\s*==\s*["']__main__["']|["']__main__["']\s*==\s*__name__)`)

func (e *extractor) conditional(n syntax.Node) {
	condition := n.Field("condition").Bytes()
	if e.AtTop() && mainGuard.Match(condition) {
		e.MarkMain(n)
	}
	outer := e.typeChecking
	checking := bytes.HasSuffix(condition, []byte("TYPE_CHECKING")) && !bytes.ContainsRune(condition, ' ')
	for part := range n.Children() {
		e.typeChecking = outer || checking && part.Role() == "consequence"
		e.visit(part)
	}
	e.typeChecking = outer
}

func (e *extractor) comprehension(n syntax.Node) {
	class := e.class
	e.class = nil
	e.EnterBlock()
	for clause := range n.Children() {
		if clause.Role() != "body" {
			e.visit(clause)
		}
	}
	e.visit(n.Field("body"))
	e.Leave()
	e.class = class
}

// casePattern binds a bare name, which captures; a dotted name or a class is a use.
func (e *extractor) casePattern(n syntax.Node) {
	first := n.First()
	if !first.Next().Exists() && n.Parent().Kind() != "class_pattern" {
		e.target(first, facts.Unknown)
		return
	}
	value := e.name(first, facts.Mentioned)
	for part := first.Next(); part.Exists(); part = part.Next() {
		value = e.Use(e.Member(value, part), part, facts.Mentioned)
	}
}

// annotation visits a type, and returns a value of it.
func (e *extractor) annotation(n syntax.Node) facts.Ref {
	switch n.Kind() {
	case "type":
		return e.annotation(n.First())
	case "string":
		if name := stringContent(n); name.Exists() {
			return e.Copy(e.Use(e.Name(name), name, facts.Mentioned))
		}
		return facts.Unknown
	case "binary_operator", "union_type":
		return e.onlyAlternative(n, syntax.Node{})
	case "subscript":
		return e.generic(n.First(), n)
	case "generic_type":
		return e.generic(n.First(), n.Child("type_parameter"))
	}
	if n.Is("Self") || n.Is("t.Self") || n.Is("typing.Self") {
		if e.class != nil {
			return e.Copy(e.class.declared)
		}
	}
	return e.Copy(e.visit(n))
}

// onlyAlternative returns the one type in list, apart from None and skipped.
func (e *extractor) onlyAlternative(list, skipped syntax.Node) (value facts.Ref) {
	count := 0
	for alternative := range list.Children() {
		if alternative != skipped && !alternative.Is("None") && !alternative.Is("...") {
			value = e.annotation(alternative)
			count++
		}
	}
	if count != 1 {
		return facts.Unknown
	}
	return value
}

func (e *extractor) generic(base, arguments syntax.Node) facts.Ref {
	class, argument := e.Copy(e.visit(base)), e.onlyAlternative(arguments, base)
	switch name := base.Bytes(); string(name[bytes.LastIndexByte(name, '.')+1:]) {
	case "Optional", "Union", "Final", "ClassVar", "Awaitable", "type", "Type":
		return argument
	case "list", "List", "set", "Set", "frozenset", "tuple", "Tuple", "Sequence", "Iterable", "Iterator":
		return e.Collection(argument)
	}
	return class
}
