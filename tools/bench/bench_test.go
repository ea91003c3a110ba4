//go:build linux && cgo

package main

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"repoatlas/contracts/capability"
	"repoatlas/shared/plugintest"
)

func TestEveryMeasurementRunsAndTheFolderIsLeftAlone(t *testing.T) {
	plugintest.Build(t, capability.Reader, capability.AST)
	bin := plugintest.BuildBinary(t, "repoatlas", "supervisor/cmd/repoatlas")
	dir := plugintest.Repository(t, map[string]string{
		"go.mod": "module demo\n", "a.go": "package demo\n\nfunc A() { B() }\n", "b.go": "package demo\n\nfunc B() {}\n",
	})
	var out strings.Builder
	o := options{repoatlas: filepath.Join(bin, "repoatlas"), peer: "none", runs: 1, queries: 8, scale: true, scaleFiles: 31}
	if err := run(t.Context(), o, []string{dir}, &out, io.Discard); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{`3 files, 2 parsed`, `ours, 60 files`, `wall / peer .* not measured`, `edit / cold wall .* (met|MISSED)`} {
		if !regexp.MustCompile(want).MatchString(out.String()) {
			t.Errorf("want %q in\n%s", want, out.String())
		}
	}
	if changed := plugintest.Git(t, dir, "status", "--porcelain"); changed != "" {
		t.Errorf("the folder changed: %s", changed)
	}
}

func TestMemoryIsSummedOverEveryDescendant(t *testing.T) {
	// Each dd fills a buffer of 32 MiB, and holds it while the pipe is not read.
	const hold = "dd if=/dev/zero bs=32M count=1 2>/dev/null | (head -c1 >/dev/null; echo >>ready; until [ $(wc -l <ready) = 2 ]; do sleep 0.05; done; sleep 1)"
	command := exec.Command("sh", "-c", hold+" & "+hold+"; wait")
	command.Dir = t.TempDir()
	s, err := measure(command, 5*time.Millisecond)
	if err != nil || s.memory < 64<<20 || s.memory > 96<<20 || s.cpu == 0 {
		t.Errorf("%d MiB and %v of CPU, %v", s.memory>>20, s.cpu, err)
	}
}

func TestNoTwoCopiesOfAFileAreAlike(t *testing.T) {
	into, seen := t.TempDir(), map[string]bool{}
	if err := multiply(plugintest.Folder(t, map[string]string{"a.json": "{}"}), []string{"a.json"}, into, 12); err != nil {
		t.Fatal(err)
	}
	copies, _ := filepath.Glob(filepath.Join(into, "*", "a.json"))
	for _, path := range copies {
		text, _ := os.ReadFile(path)
		seen[string(text)] = true
	}
	if len(seen) != 12 {
		t.Errorf("%d distinct copies", len(seen))
	}
}

func TestPercentilesUseTheNearestRank(t *testing.T) {
	values := make([]int, 40)
	for i := range values {
		values[i] = 40 - i
	}
	if p95, median := percentile(values, 95), percentile([]int{9, 1, 5}, 50); p95 != 38 || median != 5 {
		t.Errorf("p95 %d, median %d", p95, median)
	}
}
