package patch

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

const fullContext = 3

// render writes the canonical patch with as much context as the limit leaves room for.
func (r *Result) render() (fits bool) {
	for context := fullContext; context >= 0; context-- {
		w := &writer{context: context, short: context < fullContext}
		for _, file := range r.Files {
			w.file(file)
		}
		if w.Len() <= MaxBytes {
			r.Canonical, r.ShortContext = w.String(), w.short
			return true
		}
	}
	return false
}

type writer struct {
	strings.Builder
	context int
	short   bool
}

func (w *writer) file(f *File) {
	oldName, newName, mode := quotedName("a/", f.Path), quotedName("b/", f.Path), regularMode
	fmt.Fprintf(w, "diff --git %s %s\n", oldName, newName)
	if f.Executable {
		mode = executableMode
	}
	if strings.Contains(f.Path, " ") {
		oldName, newName = oldName+"\t", newName+"\t"
	}
	switch f.Operation {
	case Add:
		fmt.Fprintf(w, "new file mode %s\n", mode)
		oldName = devNull
	case Delete:
		fmt.Fprintf(w, "deleted file mode %s\n", mode)
		newName = devNull
	}
	if len(f.changes) > 0 {
		fmt.Fprintf(w, "--- %s\n+++ %s\n", oldName, newName)
	}
	f.Additions, f.Deletions, f.Hunks = 0, 0, 0
	for rest := f.changes; len(rest) > 0; f.Hunks++ {
		count := 1
		for count < len(rest) && w.joins(f, rest[count-1], rest[count]) {
			count++
		}
		w.hunk(f, rest[:count])
		rest = rest[count:]
	}
}

func (w *writer) joins(f *File, first, second change) bool {
	gap := second.at - (first.at + first.removed)
	return gap <= 2*w.context && f.showable(second.at-1, -1, gap) == gap
}

// showable counts the lines that may serve as context, from an index in one direction.
func (f *File) showable(index, step, most int) (lines int) {
	for ; lines < most && index >= 0 && index < len(f.before); index += step {
		if line := f.before[index]; f.withheld[index] || len(line) > MaxLineBytes || !utf8.ValidString(line) {
			break
		}
		lines++
	}
	return lines
}

func (w *writer) hunk(f *File, changes []change) {
	first, last := changes[0], changes[len(changes)-1]
	end := last.at + last.removed
	leading, trailing := f.showable(first.at-1, -1, w.context), f.showable(end, 1, w.context)
	w.short = w.short || leading < min(w.context, first.at) || trailing < min(w.context, len(f.before)-end)

	next := first.at - leading
	fmt.Fprintf(w, "@@ -%s +%s @@\n", span(next, end+trailing), span(first.to-leading, last.to+len(last.added)+trailing))
	for _, c := range changes {
		w.lines(' ', f.before[next:c.at]...)
		next = c.at + c.removed
		w.lines('-', f.before[c.at:next]...)
		for _, added := range c.added {
			w.lines('+', added.text)
		}
		f.Additions, f.Deletions = f.Additions+len(c.added), f.Deletions+c.removed
	}
	w.lines(' ', f.before[end:end+trailing]...)
}

func span(from, to int) string {
	switch to - from {
	case 0:
		return fmt.Sprintf("%d,0", from)
	case 1:
		return fmt.Sprint(to)
	}
	return fmt.Sprintf("%d,%d", from+1, to-from)
}

func (w *writer) lines(sign byte, lines ...string) {
	for _, line := range lines {
		w.WriteByte(sign)
		w.WriteString(line)
		if !strings.HasSuffix(line, "\n") {
			w.WriteString("\n\\ No newline at end of file\n")
		}
	}
}
