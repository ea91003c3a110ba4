package atlas

import (
	"cmp"
	"slices"
	"strings"

	"repoatlas/contracts/gen/surveyv1"
	"repoatlas/supervisor/internal/snapshot"
)

// maxMeasured bounds the entry points whose reach is walked.
const maxMeasured = 64

// rank puts first what leads to the most of the product, and what bears the project's name.
func (d *drawing) rank(found []*entryPoint) {
	// Where nothing is run, every published library may be what the project is for.
	onlyLibraries := !slices.ContainsFunc(found, (*entryPoint).runs)
	measured := 0
	for i, e := range found {
		share, central := d.standing(e.file)
		if owner := d.owner[e.file.Index]; onlyLibraries && e.kind == library && owner >= 0 {
			central = central || !d.Packages[owner].declared.Private
		}
		if (e.runs() || central && e.kind == library) && measured < maxMeasured {
			measured, e.reach = measured+1, d.reach(e.file)
		}
		e.score = d.score(e, share, central)
		if onlyLibraries && e.kind == library && central {
			e.score += d.precedence(e, share)
		}
		// A manifest lists its chief command first, and a launcher follows what it launches.
		if before := found[max(i-1, 0)]; e.launcher {
			e.score = before.score
		} else if e.kind == program && before.kind == program && before.evidence.GetPath() == e.evidence.GetPath() && before.reach > e.reach/2 &&
			(before.file != e.file || !d.namesProject(e.name)) {
			e.score = min(e.score, before.score)
		}
	}
	d.holdBackCompanions(found)
	slices.SortStableFunc(found, func(a, b *entryPoint) int { return cmp.Compare(b.score, a.score) })
}

// holdBackCompanions halves the commands of lesser packages where the project is, in the main, a library.
func (d *drawing) holdBackCompanions(found []*entryPoint) {
	const leadingReach = 0.25
	if !slices.ContainsFunc(found, func(e *entryPoint) bool { return e.kind == library && e.reach > leadingReach }) {
		return
	}
	for _, e := range found {
		_, central := d.standing(e.file)
		if e.kind == program && d.owner[e.file.Index] >= 0 && !central && !d.bearsName(e) && !strings.HasPrefix(e.file.Path, "apps/") {
			e.score /= 2
		}
	}
}

func (d *drawing) bearsName(e *entryPoint) bool {
	return d.namesProject(e.name) || e.status == snapshot.SyntaxConfirmed && d.namesProject(d.programName(e.file))
}

// precedence puts a family's own library before its adapters, which reach further only because they build on it.
func (d *drawing) precedence(e *entryPoint, share float64) float64 {
	if p := d.Packages[d.owner[e.file.Index]]; p.Folder == "." || d.namesProject(p.Name) {
		return 1 + share
	}
	return share
}

func (e *entryPoint) runs() bool { return e.kind == program || e.kind == application }

// standing gives the share of the product in a file's package, and whether that is the project's chief package.
func (d *drawing) standing(file *snapshot.File) (share float64, central bool) {
	if d.owner[file.Index] < 0 {
		return 0, false
	}
	p := d.Packages[d.owner[file.Index]]
	share = p.weight / d.totalWeight
	return share, p.Folder == "." || d.namesProject(p.Name) || share > dominantShare
}

// namesScope reports whether other packages are published under a package's name, as @acme/core is under acme.
func (d *drawing) namesScope(name string) bool {
	return slices.ContainsFunc(d.Packages, func(p Package) bool { return strings.HasPrefix(p.Name, "@"+name+"/") }) &&
		!slices.ContainsFunc(d.facts.Entries, func(entry *surveyv1.Entry) bool { return entry.Kind == program && entry.Name == name })
}

// score is negative for what is not worth a mention.
func (d *drawing) score(e *entryPoint, share float64, central bool) float64 {
	switch {
	case e.kind == subpath && central:
		return d.weight[e.file.Index] / 1000
	case e.kind == subpath:
		return -1
	case e.kind == library && central && d.namesScope(e.name):
		return 0.5 + 1.2*e.reach
	case e.kind == library && central:
		return 0.1 + 1.2*e.reach
	case e.kind == library:
		return share / 4
	case isShim(e.file) && e.evidence.GetPath() == e.file.Path:
		return 0.1 + e.reach/2 // `python -m` is a second way in
	case e.kind == program && !central && strings.HasPrefix(e.file.Path, "apps/"):
		return 0.4 + e.reach // a monorepo's command is its product, though plugins may hide what it reaches
	case d.bearsName(e):
		return 0.25 + e.reach
	case central || strings.HasPrefix(e.file.Path, "apps/"):
		return 0.2 + e.reach
	}
	return 0.1 + 0.9*e.reach
}

// reach is the share of the product's weight that a file leads to, without passing through some others.
func (d *drawing) reach(start *snapshot.File, avoided ...*snapshot.File) float64 {
	seen := make([]bool, len(d.product))
	seen[start.Index] = true
	for _, file := range avoided {
		seen[file.Index] = true
	}
	total := 0.0
	for queue := []int{start.Index}; len(queue) > 0; queue = queue[1:] {
		for _, n := range d.needs[queue[0]] {
			if i := n.file.Index; !seen[i] {
				seen[i], queue, total = true, append(queue, i), total+d.weight[i]/d.totalWeight
			}
		}
	}
	return total
}

// users counts the product's files that depend on a file.
func (d *drawing) users(file *snapshot.File) (count int) {
	for _, arc := range d.Snapshot.Graph().Dependants[file.Index] {
		if d.product[arc.From] {
			count++
		}
	}
	return count
}
