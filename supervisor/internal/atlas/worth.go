package atlas

import (
	"math"
	"path"
	"slices"
	"strings"

	"repoatlas/supervisor/internal/snapshot"
)

// plumbing names files and folders that everything imports, and that say little about a design.
var plumbing = strings.Fields(`util utils helper helpers common shared compat constant constants const consts error errors
	exception exceptions log logs logger loggers logging types typing typings strings version debug warning macros icons testing`)

var wordBreaks = strings.NewReplacer("-", ".", "_", ".")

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
	if slices.Contains(plumbing, stem) || strings.Contains(name, ".d.") || strings.HasSuffix(stem, "exception") || strings.HasSuffix(stem, "utils") ||
		strings.HasSuffix(stem, "helpers") {
		value *= 0.2
	}
	if strings.HasSuffix(stem, "controller") { // nothing imports it, yet requests start there
		value *= 1.5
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

func (r *route) isPlumbing(file *snapshot.File) bool { return r.substance[file.Index] <= 0.3 }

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
	for _, file := range r.starts {
		current[file.Index] = 1 / float64(len(r.starts))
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
	for _, entry := range r.starts {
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
		if slices.ContainsFunc(r.starts, func(entry *snapshot.File) bool { return entry.Dir() == file.Dir() }) {
			worth[i] *= 1.8
		}
	}
	return worth
}
