package main

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"repoatlas/contracts/capability"
	"repoatlas/contracts/gen/preflightv1"
	"repoatlas/shared/confine"
	"repoatlas/shared/gitlocate"
	"repoatlas/shared/plugintest"
	"repoatlas/shared/readiness"
)

func fingerprint(t *testing.T, root string) map[string]string {
	t.Helper()
	found := map[string]string{}
	err := filepath.Walk(root, func(path string, info fs.FileInfo, err error) error {
		if err == nil {
			content, _ := os.ReadFile(path)
			found[path] = fmt.Sprint(info.Mode(), info.ModTime(), string(content))
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return found
}

func TestNothingChangesAndNothingOfTheRepositorysRuns(t *testing.T) {
	p := newProject(t, files{".gitattributes": "* filter=mark\n"})
	marker := filepath.Join(t.TempDir(), "ran")
	script := filepath.Join(p.dir, ".git/hooks/post-index-change")
	p.write(files{".git/hooks/post-index-change": "#!/bin/sh\ntouch " + marker + "\ncat\n"})
	if err := os.Chmod(script, 0o755); err != nil {
		t.Fatal(err)
	}
	p.git("config", "core.fsmonitor", script)
	p.git("config", "filter.mark.clean", script)
	// A stale time makes a plain git status rewrite the index.
	if err := os.Chtimes(filepath.Join(p.dir, "README.md"), time.Time{}, time.Now().Add(-time.Hour)); err != nil {
		t.Fatal(err)
	}

	before := fingerprint(t, p.dir)
	p.expect()
	if !maps.Equal(before, fingerprint(t, p.dir)) {
		t.Error("the repository changed")
	}
	if _, err := os.Stat(marker); err == nil {
		t.Fatal("the repository's program ran")
	}
	p.git("status")
	if _, err := os.Stat(marker); err != nil {
		t.Error("a plain git status does not run the program either, so this proves nothing")
	}
}

func TestNoVariableSkipsConfinement(t *testing.T) {
	p := newProject(t, nil)
	git, _ := exec.LookPath("git")
	repository, _ := gitlocate.Find(p.dir)
	forged, _ := json.Marshal(confine.Granted{Place: confine.Place{Workspace: p.dir}, Capability: needs, LandlockABI: 6, Repository: repository, Git: git})
	for _, claim := range []string{string(forged), "{}", "", "yes"} {
		p.env = []string{"REPOATLAS_GRANTED=" + claim}
		if stdout, stderr, exit := p.run(); exit != 3 || stdout != "" || !strings.Contains(stderr, "not fully confined") {
			t.Errorf("with %q: exit %d: %s%s", claim, exit, stdout, stderr)
		}
	}
}

func TestACopyOfTheBinaryAloneAnswersAsThePluginDoes(t *testing.T) {
	p := newProject(t, files{"LICENSE": apache})
	content, err := os.ReadFile(binary(t))
	if err != nil {
		t.Fatal(err)
	}
	alone := filepath.Join(t.TempDir(), "preflight")
	if err := os.WriteFile(alone, content, 0o755); err != nil {
		t.Fatal(err)
	}
	stdout, stderr, exit := p.finish(exec.Command(alone))

	plugin := plugintest.Start(t, capability.ReleasePreflight, capability.Inspect, confine.Place{Workspace: p.dir})
	reply, err := preflightv1.NewPreflightServiceClient(plugin.Conn).Inspect(t.Context(), &preflightv1.InspectRequest{})
	if err != nil {
		t.Fatal(err)
	}
	report, err := readiness.FromWire(reply)
	if err != nil || exit != 1 || report.Render(readiness.JSON) != stdout {
		t.Errorf("alone, exit %d: %s%s\nas a plugin: %v %+v", exit, stdout, stderr, err, report)
	}
}

func TestItRunsAsTheFirstProcessOfAContainer(t *testing.T) {
	contained := []string{"--map-root-user", "--pid", "--fork"}
	if err := exec.Command("unshare", append(contained, "true")...).Run(); err != nil {
		t.Skip("this machine gives no PID namespace:", err)
	}
	if stdout, stderr, exit := newProject(t, nil).finish(exec.Command("unshare", append(contained, binary(t))...)); exit != 0 {
		t.Errorf("exit %d: %s%s", exit, stdout, stderr)
	}
}

func TestItTakesNoPathOrCommand(t *testing.T) {
	p := newProject(t, nil)
	for _, args := range [][]string{{"."}, {"--publish"}, {"--format", "xml"}} {
		if stdout, _, exit := p.run(args...); exit != 2 || stdout != "" {
			t.Errorf("%v: exit %d: %s", args, exit, stdout)
		}
	}
}

func TestRepositoryTextIsRedactedBoundedAndInert(t *testing.T) {
	token := "ghp_" + strings.Repeat("aB3dE9", 6)
	p := newProject(t, files{
		policyFile: "documents: {releaseChecklist: LIST.md}\nbranch: x$(id)",
		"LIST.md":  "- [ ] " + strings.Repeat("long ", 70) + token + strings.Repeat(" long", 20_000) + "\n",
	})
	p.write(files{"a\n::error::forged": "", "b\x1b[2J\u202e\u009b": "", "c##[error]forged%0A\xff": "", "d-" + token: ""})
	for _, format := range readiness.Formats {
		stdout, _, exit := p.run("--format", format)
		if exit != 1 || len(stdout) > 6000 || !strings.Contains(stdout, "forged") {
			t.Errorf("%s: exit %d, %d bytes: %s", format, exit, len(stdout), stdout)
		}
		for _, forbidden := range []string{"ghp_", "\n::error::", "##[", "\x1b", "\u202e", "\u009b", "fetch origin x$("} {
			if strings.Contains(stdout, forbidden) {
				t.Errorf("%s: %q in %s", format, forbidden, stdout)
			}
		}
		if format == "github" && !strings.Contains(stdout, "forged%250A") {
			t.Errorf("the escape of a line end was not escaped: %s", stdout)
		}
	}
}
