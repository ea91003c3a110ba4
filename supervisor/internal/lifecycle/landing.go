package lifecycle

import (
	"context"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"repoatlas/contracts/capability"
	"repoatlas/shared/redact"
	"repoatlas/shared/refusal"
	"repoatlas/supervisor/internal/gate"
	"repoatlas/supervisor/internal/gitops"
	"repoatlas/supervisor/internal/ident"
)

// CleanMessage returns a commit message as it will be committed, or a refusal.
func CleanMessage(given string) (string, error) {
	message := strings.TrimSpace(strings.ReplaceAll(given, "\r\n", "\n"))
	isHidden := func(c rune) bool { return c != '\n' && c != '\t' && unicode.In(c, unicode.Cc, unicode.Bidi_Control) }
	switch _, secrets := redact.Text(message); {
	case message == "":
		return "", missing("commitMessage")
	case len(message) > maxTextBytes:
		return "", tooLong("the commit message", maxTextBytes)
	case secrets > 0:
		return "", refusal.BadInput("message-holds-secret", "the commit message holds what looks like a secret", "leave it out")
	case !utf8.ValidString(message) || strings.ContainsFunc(message, isHidden):
		return "", refusal.BadInput("message-not-text", "the commit message holds a control character", "use plain UTF-8 text")
	}
	return message, nil
}

func (s *step) prepareCommit(ctx context.Context) error {
	message, err := CleanMessage(s.request.CommitMessage)
	if err != nil {
		return err
	}
	if _, err := s.holdsExactly(ctx, s.r.contents()); err != nil {
		return err
	}
	id := ident.New("commit")
	draft := s.r.newDraft(id, commitNotCreated, s.manager.now(), s.r.Patch.ConfirmationDigest, s.r.Patch.Verification.VerificationID, message)
	s.r.Commit = Commit{CommitID: id, Draft: draft, Message: message}
	return nil
}

func (s *step) confirmCommit(ctx context.Context) error {
	err := s.approve(ctx, gate.Write, func() (string, error) {
		author, err := s.Git.CheckCommit(ctx, s.r.contents())
		if err == nil {
			err = s.Git.Rehearse(ctx, capability.Isolate)
		}
		return s.r.commitQuestion(author), err
	})
	if err != nil {
		return err
	}
	commit, revision := &s.r.Commit, ""
	commit.ApprovalAuditID = s.result.AuditID
	err = s.mutate(ctx, func() (err error) {
		revision, err = s.Git.CreateCommit(ctx, s.r.contents(), commit.Message+"\n")
		return err
	})
	if err == nil {
		commit.Status, commit.ExecutionStatus, commit.Revision = "created", commitCreated, revision
		s.result.Reason = "the commit was created in the worktree; the checkout is untouched until it is landed"
	}
	return err
}

func (r *record) fastForward(branch string) gitops.Landing {
	return gitops.Landing{BaseRevision: r.BaseRevision, Commit: r.Commit.Revision, Tree: r.patch.Tree, Branch: branch}
}

func (s *step) reviewLanding(ctx context.Context, researchID string) ([]string, error) {
	if s.manager.research != nil {
		return s.manager.research.ReviewLanding(ctx, s.r.candidate(), researchID)
	}
	if researchID != "" {
		return nil, refusal.Blocked("research-disabled", "researchId was given, but research is not enabled",
			"leave it out, or have the person set research.enabled in the configuration")
	}
	return nil, nil
}

func (s *step) prepareLanding(ctx context.Context) error {
	researchID := s.request.ResearchID
	if _, err := s.reviewLanding(ctx, researchID); err != nil {
		return err
	}
	branch, err := s.Git.CheckLanding(ctx, s.r.fastForward(""))
	if err != nil {
		return err
	}
	id, commit := ident.New("landing"), s.r.Commit
	s.r.Landing = Landing{
		LandingID:  id,
		Draft:      s.r.newDraft(id, landingNotPerformed, s.manager.now(), s.r.Patch.ConfirmationDigest, commit.ConfirmationDigest, commit.Revision, branch, researchID),
		SourcePath: s.r.WorkspaceRoot, SourceRevision: s.r.BaseRevision, CommitRevision: commit.Revision, Branch: branch, ResearchID: researchID,
	}
	s.result.Reason = "the landing awaits confirmation"
	return nil
}

func (s *step) confirmLanding(ctx context.Context) error {
	landing := &s.r.Landing
	err := s.approve(ctx, gate.Write, func() (string, error) {
		research, err := s.reviewLanding(ctx, landing.ResearchID)
		if err == nil {
			_, err = s.Git.CheckLanding(ctx, s.r.fastForward(landing.Branch))
		}
		if err == nil {
			err = s.Git.Rehearse(ctx, capability.Land)
		}
		return s.r.landingQuestion(research), err
	})
	if err != nil {
		return err
	}
	landing.ApprovalAuditID = s.result.AuditID
	if err := s.mutate(ctx, func() error { return s.Git.Land(ctx, s.r.fastForward(landing.Branch)) }); err != nil {
		return err
	}
	landing.Status, landing.ExecutionStatus, landing.LandedRevision = "landed", landingCompleted, landing.CommitRevision
	s.result.Reason = fmt.Sprintf("%s was fast-forwarded to %.12s; nothing was pushed", landing.Branch, landing.LandedRevision)
	return nil
}
