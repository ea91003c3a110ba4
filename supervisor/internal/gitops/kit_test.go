package gitops

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hashicorp/go-hclog"

	"repoatlas/contracts/capability"
	"repoatlas/shared/plugintest"
	"repoatlas/shared/refusal"
	"repoatlas/supervisor/internal/config"
	"repoatlas/supervisor/internal/plugins"
)

func TestMain(m *testing.M) {
	home, err := os.MkdirTemp("", "gitops-home-")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(home)
	for name, value := range map[string]string{"HOME": home, "XDG_STATE_HOME": "", "XDG_CONFIG_HOME": ""} {
		_ = os.Setenv(name, value)
	}
	_ = flag.Set("rapid.seed", "1") // the command line is parsed later, and wins
	_ = flag.Set("rapid.checks", "10")
	m.Run()
}

type files = map[string]string

var git = plugintest.Git

func newClient(t testing.TB, workspace string) *Client {
	t.Helper()
	host := plugins.NewHost(plugintest.Build(t, capability.GitLifecycle), workspace, hclog.NewNullLogger())
	client := New(host, workspace, config.Default())
	t.Cleanup(func() { host.Close(); client.Close() })
	return client
}

// A change walks one diff through the plugin's steps.
type change struct {
	t       testing.TB
	client  *Client
	diff    string
	targets []Target

	base     *Base
	patch    *Patch
	contents Contents
	landing  Landing
	done     int
}

const (
	checked = iota + 1
	isolated
	prepared
	applied
	committed
	landed
	released
)

func modify(path, from, to string) string {
	return fmt.Sprintf("--- a/%s\n+++ b/%[1]s\n@@ -1 +1 @@\n-%s\n+%s\n", path, from, to)
}

func add(path, line string) string {
	return fmt.Sprintf("--- /dev/null\n+++ b/%s\n@@ -0,0 +1 @@\n+%s\n", path, line)
}

// newChange turns a.txt from "one" to "two".
func newChange(t testing.TB, workspace string) *change {
	return &change{t: t, client: newClient(t, workspace), diff: modify("a.txt", "one", "two"), targets: []Target{{"a.txt", Modify}}}
}

func (c *change) of(diff string, targets ...Target) *change {
	c.diff, c.targets = diff, targets
	return c
}

func (c *change) step(ctx context.Context) (err error) {
	switch c.done + 1 {
	case checked:
		if c.base, err = c.client.CheckTargets(ctx, c.targets); err == nil && strings.Join(c.base.Objections, "") != "" {
			err = fmt.Errorf("objections: %q", c.base.Objections)
		}
	case isolated:
		c.contents.Worktree, err = c.client.CreateWorktree(ctx, c.base.RepositoryRoot, c.base.Revision)
	case prepared:
		c.patch, err = c.client.PreparePatch(ctx, c.contents.Worktree, c.targets, c.diff)
	case applied:
		if err = c.client.ApplyPatch(ctx, c.contents.Worktree, c.patch); err == nil {
			c.contents.PatchedTree = c.patch.Tree
		}
	case committed:
		c.contents.Commit, err = c.client.CreateCommit(ctx, c.contents, "Change\n\n# kept\n")
		c.landing = Landing{BaseRevision: c.base.Revision, Commit: c.contents.Commit, Tree: c.patch.Tree, Branch: "main"}
	case landed:
		err = c.client.Land(ctx, c.landing)
	case released:
		err = c.client.RemoveWorktree(ctx, c.contents, false)
	}
	if err == nil {
		c.done++
	}
	return err
}

func (c *change) reach(stage int) *change {
	c.t.Helper()
	for c.done < stage {
		if err := c.step(c.t.Context()); err != nil {
			c.t.Fatalf("step %d: %v", c.done+1, err)
		}
	}
	return c
}

func (c *change) refuses(code, says string) {
	c.t.Helper()
	mustRefuse(c.t, c.step(c.t.Context()), code, says)
}

func mustRefuse(t testing.TB, err error, code, says string) {
	t.Helper()
	if refused, ok := errors.AsType[*refusal.Error](err); !ok || refused.Code != code || !strings.Contains(refused.Error(), says) {
		t.Fatalf("got %#v, want the refusal %s saying %q", err, code, says)
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// filesIn reads a checkout, which may be absent, without its .git.
func filesIn(root string) files {
	found := files{}
	_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Name() == ".git" && entry.IsDir() {
			return fs.SkipDir
		}
		if content, err := os.ReadFile(path); err == nil && entry.Name() != ".git" {
			found[strings.TrimPrefix(path, root+"/")] = string(content)
		}
		return nil
	})
	return found
}

func mustHold(t testing.TB, root string, want files) {
	t.Helper()
	found := filesIn(root)
	for path, content := range want {
		if found[path] != content {
			t.Errorf("%s holds %.80q, want %.80q", path, found[path], content)
		}
	}
}
