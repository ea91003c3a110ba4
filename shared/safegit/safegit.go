// Package safegit runs the system's git so that nothing in a repository can make it run a program,
// reach a network or tidy up on its own. Confinement forbids those too; this keeps Git from trying.
package safegit

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"repoatlas/shared/confine"
	"repoatlas/shared/redact"
	"repoatlas/shared/refusal"
)

const maxComplaintBytes = 400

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
	// To judge a submodule's files Git would run there, under a configuration that we have not blanked.
	{"diff.ignoreSubmodules", "dirty"},
	{"protocol.allow", "never"},
	{"commit.gpgSign", "false"},
	{"merge.verifySignatures", "false"},
	{"merge.autoStash", "false"},
	{"merge.stat", "false"},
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

// Complaint is the end of what Git said, redacted and on one line.
func (e *ExitError) Complaint() string {
	said, _ := redact.Text(e.Stderr)
	said = strings.Join(strings.Fields(said), " ")
	if len(said) > maxComplaintBytes {
		said = "…" + strings.ToValidUTF8(said[len(said)-maxComplaintBytes:], "")
	}
	return cmp.Or(said, fmt.Sprintf("git %s ended with status %d", e.Command, e.Code))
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
	if granted.Repository != nil && strings.HasPrefix(granted.Repository.Extension("refStorage"), "reftable") {
		return nil, refusal.Blocked("reftable-unsupported", "the repository keeps its refs in the reftable format, which is not supported",
			"run `git refs migrate --ref-format=files`, or use a clone made with --ref-format=files")
	}
	git := &Git{program: granted.Git, workTree: workTree, settings: slices.Clone(fixedSettings), env: []string{
		"GIT_DIR=" + gitDir, "GIT_WORK_TREE=" + workTree,
		"HOME=" + granted.Operator.Home, "XDG_CONFIG_HOME=" + granted.Operator.ConfigHome,
		"PATH=" + filepath.Dir(granted.Git), "LC_ALL=C",
		"GIT_OPTIONAL_LOCKS=0", "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=", "GIT_NO_REPLACE_OBJECTS=1",
		"GIT_TERMINAL_PROMPT=0", "GIT_LITERAL_PATHSPECS=1",
		"GIT_TRACE2=0", "GIT_TRACE2_EVENT=0", "GIT_TRACE2_PERF=0",
	}}
	// A Git before 2.31 ignores settings in the environment, and so would not list this one.
	witness := "repoatlas." + rand.Text() + ".seen"
	keys, err := git.WithSetting(witness, "true").Run(ctx, "config", "--list", "--name-only", "-z")
	if failed, ok := errors.AsType[*ExitError](err); ok {
		return nil, unreadableConfiguration(failed)
	}
	if err != nil {
		return nil, err
	}
	if !bytes.Contains(keys, []byte(witness)) {
		return nil, refusal.Unavailable("git-too-old", granted.Git+" is too old to be run safely", "install Git 2.36 or later")
	}
	for key := range strings.SplitSeq(string(keys), "\x00") {
		switch {
		case strings.HasPrefix(key, "filter.") && strings.HasSuffix(key, ".required"):
			git.settings = append(git.settings, setting{key, "false"})
		case strings.HasPrefix(key, "filter."), strings.HasPrefix(key, "branch.") && strings.HasSuffix(key, ".mergeoptions"):
			git.settings = append(git.settings, setting{key, ""})
		case strings.HasPrefix(key, "hook.") && strings.HasSuffix(key, ".event"): // hooks declared in configuration
			git.settings = append(git.settings, setting{strings.TrimSuffix(key, "event") + "enabled", "false"})
		}
	}
	return git, nil
}

func unreadableConfiguration(failed *ExitError) error {
	remedy := "mend the file, so that `git config --list` works"
	if strings.Contains(failed.Stderr, "Permission denied") {
		remedy = "a repository's own configuration may include only files inside it: move the include to ~/.gitconfig, under includeIf"
	}
	return refusal.Blocked("git-configuration-unreadable", "Git cannot read its configuration: "+failed.Complaint(), remedy)
}

// WithSetting returns a copy whose commands also have the given configuration value.
func (g *Git) WithSetting(key, value string) *Git {
	extended := *g
	extended.settings = append(slices.Clone(g.settings), setting{key, value})
	return &extended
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
	if err != nil && ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return output, &ExitError{Command: args[0], Code: exit.ExitCode(), Stderr: stderr.String()}
	}
	return output, err
}
