package atlas

import (
	"cmp"
	"slices"
	"strings"

	"repoatlas/contracts/gen/surveyv1"
	"repoatlas/supervisor/internal/snapshot"
)

// A Purpose is what a command is for.
type Purpose string

// The purposes.
const (
	ToBuild Purpose = "Build"
	ToTest  Purpose = "Test"
	ToCheck Purpose = "Check"
	ToRun   Purpose = "Run"
)

var purposes = map[surveyv1.Purpose]Purpose{
	surveyv1.Purpose_PURPOSE_BUILD: ToBuild, surveyv1.Purpose_PURPOSE_TEST: ToTest,
	surveyv1.Purpose_PURPOSE_CHECK: ToCheck, surveyv1.Purpose_PURPOSE_RUN: ToRun,
}

// A Command is one that the repository declares, or that its toolchain usually takes. None was run.
type Command struct {
	Purpose Purpose
	Argv    []string
	Folder  string
}

func (d *drawing) commands() {
	const mostKept, mostShown = 4, 2
	for _, purpose := range []Purpose{ToBuild, ToTest, ToCheck, ToRun} {
		found := head(d.commandsFor(purpose), mostKept)
		for _, command := range found {
			d.Commands = append(d.Commands, Command{purpose, command.Argv, command.Folder})
		}
		var parts []Phrase
		var cited []string
		status := snapshot.Inferred
		for _, command := range head(found, mostShown) {
			part := quote("%s", strings.Join(command.Argv, " "))
			if command.Folder != "." {
				part = part.then(quote(" in %s", command.Folder))
			}
			if !command.Inferred {
				status = snapshot.Confirmed
			} else if status == snapshot.Confirmed && command.Folder == "." {
				continue // what the repository spells out stands for the toolchain's habit
			}
			parts, cited = append(parts, part), append(cited, d.citePlace(command.Place))
		}
		if parts != nil {
			d.conclude(Workflow, status, words(string(purpose)+": ").then(joined(parts, "; ")), cited...)
		}
	}
}

// commandsFor returns the root's commands, or else those of the packages that make up much of the product.
func (d *drawing) commandsFor(purpose Purpose) []*surveyv1.Command {
	var root, inner []*surveyv1.Command
	weights := map[string]float64{}
	for _, p := range d.Packages {
		weights[p.Folder] += p.weight
	}
	for _, command := range d.facts.Commands {
		switch {
		case purposes[command.Purpose] != purpose:
		case command.Folder == ".":
			root = append(root, command)
		case weights[command.Folder] >= d.totalWeight/10:
			inner = append(inner, command)
		}
	}
	slices.SortStableFunc(inner, func(a, b *surveyv1.Command) int { return cmp.Compare(weights[b.Folder], weights[a.Folder]) })
	if root == nil {
		return inner
	}
	// A package manager at the root speaks for its own ecosystem only, and a task runner for all.
	return append(root, slices.DeleteFunc(inner, func(command *surveyv1.Command) bool {
		return slices.ContainsFunc(root, func(outer *surveyv1.Command) bool {
			return outer.Argv[0] == command.Argv[0] || outer.Argv[0] == "make" || outer.Argv[0] == "just"
		})
	})...)
}
