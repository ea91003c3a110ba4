// Package lifecycle takes a change from proposal to landing, and decides which step it may take next.
//
// What lands is the tree that was reviewed, verified and approved: each digest covers those before
// it, and from the patch on every step names that tree by its id. Proposals live in one session's
// memory. No failure triggers a clean-up, and no step is called undone without proof.
package lifecycle

import (
	"context"
	"slices"
	"sync"
	"time"

	"repoatlas/contracts/capability"
	"repoatlas/shared/refusal"
	"repoatlas/supervisor/internal/gate"
	"repoatlas/supervisor/internal/gitops"
	"repoatlas/supervisor/internal/recipe"
	"repoatlas/supervisor/internal/snapshot"
)

const (
	draftLife    = 15 * time.Minute
	maxProposals = 256
	maxEvents    = 128
)

// Git is what a *gitops.Client does for a change. A mutation's error is a *gitops.DoubtError, or proof that nothing changed.
type Git interface {
	Rehearse(ctx context.Context, grant capability.Grant) error
	CheckTargets(ctx context.Context, targets []gitops.Target) (*gitops.Base, error)
	PreparePatch(ctx context.Context, worktree *gitops.Worktree, targets []gitops.Target, diff string) (*gitops.Patch, error)
	InspectWorktree(ctx context.Context, expected gitops.Contents) (*gitops.WorktreeState, error)
	CheckWorktree(ctx context.Context, expected gitops.Contents) (*gitops.WorktreeState, error)
	InspectSource(ctx context.Context, commit string) (*gitops.SourceState, error)
	CheckCommit(ctx context.Context, contents gitops.Contents) (author string, err error)
	CheckLanding(ctx context.Context, landing gitops.Landing) (branch string, err error)

	CreateWorktree(ctx context.Context, repositoryRoot, revision string) (*gitops.Worktree, error)
	ApplyPatch(ctx context.Context, worktree *gitops.Worktree, patch *gitops.Patch) error
	CreateCommit(ctx context.Context, contents gitops.Contents, message string) (revision string, err error)
	RemoveWorktree(ctx context.Context, contents gitops.Contents, discardPatch bool) error
	Land(ctx context.Context, landing gitops.Landing) error
}

// A Plan is a recipe that is ready for the gate. An error of Run means that it never started.
type Plan interface {
	Description() string
	Run(ctx context.Context) (recipe.Result, error)
}

// Research has a say in a landing.
type Research interface {
	// ReviewLanding is called at prepare-landing, and at confirm-landing before and after the question.
	// It returns lines for that question, the same for the same facts. researchID is the task that the
	// landing rests on, or empty. An error refuses the step and changes nothing.
	ReviewLanding(ctx context.Context, candidate Candidate, researchID string) (lines []string, err error)
}

// Services are the parts of a session that a change needs.
type Services struct {
	Workspace string
	Git       Git
	Gate      *gate.Gate
	// Analysis returns the session's latest, or a refusal.
	Analysis func() (*snapshot.Snapshot, error)
	// PlanRecipe readies a read-only recipe for a worktree, and RecipeIDs lists those that there are.
	PlanRecipe func(ctx context.Context, request recipe.Request) (Plan, error)
	RecipeIDs  []string
	Now        func() time.Time
}

// A Manager holds one session's proposals.
type Manager struct {
	services Services
	research Research

	mu      sync.Mutex
	entries []*entry // oldest first
}

// An entry is one proposal. Its record is replaced whole, so a reader never waits for a step.
type entry struct {
	turn   chan struct{} // holds a token while a step runs
	record record        // guarded by Manager.mu
}

// New holds no proposal yet.
func New(services Services) *Manager { return &Manager{services: services} }

// Consult gives research its say in every landing. Call it before the first Do.
func (m *Manager) Consult(research Research) { m.research = research }

// A Candidate is a proposal's applied patch.
type Candidate struct {
	ProposalID   string
	BaseRevision string
	// Tree is the id of the patched tree, which gitops.Client.ReadFiles can read.
	Tree string
	// Worktree is the root of the checkout that holds it. It is empty once that was removed.
	Worktree string
}

// Candidate refuses a proposal that is unknown, or has no applied patch. It reads memory only.
func (m *Manager) Candidate(proposalID string) (Candidate, error) {
	found, err := m.find(proposalKey, proposalID)
	if err != nil {
		return Candidate{}, err
	}
	r := m.read(found)
	if r.Patch.ExecutionStatus != patchApplied {
		return Candidate{}, refusal.Blocked("patch-not-applied", "the proposal has no applied patch", "take it through confirm-patch first")
	}
	return r.candidate(), nil
}

// HasOpen reports whether any proposal could still move, or has a worktree.
func (m *Manager) HasOpen() bool {
	return slices.ContainsFunc(m.records(), func(r record) bool { return !r.isSpent(m.now()) })
}

// now is cut to what the wire shows, so that a draft expires exactly when it says.
func (m *Manager) now() time.Time { return m.services.Now().UTC().Truncate(time.Millisecond) }

func (m *Manager) read(e *entry) record {
	m.mu.Lock()
	defer m.mu.Unlock()
	return e.record
}

func (m *Manager) publish(e *entry, r record) {
	m.mu.Lock()
	defer m.mu.Unlock()
	e.record = r
}

func (m *Manager) records() (records []record) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, e := range m.entries {
		records = append(records, e.record)
	}
	return records
}

// add forgets the oldest spent proposal if it must make room.
func (m *Manager) add(r record) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if len(m.entries) == maxProposals {
		oldest := slices.IndexFunc(m.entries, func(e *entry) bool { return len(e.turn) == 0 && e.record.isSpent(m.now()) })
		if oldest < 0 {
			return refusal.Blocked("too-many-proposals", "this session has too many open proposals", "reject or release some")
		}
		m.entries = slices.Delete(m.entries, oldest, oldest+1)
	}
	m.entries = append(m.entries, &entry{turn: make(chan struct{}, 1), record: r})
	return nil
}

func (m *Manager) find(by key, id string) (*entry, error) {
	if id == "" {
		return nil, missing(by.idName)
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, e := range m.entries {
		if recorded, _ := by.recorded(&e.record); recorded == id {
			return e, nil
		}
	}
	return nil, unknownID(by)
}

func missing(argument string) error {
	return refusal.BadInput("invalid-arguments", "this action needs "+argument, "call again with "+argument)
}

func unknownID(by key) error {
	return refusal.Blocked("unknown-id", "this session has no such "+by.idName,
		`see its proposals with action "list"; ids of other sessions, and of drafts that were replaced, are unknown`)
}
