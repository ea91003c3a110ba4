package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"repoatlas/contracts/capability"
	"repoatlas/shared/plugintest"
)

const actionRecipes = `
controlledActions:
  enabled: true
  recipes:
    - {id: look, command: make, args: [-s]}
    - {id: build, command: make, args: [-s], sandboxMode: workspace-write}
    - {id: hurry, command: make, args: [-s], timeoutMs: 300}
    - {id: off, command: make, enabled: false}
    - {id: shell, command: env, args: [bash, -c, "true"]}
    - {id: absent, command: no-such-program}
`

func actionUser(t *testing.T, makeLines string) (u *user, root string) {
	t.Helper()
	plugintest.NeedSandbox(t)
	makefile := "all:\n\t" + makeLines + "\n"
	root = plugintest.Repository(t, map[string]string{"Makefile": makefile, "sub/Makefile": makefile})
	return newUser(t, capability.Verifier).configure(actionRecipes), root
}

// inOwnNamespaces has the user's supervisor start after some shell lines, which can change only
// namespaces made for the purpose.
func (u *user) inOwnNamespaces(lines string) *user {
	wrapper := filepath.Join(u.home, "wrapped")
	text := "#!/bin/sh\nexec unshare --map-root-user --mount sh -ec '" + lines + `; exec "$0" "$@"' '` + u.program + `' "$@"` + "\n"
	if err := os.WriteFile(wrapper, []byte(text), 0o755); err != nil {
		u.t.Fatal(err)
	}
	u.program = wrapper
	return u
}

func wasMade(path ...string) bool {
	_, err := os.Stat(filepath.Join(path...))
	return err == nil
}

func TestAControlledActionRunsOnceApproved(t *testing.T) {
	for _, revision := range []string{olderRevision, statelessRevision} {
		u, root := actionUser(t, "touch made; echo ran")
		h := u.serve(revision, "-C", root, "--goal", "test")

		looked := h.call("controlled_action", object{"recipeId": "look", "cwd": "sub"}).mustSucceed()
		if looked.str("status") != "success" || looked.str("stdout") != "ran\n" || looked.str("cwd") != "sub" || fmt.Sprint(looked.get("exitCode")) != "0" ||
			looked.str("sandbox.enforcement") != "full" || !strings.HasPrefix(looked.text, looked.str("auditId")+" look") {
			t.Errorf("got %v\n%s", looked.fields, looked.text)
		}
		if asked := h.questions(); len(asked) != 1 || !strings.Contains(asked[0], "/make -s\n") || !strings.Contains(asked[0], "read-only") {
			t.Errorf("asked %q", asked)
		}

		h.answerWith(func(string) bool { return false })
		declined := h.call("controlled_action", object{"recipeId": "build"}).mustRefuse("approval-declined")
		if declined.str("status") != "denied" || declined.str("auditId") == "" || wasMade(root, "made") || wasMade(root, "sub/made") {
			t.Errorf("got %v", declined.fields)
		}
		h.answerWith(func(string) bool { return true })
		if h.call("controlled_action", object{"recipeId": "build"}).mustSucceed(); !wasMade(root, "made") {
			t.Error("a workspace-write recipe wrote nothing")
		}
	}
}

func TestARecipeDoesNotInheritRelaxedTimers(t *testing.T) {
	u, root := actionUser(t, "cat /proc/self/timerslack_ns")
	ran := u.serve(statelessRevision, "-C", root, "--goal", "test").call("controlled_action", object{"recipeId": "look"}).mustSucceed()
	if ran.str("stdout") != "50000\n" {
		t.Errorf("got %v", ran.fields)
	}
}

func TestAnInvalidActionAsksNobody(t *testing.T) {
	u, root := actionUser(t, "true")
	h := u.serve(statelessRevision, "-C", root, "--goal", "test")
	for _, refused := range []struct {
		arguments object
		code      string
	}{
		{object{"recipeId": "other"}, "recipe-unknown"},
		{object{"recipeId": "off"}, "recipe-disabled"},
		{object{"recipeId": "shell"}, "recipe-is-shell"},
		{object{"recipeId": "absent"}, "recipe-command-missing"},
		{object{"recipeId": "look", "cwd": "../"}, "path-outside-workspace"},
		{object{"recipeId": "look", "cwd": "Makefile"}, "cwd-invalid"},
		{object{"recipeId": "look", "cwd": ".git"}, "cwd-invalid"},
		{object{"recipeId": "look", "args": []string{"x"}}, "invalid-arguments"},
	} {
		if got := h.call("controlled_action", refused.arguments).mustRefuse(refused.code); got.str("status") != "denied" || got.str("auditId") == "" {
			t.Errorf("%v gave %v", refused.arguments, got.fields)
		}
	}
	unarmed := u.serve(statelessRevision, "-C", root)
	unarmed.call("controlled_action", object{"recipeId": "look"}).mustRefuse("goal-not-armed")
	if asked := append(h.questions(), unarmed.questions()...); len(asked) > 0 {
		t.Errorf("asked %q", asked)
	}
}

func TestWithoutUserNamespacesNobodyIsAskedAndDoctorSaysWhy(t *testing.T) {
	u, root := actionUser(t, "touch made")
	u.inOwnNamespaces("echo 0 > /proc/sys/user/max_user_namespaces")
	h := u.serve(statelessRevision, "-C", root, "--goal", "test")
	got := h.call("controlled_action", object{"recipeId": "build"}).mustRefuse("sandbox-unavailable")
	if got.str("status") != "sandbox-unavailable" || len(h.questions()) > 0 || wasMade(root, "made") {
		t.Errorf("got %v", got.fields)
	}
	if doctor := u.run("doctor", "-C", root); doctor.exit != 3 || !strings.Contains(doctor.stdout, "max_user_namespaces") {
		t.Errorf("got %+v", doctor)
	}
}

func TestATreeThatHoldsAMountPointIsStillThrownAway(t *testing.T) {
	u, root := actionUser(t, "cat sub/node_modules/dep; echo >> sub/Makefile; touch made sub/node_modules/made")
	plugintest.Write(t, root, map[string]string{"sub/node_modules/covered": ""})
	u.inOwnNamespaces("cd " + root + "/sub; mount -t tmpfs none node_modules; echo volume > node_modules/dep")
	got := u.serve(statelessRevision, "-C", root, "--goal", "test").call("controlled_action", object{"recipeId": "look"}).mustSucceed()
	if changed, _ := json.Marshal(got.get("changedFiles")); got.str("stdout") != "volume\n" || string(changed) != `["sub/Makefile"]` || wasMade(root, "made") {
		t.Errorf("got %v", got.fields)
	}
}

// sleepersFor counts the processes whose command line holds marker.
func sleepersFor(marker string) (count int) {
	lines, _ := filepath.Glob("/proc/[0-9]*/cmdline")
	for _, path := range lines {
		if text, _ := os.ReadFile(path); strings.HasPrefix(string(text), "sleep\x00"+marker) {
			count++
		}
	}
	return count
}

func awaitSleepers(t *testing.T, marker string, want int) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); sleepersFor(marker) != want; time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("%d processes are running, want %d", sleepersFor(marker), want)
		}
	}
}

func TestHoweverARunEndsNothingIsLeft(t *testing.T) {
	for _, ending := range []string{"time-out", "cancellation", "supervisor's death"} {
		t.Run(ending, func(t *testing.T) {
			marker := time.Now().Format("600.000000000")
			u, root := actionUser(t, "touch $$TMPDIR/left $$HOME/left; setsid sleep "+marker+" & sleep "+marker)
			temporary, err := os.MkdirTemp("/tmp", "t")
			if err != nil {
				t.Fatal(err)
			}
			defer os.RemoveAll(temporary)
			u.env = append(u.env, "TMPDIR="+temporary)
			h := u.serve(olderRevision, "-C", root, "--goal", "test")

			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			if ending == "time-out" {
				h.call("controlled_action", object{"recipeId": "hurry"}).mustRefuse("recipe-timed-out")
			} else {
				go func() {
					_, _ = h.session.CallTool(ctx, &mcp.CallToolParams{Name: "repo_atlas_controlled_action", Arguments: object{"recipeId": "look"}})
				}()
				awaitSleepers(t, marker, 2)
			}
			if ending == "supervisor's death" {
				_ = h.server.Process.Kill()
			}
			cancel()
			awaitSleepers(t, marker, 0)
			if left, _ := os.ReadDir(temporary); len(left) > 0 || wasMade(u.home, "left") {
				t.Errorf("files were left: %v", left)
			}
		})
	}
}
