// Package research keeps obligations and their receipts.
//
// A caller can propose anything and close nothing: a registered verifier leaves a receipt that never
// changes, and each read works out afresh what the receipts still show. Only recording runs native
// code, and it passes the gate.
package research

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"repoatlas/shared/refusal"
	"repoatlas/supervisor/internal/gate"
	"repoatlas/supervisor/internal/ledger"
	"repoatlas/supervisor/internal/lifecycle"
	"repoatlas/supervisor/internal/recipe"
)

// Options are the parts of a session that research needs.
type Options struct {
	Ledger *ledger.Ledger
	// Workspace tells this session's tasks from those of the repository's other folders and worktrees.
	Workspace string
	Files     Files
	// StartWorker starts the executable at VerifierPath under the model grant.
	StartWorker  func(context.Context) (Worker, error)
	VerifierPath string
	Candidate    func(proposalID string) (lifecycle.Candidate, error)
	Gate         *gate.Gate
	Recipes      *recipe.Runner
	RecordWith   string
	Now          func() time.Time
}

// A Service belongs to one session. It touches nothing until it is used.
type Service struct {
	Options
	identity identity

	mu     sync.Mutex
	latest recollection
}

// A recollection lets hints lead from one call to the next. Nothing is decided by it.
type recollection struct {
	task  string
	check *chain
}

// New returns a service that the caller must Close.
func New(options Options) *Service {
	return &Service{Options: options, identity: identity{path: options.VerifierPath}}
}

// Close releases the ledger.
func (s *Service) Close() { s.Ledger.Close() }

func (s *Service) remember(change func(*recollection)) recollection {
	s.mu.Lock()
	defer s.mu.Unlock()
	change(&s.latest)
	return s.latest
}

func (s *Service) recall() recollection { return s.remember(func(*recollection) {}) }

// A call holds what is read or started once for one request.
type call struct {
	*Service
	ctx context.Context

	pinned  map[[2]string]File // by revision and path; Git's objects never change
	builder Worker             // runs no repository code, so one serves the whole call
}

type action struct {
	name, required, optional string
	run                      func(*call, Request) (Reply, error)
}

const position = "expected_task_revision expected_research_revision scope_digest "

func actions() []action {
	return []action{
		{"prove", "path function", "domains outputs proposalId base inputs budget", (*call).prove},
		{"declare-contract", "path function", "domains outputs proposalId base", (*call).declareContract},
		{"context", "contract_ref", "", (*call).context},
		{"program", "context_ref", "", (*call).program},
		{"record", "program_ref inputs", "", (*call).record},
		{"function-check", "program_ref", "recording_refs", (*call).functionCheck},
		{"research-update", "operation", "", nil},
		{"research-verify", position + "evidence_id obligation_id", "researchId experiment_id", (*call).verify},
		{"research-link-verification", position + "receipt_id", "researchId", (*call).linkVerification},
		{"research-get", "", "researchId offset", (*call).get},
		{"research-verification", "receipt_id", "researchId", (*call).verification},
		{"research-audit", "", "researchId offset", (*call).audit},
	}
}

func operations() []action {
	const obligation, experiment = position + "property verifier scope propertyScope", position + "evidence_id obligation_id budget"
	return []action{
		{"initialize", "", "proposalId", (*call).initialize},
		{"set-contract", position + "contract_ref", "researchId", updating((*call).setContract)},
		{"link-vm-context", position + "report_ref", "researchId", updating((*call).linkEvidence)},
		{"link-verifier-evidence", position + "report_ref", "researchId", updating((*call).linkEvidence)},
		{"add-obligation", obligation, "researchId dependencies", updating((*call).proposeObligation)},
		{"revise-obligation", obligation + " obligation_id", "researchId dependencies", updating((*call).proposeObligation)},
		{"add-experiment", experiment, "researchId", updating((*call).proposeExperiment)},
		{"revise-experiment", experiment + " experiment_id", "researchId", updating((*call).proposeExperiment)},
		{"acknowledge-context", position, "researchId", updating((*call).acknowledge)},
	}
}

func namesOf(list []action) (names []string) {
	for _, a := range list {
		names = append(names, a.name)
	}
	return names
}

// Actions lists the words that Request.Action takes.
func Actions() []string { return namesOf(actions()) }

// Operations lists the words that Request.Operation takes.
func Operations() []string { return namesOf(operations()) }

// Do performs one request. Beside a refusal the reply may hold the task's position and a next call.
func (s *Service) Do(ctx context.Context, request Request) (Reply, error) {
	chosen, err := choose(request)
	if err != nil {
		return Reply{}, err
	}
	c := s.begin(ctx)
	defer c.end()
	return chosen.run(c, request)
}

func (s *Service) begin(ctx context.Context) *call {
	return &call{Service: s, ctx: ctx, pinned: map[[2]string]File{}}
}

func (c *call) end() {
	if c.builder != nil {
		c.builder.Stop()
	}
}

func choose(request Request) (action, error) {
	var given map[string]json.RawMessage
	_ = json.Unmarshal(encode(request), &given)
	delete(given, "action")
	list, word := actions(), request.Action
	if word == "research-update" {
		list, word = operations(), request.Operation
		delete(given, "operation")
	}
	at := slices.Index(namesOf(list), word)
	if at < 0 {
		return action{}, badInput("invalid-arguments", "give one of: "+strings.Join(namesOf(list), ", "), "%.40q is not an action or operation", word)
	}
	chosen := list[at]
	taken := strings.Fields(chosen.required + " " + chosen.optional)
	remedy := word + " takes " + strings.Join(taken, ", ")
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if !slices.Contains(taken, name) {
			return chosen, badInput("invalid-arguments", remedy, "%s does not take %s", word, name)
		}
	}
	for name := range strings.FieldsSeq(chosen.required) {
		if given[name] == nil {
			return chosen, badInput("invalid-arguments", remedy, "%s needs %s", word, name)
		}
	}
	return chosen, nil
}

func badInput(code, remedy, reason string, arguments ...any) error {
	return refusal.BadInput(code, fmt.Sprintf(reason, arguments...), remedy)
}

func blocked(code, remedy, reason string, arguments ...any) error {
	return refusal.Blocked(code, fmt.Sprintf(reason, arguments...), remedy)
}

func misbehaved(what string) error {
	return refusal.Unavailable("plugin-misbehaved", "a plugin sent "+what, "reinstall RepoAtlas so that its binaries are of one version")
}
