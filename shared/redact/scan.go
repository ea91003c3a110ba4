package redact

import (
	"bytes"
	"encoding/binary"
	"slices"
)

// reach bounds how far a matcher looks without consuming what it saw. It keeps the scan linear.
const reach = 256

type finding struct {
	Span
	needsQuotes bool // the secret was a bare number in code
}

type scanner struct {
	text     []byte
	syntax   syntax
	findings []finding
	// done is where the last finding ended. Nothing before it is looked for again.
	done int
	// noJWTBefore and noKeyBefore end stretches that their matchers have already rejected.
	noJWTBefore, noKeyBefore int
}

// A trigger runs its matcher wherever its keyword, of three bytes or more, occurs.
type trigger struct {
	keyword string
	anyCase bool // keyword is then in lower case
	match   func(s *scanner, start, end int)
}

const slotBits = 15

var (
	// slots maps the hash of three bytes to an index in buckets. Zero means that no keyword starts so.
	slots   [1 << slotBits]uint8
	buckets = make([][]trigger, 1)
)

func slot(firstBytes uint32) uint32 {
	return ((firstBytes | 0x202020) << 8) * 0x9e3779b1 >> (32 - slotBits)
}

func init() {
	for _, t := range slices.Concat(shapeTriggers(), vendorTriggers(), nameTriggers()) {
		at := slot(uint32(t.keyword[0]) | uint32(t.keyword[1])<<8 | uint32(t.keyword[2])<<16)
		if slots[at] == 0 {
			slots[at] = uint8(len(buckets))
			buckets = append(buckets, nil)
		}
		buckets[slots[at]] = append(buckets[slots[at]], t)
	}
}

func scan(kind syntax, text []byte) []finding {
	s := &scanner{text: text, syntax: kind}
	for at := nextCandidate(text, 0); at >= 0; at = nextCandidate(text, max(at+1, s.done)) {
		for _, t := range buckets[slots[slot(binary.LittleEndian.Uint32(text[at:]))]] {
			if s.done <= at && (s.has(at, t.keyword) || t.anyCase && s.hasFolded(at, t.keyword)) {
				t.match(s, at, at+len(t.keyword))
			}
		}
	}
	return s.findings
}

// nextCandidate is the hot loop: nearly every byte is seen only here.
func nextCandidate(text []byte, from int) int {
	for at := from; at+4 <= len(text); at++ {
		if slots[slot(binary.LittleEndian.Uint32(text[at:at+4]))] != 0 {
			return at
		}
	}
	return -1
}

// add records a secret. One that spans lines is recorded line by line, without its indentation.
func (s *scanner) add(start, end int) {
	for start = max(start, s.done); start < end; {
		stop := end
		if n := bytes.IndexAny(s.text[start:end], "\r\n"); n >= 0 {
			stop = start + n
		}
		if start < stop {
			s.findings = append(s.findings, finding{Span: Span{start, stop}})
		}
		start = s.skip(stop, space, end-stop)
	}
	s.done = max(s.done, end)
}

func (s *scanner) at(i int) byte { return byteAt(s.text, i) }

// byteAt returns 0 outside the text.
func byteAt(text []byte, i int) byte {
	if uint(i) < uint(len(text)) {
		return text[i]
	}
	return 0
}

func (s *scanner) has(i int, word string) bool {
	return i >= 0 && i+len(word) <= len(s.text) && string(s.text[i:i+len(word)]) == word
}

func (s *scanner) hasFolded(i int, lowered string) bool {
	for n := range len(lowered) {
		if c := s.at(i + n); c != lowered[n] && (!upper[c] || c|0x20 != lowered[n]) {
			return false
		}
	}
	return true
}

// after returns the end of the first of words that stands at i, or -1.
func (s *scanner) after(i int, words ...string) int {
	for _, word := range words {
		if s.has(i, word) {
			return i + len(word)
		}
	}
	return -1
}

// skip passes over at most limit bytes of a class.
func (s *scanner) skip(i int, members *class, limit int) int {
	for stop := min(len(s.text), i+limit); i < stop && members[s.text[i]]; {
		i++
	}
	return i
}

// skipAll has no limit, so its caller must consume the bytes or remember that it saw them.
func (s *scanner) skipAll(i int, members *class) int { return s.skip(i, members, len(s.text)) }

// skipBack returns the start of the at most limit bytes of a class that end at i.
func (s *scanner) skipBack(i int, members *class, limit int) int {
	for stop := max(0, i-limit); i > stop && members[s.text[i-1]]; {
		i--
	}
	return i
}

// startsWord is also true after \n, %3D or a terminal's colour code.
func (s *scanner) startsWord(i int) bool {
	if !alphanumeric[s.at(i-1)] || s.at(i-2) == '\\' || s.at(i-3) == '%' {
		return true
	}
	return s.at(i-1) == 'm' && s.has(s.skipBack(i-1, colourBytes, 16)-2, "\x1b[")
}

// A class is a set of bytes.
type class [256]bool

const (
	lowerBytes        = "abcdefghijklmnopqrstuvwxyz"
	upperBytes        = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	digitBytes        = "0123456789"
	alphanumericBytes = lowerBytes + upperBytes + digitBytes
	spaceBytes        = " \t\r\n"
	quoteBytes        = "\"'`"
)

var (
	lower        = classOf(lowerBytes)
	upper        = classOf(upperBytes)
	digit        = classOf(digitBytes)
	alphanumeric = classOf(alphanumericBytes)
	hexadecimal  = classOf(digitBytes + "abcdefABCDEF")
	base64Bytes  = classOf(alphanumericBytes + "+/=")
	urlSafe      = classOf(alphanumericBytes + "-_")
	dotted       = classOf(alphanumericBytes + "-_.")
	tokenBytes   = classOf(alphanumericBytes + "-_.~+/=")
	colourBytes  = classOf(digitBytes + ";")
	blank        = classOf(" \t")
	space        = classOf(spaceBytes)
	quote        = classOf(quoteBytes)
	inLine       = classWithout("\r\n")
)

func classOf(members string) *class {
	var c class
	for i := range len(members) {
		c[members[i]] = true
	}
	return &c
}

func classWithout(others string) *class {
	c := classOf(others + "\x00\x1b")
	for i := range c {
		c[i] = !c[i]
	}
	return c
}

func (c *class) count(value []byte) (n int) {
	for _, b := range value {
		if c[b] {
			n++
		}
	}
	return n
}

func (c *class) all(value []byte) bool { return c.count(value) == len(value) }
