package patch

import (
	"cmp"
	"slices"
	"strings"
)

// A row is one line of the patched file.
type row struct {
	text string
	// origin is its index in the original, or -1 if it was added.
	origin int
	// line is where the diff adds it.
	line int
}

// A splice is one run of removed and added lines, placed in the original.
type splice struct {
	at, removed int
	added       []row
	line        int
}

// An application is the work of patching one file.
type application struct {
	*section
	original Original
	before   []string
	noted    *repairs

	splices []splice
	// quotesBOM and quotesEnd mean that the diff shows that it knows of the BOM, or of the missing final newline.
	quotesBOM, quotesEnd bool
}

func apply(s *section, original Original, noted *repairs) (*File, error) {
	if strings.ContainsRune(original.Content, 0) {
		return nil, unsupported(s.at(s.line), "the file is binary")
	}
	a := &application{section: s, original: original, before: slices.Collect(strings.Lines(original.Content)), noted: noted}
	locator := newLocator(s, original.Content, noted)
	for _, h := range s.hunks {
		at, err := locator.locate(h)
		if err != nil {
			return nil, err
		}
		a.place(h, at)
	}
	rows, err := a.assemble()
	if err != nil {
		return nil, err
	}
	if s.operation == Delete && len(rows) > 0 {
		return nil, misfit(s.at(s.line), "the patch deletes the file, but does not remove all of its %d lines", len(a.before))
	}
	rows = a.keepEnd(a.keepBOM(rows))

	file := &File{Path: s.path, Operation: s.operation, Executable: original.Executable || s.operation == Add && s.executable, before: a.before}
	var content strings.Builder
	for _, r := range rows {
		content.WriteString(r.text)
	}
	file.Content, file.changes = content.String(), changesBetween(a.before, rows)
	if s.operation == Modify && len(file.changes) == 0 {
		return nil, malformed(s.at(s.line), "the patch leaves the file as it is")
	}
	return file, a.screen(file, rows)
}

// place turns a located hunk into splices.
func (a *application) place(h hunk, at int) {
	ending, foreign := a.endingFor(h, at)
	if foreign {
		a.noted.note(a.at(h.line), "added lines were given the file's own line ends")
	}
	inRun := false
	for _, line := range h.body {
		if line.sign != ' ' && !inRun {
			a.splices = append(a.splices, splice{at: at, line: line.line})
		}
		inRun = line.sign != ' '
		if line.sign == '+' {
			if text, own := cutEnding(line.text); foreign && own != "" {
				line.text = text + ending
			}
			run := &a.splices[len(a.splices)-1]
			run.added = append(run.added, row{line.text, -1, line.line})
			continue
		}
		if inRun {
			a.splices[len(a.splices)-1].removed++
		}
		a.quotesBOM = a.quotesBOM || at == 0 && strings.HasPrefix(line.text, bom)
		a.quotesEnd = a.quotesEnd || !strings.HasSuffix(line.text, "\n")
		_, found := cutEnding(a.before[at])
		ending, at = cmp.Or(found, ending), at+1
	}
}

// endingFor returns the file's line end where the hunk begins, and whether the hunk was written with another.
func (a *application) endingFor(h hunk, at int) (ending string, foreign bool) {
	compared := false
	for i, line := range h.old() {
		_, written := cutEnding(line.text)
		_, found := cutEnding(a.before[at+i])
		if written != "" && found != "" {
			ending, foreign, compared = cmp.Or(ending, found), foreign || written != found, true
		}
	}
	if compared {
		return ending, foreign
	}
	ending = a.usualEnding()
	addsCRLF := slices.ContainsFunc(h.body, func(line bodyLine) bool { return strings.HasSuffix(line.text, "\r\n") })
	return ending, ending == "\r\n" && !addsCRLF
}

// usualEnding is CRLF only for a file that has no other.
func (a *application) usualEnding() string {
	if crlf := strings.Count(a.original.Content, "\r\n"); crlf > 0 && crlf == strings.Count(a.original.Content, "\n") {
		return "\r\n"
	}
	return "\n"
}

func (a *application) assemble() (rows []row, err error) {
	slices.SortStableFunc(a.splices, func(x, y splice) int { return x.at - y.at })
	normalize := a.original.Normalized && !strings.Contains(a.original.Content, "\r\n")
	next := 0
	keepUpTo := func(end int) {
		for ; next < end; next++ {
			rows = append(rows, row{a.before[next], next, 0})
		}
	}
	for i, s := range a.splices {
		if i > 0 && (s.at < next || s.at == a.splices[i-1].at) {
			return nil, ambiguous(a.at(s.line), "this hunk and the one at patch line %d both change line %d of the file", a.splices[i-1].line, s.at+1)
		}
		keepUpTo(s.at)
		for _, added := range s.added {
			if text, ending := cutEnding(added.text); normalize && ending == "\r\n" {
				added.text = strings.TrimRight(text, "\r") + "\n"
				a.noted.note(a.at(added.line), "CRLF became LF, as Git stores this file")
			}
			rows = append(rows, added)
		}
		next += s.removed
	}
	keepUpTo(len(a.before))
	return rows, nil
}

// keepBOM keeps a BOM at the front of the file when the diff does not know of it.
func (a *application) keepBOM(rows []row) []row {
	if a.quotesBOM || !strings.HasPrefix(a.original.Content, bom) || len(rows) == 0 || rows[0].origin == 0 {
		return rows
	}
	if first := slices.IndexFunc(rows, func(r row) bool { return r.origin == 0 }); first >= 0 {
		rows[first].text = strings.TrimPrefix(rows[first].text, bom)
	}
	rows[0].text = bom + strings.TrimPrefix(rows[0].text, bom)
	a.noted.note(a.at(a.splices[0].line), "the file's BOM was kept")
	return rows
}

// keepEnd ends every line but the last, and leaves that one open if it was and the diff does not know it.
func (a *application) keepEnd(rows []row) []row {
	rows = slices.DeleteFunc(rows, func(r row) bool { return r.text == "" })
	if len(rows) == 0 {
		return nil
	}
	ending := a.usualEnding()
	for i := range rows[:len(rows)-1] {
		if !strings.HasSuffix(rows[i].text, "\n") {
			rows[i].text += ending
			a.noted.note(a.at(cmp.Or(rows[i].line, rows[i+1].line, a.line)), "a line that is no longer the last was given a line end")
		}
	}
	last, wasOpen := &rows[len(rows)-1], a.original.Content != "" && !strings.HasSuffix(a.original.Content, "\n")
	if text, own := cutEnding(last.text); wasOpen && !a.quotesEnd && last.origin < 0 && own != "" && text != "" {
		last.text = text
		a.noted.note(a.at(last.line), "the file was left without a final newline, as it was")
	}
	return rows
}
