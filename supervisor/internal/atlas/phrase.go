package atlas

import (
	"slices"
	"strconv"
	"strings"
)

// A Phrase is a sentence that knows which of its words are names from the repository, so that each
// format can set those apart. Every span is text to be escaped, never markup.
type Phrase []Span

// A Span is a run of one kind.
type Span struct {
	Text string `json:"text"`
	// Quoted marks a path, a symbol or a command.
	Quoted bool `json:"quoted,omitempty"`
}

func (p Phrase) String() string {
	var text strings.Builder
	for _, span := range p {
		text.WriteString(span.Text)
	}
	return text.String()
}

// MarshalText makes a phrase a plain string in JSON.
func (p Phrase) MarshalText() ([]byte, error) { return []byte(p.String()), nil }

func words(text string) Phrase { return Phrase{{Text: text}} }

// quote puts one name in place of each %s. The format must be our own text.
func quote(format string, names ...string) Phrase {
	var p Phrase
	for _, name := range names {
		before, after, _ := strings.Cut(format, "%s")
		p, format = append(p, Span{Text: before}, Span{Text: name, Quoted: true}), after
	}
	return append(p, Span{Text: format})
}

func (p Phrase) then(more ...Phrase) Phrase { return slices.Concat(append([]Phrase{p}, more...)...) }

func joined(parts []Phrase, separator string) Phrase {
	var p Phrase
	for i, part := range parts {
		if i > 0 {
			p = append(p, Span{Text: separator})
		}
		p = append(p, part...)
	}
	return p
}

func quotedList(names []string) Phrase {
	parts := make([]Phrase, len(names))
	for i, name := range names {
		parts[i] = quote("%s", name)
	}
	return joined(parts, ", ")
}

// Count gives "1 file" and "1,200 files".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return number(n) + " " + noun
}

func number(n int) string {
	digits := strconv.Itoa(n)
	for i := len(digits) - 3; i > 0; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

func firstWord(text string) string {
	word, _, _ := strings.Cut(text, " ")
	return word
}
