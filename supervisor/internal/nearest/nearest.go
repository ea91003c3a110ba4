// Package nearest suggests what a mistyped word may have meant.
package nearest

import (
	"slices"
	"strings"
)

// Word returns the candidate closest to word, ignoring case, or "" if there is none.
func Word(word string, candidates []string) string {
	if len(candidates) == 0 {
		return ""
	}
	word = strings.ToLower(word)
	return slices.MinFunc(candidates, func(a, b string) int {
		return Distance(word, strings.ToLower(a)) - Distance(word, strings.ToLower(b))
	})
}

// Distance is the number of bytes to insert, delete or replace to turn a into b.
func Distance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0] = i + 1
		for j := range len(b) {
			replace := diagonal
			if a[i] != b[j] {
				replace++
			}
			diagonal, row[j+1] = row[j+1], min(replace, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
