package redact

import (
	"path"
	"strings"
)

// A syntax says what an unquoted value is.
type syntax int

const (
	prose    syntax = iota // it may be anything, so its shape decides
	code                   // an expression
	settings               // a literal that runs to the end of the line
	shell                  // a literal that runs to the next space
)

var syntaxByExtension = func() map[string]syntax {
	table := map[string]syntax{}
	for kind, extensions := range map[syntax]string{
		code: `.ts .tsx .mts .cts .js .jsx .mjs .cjs .vue .svelte .astro .go .py .pyi .rs .java .kt .kts .scala .groovy
			.gradle .rb .php .cs .c .h .cc .cpp .hpp .m .swift .dart .lua .ex .exs .zig .proto .tf .hcl .nix .sql
			.json .jsonc .json5 .toml .css .scss`,
		settings: `.yaml .yml .ini .cfg .conf .cnf .properties .env .service`,
		shell:    `.sh .bash .zsh .fish .bat .cmd .mk .dockerfile dockerfile containerfile makefile`,
	} {
		for extension := range strings.FieldsSeq(extensions) {
			table[extension] = kind
		}
	}
	return table
}()

func syntaxOf(name string) syntax {
	base := strings.ToLower(path.Base(name))
	if kind, known := syntaxByExtension[path.Ext(base)]; known {
		return kind
	}
	stem, _, _ := strings.Cut(base, ".")
	return syntaxByExtension[stem]
}
