// Package facts holds what is kept of a source file once its text and tree are gone.
//
// Facts depend on the file's content alone, never on its path or on another file, and do not change
// once built. What a name means across files is left as an expression, for package link to evaluate.
package facts

import (
	"cmp"
	"slices"
	"sort"
	"strings"
)

// A File is the facts of one text.
type File struct {
	Package      string
	Imports      []Import
	Declarations []Declaration // in source order
	// Members are sorted by owner and name.
	Members []Member
	// Opened are the modules and types whose members can be named without qualification.
	Opened []Ref
	Uses   []Use // in source order
	Exprs  []Expr

	// Reported is how many of the declarations fit the limits.
	Reported            int
	Calls               uint32
	ComputedImportLines []uint32
	MainLine            uint32
	InlineTests         bool
	FirstErrorLine      uint32
	// Exhausted names the limit that cut the facts short, if one did.
	Exhausted string

	surface int // how many of Exprs other files can reach
}

// A Position is one-based, with columns in UTF-16 units.
type Position struct{ Line, Column uint32 }

// An Import asks the language's resolver for a module.
type Import struct {
	Specifier string
	// Member is the name taken from the module, where that bears on resolution: Python's
	// `from a import b` may mean the file a/b.py.
	Member string
	// Form is the language's own note to its resolver.
	Form uint8
	// Reexport, TypeOnly and Deferred are as in the protocol.
	Reexport, TypeOnly, Deferred bool
	// Implied marks what is no import statement. It is reported only as a link, and only if it
	// leads into the repository.
	Implied bool
	// Silent marks what is resolved only to bind names, and never reported.
	Silent bool
	Position
}

// A Kind is a sort of declaration, as the protocol names it.
type Kind string

// The kinds of declaration.
const (
	Function  Kind = "function"
	Method    Kind = "method"
	Class     Kind = "class"
	Struct    Kind = "struct"
	Interface Kind = "interface"
	Trait     Kind = "trait"
	Type      Kind = "type"
	Enum      Kind = "enum"
	Variable  Kind = "variable"
	Constant  Kind = "constant"
	Module    Kind = "module"
	Macro     Kind = "macro"
)

// IsType reports whether calling a declaration of this kind makes a value of it.
func (k Kind) IsType() bool {
	return k == Class || k == Struct || k == Interface || k == Type || k == Enum
}

// A Declaration gives something a name that uses can be bound to.
type Declaration struct {
	Name, Container string
	Kind            Kind
	Exported, Local bool
	// Value is what a variable holds, a function's Returning, or what a type is defined as.
	Value Ref
	// TypeTwin is the type that shares this value's name, in a language that allows that.
	TypeTwin Ref
	Position
	Start, End, SignatureEnd uint32
}

// A Member says what Owner.Name means. The members of ThisModule are the file's exports.
type Member struct {
	Owner, Value Ref
	Name         string
}

// Two names of members are special.
const (
	// Base is something whose members the owner has too: a superclass, an embedded struct, `export *`.
	Base = ""
	// Whole is what a module stands for when it is used as a value: `module.exports = f`.
	Whole = "="
)

// Overload parts a member's name from what tells it from others of that name: "add/2".
const Overload = "/"

// A UseKind says how a name is used. The values are the protocol's.
type UseKind uint8

// The kinds of use.
const (
	Called UseKind = iota + 1
	Mentioned
	Listed // in an import or an export
)

// A Use is one place where something is named.
type Use struct {
	Ref  Ref
	Kind UseKind
	Position
}

func compareMembers(a, b Member) int {
	if a.Owner != b.Owner {
		return cmp.Compare(a.Owner, b.Owner)
	}
	return cmp.Compare(a.Name, b.Name)
}

// MembersNamed returns the file's own entries for owner.name, in the order of their attachment.
func (f *File) MembersNamed(owner Ref, name string) []Member {
	wanted := Member{Owner: owner, Name: name}
	first, found := slices.BinarySearchFunc(f.Members, wanted, compareMembers)
	if !found {
		return nil
	}
	rest := f.Members[first:]
	return rest[:sort.Search(len(rest), func(i int) bool { return compareMembers(rest[i], wanted) > 0 })]
}

// SameSurface reports whether no other file could tell f from other.
func (f *File) SameSurface(other *File) bool {
	sameImport := func(a, b Import) bool { a.Position = b.Position; return a == b }
	sameDeclaration := func(a, b Declaration) bool {
		a.Position, a.Start, a.End, a.SignatureEnd = b.Position, b.Start, b.End, b.SignatureEnd
		return a == b
	}
	return f.Package == other.Package && f.Reported == other.Reported &&
		slices.EqualFunc(f.Imports, other.Imports, sameImport) &&
		slices.EqualFunc(f.Declarations, other.Declarations, sameDeclaration) &&
		slices.Equal(f.Members, other.Members) && slices.Equal(f.Opened, other.Opened) &&
		slices.Equal(f.Exprs[:f.surface], other.Exprs[:other.surface])
}

// maxTextBytes bounds a name, a specifier or a reason on the wire.
const maxTextBytes = 1024

// Printable makes text fit for the protocol, which takes only UTF-8.
func Printable(text string) string {
	return strings.ToValidUTF8(text[:min(len(text), maxTextBytes)], "\uFFFD")
}
