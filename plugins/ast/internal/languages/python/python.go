// Package python reads Python.
package python

import (
	grammar "github.com/smacker/go-tree-sitter/python"

	"repoatlas/plugins/ast/internal/language"
	"repoatlas/plugins/ast/internal/syntax"
)

// Language is Python.
var Language = &language.Language{
	Dialects: []*language.Dialect{{
		Name: "Python", Parser: "tree-sitter-python", Extensions: []string{".py", ".pyi"},
		Grammar: &syntax.Grammar{
			Load:      grammar.GetLanguage,
			Childless: []string{"string_content"},
			Starters:  []string{"import", "from", "def", "async", "class"},
		},
	}},
	Manifests:   []string{"pyproject.toml", "setup.cfg", "pytest.ini"},
	Extract:     extract,
	NewResolver: newResolver,
	Dynamic:     true,
	Predeclared: language.Words(`Exception abs all any bool bytearray bytes callable chr dict dir divmod enumerate eval
		exec filter float format frozenset getattr hasattr hash hex id input int isinstance issubclass iter len list map
		max min next object open ord pow print range repr reversed round set setattr slice sorted str sum super tuple
		type vars zip`),
}

// The forms of an import.
const (
	statement  = iota
	topPackage // the `a` that `import a.b` binds
	byName     // importlib.import_module("a.b")
)
