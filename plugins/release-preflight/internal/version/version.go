// Package version compares versions as npm, Cargo, Python and people spell them.
package version

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// Pattern matches a version inside other text. A suffix with no hyphen must be a word that Python
// or Maven uses, so that "1.2.0.tar" stays 1.2.0.
const Pattern = `\d+(?:\.\d+)+(?i:-[0-9a-z]+(?:[.-][0-9a-z]+)*|(?:[._]?(?:alpha|beta|rc|pre|post|dev|final|a|b|c)(?:\.?\d+)?)+\b)?(?:\+[0-9A-Za-z]+(?:[.-][0-9A-Za-z]+)*)?`

var (
	anywhere = regexp.MustCompile(Pattern)
	semantic = regexp.MustCompile(`^\d+\.\d+\.\d+(-[0-9A-Za-z.-]+)?(\+[0-9A-Za-z.-]+)?$`)
	pieces   = regexp.MustCompile(`\d+|[a-z]+`)
	synonyms = map[string]string{"a": "alpha", "b": "beta", "c": "rc", "dev": "Dev"} // capitals sort first
)

// Bare removes the "v" that may stand before a version.
func Bare(text string) string {
	if len(text) > 1 && (text[0] == 'v' || text[0] == 'V') {
		return text[1:]
	}
	return text
}

// Valid reports whether text is a version and nothing else.
func Valid(text string) bool { return text != "" && anywhere.FindString(text) == text }

// Semantic reports whether text has the three numbers that npm and Cargo insist on.
func Semantic(text string) bool { return semantic.MatchString(text) }

// All returns the versions that text mentions.
func All(text string) []string { return anywhere.FindAllString(text, -1) }

// Same reports whether a and b name one version: 1.2 is 1.2.0, and 1.0rc1 is 1.0.0-RC.1.
func Same(a, b string) bool { return Compare(a, b) == 0 }

// Compare orders versions. A pre-release comes before its release, and a post-release after it.
func Compare(a, b string) int {
	releaseA, suffixA := split(a)
	releaseB, suffixB := split(b)
	return cmp.Or(slices.CompareFunc(releaseA, releaseB, comparePieces),
		cmp.Compare(stage(suffixA), stage(suffixB)), slices.CompareFunc(suffixA, suffixB, comparePieces))
}

func split(text string) (release, suffix []string) {
	text, _, _ = strings.Cut(strings.ToLower(text), "+")
	rest := strings.TrimLeft(text, "0123456789.")
	for number := range strings.SplitSeq(strings.TrimSuffix(text, rest), ".") {
		release = append(release, strings.TrimLeft(number, "0"))
	}
	for len(release) > 0 && release[len(release)-1] == "" {
		release = release[:len(release)-1]
	}
	for _, piece := range pieces.FindAllString(rest, -1) {
		if piece != "final" {
			suffix = append(suffix, cmp.Or(synonyms[piece], strings.TrimLeft(piece, "0")))
		}
	}
	return release, suffix
}

func stage(suffix []string) int {
	switch {
	case len(suffix) == 0:
		return 0
	case suffix[0] == "post":
		return 1
	default:
		return -1
	}
}

// comparePieces orders numbers of any length, which have no leading zero, and then words.
func comparePieces(a, b string) int {
	if strings.Trim(a+b, "0123456789") == "" {
		return cmp.Or(cmp.Compare(len(a), len(b)), strings.Compare(a, b))
	}
	return strings.Compare(a, b)
}
