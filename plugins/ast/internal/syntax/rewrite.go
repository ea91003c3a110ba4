package syntax

import "regexp"

// Overwrite fills the first group of each match of pattern with one character.
func Overwrite(text []byte, pattern *regexp.Regexp, with byte) {
	for _, match := range pattern.FindAllSubmatchIndex(text, -1) {
		for i := match[2]; i < match[3]; i++ {
			text[i] = with
		}
	}
}
