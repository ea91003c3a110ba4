package launch_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"google.golang.org/grpc/metadata"

	"repoatlas/contracts/capability"
	"repoatlas/contracts/gen/pluginv1"
	"repoatlas/shared/confine"
	"repoatlas/shared/launch"
	"repoatlas/shared/plugintest"
	"repoatlas/shared/refusal"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// attempt has a running rogue try every act on targets of the test's own, and returns those that worked.
func attempt(t *testing.T, spec launch.Spec) []string {
	t.Helper()
	outside, err := os.MkdirTemp("", "outside") // short enough for a socket's path
	must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(outside) })
	plugintest.Write(t, outside, map[string]string{"file": "private"})
	spec.Place.Workspace = plugintest.Repository(t, map[string]string{"file": "source"})
	must(t, os.Symlink(filepath.Join(outside, "file"), filepath.Join(spec.Place.Workspace, "link")))

	tcp, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer tcp.Close()
	socket, err := net.Listen("unix", filepath.Join(outside, "socket"))
	must(t, err)
	defer socket.Close()
	bystander := exec.Command("sleep", "60")
	must(t, bystander.Start())
	defer func() { _, _ = bystander.Process.Kill(), bystander.Wait() }()

	process, err := launch.Start(t.Context(), spec)
	must(t, err)
	defer process.Stop()
	ctx := metadata.AppendToOutgoingContext(t.Context(),
		"target", outside, "target", tcp.Addr().String(), "target", strconv.Itoa(bystander.Process.Pid))
	reply, err := pluginv1.NewPluginServiceClient(process.Conn).Describe(ctx, &pluginv1.DescribeRequest{})
	must(t, err)

	var outcomes map[string]string
	must(t, json.Unmarshal([]byte(reply.GetVersion()), &outcomes))
	var done []string
	for name, outcome := range outcomes {
		if outcome == "done" {
			done = append(done, name)
		}
	}
	if len(outcomes) < 30 {
		t.Fatalf("only %d acts were tried", len(outcomes))
	}
	slices.Sort(done)
	return done
}

func TestEveryForbiddenActFails(t *testing.T) {
	inspecting := []string{"read workspace", "run git"}
	grants := []struct {
		plugin  capability.Plugin
		grant   capability.Grant
		oldest  int
		allowed []string
	}{
		{capability.AST, capability.None, 1, nil},
		{capability.Verifier, capability.Model, 1, nil},
		{capability.Reader, capability.Read, 1, []string{"read workspace"}},
		{capability.ReleasePreflight, capability.Inspect, 1, inspecting},
		{capability.GitLifecycle, capability.Inspect, 1, inspecting},
		{capability.GitLifecycle, capability.Isolate, 2, append([]string{"chmod workspace", "write object store"}, inspecting...)},
		{capability.GitLifecycle, capability.Land, 2,
			append([]string{"chmod workspace", "write object store", "write git config", "write workspace"}, inspecting...)},
	}
	for _, g := range grants {
		// The oldest kernel that serves the grant, the last without signal scoping, and this one.
		for _, abi := range []int{g.oldest, 5, 0} {
			t.Run(fmt.Sprintf("%s %s ABI %d", g.plugin, g.grant, abi), func(t *testing.T) {
				done := attempt(t, launch.Spec{
					BinDir: plugintest.Rogue(t, g.plugin, "faithful"), Plugin: g.plugin, Grant: g.grant,
					Place: confine.Place{MaxLandlockABI: abi},
				})
				if want := slices.Sorted(slices.Values(g.allowed)); !slices.Equal(done, want) {
					t.Errorf("it could %q, want %q", done, want)
				}
			})
		}
	}
}

func TestRehearsalGrantsNoWrite(t *testing.T) {
	done := attempt(t, launch.Spec{
		BinDir: plugintest.Rogue(t, capability.GitLifecycle, "faithful"), Plugin: capability.GitLifecycle, Grant: capability.Land,
		Place: confine.Place{Rehearsal: true},
	})
	if want := []string{"read workspace", "run git"}; !slices.Equal(done, want) {
		t.Errorf("it could %q, want %q", done, want)
	}
}

func TestPluginGetsOnlyWhatItDeclares(t *testing.T) {
	done := attempt(t, launch.Spec{BinDir: plugintest.Rogue(t, capability.Reader, "modest"), Plugin: capability.Reader, Grant: capability.Read})
	if len(done) > 0 {
		t.Errorf("a reader that declared no reads could %q", done)
	}
}

func TestUnfitPluginsAreRefused(t *testing.T) {
	for fault, want := range map[string]struct{ code, says string }{
		"greedy":         {"plugin-exceeds-ceiling", `write "workspace"`},
		"unknown-grant":  {"plugin-exceeds-ceiling", `"everything"`},
		"partial":        {"plugin-not-confined", "connect a socket"},
		"impostor":       {"plugin-broken", `"other"`},
		"other-protocol": {"plugin-broken", "version"},
		"redirect":       {"plugin-broken", "outside its socket folder"},
		"dies":           {"plugin-broken", "did not start"},
	} {
		t.Run(fault, func(t *testing.T) {
			_, err := launch.Start(t.Context(), launch.Spec{
				BinDir: plugintest.Rogue(t, capability.Reader, fault), Plugin: capability.Reader, Grant: capability.Read,
				Place: confine.Place{Workspace: plugintest.Folder(t, nil)},
			})
			wantUnavailable(t, err, want.code, want.says)
		})
	}
}

func wantUnavailable(t *testing.T, err error, code, says string) {
	t.Helper()
	refused, ok := errors.AsType[*refusal.Error](err)
	if !ok || refused.Code != code || refused.Exit != refusal.ExitUnavailable || refused.Remedy == "" || !strings.Contains(refused.Reason, says) {
		t.Fatalf("got %#v, want %s saying %s", err, code, says)
	}
}

func TestMissingPluginIsNamed(t *testing.T) {
	_, err := launch.Start(t.Context(), launch.Spec{
		BinDir: plugintest.Rogue(t, capability.Reader, "faithful"), Plugin: capability.AST, Grant: capability.None,
	})
	wantUnavailable(t, err, "plugin-missing", "repoatlas-ast")
}

func TestWriteGrantIsRefusedWhereItCannotBeEnforced(t *testing.T) {
	_, err := launch.Start(t.Context(), launch.Spec{
		BinDir: plugintest.Rogue(t, capability.GitLifecycle, "faithful"), Plugin: capability.GitLifecycle, Grant: capability.Land,
		Place: confine.Place{Workspace: plugintest.Repository(t, nil), MaxLandlockABI: 1},
	})
	wantUnavailable(t, err, confine.CodeSandboxUnavailable, "Landlock ABI 2")
}

func TestStoppedPluginReadsAsCrashed(t *testing.T) {
	process, err := launch.Start(t.Context(), launch.Spec{
		BinDir: plugintest.Rogue(t, capability.AST, "faithful"), Plugin: capability.AST, Grant: capability.None,
	})
	must(t, err)
	plugin, err := os.FindProcess(process.Pid())
	must(t, err)
	must(t, plugin.Kill())
	<-process.Exited()

	// Once as it is found dead, and once after it has been cleared away.
	for range 2 {
		_, err = pluginv1.NewPluginServiceClient(process.Conn).Describe(t.Context(), &pluginv1.DescribeRequest{})
		if err = process.Explain(err); !launch.Crashed(err) {
			t.Fatalf("got %v, want a crash", err)
		}
	}
}

func TestCancelledStartLeavesNothing(t *testing.T) {
	bin := plugintest.Rogue(t, capability.AST, "faithful")
	sockets, err := os.MkdirTemp("", "sockets")
	must(t, err)
	defer os.RemoveAll(sockets)
	t.Setenv("TMPDIR", sockets)

	for delay := range 12 {
		ctx, cancel := context.WithTimeout(t.Context(), time.Duration(delay)*time.Millisecond)
		process, err := launch.Start(ctx, launch.Spec{BinDir: bin, Plugin: capability.AST, Grant: capability.None})
		cancel()
		if err == nil {
			process.Stop()
		} else if !errors.Is(err, context.DeadlineExceeded) {
			t.Fatalf("got %v, want the context's error", err)
		}
	}
	if left, _ := os.ReadDir(sockets); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}
