package golang

import (
	"regexp"

	"repoatlas/plugins/ast/internal/syntax"
)

// The grammar is older than new(value), generic aliases and generic methods.
var (
	callOfNew     = regexp.MustCompile(`new\(`)
	typeLiteral   = regexp.MustCompile(`^\**(\[|(map|struct|chan|func|interface)\b)`)
	genericAlias  = regexp.MustCompile(`\n(?:type |\t)\w+\[\w+[ ,][^\n=]*\] (=) `)
	genericMethod = regexp.MustCompile(`\nfunc \([^()\n]+\) \w+(\[[^\n(]+\])\(`)
)

func rewrite(text []byte) {
	for _, match := range callOfNew.FindAllIndex(text, -1) {
		if !typeLiteral.Match(text[match[1]:]) {
			text[match[0]] = '_' // as an ordinary call, it may take a value
		}
	}
	syntax.Overwrite(text, genericAlias, ' ')
	syntax.Overwrite(text, genericMethod, ' ')
}
