package query

import (
	"cmp"
	"math"
	"slices"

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

// gather ranks on every core. The order is total, so the best do not depend on who found them.
func (r *ranking) gather(candidates []candidate) {
	parts := make([]ranking, workers)
	for i := range parts {
		parts[i] = ranking{pattern: r.pattern, centrality: r.centrality, wanted: r.wanted, partial: r.partial}
	}
	inParallel(len(candidates), func(worker, from, to int) { parts[worker].read(candidates[from:to]) })
	for i := range parts {
		r.best, r.matches, r.files = append(r.best, parts[i].best...), r.matches+parts[i].matches, r.files+parts[i].files
	}
}

func (r *ranking) read(candidates []candidate) {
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
func (r *ranking) candidates(files []*snapshot.File) []candidate {
	found := make([]candidate, len(files))
	inParallel(len(files), func(_, from, to int) {
		var folded []byte
		for at := from; at < to; at++ {
			if file := files[at]; file.HasText() {
				folded = r.fold(folded, file.Path)
				found[at] = candidate{file: file, inPath: r.termsIn(file.Path, folded), inText: r.admittedBy(file)}
			}
		}
	})
	found = slices.DeleteFunc(found, func(c candidate) bool { return c.inText|c.inPath == 0 })
	holders := make([]int, len(r.terms))
	for _, c := range found {
		for i := range holders {
			holders[i] += int(c.inText >> i & 1)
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

func (r *ranking) admittedBy(file *snapshot.File) (terms termSet) {
	for i := range r.terms {
		if r.terms[i].unfiltered || file.MayHoldWord(string(r.terms[i].text)) {
			terms |= 1 << i
		}
	}
	return terms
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
