package atlas

import (
	"cmp"
	"math"
	"path"
	"slices"
	"strings"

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
	sameFolderDecay = 0.9
)

// plumbing names files and folders that everything imports, and that say little about a design.
var plumbing = strings.Fields(`util utils helper helpers common shared compat constant constants const consts error errors
	exception exceptions log logs logger loggers logging types typing typings strings version debug macros icons testing`)

var wordBreaks = strings.NewReplacer("-", ".", "_", ".")

// A route is a reading order in the making.
type route struct {
	*drawing
	// substance is how much of the design a file could hold, judged by itself alone.
	substance []float64
	// depth is how much of the product lies in a file and a few steps below it.
	depth  []float64
	chosen []*snapshot.File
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
		if i == 0 || len(starts) < maxReadEntries && !e.launcher && e.reach > 0 && e.score >= entries[0].score/2 && !isShim(e.file) {
			starts = append(starts, e)
		}
	}
	return starts
}

func isShim(file *snapshot.File) bool { return path.Base(file.Path) == "__main__.py" }

func newRoute(d *drawing) *route {
	r := &route{drawing: d, substance: make([]float64, len(d.product)), depth: make([]float64, len(d.product))}
	for i, file := range d.Snapshot.Files {
		if d.product[i] && file.Parsed {
			r.substance[i] = substance(file)
			if word, _, _ := strings.Cut(wordBreaks.Replace(path.Base(file.Path)), "."); d.namesProject(word) {
				r.substance[i] *= 1.8
			}
		}
	}
	for range 3 {
		deeper := make([]float64, len(r.depth))
		for i, needs := range d.needs {
			squares := 0.0
			for _, n := range needs {
				squares += r.strength(n) * r.depth[n.file.Index] * r.depth[n.file.Index]
			}
			deeper[i] = d.weight[i]*r.substance[i] + 0.6*math.Sqrt(squares)
		}
		r.depth = deeper
	}
	return r
}

// substance holds plumbing, settings, widgets and files of types alone against a file.
func substance(file *snapshot.File) float64 {
	var types, all float64
	for i := range file.Declarations {
		if d := &file.Declarations[i]; d.Container == "" || d.Kind == "method" {
			size := float64(d.End - d.Start)
			if all += size; isType(d) {
				types += size
			}
		}
	}
	value := 1 - 0.5*types/max(all, 1)
	if file.CallCount == 0 && all > 0 {
		value = 0.4
	}
	folder, name := path.Split(strings.ToLower(file.Path))
	stem, _, _ := strings.Cut(strings.TrimPrefix(name, "_"), ".")
	if slices.Contains(plumbing, stem) || strings.Contains(name, ".d.") || strings.HasSuffix(stem, "exception") || strings.HasSuffix(stem, "utils") {
		value *= 0.2
	}
	for segment := range strings.SplitSeq(folder, "/") {
		switch {
		case slices.Contains(plumbing, segment), segment == "ui" && strings.HasSuffix(name, "sx"):
			return value * 0.3
		case segment == "config":
			return value * 0.5
		}
	}
	return value
}

func isType(d *snapshot.Declaration) bool { return d.Kind == "type" || d.Kind == "interface" }

// strength is 1 for a call, and less for a tie that only names something, or that is gone at run time.
func (r *route) strength(n need) float64 {
	from := r.Snapshot.Files[n.arc.From]
	switch {
	case n.arc.Use >= 0 && from.Uses[n.arc.Use].Kind == snapshot.UseCall:
		return 1
	case n.arc.Link >= 0 && from.Links[n.arc.Link].TypeOnly:
		return 0.15
	}
	return 0.5
}

// pull is how strongly a reader of one file is drawn on to another.
func (r *route) pull(n need) float64 {
	i := n.file.Index
	return r.strength(n) * math.Pow(float64(n.arc.Names)+1, 0.25) * r.depth[i] * r.depth[i] * r.substance[i]
}

// flow follows readers down from the entry points, and says how many of them pass through each file.
func (r *route) flow() []float64 {
	const steps, kept = 8, 0.85
	total, current := make([]float64, len(r.product)), make([]float64, len(r.product))
	for _, file := range r.chosen {
		current[file.Index] = 1 / float64(len(r.chosen))
	}
	var pulls []float64
	for range steps {
		next := make([]float64, len(current))
		for from, amount := range current {
			if amount < 1e-5 {
				continue
			}
			sum := math.SmallestNonzeroFloat64
			pulls = pulls[:0]
			for i, n := range r.needs[from] {
				pulls = append(pulls, r.pull(n))
				sum += pulls[i]
			}
			for i, n := range r.needs[from] {
				next[n.file.Index] += kept * amount * pulls[i] / sum
				total[n.file.Index] += kept * amount * pulls[i] / sum
			}
		}
		current = next
	}
	return total
}

// worth blends a file's centrality with its nearness to the entry points, and favours files that
// hold others together over those that are only leaned on.
func (r *route) worth() []float64 {
	const fullBytes = 3000
	// Entry points that reach little, as in a system of plugins, say little about what matters.
	reach := 0.0
	for _, entry := range r.chosen {
		reach = max(reach, r.reach(entry))
	}
	worth, heed := r.flow(), min(0.3, reach)
	for i, file := range r.Snapshot.Files {
		if r.substance[i] == 0 {
			worth[i] = 0
			continue
		}
		worth[i] = math.Pow(0.001+worth[i], heed) * r.weight[i] * r.substance[i] * math.Pow(float64(1+len(r.needs[i])), 0.15) *
			math.Sqrt(min(float64(len(file.Text))/fullBytes, 1))
		if slices.ContainsFunc(r.chosen, func(entry *snapshot.File) bool { return entry.Dir() == file.Dir() }) {
			worth[i] *= 1.8
		}
	}
	return worth
}

// choose returns the spine, and then the worthiest files.
func (r *route) choose(worth []float64) []*snapshot.File {
	picked := slices.Clone(r.chosen)
	for i, at := range r.chosen {
		for range spineSteps - i {
			// The spine ends where little of the product lies below it.
			least := max(r.reach(at, picked...)/2, minSpineReach)
			if at = r.strongest(at, picked); at == nil || r.reach(at, picked...)+r.weight[at.Index]/r.totalWeight <= least {
				break
			}
			picked = append(picked, at)
		}
	}
	for _, file := range picked {
		worth[file.Index] = 0
	}
	for len(picked) < maxReading && len(worth) > 0 && slices.Max(worth) > 0 {
		best := r.Snapshot.Files[slices.Index(worth, slices.Max(worth))]
		picked, worth[best.Index] = append(picked, best), 0
		for _, sibling := range r.Snapshot.Under(best.Dir()) {
			if sibling.Dir() == best.Dir() {
				worth[sibling.Index] *= sameFolderDecay
			}
		}
	}
	return picked[len(r.chosen):]
}

// strongest returns the unread file that draws a reader on most, unless another leads to far more. It may be nil.
func (r *route) strongest(from *snapshot.File, read []*snapshot.File) *snapshot.File {
	const mostCompared = 24
	draw := func(n need) float64 { return r.pull(n) * float64(1+len(r.needs[n.file.Index])) }
	needs := slices.DeleteFunc(slices.Clone(r.needs[from.Index]), func(n need) bool { return slices.Contains(read, n.file) || r.substance[n.file.Index] <= 0.3 })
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
	return max(0, slices.IndexFunc(pending, func(file *snapshot.File) bool {
		_, used := r.readUser(file)
		return used
	}))
}
