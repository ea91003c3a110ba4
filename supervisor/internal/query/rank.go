package query

import (
	"bytes"
	"cmp"
	"math"
	"path"
	"slices"
	"strings"

	"repoatlas/supervisor/internal/snapshot"
)

// Points. The definition of the very name outranks any mention, whatever the roles of the two files.
const (
	forExactDefinition  = 200
	forStyledName       = 130 // the same words in another case or style
	forNamedFile        = 110
	forDefinition       = 45 // times how well the declared name and the query cover each other
	forLikelyDefinition = 20 // in a language that is not parsed
	forTerms            = 25
	forLiteral          = 8
	forWholeWord        = 8
	forSameCase         = 6
	forPath             = 12
	forRecurrence       = 8
	forCentrality       = 8
	forExport           = 3

	// forLocal scales the points of a declaration inside a function.
	forLocal = 0.65
	// leastShare of the query's weight makes a partial match.
	leastShare = 0.5
	// crowding is how much each better hit in a file holds back the next, so that hits spread over files.
	crowding = 0.6
	// A longer line is data or minified code, and says little.
	longLineBytes = 400
)

var rolePoints = map[snapshot.Role]float64{
	snapshot.RoleSource: 1, snapshot.RoleConfig: 0.8, snapshot.RoleDocs: 0.75, snapshot.RoleTooling: 0.72,
	snapshot.RoleExample: 0.7, snapshot.RoleTest: 0.68, snapshot.RoleGenerated: 0.6, snapshot.RoleFixture: 0.6,
}

// A match is a line, or with line 0 a file's path.
type match struct {
	file        *snapshot.File
	line, at    int
	terms       termSet
	declaration *snapshot.Declaration
	score       float64
}

func byScore(a, b match) int {
	if a.score != b.score {
		return cmp.Compare(b.score, a.score)
	}
	return cmp.Or(a.file.Index-b.file.Index, a.line-b.line)
}

// A ranking reads only the files whose word filters admit the query, and keeps no index of places.
type ranking struct {
	*pattern
	centrality []float64
	wanted     int

	best           []match
	floor          float64 // a lower score cannot be among the best
	matches, files int
	partial        bool

	folded, scratch []byte
	lines           []match
}

type candidate struct {
	file           *snapshot.File
	inText, inPath termSet
}

func rank(s *snapshot.Snapshot, files []*snapshot.File, p *pattern, wanted int) *ranking {
	r := &ranking{pattern: p, centrality: s.Centrality(), wanted: wanted}
	candidates := r.candidates(files)
	r.gather(candidates)
	switch {
	case r.matches > 0:
	case p.prose:
		r.partial = true
		r.gather(candidates)
	case !p.terms[0].anywhere: // perhaps the query begins inside a word
		p.matchLiterally()
		return rank(s, files, p, wanted)
	}
	r.trim()
	return r
}

func (r *ranking) gather(candidates []candidate) {
	for _, c := range candidates {
		if !r.suffices(c) {
			continue
		}
		r.folded = r.fold(r.folded, c.file.Text)
		for i := 0; i < len(r.terms) && r.suffices(c); i++ {
			if c.inText&(1<<i) != 0 && r.terms[i].find(c.file.Text, r.folded, 0) < 0 {
				c.inText &^= 1 << i
			}
		}
		if r.suffices(c) {
			r.keep(r.matchesIn(c))
		}
	}
}

func (r *ranking) suffices(c candidate) bool {
	if !r.prose {
		return c.inText == r.all || c.inPath == r.all
	}
	return c.inText|c.inPath == r.all || r.partial && r.share(c.inText|c.inPath) >= leastShare
}

// candidates finds which terms each file may hold, and weighs the rarer terms more.
func (r *ranking) candidates(files []*snapshot.File) (found []candidate) {
	holders := make([]int, len(r.terms))
	for _, file := range files {
		if !file.HasText() {
			continue
		}
		r.scratch = r.fold(r.scratch, file.Path)
		c := candidate{file: file, inPath: r.termsIn(file.Path, r.scratch)}
		for i := range r.terms {
			if r.terms[i].unfiltered || file.MayHoldWord(string(r.terms[i].text)) {
				c.inText |= 1 << i
				holders[i]++
			}
		}
		if c.inText|c.inPath != 0 {
			found = append(found, c)
		}
	}
	total := 0.0
	for i := range r.terms {
		r.terms[i].weight = math.Log(2 + float64(len(files))/float64(1+holders[i]))
		total += r.terms[i].weight
	}
	for i := range r.terms {
		r.terms[i].weight /= total
	}
	return found
}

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
	if c.inPath != r.all {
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

func (r *ranking) keep(found []match) {
	if len(found) == 0 {
		return
	}
	r.files, r.matches = r.files+1, r.matches+len(found)
	found = slices.DeleteFunc(found, func(m match) bool { return m.score < r.floor })
	slices.SortFunc(found, byScore)
	for better, m := range first(found, r.wanted) {
		m.score /= 1 + crowding*float64(better)
		r.best = append(r.best, m)
	}
	if len(r.best) > 2*r.wanted {
		r.trim()
		r.floor = r.best[len(r.best)-1].score
	}
}

func (r *ranking) trim() {
	slices.SortFunc(r.best, byScore)
	r.best = first(r.best, r.wanted)
}
