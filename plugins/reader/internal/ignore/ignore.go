// Package ignore reads and applies ignore files as Git does, byte for byte and with regard to case.
//
// It judges one path at a time. As in Git, the caller must not descend into an ignored folder.
package ignore

import (
	"slices"
	"strings"
)

// Rules are one file's rules, above those that it overrides. A nil *Rules ignores nothing.
type Rules struct {
	outer *Rules
	base  int // the length of the file's folder in a path, with its slash
	rules []rule
}

type rule struct {
	// Either name is matched against the last segment, or segments against the whole path.
	name       string
	segments   []string
	lastByte   byte // what a match must end in, or 0
	negated    bool
	folderOnly bool
}

// With returns r overridden by the ignore file text, which stands in the folder dir ("" or ending
// in a slash). It also returns the one-based lines that can match nothing because they are malformed.
func (r *Rules) With(dir string, text []byte) (extended *Rules, malformed []int) {
	extended = &Rules{outer: r, base: len(dir)}
	number := 0
	for line := range strings.SplitSeq(strings.TrimPrefix(string(text), "\ufeff"), "\n") {
		number++
		line, _, cut := strings.Cut(strings.TrimSuffix(line, "\r"), "\x00")
		understood := true
		if line = trimSpaces(line); line != "" && line[0] != '#' {
			var parsed rule
			if parsed, understood = parse(line); understood {
				extended.rules = append(extended.rules, parsed)
			}
		}
		if cut || !understood {
			malformed = append(malformed, number)
		}
	}
	if len(extended.rules) == 0 {
		return r, malformed
	}
	return extended, malformed
}

// trimSpaces removes final spaces that no backslash protects.
func trimSpaces(line string) string {
	trimmed := strings.TrimRight(line, " ")
	backslashes := len(trimmed) - len(strings.TrimRight(trimmed, `\`))
	if backslashes%2 == 1 && len(trimmed) < len(line) {
		return trimmed + " "
	}
	return trimmed
}

func parse(line string) (r rule, understood bool) {
	line, r.negated = strings.CutPrefix(line, "!")
	line, r.folderOnly = strings.CutSuffix(line, "/")
	segments, understood := split(strings.TrimPrefix(line, "/"))
	if !understood || line == "" {
		return r, understood
	}
	if last := line[len(line)-1]; !strings.ContainsRune("*?]", rune(last)) {
		r.lastByte = last
	}
	if !strings.Contains(line, "/") {
		r.name = line
		return r, true
	}
	if last := len(segments) - 1; segments[last] == anyFolders {
		segments = slices.Insert(segments, last, "*") // what is inside a folder, but not the folder
	}
	r.segments = segments
	return r, true
}

// A Matcher applies rules, and counts its work so that a caller can bound it.
type Matcher struct {
	Steps int64
}

// Ignored reports whether the last rule that matches path ignores it. path is relative to the same
// root as the folders given to With, and lies below all of them.
func (m *Matcher) Ignored(r *Rules, path string, isFolder bool) bool {
	name, last := path[strings.LastIndexByte(path, '/')+1:], path[len(path)-1]
	for ; r != nil; r = r.outer {
		m.Steps += int64(len(r.rules))
		for i := len(r.rules) - 1; i >= 0; i-- {
			candidate := &r.rules[i]
			if candidate.lastByte != last && candidate.lastByte != 0 || candidate.folderOnly && !isFolder {
				continue
			}
			if candidate.segments == nil && m.matchName(candidate.name, name) ||
				candidate.segments != nil && m.matchPath(candidate.segments, path[r.base:]) {
				return !candidate.negated
			}
		}
	}
	return false
}
