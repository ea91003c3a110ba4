package rust

import (
	"repoatlas/plugins/ast/internal/facts"
	"repoatlas/plugins/ast/internal/syntax"
)

func (e *extractor) typeItem(n syntax.Node, kind facts.Kind, body func(syntax.Node, owner)) {
	site := siteOf(n)
	if site.Body.Kind() == "ordered_field_declaration_list" {
		site.Body = syntax.Node{} // part of the signature
	}
	declared := e.declare(site, kind, owner{})
	defer e.enterType(n, declared)()
	for bound := range n.Field("bounds").Children() {
		e.Inherit(declared, e.visit(bound))
	}
	body(n.Field("body"), owner{ref: declared, name: e.name(site.Name), public: kind == facts.Enum && isPublic(n)})
}

func (e *extractor) enterType(n syntax.Node, self facts.Ref) (leave func()) {
	outer := e.self
	e.self = self
	e.EnterBlock()
	e.generics(n)
	return func() {
		e.Leave()
		e.self = outer
	}
}

func (e *extractor) fields(list syntax.Node, of owner) {
	for field := range list.Children() {
		switch {
		case field.Kind() == "field_declaration":
			e.Attach(of.ref, fieldKey(e.name(field.Field("name"))), e.Copy(e.visit(field.Field("type"))))
		case field == list.Field("type"):
			e.Attach(of.ref, fieldKey("0"), e.Copy(e.visit(field)))
		default:
			e.visit(field)
		}
	}
}

func (e *extractor) variants(list syntax.Node, enum owner) {
	for variant := range list.Children() {
		if variant.Kind() != "enum_variant" {
			continue
		}
		declared := e.declare(facts.Site{Whole: variant, Name: variant.Field("name")}, facts.Constant, enum)
		value, body := e.Copy(enum.ref), variant.Field("body")
		if body.Kind() == "ordered_field_declaration_list" {
			value = e.Returning(value)
		}
		e.Define(declared, value)
		e.fields(body, owner{ref: declared})
		e.visit(variant.Field("value"))
	}
}

func (e *extractor) impl(n syntax.Node) {
	defer e.enterType(n, facts.Unknown)()
	target, trait := n.Field("type"), n.Field("trait")
	e.self = e.visit(target)
	in := owner{ref: e.self, name: e.name(typeName(target)), public: trait.Exists()}
	// Methods of `T` or of `Box<A>` are not methods of T's bound, or of A.
	if declaresParameter(n, typeName(target)) || pointers[in.name] {
		in.ref = facts.Unknown
	}
	e.Inherit(in.ref, e.visit(trait))
	e.items(n.Field("body"), in)
}

// typeName returns the T of &T, T<A> and a::T.
func typeName(n syntax.Node) syntax.Node {
	switch n.Kind() {
	case "reference_type", "pointer_type", "generic_type":
		return typeName(n.Field("type"))
	case "dynamic_type":
		return typeName(n.Field("trait"))
	case "scoped_type_identifier", "scoped_identifier":
		return n.Field("name")
	}
	return n
}
