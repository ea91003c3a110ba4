package lifecycle

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"repoatlas/shared/refusal"
	"repoatlas/supervisor/internal/gate"
	"repoatlas/supervisor/internal/gitops"
	"repoatlas/supervisor/internal/progress"
)

// CodeOutcomeUnknown is the refusal code of a mutation that began and could not be proved either way.
const CodeOutcomeUnknown = "outcome-unknown"

// Do takes one action. Its only error is a *gate.Pending; a refusal is part of the result.
func (m *Manager) Do(ctx context.Context, request Request) (*Result, error) {
	switch request.Action {
	case Prepare:
		return m.prepare(ctx, request).fitted(), nil
	case List:
		return m.list(request), nil
	case History:
		return m.history(request), nil
	case InspectRecovery:
		return m.guide(request), nil
	}
	h, ok := handlerOf(request.Action)
	if !ok {
		return Refused(refusal.BadInput("invalid-arguments", fmt.Sprintf("%.40q is not an action", request.Action), "see the tool's schema")), nil
	}
	s := &step{manager: m, Services: m.services, handler: h, request: request, result: &Result{}}
	err := s.take(ctx)
	if gate.IsPending(err) {
		return nil, err
	}
	return s.conclude(err).fitted(), nil
}

// Refused is the result of a call that reached no proposal.
func Refused(err error) *Result {
	refused := refusal.From(err)
	return &Result{Status: statusBlocked, OperationStatus: statusBlocked, Reason: refused.Reason, Refusal: refused}
}

// A step is one call on one proposal. It works on a copy of the record, which is published only if
// the state changes, so a step that is refused has changed nothing.
type step struct {
	Services
	handler
	manager *Manager
	request Request
	result  *Result

	entry *entry
	r     record
	// to is where the step ends up, if it moves at all.
	to    state
	moved bool
}

func (s *step) take(ctx context.Context) error {
	id, _ := s.by.given(&s.request)
	found, err := s.manager.find(s.by, *id)
	if err != nil {
		return err
	}
	s.entry = found
	if s.phase != "" {
		select {
		case found.turn <- struct{}{}:
			defer func() { <-found.turn }()
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	s.r = s.manager.read(found)
	if err := s.admit(); err != nil {
		return err
	}
	if err = s.run(s, ctx); err == nil && s.phase != "" {
		s.r.OperationStatus, s.moved = s.done, true
	}
	if s.moved {
		s.r.enter(s.to, s.phase, s.manager.now())
		s.manager.publish(found, s.r)
	}
	return err
}

func (s *step) admit() error {
	givenID, givenDigest := s.by.given(&s.request)
	id, digest := s.by.recorded(&s.r)
	switch {
	case *givenID != id: // it was replaced while this call waited its turn
		return unknownID(s.by)
	case s.request.ProposalID != "" && s.request.ProposalID != s.r.ProposalID:
		return refusal.BadInput("invalid-arguments", s.by.idName+" belongs to another proposal than proposalId", "give "+s.by.idName+" alone")
	case s.request.ResearchID != "" && s.action != PrepareLanding:
		return refusal.BadInput("invalid-arguments", "researchId counts only at prepare-landing", "name it there")
	case s.needsDigest && *givenDigest == "":
		return missing(s.by.digestName)
	case s.needsDigest && *givenDigest != digest:
		return refusal.Blocked("digest-mismatch", s.by.digestName+" is not that of this draft, so nothing was done", "review the draft, and give its exact confirmationDigest")
	case s.phase == "":
		return nil
	}
	from := s.r.stateAt(s.manager.now())
	if to, legal := from.after(s.action); legal {
		s.to = to
		return nil
	}
	code := "wrong-state"
	if _, onceLegal := s.r.state.after(s.action); onceLegal {
		code = "draft-expired"
	}
	return refusal.Blocked(code, fmt.Sprintf("%s is not possible now: %s", s.action, from.sentence()), remedyIn(from))
}

func remedyIn(current state) string {
	var actions []string
	for _, action := range current.advice() {
		actions = append(actions, string(action))
	}
	switch {
	case current.ended() || current == proposalExpired:
		return "prepare a new proposal"
	case len(actions) == 0:
		return "ask the person to review the worktree and the checkout by hand; inspect-live and inspect-landing show what Git says"
	}
	return "go on with " + strings.Join(actions, " or ")
}

func (s *step) conclude(err error) *Result {
	if s.entry == nil {
		return Refused(err)
	}
	if !s.moved {
		s.r = s.manager.read(s.entry)
	}
	result, current := s.result, s.r.stateAt(s.manager.now())
	result.Proposal, result.Status, result.OperationStatus, result.Next = s.r.view(), s.r.Status, s.r.OperationStatus, s.manager.next(&s.r)
	switch s.phase {
	case phaseCommit:
		result.Commit = s.r.Commit
	case phaseLanding:
		result.Landing = s.r.Landing
	}
	if err == nil {
		if result.Reason == "" {
			result.Reason = current.sentence()
		}
		return result
	}
	result.Refusal = refusal.From(err)
	result.Reason = result.Refusal.Reason
	if !s.moved {
		result.OperationStatus = setback(s.phase, result.Refusal.Code == refusal.From(context.Canceled).Code)
		if result.Next != nil && result.Next.Action == s.action { // the remedy comes first
			result.Next = nil
		}
	}
	return result
}

// approve passes the gate. check makes every refusal that needs nobody, and returns the question.
func (s *step) approve(ctx context.Context, effect gate.Effect, check func() (question string, err error)) error {
	question, err := check()
	if err != nil {
		s.result.AuditID = s.Gate.Deny(string(s.action), refusal.From(err).Code)
		return err
	}
	s.result.AuditID, err = s.Gate.Pass(ctx, gate.Request{Action: string(s.action), Effect: effect, Question: question, Version: s.r.version()})
	return err
}

// draft is the one that this step's phase is about, if any.
func (s *step) draft(r *record) (draft *Draft, unknown string) {
	switch s.phase {
	case phasePatch:
		return &r.Patch.Draft, patchUnknown
	case phaseCommit:
		return &r.Commit.Draft, commitUnknown
	case phaseLanding:
		return &r.Landing.Draft, landingUnknown
	}
	return nil, ""
}

// mutate runs what changes a repository. Until that ends, anybody who looks is told that its outcome is unknown.
func (s *step) mutate(ctx context.Context, mutation func() error) error {
	progress.Report(ctx, "running Git for "+string(s.action), 0, 0)
	before := s.manager.read(s.entry)
	meanwhile := before
	if draft, unknown := s.draft(&meanwhile); draft != nil {
		draft.ExecutionStatus, meanwhile.state = unknown, inDoubt
		s.manager.publish(s.entry, meanwhile)
	}
	err := mutation()
	doubt, doubted := errors.AsType[*gitops.DoubtError](err)
	if !doubted {
		if err != nil {
			s.manager.publish(s.entry, before)
		}
		return err
	}

	status := statusBlocked
	if doubt.Interrupted {
		status = statusInterrupted
	}
	s.to, s.moved, s.r.OperationStatus = inDoubt, true, setback(s.phase, doubt.Interrupted)
	if draft, unknown := s.draft(&s.r); draft != nil {
		draft.Status, draft.ExecutionStatus = status, unknown
	} else {
		s.r.Status = status
	}
	if s.phase == phaseLanding {
		s.r.OperationStatus = landingUnknown
	}
	return refusal.Blocked(CodeOutcomeUnknown, fmt.Sprintf("%s began, and its outcome is unknown: %s. Nothing was undone or removed", s.action, doubt.Cause), remedyIn(inDoubt))
}

func (s *step) rejectDraft(context.Context) error {
	draft, _ := s.draft(&s.r)
	draft.Status = statusRejected
	return nil
}
