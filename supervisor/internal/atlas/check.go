package atlas

import (
	"errors"
	"regexp"
	"slices"

	"repoatlas/contracts/gen/surveyv1"
	"repoatlas/supervisor/internal/snapshot"
)

const (
	maxFacts     = 200_000
	maxFactBytes = 2048
)

// A command ends up in a shell or a recipe, so its words must need no quoting.
var commandWord = regexp.MustCompile(`^[\w./:-]{1,40}$`)

// check refuses a survey that names what the snapshot does not have. Places are checked as they are cited.
func check(answer *surveyv1.SurveyResponse, snap *snapshot.Snapshot) error {
	texts := []string{answer.Name.GetText(), answer.Summary.GetText()}
	valid := true
	isFolder := func(folder string) bool { return len(snap.Under(folder)) > 0 }

	for _, p := range answer.Packages {
		valid = valid && isFolder(p.Folder)
		texts = append(texts, p.Name, p.Ecosystem, p.Summary.GetText())
	}
	for _, entry := range answer.Entries {
		valid = valid && snap.File(entry.Path) != nil && isFolder(entry.PackageFolder)
		texts = append(texts, entry.Name)
	}
	for _, command := range answer.Commands {
		plain := !slices.ContainsFunc(command.Argv, func(word string) bool { return !commandWord.MatchString(word) })
		valid = valid && isFolder(command.Folder) && plain && len(command.Argv) > 0 && len(command.Argv) <= 8
	}
	for _, used := range answer.Stack {
		texts = append(texts, used.Name)
	}
	for _, statement := range slices.Concat(answer.RuntimeConfig, answer.TestConfig, answer.Problems, answer.Guides) {
		valid = valid && snap.File(statement.Place.GetPath()) != nil
		texts = append(texts, statement.Text)
	}
	if !valid || len(texts) > maxFacts || slices.ContainsFunc(texts, func(text string) bool { return len(text) > maxFactBytes }) {
		return errors.New("the ast plugin's survey was too large, or named what is not there")
	}
	return nil
}
