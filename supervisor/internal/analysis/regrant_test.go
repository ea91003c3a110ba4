package analysis

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hashicorp/go-hclog"

	"repoatlas/contracts/capability"
	"repoatlas/shared/plugintest"
	"repoatlas/supervisor/internal/config"
	"repoatlas/supervisor/internal/plugins"
)

func TestASessionFollowsFilesThatItsGrantDidNotName(t *testing.T) {
	bin := plugintest.Build(t, capability.Reader, capability.AST)
	sources := tree{"repo/sub/a.ts": "", "repo/sub/b.ts": "", "repo/sub/c.ts": ""}
	top := plugintest.Folder(t, sources)
	t.Setenv("HOME", filepath.Join(top, "home"))
	t.Setenv("XDG_CONFIG_HOME", "")
	workspace := filepath.Join(top, "repo/sub")
	host := plugins.NewHost(bin, workspace, hclog.NewNullLogger())
	t.Cleanup(host.Close)
	a := New(host, workspace, config.Default())

	expect := func(after, want string) {
		t.Helper()
		var got []string
		taken := mustAnalyze(t, a)
		for _, file := range taken.Files {
			got = append(got, file.Path)
		}
		if strings.Join(got, " ") != want || !taken.Coverage.Complete {
			t.Errorf("after %s: got %q and %+v, want %s", after, got, taken.Coverage.Causes, want)
		}
	}
	move := func(from, to string) {
		t.Helper()
		if err := os.Rename(filepath.Join(top, from), filepath.Join(top, to)); err != nil {
			t.Fatal(err)
		}
	}
	save := func(name, text, want string) { // by renaming, as many editors do
		t.Helper()
		plugintest.Write(t, top, tree{name + "~": text})
		move(name+"~", name)
		expect(name+" = "+text, want)
	}

	save("repo/.gitignore", "a.ts", "a.ts b.ts c.ts")
	plugintest.Git(t, filepath.Join(top, "repo"), "init")
	expect("git init", "b.ts c.ts")
	save("repo/.gitignore", "b.ts", "a.ts c.ts")
	save("repo/.git/info/exclude", "c.ts", "a.ts")
	save("repo/.gitignore", "", "a.ts b.ts")
	save("home/.config/git/ignore", "a.ts", "b.ts")
	save("home/mine", "b.ts", "b.ts")
	save("home/.gitconfig", "[core]\nexcludesFile = ~/mine", "a.ts")

	move("repo/sub", "repo/old")
	plugintest.Write(t, top, tree{"repo/sub/d.ts": ""})
	expect("replacing the workspace", "d.ts")
}
