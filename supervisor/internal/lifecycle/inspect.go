package lifecycle

import (
	"context"
	"time"

	"repoatlas/contracts/gen/gitv1"
	"repoatlas/shared/refusal"
	"repoatlas/supervisor/internal/gitops"
)

const (
	statusUnknown       = "unknown"
	statusNotApplicable = "not-applicable"
)

// A Finding gives its reason as a fixed phrase, since Git's own words could hold a path.
type Finding struct {
	Status string `json:"status"`
	Reason string `json:"reason"`
}

// An Inspection is what Git said at one moment. It authorises nothing.
type Inspection struct {
	Finding
	CheckedAt   time.Time `json:"checkedAt"`
	SessionOnly bool      `json:"sessionOnly"`
}

// SourceFacts are absent where the checkout could not be read.
type SourceFacts struct {
	Clean                 *bool `json:"clean,omitempty"`
	BaseRevisionMatches   *bool `json:"baseRevisionMatches,omitempty"`
	RepositoryRootMatches *bool `json:"repositoryRootMatches,omitempty"`
	WorkspacePathMatches  *bool `json:"workspacePathMatches,omitempty"`
}

// A LiveInspection describes the checkout and the worktree.
type LiveInspection struct {
	Inspection
	Source struct {
		Finding
		SourceFacts
		Revision string `json:"revision,omitempty"`
	} `json:"source"`
	Worktree WorktreeFinding `json:"worktree"`
}

// A WorktreeFinding gives as BaseRevision the commit at which the worktree now stands.
type WorktreeFinding struct {
	Finding
	Clean               *bool  `json:"clean,omitempty"`
	BaseRevision        string `json:"baseRevision,omitempty"`
	BaseRevisionMatches *bool  `json:"baseRevisionMatches,omitempty"`
	IdentityMatches     *bool  `json:"identityMatches,omitempty"`
	ChangedPathCount    *int   `json:"changedPathCount,omitempty"`
}

// A LandingAssessment relates the checkout to the proposal's commit.
type LandingAssessment struct {
	Inspection
	Relation       string `json:"relation"`
	SourceRevision string `json:"sourceRevision,omitempty"`
	TargetRevision string `json:"targetRevision,omitempty"`
	SourceFacts
}

// A ReleaseAssessment says whether a release would go through.
type ReleaseAssessment struct {
	Inspection
	Relation        string `json:"relation"`
	Clean           *bool  `json:"clean,omitempty"`
	IdentityMatches *bool  `json:"identityMatches,omitempty"`
}

func (s *step) inspect(context.Context) error { return nil }

func (s *step) inspection(found Finding) Inspection {
	s.result.Reason = found.Reason
	return Inspection{Finding: found, CheckedAt: s.manager.now(), SessionOnly: true}
}

func unreadable(what string, err error) Finding {
	if refusal.From(err).Exit == refusal.ExitUnavailable {
		return Finding{statusUnknown, what + " could not be read, since the git-lifecycle plugin is unavailable; see `repoatlas doctor`"}
	}
	return Finding{statusUnknown, what + " could not be read"}
}

func (r *record) compare(source *gitops.SourceState) SourceFacts {
	return SourceFacts{
		Clean: &source.Clean, BaseRevisionMatches: new(source.Head == r.BaseRevision),
		RepositoryRootMatches: new(source.RepositoryRoot == r.RepositoryRoot), WorkspacePathMatches: new(source.Workspace == r.WorkspaceRoot),
	}
}

func (s *step) inspectLive(ctx context.Context) error {
	live := &LiveInspection{}
	if source, err := s.Git.InspectSource(ctx, ""); err != nil {
		live.Source.Finding = unreadable("the checkout", err)
	} else {
		live.Source.Finding, live.Source.SourceFacts, live.Source.Revision = Finding{statusAvailable, "the checkout was read"}, s.r.compare(source), source.Head
	}
	live.Worktree, _ = s.lookAtWorktree(ctx)

	overall := Finding{"partial", "only part of the live state could be read"}
	switch {
	case live.Source.Status == statusAvailable && live.Worktree.Status != statusUnknown:
		overall = Finding{statusAvailable, "the live state was read; it may have changed since"}
	case live.Source.Status == statusUnknown && live.Worktree.Status != statusAvailable:
		overall = live.Source.Finding
	}
	live.Inspection, s.result.LiveInspection = s.inspection(overall), live
	return nil
}

// lookAtWorktree returns a state only for a worktree that is there and is ours.
func (s *step) lookAtWorktree(ctx context.Context) (WorktreeFinding, *gitops.WorktreeState) {
	if s.r.Worktree == nil || s.r.state == released {
		return WorktreeFinding{Finding: Finding{statusNotApplicable, "the proposal has no worktree"}}, nil
	}
	found, err := s.Git.InspectWorktree(ctx, s.r.contents())
	if err != nil {
		return WorktreeFinding{Finding: unreadable("the worktree", err)}, nil
	}
	if !found.Owned {
		return WorktreeFinding{Finding: Finding{statusUnknown, "the worktree is gone, or is not the one that this session made"}, IdentityMatches: new(false)}, nil
	}
	return WorktreeFinding{
		Finding: Finding{statusAvailable, "the worktree was read"}, Clean: new(found.ChangedPathCount == 0), BaseRevision: found.Head,
		BaseRevisionMatches: new(found.Head == s.r.BaseRevision), IdentityMatches: new(true), ChangedPathCount: &found.ChangedPathCount,
	}, found
}

func (s *step) inspectLanding(ctx context.Context) error {
	assessment := &LandingAssessment{Relation: statusNotApplicable, TargetRevision: s.r.Commit.Revision}
	found := Finding{statusNotApplicable, "the proposal has no commit"}
	if s.r.Commit.ExecutionStatus == commitUnknown {
		assessment.Relation, found = statusUnknown, Finding{statusUnknown, "it is unknown whether the commit was created"}
	} else if assessment.TargetRevision != "" {
		if source, err := s.Git.InspectSource(ctx, assessment.TargetRevision); err != nil {
			assessment.Relation, found = statusUnknown, unreadable("the checkout", err)
		} else {
			assessment.SourceRevision, assessment.SourceFacts = source.Head, s.r.compare(source)
			assessment.Relation, found = s.r.landingRelation(source)
		}
	}
	assessment.Inspection, s.result.LandingAssessment = s.inspection(found), assessment
	return nil
}

func (r *record) landingRelation(source *gitops.SourceState) (string, Finding) {
	known := func(relation, reason string) (string, Finding) { return relation, Finding{statusAvailable, reason} }
	switch {
	case source.Ancestry == gitv1.Ancestry_ANCESTRY_COMMIT_MISSING:
		return "target-unavailable", Finding{statusUnknown, "the commit is no longer in the repository"}
	case source.Ancestry == gitv1.Ancestry_ANCESTRY_UNSPECIFIED || source.RepositoryRoot != r.RepositoryRoot:
		return statusUnknown, Finding{statusUnknown, "the checkout cannot be related to the commit"}
	case !source.Clean:
		return known("source-dirty", "the checkout has uncommitted changes")
	case source.Ancestry == gitv1.Ancestry_ANCESTRY_SAME:
		return known("already-landed", "the checkout is at the commit")
	case source.Ancestry == gitv1.Ancestry_ANCESTRY_SOURCE_AHEAD:
		return known("source-ahead", "the checkout holds the commit and later ones")
	case source.Ancestry == gitv1.Ancestry_ANCESTRY_DIVERGED:
		return known("diverged", "the checkout has commits that the proposal's commit lacks")
	case source.Head != r.BaseRevision:
		return known("source-revision-drift", "the checkout is behind the proposal's base")
	}
	return known("fast-forwardable", "the checkout is clean and at the base")
}

func (s *step) inspectRelease(ctx context.Context) error {
	worktree, found := s.lookAtWorktree(ctx)
	_, legal := s.r.state.after(Release)
	relation, finding := "ready", Finding{statusAvailable, "the worktree is clean and is this session's"}
	switch {
	case worktree.Status == statusNotApplicable:
		relation, finding = statusNotApplicable, worktree.Finding
	case !legal:
		relation, finding.Reason = "proposal-state-blocked", s.r.state.sentence()
	case worktree.IdentityMatches == nil:
		relation, finding = statusUnknown, worktree.Finding
	case found == nil:
		relation, finding.Reason = "identity-mismatch", worktree.Reason
	case found.ChangedPathCount > 0:
		relation, finding.Reason = "worktree-dirty", "the worktree holds uncommitted changes"
	case found.Departure != "" && (s.r.Commit.Revision != "" || s.r.contents().PatchedTree == "" || found.Head != s.r.BaseRevision):
		relation, finding.Reason = "worktree-dirty", "the worktree holds something that this session did not put there"
	case s.r.Commit.Revision != "" && !found.CommitReferenced:
		finding.Reason += ", but releasing it would orphan the unlanded commit"
	}
	s.result.ReleaseAssessment = &ReleaseAssessment{s.inspection(finding), relation, worktree.Clean, worktree.IdentityMatches}
	return nil
}
