package atlas

import (
	"fmt"
	"strings"

	"repoatlas/supervisor/internal/snapshot"
)

func (d *drawing) limitations() {
	coverage := &d.Coverage
	note := func(parts ...Phrase) { d.Limitations = append(d.Limitations, Phrase{}.then(parts...)) }

	if coverage.Interrupted {
		note(words("The analysis was interrupted, so everything above is partial."))
	}
	if scope := d.Snapshot.Scope; scope != nil {
		note(words("Only "+Count(len(scope), "path")+" analysed: "), quotedList(head(scope, 3)), words("."))
	}
	if coverage.BudgetExhausted() {
		note(words("Budgets ran out: "), quotedList(head(coverage.ExhaustedBudgets, 8)), words(". Raise them in the configuration, or narrow the scope."))
	}
	if d.facts.failure != "" {
		note(words("Manifests were not all surveyed: " + d.facts.failure + "."))
	}
	if len(coverage.Manifests) > 0 {
		place, reason := d.aManifestProblem()
		note(words(Count(len(coverage.Manifests), "manifest")+" not understood, such as "), quote("%s", place), words(": "+reason+"."))
	}
	if missed := causes(coverage, true); missed != nil {
		note(words("Missed: "), missed, words("."))
	}
	if skipped := causes(coverage, false); skipped != nil {
		note(words("Left out, or read only in part: "), skipped, words("."))
	}
	if hidden := d.hiddenEdges(); hidden != nil {
		note(hidden)
	}
	note(words(fmt.Sprintf("Of %s listed, %s read and %s parsed. Nothing was run: commands are untried, and what is wired at run time is not seen.",
		Count(coverage.FilesListed, "file"), number(coverage.FilesRead), number(coverage.FilesParsed))))
}

// aManifestProblem prefers one of the survey's, which knows the line.
func (d *drawing) aManifestProblem() (place, reason string) {
	if len(d.facts.Problems) == 0 {
		return d.Coverage.Manifests[0].Path, d.Coverage.Manifests[0].Reason
	}
	first := d.facts.Problems[0]
	if first.Place.Line == 0 {
		return first.Place.Path, first.Text
	}
	return fmt.Sprint(first.Place.Path, ":", first.Place.Line), first.Text
}

// causes lists those that were not asked for, each with an example, or the others.
func causes(coverage *snapshot.Coverage, incomplete bool) Phrase {
	const mostNamed = 6
	var parts []Phrase
	others := 0
	for _, cause := range coverage.Causes {
		switch {
		case cause.Incomplete != incomplete, cause.Cause == snapshot.CauseManifestProblem:
		case len(parts) == mostNamed:
			others += cause.Count
		default:
			part := words(strings.ReplaceAll(cause.Cause, "-", " ") + " (" + number(cause.Count))
			if incomplete && len(cause.SamplePaths) > 0 {
				part = part.then(quote(", such as %s", cause.SamplePaths[0]))
			}
			part = part.then(words(")"))
			parts = append(parts, part)
		}
	}
	if others > 0 {
		parts = append(parts, words("other causes ("+number(others)+")"))
	}
	return joined(parts, ", ")
}

// hiddenEdges counts the imports that could not be followed.
func (d *drawing) hiddenEdges() Phrase {
	coverage := &d.Coverage
	var counts []string
	for i, count := range []int{coverage.UnresolvedImports, coverage.ComputedImports} {
		if count > 0 {
			counts = append(counts, Count(count, []string{"unresolved import", "computed import"}[i]))
		}
	}
	if counts == nil {
		return nil
	}
	return words("Edges may be missing for " + strings.Join(counts, " and ") + ".").then(d.whyUnresolved())
}

// whyUnresolved names the skipped folder that most unresolved imports lead into, or else gives an example from the product.
func (d *drawing) whyUnresolved() Phrase {
	coverage := &d.Coverage
	var example Phrase
	byFolder := map[string]int{}
	for i, file := range d.Snapshot.Files {
		for j := range file.Links {
			link := &file.Links[j]
			if link.Kind != snapshot.LinkUnresolved {
				continue
			}
			if example == nil && d.product[i] {
				example = quote(" One is %s at %s.", link.Specifier, fmt.Sprint(file.Path, ":", link.Line))
			}
			for _, word := range strings.Fields(link.Reason) {
				if folder := skippedFolder(coverage, word); folder != "" {
					byFolder[folder]++
					break
				}
			}
		}
	}
	for folder, count := range byFolder {
		if 2*count > coverage.UnresolvedImports {
			return quote(" The skipped folder %s accounts for ", folder+"/").then(words(number(count) + "."))
		}
	}
	if example == nil && coverage.UnresolvedImports > 0 {
		return words(" The unresolved ones are all in tests, examples, tools or generated files.")
	}
	return example
}

// skippedFolder returns the folder left out of the analysis that holds a path, if coverage names one.
func skippedFolder(coverage *snapshot.Coverage, file string) string {
	for _, cause := range coverage.Causes {
		for _, folder := range cause.SamplePaths {
			if rest, found := strings.CutPrefix(file, folder); found && strings.HasPrefix(rest, "/") {
				return folder
			}
		}
	}
	return ""
}
