// Package gate decides whether a person has allowed one action.
//
// A gated call runs twice. The first time, Pass returns a *Pending question and the call unwinds,
// holding no lock. The front end asks, and repeats the whole call with the answer, so every check
// that stands before Pass is made again on the facts of that moment.
package gate

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/hashicorp/go-hclog"

	"repoatlas/shared/refusal"
	"repoatlas/supervisor/internal/ident"
)

const (
	questionLife     = 15 * time.Minute
	maxOpenQuestions = 64
)

// Refusal codes.
const (
	CodeNoGoal      = "goal-not-armed"
	CodeCannotAsk   = "approval-unavailable"
	CodeDeclined    = "approval-declined"
	CodeStaleAnswer = "approval-stale"
)

// An Effect is what an action needs the host's own sandbox policy to allow.
type Effect string

// The effects.
const (
	RunReadOnly Effect = "run-read-only"
	RunWriting  Effect = "run-workspace-write"
	Write       Effect = "write" // an export, a worktree, a commit or a landing
)

// A Request describes one action that is otherwise ready to be done.
type Request struct {
	Action string // "confirm-landing"
	Effect Effect
	// Question says exactly what will happen. An answer counts only for the same words.
	Question string
	// Version names the state of the record acted on. An answer counts only for the same one.
	Version string
	// WithoutGoal is for an export, which needs an approval alone.
	WithoutGoal bool
}

// Pending is returned by Pass when the person must be asked. Return it unchanged, having changed nothing.
type Pending struct { //nolint:errname // it travels as an error, but is a question and no failure
	Question string
	Token    string
}

func (*Pending) Error() string { return "an approval is needed" }

// IsPending reports whether err is a question and not a refusal.
func IsPending(err error) bool {
	_, ok := errors.AsType[*Pending](err)
	return ok
}

// A Gate belongs to one session.
type Gate struct {
	now func() time.Time
	log hclog.Logger

	mu   sync.Mutex
	open map[string]question
}

type question struct {
	binding [sha256.Size]byte
	expires time.Time
}

// New returns a gate that tells the time by now, and logs its decisions.
func New(now func() time.Time, log hclog.Logger) *Gate {
	return &Gate{now: now, log: log, open: map[string]question{}}
}

// Pass returns nil only if the person allowed exactly this request, once. Otherwise the error is a
// *Pending, or a *refusal.Error. Every decision, either way, has an audit id.
func (g *Gate) Pass(ctx context.Context, request Request) (auditID string, err error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if err = g.decide(ctx, request); IsPending(err) {
		return "", err
	}
	outcome := "allowed-once"
	if err != nil {
		outcome = refusal.From(err).Code
	}
	return g.record(request.Action, outcome), err
}

// Deny records an action that was refused before it reached the gate.
func (g *Gate) Deny(action, code string) (auditID string) { return g.record(action, code) }

// Spend voids a token. A front end calls it after every answered call, so that an approval whose
// call failed before it reached Pass cannot be used later.
func (g *Gate) Spend(token string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	delete(g.open, token)
}

func (g *Gate) decide(ctx context.Context, request Request) error {
	caller := callerOf(ctx)
	var asked question
	if caller.Answer != nil {
		asked = g.open[caller.Answer.Token]
		delete(g.open, caller.Answer.Token)
	}
	if err := errors.Join(ctx.Err(), Permit(ctx, request.Effect)); err != nil {
		return refusal.From(err)
	}
	if caller.Goal == "" && !request.WithoutGoal {
		return refusal.Blocked(CodeNoGoal, "no Goal is active and armed, so nobody was asked and nothing was done",
			"the person arms one: in Harness by starting or resuming a Goal, elsewhere with `repoatlas serve --goal TEXT`")
	}
	if !caller.CanAsk {
		return refusal.Blocked(CodeCannotAsk, "this host cannot ask the person for approval, so nothing was done",
			"use a host that supports MCP elicitation, or the repoatlas command on a terminal")
	}

	binding := sha256.Sum256(fmt.Appendf(nil, "%q", []string{request.Action, request.Question, request.Version, caller.Call, caller.Goal}))
	switch {
	case caller.Answer == nil:
		return g.ask(request.Question, binding)
	case caller.Answer.Unavailable:
		return refusal.Blocked(CodeCannotAsk, "the host could not get an answer from the person, so nothing was done",
			"call again when somebody is there to answer")
	case !caller.Answer.Approved:
		return refusal.Blocked(CodeDeclined, "the person did not approve, so nothing was done",
			"ask what they want changed; the same call may be made again")
	case asked.binding != binding || !g.now().Before(asked.expires):
		return refusal.Blocked(CodeStaleAnswer, "the approval has expired, was already used, or was given for other facts, so nothing was done",
			"make the same call again, to ask afresh")
	}
	return nil
}

func (g *Gate) ask(text string, binding [sha256.Size]byte) error {
	if len(g.open) >= maxOpenQuestions {
		oldest := ""
		for token, q := range g.open {
			if oldest == "" || q.expires.Before(g.open[oldest].expires) {
				oldest = token
			}
		}
		delete(g.open, oldest)
	}
	token := ident.New("approval")
	g.open[token] = question{binding, g.now().Add(questionLife)}
	return &Pending{Question: text, Token: token}
}

// record logs one decision, whose outcome is "allowed-once" or a refusal's code.
func (g *Gate) record(action, outcome string) (auditID string) {
	auditID = ident.New("audit")
	g.log.Info("decision", "auditId", auditID, "action", action, "outcome", outcome)
	return auditID
}
