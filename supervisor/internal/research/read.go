package research

import (
	"cmp"
	"errors"
	"slices"

	"repoatlas/supervisor/internal/ledger"
	"repoatlas/supervisor/internal/progress"
	"repoatlas/supervisor/internal/research/projection"
)

// What can keep a read from being complete.
const (
	budgetIncomplete    = "receipt-read-budget-incomplete"
	receiptCorrupt      = "receipt-corrupt"
	candidateUnreadable = "candidate-unreadable"
)

// A reading is all that one look at a task found.
type reading struct {
	*checker
	whole       bool
	diagnostics []string
	omitted     int
	facts       []projection.Receipt
	views       []ReceiptView
	verdicts    []projection.Verdict
}

// survey reads the newest receipts within one budget or, if whole, all of them a page at a time.
func (c *call) survey(t *task, whole bool) (*reading, error) {
	r := &reading{checker: c.newChecker(t), whole: whole, diagnostics: []string{}}
	if t.unproven != nil {
		r.note(candidateUnreadable)
	}
	for sequence := t.receipts; sequence > 0 && r.omitted == 0; sequence-- {
		progress.Report(c.ctx, "checking receipts", t.receipts-sequence, t.receipts)
		row, err := c.Ledger.NthReceipt(c.ctx, t.id, sequence)
		if err != nil {
			return nil, err
		}
		if !r.take(row) {
			r.omitted = sequence
		}
	}
	if err := r.takeRefutations(); err != nil {
		return nil, err
	}
	obligations := make([]projection.Obligation, len(t.obligations))
	for i, o := range t.obligations {
		obligations[i] = projection.Obligation{
			ID: o.ID, Supersedes: o.Supersedes, Dependencies: o.Dependencies,
			Claim: claimOf(o.Property, o.Scope), Outdated: t.isOutdated(o.TaskRevision, o.Scope),
		}
	}
	r.verdicts = projection.Project(obligations, r.facts, len(r.diagnostics) == 0)
	return r, c.ctx.Err()
}

// takeRefutations keeps a caller from leaving a counterexample behind in another task.
func (r *reading) takeRefutations() error {
	asked := map[string]bool{}
	for _, o := range r.task.obligations {
		claim := claimOf(o.Property, o.Scope)
		if asked[claim] || r.task.isOutdated(o.TaskRevision, o.Scope) {
			continue
		}
		asked[claim] = true
		refuted := func(fact projection.Receipt) bool {
			return fact.Claim == claim && fact.Counterexample && fact.Validity == projection.Current
		}
		for nth := 0; !slices.ContainsFunc(r.facts, refuted); nth++ {
			row, err := r.Ledger.Refutation(r.ctx, claim, r.task.id, nth)
			if errors.Is(err, ledger.ErrNotFound) {
				break
			}
			if err != nil {
				return err
			}
			if !r.take(row) {
				r.omitted++
				break
			}
		}
	}
	return nil
}

func (r *reading) note(diagnostic string) {
	if !slices.Contains(r.diagnostics, diagnostic) {
		r.diagnostics = append(r.diagnostics, diagnostic)
	}
}

// take reports whether the receipt was within the budget.
func (r *reading) take(row ledger.Receipt) bool {
	receipt, corrupt := decode(row)
	view := ReceiptView{ID: clip(row.ID, maxNameBytes), Validity: projection.Unverified, ValidityReason: "it was altered or removed"}
	for attempt := 0; ; attempt++ {
		r.spent.receipts++
		r.spent.bytes += len(row.Body)
		if !corrupt && !r.spent.isOverBudget() {
			view.Validity, view.ValidityReason = r.validity(receipt)
		}
		if !r.spent.isOverBudget() {
			break
		}
		if !r.whole || attempt > 0 {
			r.note(budgetIncomplete)
			return false
		}
		r.turnPage()
	}
	if corrupt {
		r.note(receiptCorrupt)
	}
	if receipt != nil {
		view.Result, view.Cause, view.Counterexample = receipt.Result, receipt.Outcome.Cause, receipt.Outcome.Counterexample
		if receipt.TaskID == r.task.id {
			view.ObligationID, view.Linked = receipt.ObligationRef.ID, r.task.isLinked(ledger.RefOf("receipt", row.Body))
		}
		r.facts = append(r.facts, projection.Receipt{
			ID: view.ID, Obligation: view.ObligationID, Claim: claimOf(receipt.PropertyID, receipt.Scope),
			Pass: receipt.Result == Pass, Counterexample: receipt.Result == Fail, Validity: view.Validity, Linked: view.Linked,
		})
	}
	r.views = append(r.views, view)
	return true
}

func (r *reading) isClosed() bool {
	return len(r.diagnostics) == 0 && len(r.verdicts) > 0 && !slices.ContainsFunc(r.verdicts, func(v projection.Verdict) bool {
		return v.Status != projection.Closed && v.Status != projection.Superseded
	})
}

func (r *reading) projection(offset int) *Projection {
	const obligationBytes, receiptBytes = 11_000, 6000
	p := &Projection{
		Assessment: "complete", Closed: r.isClosed(), Diagnostics: r.diagnostics, OmittedOlder: r.omitted,
		Totals: map[projection.Status]int{}, ReceiptCount: r.task.receipts,
	}
	if len(r.diagnostics) > 0 {
		p.Assessment = "unverified"
	}
	var rows []ObligationView
	for i, o := range r.task.obligations {
		verdict := r.verdicts[i]
		p.Totals[verdict.Status]++
		rows = append(rows, ObligationView{
			ID: o.ID, Property: o.Property, Scope: "evidence:" + o.Evidence, Covers: clip(o.covers(), maxNameBytes),
			Dependencies: o.Dependencies, Supersedes: o.Supersedes, Status: verdict.Status, Reason: verdict.Reason, ReceiptID: verdict.Receipt,
		})
	}
	offset = min(max(offset, 0), len(rows))
	if p.Obligations = fit(rows[offset:], obligationBytes); offset+len(p.Obligations) < len(rows) {
		p.NextOffset = offset + len(p.Obligations)
	}
	rank := func(view ReceiptView) int { return slices.Index([]string{"", Fail}, view.Result) }
	p.Receipts = fit(slices.SortedStableFunc(slices.Values(r.views), func(a, b ReceiptView) int { return cmp.Compare(rank(b), rank(a)) }), receiptBytes)
	return p
}

// advise knows what the task's own advice does not: how the receipts stand.
func (r *reading) advise() *Request {
	t := r.task
	if r.omitted > 0 && !r.whole {
		return &Request{Action: "research-audit", ResearchID: t.id}
	}
	for _, view := range r.views {
		if !view.Linked && view.ObligationID != "" && view.Validity == projection.Current && !t.moved {
			return t.write(Request{Action: "research-link-verification", ReceiptID: view.ID})
		}
	}
	if next := t.advise(r.recall().check); next != nil && next.Action != "research-get" {
		return next
	}
	for _, o := range t.obligations {
		answered := slices.ContainsFunc(r.views, func(view ReceiptView) bool { return view.ObligationID == o.ID && view.Validity != projection.Outdated })
		if !answered && r.runtimeErr == nil && !t.isSuperseded(o.ID) && !t.isOutdated(o.TaskRevision, o.Scope) {
			return t.adviseVerify(o)
		}
	}
	return nil
}

func (c *call) get(request Request) (Reply, error)   { return c.project(request, false) }
func (c *call) audit(request Request) (Reply, error) { return c.project(request, true) }

func (c *call) project(request Request, whole bool) (Reply, error) {
	t, err := c.task(request.ResearchID)
	if err != nil {
		return Reply{}, err
	}
	r, err := c.survey(t, whole)
	if err != nil {
		return Reply{}, err
	}
	reply := Reply{Position: t.position(), Projection: r.projection(request.Offset), Next: r.advise()}
	if reply.NextOffset > 0 && r.omitted == 0 {
		reply.Next = &Request{Action: request.Action, ResearchID: t.id, Offset: reply.NextOffset}
	}
	return reply, nil
}
