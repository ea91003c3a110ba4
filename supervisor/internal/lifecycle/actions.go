package lifecycle

import (
	"context"
	"slices"
)

// A key is the pair of arguments by which a call names the proposal or one of its drafts.
type key struct {
	idName, digestName string
	given              func(*Request) (id, digest *string)
	recorded           func(*record) (id, digest string)
}

var (
	proposalKey = key{"proposalId", "confirmationDigest",
		func(q *Request) (_, _ *string) { return &q.ProposalID, &q.ConfirmationDigest },
		func(r *record) (_, _ string) { return r.ProposalID, r.ConfirmationDigest }}
	patchKey = key{"patchId", "patchConfirmationDigest",
		func(q *Request) (_, _ *string) { return &q.PatchID, &q.PatchConfirmationDigest },
		func(r *record) (_, _ string) { return r.Patch.PatchID, r.Patch.ConfirmationDigest }}
	commitKey = key{"commitId", "commitConfirmationDigest",
		func(q *Request) (_, _ *string) { return &q.CommitID, &q.CommitConfirmationDigest },
		func(r *record) (_, _ string) { return r.Commit.CommitID, r.Commit.ConfirmationDigest }}
	landingKey = key{"landingId", "landingConfirmationDigest",
		func(q *Request) (_, _ *string) { return &q.LandingID, &q.LandingConfirmationDigest },
		func(r *record) (_, _ string) { return r.Landing.LandingID, r.Landing.ConfirmationDigest }}
)

const (
	phaseProposal     = "proposal"
	phasePatch        = "patch"
	phaseVerification = "verification"
	phaseCommit       = "commit"
	phaseLanding      = "landing"
	phaseRelease      = "release"
)

// A handler says how an action on an existing proposal is called. When it may be is in moves.
type handler struct {
	action      Action
	by          key
	needsDigest bool
	// phase is empty for an action that only looks.
	phase string
	// done is the operation status of a success.
	done string
	run  func(*step, context.Context) error
}

var handlers = []handler{
	{Confirm, proposalKey, true, phaseProposal, "worktree-created", (*step).confirm},
	{Reject, proposalKey, false, phaseProposal, statusBlocked, (*step).reject},
	{PreparePatch, proposalKey, false, phasePatch, "patch-awaiting-confirmation", (*step).preparePatch},
	{ReviewPatch, patchKey, false, "", "", (*step).inspect},
	{ExportPatch, patchKey, true, "", "", (*step).exportPatch},
	{ConfirmPatch, patchKey, true, phasePatch, patchApplied, (*step).confirmPatch},
	{RejectPatch, patchKey, false, phasePatch, "patch-rejected", (*step).rejectDraft},
	{VerifyPatch, patchKey, true, phaseVerification, "patch-verification-passed", (*step).verifyPatch},
	{PrepareCommit, proposalKey, false, phaseCommit, "commit-awaiting-confirmation", (*step).prepareCommit},
	{ConfirmCommit, commitKey, true, phaseCommit, commitCreated, (*step).confirmCommit},
	{RejectCommit, commitKey, false, phaseCommit, "commit-rejected", (*step).rejectDraft},
	{PrepareLanding, proposalKey, false, phaseLanding, "landing-awaiting-confirmation", (*step).prepareLanding},
	{ConfirmLanding, landingKey, true, phaseLanding, landingCompleted, (*step).confirmLanding},
	{RejectLanding, landingKey, false, phaseLanding, "landing-rejected", (*step).rejectDraft},
	{Release, proposalKey, false, phaseRelease, statusReleased, (*step).release},
	{Discard, proposalKey, false, phaseRelease, statusReleased, (*step).discard},
	{Inspect, proposalKey, false, "", "", (*step).inspect},
	{InspectLive, proposalKey, false, "", "", (*step).inspectLive},
	{InspectLanding, proposalKey, false, "", "", (*step).inspectLanding},
	{InspectRelease, proposalKey, false, "", "", (*step).inspectRelease},
}

func handlerOf(action Action) (handler, bool) {
	index := slices.IndexFunc(handlers, func(h handler) bool { return h.action == action })
	if index < 0 {
		return handler{}, false
	}
	return handlers[index], true
}

// Actions lists them all.
func Actions() []Action {
	actions := []Action{Prepare}
	for _, h := range handlers {
		actions = append(actions, h.action)
	}
	return append(actions, List, History, InspectRecovery)
}

// requestFor fills in the ids and the digest that an action needs.
func (r *record) requestFor(action Action) *Request {
	h, _ := handlerOf(action)
	request := &Request{Action: action}
	id, digest := h.by.given(request)
	if *id, *digest = h.by.recorded(r); !h.needsDigest {
		*digest = ""
	}
	return request
}

func (m *Manager) next(r *record) *Request {
	advice := r.stateAt(m.now()).advice()
	if len(advice) == 0 {
		return nil
	}
	request := r.requestFor(advice[0])
	if ids := m.services.RecipeIDs; advice[0] == VerifyPatch && len(ids) == 1 {
		request.VerificationRecipeID = ids[0]
	}
	return request
}

// setback is the operation status of a call that was blocked or interrupted.
func setback(phase string, interrupted bool) string {
	prefix, named := map[string]string{phaseVerification: "patch-verification-", phaseCommit: "commit-", phaseLanding: "landing-"}[phase]
	if named && interrupted {
		return prefix + statusInterrupted
	}
	return prefix + statusBlocked
}
