package research

import (
	"cmp"
	"slices"

	"repoatlas/supervisor/internal/research/projection"
)

// A Proof is the answer of prove. Result is pass only if the task's projection is closed.
type Proof struct {
	Result string `json:"result"`
	// PropertyID and ReceiptID say which check the answer comes from.
	PropertyID string `json:"propertyId"`
	ReceiptID  string `json:"receiptId"`
	Outcome
	// Unchanged means that the base and the candidate need the same bytes.
	Unchanged bool `json:"unchanged"`
	// NativeCases counts the inputs on which a recording agrees with the model.
	NativeCases int `json:"nativeCases"`
}

// prove makes the same calls that a caller would, by following their hints.
func (c *call) prove(request Request) (Reply, error) {
	if err := request.Budget.check(); err != nil {
		return Reply{}, err
	}
	check, recorded, err := c.gather(request)
	if err != nil {
		return Reply{}, err
	}
	started, err := c.initialize(Request{ProposalID: request.ProposalID})
	if err != nil {
		return Reply{}, err
	}
	id := started.ResearchID
	var receipts []*Verification
	for {
		t, err := c.task(id)
		if err != nil {
			return Reply{}, err
		}
		next := t.advise(check)
		if t.moved || next == nil || next.Action == "context" {
			return Reply{}, blocked("candidate-moved", "prove it again", "a file that the function needs changed during the proof")
		}
		if next.Action == "research-get" {
			break
		}
		reply, err := c.follow(t, *next, request.Budget)
		if err != nil {
			return Reply{}, err
		}
		if reply.Verification != nil {
			receipts = append(receipts, reply.Verification)
		}
	}
	reply, err := c.get(Request{ResearchID: id})
	if err != nil {
		return Reply{}, err
	}
	reply.Contract, reply.Recording, reply.Next = &check.contract, recorded, nil
	reply.Proof = proofOf(receipts, reply.Projection)
	reply.Proof.Unchanged = check.program.BaseSHA256 == check.program.CandidateSHA256
	if request.ProposalID == "" {
		reply.baseName = clip(cmp.Or(request.Base, "HEAD"), maxNameBytes)
	}
	return reply, nil
}

// gather makes the reports. It writes no task, since the call is repeated if recording must be approved.
func (c *call) gather(request Request) (check *chain, recorded *RecordingSummary, err error) {
	contract, sides, err := c.draft(request)
	if err != nil {
		return nil, nil, err
	}
	if sides.ContractRef, err = c.save(contractKind, contract); err != nil {
		return nil, nil, err
	}
	contextRef, err := c.save(contextKind, sides)
	if err != nil {
		return nil, nil, err
	}
	reply, err := c.program(Request{ContextRef: &contextRef})
	if err == nil && len(request.Inputs) > 0 {
		if reply, err = c.record(Request{ProgramRef: reply.Next.ProgramRef, Inputs: request.Inputs}); err == nil && reply.Next == nil {
			err = blocked("recording-incomplete", "mend the recipe, or leave inputs out", "the recording is incomplete: %s %s", reply.Recording.Reason, reply.Recording.Stderr)
		}
		if recorded = reply.Recording; recorded != nil {
			recorded.Records = []Record{}
		}
	}
	if err == nil {
		reply, err = c.functionCheck(*reply.Next)
	}
	if err != nil {
		return nil, nil, err
	}
	check, err = c.chainFrom(Ref{ID: reply.ID, SHA256: reply.SHA256}, checkKind)
	return check, recorded, err
}

// follow makes one advised call. A time limit becomes an experiment, so that the receipt names it.
func (c *call) follow(t *task, next Request, budget *Budget) (Reply, error) {
	if next.Action == "research-verify" && budget != nil && t.liveObligation(ModelProperty, "").ID == next.ObligationID {
		planned, err := updating((*call).proposeExperiment)(c, *t.write(Request{
			Operation: "add-experiment", EvidenceID: next.EvidenceID, ObligationID: next.ObligationID, Budget: budget,
		}))
		if err != nil {
			return Reply{}, err
		}
		next.ExperimentID, next.ExpectedResearchRevision = planned.ID, planned.ResearchRevision
	}
	chosen, err := choose(next)
	if err != nil {
		return Reply{}, err
	}
	return chosen.run(c, next)
}

// proofOf speaks of the model's receipt, unless that passed and another did not.
func proofOf(verifications []*Verification, projected *Projection) *Proof {
	decisive := verifications[slices.IndexFunc(verifications, func(v *Verification) bool { return v.receipt.PropertyID == ModelProperty })]
	proof := &Proof{}
	for _, v := range verifications {
		if decisive.receipt.Result == Pass && v.receipt.Result != Pass {
			decisive = v
		}
		if v.receipt.PropertyID == ConformanceProperty && v.receipt.Result == Pass {
			proof.NativeCases = v.receipt.Outcome.Coverage.Checked
		}
	}
	receipt := decisive.receipt
	proof.Result, proof.PropertyID, proof.ReceiptID, proof.Outcome = receipt.Result, receipt.PropertyID, decisive.ReceiptRef.ID, receipt.Outcome
	if proof.Result == Pass && !projected.Closed {
		proof.Result, proof.Cause, proof.Detail = Unknown, "not-closed", "every check passed, but the ledger does not show the task closed"
		for _, row := range projected.Obligations {
			if row.Status != projection.Closed {
				proof.Detail += "; " + row.ID + ": " + row.Reason
			}
		}
	}
	return proof
}
