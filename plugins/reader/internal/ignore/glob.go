package ignore

import "strings"

// anyFolders is the segment that matches any number of others.
const anyFolders = "**"

// split cuts a pattern at the slashes outside brackets, and checks its syntax.
func split(pattern string) (segments []string, understood bool) {
	start := 0
	add := func(end int) {
		segment := pattern[start:end]
		if len(segment) > 1 && strings.Trim(segment, "*") == "" {
			segment = anyFolders
		}
		segments = append(segments, segment)
	}
	for i := 0; i < len(pattern); i++ {
		switch pattern[i] {
		case '/':
			add(i)
			start = i + 1
		case '\\':
			if i++; i == len(pattern) {
				return nil, false
			}
			if pattern[i] == '/' {
				if add(i - 1); segments[len(segments)-1] == anyFolders {
					segments = append(segments, "*") // before an escaped slash, Git wants one folder at least
				}
				start = i + 1
			}
		case '[':
			width, _ := bracket(pattern[i:], 0)
			if width == 0 {
				return nil, false
			}
			i += width - 1
		}
	}
	add(len(pattern))
	return segments, true
}

// matchPath and matchName only ever widen their latest wildcard, so neither is exponential.
func (m *Matcher) matchPath(segments []string, path string) bool {
	next, at := 0, 0
	retryNext, retryAt := -1, 0
	for at <= len(path) {
		m.Steps++
		name, _, _ := strings.Cut(path[at:], "/")
		switch {
		case next < len(segments) && segments[next] == anyFolders:
			next++
			retryNext, retryAt = next, at
		case next < len(segments) && m.matchName(segments[next], name):
			next, at = next+1, at+len(name)+1
		case retryNext >= 0:
			skipped, _, _ := strings.Cut(path[retryAt:], "/")
			retryAt += len(skipped) + 1
			next, at = retryNext, retryAt
		default:
			return false
		}
	}
	for next < len(segments) && segments[next] == anyFolders {
		m.Steps++
		next++
	}
	return next == len(segments)
}

func (m *Matcher) matchName(pattern, name string) bool {
	next, at := 0, 0
	retryNext, retryAt := -1, 0
	for at < len(name) || next < len(pattern) {
		width, matched := 1, false
		if next < len(pattern) && pattern[next] == '*' {
			m.Steps++
			next++
			retryNext, retryAt = next, at
			continue
		}
		if next < len(pattern) && at < len(name) {
			width, matched = matchByte(pattern[next:], name[at])
		}
		m.Steps += int64(width)
		switch {
		case matched:
			next, at = next+width, at+1
		case retryNext >= 0 && at < len(name) || retryNext == len(pattern):
			retryAt++
			next, at = retryNext, retryAt
		default:
			return false
		}
	}
	return true
}

// matchByte applies the first element of pattern to c, and returns that element's width.
func matchByte(pattern string, c byte) (width int, matched bool) {
	switch pattern[0] {
	case '?':
		return 1, true
	case '\\':
		return 2, pattern[1] == c
	case '[':
		return bracket(pattern, c)
	default:
		return 1, pattern[0] == c
	}
}

// bracket applies the set that opens pattern. Its width is 0 if it is malformed.
func bracket(pattern string, c byte) (width int, matched bool) {
	i, negated := 1, strings.HasPrefix(pattern, "[!") || strings.HasPrefix(pattern, "[^")
	if negated {
		i++
	}
	const noMember = -1
	previous := noMember
	for first := i; i < len(pattern); i++ {
		if pattern[i] == ']' && i > first {
			return i + 1, matched != negated
		}
		if name, isClass := className(pattern[i:]); isClass {
			ranges, known := classes[name]
			if !known {
				return 0, false
			}
			matched, previous = matched || inRanges(ranges, c), noMember
			i += len("[::]") + len(name) - 1
			continue
		}
		isRange := pattern[i] == '-' && previous != noMember && i+1 < len(pattern) && pattern[i+1] != ']'
		if isRange {
			i++
		}
		if pattern[i] == '\\' && i+1 < len(pattern) {
			i++
		}
		if isRange {
			matched, previous = matched || previous <= int(c) && c <= pattern[i], noMember
		} else {
			matched, previous = matched || c == pattern[i], int(pattern[i])
		}
	}
	return 0, false
}

func className(pattern string) (name string, isClass bool) {
	rest, opens := strings.CutPrefix(pattern, "[:")
	if !opens {
		return "", false
	}
	name, _, closes := strings.Cut(rest, "]")
	name, isClass = strings.CutSuffix(name, ":")
	return name, isClass && closes
}

// classes lists each POSIX class as pairs of first and last byte.
var classes = map[string]string{
	"alnum": "09AZaz", "alpha": "AZaz", "blank": "\t\t  ", "cntrl": "\x00\x1f\x7f\x7f", "digit": "09", "graph": "!~",
	"lower": "az", "print": " ~", "punct": "!/:@[`{~", "space": "\t\n\r\r  ", "upper": "AZ", "xdigit": "09AFaf",
}

func inRanges(ranges string, c byte) bool {
	for i := 0; i < len(ranges); i += 2 {
		if ranges[i] <= c && c <= ranges[i+1] {
			return true
		}
	}
	return false
}
