package facts

import "repoatlas/plugins/ast/internal/syntax"

// A Ref is an index into a file's expressions.
type Ref int32

// Every file has these expressions.
const (
	// Unknown is a value about which nothing is evident.
	Unknown Ref = iota
	// Foreign is a value that belongs to the language or to a third party, such as a string.
	Foreign
	// ThisModule is the file itself.
	ThisModule

	fixedRefs
)

// An Expr says how to find what a piece of source means.
type Expr struct {
	Op Op
	// Of is the operand; for OpDeclared and OpImported, an index into the file's list.
	Of   Ref
	Name string
}

// An Op is the operation of an Expr. The Builder method of the same name describes each.
type Op uint8

// The operations.
const (
	OpUnknown Op = iota
	OpForeign
	OpThisModule
	OpDeclared
	OpImported
	OpGlobal // a name that no scope of the file binds
	OpMember
	OpAsType
	OpCopy
	OpResult
	OpReturning
	OpCollection
	OpElement

	opBound // a name whose scope has closed; it does not outlive the Builder
)

// A draft is an Expr under construction.
type draft struct {
	op   Op
	of   Ref
	name nameID
}

func (b *Builder) add(op Op, of Ref, name nameID) Ref {
	b.drafts = append(b.drafts, draft{op, of, name})
	return Ref(len(b.drafts) - 1)
}

func (b *Builder) wrap(op Op, of Ref) Ref {
	if of == Unknown {
		return Unknown
	}
	return b.add(op, of, 0)
}

// Member is of.name: an export of a module, or a method or field.
func (b *Builder) Member(of Ref, name syntax.Node) Ref {
	if len(name.Bytes()) == 0 {
		return Unknown
	}
	return b.add(OpMember, of, b.names.id(name.Bytes()))
}

// MemberNamed is Member for a name that does not stand in the text.
func (b *Builder) MemberNamed(of Ref, name string) Ref {
	return b.add(OpMember, of, b.names.id([]byte(name)))
}

// AsType is of, read where a type is expected.
func (b *Builder) AsType(of Ref) Ref { return b.wrap(OpAsType, of) }

// Copy has the members of of, but naming it is no use of of. It stands both for a variable that
// was assigned of, and for a value whose type is of.
func (b *Builder) Copy(of Ref) Ref { return b.wrap(OpCopy, of) }

// Result is what calling of gives.
func (b *Builder) Result(of Ref) Ref { return b.wrap(OpResult, of) }

// Returning is a function that gives result.
func (b *Builder) Returning(result Ref) Ref { return b.wrap(OpReturning, result) }

// Collection is a list or map that holds elements.
func (b *Builder) Collection(element Ref) Ref { return b.add(OpCollection, element, 0) }

// Element is what indexing of, or looping over it, gives.
func (b *Builder) Element(of Ref) Ref { return b.wrap(OpElement, of) }
