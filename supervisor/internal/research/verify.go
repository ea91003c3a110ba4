package research

import (
	"context"
	"errors"
	"fmt"
	"time"

	"repoatlas/contracts/gen/modelv1"
	"repoatlas/shared/launch"
	"repoatlas/shared/refusal"
	"repoatlas/supervisor/internal/ident"
	"repoatlas/supervisor/internal/ledger"
	"repoatlas/supervisor/internal/progress"
)

// workerGrace is how long after its own time limit a worker may take to say so.
const workerGrace = 20 * time.Second

func (c *call) verify(request Request) (Reply, error) {
	t, err := c.task(request.ResearchID)
	if err != nil {
		return Reply{}, err
	}
	if err := t.admit(request); err != nil {
		return t.refused(), err
	}
	receipt, err := c.runFor(t, request)
	if err != nil {
		return t.refused(), err
	}

	// From here on nothing may lose the result: a caller could otherwise cancel a counterexample away.
	defer func(ctx context.Context) { c.ctx = ctx }(c.ctx)
	c.ctx = context.WithoutCancel(c.ctx)
	refutes := ""
	if receipt.Result == Fail {
		refutes = claimOf(receipt.PropertyID, receipt.Scope)
	}
	ref, err := c.Ledger.SaveReceipt(c.ctx, t.id, refutes, encode(receipt))
	if err != nil {
		return Reply{}, err
	}
	request.ResearchID, request.ReceiptID = t.id, ref.ID
	reply, err := c.linkVerification(request)
	if err == nil {
		return reply, nil
	}
	unlinked, readErr := c.verification(request)
	if readErr != nil {
		return Reply{}, blocked("receipt-not-linked", "call research-link-verification", "%s was saved but not linked: %v", ref.ID, err)
	}
	return unlinked, nil
}

func (c *call) runFor(t *task, request Request) (*Receipt, error) {
	claimed, err := t.verifiable(request)
	if err != nil {
		return nil, err
	}
	budget := Budget{TimeoutMs: defaultTimeoutMs}
	if request.ExperimentID != "" {
		planned, err := t.findExperiment(request.ExperimentID)
		if err != nil {
			return nil, err
		}
		if planned.Obligation != claimed.ID {
			return nil, badInput("scope-mismatch", "name the experiment's own obligation and evidence", "%s is about %s", planned.ID, planned.Obligation)
		}
		budget = planned.Budget
	}
	rule, _ := ruleFor(claimed.Property)
	if rule.environment() != claimed.Scope.EnvironmentDigest {
		return nil, blocked("outdated", "start a new task", "%s was made under other rules than today's", claimed.ID)
	}
	// The scope alone says what is read, so a model run never depends on a recording.
	reports, err := c.chainFrom(claimed.Scope.SubjectRef, kindOf(claimed.Scope.SubjectRef))
	if err == nil {
		err = c.addRecordings(reports, claimed.Scope.Domain.Recordings)
	}
	if err != nil {
		return nil, err
	}

	at := t.position()
	receipt := &Receipt{
		SchemaVersion: SchemaVersion, RunID: ident.New("run"),
		TaskID: t.id, TaskRevision: at.TaskRevision, ResearchRevision: at.ResearchRevision, ScopeDigest: at.ScopeDigest,
		PropertyID: rule.Property, SubjectRef: claimed.Scope.SubjectRef, ContractRef: claimed.Scope.ContractRef, Scope: claimed.Scope,
		ObligationRef: Ref{ID: claimed.ID, SHA256: digestOf(claimed)}, ExperimentID: request.ExperimentID, InputRefs: reports.refs(),
		Verifier: VerifierIdentity{ID: rule.Verifier, RulesDigest: rule.digest()}, Cleanup: Cleanup{Kind: "worker-exit"},
		Premises: append([]string{}, rule.Premises...), Exclusions: rule.Exclusions, SharedDependencies: append([]string{}, rule.Shared...),
	}
	return receipt, c.run(receipt, rule, reports, budget)
}

func (reports *chain) refs() []Ref {
	refs := []Ref{reports.contractRef, reports.contextRef}
	if reports.programRef != (Ref{}) {
		refs = append(refs, reports.programRef)
	}
	return append(refs, reports.recordingRefs...)
}

// run gives each verification a process of its own.
func (c *call) run(receipt *Receipt, rule Rule, reports *chain, budget Budget) (err error) {
	sides, err := c.sides(reports)
	if err != nil {
		return err
	}
	request := &modelv1.VerifyRequest{
		Verifier: rule.Verifier, Base: sides[0], Candidate: sides[1], TimeoutMs: uint32(budget.TimeoutMs),
		Domains: reports.contract.Domains, Outputs: reports.contract.outputPositions(),
	}
	for _, recording := range reports.recordings {
		request.Recordings = append(request.Recordings, recording.proto())
	}
	if receipt.Verifier.RuntimeDigest, err = c.identity.check(); err != nil {
		return err
	}
	worker, err := c.StartWorker(c.ctx)
	if err != nil {
		return err
	}
	answer, err := c.converse(worker, request, reports.contract)
	worker.Stop()
	if err != nil {
		return err
	}
	select {
	case <-worker.Exited():
		receipt.Cleanup.Confirmed = true
	default:
	}
	if _, err := c.identity.check(); err != nil {
		return err
	}
	receipt.CreatedAt = c.timestamp()
	receipt.conclude(rule, answer)
	return nil
}

func (c *call) converse(worker Worker, request *modelv1.VerifyRequest, contract Contract) (*modelv1.VerifyResponse, error) {
	ctx, cancel := context.WithTimeout(c.ctx, time.Duration(request.GetTimeoutMs())*time.Millisecond+workerGrace)
	defer cancel()
	go reportProgress(ctx, request.GetVerifier())
	for {
		answer, err := worker.Verify(ctx, request)
		switch err = worker.Explain(err); {
		case err == nil:
		case c.ctx.Err() != nil:
			return nil, c.ctx.Err()
		case errors.Is(err, context.DeadlineExceeded):
			return &modelv1.VerifyResponse{Result: Unknown, Cause: "timed-out", Detail: "the worker did not answer in time, and was ended"}, nil
		case launch.Crashed(err):
			return &modelv1.VerifyResponse{
				Result: Error, Cause: "worker-ended", Detail: "the worker ended during the run, as it does when one allocation exhausts its memory",
			}, nil
		default:
			return &modelv1.VerifyResponse{Result: Error, Cause: refusal.From(err).Code, Detail: refusal.From(err).Reason}, nil
		}
		if len(answer.GetWantedBase())+len(answer.GetWantedCandidate()) == 0 {
			return answer, nil
		}
		if err := errors.Join(
			c.supply(request.GetBase().GetSubject(), contract.BaseRevision, answer.GetWantedBase()),
			c.supply(request.GetCandidate().GetSubject(), contract.Tree, answer.GetWantedCandidate()),
		); err != nil {
			return nil, err
		}
	}
}

func reportProgress(ctx context.Context, verifier string) {
	ticker := time.NewTicker(time.Second)
	defer ticker.Stop()
	for seconds := 0; ctx.Err() == nil; seconds++ {
		progress.Report(ctx, fmt.Sprintf("running %s for %d s", verifier, seconds), 0, 0)
		select {
		case <-ctx.Done():
		case <-ticker.C:
		}
	}
}

// linkVerification is the second commit of a verification, and runs nothing.
func (c *call) linkVerification(request Request) (Reply, error) {
	t, found, err := c.lookUp(request)
	if err != nil {
		return Reply{}, err
	}
	if err := t.admit(request); err != nil {
		return t.refused(), err
	}
	if found.receipt == nil {
		return t.refused(), blocked("receipt-historical", "verify again", "%s has another schema version, and closes nothing", request.ReceiptID)
	}
	if !found.Linked {
		if err := c.commit(t, entry{Operation: "link-verification", Receipt: &link{found.ReceiptRef, found.receipt.ObligationRef.ID}}); err != nil {
			return t.refused(), err
		}
		found.Linked = true
	}
	return Reply{ID: found.ReceiptRef.ID, SHA256: found.ReceiptRef.SHA256, Position: t.position(), Verification: found, Next: t.advise(c.recall().check)}, nil
}

func (c *call) verification(request Request) (Reply, error) {
	t, found, err := c.lookUp(request)
	if err != nil {
		return Reply{}, err
	}
	reply := Reply{ID: found.ReceiptRef.ID, SHA256: found.ReceiptRef.SHA256, Position: t.position(), Verification: found}
	if t.moved {
		reply.Next = t.advise(nil)
	} else if !found.Linked && found.receipt != nil {
		reply.Next = t.write(Request{Action: "research-link-verification", ReceiptID: found.ReceiptRef.ID})
	}
	return reply, nil
}

// lookUp finds a receipt and its task.
func (c *call) lookUp(request Request) (*task, *Verification, error) {
	row, err := c.Ledger.Receipt(c.ctx, request.ReceiptID)
	if errors.Is(err, ledger.ErrNotFound) || err == nil && !row.Corrupt && request.ResearchID != "" && row.Task != request.ResearchID {
		return nil, nil, badInput("receipt-unknown", "take its id from research-get or research-audit; a read needs no researchId",
			"the task has no receipt %.80q", request.ReceiptID)
	}
	if err != nil {
		return nil, nil, err
	}
	receipt, corrupt := decode(row)
	if corrupt {
		return nil, nil, blocked("receipt-corrupt", "start a new task", "%s was altered, so it shows nothing", row.ID)
	}
	t, err := c.task(row.Task)
	if err != nil {
		return nil, nil, err
	}
	found := &Verification{ReceiptRef: ledger.RefOf("receipt", row.Body), Receipt: row.Body, ReportSaved: true, receipt: receipt}
	found.Linked = t.isLinked(found.ReceiptRef)
	found.Validity, found.ValidityReason = c.newChecker(t).validity(receipt)
	return t, found, c.ctx.Err()
}
