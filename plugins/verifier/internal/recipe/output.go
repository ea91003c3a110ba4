package recipe

import (
	"bytes"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"repoatlas/shared/redact"
)

// leadInBytes of earlier output are kept to be searched and never shown, so that the end of a secret
// is still known for one. The longest is a private key.
const leadInBytes = 64 << 10

// A tail keeps the end of a stream in bounded memory.
type tail struct {
	limit   int
	secrets []string
	window  []byte
	dropped bool
}

// newTail also hides the values in env that are secrets by their names, wherever they are printed.
func newTail(limit int, env map[string]string) *tail {
	t := &tail{limit: limit}
	for name, value := range env {
		if _, found := redact.Text(name + "=" + value); found > 0 && value != "" {
			t.secrets = append(t.secrets, value)
		}
	}
	return t
}

// capacity allows for text that shrinks, as colours and secrets are taken out.
func (t *tail) capacity() int { return 2*leadInBytes + 2*t.limit }

func (t *tail) Write(chunk []byte) (int, error) {
	t.window = append(t.window, chunk...)
	if surplus := len(t.window) - t.capacity(); surplus > t.capacity() {
		t.window, t.dropped = t.window[:copy(t.window, t.window[surplus:])], true
	}
	return len(chunk), nil
}

type output struct {
	text      string
	truncated bool
	secrets   int
}

// finish redacts first, and only then cuts.
func (t *tail) finish() output {
	text, found := plain(t.window), 0
	for _, secret := range t.secrets {
		found += bytes.Count(text, []byte(secret))
		text = bytes.ReplaceAll(text, []byte(secret), []byte(redact.Placeholder))
	}
	from := 0
	if t.dropped {
		from = min(leadInBytes, len(text)/2)
	}
	var redacted []byte
	for _, span := range redact.Find("", text) {
		if span.End > from {
			redacted = append(append(redacted, text[from:max(from, span.Start)]...), redact.Placeholder...)
			from, found = span.End, found+1
		}
	}
	redacted = append(redacted, text[from:]...)

	kept := redacted[max(0, len(redacted)-t.limit):]
	truncated := t.dropped || len(kept) < len(redacted)
	if line := bytes.IndexByte(kept, '\n'); truncated && line >= 0 && line < len(kept)/8 {
		kept = kept[line+1:]
	}
	for len(kept) > 0 && !utf8.RuneStart(kept[0]) {
		kept = kept[1:]
	}
	return output{string(kept), truncated, found}
}

var colours = regexp.MustCompile(`\x1b\[[0-9;:?]*[A-Za-z]`)

// plain removes what is meant for a terminal, which could also split a secret in two.
func plain(raw []byte) []byte {
	return []byte(strings.Map(func(r rune) rune {
		switch {
		case r == '\r':
			return '\n'
		case unicode.IsControl(r) && r != '\n' && r != '\t':
			return utf8.RuneError
		default:
			return r
		}
	}, strings.ReplaceAll(string(colours.ReplaceAll(raw, nil)), "\r\n", "\n")))
}
