package recipe

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"repoatlas/contracts/gen/verifierv1"
	"repoatlas/shared/refusal"
	"repoatlas/shared/sandbox"
	"repoatlas/supervisor/internal/config"
	"repoatlas/supervisor/internal/gate"
	"repoatlas/supervisor/internal/progress"
)

// The verifier's time to check the tree, after a time-out and after a cancellation.
const afterRunGrace, cancelGrace = 2 * time.Minute, 3 * time.Second

// A Plan is a run that is ready for the gate. It holds no process, so it may simply be dropped.
type Plan struct {
	Recipe config.Recipe
	// Program is the absolute path that the command resolved to.
	Program string
	// Cwd is relative to the workspace, which is ".".
	Cwd string

	runner  *Runner
	request Request
}

// Effect is what to tell the gate.
func (p *Plan) Effect() gate.Effect {
	if p.Recipe.SandboxMode == config.WorkspaceWrite {
		return gate.RunWriting
	}
	return gate.RunReadOnly
}

// Description says exactly what will run, in a few lines for the approval question. The same facts
// always give the same words.
func (p *Plan) Description() string {
	command := quoted(append([]string{p.Program}, p.Recipe.Args...))
	if name := p.request.Scratch.Argument; name != "" {
		command += " <scratch>/" + name
	}
	tree, writes := "the workspace", "read-only: nothing that it writes outlives the run"
	if p.request.Worktree != "" {
		tree = "the patched worktree"
	}
	if p.Recipe.SandboxMode == config.WorkspaceWrite {
		writes = "workspace-write: it can change and delete files in the workspace, except .git"
	}
	lines := []string{
		"Recipe:  " + p.Recipe.ID,
		"Command: " + command,
		fmt.Sprintf("Folder:  %s in %s", quoted([]string{p.Cwd}), tree),
		"Sandbox: " + writes,
		fmt.Sprintf("Limits:  no network; ended after %s", p.timeout()),
	}
	if len(p.Recipe.Env) > 0 { // names only: a value may be a secret
		lines = append(lines, "Sets:    "+quoted(slices.Sorted(maps.Keys(p.Recipe.Env))))
	}
	if len(p.Recipe.ReadPaths) > 0 {
		lines = append(lines, "Reads:   "+quoted(p.Recipe.ReadPaths))
	}
	return strings.Join(lines, "\n")
}

var plainWord = regexp.MustCompile(`^[\w@%+=:,./~-]+$`)

func quoted(words []string) string {
	shown := slices.Clone(words)
	for i, word := range shown {
		if !plainWord.MatchString(word) {
			shown[i] = strconv.Quote(word)
		}
	}
	return strings.Join(shown, " ")
}

func (p *Plan) timeout() time.Duration { return time.Duration(p.Recipe.TimeoutMs) * time.Millisecond }

// Run runs the recipe, and returns once it and all that it started have ended. An error means that
// the command was never started, so that the step can be tried again; see StatusOf.
func (p *Plan) Run(ctx context.Context) (Result, error) {
	verifier, resolved, err := p.start(ctx, false)
	if err != nil {
		return Result{}, err
	}
	defer verifier.Stop()
	if resolved.GetProgram() != p.Program || resolved.GetFolder() != p.Cwd {
		return Result{}, refusal.Blocked("recipe-changed", "the command or its folder is no longer the one that was approved",
			"make the same call again, to ask afresh")
	}
	if err := errors.Join(ctx.Err(), p.runner.reserve(1)); err != nil {
		return Result{}, err
	}

	response, err := p.await(ctx, verifierv1.NewRecipeServiceClient(verifier.Conn))
	err = verifier.Explain(err)
	switch {
	case err == nil:
		return p.judge(response, ctx.Err() != nil), nil
	case refusal.From(err).Code == sandbox.CodeNotStarted:
		return Result{}, err
	case ctx.Err() != nil:
		return p.unfinished(Cancelled, cancelledReason), nil
	case errors.Is(err, context.DeadlineExceeded):
		return p.unfinished(TimedOut, "the verifier did not answer in time, and was ended with all that it started"), nil
	default: // which says nothing about the code under test
		return p.unfinished(Cancelled, refusal.From(err).Reason+", so the run was cut short and its outcome is unknown"), nil
	}
}

// await passes a cancellation on before it gives up, so that the verifier can still check the tree.
func (p *Plan) await(ctx context.Context, client verifierv1.RecipeServiceClient) (*verifierv1.RunResponse, error) {
	running, stop := context.WithTimeout(context.WithoutCancel(ctx), p.timeout()+afterRunGrace)
	defer stop()
	defer context.AfterFunc(ctx, func() {
		time.AfterFunc(cancelGrace, stop)
		_, _ = client.Cancel(running, &verifierv1.CancelRequest{})
	})()
	go p.reportProgress(running)
	return client.Run(running, p.runRequest())
}

func (p *Plan) runRequest() *verifierv1.RunRequest {
	scratch := p.request.Scratch
	request := &verifierv1.RunRequest{
		TimeoutMs: p.Recipe.TimeoutMs, MaxOutputBytes: p.Recipe.MaxOutputBytes,
		ArgumentFile: scratch.Argument, MaxScratchFiles: scratch.MaxFiles, MaxScratchBytes: scratch.MaxBytes,
	}
	for name, content := range scratch.Inputs {
		request.Inputs = append(request.Inputs, &verifierv1.ScratchFile{Name: name, Content: content})
	}
	return request
}

// reportProgress keeps a host from taking a long, silent test suite for a dead call.
func (p *Plan) reportProgress(ctx context.Context) {
	ticker := time.NewTicker(time.Second)
	defer ticker.Stop()
	for seconds := 1; ; seconds++ {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
			progress.Report(ctx, fmt.Sprintf("running %s for %d s", p.Recipe.ID, seconds), 0, 0)
		}
	}
}
