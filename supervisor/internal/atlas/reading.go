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
	maxReading      = 10
	maxReadEntries  = 2
	maxReadNames    = 3
	sameFolderDecay = 0.85
)

// plumbing names files and folders that everything imports, and that say little about a design.
var plumbing = strings.Fields(`util utils helper helpers common shared compat constant constants const consts error errors
	exception exceptions log logs logger loggers logging types typing typings strings version debug macros ui icons`)

// A route is a reading order in the making.
type route struct {
	*drawing
	// worth is how much each file is worth a newcomer's time.
	worth  []float64
	chosen []*snapshot.File
}

// readingOrder goes from the guides to the entry points, and then on along the imports to the files
// that carry the most of the design.
func (d *drawing) readingOrder(entries []*entryPoint) {
	for _, guide := range head(d.facts.Guides, 2) {
		d.recommend(guide.Place.Path, snapshot.Confirmed, words(guide.Text), d.citePlace(guide.Place))
	}
	entries = startingPoints(entries)
	r := &route{drawing: d, worth: d.worthFrom(entries)}
	for _, e := range entries {
		r.chosen = append(r.chosen, e.file)
		d.recommend(e.file.Path, e.status, e.role, d.citePlace(e.evidence))
	}
	for len(r.chosen) < maxReading {
		next := r.next()
		if next == nil {
			break
		}
		r.explain(next)
		r.chosen = append(r.chosen, next)
		for _, sibling := range d.Snapshot.Under(next.Dir()) {
			if sibling.Dir() == next.Dir() {
				r.worth[sibling.Index] *= sameFolderDecay
			}
		}
	}
}

func (d *drawing) recommend(file string, status snapshot.Status, reason Phrase, evidenceIDs ...string) {
	d.Project.ReadingOrder = append(d.Project.ReadingOrder, file)
	d.conclude(Reading, status, quote("%s: ", file).then(reason), evidenceIDs...).Path = file
}

// startingPoints are the chief entry point, and those that lead to about as much.
func startingPoints(entries []*entryPoint) (starts []*entryPoint) {
	for i, e := range entries {
		if i == 0 || len(starts) < maxReadEntries && e.reach > 0 && e.reach >= entries[0].reach/2 {
			starts = append(starts, e)
		}
	}
	return starts
}

// worthFrom blends a file's centrality with how much of the entry points' work ends up in it.
func (d *drawing) worthFrom(entries []*entryPoint) []float64 {
	flow := d.flowFrom(entries)
	highest := max(slices.Max(append(flow, 0)), math.SmallestNonzeroFloat64)
	worth := make([]float64, len(flow))
	for i, file := range d.Snapshot.Files {
		if d.product[i] && file.Parsed {
			worth[i] = d.weight[i] * math.Pow(0.002+flow[i]/highest, 0.3) * substance(file)
		}
	}
	return worth
}

// flowFrom walks down the dependencies, preferring weighty files from which many names are taken.
func (d *drawing) flowFrom(entries []*entryPoint) []float64 {
	const steps, kept = 8, 0.85
	total, current := make([]float64, len(d.product)), make([]float64, len(d.product))
	for _, e := range entries {
		current[e.file.Index] = 1
	}
	pull := func(n need) float64 {
		return math.Sqrt(float64(n.arc.Names)+0.5) * d.weight[n.file.Index] * float64(1+len(d.needs[n.file.Index]))
	}
	for range steps {
		next := make([]float64, len(current))
		for from, amount := range current {
			if amount < 1e-6 {
				continue
			}
			sum := 0.0
			for _, n := range d.needs[from] {
				sum += pull(n)
			}
			for _, n := range d.needs[from] {
				share := kept * amount * pull(n) / sum
				next[n.file.Index] += share
				total[n.file.Index] += share
			}
		}
		current = next
	}
	return total
}

// substance holds plumbing, declarations alone and very short files against a file.
func substance(file *snapshot.File) float64 {
	const fullBytes = 6000
	value := math.Pow(min(float64(len(file.Text))/fullBytes, 1), 0.25)
	if strings.Contains(file.Path, ".d.") {
		value *= 0.2
	}
	folder, name := path.Split(strings.ToLower(file.Path))
	stem, _, _ := strings.Cut(strings.TrimPrefix(name, "_"), ".")
	if slices.Contains(plumbing, stem) || strings.HasSuffix(stem, "exception") || strings.HasSuffix(stem, "utils") {
		value *= 0.25
	}
	for segment := range strings.SplitSeq(folder, "/") {
		if slices.Contains(plumbing, segment) {
			return value * 0.35
		}
	}
	return value
}

// next prefers a file that one already read depends on, and most of all the last one.
func (r *route) next() *snapshot.File {
	const unconnected, connected, following = 0.45, 1.0, 1.15
	closeness := map[int]float64{}
	for i, from := range r.chosen {
		for _, n := range r.needs[from.Index] {
			if closeness[n.file.Index] = connected; i == len(r.chosen)-1 {
				closeness[n.file.Index] = following
			}
		}
	}
	for _, read := range r.chosen {
		r.worth[read.Index] = 0
	}
	var best *snapshot.File
	highest := 0.0
	for i, worth := range r.worth {
		if worth > highest/following {
			if score := worth * cmp.Or(closeness[i], unconnected); score > highest {
				best, highest = r.Snapshot.Files[i], score
			}
		}
	}
	return best
}

// explain says what a file defines, and who needs it.
func (r *route) explain(file *snapshot.File) {
	var parts []Phrase
	var names, cited []string
	for _, declaration := range r.chiefDeclarations(file) {
		names = append(names, declaration.Name)
		if cited == nil {
			cited = append(cited, r.cite(r.Snapshot.DeclarationEvidence(file, declaration)))
		}
	}
	if names != nil {
		parts = append(parts, words("defines ").then(quotedList(names)))
	}
	users := r.users(file)
	switch by, found := r.readUser(file); {
	case found && users > 1:
		parts = append(parts, quote("used by %s and ", r.shortName(by)).then(words(Count(users-1, "other file"))))
		cited = append(cited, r.citeNeed(by))
	case found:
		parts, cited = append(parts, quote("used by %s", r.shortName(by))), append(cited, r.citeNeed(by))
	case users > 0:
		parts = append(parts, words("used by "+Count(users, "file")))
	case len(r.needs[file.Index]) > 0:
		parts = append(parts, words("draws on "+Count(len(r.needs[file.Index]), "file")))
	case names == nil:
		parts = append(parts, words("source that stands alone"))
	}
	if cited == nil {
		cited = append(cited, r.cite(r.Snapshot.FileEvidence(file)))
	}
	r.recommend(file.Path, snapshot.SyntaxConfirmed, joined(parts, "; "), cited...)
}

// readUser finds the latest file on the route that depends on a file.
func (r *route) readUser(file *snapshot.File) (need, bool) {
	for _, from := range slices.Backward(r.chosen) {
		if i := slices.IndexFunc(r.needs[from.Index], func(n need) bool { return n.file == file }); i >= 0 {
			return r.needs[from.Index][i], true
		}
	}
	return need{}, false
}

// shortName is the base name of the file that has a need, with its folder where that alone says too little.
func (r *route) shortName(n need) string {
	from := r.Snapshot.Files[n.arc.From]
	name := path.Base(from.Path)
	if slices.ContainsFunc(r.chosen, func(other *snapshot.File) bool { return other != from && path.Base(other.Path) == name }) {
		return path.Join(path.Base(from.Dir()), name)
	}
	return name
}

// chiefDeclarations are the top-level ones that are both large and much used.
func (d *drawing) chiefDeclarations(file *snapshot.File) []*snapshot.Declaration {
	users := make([]float64, len(file.Declarations))
	for _, arc := range d.Snapshot.Graph().Dependants[file.Index] {
		for _, target := range d.Snapshot.Files[arc.From].Targets {
			if target.Path == file.Path && int(target.Declaration) < len(users) {
				users[target.Declaration] += d.Snapshot.Files[arc.From].Role.Weight()
			}
		}
	}
	size, named := map[string]float64{}, map[string]bool{}
	var top []int
	for i, declaration := range file.Declarations {
		// A type is as large as its methods, wherever they stand.
		size[cmp.Or(declaration.Container, declaration.Name)] += float64(declaration.End - declaration.Start)
		if declaration.Container == "" && declaration.Kind != "module" && !named[declaration.Name] {
			top, named[declaration.Name] = append(top, i), true
		}
	}
	standing := func(i int) float64 { return (0.2 + users[i]) * size[file.Declarations[i].Name] }
	slices.SortStableFunc(top, func(a, b int) int { return cmp.Compare(standing(b), standing(a)) })
	var chief []*snapshot.Declaration
	for _, i := range head(top, maxReadNames) {
		if standing(i) >= standing(top[0])/20 {
			chief = append(chief, &file.Declarations[i])
		}
	}
	return chief
}
