package lifecycle

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"repoatlas/contracts/capability"
	"repoatlas/shared/pathpolicy"
	"repoatlas/shared/redact"
	"repoatlas/shared/refusal"
	"repoatlas/supervisor/internal/gate"
	"repoatlas/supervisor/internal/gitops"
	"repoatlas/supervisor/internal/ident"
	"repoatlas/supervisor/internal/snapshot"
)

const (
	maxTargets     = 32
	maxEvidenceIDs = 64
	maxTextBytes   = 4096
	maxPathBytes   = 1024
)

func (m *Manager) prepare(ctx context.Context, request Request) *Result {
	r, err := m.propose(ctx, request)
	if err == nil {
		err = m.add(r)
	}
	if err != nil {
		return Refused(err)
	}
	return &Result{Status: r.Status, OperationStatus: r.OperationStatus, Reason: r.state.sentence(), Proposal: r.view(), Next: m.next(&r)}
}

func (m *Manager) propose(ctx context.Context, request Request) (record, error) {
	analysis, err := m.services.Analysis()
	if err == nil {
		err = checkProposal(request, analysis)
	}
	if err != nil {
		return record{}, err
	}
	targets, err := readTargets(request.Targets)
	if err != nil {
		return record{}, err
	}
	now := m.now()
	intent, _ := redact.Text(strings.TrimSpace(request.Intent))
	r := record{deadline: now.Add(draftLife), Proposal: Proposal{
		Progress: Progress{
			ProposalID: ident.New("proposal"), Intent: intent, Status: statusAwaiting, OperationStatus: "proposal", CreatedAt: now, ExpiresAt: now.Add(draftLife),
		},
		SessionID: analysis.SessionID, WorkspaceRoot: m.services.Workspace, Targets: targets, EvidenceIDs: append([]string{}, request.EvidenceIDs...),
	}}
	if err := m.checkAgainstBase(ctx, &r); err != nil {
		return record{}, err
	}
	r.Risks = risks(analysis, r.confirmedTargets())
	r.ConfirmationDigest = digest([]string{
		r.ProposalID, r.SessionID, r.WorkspaceRoot, r.RepositoryRoot, r.BaseRevision, r.Intent, fmt.Sprintf("%q %q", r.Targets, r.EvidenceIDs),
	})
	r.enter(proposed, phaseProposal, now)
	return r, nil
}

func checkProposal(request Request, analysis *snapshot.Snapshot) error {
	switch {
	case request.SessionID == "":
		return missing("sessionId")
	case request.SessionID != analysis.SessionID:
		return refusal.Blocked("session-mismatch", "sessionId is not that of this session's analysis", "use the report's sessionId from repo_atlas_analyze")
	case strings.TrimSpace(request.Intent) == "":
		return missing("intent")
	case len(request.Intent) > maxTextBytes:
		return tooLong("intent", maxTextBytes)
	case len(request.Targets) == 0:
		return missing("targets")
	case len(request.Targets) > 2*maxTargets:
		return refusal.BadInput("too-many-targets", fmt.Sprintf("a proposal can change at most %d targets", maxTargets), "split the change into several proposals")
	case len(request.EvidenceIDs) > maxEvidenceIDs:
		return refusal.BadInput("too-much-evidence", fmt.Sprintf("a proposal takes at most %d evidenceIds", maxEvidenceIDs), "keep those that matter most")
	}
	for _, id := range request.EvidenceIDs {
		if _, ok := analysis.Evidence(id); !ok {
			return refusal.BadInput("evidence-unknown", fmt.Sprintf("the latest analysis has no evidence %.80q", id), "use ids from this session's latest results, or give none")
		}
	}
	return nil
}

func tooLong(what string, limit int) error {
	return refusal.BadInput("text-too-long", fmt.Sprintf("%s is longer than %d bytes", what, limit), "shorten it")
}

func readTargets(requested []TargetRequest) (targets []Target, err error) {
	for i, wanted := range requested {
		path, err := pathpolicy.Clean(wanted.RelativePath)
		switch {
		case err != nil:
			return nil, err
		case len(path) > maxPathBytes:
			return nil, tooLong("a target's path", maxPathBytes)
		case len(wanted.Rationale) > maxTextBytes:
			return nil, tooLong("the rationale for "+path, maxTextBytes)
		case !slices.Contains(gitops.Operations, wanted.Operation):
			return nil, refusal.BadInput("invalid-arguments", path+" has no known operation", "give add, modify or delete")
		case slices.ContainsFunc(targets, func(t Target) bool { return t.RelativePath == path }):
			return nil, refusal.BadInput("target-repeated", path+" is a target twice", "name each file once")
		}
		target := Target{Target: gitops.Target{RelativePath: path, Operation: wanted.Operation}, Status: statusConfirmed}
		target.Rationale, _ = redact.Text(wanted.Rationale)
		if i >= maxTargets {
			target.Status, target.Reason = "budget-exhausted", fmt.Sprintf("a proposal can change at most %d targets", maxTargets)
		}
		targets = append(targets, target)
	}
	return targets, nil
}

// checkAgainstBase keeps a refused target in the proposal, with its reason, as long as another can be changed.
func (m *Manager) checkAgainstBase(ctx context.Context, r *record) error {
	base, err := m.services.Git.CheckTargets(ctx, r.confirmedTargets())
	if err != nil {
		return err
	}
	r.RepositoryRoot, r.BaseRevision, r.Limitations = base.RepositoryRoot, base.Revision, append([]string{}, base.Limitations...)
	var objections []string
	for i, objection := range base.Objections {
		if objection != "" {
			r.Targets[i].Status, r.Targets[i].Reason = "uncovered", objection
			objections = append(objections, fmt.Sprintf("%.200q: %s", r.Targets[i].RelativePath, objection))
		}
	}
	confirmed := len(r.confirmedTargets())
	if confirmed == 0 {
		return refusal.Blocked("target-refused", "no target can be changed: "+strings.Join(objections, "; "),
			"name regular files as they are committed at HEAD; a person must change the others by hand")
	}
	if confirmed < len(r.Targets) {
		r.Limitations = append(r.Limitations, fmt.Sprintf("Only %d of the %d targets can be patched. Each of the others has a reason.", confirmed, len(r.Targets)))
	}
	return nil
}

func (s *step) confirm(ctx context.Context) error {
	if err := gate.Permit(ctx, gate.Write); err != nil {
		return err
	}
	err := s.mutate(ctx, func() (err error) {
		s.r.Worktree, err = s.Git.CreateWorktree(ctx, s.r.RepositoryRoot, s.r.BaseRevision)
		return err
	})
	if err == nil {
		s.r.Status, s.result.Reason = statusConfirmed, "the worktree is ready; call prepare-patch with patchText, a unified diff against the base commit"
	}
	return err
}

func (s *step) reject(context.Context) error {
	s.r.Status = statusRejected
	return nil
}

// holdsExactly refuses a worktree that is not ours, or holds anything but contents.
func (s *step) holdsExactly(ctx context.Context, contents gitops.Contents) (*gitops.WorktreeState, error) {
	const remedy = "put the worktree back as it was and make the same call again, or prepare a new proposal"
	found, err := s.Git.CheckWorktree(ctx, contents)
	switch {
	case err != nil:
		return nil, err
	case !found.Owned:
		return nil, refusal.Blocked("worktree-not-owned", "the worktree is gone, or is no longer the one that this session made", remedy)
	case found.Departure != "":
		return nil, refusal.Blocked(codeWorktreeChanged, "the worktree no longer holds exactly what was reviewed: "+found.Departure, remedy)
	}
	return found, nil
}

const codeWorktreeChanged = "worktree-changed"

func (s *step) release(ctx context.Context) error {
	if err := gate.Permit(ctx, gate.Write); err != nil {
		return err
	}
	contents := s.r.contents()
	uncommitted := contents.PatchedTree != "" && contents.Commit == ""
	if uncommitted {
		contents.PatchedTree = ""
	}
	if contents.Commit != "" && s.r.state != landed {
		if err := s.warnOfOrphan(ctx); err != nil {
			return err
		}
	}
	err := s.remove(ctx, contents, false)
	if refused, ok := errors.AsType[*refusal.Error](err); ok && uncommitted && refused.Code == codeWorktreeChanged {
		return refusal.Blocked("worktree-dirty", "the worktree is not clean: it holds the applied, uncommitted patch, and release never uses force",
			"commit the patch first, or give it up with discard")
	}
	return err
}

// warnOfOrphan refuses the first release of a commit that nothing else keeps.
func (s *step) warnOfOrphan(ctx context.Context) error {
	found, err := s.holdsExactly(ctx, s.r.contents())
	if err != nil || found.CommitReferenced {
		return err
	}
	revision := s.r.Commit.Revision
	if s.r.orphanWarned {
		s.result.Reason = fmt.Sprintf("the worktree was removed, and the unlanded commit %s is now orphaned; `git branch NAME %[1]s` keeps it", revision)
		return nil
	}
	s.r.orphanWarned = true
	s.manager.publish(s.entry, s.r)
	return refusal.Blocked("commit-would-be-orphaned", fmt.Sprintf("releasing would orphan the unlanded commit %s, so nothing was removed yet", revision),
		"land it first, or call release again to give it up")
}

func (s *step) discard(ctx context.Context) error {
	err := s.approve(ctx, gate.Write, func() (string, error) {
		_, err := s.holdsExactly(ctx, s.r.contents())
		if err == nil {
			err = s.Git.Rehearse(ctx, capability.Isolate)
		}
		return s.r.discardQuestion(), err
	})
	if err != nil {
		return err
	}
	s.result.Reason = "the worktree and its uncommitted patch were removed"
	return s.remove(ctx, s.r.contents(), true)
}

func (s *step) remove(ctx context.Context, contents gitops.Contents, discardPatch bool) error {
	if err := s.mutate(ctx, func() error { return s.Git.RemoveWorktree(ctx, contents, discardPatch) }); err != nil {
		return err
	}
	s.r.Status = statusReleased
	for _, draft := range []*Draft{&s.r.Patch.Draft, &s.r.Commit.Draft, &s.r.Landing.Draft} {
		if draft.Status == statusAwaiting {
			draft.Status = statusRejected
		}
	}
	return nil
}
