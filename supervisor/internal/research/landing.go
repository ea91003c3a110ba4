package research

import (
	"context"
	"fmt"
	"slices"

	"repoatlas/shared/refusal"
	"repoatlas/supervisor/internal/lifecycle"
	"repoatlas/supervisor/internal/research/projection"
	"repoatlas/supervisor/internal/safetext"
)

// ReviewLanding implements lifecycle.Research. Every task on the proposal is shown, named or not,
// so that a caller cannot choose what the person sees.
func (s *Service) ReviewLanding(ctx context.Context, landing lifecycle.Candidate, researchID string) (lines []string, err error) {
	c := s.begin(ctx)
	defer c.end()
	ids, err := s.Ledger.TasksOn(ctx, landing.ProposalID)
	switch {
	case err != nil && (researchID != "" || ctx.Err() != nil):
		return nil, err
	case err != nil:
		return []string{"Research: not known, since " + refusal.From(err).Reason}, nil
	case researchID != "" && !slices.Contains(ids, researchID):
		return nil, badInput("research-mismatch", "prove the function with this proposalId, and give that researchId",
			"%.80q is not a task on this proposal", researchID)
	}
	for _, id := range ids {
		found, err := c.auditFor(id, landing)
		switch {
		case err != nil && (id == researchID || ctx.Err() != nil):
			return nil, err
		case err != nil:
			lines = append(lines, "Research: "+refusal.From(err).Reason)
		case id == researchID && !found.isClosed():
			return nil, blocked("research-not-closed", "see what is left with research-audit", "%s does not show every obligation closed: %s", id, found.standing())
		default:
			lines = append(lines, found.lines(id == researchID)...)
		}
	}
	for i, line := range lines {
		lines[i] = safetext.Line(line)
	}
	return lines, nil
}

func (c *call) auditFor(id string, landing lifecycle.Candidate) (*reading, error) {
	t, err := c.task(id)
	if err != nil {
		return nil, err
	}
	if t.candidate != (Candidate{ProposalID: landing.ProposalID, Tree: landing.Tree}) {
		return nil, blocked("research-mismatch", "prove the function again", "%s is about another tree than the one being landed", id)
	}
	return c.survey(t, true)
}

func (r *reading) standing() string {
	projected := r.projection(0)
	return describeTotals(projected.Totals) + describeDiagnostics(projected)
}

func (r *reading) lines(named bool) []string {
	heading := fmt.Sprintf("Research: %s (%s)", r.task.id, r.standing())
	if named {
		heading += "; the landing rests on it"
	}
	lines := []string{heading}
	for i, o := range r.task.obligations {
		lines = append(lines, fmt.Sprintf("  %s: %s", r.verdicts[i].Status, o.covers()))
	}
	for _, view := range r.views {
		if found := view.Counterexample; found != nil {
			line := fmt.Sprintf("  COUNTEREXAMPLE on %s: %s, against %s", found.Input, found.Expected, found.Actual)
			if view.Validity != projection.Current {
				line += " (found under an earlier contract or verifier, or no longer checkable)"
			}
			if !slices.Contains(lines, line) {
				lines = append(lines, line)
			}
		}
	}
	return lines
}
