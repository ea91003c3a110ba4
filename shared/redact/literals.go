package redact

import "bytes"

// wrappers turn a string into another type without changing what it says.
var wrappers = []string{
	"[]byte(", "String::from(", "Some(", "SecretStr(", "Buffer.from(", "new String(", "new TextEncoder().encode(",
	"{", "(", "b", "r#", "r", "u", "@",
}

// quoted reads the string literal at start.
func (s *scanner) quoted(n name, start int, atMost strength) (literal, bool) {
	if wrapped := s.after(start, wrappers...); wrapped >= 0 {
		if s.at(start) == '{' && !quote[s.at(wrapped)] {
			return literal{}, false
		}
		if s.at(wrapped-1) == '(' && !inLine[s.at(wrapped)] {
			wrapped = s.skip(wrapped, space, maxNameBytes)
		}
		value, found := s.quotedAt(n, wrapped, atMost)
		return value, found && (s.at(start) != '{' || s.at(value.End+1) == '}')
	}
	return s.quotedAt(n, start, atMost)
}

func (s *scanner) quotedAt(n name, opening int, atMost strength) (literal, bool) {
	start := s.afterQuote(opening)
	if start == opening {
		return literal{}, false
	}
	if tripled := s.after(opening, `"""`, "'''"); tripled >= 0 {
		start = tripled
	}
	delimiter := s.text[opening:start]
	end := s.closingQuote(start, delimiter)
	if end <= start {
		return literal{}, false
	}
	next := end + len(delimiter)
	// In log("password: " + p + "!") the quote that seems to open a value closes the message.
	closesMessage := len(delimiter) == 1 && !quote[s.at(n.End)] && s.enclosure(n.Start) == delimiter[0] &&
		!looksGenerated(s.text[start:end])
	isUnionMember := s.has(next, " | ") && s.syntax == code
	if closesMessage || isUnionMember || alphanumeric[s.at(next)] {
		return literal{}, false
	}
	if !inLine.all(s.text[start:end]) && !base64Lines.all(s.text[start:end]) {
		return literal{}, false
	}
	return literal{Span: Span{start, end}, atMost: atMost}, true
}

var base64Lines = classOf(alphanumericBytes + "+/=_\r\n \t")

// closingQuote returns -1 for a literal that does not end. It stops at the first quote that could
// open another of its kind, so no byte is read twice for one kind.
func (s *scanner) closingQuote(start int, delimiter []byte) int {
	spansLines := delimiter[0] == '`' || len(delimiter) == 3 && delimiter[0] != '\\'
	for i := start; i < len(s.text); i++ {
		switch c := s.text[i]; {
		case c == delimiter[0] && bytes.HasPrefix(s.text[i:], delimiter):
			return i
		case c == '\n' && !spansLines, c == delimiter[len(delimiter)-1] && delimiter[0] == '\\':
			return -1
		case c == '\\':
			i++
		}
	}
	return -1
}

// inComment is what enclosure returns inside a comment.
const inComment = '#'

// enclosure returns the quote that is open at i, inComment or 0, judging by i's own line.
func (s *scanner) enclosure(i int) byte {
	start := s.skipBack(i, inLine, reach)
	if s.has(s.skip(start, blank, i-start), "* ") {
		return inComment
	}
	var open byte
	for at := start; at < i; at++ {
		switch c := s.text[at]; {
		case c == '\\':
			at++
		case c == open:
			open = 0
		case open != 0:
		case quote[c] && (c != '\'' || !alphanumeric[s.at(at-1)] || !alphanumeric[s.at(at-2)]):
			open = c
		case s.syntax == code && s.after(at, "//", "/*", "# ") >= 0:
			return inComment
		}
	}
	return open
}

var (
	// A value within a line ends where a list, a query string or markup goes on.
	inlineValue = classWithout(spaceBytes + quoteBytes + `\,;&)]}<>|`)
	shellValue  = classWithout(spaceBytes + quoteBytes + `\`)
)

// unquoted reads a value without quotes. Whether that is a literal at all depends on the syntax.
func (s *scanner) unquoted(n name, start int) (literal, bool) {
	end := s.skip(start, inlineValue, reach)
	if end == start || !s.couldStartValue(start) {
		return literal{}, false
	}
	value := literal{Span: Span{start, end}, atMost: likely, rest: inlineValue}
	if s.syntax == code {
		if enclosure := s.enclosure(n.Start); enclosure == 0 || enclosure == s.at(n.End) {
			return s.bareInCode(value)
		}
	}
	keyStart := s.skipBack(n.Start, dotted, maxNameBytes)
	startsLine := !inLine[s.at(s.skipBack(keyStart, indentDash, maxNameBytes)-1)]
	isVariable := start == n.End+1 && s.at(n.End) == '=' && lower.count(s.text[n.Start:n.End]) == 0
	switch {
	case s.syntax == settings && startsLine:
		value = literal{Span: Span{start, s.settingEnd(start)}, atMost: certain}
		if value.End-start == reach {
			value.rest = shellValue
		}
	case isVariable && s.syntax != code && s.syntax != shell && s.at(keyStart-1) != '(':
		value = literal{Span: Span{start, s.skip(start, shellValue, reach)}, atMost: certain, rest: shellValue}
	case isVariable || s.syntax == shell && s.at(start-1) == '=':
		value.atMost = certain
	case s.at(start-1) == '=' && s.at(keyStart-1) == ';':
		value.atMost = certain // a connection string
	default:
		value.End, value.rest = s.beforeFullStop(end), nil
		if end-start == reach {
			value.rest = inlineValue
		}
	}
	return value, value.End > start && !isExpression(s.text[start:value.End])
}

// couldStartValue leaves out YAML's anchors and tags, collections, references and operators.
func (s *scanner) couldStartValue(i int) bool {
	if s.at(i) == '!' || s.at(i) == '*' || s.at(i) == '#' {
		return s.syntax != settings && s.at(i-1) == '=' && s.at(i-2) != ' '
	}
	return !notValueStart[s.at(i)]
}

var notValueStart = classOf("[{(=:?")

// bareInCode accepts a number, and a line of settings inside a string of several lines.
func (s *scanner) bareInCode(value literal) (literal, bool) {
	text := s.text[value.Start:value.End]
	if digit.all(text) {
		return literal{Span: value.Span, atMost: likely, needsQuotes: true}, s.after(value.End, " *", " +", " /", " <<") < 0
	}
	value.atMost = hint
	return value, digit.count(text) > 2 && !inLine[s.at(value.End)] && !isExpression(text) && !bytes.HasPrefix(text, []byte("0x"))
}

func (s *scanner) settingEnd(start int) int {
	line := s.text[start:s.skip(start, inLine, reach)]
	line, _, _ = bytes.Cut(line, []byte(" #"))
	return start + len(bytes.TrimRight(line, " \t\\"))
}

// isExpression is true of a call, an index or a chain of fields.
func isExpression(value []byte) bool {
	head := value
	if n := bytes.IndexAny(value, "([<"); n >= 0 {
		head = value[:n]
	} else if !bytes.ContainsAny(value, ".:") {
		return false
	}
	return expressionBytes.all(head) && !digit[value[0]] && (readsAsWords(head) || digit.count(head) == 0 && len(head) < 16)
}

var expressionBytes = classOf(alphanumericBytes + "_.:$?! ")
