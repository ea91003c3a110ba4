// Package plugintest lets a team test its plugin alone: the real binary, under its real grant,
// started exactly as the supervisor starts it.
package plugintest

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/hashicorp/go-hclog"
	"github.com/rogpeppe/go-internal/lockedfile"

	"repoatlas/contracts/capability"
	"repoatlas/shared/confine"
	"repoatlas/shared/launch"
)

// prebuiltVariable names a folder of binaries that are known to be current.
const prebuiltVariable = "REPOATLAS_TEST_BIN"

// Start builds a plugin and starts it. It is stopped when the test ends.
func Start(t testing.TB, plugin capability.Plugin, grant capability.Grant, place confine.Place) *launch.Process {
	t.Helper()
	process, err := launch.Start(t.Context(), launch.Spec{
		BinDir: Build(t, plugin), Plugin: plugin, Grant: grant, Place: place,
		Logger: hclog.New(&hclog.LoggerOptions{Level: hclog.LevelFromString(logLevel()), Output: os.Stderr}),
	})
	if err != nil {
		t.Fatalf("starting %s: %v", plugin, err)
	}
	t.Cleanup(process.Stop)
	return process
}

func logLevel() string {
	if level := os.Getenv("REPOATLAS_LOG"); level != "" {
		return level
	}
	return "off"
}

// Build brings repoatlas-confine and the given plugins up to date, and returns their folder.
func Build(t testing.TB, plugins ...capability.Plugin) string {
	t.Helper()
	for _, plugin := range plugins {
		BuildBinary(t, plugin.Binary(), "plugins/"+string(plugin))
	}
	return BuildBinary(t, confine.Binary, "shared/cmd/"+confine.Binary)
}

var builds sync.Map // binary name to func() error

// BuildBinary builds the main package in dir, relative to the project's root, and returns the folder
// that holds the binary.
func BuildBinary(t testing.TB, name, dir string) string {
	t.Helper()
	if prebuilt := os.Getenv(prebuiltVariable); prebuilt != "" {
		return prebuilt
	}
	bin := filepath.Join(Root(t), "bin")
	if err := buildOnce(bin, name, filepath.Join(Root(t), dir)); err != nil {
		t.Fatal(err)
	}
	return bin
}

func buildOnce(bin, name, dir string) error {
	once, _ := builds.LoadOrStore(name, sync.OnceValue(func() error { return build(bin, name, dir) }))
	return once.(func() error)()
}

// Tests change HOME and the working folder, which would send the go command astray.
var (
	startingEnv    = os.Environ()
	startingDir, _ = os.Getwd()
)

func build(bin, name, dir string) error {
	if err := os.MkdirAll(bin, 0o755); err != nil {
		return err
	}
	// The test binaries of several packages run at once.
	unlock, err := lockedfile.MutexAt(filepath.Join(bin, ".lock")).Lock()
	if err != nil {
		return err
	}
	defer unlock()

	cgo := "CGO_ENABLED=0"
	if name == capability.AST.Binary() {
		cgo = "CGO_ENABLED=1"
	}
	command := exec.Command("go", "build", "-o", filepath.Join(bin, name), ".")
	command.Dir, command.Env = dir, slices.Concat(startingEnv, []string{cgo, "PWD=" + dir})
	if output, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("building %s: %w\n%s", name, err, output)
	}
	return nil
}

// Root returns the project's root.
func Root(t testing.TB) string {
	t.Helper()
	for dir := startingDir; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "contracts", "go.mod")); err == nil {
			return dir
		}
	}
	t.Fatal("the test does not run inside the project")
	return ""
}

// Folder returns the canonical path of a new folder that holds files, given as path and content.
func Folder(t testing.TB, files map[string]string) string {
	t.Helper()
	root, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	Write(t, root, files)
	return root
}

// Write creates or replaces files below root.
func Write(t testing.TB, root string, files map[string]string) {
	t.Helper()
	for name, content := range files {
		path := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

// Repository returns a new Git repository with files committed on main.
func Repository(t testing.TB, files map[string]string) string {
	t.Helper()
	root := Folder(t, files)
	Git(t, root, "init", "-q", "-b", "main")
	Git(t, root, "config", "user.name", "Test")
	Git(t, root, "config", "user.email", "test@example.invalid")
	Git(t, root, "add", "-A")
	Git(t, root, "commit", "-q", "--allow-empty", "-m", "base")
	return root
}

// Git runs the real git in dir, without the user's configuration, and returns its output with the
// last line end removed.
func Git(t testing.TB, dir string, args ...string) string {
	t.Helper()
	var stderr strings.Builder
	command := exec.Command("git", args...)
	command.Dir, command.Stderr = dir, &stderr
	command.Env = []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_CONFIG_NOSYSTEM=1"}
	output, err := command.Output()
	if err != nil {
		t.Fatalf("git %s: %v\n%s", strings.Join(args, " "), err, stderr.String())
	}
	return strings.TrimSuffix(string(output), "\n")
}
