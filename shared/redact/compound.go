package redact

import "bytes"

var (
	lookupBytes   = classOf(alphanumericBytes + quoteBytes + "_.?$[]()")
	nameListBytes = classOf(alphanumericBytes + "_., ")
)

// fallback reads the literal that stands in for a missing setting: token = env.T || "…".
func (s *scanner) fallback(n name, start int) (literal, bool) {
	operator := s.skip(s.skip(start, lookupBytes, maxNameBytes), space, maxNameBytes)
	end := s.after(operator, "||", "??", "or ", "?: ")
	if end < 0 {
		return literal{}, false
	}
	return s.quoted(n, s.skip(end, space, maxNameBytes), likely)
}

// listElement reads the literal after a list's bracket or comma. Such lists often hold names, so only its shape can tell.
func (s *scanner) listElement(n name, from int) (literal, bool) {
	value, found := s.quotedAt(n, s.skip(from, space, maxNameBytes), hint)
	value.listed = true
	return value, found
}

// following returns the element after one of a list.
func (s *scanner) following(n name, value literal) (literal, bool) {
	if !value.listed || s.at(value.End+1) != ',' {
		return literal{}, false
	}
	return s.listElement(n, value.End+2)
}

// parallel reads a name's own value in a statement that assigns to several: user, password := "a", "…".
func (s *scanner) parallel(n name) (literal, bool) {
	if s.syntax != code {
		return literal{}, false
	}
	first, last := s.skipBack(n.Start, nameListBytes, maxNameBytes), s.skip(n.End, nameListBytes, maxNameBytes)
	at := s.after(last, ":= ", "= ")
	if at < 0 || inLine[s.at(first-1)] && s.at(first-1) != '\t' || !bytes.Contains(s.text[first:last], []byte(",")) {
		return literal{}, false
	}
	for range bytes.Count(s.text[first:n.Start], []byte(",")) {
		end := s.skip(at, lookupBytes, maxNameBytes)
		if earlier, found := s.quotedAt(n, at, certain); found {
			end = earlier.End + 1
		}
		if at = s.after(end, ", "); at < 0 {
			return literal{}, false
		}
	}
	return s.quoted(n, at, certain)
}
