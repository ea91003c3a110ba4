// Package boundedtoml reads a repository's TOML in bounded time and memory.
package boundedtoml

import (
	"bytes"
	"errors"

	"github.com/pelletier/go-toml/v2"
)

// The TOML parser compares each key with all its siblings, and recurses at each bracket and dot.
const (
	maxEntries = 10_000
	maxDots    = 50_000
)

// ErrTooManyEntries is Decode's answer to a text that would take too much time or memory.
var ErrTooManyEntries = errors.New("it has too many keys, tables and arrays")

// Decode is toml.Unmarshal for a manifest, which may begin with a BOM.
func Decode(text []byte, into any) error {
	count := func(mark byte) int { return bytes.Count(text, []byte{mark}) }
	if count('=')+count('[')+count('{') > maxEntries || count('.') > maxDots {
		return ErrTooManyEntries
	}
	return toml.Unmarshal(bytes.TrimPrefix(text, []byte("\ufeff")), into)
}
