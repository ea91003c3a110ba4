package query

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"repoatlas/supervisor/internal/safetext"
	"repoatlas/supervisor/internal/snapshot"
)

// cost is in thirds of a token. A character outside ASCII can be a token or two by itself.
func cost(text string) (thirds int) {
	for _, r := range text {
		if thirds++; r > unicode.MaxASCII {
			thirds += 4
		}
	}
	return thirds
}

type mapLine struct {
	start uint32
	text  string
}

// draw takes items in order of value until one does not fit.
func (r *MapResult) draw(tokens int) {
	var files []*snapshot.File
	lines := map[*snapshot.File][]mapLine{}
	spent, taken := 0, 0
	for _, item := range r.items {
		var added []mapLine
		if lines[item.file] == nil {
			added = append(added, mapLine{0, safetext.Line(shown(item.file.Path)) + "\n"})
		}
		if d := item.declaration; d != nil {
			added = append(added, mapLine{d.Start + 1, " " + safetext.Line(mapSignature(item.file, d)) + "\n"})
		}
		before := len(lines[item.file])
		for _, line := range added {
			if spent+cost(line.text) <= tokens*bytesByToken && (line.start == 0 || lines[item.file] != nil) {
				spent, lines[item.file] = spent+cost(line.text), append(lines[item.file], line)
			}
		}
		if before == 0 && lines[item.file] != nil {
			files = append(files, item.file)
		}
		if len(lines[item.file]) < before+len(added) {
			break
		}
		taken++
	}
	var text strings.Builder
	for _, file := range files {
		slices.SortStableFunc(lines[file], func(a, b mapLine) int { return cmp.Compare(a.start, b.start) })
		for _, line := range lines[file] {
			text.WriteString(line.text)
		}
	}
	r.Map, r.EstimatedTokens, r.FilesShown = text.String(), (spent+bytesByToken-1)/bytesByToken, len(files)
	r.Truncated = taken < len(r.items) || r.FilesShown < r.FilesTotal
}

// mapSignature leaves out type parameters and a long value. It names a member's type, since the
// map may not show the type itself.
func mapSignature(file *snapshot.File, d *snapshot.Declaration) string {
	head := signature(file, d, 4*mapSignatureBytes)
	at := 0
	if strings.HasPrefix(head, "func (") || d.Name == d.Container { // a Go method and a constructor name their type
		return snapshot.Clip(head, mapSignatureBytes)
	}
	for at < len(head) && (d.Name == "" || !strings.HasPrefix(head[at:], d.Name) || !standsAlone(head, at, at+len(d.Name))) {
		at++
	}
	if at == len(head) {
		return snapshot.Clip(head, mapSignatureBytes)
	}
	name, rest := head[:at]+d.QualifiedName(), withoutTypeParameters(head[at+len(d.Name):])
	if before, value, assigned := strings.Cut(rest, " = "); assigned && !strings.Contains(before, "(") {
		value = withoutTypeParameters(strings.TrimPrefix(value, "async "))
		switch {
		case d.Kind != "type" && strings.HasPrefix(value, "("): // an arrow function
			name, rest = strings.TrimPrefix(name, "const "), value
		case len(name)+len(rest) > mapSignatureBytes/2:
			rest = before
		}
	}
	return snapshot.Clip(name+rest, mapSignatureBytes)
}

func withoutTypeParameters(text string) string {
	depth := 0
	for i := range len(text) {
		switch {
		case text[i] == '<':
			depth++
		case depth == 0:
			return text[i:]
		case text[i] == '>' && text[i-1] != '=':
			depth--
		}
	}
	return ""
}

func (r *MapResult) shrink() bool {
	if r.EstimatedTokens == 0 {
		return false
	}
	r.draw(fewer(min(r.EstimatedTokens, replyBytes/bytesByToken)))
	return true
}

// Text is the map, and one line on what it leaves out.
func (r *MapResult) Text() string {
	var w writer
	w.WriteString(r.Map)
	switch {
	case r.FilesTotal == 0:
		w.line("The analysis listed no file.")
	case r.Truncated:
		w.line("Shown: the main signatures of %d of %s. For others give a focus or more tokens, or look up a path.", r.FilesShown, count(r.FilesTotal, "source file"))
	}
	return w.finish(&r.Common)
}
