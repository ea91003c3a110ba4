package rust

import (
	"bytes"
	"regexp"
	"sync"
)

// wrapperStarts are how macros are named that hold ordinary items and only say when they are compiled.
var wrapperStarts = []string{"cfg_", "if_", "feature!", "pin_project"}

var (
	// Its second group is a label, which shows that the macro has a syntax of its own.
	wrapperCall = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^([\w:]{1,80}! ?\{)(\s{0,200}\w{1,80}:[^:])?`) })
	branch      = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:(?:else\s+)?if\s*#\[[^{}]*\]|else)\s*\{`)
	})
)

// What an open brace belongs to.
const (
	plainBrace = iota
	wrapperBrace
	branchBrace // of cfg_if!
)

// unwrapItems takes the braces off cfg_if! and its like, whose insides the grammar would otherwise
// leave as bare tokens. The items of every branch are then seen.
func unwrapItems(text []byte) []byte {
	if !mayHoldWrapper(text) {
		return text
	}
	text = bytes.Clone(text)
	var open []int
	for i, lineStart := 0, true; i < len(text); {
		end := skipLiteral(text, i)
		switch c := text[i]; {
		case c == '{':
			open = append(open, plainBrace)
		case c == '}' && len(open) > 0:
			if open[len(open)-1] != plainBrace {
				text[i] = ';'
			}
			open = open[:len(open)-1]
		case lineStart && wrapperAt(text[i:]) > 0:
			end, open = i+wrapperAt(text[i:]), append(open, wrapperBrace)
			closeCall(text[i:end])
		case len(open) > 0 && open[len(open)-1] == wrapperBrace && branchAt(text, i) > 0:
			end, open = i+branchAt(text, i), append(open, branchBrace)
			blank(text[i:end])
		}
		lineStart = text[i] == '\n' || lineStart && (text[i] == ' ' || text[i] == '\t')
		i = end
	}
	return text
}

func mayHoldWrapper(text []byte) bool {
	for line := range bytes.Lines(text) {
		if wrapperAt(bytes.TrimLeft(line, " \t")) > 0 {
			return true
		}
	}
	return false
}

func wrapperAt(text []byte) int {
	for _, start := range wrapperStarts {
		if len(text) > len(start) && string(text[:len(start)]) == start {
			if found := wrapperCall().FindSubmatch(text); found != nil && found[2] == nil {
				return len(found[1])
			}
		}
	}
	return 0
}

// branchAt takes a lone else for cfg_if's only if the brace before it has been taken off.
func branchAt(text []byte, i int) int {
	const longestCondition = 2000
	if !bytes.HasPrefix(text[i:], []byte("if ")) && !bytes.HasPrefix(text[i:], []byte("else")) {
		return 0
	}
	if text[i] == 'e' && !bytes.HasSuffix(bytes.TrimRight(text[:i], " \t\n"), []byte(";")) {
		return 0
	}
	return len(branch().Find(text[i:min(len(text), i+longestCondition)]))
}

// closeCall turns `name! {` into the empty call `name!{}`, or else removes it.
func closeCall(call []byte) {
	if bytes.HasSuffix(call, []byte(" {")) {
		copy(call[len(call)-2:], "{}")
	} else {
		blank(call)
	}
}

func blank(text []byte) {
	for i, c := range text {
		if c != '\n' {
			text[i] = ' '
		}
	}
}

// skipLiteral returns the end of the comment, string or character at i, or else i+1.
func skipLiteral(text []byte, i int) int {
	rest := text[i:]
	switch {
	case bytes.HasPrefix(rest, []byte("//")):
		return i + lengthThrough(rest, 2, "\n") - 1
	case bytes.HasPrefix(rest, []byte("/*")):
		return i + lengthThrough(rest, 2, "*/")
	case bytes.HasPrefix(rest, []byte(`'\`)):
		return i + lengthThrough(rest, 3, "'")
	case rest[0] == '\'' && len(rest) > 2 && rest[2] == '\'':
		return i + 3
	case rest[0] != '"':
		return i + 1
	}
	before := bytes.TrimRight(text[:i], "#")
	if bytes.HasSuffix(before, []byte("r")) {
		return i + lengthThrough(rest, 1, `"`+string(text[len(before):i]))
	}
	for i++; i < len(text) && text[i] != '"'; i++ {
		if text[i] == '\\' {
			i++
		}
	}
	return i + 1
}

func lengthThrough(text []byte, from int, end string) int {
	from = min(from, len(text))
	if n := bytes.Index(text[from:], []byte(end)); n >= 0 {
		return from + n + len(end)
	}
	return len(text)
}
