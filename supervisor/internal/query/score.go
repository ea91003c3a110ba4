package query

import (
	"bytes"
	"math"
	"path"
	"slices"
	"strings"
	"unicode"

	"repoatlas/supervisor/internal/snapshot"
)

// matchesIn returns the scored matches of the file that is folded. They last until the next call.
func (r *ranking) matchesIn(c candidate) []match {
	if r.lines = r.lines[:0]; r.prose {
		r.findLines(c.file)
	} else {
		r.findWholeLines(c.file)
	}
	for i := range r.lines {
		r.lines[i].score = r.linePoints(&r.lines[i])
	}
	r.addDefinitions(c.file)
	recurrence := forRecurrence * min(math.Log1p(float64(len(r.lines)))/4, 1)
	r.dropWeakLines()
	if points := r.pathPoints(c); points > 0 {
		r.lines = append(r.lines, match{file: c.file, score: points})
	}
	forFile := recurrence + forPath*r.share(c.inPath) + forCentrality*math.Sqrt(r.centrality[c.file.Index])
	factor := rolePoints[c.file.Role] * r.share(c.inText|c.inPath)
	for i := range r.lines {
		r.lines[i].score = (r.lines[i].score + forFile) * factor
	}
	return r.lines
}

// findLines lists the lines that hold any term, in order.
func (r *ranking) findLines(file *snapshot.File) {
	var upcoming [maxTerms]int // each term's next match, or the end of the text
	next, end := upcoming[:len(r.terms)], len(file.Text)
	advance := func(i, from int) {
		if next[i] = r.terms[i].find(file.Text, r.folded, from); next[i] < 0 {
			next[i] = end
		}
	}
	for i := range next {
		advance(i, 0)
	}
	line, counted := 1, 0
	for at := slices.Min(next); at < end; at = slices.Min(next) {
		line, counted = line+strings.Count(file.Text[counted:at], "\n"), at
		found := match{file: file, line: line, at: at}
		_, lineEnd := lineAround(file.Text, at)
		for i := range next {
			if next[i] < lineEnd {
				found.terms |= 1 << i
				advance(i, lineEnd)
			}
		}
		r.lines = append(r.lines, found)
	}
}

// findWholeLines lists the lines that hold every term, in order. Each term skips the lines that another lacks.
func (r *ranking) findWholeLines(file *snapshot.File) {
	line, counted := 1, 0
	for start, end, held, i := 0, 0, 0, 0; ; i = (i + 1) % len(r.terms) {
		at := r.terms[i].find(file.Text, r.folded, start)
		if at < 0 {
			return
		}
		if held++; at >= end {
			start, end = lineAround(file.Text, at)
			held = 1
		}
		if held == len(r.terms) {
			line, counted = line+strings.Count(file.Text[counted:at], "\n"), at
			r.lines, start = append(r.lines, match{file: file, line: line, at: at, terms: r.all}), end
		}
	}
}

// lineAround returns the bounds of the line that holds an offset, with its line end.
func lineAround(text string, at int) (start, end int) {
	start, end = strings.LastIndexByte(text[:at], '\n')+1, len(text)
	if i := strings.IndexByte(text[at:], '\n'); i >= 0 {
		end = at + i + 1
	}
	return start, end
}

// linePoints also moves the match to where the line spells the query, if it does.
func (r *ranking) linePoints(m *match) float64 {
	points := forTerms * r.share(m.terms)
	if m.terms != r.all {
		return points
	}
	text := m.file.Text
	start, end := lineAround(text, m.at)
	for _, spelling := range r.spellings {
		if i := bytes.Index(r.folded[start:end], spelling); i >= 0 {
			m.at, points = start+i, points+forLiteral
			if standsAlone(text, m.at, m.at+len(spelling)) {
				points += forWholeWord
			}
			if strings.HasPrefix(text[m.at:], r.query) {
				points += forSameCase
			}
			if !m.file.Parsed && m.file.IsCode() && endsInDeclaringWord(text[start:m.at]) {
				points += forLikelyDefinition
			}
			break
		}
	}
	switch line := strings.TrimSpace(text[start:end]); {
	case len(line) > longLineBytes, strings.HasPrefix(line, "import "), strings.HasPrefix(line, "from "), strings.HasPrefix(line, "use "):
		return points * 0.7
	case !r.prose && (isComment(line) || len(line) <= len(r.query)+1): // a name alone is an entry of an import list
		return points * 0.8
	}
	return points
}

var declaringWords = strings.Fields("class def define enum fn fun func function interface module object protocol struct sub trait type")

func endsInDeclaringWord(before string) bool {
	before = strings.TrimSuffix(before, " ")
	return slices.Contains(declaringWords, before[strings.LastIndexAny(before, " \t#")+1:])
}

func (r *ranking) addDefinitions(file *snapshot.File) {
	listed := len(r.lines)
	for i := range file.Declarations {
		d := &file.Declarations[i]
		exact := r.name.matches(file, d)
		at, found := slices.BinarySearchFunc(r.lines[:listed], int(d.Line), func(m match, line int) int { return m.line - line })
		if !found && exact { // the type of Type.method stands on another line
			at, r.lines = len(r.lines), append(r.lines, match{file: file, line: int(d.Line), terms: r.all})
		} else if !found {
			continue
		}
		m, points := &r.lines[at], float64(forExactDefinition)
		if !exact {
			points = r.namePoints(d, m)
		}
		if points > 0 && d.Exported {
			points += forExport
		}
		if points > 0 && d.Container == "" {
			points += forExport
		}
		if d.Local {
			points *= forLocal
		}
		if points > m.score {
			m.score, m.declaration = points, d
		}
	}
}

func (r *ranking) namePoints(d *snapshot.Declaration, m *match) float64 {
	r.scratch = r.fold(r.scratch, d.Name)
	if slices.ContainsFunc(r.spellings, func(spelling []byte) bool { return bytes.Equal(spelling, r.scratch) }) {
		return forStyledName
	}
	inName, covered := r.termsIn(d.Name, r.scratch), 0
	if inName == 0 || !r.prose && inName != r.all {
		return 0
	}
	for i := range r.terms {
		if inName&(1<<i) != 0 {
			covered += len(r.terms[i].text)
		}
	}
	fit := min(float64(covered)/float64(len(d.Name)), 1)
	return forTerms*r.share(m.terms) + forDefinition*r.share(inName)*(0.3+0.7*fit)
}

// dropWeakLines keeps the lines with every term. A file whose terms are scattered keeps its best line.
func (r *ranking) dropWeakLines() {
	if len(r.lines) > 0 {
		best := slices.MinFunc(r.lines, byScore).line
		r.lines = slices.DeleteFunc(r.lines, func(m match) bool { return m.terms != r.all && m.line != best })
	}
}

// pathPoints makes a hit of a file that the query names, or that matches by its path alone.
func (r *ranking) pathPoints(c candidate) float64 {
	if c.inPath != r.all || !strings.ContainsFunc(r.query, unicode.IsLetter) {
		return 0
	}
	r.scratch = r.fold(r.scratch, "/"+c.file.Path)
	query := "/" + strings.TrimPrefix(string(r.spellings[0]), "./")
	switch filePath := string(r.scratch); {
	case strings.ContainsAny(r.query, "./") && (strings.HasSuffix(filePath, query) || strings.HasSuffix(filePath, query+path.Ext(filePath))):
		return forNamedFile
	case len(r.lines) == 0:
		return forTerms / 2
	}
	return 0
}
