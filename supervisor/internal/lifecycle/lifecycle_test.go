package lifecycle

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
	"testing"

	"repoatlas/contracts/gen/gitv1"
	"repoatlas/shared/refusal"
	"repoatlas/supervisor/internal/gate"
	"repoatlas/supervisor/internal/gitops"
)

func mustRefuse(t *testing.T, result *Result, code string) {
	t.Helper()
	if result.Refusal == nil || result.Refusal.Code != code || result.Refusal.Remedy == "" {
		t.Fatalf("got %q (%+v), want the refusal %s", result.Reason, result.Refusal, code)
	}
}

func (w *world) on(result *Result, action Action) *Result {
	return w.call(filled(Request{Action: action, ProposalID: result.Proposal.ProposalID}))
}

func TestSetbacksHaveTheirStatusAndGuidance(t *testing.T) {
	const manual = "manual-review-required"
	for _, c := range []struct {
		action                         Action
		ending, status, recommendation string
	}{
		{Confirm, refusing, "blocked", "confirm"},
		{Confirm, doubtfully, "blocked", manual},
		{ConfirmPatch, interrupted, "blocked", manual},
		{VerifyPatch, refusing, "patch-verification-blocked", "verify-patch"},
		{VerifyPatch, failing, "patch-verification-failed", "discard"},
		{VerifyPatch, doubtfully, "patch-verification-failed", "discard"},
		{VerifyPatch, interrupted, "patch-verification-interrupted", manual},
		{ConfirmCommit, refusing, "commit-blocked", "confirm-commit"},
		{ConfirmCommit, doubtfully, "commit-blocked", manual},
		{ConfirmCommit, interrupted, "commit-interrupted", manual},
		{ConfirmLanding, refusing, "landing-blocked", "confirm-landing"},
		{ConfirmLanding, interrupted, "landing-creation-unknown", manual},
		{Release, doubtfully, "blocked", manual},
		{Release, smoothly, "released", "no-action"},
	} {
		w := newWorld()
		next := w.reach(t, c.action).Next
		w.ending = c.ending
		result := w.call(filled(*next))
		guidance := w.on(result, InspectRecovery).Guidance
		if result.OperationStatus != c.status || guidance.Recommendation != c.recommendation ||
			guidance.ManualReviewRequired != (c.recommendation == manual) || guidance.ManualReviewRequired && len(guidance.AllowedActions) > 0 {
			t.Errorf("%s, %s: got %s and %+v", c.action, c.ending, result.OperationStatus, guidance)
		}
	}
}

func TestAnExpiredDraftIsRefusedAndCanBePreparedAgain(t *testing.T) {
	for confirm, prepare := range map[Action]Action{ConfirmPatch: PreparePatch, ConfirmCommit: PrepareCommit, ConfirmLanding: PrepareLanding} {
		w := newWorld()
		drafted := w.reach(t, confirm)
		mustRefuse(t, w.on(drafted, prepare), "wrong-state")
		w.now = w.now.Add(draftLife)
		late := w.call(*drafted.Next)
		if mustRefuse(t, late, "draft-expired"); late.Next.Action != prepare {
			t.Errorf("next is %s", late.Next.Action)
		}
		fresh := w.on(drafted, prepare)
		mustRefuse(t, w.call(*drafted.Next), "unknown-id")
		if done := w.call(*fresh.Next); done.Refusal != nil {
			t.Error(done.Refusal)
		}
	}
}

func TestAReleaseSaysFirstThatItWouldOrphanACommit(t *testing.T) {
	w := newWorld()
	result := w.reach(t, PrepareLanding)
	if assessed := w.on(result, InspectRelease).ReleaseAssessment; assessed.Relation != "ready" || !strings.Contains(assessed.Reason, "orphan") {
		t.Errorf("got %+v", assessed)
	}
	mustRefuse(t, w.on(result, Release), "commit-would-be-orphaned")
	if again := w.on(result, Release); again.Status != statusReleased || !strings.Contains(again.Reason, result.Commit.Revision) || w.HasOpen() {
		t.Errorf("got %+v", again)
	}
}

func TestWhileALandingRunsItIsNotCalledUnperformed(t *testing.T) {
	w := newWorld()
	drafted := w.reach(t, ConfirmLanding)
	seen := ""
	w.ending, w.during = refusing, func() { seen = w.on(drafted, Inspect).Proposal.ExecutionStatus.Landing }
	if result := w.call(*drafted.Next); seen != landingUnknown || result.Proposal.ExecutionStatus.Landing != landingNotPerformed {
		t.Errorf("meanwhile %s, afterwards %s", seen, result.Proposal.ExecutionStatus.Landing)
	}
}

func TestStepsOfOneProposalTakeTurns(t *testing.T) {
	w := newWorld()
	drafted := w.reach(t, ConfirmPatch)
	second := make(chan *Result)
	w.during = func() {
		go func() { result, _ := w.Do(t.Context(), *drafted.Next); second <- result }()
	}
	if first, _ := w.Do(t.Context(), *drafted.Next); first.Refusal != nil {
		t.Fatal(first.Refusal)
	}
	mustRefuse(t, <-second, "wrong-state")
}

func TestTheHostsPolicyCoversWorktrees(t *testing.T) {
	readOnly := gate.WithCaller(t.Context(), gate.Caller{Policy: func(gate.Effect) error { return refusal.Unavailable("sandbox-unavailable", "read-only", "ask") }})
	for _, action := range []Action{Confirm, ConfirmPatch, Release} {
		w := newWorld()
		result, _ := w.Do(readOnly, *w.reach(t, action).Next)
		mustRefuse(t, result, "sandbox-unavailable")
	}
}

type researchFunc func(Candidate, string) ([]string, error)

func (f researchFunc) ReviewLanding(_ context.Context, candidate Candidate, id string) ([]string, error) {
	return f(candidate, id)
}

func TestResearchHasItsSayBeforeAndAfterTheQuestion(t *testing.T) {
	w := newWorld()
	result := w.reach(t, PrepareLanding)
	request := *result.Next
	request.ResearchID = "task"
	mustRefuse(t, w.call(request), "research-disabled")

	closed := true
	w.Consult(researchFunc(func(candidate Candidate, id string) ([]string, error) {
		if own, _ := w.Candidate(candidate.ProposalID); !closed || id != "task" || own != candidate || own.Tree != result.Proposal.Patch.Tree {
			return nil, refusal.Blocked("obligation-open", "it is contested", "mend it")
		}
		return []string{"Closed: 0 to 9"}, nil
	}))
	confirm := *w.call(request).Next
	w.answer = func() bool { closed = false; return true }
	mustRefuse(t, w.call(confirm), "obligation-open")
	if question := w.questions[len(w.questions)-1]; !strings.Contains(question, "Closed: 0 to 9") || !strings.Contains(question, "Branch:   main") {
		t.Errorf("the question is %q", question)
	}
}

func TestLandingRelations(t *testing.T) {
	w := newWorld()
	result := w.reach(t, PrepareLanding)
	ready := w.source
	for want, change := range map[string]func(*gitops.SourceState){
		"fast-forwardable":      func(*gitops.SourceState) {},
		"source-dirty":          func(s *gitops.SourceState) { s.Clean = false },
		"source-revision-drift": func(s *gitops.SourceState) { s.Head = "older" },
		"already-landed":        func(s *gitops.SourceState) { s.Ancestry = gitv1.Ancestry_ANCESTRY_SAME },
		"source-ahead":          func(s *gitops.SourceState) { s.Ancestry = gitv1.Ancestry_ANCESTRY_SOURCE_AHEAD },
		"diverged":              func(s *gitops.SourceState) { s.Ancestry = gitv1.Ancestry_ANCESTRY_DIVERGED },
		"target-unavailable":    func(s *gitops.SourceState) { s.Ancestry = gitv1.Ancestry_ANCESTRY_COMMIT_MISSING },
		"unknown":               func(s *gitops.SourceState) { s.RepositoryRoot = "/other" },
	} {
		w.source = ready
		change(&w.source)
		if got := w.on(result, InspectLanding).LandingAssessment.Relation; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	if w.ending = refusing; w.on(result, InspectLive).LiveInspection.Status != "partial" {
		t.Error("an unreadable checkout does not make the inspection partial")
	}
}

func TestBadProposalsAndMessagesAreRefused(t *testing.T) {
	w := newWorld()
	long := strings.Repeat("x", maxTextBytes+1)
	for code, spoil := range map[string]func(*Request){
		"session-mismatch":       func(r *Request) { r.SessionID = "other" },
		"invalid-arguments":      func(r *Request) { r.Intent = " " },
		"text-too-long":          func(r *Request) { r.Targets[0].Rationale = long },
		"evidence-unknown":       func(r *Request) { r.EvidenceIDs = []string{"made-up"} },
		"too-much-evidence":      func(r *Request) { r.EvidenceIDs = make([]string, maxEvidenceIDs+1) },
		"path-outside-workspace": func(r *Request) { r.Targets[0].RelativePath = "../x" },
		"target-repeated":        func(r *Request) { r.Targets = append(r.Targets, TargetRequest{"./private.txt", gitops.Delete, ""}) },
		"target-refused":         func(r *Request) { r.Targets[0].RelativePath = ".env" },
	} {
		request := filled(Request{Action: Prepare})
		spoil(&request)
		mustRefuse(t, w.call(request), code)
	}
	next := *w.reach(t, PrepareCommit).Next
	for code, message := range map[string]string{
		"invalid-arguments": "\n", "text-too-long": long, "message-not-text": "a\x1b[2Kb",
		"message-holds-secret": "Use ghp" + "_" + strings.ToLower(rand.Text()) + rand.Text()[:10],
	} {
		next.CommitMessage = message
		mustRefuse(t, w.call(next), code)
	}
}

func TestLargeProposalsStayWithinTheirLimits(t *testing.T) {
	w := newWorld()
	w.output = strings.Repeat("\x01noise\n", 20_000) + "the end"
	request := filled(Request{Action: Prepare})
	request.Intent, request.Targets = strings.Repeat("i", maxTextBytes), []TargetRequest{{".env", gitops.Add, ""}}
	for i := range maxTargets {
		request.Targets = append(request.Targets, TargetRequest{fmt.Sprint("file", i), gitops.Add, request.Intent})
	}
	result := w.call(request)
	if targets := result.Proposal.Targets; targets[0].Status != "uncovered" || targets[1].Status != statusConfirmed || targets[maxTargets].Status != "budget-exhausted" {
		t.Errorf("got %.200v", targets)
	}
	for ; result.Next != nil; result = w.call(filled(*result.Next)) {
		if size := encodedSize(result); size > maxResultBytes || result.Omitted == "" {
			t.Errorf("%s takes %d bytes", result.OperationStatus, size)
		}
		if v := result.Verification; v.Status != "" && (!v.OutputTruncated || !strings.HasSuffix(v.Stdout, "the end")) {
			t.Errorf("the output lost its end: %.100q", v.Stdout)
		}
	}
}

func TestListAndHistoryAreBounded(t *testing.T) {
	w := newWorld()
	result := w.reach(t, PreparePatch)
	for range maxEvents {
		w.call(Request{Action: RejectPatch, PatchID: w.on(result, PreparePatch).Proposal.Patch.PatchID})
	}
	history := w.on(result, History)
	if *history.Total != maxEvents || *history.Returned != defaultLimit || !*history.Truncated || history.Events[defaultLimit-1].OperationStatus != "patch-rejected" {
		t.Errorf("got %d of %d events", *history.Returned, *history.Total)
	}
	for _, limit := range []float64{0, -1, 1.5, 101, 1e300} {
		for _, action := range []Action{List, History} {
			refused := w.call(Request{Action: action, ProposalID: result.Proposal.ProposalID, Limit: &limit})
			if mustRefuse(t, refused, "limit-invalid"); refused.Total != nil || len(refused.Proposals)+len(refused.Events) > 0 {
				t.Errorf("the limit %v revealed %+v", limit, refused)
			}
		}
	}

	var newest *Result
	for range maxProposals - 1 {
		newest = w.call(filled(Request{Action: Prepare}))
	}
	listed := w.call(Request{Action: List})
	if listed.Proposals[0].ProposalID != newest.Proposal.ProposalID || *listed.Total != maxProposals || encodedSize(listed) > maxResultBytes {
		t.Errorf("got %d of %d in %d bytes", *listed.Returned, *listed.Total, encodedSize(listed))
	}
	mustRefuse(t, w.call(filled(Request{Action: Prepare})), "too-many-proposals")
	w.now = w.now.Add(draftLife)
	if w.call(filled(Request{Action: Prepare})).Refusal != nil || !slices.ContainsFunc(w.records(), func(r record) bool { return r.Worktree != nil }) {
		t.Error("an expired proposal did not make room, or one with a worktree was forgotten")
	}
}
