// Package redact replaces secrets in text with a placeholder.
//
// Only values are replaced, never quotes or line ends, so source still parses and keeps its line
// numbers. One pass finds keywords, and matchers look only around them: time is linear in the input.
// No redactor finds every secret.
package redact

import "bytes"

// Placeholder stands where a secret stood. Redacting it again changes nothing.
const Placeholder = "[REDACTED_SECRET]"

// A Span is the bytes text[Start:End]. It holds no line end.
type Span struct{ Start, End int }

// Find returns the secrets in text, in order and without overlap. name is a file name or path, which
// tells how literals are written there, or "" for text of any kind.
func Find(name string, text []byte) []Span {
	var spans []Span
	for _, found := range scan(syntaxOf(name), text) {
		spans = append(spans, found.Span)
	}
	return spans
}

// File returns text without its secrets, and the one-based lines that changed, ascending.
// Where there are none it returns text itself.
func File(name string, text []byte) (redacted []byte, lines []uint32) {
	findings := scan(syntaxOf(name), text)
	if len(findings) == 0 {
		return text, nil
	}
	line, counted := uint32(1), 0
	for _, found := range findings {
		line += uint32(bytes.Count(text[counted:found.Start], []byte{'\n'}))
		counted = found.Start
		if len(lines) == 0 || lines[len(lines)-1] != line {
			lines = append(lines, line)
		}
	}
	return replace(text, findings), lines
}

// Text redacts command output or a message, and counts the replacements.
func Text(s string) (redacted string, matches int) {
	text := []byte(s)
	findings := scan(prose, text)
	if len(findings) == 0 {
		return s, 0
	}
	return string(replace(text, findings)), len(findings)
}

func replace(text []byte, findings []finding) []byte {
	redacted, copied := make([]byte, 0, len(text)+len(Placeholder)), 0
	for _, found := range findings {
		redacted = append(redacted, text[copied:found.Start]...)
		if found.needsQuotes {
			redacted = append(redacted, `"`+Placeholder+`"`...)
		} else {
			redacted = append(redacted, Placeholder...)
		}
		copied = found.End
	}
	return append(redacted, text[copied:]...)
}
