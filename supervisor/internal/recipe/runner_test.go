package recipe

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/go-hclog"

	"repoatlas/contracts/capability"
	"repoatlas/contracts/gen/verifierv1"
	"repoatlas/shared/plugintest"
	"repoatlas/shared/refusal"
	"repoatlas/supervisor/internal/config"
	"repoatlas/supervisor/internal/gate"
	"repoatlas/supervisor/internal/plugins"
)

func runnerFor(t *testing.T, binDir, root string) *Runner {
	t.Helper()
	settings := config.Default()
	settings.ControlledActions.Enabled = true
	for id, mode := range map[string]string{"look": config.ReadOnly, "build": config.WorkspaceWrite} {
		settings.ControlledActions.Recipes = append(settings.ControlledActions.Recipes, config.Recipe{
			ID: id, Command: "make", Args: []string{"-s"}, SandboxMode: mode, TimeoutMs: 600_000, MaxOutputBytes: 1000, Enabled: true,
		})
	}
	host := plugins.NewHost(binDir, root, hclog.NewNullLogger())
	t.Cleanup(host.Close)
	return NewRunner(settings, host)
}

func makeRunner(t *testing.T, lines string) (runner *Runner, root string) {
	t.Helper()
	plugintest.NeedSandbox(t)
	root = plugintest.Repository(t, map[string]string{"a.txt": "one", "Makefile": "all:\n\t" + lines + "\n"})
	return runnerFor(t, plugintest.Build(t, capability.Verifier), root), root
}

func run(ctx context.Context, runner *Runner, request Request) (Result, error) {
	plan, err := runner.Prepare(ctx, request)
	if err != nil {
		return Result{}, err
	}
	return plan.Run(ctx)
}

func TestChangingATrackedFileFailsOnlyAVerification(t *testing.T) {
	runner, root := makeRunner(t, "echo mended > a.txt")
	worktree := filepath.Join(plugintest.Folder(t, nil), "tree")
	plugintest.Git(t, root, "worktree", "add", "-q", "--detach", worktree)
	for tree, want := range map[string]Status{"": Success, worktree: Failed} {
		got, err := run(t.Context(), runner, Request{RecipeID: "look", Worktree: tree})
		if err != nil || got.Status != want || *got.ExitCode != 0 || !strings.HasSuffix(got.Reason, ": a.txt") {
			t.Errorf("got %+v, %v; want %s", got, err, want)
		}
	}
	if _, err := runner.Prepare(t.Context(), Request{RecipeID: "build", Worktree: worktree}); refusal.From(err).Code != "recipe-not-read-only" {
		t.Errorf("got %v", err)
	}
}

func TestTheCapCountsRunsAndNotPlans(t *testing.T) {
	runner, _ := makeRunner(t, "true")
	runner.runs = MaxRuns - 1
	first, errFirst := runner.Prepare(t.Context(), Request{RecipeID: "look"})
	second, errSecond := runner.Prepare(t.Context(), Request{RecipeID: "look"})
	if errFirst != nil || errSecond != nil {
		t.Fatal(errFirst, errSecond)
	}
	if _, err := first.Run(t.Context()); err != nil {
		t.Fatal(err)
	}
	_, errRun := second.Run(t.Context())
	_, errPrepare := runner.Prepare(t.Context(), Request{RecipeID: "look"})
	for _, err := range []error{errRun, errPrepare} {
		if refusal.From(err).Code != "recipe-limit-reached" {
			t.Errorf("got %v", err)
		}
	}
}

func TestACancelledRunKeepsItsOutput(t *testing.T) {
	runner, root := makeRunner(t, "echo so far; touch started; sleep 600")
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		for _, err := os.Stat(root + "/started"); err != nil && ctx.Err() == nil; _, err = os.Stat(root + "/started") {
			time.Sleep(10 * time.Millisecond)
		}
		cancel()
	}()
	if got, err := run(ctx, runner, Request{RecipeID: "build"}); err != nil || got.Status != Cancelled || got.Stdout != "so far\n" {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestWithoutTheVerifierThereIsNoPlan(t *testing.T) {
	_, err := runnerFor(t, t.TempDir(), plugintest.Folder(t, nil)).Prepare(t.Context(), Request{RecipeID: "look"})
	if StatusOf(err) != SandboxUnavailable {
		t.Errorf("got %v", err)
	}
}

func TestAMalformedReplyIsNoPass(t *testing.T) {
	plan := &Plan{Recipe: config.Recipe{MaxOutputBytes: 4}}
	exited := &verifierv1.RunResponse_ExitCode{}
	if got := plan.judge(&verifierv1.RunResponse{End: exited}, false); got.Status != Success {
		t.Fatalf("got %+v", got)
	}
	for _, response := range []*verifierv1.RunResponse{
		{},
		{End: exited, Stdout: "too long"},
		{End: exited, HiddenFiles: &verifierv1.PathSample{Paths: []string{"../x"}, Total: 1}},
		{End: exited, ChangedFiles: &verifierv1.PathSample{Paths: []string{"x"}}},
		{End: exited, Outputs: []*verifierv1.ScratchFile{{Name: "unasked"}}},
	} {
		if got := plan.judge(response, false); got.Status != Failed {
			t.Errorf("%v gave %+v", response, got)
		}
	}
}

func TestAFolderSwappedDuringTheQuestionIsFoundByTheRunItself(t *testing.T) {
	runner, root := makeRunner(t, "true")
	for _, name := range []string{"asked", "other"} {
		if err := os.Mkdir(filepath.Join(root, name), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	request := Request{RecipeID: "look", Cwd: "asked"}
	_, err := runner.Prepare(t.Context(), request)
	if err = errors.Join(err, os.Remove(root+"/asked"), os.Symlink("other", root+"/asked")); err != nil {
		t.Fatal(err)
	}
	answered := gate.WithCaller(t.Context(), gate.Caller{Answer: &gate.Answer{Approved: true}})
	if _, err := run(answered, runner, request); refusal.From(err).Code != "recipe-changed" {
		t.Errorf("got %v", err)
	}
	if plan, err := runner.Prepare(t.Context(), request); err != nil || plan.Cwd != "other" {
		t.Errorf("a fresh question is not about the facts of now: %+v, %v", plan, err)
	}
}
