package gate

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/go-hclog"

	"repoatlas/shared/refusal"
)

// An exchange is one gated call, whose facts a test may change between question and answer.
type exchange struct {
	gate    *Gate
	clock   time.Time
	caller  Caller
	request Request
	log     strings.Builder
}

func asked(t *testing.T) *exchange {
	t.Helper()
	e := &exchange{
		caller:  Caller{Goal: "goal", CanAsk: true, Call: "call"},
		request: Request{Action: "land", Effect: Write, Question: "Land it?", Version: "1"},
	}
	e.gate = New(func() time.Time { return e.clock }, hclog.New(&hclog.LoggerOptions{Output: &e.log}))
	pending, ok := errors.AsType[*Pending](e.pass())
	if !ok || pending.Question != "Land it?" {
		t.Fatal("nobody was asked")
	}
	e.caller.Answer = &Answer{Token: pending.Token, Approved: true}
	return e
}

func (e *exchange) pass() error {
	_, err := e.gate.Pass(WithCaller(context.Background(), e.caller), e.request)
	return err
}

func TestApprovalCountsOnce(t *testing.T) {
	e := asked(t)
	if err := e.pass(); err != nil {
		t.Fatal(err)
	}
	if err := e.pass(); refusal.From(err).Code != CodeStaleAnswer {
		t.Errorf("the second use gave %v", err)
	}
	logged := strings.Split(strings.TrimSpace(e.log.String()), "\n")
	if len(logged) != 2 || !strings.HasSuffix(logged[0], "action=land outcome=allowed-once") || !strings.HasSuffix(logged[1], CodeStaleAnswer) {
		t.Errorf("logged %q", logged)
	}
}

func TestApprovalIsBoundToWhatWasAsked(t *testing.T) {
	forbid := func(Effect) error { return refusal.Blocked("forbidden", "", "") }
	for name, c := range map[string]struct {
		change func(*exchange)
		code   string
	}{
		"declined":      {func(e *exchange) { e.caller.Answer.Approved = false }, CodeDeclined},
		"unanswered":    {func(e *exchange) { e.caller.Answer.Unavailable = true }, CodeCannotAsk},
		"forged token":  {func(e *exchange) { e.caller.Answer.Token = "approval-0" }, CodeStaleAnswer},
		"spent":         {func(e *exchange) { e.gate.Spend(e.caller.Answer.Token) }, CodeStaleAnswer},
		"expired":       {func(e *exchange) { e.clock = e.clock.Add(questionLife) }, CodeStaleAnswer},
		"other call":    {func(e *exchange) { e.caller.Call = "other" }, CodeStaleAnswer},
		"other words":   {func(e *exchange) { e.request.Question = "Other?" }, CodeStaleAnswer},
		"other version": {func(e *exchange) { e.request.Version = "2" }, CodeStaleAnswer},
		"other goal":    {func(e *exchange) { e.caller.Goal = "other" }, CodeStaleAnswer},
		"goal disarmed": {func(e *exchange) { e.caller.Goal = "" }, CodeNoGoal},
		"policy drift":  {func(e *exchange) { e.caller.Policy = forbid }, "forbidden"},
	} {
		e := asked(t)
		c.change(e)
		if err := e.pass(); err == nil || refusal.From(err).Code != c.code {
			t.Errorf("%s gave %v, want %s", name, err, c.code)
		}
	}
}

func TestRefusalVoidsTheApproval(t *testing.T) {
	e := asked(t)
	e.caller.Goal = ""
	_ = e.pass()
	e.caller.Goal = "goal"
	if e.pass() == nil {
		t.Error("an approval survived a disarmed Goal")
	}
}

func TestNobodyIsAskedWithoutGoalOrMeans(t *testing.T) {
	for code, caller := range map[string]Caller{CodeNoGoal: {CanAsk: true}, CodeCannotAsk: {Goal: "goal"}} {
		auditID, err := New(time.Now, hclog.NewNullLogger()).Pass(WithCaller(t.Context(), caller), Request{})
		if refusal.From(err).Code != code || auditID == "" {
			t.Errorf("got %q, %v, want %s", auditID, err, code)
		}
	}
}

func TestUnansweredQuestionsAreBounded(t *testing.T) {
	e := asked(t)
	e.caller.Answer = nil
	for range 3 * maxOpenQuestions {
		_ = e.pass()
	}
	if len(e.gate.open) != maxOpenQuestions {
		t.Errorf("%d questions are open", len(e.gate.open))
	}
}
