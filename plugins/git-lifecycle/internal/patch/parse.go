package patch

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A section is the part of a diff that is about one file.
type section struct {
	path       string
	operation  Operation
	executable bool
	line       int
	hunks      []hunk
	// fromGit means that it opened with "diff --git".
	fromGit bool
}

func (s *section) at(line int) place { return place{s.path, line} }

type hunk struct {
	line int
	// start and oldCount are as the header states them, or -1 if it has no numbers.
	start, oldCount int
	body            []bodyLine
}

type bodyLine struct {
	sign byte // ' ', '-' or '+'
	// text includes its line end, unless the diff says that it has none.
	text string
	line int
}

// old returns the lines that the hunk expects to find.
func (h hunk) old() []bodyLine {
	return slices.DeleteFunc(slices.Clone(h.body), func(l bodyLine) bool { return l.sign == '+' })
}

type parser struct {
	lines []string // without "\n"
	next  int      // an index into lines; the line's number is one more
	base  Base
	noted *repairs

	path  string // of the section being read
	bytes int
	hunks int
}

func parse(diff string, base Base, noted *repairs) ([]*section, error) {
	p := &parser{lines: strings.Split(strings.TrimSuffix(strings.TrimPrefix(diff, bom), "\n"), "\n"), base: base, noted: noted}
	if err := p.skipPreamble(); err != nil {
		return nil, err
	}
	var sections []*section
	for !p.endsAt(p.next) {
		s, err := p.section()
		switch {
		case err != nil:
			return nil, err
		case len(sections) == MaxFiles:
			return nil, tooLarge(s.at(s.line), "the patch has more than %d files", MaxFiles)
		case slices.ContainsFunc(sections, func(earlier *section) bool { return earlier.path == s.path }):
			return nil, ambiguous(s.at(s.line), "the patch has a second section for this file")
		}
		sections = append(sections, s)
	}
	for p.next < len(p.lines) {
		if _, err := p.take(); err != nil {
			return nil, err
		}
	}
	return sections, nil
}

func (p *parser) here() place { return place{p.path, p.next + 1} }

func (p *parser) peek(index int) string {
	if index >= len(p.lines) {
		return ""
	}
	return p.lines[index]
}

// take consumes a line. Limits are enforced here, so that a refusal can name the file.
func (p *parser) take() (string, error) {
	line, at := p.lines[p.next], p.here()
	p.next++
	p.bytes += len(line) + 1
	switch {
	case strings.ContainsRune(line, 0):
		return "", unsupported(at, "the line holds a NUL byte, so the patch is binary")
	case len(line) > MaxLineBytes+len("+"):
		return "", tooLarge(at, "the line is longer than %d bytes", MaxLineBytes)
	case p.bytes > MaxBytes:
		return "", tooLarge(at, "the patch is longer than %d bytes", MaxBytes)
	}
	return line, nil
}

func (p *parser) skipPreamble() error {
	for !p.sectionAt(p.next) {
		switch line := p.peek(p.next); {
		case p.next == len(p.lines):
			return malformed(place{line: 1}, "the patch has no file header")
		case strings.HasPrefix(line, "@@"):
			return malformed(p.here(), "a hunk stands before any file header")
		case isBinaryNotice(line):
			return unsupported(p.here(), "the patch is binary: %.200q", line)
		}
		if _, err := p.take(); err != nil {
			return err
		}
	}
	if strings.TrimSpace(strings.Join(p.lines[:p.next], "")) != "" {
		p.noted.note(place{line: 1}, "text before the first file header was ignored")
	}
	if strings.HasSuffix(p.lines[p.next], "\r") {
		p.noted.note(p.here(), "the patch's own CRLF line ends were read as LF")
		for i, line := range p.lines {
			p.lines[i] = strings.TrimSuffix(line, "\r")
		}
	}
	return nil
}

func (p *parser) sectionAt(index int) bool {
	return strings.HasPrefix(p.peek(index), "diff ") || p.namesAt(index)
}

func (p *parser) namesAt(index int) bool {
	return strings.HasPrefix(p.peek(index), "--- ") && strings.HasPrefix(p.peek(index+1), "+++ ") &&
		(strings.HasPrefix(p.peek(index+2), "@@") || p.peek(index) == "--- "+devNull || p.peek(index+1) == "+++ "+devNull)
}

var gitVersion = regexp.MustCompile(`^\d+\.\d+`)

// endsAt allows for blank lines, and a closing code fence or the signature of `git format-patch`.
func (p *parser) endsAt(index int) bool {
	index = p.pastBlanks(index)
	if p.peek(index) == "```" {
		index++
	} else if p.peek(index) == "-- " && gitVersion.MatchString(p.peek(index+1)) {
		index += 2
	}
	return p.pastBlanks(index) >= len(p.lines)
}

func (p *parser) pastBlanks(index int) int {
	for index < len(p.lines) && p.lines[index] == "" {
		index++
	}
	return index
}

// boundaryAt reports whether a hunk's body could end before the given line.
func (p *parser) boundaryAt(index int) bool {
	index = p.pastBlanks(index)
	return p.endsAt(index) || p.sectionAt(index) || strings.HasPrefix(p.peek(index), "@@")
}

func (p *parser) section() (*section, error) {
	s, err := p.header()
	if err != nil {
		return nil, err
	}
	for p.next = p.pastBlanks(p.next); strings.HasPrefix(p.peek(p.next), "@@"); p.next = p.pastBlanks(p.next) {
		h, err := p.hunk(s)
		if err != nil {
			return nil, err
		}
		s.hunks = append(s.hunks, h)
	}
	if !p.boundaryAt(p.next) {
		return nil, malformed(p.here(), `a hunk that opens with "@@" should stand here`)
	}
	return s, nil
}

var hunkHeader = regexp.MustCompile(`^@@ *-(\d{1,9})(?:,(\d{1,9}))? +\+\d{1,9}(?:,(\d{1,9}))? *@@`)
var bareHunkHeader = regexp.MustCompile(`^@@[ .]*(@@|$)`)

func (p *parser) hunk(s *section) (hunk, error) {
	at := p.here()
	header, err := p.take()
	if err != nil {
		return hunk{}, err
	}
	if p.hunks++; p.hunks > MaxHunks {
		return hunk{}, tooLarge(at, "the patch has more than %d hunks", MaxHunks)
	}
	h, end := hunk{line: at.line, start: -1, oldCount: -1}, -1
	if numbers := hunkHeader.FindStringSubmatch(header); numbers != nil {
		h.start, h.oldCount = numberOr1(numbers[1]), numberOr1(numbers[2])
		end = p.countedEnd(s, h.oldCount, numberOr1(numbers[3]))
	} else if !bareHunkHeader.MatchString(header) {
		return hunk{}, malformed(at, "the hunk's header cannot be read")
	}
	if end < 0 {
		p.noted.note(at, "the hunk's line counts were corrected")
		for end = p.next; !p.boundaryAt(end); {
			end = p.pastBlanks(end) + 1
		}
	}
	if h.body, err = p.body(end); err == nil && len(h.body) == 0 {
		err = malformed(at, "the hunk is empty")
	}
	return h, err
}

func numberOr1(digits string) int {
	if n, err := strconv.Atoi(digits); err == nil {
		return n
	}
	return 1
}

// countedEnd returns where the body ends if the header's counts are right, and otherwise -1.
func (p *parser) countedEnd(s *section, oldCount, newCount int) int {
	end := p.next
	for ; oldCount > 0 || newCount > 0 || strings.HasPrefix(p.peek(end), `\`); end++ {
		// In Git's own output, what looks like a header can be a removed "-- x" and an added "++ y".
		if end == len(p.lines) || !s.fromGit && p.namesAt(end) {
			return -1
		}
		switch signOf(p.lines[end]) {
		case ' ':
			oldCount, newCount = oldCount-1, newCount-1
		case '-':
			oldCount--
		case '+':
			newCount--
		case '\\':
		default:
			return -1
		}
	}
	if oldCount != 0 || newCount != 0 || !p.boundaryAt(end) {
		return -1
	}
	return end
}

func signOf(line string) byte {
	if lostItsSpace(line) {
		return ' '
	}
	return line[0]
}

func lostItsSpace(line string) bool { return line == "" || line == "\r" }

func (p *parser) body(end int) (body []bodyLine, err error) {
	for p.next < end {
		at := p.here()
		line, err := p.take()
		if err != nil {
			return nil, err
		}
		switch sign := signOf(line); {
		case lostItsSpace(line):
			p.noted.note(at, "a blank line was read as context")
			body = append(body, bodyLine{' ', line + "\n", at.line})
		case sign == ' ' || sign == '-' || sign == '+':
			body = append(body, bodyLine{sign, line[1:] + "\n", at.line})
		case strings.HasPrefix(line, `\ `) && len(body) > 0:
			last := &body[len(body)-1]
			last.text = strings.TrimSuffix(last.text, "\n")
		case isBinaryNotice(line):
			return nil, unsupported(at, "the patch is binary")
		default:
			return nil, malformed(at, `a line of a hunk must begin with a space, "-" or "+"`)
		}
	}
	return body, nil
}
