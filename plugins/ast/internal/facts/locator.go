package facts

import (
	"bytes"
	"unicode/utf16"
	"unicode/utf8"
)

// A locator finds positions. It goes on from the last one, so rising offsets cost one pass over
// the text, however long its lines are.
type locator struct {
	text         []byte
	offset       uint32
	line, column uint32 // zero-based
}

func (l *locator) at(offset uint32) Position {
	if offset < l.offset {
		*l = locator{text: l.text}
	}
	passed := l.text[l.offset:offset]
	if lineEnd := bytes.LastIndexByte(passed, '\n'); lineEnd >= 0 {
		l.line += uint32(bytes.Count(passed, []byte{'\n'}))
		l.column, passed = 0, passed[lineEnd+1:]
	}
	for len(passed) > 0 {
		r, size := utf8.DecodeRune(passed)
		l.column, passed = l.column+uint32(utf16.RuneLen(r)), passed[size:]
	}
	l.offset = offset
	return Position{l.line + 1, l.column + 1}
}
