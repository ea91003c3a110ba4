package language

import (
	"bytes"
	"errors"

	"github.com/pelletier/go-toml/v2"
)

// The TOML parser compares each key with all its siblings, and recurses at each bracket and dot.
const (
	maxTOMLEntries = 10_000
	maxTOMLDots    = 50_000
)

// ErrTooManyEntries is DecodeTOML's answer to a text that would take too much time or memory.
var ErrTooManyEntries = errors.New("it has too many keys, tables and arrays")

// DecodeTOML reads a manifest in bounded time and memory.
func DecodeTOML(text []byte, into any) error {
	count := func(mark byte) int { return bytes.Count(text, []byte{mark}) }
	if count('=')+count('[')+count('{') > maxTOMLEntries || count('.') > maxTOMLDots {
		return ErrTooManyEntries
	}
	return toml.Unmarshal(bytes.TrimPrefix(text, []byte("\ufeff")), into)
}
