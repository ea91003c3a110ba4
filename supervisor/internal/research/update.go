package research

import (
	"fmt"
	"slices"
	"strings"

	"repoatlas/supervisor/internal/ident"
	"repoatlas/supervisor/internal/research/projection"
)

const defaultTimeoutMs, maxTimeoutMs = 120_000, 600_000

func (c *call) initialize(request Request) (Reply, error) {
	var candidate Candidate
	if request.ProposalID != "" {
		proposal, err := c.Candidate(request.ProposalID)
		if err != nil {
			return Reply{}, err
		}
		candidate = Candidate{ProposalID: proposal.ProposalID, Tree: proposal.Tree}
	}
	t := &task{id: ident.New("research"), pins: Pins{}}
	first := entry{Operation: "initialize", At: c.timestamp(), Workspace: digestOf(c.Workspace), Candidate: &candidate}
	if err := c.Ledger.CreateTask(c.ctx, t.id, candidate.ProposalID, encode(first)); err != nil {
		return Reply{}, err
	}
	t.apply(first)
	latest := c.remember(func(r *recollection) { r.task = t.id })
	return Reply{Position: t.position(), Next: t.advise(latest.check)}, nil
}

// A change works out the entry that a request adds. It is nil if the task already says so.
type change func(c *call, t *task, request Request) (*entry, Reply, error)

// updating makes a compare-and-swap of a change.
func updating(propose change) func(*call, Request) (Reply, error) {
	return func(c *call, request Request) (Reply, error) {
		t, err := c.task(request.ResearchID)
		if err != nil {
			return Reply{}, err
		}
		if err := t.admit(request); err != nil {
			return t.refused(), err
		}
		added, reply, err := propose(c, t, request)
		if err == nil && added != nil {
			added.Operation = request.Operation
			err = c.commit(t, *added)
		}
		if err != nil {
			return t.refused(), err
		}
		reply.Position, reply.Next = t.position(), t.advise(c.recall().check)
		return reply, nil
	}
}

func (c *call) acknowledge(t *task, _ Request) (*entry, Reply, error) {
	if !t.moved {
		return nil, Reply{}, nil
	}
	return &entry{Candidate: &t.candidate, Pins: t.now}, Reply{}, nil
}

func (c *call) setContract(t *task, request Request) (*entry, Reply, error) {
	reports, err := c.chainFrom(*request.ContractRef, contractKind)
	if err != nil {
		return nil, Reply{}, err
	}
	contract := reports.contract
	if contract.Candidate != t.candidate {
		return nil, Reply{}, badInput("candidate-mismatch", "declare the contract with the task's proposalId, or start another task",
			"the contract is about %s, and the task about %s", contract.Candidate, t.candidate)
	}
	added := &entry{Contract: request.ContractRef, Target: contract.target()}
	if _, watched := t.pins[contract.Path]; t.candidate.Tree == workspace && !watched {
		added.Pins, err = c.repin(workspace, Pins{contract.Path: ""})
	}
	return added, Reply{}, err
}

func (c *call) linkEvidence(t *task, request Request) (*entry, Reply, error) {
	kind := checkKind
	if request.Operation == "link-vm-context" {
		kind = contextKind
	}
	reports, err := c.chainFrom(*request.ReportRef, kind)
	if err != nil {
		return nil, Reply{}, err
	}
	if reports.contractRef != t.contract {
		return nil, Reply{}, badInput("contract-mismatch", "call set-contract with that contract first",
			"the report belongs to %s, which is not the task's contract", reports.contractRef.ID)
	}
	if linked, found := t.evidenceFor(*request.ReportRef); found {
		return nil, Reply{ID: linked.ID, PropertyScopes: linked.Scopes}, nil
	}
	if len(t.evidence) >= maxRows {
		return nil, Reply{}, full("links to evidence", maxRows)
	}
	added := &entry{Evidence: &evidence{ID: fmt.Sprintf("evidence-%d", len(t.evidence)+1), TaskRevision: t.revision, Report: *request.ReportRef}}
	if t.candidate.Tree == workspace {
		if added.Pins, err = c.repin(workspace, reports.context.Candidate.Files); err != nil {
			return nil, Reply{}, err
		}
		if changed := firstChange(reports.context.Candidate.Files, added.Pins); changed != "" {
			return nil, Reply{}, staleReport(changed)
		}
	}
	added.Evidence.Scopes, err = reports.scopes()
	return added, Reply{ID: added.Evidence.ID, PropertyScopes: added.Evidence.Scopes}, err
}

func (t *task) evidenceFor(report Ref) (evidence, bool) {
	at := slices.IndexFunc(t.evidence, func(e evidence) bool { return e.Report == report && e.TaskRevision == t.revision })
	if at < 0 {
		return evidence{}, false
	}
	return t.evidence[at], true
}

func (c *call) proposeObligation(t *task, request Request) (*entry, Reply, error) {
	if len(t.obligations) >= projection.MaxObligations {
		return nil, Reply{}, full("obligations", projection.MaxObligations)
	}
	proposed := obligation{
		ID: fmt.Sprintf("obligation-%d", len(t.obligations)+1), TaskRevision: t.revision, Supersedes: request.ObligationID, Target: t.target,
		Property: request.Property, Evidence: strings.TrimPrefix(request.Scope, "evidence:"),
		Dependencies: append([]string{}, request.Dependencies...), Scope: *request.PropertyScope,
	}
	if rule, known := ruleFor(request.Property); !known || rule.Verifier != request.Verifier {
		return nil, Reply{}, badInput("verifier-unknown", "take both from the tool's description", "no verifier %.80q is registered for %.80q",
			request.Verifier, request.Property)
	}
	if proposed.Evidence == request.Scope {
		return nil, Reply{}, badInput("scope-mismatch", "write scope as evidence:<id>, with the id that a link returned", "the scope names no evidence")
	}
	if err := t.checkScope(proposed); err != nil {
		return nil, Reply{}, err
	}
	return &entry{Obligation: &proposed}, Reply{ID: proposed.ID}, t.checkRelations(proposed)
}

func (t *task) checkScope(proposed obligation) error {
	linked, err := t.findEvidence(proposed.Evidence)
	if err != nil {
		return err
	}
	offered, offers := linked.Scopes[proposed.Property]
	switch {
	case !offers:
		return badInput("scope-mismatch", "name evidence whose propertyScopes has this property", "%s says nothing of %s", linked.ID, proposed.Property)
	case digestOf(offered) != digestOf(proposed.Scope):
		return badInput("scope-mismatch", "copy propertyScopes[property] whole; for another domain, declare another contract",
			"the propertyScope is not exactly that of %s", linked.ID)
	case t.isOutdated(linked.TaskRevision, offered):
		return outdated(linked.ID)
	}
	return nil
}

func outdated(id string) error {
	return blocked("outdated", "link fresh evidence, and revise the obligation to name it", "%s was made under an older contract or candidate", id)
}

// checkRelations admits only earlier rows as dependencies, so there can be no cycle.
func (t *task) checkRelations(proposed obligation) error {
	if proposed.Supersedes != "" {
		if _, err := t.findObligation(proposed.Supersedes); err != nil {
			return err
		}
		if t.isSuperseded(proposed.Supersedes) {
			return superseded(proposed.Supersedes)
		}
	}
	for i, id := range proposed.Dependencies {
		if _, err := t.findObligation(id); err != nil || id == proposed.Supersedes || i >= maxDependencies || slices.Contains(proposed.Dependencies[:i], id) {
			return badInput("dependency-invalid", fmt.Sprintf("name at most %d different obligations that already exist", maxDependencies),
				"%.80q is the obligation itself, a later or unknown one, or one too many", id)
		}
	}
	return nil
}

func (b *Budget) check() error {
	if b != nil && (b.TimeoutMs < 1 || b.TimeoutMs > maxTimeoutMs) {
		return badInput("budget-invalid", "give a time limit from 1 ms to 10 minutes", "the time limit of %d ms is out of range", b.TimeoutMs)
	}
	return nil
}

func (c *call) proposeExperiment(t *task, request Request) (*entry, Reply, error) {
	_, err := t.verifiable(request)
	if err == nil {
		err = request.Budget.check()
	}
	if err == nil && request.ExperimentID != "" {
		_, err = t.findExperiment(request.ExperimentID)
	}
	if err == nil && len(t.experiments) >= maxRows {
		err = full("experiments", maxRows)
	}
	proposed := experiment{
		ID: fmt.Sprintf("experiment-%d", len(t.experiments)+1), Supersedes: request.ExperimentID,
		Evidence: request.EvidenceID, Obligation: request.ObligationID, Budget: *request.Budget,
	}
	return &entry{Experiment: &proposed}, Reply{ID: proposed.ID}, err
}

// verifiable returns the live obligation that a request names together with its own evidence.
func (t *task) verifiable(request Request) (obligation, error) {
	found, err := t.findObligation(request.ObligationID)
	switch {
	case err != nil:
	case found.Evidence != request.EvidenceID:
		err = badInput("scope-mismatch", "give evidence_id "+found.Evidence, "%s is not about %.80q", found.ID, request.EvidenceID)
	case t.isSuperseded(found.ID):
		err = superseded(found.ID)
	case t.isOutdated(found.TaskRevision, found.Scope):
		err = outdated(found.ID)
	}
	return found, err
}
