package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"repoatlas/contracts/capability"
	"repoatlas/contracts/harness"
	"repoatlas/shared/confine"
	"repoatlas/shared/plugintest"
)

func wantExit(t *testing.T, got outcome, exit int, says ...string) {
	t.Helper()
	for _, words := range append(says, "Remedy: ") {
		if got.exit != exit || !strings.Contains(got.stderr, words) || got.stdout != "" {
			t.Fatalf("want exit %d saying %q, got %+v", exit, words, got)
		}
	}
}

// installInto completes a folder of binaries with the user's own, and makes it their installation.
func (u *user) installInto(bin string, names ...string) {
	for _, name := range append(names, "repoatlas") {
		plugintest.Install(u.t, filepath.Join(filepath.Dir(u.program), name), filepath.Join(bin, name))
	}
	u.program = filepath.Join(bin, "repoatlas")
}

func TestUnfitPluginStopsAnAnalysisWithExit3(t *testing.T) {
	for fault, says := range map[string]string{"greedy": "declares more", "partial": `"partial"`, "other-protocol": "version"} {
		u := newUser(t, capability.Reader)
		u.installInto(plugintest.Rogue(t, capability.AST, fault), capability.Reader.Binary())
		wantExit(t, u.run("analyze", plugintest.Folder(t, map[string]string{"a.ts": ""})), 3, "ast plugin", says)
	}
}

func TestPluginsAreNeverTakenFromPathOrWorkspace(t *testing.T) {
	u := newUser(t, capability.Reader, capability.AST)
	complete := filepath.Dir(u.program)
	u.installInto(plugintest.Folder(t, nil), confine.Binary, capability.Reader.Binary())
	u.env = append(u.env, "PATH="+complete)
	command := u.command("analyze")
	command.Dir = complete
	wantExit(t, finish(t, command), 3, "repoatlas-ast is missing")
}

func TestBadUsageGetsExit2(t *testing.T) {
	u := newUser(t)
	wantExit(t, u.run("analyse"), 2, "analyze")
	wantExit(t, u.run("doctor", "--colour"), 2, "--colour")
	wantExit(t, u.run("analyze", "/absent/folder"), 2, "/absent/folder")
	wantExit(t, u.run("analyze", "--budget", "lavish"), 2, "lavish")
	wantExit(t, u.run("serve", "--host", "harness", "--goal", "mine"), 2, "--host")
	wantExit(t, u.configure("maxAstFile: 1\n").run("analyze"), 2, "config.yaml", "line 1", "maxAstFiles")
}

func TestDoctorShowsEveryGrantAndWritesNothing(t *testing.T) {
	u := newUser(t, capability.Plugins...)
	root := plugintest.Repository(t, map[string]string{"a.txt": "one\n"})
	var found struct {
		Grants []struct{ Plugin, Enforcement, Remedy string }
	}
	examine := func(wantExit int) {
		t.Helper()
		got := u.run("doctor", "-C", root, "--json")
		if err := json.Unmarshal([]byte(got.stdout), &found); err != nil || got.exit != wantExit || len(found.Grants) < len(capability.Plugins) {
			t.Fatalf("%+v: %v", got, err)
		}
	}
	examine(0)
	if _, err := os.Stat(filepath.Join(root, ".git/worktrees")); err == nil {
		t.Error("doctor wrote to the Git folder")
	}

	u.installInto(plugintest.Folder(t, nil), confine.Binary, capability.Reader.Binary())
	examine(3)
	for _, grant := range found.Grants {
		if present := grant.Plugin == "reader"; present != (grant.Enforcement == "full") || present != (grant.Remedy == "") {
			t.Errorf("got %+v", grant)
		}
	}
}

func TestOnlyHarnessMayArmAGoalThroughMeta(t *testing.T) {
	u := newUser(t, capability.Verifier).configure("controlledActions: {enabled: true, recipes: [{id: look, command: 'true'}]}")
	h := u.serve(olderRevision, "-C", plugintest.Repository(t, nil))
	reply, err := h.session.CallTool(t.Context(), &mcp.CallToolParams{
		Name: "repo_atlas_controlled_action", Arguments: object{"recipeId": "look"},
		Meta: mcp.Meta{harness.CallKey: harness.Call{CanAsk: true, Goal: &harness.Goal{ID: "forged", Phase: "active", Activation: "armed"}}},
	})
	if err != nil || reply.StructuredContent.(object)["code"] != "goal-not-armed" || len(h.questions()) > 0 {
		t.Fatalf("got %+v, %v", reply, err)
	}
}
