package query

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// maxTerms is the width of a termSet.
const maxTerms = 32

// A termSet has one bit for each of a pattern's terms.
type termSet uint32

// A term is one word of a query, in lower case.
type term struct {
	text []byte
	// anywhere is set for text that has no word boundaries: CJK, or punctuation alone.
	anywhere bool
	// unfiltered is set where a file's word filter cannot rule the term out.
	unfiltered bool
	// whole is set for a word too short to stand for those that begin with it.
	whole  bool
	rarest int
	weight float64
}

// A pattern is a query, taken apart.
type pattern struct {
	query string
	terms []term
	all   termSet
	// spellings are the query and its words as an identifier in each style, in lower case.
	spellings [][]byte
	// prose may be matched over a whole file, or in part. Otherwise a match is one line with every term.
	prose    bool
	nonASCII bool
	name     symbolName
}

var stopWords = []string{
	"a", "an", "and", "are", "at", "be", "by", "do", "does", "for", "from", "how", "in", "is", "it", "of", "on", "or",
	"that", "the", "this", "to", "what", "when", "where", "which", "who", "why", "with",
}

func newPattern(query string) *pattern {
	p := &pattern{query: query, name: parseName(query), prose: strings.ContainsFunc(query, unicode.IsSpace)}
	p.nonASCII = hasCaseBeyondASCII(query)
	words := splitWords(query)
	for i, word := range words {
		words[i] = string(p.fold(nil, word))
	}
	p.spellings = [][]byte{p.fold(nil, query)}
	for _, joint := range []string{"", "_", "-", " "} {
		if spelling := []byte(strings.Join(words, joint)); len(words) > 1 && !bytes.Equal(spelling, p.spellings[0]) {
			p.spellings = append(p.spellings, spelling)
		}
	}
	if telling := slices.DeleteFunc(slices.Clone(words), func(word string) bool { return slices.Contains(stopWords, word) }); p.prose && len(telling) > 0 {
		words = telling
	}
	for _, word := range words {
		p.addWord(word)
	}
	if len(p.terms) == 0 {
		p.matchLiterally()
	}
	return p
}

// matchLiterally makes the whole query the one term, wherever it stands.
func (p *pattern) matchLiterally() {
	p.terms, p.all = nil, 0
	p.add(term{text: p.spellings[0], anywhere: true, unfiltered: true})
}

func (p *pattern) addWord(word string) {
	runes := []rune(word)
	switch {
	case !isCJK(runes[0]) && p.prose:
		p.add(term{text: []byte(stem(word)), whole: len(word) <= 2})
	case !isCJK(runes[0]):
		p.add(term{text: []byte(word), whole: len(word) <= 2})
	case len(runes) == 1:
		p.add(term{text: []byte(word), anywhere: true})
	default: // it is written without spaces, so each pair of characters may be a word
		p.prose = p.prose || len(runes) > 2
		for i := range len(runes) - 1 {
			p.add(term{text: []byte(string(runes[i : i+2])), anywhere: true})
		}
	}
}

func (p *pattern) add(t term) {
	if len(p.terms) < maxTerms && !slices.ContainsFunc(p.terms, func(held term) bool { return bytes.Equal(held.text, t.text) }) {
		t.unfiltered = t.unfiltered || hasCaseBeyondASCII(string(t.text))
		t.rarest = rarestByte(t.text)
		p.all |= 1 << len(p.terms)
		p.terms = append(p.terms, t)
	}
}

// stem drops an English ending, so that "resolved" finds "resolve" and "resolver".
func stem(word string) string {
	const shortest = 4
	for _, ending := range []string{"ies", "ing", "ion", "ed", "es", "s", "e", "y"} {
		if root, found := strings.CutSuffix(word, ending); found && len(root) >= shortest {
			return root
		}
	}
	return word
}

func hasCaseBeyondASCII(text string) bool {
	return strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII && unicode.SimpleFold(r) != r })
}

func isCJK(r rune) bool {
	return r >= 0x1100 && (r == 'ー' || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul))
}

// splitWords splits at punctuation, at the humps of camelCase and HTTPServer, and around CJK text.
func splitWords(text string) (words []string) {
	start := -1
	for i, r := range text {
		inWord := unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r)
		if start >= 0 && (!inWord || isHump(text, i) || isCJK(r) != isCJK(firstRune(text[start:]))) {
			words, start = append(words, text[start:i]), -1
		}
		if inWord && start < 0 {
			start = i
		}
	}
	if start >= 0 {
		words = append(words, text[start:])
	}
	return words
}

func firstRune(text string) rune {
	r, _ := utf8.DecodeRuneInString(text)
	return r
}

func isUpper(b byte) bool  { return 'A' <= b && b <= 'Z' }
func isLower(b byte) bool  { return 'a' <= b && b <= 'z' }
func isLetter(b byte) bool { return isLower(b | 0x20) }
func isDigit(b byte) bool  { return '0' <= b && b <= '9' }

func isHump(text string, i int) bool {
	return isUpper(text[i]) && (!isUpper(text[i-1]) || i+1 < len(text) && isLower(text[i+1]))
}

// isBoundary reports whether a word can begin or end at an offset.
func isBoundary(text string, i int) bool {
	return i == 0 || i == len(text) || !isLetter(text[i-1]) || !isLetter(text[i]) || isHump(text, i)
}

// standsAlone reports whether text[from:to] is no part of a longer identifier.
func standsAlone(text string, from, to int) bool {
	joins := func(b byte) bool { return isLetter(b) || isDigit(b) || b == '_' }
	return (from == 0 || !joins(text[from-1]) || !joins(text[from])) && (to == len(text) || !joins(text[to]) || !joins(text[to-1]))
}

// find returns the offset of the term's next match at or after from, or -1. It looks for the
// term's rarest byte, since a common first letter would stop the scan at every turn.
func (t *term) find(text string, folded []byte, from int) int {
	for ; from+len(t.text) <= len(folded); from++ {
		i := bytes.Index(folded[from+t.rarest:], t.text[t.rarest:])
		if i < 0 {
			break
		}
		from += i
		if bytes.HasPrefix(folded[from:], t.text) && (t.anywhere || isBoundary(text, from) && (!t.whole || isBoundary(text, from+len(t.text)))) {
			return from
		}
	}
	return -1
}

func rarestByte(text []byte) (at int) {
	const commonestFirst = " etrsniaoclpdumfgh.bvyxwkjqz"
	for i, b := range text {
		if held := strings.IndexByte(commonestFirst, text[at]); held >= 0 && strings.IndexByte(commonestFirst[:held+1], b) < 0 {
			at = i
		}
	}
	return at
}

// termsIn says which terms a text holds.
func (p *pattern) termsIn(text string, folded []byte) (found termSet) {
	for i := range p.terms {
		if p.terms[i].find(text, folded, 0) >= 0 {
			found |= 1 << i
		}
	}
	return found
}

// share is the part of the query's weight that some terms carry.
func (p *pattern) share(found termSet) (share float64) {
	for i := range p.terms {
		if found&(1<<i) != 0 {
			share += p.terms[i].weight
		}
	}
	return share
}

// fold writes text in lower case over buffer. Every byte keeps its offset.
func (p *pattern) fold(buffer []byte, text string) []byte {
	const ones, highBits = 0x0101010101010101, 0x8080808080808080
	buffer = append(buffer[:0], text...)
	rest := buffer
	for ; len(rest) >= 8; rest = rest[8:] { // eight bytes at a time: a search folds the whole repository
		eight := binary.LittleEndian.Uint64(rest)
		low := eight &^ highBits
		upper := (low + (0x80-'A')*ones) &^ (low + (0x7f-'Z')*ones) &^ eight & highBits
		binary.LittleEndian.PutUint64(rest, eight|upper>>2)
	}
	for i, b := range rest {
		if isUpper(b) {
			rest[i] |= 0x20
		}
	}
	if p.nonASCII {
		for i, r := range text {
			if r > unicode.MaxASCII {
				if lower := unicode.ToLower(r); lower != r && utf8.RuneLen(lower) == utf8.RuneLen(r) {
					utf8.EncodeRune(buffer[i:], lower)
				}
			}
		}
	}
	return buffer
}
