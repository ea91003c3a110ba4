package research

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"slices"

	"repoatlas/supervisor/internal/ledger"
)

const (
	maxEntries      = 4096
	maxRows         = 64 // of evidence, and of experiments
	maxDependencies = 16
)

// An entry is one line of a task's journal. Whatever it does not set stays as it was.
type entry struct {
	Operation string `json:"operation"`
	At        string `json:"at"`
	// Workspace is the hash of the folder that the task's paths start from.
	Workspace string `json:"workspace,omitempty"`
	// Candidate starts a new task revision.
	Candidate *Candidate `json:"candidate,omitempty"`
	// Pins are workspace files whose change moves the candidate.
	Pins       Pins        `json:"pins,omitempty"`
	Contract   *Ref        `json:"contract,omitempty"`
	Target     string      `json:"target,omitempty"`
	Evidence   *evidence   `json:"evidence,omitempty"`
	Obligation *obligation `json:"obligation,omitempty"`
	Experiment *experiment `json:"experiment,omitempty"`
	Receipt    *link       `json:"receipt,omitempty"`
}

type evidence struct {
	ID           string                   `json:"id"`
	TaskRevision int                      `json:"taskRevision"`
	Report       Ref                      `json:"report"`
	Scopes       map[string]PropertyScope `json:"scopes"`
}

type obligation struct {
	ID           string        `json:"id"`
	TaskRevision int           `json:"taskRevision"`
	Supersedes   string        `json:"supersedes,omitempty"`
	Target       string        `json:"target"`
	Property     string        `json:"property"`
	Evidence     string        `json:"evidence"`
	Dependencies []string      `json:"dependencies"`
	Scope        PropertyScope `json:"scope"`
}

type experiment struct {
	ID         string `json:"id"`
	Supersedes string `json:"supersedes,omitempty"`
	Evidence   string `json:"evidence"`
	Obligation string `json:"obligation"`
	Budget     Budget `json:"budget"`
}

type link struct {
	Ref
	Obligation string `json:"obligation"`
}

func claimOf(property string, scope PropertyScope) string { return digestOf([]any{property, scope}) }

// A task is its journal, folded, beside the candidate as it is now.
type task struct {
	id, workspace    string
	revision         int // of the candidate, as acknowledged
	researchRevision int
	receipts         int

	candidate   Candidate
	pins        Pins
	contract    Ref
	target      string
	evidence    []evidence
	obligations []obligation
	experiments []experiment
	links       []link

	now      Pins
	moved    bool
	unproven error // the candidate could not be looked at
}

func (t *task) apply(e entry) {
	t.researchRevision++
	t.workspace = cmp.Or(t.workspace, e.Workspace)
	if e.Candidate != nil {
		t.revision, t.candidate, t.moved = t.revision+1, *e.Candidate, false
	}
	maps.Copy(t.pins, e.Pins)
	if e.Contract != nil {
		t.contract, t.target = *e.Contract, e.Target
	}
	t.evidence, t.obligations = appendSet(t.evidence, e.Evidence), appendSet(t.obligations, e.Obligation)
	t.experiments, t.links = appendSet(t.experiments, e.Experiment), appendSet(t.links, e.Receipt)
}

func appendSet[T any](list []T, item *T) []T {
	if item == nil {
		return list
	}
	return append(list, *item)
}

func (c *call) task(id string) (*task, error) {
	if id = cmp.Or(id, c.recall().task); id == "" {
		return nil, badInput("research-unknown", "give researchId, or start a task with research-update and the operation initialize", "no task was named")
	}
	stored, err := c.Ledger.Task(c.ctx, id)
	t := &task{id: id, receipts: stored.Receipts, pins: Pins{}}
	for _, body := range stored.Entries {
		var e entry
		if json.Unmarshal(body, &e) != nil {
			err = ledger.ErrCorrupt
		}
		t.apply(e)
	}
	switch {
	case errors.Is(err, ledger.ErrNotFound):
		return nil, badInput("research-unknown", "give the researchId that initialize or prove returned", "this workspace has no task %.80q", id)
	case errors.Is(err, ledger.ErrCorrupt):
		return nil, blocked("research-corrupt", "start a new task", "the journal of %s was altered, so it shows nothing", id)
	case err != nil:
		return nil, err
	case t.workspace != digestOf(c.Workspace):
		return nil, badInput("research-unknown", "use the workspace that the task was made in, or prove the function again here",
			"%s belongs to another folder or worktree of this repository", id)
	}
	// A proposal's tree never changes, so only the workspace can move.
	if t.now, t.unproven = c.repin(workspace, t.pins); t.unproven == nil {
		t.moved = firstChange(t.pins, t.now) != ""
	}
	return t, c.ctx.Err()
}

func (t *task) position() *Position {
	p := &Position{ResearchID: t.id, TaskRevision: t.revision, ResearchRevision: t.researchRevision, CandidateMoved: t.moved}
	if t.moved {
		p.TaskRevision++
	}
	p.ScopeDigest = digestOf([]any{t.id, p.TaskRevision, t.candidate, t.contract})
	return p
}

// admit refuses a write that was decided on other facts than today's.
func (t *task) admit(request Request) error {
	switch at := t.position(); {
	case t.unproven != nil:
		return t.unproven
	case t.moved && request.Operation != "acknowledge-context":
		return blocked("candidate-moved", "call research-update with the operation acknowledge-context", "%s has changed since the task last looked",
			firstChange(t.pins, t.now))
	case request.ExpectedTaskRevision != at.TaskRevision || request.ExpectedResearchRevision != at.ResearchRevision || request.ScopeDigest != at.ScopeDigest:
		return conflict()
	case t.researchRevision >= maxEntries:
		return full("entries", maxEntries)
	}
	return nil
}

func conflict() error {
	return blocked("revision-conflict", "look at the task with research-get, and name its revisions and scope digest",
		"the task is not at the revisions and scope digest that the call named")
}

func full(what string, most int) error {
	return blocked("task-full", "start a new task", "a task holds at most %d %s", most, what)
}

func (c *call) commit(t *task, e entry) error {
	e.At = c.timestamp()
	err := c.Ledger.Append(c.ctx, t.id, t.researchRevision, encode(e))
	if errors.Is(err, ledger.ErrConflict) {
		return conflict()
	}
	if err == nil {
		t.apply(e)
	}
	return err
}

func (c *call) timestamp() string { return c.Now().UTC().Format("2006-01-02T15:04:05.000Z") }

func (t *task) findObligation(id string) (obligation, error) {
	return findRow(t.obligations, "obligation", id, func(o obligation) string { return o.ID })
}

func (t *task) findEvidence(id string) (evidence, error) {
	return findRow(t.evidence, "evidence", id, func(e evidence) string { return e.ID })
}

func (t *task) findExperiment(id string) (experiment, error) {
	found, err := findRow(t.experiments, "experiment", id, func(e experiment) string { return e.ID })
	if err == nil && slices.ContainsFunc(t.experiments, func(e experiment) bool { return e.Supersedes == id }) {
		err = superseded(id)
	}
	return found, err
}

func findRow[Row any](rows []Row, kind, id string, idOf func(Row) string) (row Row, err error) {
	at := slices.IndexFunc(rows, func(row Row) bool { return idOf(row) == id })
	if at < 0 {
		return row, badInput(kind+"-unknown", "name one that an earlier call on this task returned", "the task has no %s %.80q", kind, id)
	}
	return rows[at], nil
}

func superseded(id string) error {
	return blocked("superseded", "name the revision that replaced it", "%s was superseded", id)
}

func (t *task) isSuperseded(id string) bool {
	return slices.ContainsFunc(t.obligations, func(o obligation) bool { return o.Supersedes == id })
}

// isOutdated is true of a row that was made under an older candidate or contract.
func (t *task) isOutdated(taskRevision int, scope PropertyScope) bool {
	return t.moved || taskRevision != t.revision || scope.ContractRef != t.contract
}

func (t *task) isLinked(receipt Ref) bool {
	return slices.ContainsFunc(t.links, func(l link) bool { return l.Ref == receipt })
}
