// Package typescript reads TypeScript and JavaScript.
package typescript

import (
	sitter "github.com/smacker/go-tree-sitter"
	"github.com/smacker/go-tree-sitter/javascript"
	"github.com/smacker/go-tree-sitter/typescript/tsx"
	"github.com/smacker/go-tree-sitter/typescript/typescript"

	"repoatlas/plugins/ast/internal/language"
	"repoatlas/plugins/ast/internal/syntax"
)

// Language is TypeScript and JavaScript, which import each other.
var Language = &language.Language{
	Dialects: []*language.Dialect{
		{Name: "TypeScript", Parser: "tree-sitter-typescript", Extensions: []string{".ts", ".mts", ".cts"}, Grammar: grammar(typescript.GetLanguage, rewriteTypes)},
		{Name: "TypeScript", Parser: "tree-sitter-typescript", Extensions: []string{".tsx"}, Grammar: grammar(tsx.GetLanguage, rewriteTSX)},
		{Name: "JavaScript", Parser: "tree-sitter-javascript", Extensions: []string{".js", ".jsx", ".mjs", ".cjs"}, Grammar: grammar(javascript.GetLanguage, rewriteJSX)},
	},
	Manifests:   []string{"package.json", "tsconfig*.json", "jsconfig*.json", "pnpm-workspace.yaml", "lerna.json"},
	Extract:     extract,
	NewResolver: newResolver,
	Dynamic:     true,
	Predeclared: language.Words(`AbortController AbortSignal Array ArrayBuffer BigInt Blob Boolean Buffer DataView Date
		Error FormData Function Headers Intl JSON Map Math Number Object Promise Proxy RangeError ReadableStream
		ReadonlyMap ReadonlySet Reflect RegExp Request Response Set String Symbol TextDecoder TextEncoder TypeError URL
		URLSearchParams Uint8Array WeakMap WeakSet atob btoa clearInterval clearTimeout console crypto
		decodeURIComponent document encodeURIComponent fetch isFinite isNaN navigator parseFloat parseInt performance
		process queueMicrotask require setImmediate setInterval setTimeout structuredClone
		afterAll afterEach beforeAll beforeEach describe expect it jest test vi`),
}

func grammar(load func() *sitter.Language, rewrite func([]byte)) *syntax.Grammar {
	return &syntax.Grammar{
		Load:      load,
		Childless: []string{"string", "regex", "predefined_type", "literal_type", "jsx_closing_element"},
		Starters: []string{"import", "export", "function", "async", "class", "abstract", "interface", "type", "enum",
			"const", "let", "var", "declare", "namespace"},
		Rewrite: rewrite,
	}
}

// The forms of an import.
const (
	esImport = iota
	requireCall
	referencePath // /// <reference path="…" />
)
