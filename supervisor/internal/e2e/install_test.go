package e2e

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"repoatlas/contracts/capability"
	"repoatlas/contracts/version"
	"repoatlas/shared/plugintest"
)

func TestAnInstallationWorksThroughALinkAndIsRemovedWhole(t *testing.T) {
	u := newUser(t, capability.Plugins...)
	built, prefix := filepath.Dir(u.program), filepath.Join(u.home, "my tools")
	script := func(action string) {
		t.Helper()
		command := exec.Command(filepath.Join(plugintest.Root(t), "ci/package/install.sh"), action, built, "~/my tools")
		command.Env = u.env
		if got := finish(t, command); got.exit != 0 {
			t.Fatalf("%s: %+v", action, got)
		}
	}
	script("install")

	programs, _ := filepath.Glob(filepath.Join(prefix, "bin", "*"))
	if len(programs) != len(capability.Plugins)+2 {
		t.Errorf("installed: %v", programs)
	}
	for _, u.program = range programs {
		if got := u.run("--version"); got.stdout != filepath.Base(u.program)+" "+version.Number+"\n" {
			t.Errorf("%s: %+v", u.program, got)
		}
	}
	if completion, _ := os.ReadFile(filepath.Join(prefix, "share/bash-completion/completions/repoatlas")); !strings.Contains(string(completion), "__start_repoatlas") {
		t.Error("no completion was installed")
	}

	u.program = filepath.Join(t.TempDir(), "repoatlas")
	if err := os.Symlink(filepath.Join(prefix, "bin", "repoatlas"), u.program); err != nil {
		t.Fatal(err)
	}
	workspace := plugintest.Folder(t, map[string]string{"go.mod": "module demo\n", "main.go": "package main\n\nfunc main() {}\n"})
	if got := u.run("analyze", workspace); got.exit != 0 || !strings.Contains(got.stdout, "main.go") {
		t.Errorf("%+v", got)
	}

	script("uninstall")
	_ = filepath.WalkDir(prefix, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			t.Errorf("%s is left: %v", path, err)
		}
		return nil
	})
}
