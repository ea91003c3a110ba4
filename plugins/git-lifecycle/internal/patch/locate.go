package patch

import (
	"slices"
	"strings"

	"repoatlas/shared/redact"
)

const bom = "\ufeff"

// cutEnding splits a line from its "\n" or "\r\n", which may be absent.
func cutEnding(line string) (text, ending string) {
	for _, ending := range []string{"\r\n", "\n"} {
		if text, ok := strings.CutSuffix(line, ending); ok {
			return text, ending
		}
	}
	return line, ""
}

// keyOf is the part of a line that a patch must get right.
func keyOf(line string) string {
	text, _ := cutEnding(strings.TrimPrefix(line, bom))
	return text
}

// A view is a file's lines in a form that can be searched in linear time.
type view struct {
	keys   []string
	joined string
}

func newView(text string) view {
	var keys []string
	for line := range strings.Lines(text) {
		keys = append(keys, keyOf(line))
	}
	return view{keys, joinKeys(keys)}
}

func joinKeys(keys []string) string { return "\n" + strings.Join(keys, "\n") + "\n" }

func (v view) agreement(keys []string, at int) (lines int) {
	for at >= 0 && lines < len(keys) && at+lines < len(v.keys) && keys[lines] == v.keys[at+lines] {
		lines++
	}
	return lines
}

// find returns up to limit indexes at which keys stand.
func (v view) find(keys []string, limit int) (found []int) {
	needle, line := joinKeys(keys), 0
	for from := 0; len(found) < limit && len(v.keys) > 0; {
		offset := strings.Index(v.joined[from:], needle)
		if offset < 0 {
			break
		}
		line += strings.Count(v.joined[from:from+offset], "\n")
		found = append(found, line)
		from, line = from+offset+1, line+1
	}
	return found
}

// A locator finds hunks in one original text. It also searches the text as redacted, since that is
// how the patch's author saw it.
type locator struct {
	*section
	raw, redacted view
	unterminated  bool
	noted         *repairs
}

func newLocator(s *section, content string, noted *repairs) *locator {
	l := &locator{section: s, raw: newView(content), unterminated: content != "" && !strings.HasSuffix(content, "\n"), noted: noted}
	l.redacted = l.raw
	if safe, lines := redact.File(s.path, []byte(content)); len(lines) > 0 {
		l.redacted = newView(string(safe))
	}
	return l
}

// locate returns the index of the hunk's first old line: where it says, or else the only place that fits.
func (l *locator) locate(h hunk) (int, error) {
	old := h.old()
	if len(old) == 0 {
		return l.locateInsertion(h)
	}
	keys := make([]string, len(old))
	for i, line := range old {
		keys[i] = keyOf(line.text)
	}
	fitsAt := func(at int) bool { return max(l.raw.agreement(keys, at), l.redacted.agreement(keys, at)) == len(keys) }

	var places []int
	switch last, atEnd := old[len(old)-1], len(l.raw.keys)-len(keys); {
	case !strings.HasSuffix(last.text, "\n") && !l.unterminated:
		return 0, misfit(l.at(last.line), "the patch says that the file has no final newline, but it has one")
	case !strings.HasSuffix(last.text, "\n"):
		places = slices.DeleteFunc([]int{atEnd}, func(at int) bool { return !fitsAt(at) })
	case fitsAt(h.start - 1):
		places = []int{h.start - 1}
	default:
		if places = l.raw.find(keys, 2); len(places) == 0 {
			places = l.redacted.find(keys, 2)
		}
	}
	switch {
	case len(places) == 0:
		return 0, l.explainMisfit(h, old, keys)
	case len(places) > 1:
		return 0, ambiguous(l.at(h.line), "the hunk is not where it says, and fits both at line %d and at line %d of the file", places[0]+1, places[1]+1)
	case places[0] != h.start-1:
		l.noted.note(l.at(h.line), "the hunk was moved to the only place where it fits")
	}
	return places[0], nil
}

// A hunk that quotes nothing has only its number to go by.
func (l *locator) locateInsertion(h hunk) (int, error) {
	switch {
	case len(l.raw.keys) == 0:
		return 0, nil
	case h.oldCount != 0 || h.start > len(l.raw.keys):
		return 0, ambiguous(l.at(h.line), "the hunk has no context, and its header does not say after which of the file's %d lines it goes", len(l.raw.keys))
	}
	return h.start, nil
}

// explainMisfit quotes the first line that differs, at the place where the hunk comes closest.
func (l *locator) explainMisfit(h hunk, old []bodyLine, keys []string) error {
	const maxPlacesTried, maxQuotedRunes = 64, 200
	best, agreed := 0, -1
	for _, at := range append([]int{max(h.start-1, 0)}, l.redacted.find(keys[:1], maxPlacesTried)...) {
		if lines := max(l.raw.agreement(keys, at), l.redacted.agreement(keys, at)); lines > agreed {
			best, agreed = at, lines
		}
	}
	if agreed == len(keys) {
		return misfit(l.at(old[agreed-1].line), "the patch says that the file ends here, but it goes on after line %d", best+agreed)
	}
	at, index := l.at(old[agreed].line), best+agreed
	if index >= len(l.redacted.keys) {
		return misfit(at, "the hunk fits nowhere: it expects a line %d, and the file has %d lines", index+1, len(l.redacted.keys))
	}
	return misfit(at, "the hunk fits nowhere: line %d of the file reads %.*q", index+1, maxQuotedRunes, l.redacted.keys[index])
}
