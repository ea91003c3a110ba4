// Package rust reads Rust.
package rust

import (
	"strconv"
	"strings"

	grammar "github.com/smacker/go-tree-sitter/rust"

	"repoatlas/plugins/ast/internal/language"
	"repoatlas/plugins/ast/internal/syntax"
)

// Language is Rust.
var Language = &language.Language{
	Dialects: []*language.Dialect{{
		Name: "Rust", Parser: "tree-sitter-rust", Extensions: []string{".rs"},
		Grammar: &syntax.Grammar{
			Load:      grammar.GetLanguage,
			Childless: []string{"string_literal", "raw_string_literal", "lifetime", "label", "visibility_modifier", "token_tree_pattern"},
			Starters:  []string{"pub", "pub(crate)", "use", "mod", "fn", "async", "impl", "struct", "enum", "trait", "type", "const", "static", "macro_rules!"},
			Expose:    unwrapItems,
		},
	}},
	Manifests:   []string{"Cargo.toml"},
	Extract:     extract,
	NewResolver: newResolver,
	Predeclared: language.Words(`Box Clone Copy Default Drop Eq Err Fn FnMut FnOnce From Into IntoIterator Iterator None Ok
		Option Ord PartialEq PartialOrd Result Send Sized Some String Sync ToString TryFrom TryInto Vec AsRef AsMut drop`),
}

// The forms of an import.
const (
	useItem = iota
	useGlob // its specifier ends in "::*"
	externCrate
	moduleFile // `mod a;`
	moduleBody // `mod a { … }`
	modulePath // the a::b of a::b::f()
	macroName
	macroRules // a definition; it is a re-export if it has #[macro_export]
)

// A note is what the extractor tells the resolver about an import, in its Member.
type note struct {
	scope string // the inline modules around it, joined by "::"
	name  string // what it binds
	path  string // a module's #[path]
	// macroUse is set on a module whose macros stay visible after it.
	macroUse bool
}

func (n note) String() string {
	return strings.Join([]string{n.scope, n.name, n.path, strconv.FormatBool(n.macroUse)}, "\n")
}

func parseNote(member string) (n note) {
	n.scope, member, _ = strings.Cut(member, "\n")
	n.name, member, _ = strings.Cut(member, "\n")
	n.path, member, _ = strings.Cut(member, "\n")
	n.macroUse = member == "true"
	return n
}

func join(scope, name string) string {
	if scope == "" {
		return name
	}
	return scope + "::" + name
}

// isModuleName goes by convention, which the compiler's lints hold nearly all code to.
func isModuleName(name string) bool { return name != "" && (name[0] < 'A' || name[0] > 'Z') }

// Fields, macros and modules have names apart from functions, so their members are marked.
func fieldKey(name string) string  { return "." + name }
func macroKey(name string) string  { return name + "!" }
func moduleKey(name string) string { return name + "::" }
