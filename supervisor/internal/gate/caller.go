package gate

import (
	"context"
	"errors"
)

// A Caller is what a front end knows about one call. No tool argument can reach it.
type Caller struct {
	// Goal identifies the active and armed Goal. It is empty if there is none.
	Goal   string
	CanAsk bool
	// Call is the tool's name with every argument.
	Call string
	// Answer is set when the call is repeated after a question.
	Answer *Answer
	// Policy refuses what the host's own sandbox policy forbids. Nil means that the host has none.
	Policy func(Effect) error
}

// An Answer is the reply to a Pending question.
type Answer struct {
	Token    string
	Approved bool
	// Unavailable means that nobody could be asked after all.
	Unavailable bool
}

type callerKey struct{}

// WithCaller attaches a caller. A context without one can pass no gate.
func WithCaller(ctx context.Context, caller Caller) context.Context {
	return context.WithValue(ctx, callerKey{}, caller)
}

func callerOf(ctx context.Context) Caller {
	caller, _ := ctx.Value(callerKey{}).(Caller)
	return caller
}

// Permit checks the host's policy alone, for a step that needs no approval, such as making a worktree.
func Permit(ctx context.Context, effect Effect) error {
	if policy := callerOf(ctx).Policy; policy != nil {
		return policy(effect)
	}
	return nil
}

// Converse makes a gated call for a front end that can ask on the spot, such as a terminal.
func (g *Gate) Converse(ctx context.Context, goal string, ask func(question string) bool, call func(context.Context) error) error {
	caller := Caller{Goal: goal, CanAsk: true}
	err := call(WithCaller(ctx, caller))
	pending, ok := errors.AsType[*Pending](err)
	if !ok {
		return err
	}
	defer g.Spend(pending.Token)
	caller.Answer = &Answer{Token: pending.Token, Approved: ask(pending.Question)}
	return call(WithCaller(ctx, caller))
}

// IsAnswered reports whether this call repeats one that put a question.
func IsAnswered(ctx context.Context) bool { return callerOf(ctx).Answer != nil }
