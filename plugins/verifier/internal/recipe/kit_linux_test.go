package recipe_test

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"repoatlas/contracts/capability"
	"repoatlas/contracts/gen/verifierv1"
	"repoatlas/shared/confine"
	"repoatlas/shared/launch"
	"repoatlas/shared/plugintest"
	"repoatlas/shared/refusal"
	"repoatlas/shared/sandbox"
)

type files = map[string]string

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A trial is one start of the real verifier under the recipe grant.
type trial struct {
	sandbox.Spec
	workspace string
	abi       int
	rehearsal bool
	request   *verifierv1.RunRequest
}

// script runs shell lines as a script of the operator's, outside the workspace.
func script(t *testing.T, workspace, lines string) trial {
	t.Helper()
	return trial{workspace: workspace, Spec: sandbox.Spec{Command: executable(t, plugintest.Folder(t, nil), "steps", lines)}}
}

func executable(t *testing.T, dir, name, lines string) string {
	t.Helper()
	plugintest.Write(t, dir, files{name: "#!/bin/sh\n" + lines + "\n"})
	must(t, os.Chmod(filepath.Join(dir, name), 0o755))
	return filepath.Join(dir, name)
}

// patched returns a worktree of the repository at root, with some files replaced.
func patched(t *testing.T, root string, changes files) string {
	t.Helper()
	worktree := filepath.Join(plugintest.Folder(t, nil), "tree")
	plugintest.Git(t, root, "worktree", "add", "-q", "--detach", worktree)
	plugintest.Write(t, worktree, changes)
	return worktree
}

func (r trial) on(worktree string) trial {
	r.Worktree = worktree
	return r
}

func (r trial) attempt(t *testing.T) (*verifierv1.RunResponse, error) {
	t.Helper()
	plugintest.NeedSandbox(t)
	process, err := launch.Start(t.Context(), launch.Spec{
		BinDir: plugintest.Build(t, capability.Verifier), Plugin: capability.Verifier, Grant: capability.Recipe,
		Place: confine.Place{Workspace: r.workspace, Recipe: &r.Spec, MaxLandlockABI: r.abi, Rehearsal: r.rehearsal},
	})
	if err != nil {
		return nil, err
	}
	defer process.Stop()
	client := verifierv1.NewRecipeServiceClient(process.Conn)
	if _, err := client.Resolve(t.Context(), &verifierv1.ResolveRequest{}); err != nil {
		return nil, process.Explain(err)
	}
	response, err := client.Run(t.Context(), cmp.Or(r.request, &verifierv1.RunRequest{TimeoutMs: 600_000, MaxOutputBytes: 1 << 16}))
	return response, process.Explain(err)
}

func (r trial) run(t *testing.T) *verifierv1.RunResponse {
	t.Helper()
	response, err := r.attempt(t)
	must(t, err)
	return response
}

func (r trial) pass(t *testing.T) *verifierv1.RunResponse {
	t.Helper()
	response := r.run(t)
	if response.GetExitCode() != 0 || response.GetSignal() != "" {
		t.Fatalf("it failed (%v):\n%s%s", response.GetEnd(), response.GetStdout(), response.GetStderr())
	}
	return response
}

func (r trial) prints(t *testing.T, want string) *verifierv1.RunResponse {
	t.Helper()
	response := r.pass(t)
	if got := strings.Join(strings.Fields(response.GetStdout()), " "); got != want {
		t.Errorf("it printed %q, want %q\n%s", got, want, response.GetStderr())
	}
	return response
}

func (r trial) refuses(t *testing.T, code string) {
	t.Helper()
	if _, err := r.attempt(t); err == nil || refusal.From(err).Code != code || refusal.From(err).Remedy == "" {
		t.Errorf("got %v, want the refusal %s with a remedy", err, code)
	}
}

func lists(t *testing.T, sample *verifierv1.PathSample, want string) {
	t.Helper()
	if got := strings.Join(sample.GetPaths(), " "); got != want {
		t.Errorf("listed %q, want %q", got, want)
	}
}

func content(path ...string) string {
	text, _ := os.ReadFile(filepath.Join(path...))
	return string(text)
}
