// Package language is what a language must provide to the AST plugin, and what it is given.
package language

import (
	"fmt"
	"slices"
	"strings"

	"repoatlas/contracts/gen/astv1"
	"repoatlas/plugins/ast/internal/facts"
	"repoatlas/plugins/ast/internal/syntax"
)

// A Language is a family of files that can import each other.
type Language struct {
	Dialects []*Dialect
	// Manifests are patterns for the base names of the files that NewResolver reads.
	Manifests []string
	// Extract walks one file's tree. It is called from several goroutines at once.
	Extract func(root syntax.Node, b *facts.Builder)
	// NewResolver reads all the manifests that it will need.
	NewResolver func(*Workspace) Resolver
	// Predeclared holds the names that the language itself provides.
	Predeclared map[string]bool
	// Dynamic says that x.f() on an unknown x may call a plain function, and not only a method.
	Dynamic bool
}

// A Dialect is the files that one grammar parses.
type Dialect struct {
	Name, Parser string
	Extensions   []string
	Grammar      *syntax.Grammar
}

// A Resolver finds what imports mean. It is called from several goroutines at once.
type Resolver interface {
	Resolve(from string, imported facts.Import) Resolution
}

// Units is implemented by a Resolver whose files share their top-level names.
type Units interface {
	// Unit names the group that a file belongs to, or is empty.
	Unit(path string) string
}

// Submodules is implemented by a Resolver whose modules have other modules as members.
type Submodules interface {
	// Submodule returns the zero Module if there is none.
	Submodule(parent Module, name string) Module
}

// Companions is implemented by a Resolver whose files refer to others by their names alone.
type Companions interface {
	// Companion returns the file that path describes, or is empty.
	Companion(path string) string
}

// A Module is something whose members can be imported: one file, or all the files of a unit.
type Module struct{ File, Unit string }

// A Resolution is what one import means.
type Resolution struct {
	// Kind, Target and Reason are reported as the import's link.
	Kind           astv1.LinkKind
	Target, Reason string
	// The import gives Module, or what is reached from there through the members in Path.
	Module Module
	Path   []string
	// Name, if set, is bound to the import in the whole file: the name of a Go package.
	Name string
	// CutShort says that a limit ended the search, so the answer may be missing for no other reason.
	CutShort bool
}

// File resolves an import to a file.
func File(path string) Resolution {
	return Resolution{Kind: astv1.LinkKind_LINK_KIND_FILE, Target: path, Module: Module{File: path}}
}

// Folder resolves an import to the package in a folder.
func Folder(path, unit string) Resolution {
	return Resolution{Kind: astv1.LinkKind_LINK_KIND_FOLDER, Target: path, Module: Module{Unit: unit}}
}

// Reference resolves to a file that is referred to, but not imported.
func Reference(path string) Resolution {
	return Resolution{Kind: astv1.LinkKind_LINK_KIND_REFERENCE, Target: path}
}

// External resolves an import to a third party's package.
func External(name string) Resolution {
	return Resolution{Kind: astv1.LinkKind_LINK_KIND_EXTERNAL, Target: name}
}

// Standard resolves an import to the language's own library.
func Standard(name string) Resolution {
	return Resolution{Kind: astv1.LinkKind_LINK_KIND_STANDARD, Target: name}
}

// Unresolved says why an import leads nowhere.
func Unresolved(format string, args ...any) Resolution {
	return Resolution{Kind: astv1.LinkKind_LINK_KIND_UNRESOLVED, Reason: fmt.Sprintf(format, args...)}
}

// NotFound is Unresolved with the places that were tried.
func NotFound(tried []string) Resolution {
	return Unresolved("not among the listed files; tried %s", some(tried))
}

// Ambiguous is Unresolved with the candidates, of which none is preferred.
func Ambiguous(candidates []string) Resolution {
	return Unresolved("ambiguous: could be any of %s", some(candidates))
}

func some(places []string) string {
	const most = 8
	var shown []string
	for _, place := range places {
		if slices.Contains(shown, place) {
			continue
		}
		if len(shown) == most {
			return strings.Join(shown, ", ") + " and more"
		}
		shown = append(shown, place)
	}
	return strings.Join(shown, ", ")
}

// Words returns the set of the words in text.
func Words(text string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(text) {
		set[word] = true
	}
	return set
}

// VisitChildren visits each child of n, and returns what the first one means.
func VisitChildren(n syntax.Node, visit func(syntax.Node) facts.Ref) (first facts.Ref) {
	isFirst := true
	for child := range n.Children() {
		if value := visit(child); isFirst {
			first, isFirst = value, false
		}
	}
	return first
}
