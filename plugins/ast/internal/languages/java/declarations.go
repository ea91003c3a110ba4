package java

import (
	"repoatlas/plugins/ast/internal/facts"
	"repoatlas/plugins/ast/internal/syntax"
)

// spreadArguments is for how many arguments a variable-length parameter is recognised.
const spreadArguments = 8

type extractor struct {
	*facts.Builder
	classes []class // those around the current node, outermost first

	// declared and named hold every name that the file binds, and that it uses bare.
	declared, named map[string]bool
	// inHeader says, of a name met outside every class body, whether nothing there declares it.
	// A nested type does not hide it: `class A implements Builder { class Builder {} }`.
	inHeader          map[string]bool
	firstUses         []syntax.Node
	fullNames         map[string]facts.Ref
	staticImports     map[string]facts.Ref // a member's class
	wildcards         int
	hasStaticWildcard bool
	// spread holds the methods of variable length, which are attached after all others so that those prevail.
	spread []facts.Member
}

type class struct {
	ref, super facts.Ref
	name       string
	methods    map[string]bool
	// inherits is set if it has any supertype, and open if its members are public without saying so.
	inherits, open bool
}

var typeKinds = map[string]facts.Kind{
	"class_declaration": facts.Class, "record_declaration": facts.Class, "enum_declaration": facts.Enum,
	"interface_declaration": facts.Interface, "annotation_type_declaration": facts.Interface,
}

func extract(root syntax.Node, b *facts.Builder) {
	e := extractor{
		Builder: b, declared: map[string]bool{}, named: map[string]bool{}, inHeader: map[string]bool{},
		fullNames: map[string]facts.Ref{}, staticImports: map[string]facts.Ref{},
	}
	e.visit(root)
	e.bindFreeNames()
	for _, method := range e.spread {
		e.Attach(method.Owner, method.Name, method.Value)
	}
}

// current is the innermost class. Outside any, as in a compact source file, it is the file.
func (e *extractor) current() class {
	if len(e.classes) == 0 {
		return class{ref: facts.ThisModule}
	}
	return e.classes[len(e.classes)-1]
}

func (e *extractor) declare(site facts.Site, kind facts.Kind) facts.Ref {
	in, modifiers := e.current(), site.Whole.Child("modifiers")
	exported := modifiers.HasToken("public") || modifiers.HasToken("protected") || in.open && !modifiers.HasToken("private")
	return e.Declare(site, facts.Declaration{Kind: kind, Container: in.name, Exported: exported || site.Whole.Kind() == "enum_constant"})
}

func siteOf(n syntax.Node) facts.Site {
	return facts.Site{Whole: n, Name: n.Field("name"), Body: n.Field("body")}
}

func (e *extractor) declareType(site facts.Site, kind facts.Kind) facts.Ref {
	declared := e.declare(site, kind)
	e.hoist(site.Name, declared)
	if !e.InFunction() || site.Whole.Parent().Kind() != "block" {
		e.Attach(e.current().ref, e.Text(site.Name), declared)
	}
	return declared
}

func (e *extractor) typeDeclaration(n syntax.Node, kind facts.Kind) {
	site := siteOf(n)
	c := class{ref: e.declareType(site, kind), name: e.Text(site.Name), open: kind == facts.Interface}
	e.visit(n.Child("modifiers"))
	e.visit(n.Field("permits"))
	e.EnterBlock()
	defer e.Leave()
	e.typeParameters(n.Field("type_parameters"))
	for _, list := range []syntax.Node{n.Field("superclass"), n.Field("interfaces").First(), n.Child("extends_interfaces").First()} {
		for supertype := range list.Children() {
			e.extend(&c, e.visit(supertype))
		}
	}
	e.body(c, site.Body, n.Field("parameters"))
}

func (e *extractor) extend(c *class, supertype facts.Ref) {
	if !c.inherits {
		c.super, c.inherits = supertype, true
	}
	e.Inherit(c.ref, supertype)
	if supertype != facts.Unknown {
		e.openMembers(supertype)
	}
}

// anonymous reads a class body that has no name. It stands for its supertype.
func (e *extractor) anonymous(body syntax.Node, supertype facts.Ref, name string) {
	if !body.Exists() {
		return
	}
	c := class{name: name}
	e.extend(&c, supertype)
	e.EnterFunction()
	e.body(c, body, syntax.Node{})
	e.Leave()
}

func (e *extractor) body(c class, body, components syntax.Node) {
	c.methods = map[string]bool{}
	for _, list := range []syntax.Node{body, body.Child("enum_body_declarations"), components} {
		for member := range list.Children() {
			if member.Kind() == "method_declaration" || member.Kind() == "formal_parameter" {
				c.methods[e.Text(member.Field("name"))] = true
			}
		}
	}
	e.classes = append(e.classes, c)
	e.EnterBlock()
	defer e.Leave()
	e.visitChildren(body)
	// A record's components come last, so that an accessor that is written out prevails.
	for component := range components.Children() {
		name, value := e.parameter(component)
		declared := e.field(facts.Site{Whole: component, Name: name}, facts.Variable, value)
		e.Declaration(declared).Exported = !e.Declaration(declared).Local
		e.Attach(c.ref, methodKey(e.Text(name), 0), declared)
		e.Define(declared, e.Returning(value))
		e.Inherit(declared, value)
	}
	e.classes = e.classes[:len(e.classes)-1]
}

func (e *extractor) typeParameters(list syntax.Node) {
	for parameter := range list.Children() {
		e.hoist(parameter.Child("type_identifier"), e.Copy(e.visitChildren(parameter.Child("type_bound"))))
	}
}

func (e *extractor) fields(n syntax.Node) {
	modifiers, kind := n.Child("modifiers"), facts.Variable
	if e.current().open || modifiers.HasToken("static") && modifiers.HasToken("final") {
		kind = facts.Constant
	}
	e.visit(modifiers)
	stated := e.visit(n.Field("type"))
	for declarator := range n.Children() {
		if declarator.Role() != "declarator" {
			continue
		}
		site, value := facts.Site{Whole: n, Name: declarator.Field("name")}, declarator.Field("value")
		if len(value.Bytes()) > 40 {
			site.Body = value
		}
		e.field(site, kind, e.withDimensions(declarator, stated))
		e.visit(value)
	}
}

func (e *extractor) withDimensions(declarator syntax.Node, stated facts.Ref) facts.Ref {
	if declarator.Field("dimensions").Exists() {
		return e.Collection(stated)
	}
	return stated
}

func (e *extractor) field(site facts.Site, kind facts.Kind, value facts.Ref) facts.Ref {
	declared := e.declare(site, kind)
	e.Define(declared, e.Copy(value))
	e.hoist(site.Name, declared)
	e.Attach(e.current().ref, fieldKey(e.Text(site.Name)), declared)
	return declared
}

func (e *extractor) enumConstant(n syntax.Node) {
	enum := e.current()
	e.field(siteOf(n), facts.Constant, enum.ref)
	e.visit(n.Child("modifiers"))
	e.visit(n.Field("arguments"))
	e.anonymous(n.Field("body"), enum.ref, e.Text(n.Field("name")))
}

func (e *extractor) method(n syntax.Node) {
	site, parameters := siteOf(n), n.Field("parameters")
	declared := e.declare(site, facts.Method)
	if n.Field("type").Exists() { // a constructor is called through its class
		e.attachMethod(e.Text(site.Name), parameters, declared)
	}
	if site.Name.Is("main") && isProgram(n, parameters) && !e.InFunction() {
		e.MarkMain(site.Name)
	}
	e.EnterFunction()
	defer e.Leave()
	e.typeParameters(n.Field("type_parameters"))
	for child := range n.Children() {
		switch child.Role() {
		case "name", "type_parameters":
		case "type":
			e.Define(declared, e.Returning(e.visit(child)))
		default:
			e.visit(child)
		}
	}
}

func isProgram(method, parameters syntax.Node) bool {
	if method.Field("type").Kind() != "void_type" {
		return false
	}
	only := parameters.First()
	if !only.Exists() {
		return method.Parent().Kind() == "program" || method.Child("modifiers").HasToken("static")
	}
	return only == lastChild(parameters) && method.Child("modifiers").HasToken("static")
}

func (e *extractor) attachMethod(name string, parameters syntax.Node, declared facts.Ref) {
	least, most := 0, 0
	for parameter := range parameters.Children() {
		switch parameter.Kind() {
		case "formal_parameter":
			least, most = least+1, most+1
		case "spread_parameter":
			most += spreadArguments
		}
	}
	owner := e.current().ref
	e.Attach(owner, name, declared) // for A::b, and for an import
	for count := least; count <= most; count++ {
		if most == least {
			e.Attach(owner, methodKey(name, count), declared)
		} else {
			e.spread = append(e.spread, facts.Member{Owner: owner, Name: methodKey(name, count), Value: declared})
		}
	}
}

// parameter visits anything that has a type and then a name.
func (e *extractor) parameter(n syntax.Node) (name syntax.Node, value facts.Ref) {
	for child := range n.Children() {
		switch kind := child.Kind(); {
		case kind == "variable_declarator":
			return child.Field("name"), e.Collection(value)
		case kind == "identifier" && child != n.First():
			name = child
		case kind == "dimensions":
			value = e.Collection(value)
		default:
			value = e.visit(child)
		}
	}
	return name, value
}

// salvage finds what it can among the tokens of a broken declaration.
func (e *extractor) salvage(n syntax.Node) {
	kinds := map[string]facts.Kind{"class": facts.Class, "interface": facts.Interface, "enum": facts.Enum}
	depth := len(e.classes)
	for part := range n.Parts() {
		if next := part.Next(); kinds[part.Kind()] != "" && next.Kind() == "identifier" && e.AtTop() {
			e.classes = e.classes[:depth]
			declared := e.declareType(facts.Site{Whole: part, Name: next}, kinds[part.Kind()])
			e.classes = append(e.classes, class{ref: declared, name: e.Text(next)})
		} else if !part.IsToken() {
			e.visit(part)
		}
	}
	e.classes = e.classes[:depth]
}
