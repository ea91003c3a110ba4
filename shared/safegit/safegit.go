// Package safegit runs the system's git so that nothing in a repository can make it run a program,
// reach a network or tidy up on its own. Confinement forbids those too; this keeps Git from trying.
package safegit

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"repoatlas/shared/confine"
)

type setting struct{ key, value string }

var fixedSettings = []setting{
	{"core.hooksPath", "/dev/null"},
	{"core.fsmonitor", "false"},
	{"core.untrackedCache", "false"},
	{"core.alternateRefsCommand", ""},
	{"gc.auto", "0"},
	{"maintenance.auto", "false"},
	{"submodule.recurse", "false"},
	{"status.submoduleSummary", "false"},
	{"protocol.allow", "never"},
	{"commit.gpgSign", "false"},
	{"merge.verifySignatures", "false"},
	{"merge.autoStash", "false"},
	{"log.showSignature", "false"},
	// The grant, not ownership, is what makes a checkout safe to read.
	{"safe.directory", "*"},
}

// Git runs commands in one checkout.
type Git struct {
	program  string
	workTree string
	env      []string
	settings []setting
}

// An ExitError reports that git ran and failed. Stderr is not redacted.
type ExitError struct {
	Command string
	Code    int
	Stderr  string
}

func (e *ExitError) Error() string {
	return fmt.Sprintf("git %s exited with %d: %s", e.Command, e.Code, strings.TrimSpace(e.Stderr))
}

// Open returns Git for the granted repository's own checkout, or the refusal that says why there is none.
func Open(ctx context.Context, granted confine.Granted) (*Git, error) {
	if granted.Repository == nil {
		return nil, granted.RepositoryRefusal
	}
	return OpenAt(ctx, granted, granted.Repository.GitDir, granted.Repository.Root)
}

// OpenAt returns Git for any checkout of the granted repository. Naming both folders keeps a .git
// file or core.worktree from pointing Git elsewhere.
func OpenAt(ctx context.Context, granted confine.Granted, gitDir, workTree string) (*Git, error) {
	git := &Git{program: granted.Git, workTree: workTree, settings: slices.Clone(fixedSettings), env: []string{
		"GIT_DIR=" + gitDir, "GIT_WORK_TREE=" + workTree,
		"HOME=" + granted.Operator.Home, "XDG_CONFIG_HOME=" + granted.Operator.ConfigHome,
		"PATH=" + filepath.Dir(granted.Git), "LC_ALL=C",
		"GIT_OPTIONAL_LOCKS=0", "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=", "GIT_NO_REPLACE_OBJECTS=1",
		"GIT_TERMINAL_PROMPT=0", "GIT_LITERAL_PATHSPECS=1",
	}}
	keys, err := git.Run(ctx, "config", "--list", "--name-only", "-z")
	if err != nil {
		return nil, err
	}
	for key := range strings.SplitSeq(string(keys), "\x00") {
		switch {
		case strings.HasPrefix(key, "filter.") && strings.HasSuffix(key, ".required"):
			git.settings = append(git.settings, setting{key, "false"})
		case strings.HasPrefix(key, "filter."), strings.HasPrefix(key, "branch.") && strings.HasSuffix(key, ".mergeoptions"):
			git.settings = append(git.settings, setting{key, ""})
		}
	}
	return git, nil
}

// WithEnv returns a copy whose commands also have the given NAME=value entries.
func (g *Git) WithEnv(entries ...string) *Git {
	extended := *g
	extended.env = slices.Concat(g.env, entries)
	return &extended
}

// Run returns the standard output of git with args. If git fails the error is an *ExitError.
func (g *Git) Run(ctx context.Context, args ...string) ([]byte, error) {
	return g.RunWithInput(ctx, nil, args...)
}

// RunWithInput is Run with standard input.
func (g *Git) RunWithInput(ctx context.Context, input io.Reader, args ...string) ([]byte, error) {
	command := exec.CommandContext(ctx, g.program, append([]string{"--no-pager", "--no-optional-locks"}, args...)...)
	command.Dir, command.Stdin, command.WaitDelay = g.workTree, input, time.Second
	// Unlike -c, the environment can name a key whose subsection holds "=".
	command.Env = append(slices.Clone(g.env), fmt.Sprintf("GIT_CONFIG_COUNT=%d", len(g.settings)))
	for i, s := range g.settings {
		command.Env = append(command.Env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", i, s.key), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", i, s.value))
	}
	var stderr bytes.Buffer
	command.Stderr = &stderr
	output, err := command.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return output, &ExitError{Command: args[0], Code: exit.ExitCode(), Stderr: stderr.String()}
	}
	return output, err
}
