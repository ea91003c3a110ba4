package redact

import "bytes"

// A literal is the value that a name is given.
type literal struct {
	Span
	// atMost lowers the name's strength where the text may be no assignment at all.
	atMost strength
	// rest is what the value goes on with, if it is longer than was looked at.
	rest        *class
	needsQuotes bool
	// listed is set for an element of a list, which others may follow.
	listed bool
}

var (
	typeBytes  = classOf(alphanumericBytes + "_.&'*[]<>|? ")
	tagText    = classWithout("<\r\n")
	indentDash = classOf(" \t-")
)

// valueOf finds what is assigned to a name, in any of the ways in which languages write that.
func (s *scanner) valueOf(n name) (literal, bool) {
	opening := s.skipBack(n.Start, dotted, maxNameBytes) - 1
	at := n.End
	if closing := s.afterQuote(at); closing > at {
		if s.at(opening) == s.at(closing-1) && s.at(s.skipBack(opening, blank, 4)-1) == '?' {
			return literal{}, false // a branch of a conditional
		}
		if s.at(closing) == ',' && s.at(opening-1) == '(' {
			return s.quoted(n, s.skip(closing+1, space, maxNameBytes), likely)
		}
		if value, found := s.pairedValue(n, closing, opening); found {
			return value, true
		}
		at = s.skip(closing, closers, 1)
	} else if !inLine[s.at(at)] {
		return s.pairedValue(n, at, opening)
	}
	if value, found := s.parallel(n); found {
		return value, true
	}
	if s.has(at, "**") && s.syntax != code { // Markdown's **Password**:
		at += len("**")
	}

	operator := s.skip(at, blank, maxNameBytes)
	if end := s.after(operator, "===", "!==", "==", "!=", "||", "??"); end >= 0 {
		return s.quoted(n, s.skip(end, blank, 4), likely)
	}
	if end := s.after(operator, ":=", "=>", "?=", "=", "："); end >= 0 {
		return s.assigned(n, end)
	}
	switch s.at(operator) {
	case ':':
		return s.afterColon(n, operator+1, opening)
	case '>':
		return s.element(operator+1, s.at(opening) == '<' || s.at(opening) == ':')
	case '(':
		if s.hasFolded(n.Start, "set") || s.hasFolded(n.Start, "with") {
			return s.quoted(n, operator+1, certain)
		}
		return s.quoted(n, operator+1, hint)
	}
	if value, found := s.typed(n, operator); found || operator == at {
		return value, found
	}
	return s.afterSpace(n, operator)
}

var closers = classOf("])")

// afterQuote passes over one quote, which is escaped where JSON stands inside a string.
func (s *scanner) afterQuote(i int) int {
	if end := s.skip(i, backslash, 3); quote[s.at(end)] {
		return end + 1
	}
	return i
}

var backslash = classOf(`\`)

func (s *scanner) afterColon(n name, from, opening int) (literal, bool) {
	isScopeOrBranch := s.at(from) == ':' || s.has(opening-1, "? ")
	if isScopeOrBranch {
		return literal{}, false
	}
	if s.at(from) == '-' && s.has(opening-1, "${") {
		return s.unquoted(n, from+1)
	}
	if s.has(from, "** ") { // Markdown's **Password:**
		from += len("**")
	}
	if value, found := s.typed(n, from); found {
		return value, true
	}
	return s.assigned(n, from)
}

// typed reads a declaration that has a type between its name and its value.
func (s *scanner) typed(n name, from int) (literal, bool) {
	end := s.skip(from, typeBytes, 40)
	annotation := bytes.TrimSpace(s.text[from:end])
	isOneType := !bytes.Contains(annotation, []byte(" ")) || bytes.ContainsAny(annotation, "|&")
	if s.at(end) != '=' || s.at(end-1) != ' ' && s.at(end-1) != ']' || !isOneType {
		return literal{}, false
	}
	return s.quoted(n, s.skip(end+1, space, maxNameBytes), certain)
}

func (s *scanner) assigned(n name, from int) (literal, bool) {
	start := s.skip(from, blank, maxNameBytes)
	if !inLine[s.at(start)] { // a formatter has moved a long value to the next line
		next := s.skip(start, space, maxNameBytes)
		value, found := s.quoted(n, next, likely)
		return value, found && s.at(s.skip(value.End+1, blank, 4)) != ':'
	}
	if c := s.at(start); (c == '|' || c == '>') && !inLine[s.at(s.skip(start+1, indentDash, 2))] && s.syntax != code {
		return s.block(n, s.skip(start, inLine, 4))
	}
	if value, found := s.quoted(n, start, certain); found {
		return value, true
	}
	if s.at(start) == '[' {
		return s.listElement(n, start+1)
	}
	if value, found := s.fallback(n, start); found {
		return value, true
	}
	return s.unquoted(n, start)
}

// afterSpace reads flags, directives and sentences, which have no operator.
func (s *scanner) afterSpace(n name, start int) (literal, bool) {
	isDirective := s.has(n.Start-len("#define "), "#define ") || s.has(n.Start-len("ENV "), "ENV ")
	atMost := hint
	switch end := s.after(start, "is: ", "is "); {
	case isDirective:
		atMost = certain
	case end >= 0:
		start, atMost = end, likely
	case s.has(n.Start, "--") || s.syntax == settings || s.has(n.Start, "PASSWORD '"):
		atMost = likely
	case s.syntax == code && !s.has(n.Start, "PASSWORD") && quote[s.at(start)]:
		return literal{}, false // Go names an import this way
	}
	value, found := s.quoted(n, start, certain)
	if !found {
		value, found = s.unquoted(n, start)
	}
	value.atMost = min(value.atMost, atMost)
	return value, found && s.at(start) != '-' && !value.needsQuotes
}

// pairedValue reads the forms in which the name is itself a value: name="password" value="…".
func (s *scanner) pairedValue(n name, from, opening int) (literal, bool) {
	label := s.skipBack(opening+1, pairGlue, 5)
	if !s.hasFolded(label-len("name"), "name") && !s.hasFolded(label-len("key"), "key") {
		return literal{}, false
	}
	if s.at(from) == '>' {
		return s.element(from+1, true)
	}
	next := s.skip(from, pairGlue, maxNameBytes)
	if !s.hasFolded(next, "value") {
		return literal{}, false
	}
	operator := s.skip(s.afterQuote(next+len("value")), blank, 4)
	if c := s.at(operator); c != ':' && c != '=' {
		return literal{}, false
	}
	return s.assigned(name{Span: Span{next, next + len("value")}, strength: n.strength}, operator+1)
}

var pairGlue = classOf(spaceBytes + quoteBytes + ":=,")

// element reads the text of an XML element.
func (s *scanner) element(from int, isTag bool) (literal, bool) {
	start := s.skip(from, space, maxNameBytes)
	if !isTag {
		return literal{}, false
	}
	if data := s.after(start, "<![CDATA["); data >= 0 {
		n := bytes.Index(s.text[data:min(len(s.text), data+reach)], []byte("]]>"))
		return literal{Span: Span{data, data + n}, atMost: certain}, n > 0
	}
	end := s.skipAll(start, tagText)
	closed := s.has(s.skip(end, space, maxNameBytes), "</")
	return literal{Span: Span{start, end}, atMost: certain}, closed && end > start && quote.count(s.text[start:end]) == 0
}

// block reads the lines of a YAML block scalar that are each one word.
func (s *scanner) block(n name, lineEnd int) (literal, bool) {
	indent := n.Start - s.skipBack(n.Start, inLine, reach)
	value := literal{atMost: certain}
	for {
		start := s.skip(lineEnd, space, reach)
		end := s.skipAll(start, blockBytes)
		if end == start || inLine[s.at(end)] || start-s.skipBack(start, blank, reach) <= indent {
			return value, value.End > 0
		}
		if value.End == 0 {
			value.Start = start
		}
		value.End, lineEnd = end, end
	}
}

var blockBytes = classWithout(spaceBytes + quoteBytes + ":")
