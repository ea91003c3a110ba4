package facts

import (
	"repoatlas/plugins/ast/internal/syntax"
)

// A Builder collects the facts of one file after another. A language's extractor calls it while
// walking the tree once. Until Finish, each Position holds a byte offset in its Column.
type Builder struct {
	tree      *syntax.Tree
	names     nameTable
	drafts    []draft
	scopes    []scope
	functions int

	file            File
	computedImports []uint32
	main            syntax.Node
	exportsByMember bool
	compactor       compactor
}

// Begin starts on a file.
func (b *Builder) Begin(tree *syntax.Tree) {
	if b.names.ids == nil || len(b.names.texts) > maxNames {
		b.names = newNameTable()
	}
	b.tree, b.main, b.computedImports = tree, syntax.Node{}, b.computedImports[:0]
	b.file = File{Imports: b.file.Imports[:0], Declarations: b.file.Declarations[:0], Members: b.file.Members[:0], Uses: b.file.Uses[:0]}
	b.drafts = append(b.drafts[:0], draft{op: OpUnknown}, draft{op: OpForeign}, draft{op: OpThisModule})
	b.exportsByMember = false
	b.EnterBlock()
}

func offsetOf(n syntax.Node) Position { return Position{Column: n.Start()} }

// Import records an import at a node, and returns what it gives. Imports with one specifier and
// node are reported as one.
func (b *Builder) Import(at syntax.Node, imported Import) Ref {
	imported.Position = offsetOf(at)
	b.file.Imports = append(b.file.Imports, imported)
	return b.add(OpImported, Ref(len(b.file.Imports)-1), 0)
}

// ComputedImport records an import whose target is known only at run time.
func (b *Builder) ComputedImport(at syntax.Node) {
	b.computedImports = append(b.computedImports, at.Start())
}

// A Site is where a declaration stands. Body may be absent.
type Site struct{ Whole, Name, Body syntax.Node }

// Declare records a declaration, taking its place from site, and its name unless it has one.
// It binds no name: see Bind, Hoist and Attach.
func (b *Builder) Declare(site Site, declared Declaration) Ref {
	if declared.Name == "" {
		declared.Name = b.Text(site.Name)
	}
	if declared.Name == "" {
		return Unknown // the parser made the name up
	}
	declared.Local = declared.Local || b.InFunction()
	declared.Exported = declared.Exported && !declared.Local
	declared.Position = offsetOf(site.Name)
	declared.Start, declared.End = min(site.Whole.Start(), site.Name.Start()), max(site.Whole.End(), site.Name.End())
	declared.SignatureEnd = declared.End
	if site.Body.Exists() {
		declared.SignatureEnd = min(max(site.Body.Start(), declared.Start), declared.End)
	}
	b.file.Declarations = append(b.file.Declarations, declared)
	return b.add(OpDeclared, Ref(len(b.file.Declarations)-1), 0)
}

// Declaration lets the caller amend what Declare returned, until the next Declare. For any other
// Ref the amendments go nowhere.
func (b *Builder) Declaration(declared Ref) *Declaration {
	if d := b.drafts[declared]; d.op == OpDeclared {
		return &b.file.Declarations[d.of]
	}
	return &Declaration{}
}

// Define sets a declaration's Value.
func (b *Builder) Define(declared, value Ref) { b.Declaration(declared).Value = value }

// Attach says that owner.name means value. The owner may be declared in another file.
func (b *Builder) Attach(owner Ref, name string, value Ref) {
	if owner != Unknown && name != Base {
		b.file.Members = append(b.file.Members, Member{Owner: owner, Name: name, Value: value})
	}
}

// Inherit gives owner the members of base.
func (b *Builder) Inherit(owner, base Ref) {
	if owner != Unknown && base != Unknown {
		b.file.Members = append(b.file.Members, Member{Owner: owner, Name: Base, Value: base})
	}
}

// Open lets the whole file name the members of a module or type without qualification.
func (b *Builder) Open(module Ref) { b.file.Opened = append(b.file.Opened, module) }

// Use records that the node names ref, and returns ref.
func (b *Builder) Use(ref Ref, at syntax.Node, kind UseKind) Ref {
	if kind == Called {
		b.file.Calls++
	}
	if ref >= fixedRefs {
		b.file.Uses = append(b.file.Uses, Use{ref, kind, offsetOf(at)})
	}
	return ref
}

// SetPackage records the file's package clause.
func (b *Builder) SetPackage(name string) { b.file.Package = name }

// MarkMain records what makes the file a program.
func (b *Builder) MarkMain(at syntax.Node) {
	if !b.main.Exists() {
		b.main = at
	}
}

// MarkInlineTests records that the file holds tests of its own.
func (b *Builder) MarkInlineTests() { b.file.InlineTests = true }

// ExportByMembership marks as exported every declaration that ends up a member of ThisModule, for
// languages whose export lists stand apart from the declarations.
func (b *Builder) ExportByMembership() { b.exportsByMember = true }
