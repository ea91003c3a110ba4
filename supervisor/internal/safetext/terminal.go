// Package safetext keeps repository text from acting as anything but text where it is shown.
package safetext

import (
	"fmt"
	"strings"
	"unicode"
)

// Block spells out control and direction characters, keeping line ends and tabs.
func Block(text string) string {
	return spellOut(text, func(r rune) bool { return r != '\n' && r != '\t' && steersDisplay(r) })
}

// Line is Block for text that must stay on one line, such as a path.
func Line(text string) string { return spellOut(text, steersDisplay) }

func steersDisplay(r rune) bool {
	return unicode.IsControl(r) || r > unicode.MaxASCII && unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

func spellOut(text string, unsafe func(rune) bool) string {
	text = strings.ToValidUTF8(text, "\uFFFD")
	if !strings.ContainsFunc(text, unsafe) {
		return text
	}
	var spelled strings.Builder
	for _, r := range text {
		if unsafe(r) {
			fmt.Fprintf(&spelled, `\u%04x`, r)
		} else {
			spelled.WriteRune(r)
		}
	}
	return spelled.String()
}
