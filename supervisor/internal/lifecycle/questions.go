package lifecycle

import (
	"fmt"
	"slices"
	"strings"

	"repoatlas/supervisor/internal/safetext"
)

// question keeps each fact to one line, and puts a caller's own text last and behind a bar, so that
// nothing can pose as more of the question.
func question(facts ...[]string) string {
	lines := slices.Concat(facts...)
	for i, line := range lines {
		lines[i] = safetext.Line(line)
	}
	return strings.Join(lines, "\n")
}

// FileLines has one line for each file of the patch.
func (p *Patch) FileLines() (lines []string) {
	for _, file := range p.Summary.Files {
		lines = append(lines, fmt.Sprintf("  %-6s %s (+%d -%d)", file.Operation, safetext.Line(file.RelativePath), file.Additions, file.Deletions))
	}
	return lines
}

func (r *record) fileFacts() []string {
	return append([]string{"Files:"}, r.Patch.FileLines()...)
}

func (r *record) verificationFacts() []string {
	v := r.Patch.Verification
	if v.Status == "" {
		return []string{"Verification: not run"}
	}
	facts := []string{fmt.Sprintf("Verification: %s %s (%s)", v.RecipeID, v.Status, v.Reason)}
	for _, note := range v.Notes {
		facts = append(facts, "  "+note)
	}
	return facts
}

func (r *record) messageFacts() []string {
	facts := []string{"Message:"}
	for line := range strings.SplitSeq(strings.ReplaceAll(r.Commit.Message, "\t", "    "), "\n") {
		facts = append(facts, "  | "+line)
	}
	return facts
}

func (r *record) verifyQuestion(plan Plan) string {
	return question([]string{"Run this command on the patched copy, in the sandbox? Your checkout is not changed.", ""},
		strings.Split(plan.Description(), "\n"), r.fileFacts())
}

func (r *record) commitQuestion(author string) string {
	return question([]string{
		"Create this commit in the isolated worktree? Your checkout and branches are not changed.", "",
		"Parent: " + r.BaseRevision, "Tree:   " + r.patch.Tree, "Author: " + author,
	}, r.fileFacts(), r.verificationFacts(), r.messageFacts())
}

func (r *record) landingQuestion(research []string) string {
	return question([]string{
		"Fast-forward your checkout to this commit? Its files will change. Nothing is pushed.", "",
		"Checkout: " + r.RepositoryRoot, "Branch:   " + r.Landing.Branch, "From:     " + r.BaseRevision, "To:       " + r.Commit.Revision,
	}, r.fileFacts(), r.verificationFacts(), research, r.messageFacts())
}

func (r *record) discardQuestion() string {
	return question([]string{
		"Remove this worktree, and lose the uncommitted patch in it? Your checkout is not changed.", "",
		"Worktree: " + r.Worktree.Path,
	}, r.fileFacts(), r.verificationFacts())
}
