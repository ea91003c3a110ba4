package typescript

import (
	"bytes"
	"regexp"

	"repoatlas/plugins/ast/internal/syntax"
)

// What the grammars lack. Each pattern starts with a literal, which keeps the search quick.
var (
	exportTypeStar   = regexp.MustCompile(`export\s+(type)\s*\*`)
	exportAttributes = regexp.MustCompile(`from\s*['"][^'"\n]*['"] *((?:with|assert) *\{[^{}\n]*\})`)
	importPhase      = regexp.MustCompile(`import (defer|source) (?:\*|\w+ from)`)
	typeofImport     = regexp.MustCompile(`typeof import(\(['"][^'"\n]*['"]\))`)
	importOfType     = regexp.MustCompile(`import(\(['"][^'"\n]*['"](?:, *\{[^()\n]*\})?\))\.[A-Z]`)
	varianceFirst    = regexp.MustCompile(`<\s*((?:in |out )+)[A-Z]`)
	varianceLater    = regexp.MustCompile(`,\s*((?:in |out )+)[A-Z]`)
	keywordAsMember  = regexp.MustCompile(`\n[ \t]+(abstract|accessor|in|in[\d_]\w*|instanceof)\??[:(]`)
	usingAsName      = regexp.MustCompile(`(using)(?: *[^\w\s$]| as | in | instanceof |\n)`)
	// In an object type, a generic call signature on a new line is read as part of the line before.
	genericSignature = regexp.MustCompile(`^<\s*(?:const )?[A-Z]\w*(?: extends |,| = |>\(|\s+>\()`)
)

func rewriteTSX(text []byte) {
	rewriteTypes(text)
	rewriteJSX(text)
}

func rewriteTypes(text []byte) {
	rewriteScript(text)
	syntax.Overwrite(text, exportTypeStar, ' ')
	syntax.Overwrite(text, keywordAsMember, '_')
	syntax.Overwrite(text, usingAsName, '_')
	syntax.Overwrite(text, varianceFirst, ' ')
	syntax.Overwrite(text, varianceLater, ' ')
	rewriteImportTypes(text)
	separateSignatures(text)
}

func rewriteScript(text []byte) {
	for i, c := range text {
		if c == 0 {
			text[i] = ' '
		}
	}
	syntax.Overwrite(text, exportAttributes, ' ')
	syntax.Overwrite(text, importPhase, ' ')
}

// rewriteJSX replaces each lone ampersand, which JSX allows in text, by an operator that fits
// wherever it does.
func rewriteJSX(text []byte) {
	rewriteScript(text)
	for i := 1; i < len(text)-1; i++ {
		if text[i] == '&' && text[i-1] != '&' && text[i+1] != '&' {
			text[i] = '|'
		}
	}
}

// rewriteImportTypes makes one identifier of each import("…") that is a type.
func rewriteImportTypes(text []byte) {
	syntax.Overwrite(text, typeofImport, '_')
	syntax.Overwrite(text, importOfType, '_')
}

// separateSignatures puts a semicolon in the indentation of each generic call signature that
// follows another member.
func separateSignatures(text []byte) {
	var previous []byte
	for offset := 0; offset < len(text); {
		line, _, _ := bytes.Cut(text[offset:], []byte("\n"))
		code := bytes.TrimSpace(line)
		indent := len(line) - len(bytes.TrimLeft(line, " \t"))
		if indent > 0 && bytes.HasPrefix(code, []byte("<")) && endsType(previous) && genericSignature.Match(text[offset+indent:]) {
			line[0] = ';'
		}
		if len(code) > 0 && code[0] != '/' && code[0] != '*' {
			previous = code
		}
		offset += len(line) + 1
	}
}

func endsType(line []byte) bool {
	return len(line) > 0 && !bytes.HasSuffix(line, []byte("=>")) && !bytes.ContainsAny(line[len(line)-1:], "{([,;=:?|&<")
}
