package mcpserver

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"repoatlas/contracts/harness"
	"repoatlas/shared/confine"
	"repoatlas/shared/refusal"
	"repoatlas/supervisor/internal/config"
	"repoatlas/supervisor/internal/gate"
	"repoatlas/supervisor/internal/safetext"
)

// harnessCaller reads the facts that the bundle sends with each call. Facts that are missing or
// malformed allow nothing.
func (s *server) harnessCaller(params *mcp.CallToolParamsRaw) gate.Caller {
	var call harness.Call
	if encoded, _ := json.Marshal(params.Meta[harness.CallKey]); json.Unmarshal(encoded, &call) != nil {
		call = harness.Call{}
	}
	caller := gate.Caller{CanAsk: call.CanAsk, Call: canonicalCall(params), Policy: func(effect gate.Effect) error {
		return cmp.Or(s.session.DiskRefusal(), sandboxRefusal(call.Sandbox, s.session.Workspace, effect))
	}}
	if goal := call.Goal; goal != nil && goal.Phase == "active" && goal.Activation == "armed" {
		caller.Goal = goal.ID
	}
	if answer := call.Answer; answer != nil {
		approved := answer.Outcome == "allowed-once"
		caller.Answer = &gate.Answer{Token: answer.Token, Approved: approved, Unavailable: !approved && answer.Outcome != "rejected"}
	}
	return caller
}

// sandboxRefusal applies the host's policy, which binds although the confining is ours.
func sandboxRefusal(sandbox *harness.Sandbox, workspace string, effect gate.Effect) error {
	refuse := func(cause, remedy string) error {
		return refusal.Blocked(confine.CodeSandboxUnavailable, "the host's sandbox policy "+cause+", so nothing was done", remedy)
	}
	if sandbox == nil {
		return refuse("is not available", "load the sandboxPolicy service in Harness")
	}
	mode, resolved := config.WorkspaceWrite, sandbox.WorkspaceWrite
	if effect == gate.RunReadOnly {
		mode, resolved = config.ReadOnly, sandbox.ReadOnly
	}
	switch own := sandbox.Session.Mode; {
	case resolved != harness.Policy{Mode: mode, WorkspaceRoot: workspace}:
		return refuse(fmt.Sprintf("has drifted: asked for %s in %q, it gave %s in %q", mode, workspace, resolved.Mode, resolved.WorkspaceRoot),
			"correct the host's policy, or start a new session")
	case sandbox.Session.WorkspaceRoot != workspace:
		return refuse(fmt.Sprintf("has drifted: it roots the session in %q", sandbox.Session.WorkspaceRoot),
			"correct the host's policy, or start a new session")
	case effect != gate.RunReadOnly && own != config.WorkspaceWrite && own != "danger-full-access":
		return refuse(fmt.Sprintf("for this session is %s and this step writes", own), "switch the session to workspace-write and call again")
	}
	return nil
}

// harnessQuestion hands the question to the bundle, which asks through the host's approval service.
func harnessQuestion(pending *gate.Pending) *mcp.CallToolResult {
	return &mcp.CallToolResult{
		Meta:    mcp.Meta{harness.QuestionKey: harness.Question{Text: safetext.Block(pending.Question), Token: pending.Token}},
		Content: []mcp.Content{},
	}
}

type stateParams struct{ mcp.ParamsBase }

type stateResult struct {
	mcp.ResultBase
	harness.State
}

func (s *server) addStateMethod() error {
	return mcp.AddReceivingCustomMethod(s.mcp, harness.StateMethod,
		func(context.Context, *mcp.ServerSession, *stateParams) (*stateResult, error) {
			return &stateResult{State: harness.State{OpenProposals: s.session.Changes.HasOpen()}}, nil
		})
}
