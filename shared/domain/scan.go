package domain

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// A scanner keeps its first error, and from then on finds nothing.
type scanner struct {
	rest    string
	compact strings.Builder // what was taken, without the spaces between
	err     error
}

func (s *scanner) fail(err error) {
	if s.err == nil {
		s.err, s.rest = err, ""
	}
}

func (s *scanner) failf(format string, arguments ...any) { s.fail(fmt.Errorf(format, arguments...)) }

func (s *scanner) expected(what string) {
	if s.rest == "" {
		s.failf("ends where %s should follow", what)
	}
	s.failf("has %.20q where %s should be", s.rest, what)
}

func (s *scanner) peek(token string) bool {
	trimmed := strings.TrimLeft(s.rest, " \t\r\n")
	if trimmed != s.rest && strings.HasPrefix(trimmed, ".") && strings.HasSuffix(s.compact.String(), ".") {
		s.compact.WriteByte(' ') // "0. ..1e1" is not "0...1e1"
	}
	s.rest = trimmed
	return strings.HasPrefix(s.rest, token)
}

func (s *scanner) advance(bytes int) string {
	taken := s.rest[:bytes]
	s.compact.WriteString(taken)
	s.rest = s.rest[bytes:]
	return taken
}

func (s *scanner) take(token string) bool {
	if !s.peek(token) {
		return false
	}
	s.advance(len(token))
	return true
}

func (s *scanner) need(token string) {
	if !s.take(token) {
		s.expected(strconv.Quote(token))
	}
}

func isWordRune(r rune) bool {
	return r == '_' || r == '$' || unicode.IsLetter(r) || unicode.IsDigit(r)
}

// word takes a name or a number, and stops before the dots of a range.
func (s *scanner) word() string {
	s.peek("")
	for i, r := range s.rest {
		if !isWordRune(r) && r != '-' && r != '+' && (r != '.' || strings.HasPrefix(s.rest[i:], "..")) {
			return s.advance(i)
		}
	}
	return s.advance(len(s.rest))
}

func (s *scanner) atString() bool { return s.peek(`"`) || s.peek(`'`) }

// quoted takes a string in either kind of quotes.
func (s *scanner) quoted() []uint16 {
	if !s.atString() {
		s.expected("a string in quotes")
		return nil
	}
	quote := s.advance(1)
	units := []uint16{}
	for !strings.HasPrefix(s.rest, quote) {
		r, size := utf8.DecodeRuneInString(s.rest)
		if size == 0 {
			s.expected("the closing quote")
			return nil
		}
		if s.advance(size) == `\` {
			units = append(units, s.escape())
		} else {
			units = utf16.AppendRune(units, r)
		}
	}
	s.advance(1)
	return units
}

func (s *scanner) escape() uint16 {
	const letters, meanings = `\"'/nrtbfv0`, "\\\"'/\n\r\t\b\f\v\x00"
	if s.rest != "" {
		if i := strings.IndexByte(letters, s.rest[0]); i >= 0 {
			s.advance(1)
			return uint16(meanings[i])
		}
		if digits := map[byte]int{'x': 2, 'u': 4}[s.rest[0]]; digits > 0 && len(s.rest) > digits {
			if unit, err := strconv.ParseUint(s.rest[1:1+digits], 16, 16); err == nil {
				s.advance(1 + digits)
				return uint16(unit)
			}
		}
	}
	s.expected(`an escape such as \n or \u00e9`)
	return 0
}
