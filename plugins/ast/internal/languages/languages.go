// Package languages lists the languages that the plugin reads. Each has a folder below this one.
package languages

import (
	"repoatlas/plugins/ast/internal/language"
	"repoatlas/plugins/ast/internal/languages/golang"
	"repoatlas/plugins/ast/internal/languages/java"
	"repoatlas/plugins/ast/internal/languages/python"
	"repoatlas/plugins/ast/internal/languages/rust"
	"repoatlas/plugins/ast/internal/languages/typescript"
)

// All is every language.
var All = []*language.Language{
	typescript.Language,
	golang.Language,
	python.Language,
	java.Language,
	rust.Language,
}
