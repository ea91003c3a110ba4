package atlas

import (
	"cmp"
	"path"
	"slices"

	"repoatlas/supervisor/internal/snapshot"
)

const (
	maxReading     = 10
	maxReadEntries = 2
	// spineSteps are taken straight down from the chief entry point, before anything is chosen for its own worth.
	spineSteps = 3
	// minSpineReach is the least share of the product that must lie below a step of the spine.
	minSpineReach = 0.1
	// Each file that is chosen makes the rest of its folder worth this much less.
	sameFolderDecay  = 0.9
	asideFolderDecay = 0.5
)

// A route is a reading order in the making.
type route struct {
	*drawing
	// substance is how much of the design a file could hold, judged by itself alone.
	substance []float64
	// depth is how much of the product lies in a file and a few steps below it.
	depth  []float64
	chosen []*snapshot.File
	// starts are the entry points whose imports show the way.
	starts []*snapshot.File
}

// readingOrder goes from the guides to the entry points, and then on along the imports to the files
// that carry the most of the design.
func (d *drawing) readingOrder(entries []*entryPoint) {
	for _, guide := range head(d.facts.Guides, 2) {
		d.recommend(guide.Place.Path, snapshot.Confirmed, words(guide.Text), d.citePlace(guide.Place))
	}
	r := newRoute(d)
	entries = startingPoints(entries)
	for _, e := range entries {
		r.chosen = append(r.chosen, e.file)
		if e.kind != application || path.Ext(e.file.Path) != ".java" { // there the framework finds the parts
			r.starts = append(r.starts, e.file)
		}
		d.recommend(e.file.Path, e.status, e.role, d.citePlace(e.evidence))
	}
	pending := r.choose(r.worth())
	for len(pending) > 0 {
		i := r.next(pending)
		r.explain(pending[i])
		r.chosen, pending = append(r.chosen, pending[i]), slices.Delete(pending, i, i+1)
	}
	if len(r.chosen) == len(entries) {
		r.largestUnparsed()
	}
}

// largestUnparsed is all that can be offered of a product in a language that is not parsed.
func (r *route) largestUnparsed() {
	files := slices.DeleteFunc(slices.Clone(r.Snapshot.Files), func(file *snapshot.File) bool {
		return !r.product[file.Index] || file.Parsed || !file.HasText() || slices.Contains(r.chosen, file)
	})
	slices.SortStableFunc(files, func(a, b *snapshot.File) int { return cmp.Compare(b.Size, a.Size) })
	for _, file := range head(files, maxReading/2) {
		r.recommend(file.Path, snapshot.Inferred, words("one of the largest source files; it was not parsed"), r.cite(r.Snapshot.FileEvidence(file)))
	}
}

func (d *drawing) recommend(file string, status snapshot.Status, reason Phrase, evidenceIDs ...string) {
	d.Project.ReadingOrder = append(d.Project.ReadingOrder, file)
	d.conclude(Reading, status, quote("%s: ", file).then(reason), evidenceIDs...).Path = file
}

// startingPoints are the chief entry point, and those that lead to about as much.
func startingPoints(entries []*entryPoint) (starts []*entryPoint) {
	for i, e := range entries {
		if i == 0 || len(starts) < maxReadEntries && !e.launcher && e.reach > 0 && e.score >= 0.6*entries[0].score &&
			(e.runs() || entries[0].runs()) && !isShim(e.file) {
			starts = append(starts, e)
		}
	}
	return starts
}

func isShim(file *snapshot.File) bool { return path.Base(file.Path) == "__main__.py" }

// choose returns the spine, and then the worthiest files.
func (r *route) choose(worth []float64) []*snapshot.File {
	picked := slices.Clone(r.chosen)
	for i, at := range r.starts {
		for range spineSteps - 2*i {
			// The spine ends where little of the product lies below it.
			least := max(r.reach(at, picked...)/2, minSpineReach)
			if at = r.strongest(at, picked); at == nil || r.reach(at, picked...)+r.weight[at.Index]/r.totalWeight <= least {
				break
			}
			picked = append(picked, at)
		}
	}
	if r.starts != nil {
		r.favourCalled(worth, picked)
	}
	for _, file := range picked {
		worth[file.Index] = 0
	}
	for len(picked) < maxReading && len(worth) > 0 && slices.Max(worth) > 0 {
		best := r.Snapshot.Files[slices.Index(worth, slices.Max(worth))]
		aside := len(r.starts) > 0 && !r.neededBy(picked, best)
		picked, worth[best.Index] = append(picked, best), 0
		for _, sibling := range r.Snapshot.Under(best.Dir()) {
			if aside { // one file is enough of a part that the route does not lead to
				worth[sibling.Index] *= asideFolderDecay
			} else if sibling.Dir() == best.Dir() {
				worth[sibling.Index] *= sameFolderDecay
			}
		}
	}
	return picked[len(r.chosen):]
}

// favourCalled raises the files that the spine calls, the more so if they lie beside their caller.
func (r *route) favourCalled(worth []float64, spine []*snapshot.File) {
	factors := map[int]float64{}
	for _, from := range spine {
		for _, n := range r.needs[from.Index] {
			switch {
			case r.strength(n) < 1 || r.isPlumbing(n.file):
			case n.file.Dir() == from.Dir():
				factors[n.file.Index] = 2
			default:
				factors[n.file.Index] = max(factors[n.file.Index], 1.3)
			}
		}
	}
	for i, factor := range factors {
		worth[i] *= factor
	}
}

func (r *route) neededBy(files []*snapshot.File, needed *snapshot.File) bool {
	return slices.ContainsFunc(files, func(from *snapshot.File) bool {
		return slices.ContainsFunc(r.needs[from.Index], func(n need) bool { return n.file == needed })
	})
}

// strongest returns the unread file that draws a reader on most, unless another leads to far more. It may be nil.
func (r *route) strongest(from *snapshot.File, read []*snapshot.File) *snapshot.File {
	const mostCompared = 24
	draw := func(n need) float64 { return r.pull(n) * float64(1+len(r.needs[n.file.Index])) }
	needs := slices.DeleteFunc(slices.Clone(r.needs[from.Index]), func(n need) bool { return slices.Contains(read, n.file) || r.isPlumbing(n.file) })
	slices.SortStableFunc(needs, func(a, b need) int { return cmp.Compare(draw(b), draw(a)) })
	var best *snapshot.File
	furthest := -1.0
	for _, n := range head(needs, mostCompared) {
		if reach := r.reach(n.file, read...); reach > 1.5*furthest {
			best, furthest = n.file, reach
		}
	}
	return best
}

// next is the first pending file that one already read depends on, so that each step follows from an earlier one.
func (r *route) next(pending []*snapshot.File) int {
	return max(0, slices.IndexFunc(pending, func(file *snapshot.File) bool { return r.neededBy(r.chosen, file) }))
}
