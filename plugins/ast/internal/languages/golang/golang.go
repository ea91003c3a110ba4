// Package golang reads Go.
package golang

import (
	grammar "github.com/smacker/go-tree-sitter/golang"

	"repoatlas/plugins/ast/internal/language"
	"repoatlas/plugins/ast/internal/syntax"
)

// Language is Go.
var Language = &language.Language{
	Dialects: []*language.Dialect{{
		Name: "Go", Parser: "tree-sitter-go", Extensions: []string{".go"},
		Grammar: &syntax.Grammar{
			Load:      grammar.GetLanguage,
			Childless: []string{"interpreted_string_literal", "raw_string_literal"},
			Starters:  []string{"package", "import", "func", "type", "var", "const"},
			Rewrite:   rewrite,
		},
	}},
	Manifests:   []string{"go.mod", "go.work"},
	Extract:     extract,
	NewResolver: newResolver,
	Predeclared: language.Words(`any bool byte comparable complex64 complex128 error float32 float64 int int8 int16
		int32 int64 rune string uint uint8 uint16 uint32 uint64 uintptr append cap clear close complex copy delete
		imag len make max min new panic print println real recover`),
}

// The forms of an import.
const (
	named   = iota
	unnamed // it binds the name in the package's own clause
)
