package research_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"repoatlas/contracts/gen/modelv1"
	"repoatlas/shared/refusal"
	"repoatlas/supervisor/internal/research"
	"repoatlas/supervisor/internal/research/projection"
)

const (
	closed, open, stale            = projection.Closed, projection.Open, projection.Stale
	blocked, contested, superseded = projection.Blocked, projection.Contested, projection.Superseded
)

// proved returns a world whose two obligations are closed, with the call that added the model's, and its receipt.
func proved(t *testing.T, proposalID string) (w *world, added request, receipt research.Reply) {
	t.Parallel()
	w = newWorld(t)
	added = w.open(proposalID, "x=0..9")
	w.expect(w.get(), open, blocked)
	w.verify(auditRow, research.Pass)
	receipt = w.verify(modelRow, research.Pass)
	w.expect(w.get(), closed, closed)
	return w, added, receipt
}

func TestATaskStaysInItsWorkspace(t *testing.T) {
	w, _, _ := proved(t, "")
	w.Workspace = "another folder"
	if _, err := w.Do(t.Context(), request{Action: "research-get"}); err == nil || !strings.Contains(err.Error(), "another folder or worktree") {
		t.Errorf("another workspace read the task: %v", err)
	}
}

func (w *world) expectReceipt(made research.Reply, want projection.Validity) {
	w.Helper()
	read := w.do(request{Action: "research-verification", ReceiptID: made.ID})
	if read.Validity != want || !bytes.Equal(read.Receipt, made.Receipt) {
		w.Fatalf("the receipt is %s, want %s and the same text:\n%s", read.Validity, want, read.Receipt)
	}
}

func TestAnEditMakesAPassStaleAndHintsLeadToANewOne(t *testing.T) {
	w, _, receipt := proved(t, "")
	w.workspace = "second"
	w.expect(w.get(), stale, stale)
	w.expectReceipt(receipt, projection.Outdated)
	refused := w.refuses("candidate-moved", w.verifying(modelRow))
	if refused.TaskRevision != 2 {
		t.Errorf("the task revision is %d", refused.TaskRevision)
	}
	w.follow(refused.Next, "")
	w.expect(w.get(), superseded, superseded, closed, closed)

	w.workspace = ""
	w.expectReceipt(receipt, projection.Unverified)
}

func TestASwappedVerifierIsRefusedUntilARestart(t *testing.T) {
	w, _, receipt := proved(t, "")
	w.during = func() { w.install("version 2") }
	w.refuses("verifier-swapped", w.verifying(modelRow))
	w.refuses("verifier-swapped", w.verifying(modelRow))
	w.expectReceipt(receipt, projection.Outdated)
	w.restart()
	if w.expect(w.get(), stale, stale); w.get().ReceiptCount != 2 {
		t.Error("a run during which the verifier changed left a receipt")
	}
	w.follow(w.get().Next, "")
	w.expect(w.get(), closed, closed)

	w.must(os.Remove(filepath.Join(w.dir, "verifier")))
	w.expect(w.get(), open, blocked)
}

func TestAConflictIsMendedWithoutRunningAnything(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.open("", "x=0..9")
	w.during = func() {
		w.do(w.write(request{Operation: "add-experiment", ObligationID: modelRow, EvidenceID: "evidence-2", Budget: &research.Budget{TimeoutMs: 5}}))
	}
	saved := w.verify(auditRow, research.Pass)
	if !saved.ReportSaved || saved.Linked || saved.Next.Action != "research-link-verification" {
		t.Fatalf("after a conflict: %s", saved.Text())
	}
	w.expect(w.get(), open, blocked)
	if linked := w.do(*saved.Next); !linked.Linked || w.runs != 1 {
		t.Fatalf("after %d runs: %s", w.runs, linked.Text())
	}
	w.expect(w.get(), closed, open)
}

func TestTheNinthReceiptSuspendsClosure(t *testing.T) {
	w, _, _ := proved(t, "")
	for range 6 {
		w.verify(modelRow, research.Unknown)
	}
	w.expect(w.get(), closed, closed)
	w.verify(auditRow, research.Pass)

	before, _ := os.ReadFile(filepath.Join(w.dir, "ledger"))
	runs, bounded, whole := w.runs, w.get(), w.audit()
	w.expect(bounded, open, blocked)
	if bounded.Assessment != "unverified" || bounded.OmittedOlder != 1 || bounded.Closed ||
		!slices.Contains(bounded.Diagnostics, "receipt-read-budget-incomplete") || bounded.Next.Action != "research-audit" {
		t.Errorf("research-get: %s", bounded.Text())
	}
	if w.expect(whole, closed, closed); whole.Assessment != "complete" || !whole.Closed {
		t.Errorf("research-audit: %s", whole.Text())
	}
	if after, _ := os.ReadFile(filepath.Join(w.dir, "ledger")); !bytes.Equal(before, after) || w.runs != runs {
		t.Error("a read wrote or ran something")
	}
}

func TestRecordingsCountAgainstTheReadBudget(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	sent := w.follow(&request{Action: "declare-contract", Path: "f.ts", Function: "f", Domains: []string{"x=0"}}, "research-update")
	check := sent[len(sent)-1]
	for i := range 7 {
		ref, err := w.Ledger.SaveReport(t.Context(), "recording", fmt.Appendf(nil, `{"runtime":"%d"}`, i))
		w.must(err)
		check.RecordingRefs = append(check.RecordingRefs, ref)
	}
	w.follow(&check, "research-verify")
	for _, omitted := range []int{0, 0, 0, 0, 0, 0, 1} { // seven references each, of 48
		if w.verify("obligation-2", research.Unknown); w.get().OmittedOlder != omitted || w.audit().OmittedOlder != 0 {
			t.Fatalf("want %d omitted: %s", omitted, w.get().Text())
		}
	}
}

func TestAReceiptOfAnotherVersionIsHistory(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.open("", "x=0..9")
	w.during = func() { w.workspace = "second" }
	old := bytes.Replace(w.verify(auditRow, research.Pass).Receipt, []byte(`"schemaVersion":2`), []byte(`"schemaVersion":1`), 1)
	w.workspace = "first"
	ref, err := w.Ledger.SaveReceipt(t.Context(), w.id, "", old)
	w.must(err)
	w.expectReceipt(research.Reply{ID: ref.ID, Verification: &research.Verification{Receipt: old}}, projection.Unverified)
	w.refuses("receipt-historical", w.write(request{Action: "research-link-verification", ReceiptID: ref.ID}))
	w.expect(w.get(), open, blocked)
}

func TestAWorkersPassIsNotTakenOnTrust(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.open("", "x=0..9")
	w.verify(auditRow, research.Pass)
	for _, w.lie = range []func(*modelv1.VerifyResponse){
		func(answer *modelv1.VerifyResponse) { answer.Checked-- },
		func(answer *modelv1.VerifyResponse) { answer.Returned = 0 },
		func(answer *modelv1.VerifyResponse) { answer.Result = "proved" },
		func(*modelv1.VerifyResponse) { w.lingers = true },
	} {
		w.verify(modelRow, research.Pass)
		w.expect(w.get(), closed, open)
	}
}

func TestBadProposalsAreRefused(t *testing.T) {
	w, added, _ := proved(t, "")
	vary := func(change func(*request)) request {
		varied, scope := w.write(added), *added.PropertyScope
		varied.PropertyScope = &scope
		change(&varied)
		return varied
	}
	w.refuses("revision-conflict", added)
	w.refuses("revision-conflict", vary(func(r *request) { r.ScopeDigest = "other" }))
	w.refuses("scope-mismatch", vary(func(r *request) { r.PropertyScope.Domain.Parameters = []string{"x=0..8"} }))
	w.refuses("scope-mismatch", vary(func(r *request) { r.Scope = "evidence:evidence-1" }))
	w.refuses("scope-mismatch", vary(func(r *request) { r.Scope = "all inputs" }))
	w.refuses("verifier-unknown", vary(func(r *request) { r.Verifier = "vm-context-audit-v1" }))
	w.refuses("dependency-invalid", vary(func(r *request) { r.Dependencies = []string{"obligation-3"} }))
	w.refuses("dependency-invalid", vary(func(r *request) { r.Dependencies = []string{"obligation-4"} }))
	w.refuses("dependency-invalid", vary(func(r *request) {
		r.Operation, r.ObligationID, r.Dependencies = "revise-obligation", auditRow, []string{auditRow}
	}))
	withPath := w.verifying(modelRow)
	withPath.Path = "oracle.js"
	w.refuses("invalid-arguments", withPath)
	w.refuses("report-kind", request{Action: "program", ContextRef: &added.PropertyScope.ContractRef})
	w.refuses("report-altered", request{Action: "context", ContractRef: &research.Ref{ID: added.PropertyScope.ContractRef.ID}})
}

func TestExperimentsAreRevisedAndNamedInReceipts(t *testing.T) {
	w, _, _ := proved(t, "")
	plan := request{Operation: "add-experiment", ObligationID: modelRow, EvidenceID: "evidence-2", Budget: &research.Budget{TimeoutMs: 5}}
	first := w.do(w.write(plan)).ID
	plan.Operation, plan.ExperimentID = "revise-experiment", first
	second := w.do(w.write(plan)).ID
	run := w.verifying(modelRow)
	run.ExperimentID = first
	w.refuses("superseded", run)
	if run.ExperimentID = second; !bytes.Contains(w.do(run).Receipt, []byte(second)) {
		t.Error("the receipt does not name its experiment")
	}
}

func TestAFullTaskIsReadInPagesThatFit(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	added := w.open("", "x=0"+strings.Repeat(",1", 500))
	for range 8 {
		w.verify(modelRow, research.Fail)
	}
	for added = w.write(added); added.ExpectedResearchRevision < 76; added.ExpectedResearchRevision++ {
		w.do(added)
	}
	w.refuses("task-full", added)
	rows := 0
	for next := (&request{Action: "research-get"}); next != nil && next.Action == "research-get"; {
		page := w.do(*next)
		if encoded, _ := json.Marshal(page); max(len(encoded), len(page.Text())) > 22_000 {
			t.Errorf("a page takes %d bytes, and its text %d", len(encoded), len(page.Text()))
		}
		rows, next = rows+len(page.Obligations), page.Next
	}
	if rows != projection.MaxObligations {
		t.Errorf("the pages held %d obligations", rows)
	}
}

func TestLandingShowsANarrowedDomainAndItsCounterexample(t *testing.T) {
	w, _, _ := proved(t, "proposal-1")
	review := func(landing, named string) (string, string) {
		lines, err := w.ReviewLanding(t.Context(), proposal(landing), named)
		if err != nil {
			return "", refusal.From(err).Code
		}
		return strings.Join(lines, "\n"), ""
	}
	w.verify(modelRow, research.Fail)
	if _, code := review("proposal-1", w.id); code != "research-not-closed" {
		t.Errorf("a contested task gave %q", code)
	}
	w.follow(&request{Action: "declare-contract", Path: "f.ts", Function: "f", Domains: []string{"x=0..1"}, ProposalID: "proposal-1"}, "research-verify")
	w.result = research.Pass
	w.follow(w.get().Next, "")
	for _, named := range []string{w.id, ""} {
		shown, code := review("proposal-1", named)
		for _, want := range []string{
			"superseded: f.ts#f equals its base in the model on 10 inputs (x=0..9)", "closed-in-scope: f.ts#f equals its base in the model on 2 inputs", "COUNTEREXAMPLE on x=3",
		} {
			if !strings.Contains(shown, want) {
				t.Errorf("the question lacks %q: %s%s", want, shown, code)
			}
		}
	}

	empty := w.do(request{Action: "research-update", Operation: "initialize", ProposalID: "proposal-1"}).ResearchID
	if _, code := review("proposal-1", empty); code != "research-not-closed" {
		t.Errorf("a task without obligations gave %q", code)
	}
	if _, code := review("proposal-2", w.id); code != "research-mismatch" {
		t.Errorf("another proposal's task gave %q", code)
	}
	otherTree := proposal("proposal-1")
	otherTree.Tree = "another"
	if _, err := w.ReviewLanding(t.Context(), otherTree, w.id); err == nil {
		t.Error("another tree was accepted")
	}
}
