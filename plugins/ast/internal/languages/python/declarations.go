package python

import (
	"bytes"
	"strings"

	"repoatlas/plugins/ast/internal/facts"
	"repoatlas/plugins/ast/internal/syntax"
)

type extractor struct {
	*facts.Builder
	// class is set directly in a class's body, and method in the functions that stand there.
	class, method *classBody
	// notLocal holds the names that the current function declares global or nonlocal.
	notLocal     map[string]bool
	typeChecking bool
	// declared holds the module's own names. The first definition of a name is the one that is used.
	declared map[string]bool
	// overloaded is the last function, if it was marked @overload.
	overloaded facts.Ref
}

type classBody struct {
	declared, bases facts.Ref
	// self is the name of the current method's first parameter.
	self string
	// assigned holds what the body and the methods assign. A method of the same name prevails.
	assigned []facts.Member
}

func extract(root syntax.Node, b *facts.Builder) {
	e := extractor{Builder: b, declared: map[string]bool{}}
	e.visit(root)
}

// bind gives a name a value in the current class, function or module.
func (e *extractor) bind(name syntax.Node, value facts.Ref) {
	switch {
	case e.class != nil:
		e.Attach(e.class.declared, e.Text(name), value)
	case e.AtTop():
		e.Hoist(name, value)
		e.Attach(facts.ThisModule, e.Text(name), value)
		e.declared[e.Text(name)] = true
	case !e.notLocal[string(name.Bytes())]:
		e.Bind(name, value)
		e.Hoist(name, value)
	}
}

func isPublic(name string) bool {
	return !strings.HasPrefix(name, "_") || strings.HasPrefix(name, "__") && strings.HasSuffix(name, "__")
}

func (e *extractor) declare(site facts.Site, kind facts.Kind) facts.Ref {
	described := facts.Declaration{Kind: kind, Exported: isPublic(e.Text(site.Name))}
	if e.class != nil {
		owner := e.Declaration(e.class.declared)
		described.Container, described.Exported = owner.Name, described.Exported && owner.Exported
	}
	declared := e.Declare(site, described)
	e.bind(site.Name, declared)
	return declared
}

func decoratedWith(whole syntax.Node, suffix string) bool {
	for decorator := range whole.Children() {
		if decorator.Kind() == "decorator" && bytes.HasSuffix(decorator.First().Bytes(), []byte(suffix)) {
			return true
		}
	}
	return false
}

// definition visits a function or class. whole includes its decorators.
func (e *extractor) definition(n, whole syntax.Node) {
	site := facts.Site{Whole: n, Name: n.Field("name"), Body: n.Field("body")}
	if n.Kind() == "class_definition" {
		e.classDefinition(n, e.declare(site, facts.Class))
		return
	}
	declared := e.overloaded
	if earlier := e.Declaration(declared); earlier.Name != "" && site.Name.Is(earlier.Name) && earlier.End > whole.Parent().Start() {
		earlier.End = n.End()
	} else if e.class != nil {
		declared = e.declare(site, facts.Method)
	} else {
		declared = e.declare(site, facts.Function)
	}
	value := e.function(n, e.class != nil && !decoratedWith(whole, "staticmethod"))
	if decoratedWith(whole, "property") {
		value = e.Result(value)
	}
	e.Define(declared, value)
	if e.overloaded = facts.Unknown; decoratedWith(whole, "overload") {
		e.overloaded = declared
	}
}

func (e *extractor) classDefinition(n syntax.Node, declared facts.Ref) {
	class := &classBody{declared: declared}
	for argument := range n.Field("superclasses").Children() {
		if base := e.annotation(argument); argument.Kind() != "keyword_argument" {
			e.Inherit(declared, base)
			if class.bases == facts.Unknown {
				class.bases = base
			}
		}
	}
	outer := e.class
	e.class = class
	e.EnterBlock()
	e.visit(n.Field("body"))
	e.visit(n.Child(syntax.Error))
	e.Leave()
	e.class = outer
	for _, field := range class.assigned {
		e.Attach(declared, field.Name, field.Value)
	}
}

// function visits a def or a lambda, and returns it as a value.
func (e *extractor) function(n syntax.Node, isMethod bool) facts.Ref {
	parameters := e.parameters(n.Field("parameters"))
	result := e.annotation(n.Field("return_type"))

	class, method, notLocal := e.class, e.method, e.notLocal
	if isMethod && len(parameters) > 0 {
		e.method, class.self, parameters[0].value = class, e.Text(parameters[0].name), e.Copy(class.declared)
	}
	e.class, e.notLocal = nil, nil
	e.EnterFunction()
	for _, p := range parameters {
		e.Bind(p.name, p.value)
	}
	e.visit(n.Field("body"))
	e.visit(n.Child(syntax.Error))
	e.Leave()
	e.class, e.method, e.notLocal = class, method, notLocal
	return e.Returning(result)
}

type parameter struct {
	name  syntax.Node
	value facts.Ref
}

func (e *extractor) parameters(list syntax.Node) []parameter {
	var parameters []parameter
	for n := range list.Children() {
		value := e.annotation(n.Field("type"))
		e.visit(n.Field("value"))
		for n.Exists() && n.Kind() != "identifier" {
			if n.Kind() == "list_splat_pattern" || n.Kind() == "dictionary_splat_pattern" {
				value = e.Collection(value)
			}
			n = n.First()
		}
		parameters = append(parameters, parameter{n, value})
	}
	return parameters
}

func (e *extractor) assignment(n syntax.Node) facts.Ref {
	left, right := n.Field("left"), n.Field("right")
	value := e.Copy(e.visit(right))
	if stated := e.annotation(n.Field("type")); stated != facts.Unknown {
		value = stated
	}
	if name := e.Text(left); e.AtTop() && left.Kind() == "identifier" && !e.declared[name] {
		site, kind := facts.Site{Whole: n, Name: left}, facts.Variable
		if name == strings.ToUpper(name) {
			kind = facts.Constant
		}
		if right.End()-right.Start() > shortValueBytes {
			site.Body = right
		}
		e.Define(e.declare(site, kind), value)
	} else {
		e.target(left, value)
	}
	return value
}

// shortValueBytes is the most that a value may take to count as part of a signature.
const shortValueBytes = 60

// target binds the names on the left of an assignment, a loop or an `as`.
func (e *extractor) target(n syntax.Node, value facts.Ref) {
	switch n.Kind() {
	case "identifier":
		if e.class == nil {
			e.bind(n, value)
		} else if value != facts.Unknown {
			e.class.assigned = append(e.class.assigned, facts.Member{Name: e.Text(n), Value: value})
		}
	case "as_pattern_target":
		if n.First().Exists() {
			e.target(n.First(), value)
		} else {
			e.bind(n, value)
		}
	case "pattern_list", "tuple_pattern", "list_pattern", "list_splat_pattern", "tuple", "list":
		for child := range n.Children() {
			e.target(child, facts.Unknown)
		}
	default:
		if e.method != nil && n.Kind() == "attribute" && n.Field("object").Is(e.method.self) && value != facts.Unknown {
			e.method.assigned = append(e.method.assigned, facts.Member{Name: e.Text(n.Field("attribute")), Value: value})
		}
		e.visit(n)
	}
}
