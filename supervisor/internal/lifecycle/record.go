package lifecycle

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"time"

	"repoatlas/supervisor/internal/gitops"
	"repoatlas/supervisor/internal/ident"
)

// A record is all that is known of one proposal. Its slices and pointers are never written
// through, so a copy is a snapshot.
type record struct {
	Proposal
	// state is as of the last step. See stateAt.
	state state
	// deadline is when the draft that awaits confirmation expires.
	deadline time.Time
	patch    *gitops.Patch
	events   []Event
	// orphanWarned means that a release was refused once, to say that it would orphan the commit.
	orphanWarned bool
}

func (r *record) stateAt(now time.Time) state {
	if expired, expires := expiry[r.state]; expires && !now.Before(r.deadline) {
		return expired
	}
	return r.state
}

func (r *record) isSpent(now time.Time) bool {
	return r.state.ended() || r.stateAt(now) == proposalExpired
}

// version changes with every change of state.
func (r *record) version() string { return r.events[len(r.events)-1].EventID }

// view derives what the drafts already say.
func (r *record) view() *Proposal {
	p := r.Proposal
	p.ExecutionStatus = Execution{
		Patch: cmp.Or(p.Patch.ExecutionStatus, patchNotApplied), Commit: cmp.Or(p.Commit.ExecutionStatus, commitNotCreated),
		Landing: cmp.Or(p.Landing.ExecutionStatus, landingNotPerformed), Push: pushNotPerformed,
	}
	p.PatchApplied = p.ExecutionStatus.Patch == patchApplied
	p.CommitCreated = p.ExecutionStatus.Commit == commitCreated
	p.SourceLanded = p.ExecutionStatus.Landing == landingCompleted
	return &p
}

// enter changes state, and records that it did.
func (r *record) enter(next state, phase string, now time.Time) {
	r.state = next
	event := Event{
		EventID: ident.New("event"), ProposalID: r.ProposalID, Phase: phase, Status: r.Status, OperationStatus: r.OperationStatus,
		ExecutionStatus: r.view().ExecutionStatus, Reason: next.sentence(), CreatedAt: now, SessionOnly: true,
	}
	r.events = append(slices.Clone(r.events[max(0, len(r.events)+1-maxEvents):]), event)
}

// newDraft binds a draft to the proposal, its worktree and the given facts.
func (r *record) newDraft(id, notDone string, now time.Time, facts ...string) Draft {
	r.deadline = now.Add(draftLife)
	return Draft{
		ConfirmationDigest: digest(append([]string{id, r.ConfirmationDigest, r.BaseRevision, r.Worktree.Identity, r.patch.Tree}, facts...)),
		Status:             statusAwaiting, CreatedAt: now, ExpiresAt: r.deadline, ExecutionStatus: notDone,
	}
}

func digest(facts []string) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q", facts)))
}

// contents are what the worktree should hold now.
func (r *record) contents() gitops.Contents {
	contents := gitops.Contents{Worktree: r.Worktree, Commit: r.Commit.Revision}
	if r.Patch.ExecutionStatus == patchApplied {
		contents.PatchedTree = r.patch.Tree
	}
	return contents
}

func (r *record) candidate() Candidate {
	candidate := Candidate{ProposalID: r.ProposalID, BaseRevision: r.BaseRevision, Tree: r.patch.Tree}
	if r.state != released {
		candidate.Worktree = r.Worktree.Path
	}
	return candidate
}

func (r *record) confirmedTargets() (targets []gitops.Target) {
	for _, target := range r.Targets {
		if target.Status == statusConfirmed {
			targets = append(targets, target.Target)
		}
	}
	return targets
}
