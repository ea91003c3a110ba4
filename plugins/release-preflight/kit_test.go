package main

import (
	"encoding/json"
	"errors"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"repoatlas/contracts/capability"
	"repoatlas/shared/plugintest"
	"repoatlas/shared/readiness"
)

type files = map[string]string

const (
	policyFile = ".release-preflight.yaml"
	mit        = "Copyright someone\n\nPermission is hereby granted, free of charge, to any person\nobtaining a copy of this software\n"
	apache     = "      Apache License\n   Version 2.0, January 2004\n"
	// gone removes a file.
	gone = "\x00gone"
)

var readyFiles = files{
	"package.json": `{"name": "demo", "version": "1.2.0", "license": "MIT"}`,
	"README.md":    "# Demo\n\nInstall it\nfrom source.\n",
	"LICENSE":      mit,
	"CHANGELOG.md": "# Changelog\n\n## [Unreleased]\n\n## [1.2.0] - 2026-03-01\n\n- New.\n\n## [1.1.0] - 2026-01-01\n\n- Old.\n",
}

// A project is a checkout, seen by a user with an empty home.
type project struct {
	t   *testing.T
	dir string
	env []string
}

// newProject is ready for a release, apart from what changes does to it.
func newProject(t *testing.T, changes files) *project {
	t.Helper()
	all := maps.Clone(readyFiles)
	maps.Copy(all, changes)
	maps.DeleteFunc(all, func(_, content string) bool { return content == gone })
	p := &project{t: t, dir: plugintest.Repository(t, all)}
	p.pushed()
	return p
}

func (p *project) git(args ...string) string {
	p.t.Helper()
	return plugintest.Git(p.t, p.dir, args...)
}

func (p *project) write(changes files) {
	p.t.Helper()
	for name, content := range changes {
		if err := os.RemoveAll(filepath.Join(p.dir, name)); err != nil {
			p.t.Fatal(err)
		}
		if content != gone {
			plugintest.Write(p.t, p.dir, files{name: content})
		}
	}
}

func (p *project) commit(changes files) {
	p.t.Helper()
	p.write(changes)
	p.git("add", "-A")
	p.git("commit", "-q", "--allow-empty", "-m", "change")
}

// pushed records HEAD as the tip of origin's main.
func (p *project) pushed() { p.git("update-ref", "refs/remotes/origin/main", "HEAD") }

func (p *project) clone(options ...string) *project {
	p.t.Helper()
	dir := plugintest.Folder(p.t, nil)
	p.git(slices.Concat([]string{"clone", "-q"}, options, []string{"file://" + p.dir, dir})...)
	return p.at(dir)
}

func (p *project) at(dir string) *project {
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(p.dir, dir)
	}
	return &project{t: p.t, dir: dir}
}

func binary(t *testing.T) string {
	t.Helper()
	return filepath.Join(plugintest.Build(t, capability.ReleasePreflight), capability.ReleasePreflight.Binary())
}

func (p *project) run(args ...string) (stdout, stderr string, exit int) {
	p.t.Helper()
	return p.finish(exec.Command(binary(p.t), args...))
}

func (p *project) finish(command *exec.Cmd) (stdout, stderr string, exit int) {
	p.t.Helper()
	var out, errOut strings.Builder
	command.Dir, command.Stdout, command.Stderr = p.dir, &out, &errOut
	command.Env = append([]string{"PATH=" + os.Getenv("PATH"), "HOME=" + p.t.TempDir()}, p.env...)
	if err := command.Run(); err != nil && !errors.As(err, new(*exec.ExitError)) {
		p.t.Fatal(err)
	}
	return out.String(), errOut.String(), command.ProcessState.ExitCode()
}

// expect runs the binary alone, and wants exactly these blockers with the exit status that fits.
func (p *project) expect(blockers ...string) readiness.Report {
	p.t.Helper()
	stdout, stderr, exit := p.run()
	var report readiness.Report
	if err := json.Unmarshal([]byte(stdout), &report); err != nil {
		p.t.Fatalf("exit %d with no report: %s%s", exit, stdout, stderr)
	}
	wantStatus, wantExit := readiness.Ready, 0
	if len(blockers) > 0 {
		wantStatus, wantExit = readiness.Blocked, 1
	}
	if !slices.Equal(report.Blockers, blockers) || report.Status != wantStatus || exit != wantExit {
		p.t.Fatalf("want the blockers %v, got exit %d and\n%s", blockers, exit, report.Render(readiness.Text))
	}
	return report
}

func mustMention(t *testing.T, report readiness.Report, phrase string) {
	t.Helper()
	if text := report.Render(readiness.Text); !strings.Contains(text, phrase) {
		t.Errorf("want %q in\n%s", phrase, text)
	}
}
