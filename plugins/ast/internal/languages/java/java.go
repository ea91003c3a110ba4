// Package java reads Java.
package java

import (
	"strconv"
	"unicode"
	"unicode/utf8"

	grammar "github.com/smacker/go-tree-sitter/java"

	"repoatlas/plugins/ast/internal/facts"
	"repoatlas/plugins/ast/internal/language"
	"repoatlas/plugins/ast/internal/syntax"
)

// Language is Java.
var Language = &language.Language{
	Dialects: []*language.Dialect{{
		Name: "Java", Parser: "tree-sitter-java", Extensions: []string{".java"},
		Grammar: &syntax.Grammar{
			Load:      grammar.GetLanguage,
			Childless: []string{"string_literal"},
			Starters:  []string{"package", "import", "public", "final", "abstract", "class", "interface", "enum", "record"},
		},
	}},
	Manifests:   []string{"pom.xml", "build.gradle", "build.gradle.kts"},
	Extract:     extract,
	NewResolver: newResolver,
	Predeclared: language.Words(`Object String StringBuilder StringBuffer CharSequence Character Boolean Byte Short Integer Long
		Float Double Number Math System Thread Runnable Class Enum Iterable Comparable Appendable AutoCloseable Throwable Error
		Exception RuntimeException IllegalArgumentException IllegalStateException UnsupportedOperationException AssertionError`),
}

// The forms of an import.
const (
	singleType   = iota
	onDemand     // a.b.*
	staticMember // resolves to the member's class
	staticAll    // likewise
	simpleName   // a type that is named without being imported by name
	fullName     // a.b.C in the code
)

// isTypeName goes by convention, since the grammar cannot tell a.b.C from a chain of fields.
func isTypeName(name []byte) bool {
	first, _ := utf8.DecodeRune(name)
	return unicode.IsUpper(first)
}

// fieldKey keeps a field apart from a method of its name. Constants share their names with types.
func fieldKey(name string) string {
	if isTypeName([]byte(name)) {
		return name
	}
	return "." + name
}

// methodKey tells overloads apart as far as can be done without types.
func methodKey(name string, arguments int) string {
	return name + facts.Overload + strconv.Itoa(arguments)
}
