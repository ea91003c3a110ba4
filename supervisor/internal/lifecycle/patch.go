package lifecycle

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"repoatlas/shared/refusal"
	"repoatlas/supervisor/internal/gate"
	"repoatlas/supervisor/internal/ident"
	"repoatlas/supervisor/internal/recipe"
)

const verificationPassed = "passed"

func (s *step) preparePatch(ctx context.Context) (err error) {
	if s.request.PatchText == "" {
		return missing("patchText")
	}
	if s.r.patch, err = s.Git.PreparePatch(ctx, s.r.Worktree, s.r.confirmedTargets(), s.request.PatchText); err != nil {
		return err
	}
	id, prepared := ident.New("patch"), s.r.patch
	s.r.Patch = Patch{
		PatchID: id, Draft: s.r.newDraft(id, patchNotApplied, s.manager.now(), prepared.Text), Tree: prepared.Tree, Summary: prepared.Summary,
		Repairs: append([]string{}, prepared.Repairs...), Limitations: append([]string{}, prepared.Limitations...), VerificationStatus: "not-run",
	}
	if len(prepared.Repairs) > 0 {
		s.r.Patch.Limitations = append(s.r.Patch.Limitations, "The diff needed repairs. What will land is the canonical patch, not the text as it was given.")
	}
	return nil
}

func (s *step) exportPatch(context.Context) error {
	if s.r.Patch.Status == statusRejected {
		return refusal.Blocked("wrong-state", "the patch was rejected", remedyIn(s.r.stateAt(s.manager.now())))
	}
	s.result.PatchExport = &PatchExport{
		PatchID: s.r.Patch.PatchID, ProposalID: s.r.ProposalID, ConfirmationDigest: s.r.Patch.ConfirmationDigest,
		PatchText: s.r.patch.Text, Summary: s.r.Patch.Summary, SessionOnly: true, ExportedAt: s.manager.now(),
	}
	return nil
}

func (s *step) confirmPatch(ctx context.Context) error {
	if err := gate.Permit(ctx, gate.Write); err != nil {
		return err
	}
	if err := s.mutate(ctx, func() error { return s.Git.ApplyPatch(ctx, s.r.Worktree, s.r.patch) }); err != nil {
		return err
	}
	s.r.Patch.Status, s.r.Patch.ExecutionStatus = "applied", patchApplied
	s.result.Reason = "the patch is applied in the worktree; the recipes that can verify it are: " +
		cmp.Or(strings.Join(s.RecipeIDs, ", "), "none, so the person must configure a read-only one")
	return nil
}

func (s *step) verifyPatch(ctx context.Context) error {
	if s.request.VerificationRecipeID == "" {
		return missing("verificationRecipeId")
	}
	run, err := s.runRecipe(ctx)
	verification := &s.result.Verification
	*verification = Verification{
		VerificationID: ident.New("verification"), AuditID: s.result.AuditID, RecipeID: clipHead(s.request.VerificationRecipeID, 128),
		Status: string(run.Status), Reason: run.Reason, WorktreeIdentity: s.r.Worktree.Identity, Stdout: run.Stdout, Stderr: run.Stderr,
		OutputTruncated: run.OutputTruncated, Redacted: run.Redacted, RedactedMatchCount: run.RedactedMatchCount,
		ExitCode: run.ExitCode, Signal: run.Signal, Notes: run.Notes, CreatedAt: s.manager.now(),
	}
	if err != nil { // nothing ran, so nothing is recorded
		verification.Status, verification.Reason = string(recipe.StatusOf(err)), refusal.From(err).Reason
		if strings.HasPrefix(refusal.From(err).Code, "worktree-") {
			verification.Status = statusBlocked
		}
		return err
	}
	s.judge(ctx, run.Status, verification)
	s.r.Patch.VerificationStatus, s.r.Patch.Verification = verification.Status, *verification
	if verification.Status == verificationPassed {
		s.result.Reason = "the patch passed its verification; call prepare-commit with commitMessage"
		return nil
	}
	s.moved = true
	return refusal.Blocked("verification-"+verification.Status, fmt.Sprintf("the patch did not pass %s: %s", verification.RecipeID, verification.Reason),
		"a verification that ran is final: discard this proposal, and prepare a new one")
}

func (s *step) runRecipe(ctx context.Context) (recipe.Result, error) {
	var plan Plan
	err := s.approve(ctx, gate.RunReadOnly, func() (question string, err error) {
		plan, err = s.PlanRecipe(ctx, recipe.Request{RecipeID: s.request.VerificationRecipeID, ReadOnly: true, Worktree: s.r.Worktree.Path})
		if err != nil {
			return "", err
		}
		_, err = s.holdsExactly(ctx, s.r.contents())
		return s.r.verifyQuestion(plan), err
	})
	if err != nil {
		return recipe.Result{}, err
	}
	return plan.Run(ctx)
}

// judge believes a success only if the worktree is still the one that was reviewed.
func (s *step) judge(ctx context.Context, ran recipe.Status, verification *Verification) {
	switch ran {
	case recipe.Success:
		verification.Status = verificationPassed
		if _, err := s.holdsExactly(context.WithoutCancel(ctx), s.r.contents()); err != nil {
			verification.Status, verification.Reason = statusBlocked, "the recipe exited with 0, but afterwards "+refusal.From(err).Reason
			s.to, s.r.OperationStatus = unjudged, setback(phaseVerification, false)
		}
	case recipe.Cancelled:
		s.to, s.r.OperationStatus = unjudged, setback(phaseVerification, true)
	default:
		s.to, s.r.OperationStatus = failed, "patch-verification-failed"
	}
}
