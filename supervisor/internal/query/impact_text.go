package query

import (
	"fmt"
	"slices"
	"strings"
)

// Text leads with the tests, and groups neighbours that have one reason.
func (r *ImpactResult) Text() string {
	var w writer
	r.writeUnknown(&w)
	switch {
	case len(r.Targets) == 0:
		w.line("No file has changed.")
	case r.known > 0 || r.Total > 0:
		known := slices.DeleteFunc(slices.Clone(r.Targets), func(target string) bool { return slices.Contains(r.UnknownTargets, target) })
		if r.known > 0 {
			w.line("Impact of %s%s", sampleOf(known, r.known), remarks(manyTargets(r.known)))
		}
		r.writeTests(&w)
		r.writeAffected(&w)
	}
	for _, unresolved := range r.Unresolved {
		if unresolved.MayNameTarget {
			w.line("Unresolved, and could mean a target: %s:%d imports %s", unresolved.SourcePath, unresolved.Line, unresolved.ModuleSpecifier)
		}
	}
	return w.finish(&r.Common)
}

func manyTargets(known int) string {
	if known <= 3 {
		return ""
	}
	return count(known, "target")
}

func (r *ImpactResult) writeUnknown(w *writer) {
	for _, target := range r.UnknownTargets {
		if r.fromGit {
			w.line("Deleted, or left out of the analysis: %s", target)
			continue
		}
		advice := ""
		if i := slices.IndexFunc(r.NearestPaths, func(n NearestPaths) bool { return n.Target == target }); i >= 0 {
			advice = prefixed("; nearest: ", strings.Join(r.NearestPaths[i].Paths, ", "))
		}
		w.line("Unknown target: %s (missing, ignored or newer than the analysis)%s", target, advice)
	}
	if r.TargetsOmitted > 0 {
		w.line("%s not listed for room: ask about fewer at once.", count(r.TargetsOmitted, "target"))
	}
}

func (r *ImpactResult) writeTests(w *writer) {
	if r.TestsTotal == 0 {
		w.line("Tests: none found")
		return
	}
	w.line("Tests, nearest first: %s", rangeOf(r.offset, len(r.Tests), r.TestsTotal))
	for i, test := range r.Tests {
		if i == 0 || r.testNotes[i] != r.testNotes[i-1] {
			w.line(" %s:", r.testNotes[i])
		}
		w.line("  %s", test)
	}
}

func (r *ImpactResult) writeAffected(w *writer) {
	if r.Total == 0 {
		w.line("Dependants: none found")
		return
	}
	w.line("Dependants, nearest first: %s", rangeOf(r.offset, len(r.Affected), r.Total))
	last := ""
	for _, file := range r.Affected {
		heading := fmt.Sprintf("depth %d, %s", file.Depth, file.Relation)
		if file.Depth > 1 || r.known > 1 || r.TargetCoverage[0].Files > 0 {
			heading += prefixed(" ", file.Via)
		}
		if file.UsesTarget && file.Relation != relationUses {
			heading += ", uses the target's names"
		}
		if heading != last {
			w.line(" %s:", heading)
		}
		w.line("  %s", file.SourcePath)
		last = heading
	}
}
