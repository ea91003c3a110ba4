// Package repo does the plugin's work on one repository: go-git reads objects and refs, and the
// system's git, with fixed arguments, does the rest.
//
// A mutation checks everything that it can before it begins. From then on it returns an ordinary
// error only with proof that nothing changed, and otherwise a *DoubtError. It never cleans up.
package repo

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/storer"

	"repoatlas/shared/confine"
	"repoatlas/shared/gitlocate"
	"repoatlas/shared/refusal"
	"repoatlas/shared/safegit"
)

// A Repo serves one call.
type Repo struct {
	*gitlocate.Repository
	granted confine.Granted
	// git runs in the user's checkout.
	git   *safegit.Git
	store *store
	// prefix is the workspace's place in the repository: empty, or a folder with a final slash.
	prefix string
}

// Open refuses a workspace that has no usable repository.
func Open(ctx context.Context, granted confine.Granted) (*Repo, error) {
	git, err := safegit.Open(ctx, granted)
	if err != nil {
		return nil, err
	}
	r := &Repo{Repository: granted.Repository, granted: granted, git: git}
	r.store = openStore(ctx, git, r.GitDir, r.CommonDir)
	if granted.Workspace != r.Root {
		r.prefix = strings.TrimPrefix(granted.Workspace, r.Root+"/") + "/"
	}
	return r, nil
}

// RequireSHA1 refuses the object format that go-git cannot read, and so cannot prove anything about.
func (r *Repo) RequireSHA1() error {
	if format := r.Extension("objectFormat"); format != "" && format != "sha1" {
		return refusal.Blocked("sha256-unsupported", "the repository uses the SHA-256 object format (sha256), in which changes are not supported",
			"make the change by hand, or in a SHA-1 repository")
	}
	return nil
}

// A DoubtError reports that a mutation began, and that how it ended could not be proved.
type DoubtError struct{ Cause string }

func (d *DoubtError) Error() string { return d.Cause }

func doubt(err error) error {
	if err == nil {
		return nil
	}
	return &DoubtError{Explain(err).Reason}
}

// Explain gives any error of this package a cause and a remedy.
func Explain(err error) *refusal.Error {
	const code = "git-failed"
	if failed, ok := errors.AsType[*safegit.ExitError](err); ok {
		remedy := "remove the cause that Git names, and make the same call again"
		if strings.Contains(failed.Stderr, "Permission denied") {
			remedy += "; note that Git cannot open files outside the repository that only the repository's own configuration names"
		}
		return refusal.Blocked(code, fmt.Sprintf("git %s failed: %s", failed.Command, failed.Complaint()), remedy)
	}
	if _, ok := errors.AsType[*fs.PathError](err); ok {
		return refusal.Blocked(code, err.Error(), "check the folder's permissions and its disk, and make the same call again")
	}
	return refusal.From(err)
}

// line runs a command that prints one.
func line(ctx context.Context, git *safegit.Git, args ...string) (string, error) {
	output, err := git.Run(ctx, args...)
	return strings.TrimSuffix(string(output), "\n"), err
}

// yes runs a command that answers no with status 1.
func yes(ctx context.Context, git *safegit.Git, args ...string) (bool, error) {
	_, err := git.Run(ctx, args...)
	if saidNo(err) {
		return false, nil
	}
	return err == nil, err
}

func saidNo(err error) bool {
	failed, ok := errors.AsType[*safegit.ExitError](err)
	return ok && failed.Code == 1
}

// nulList is standard input for a command that was given -z.
func nulList(items []string) *strings.Reader {
	if len(items) == 0 {
		return strings.NewReader("")
	}
	return strings.NewReader(strings.Join(items, "\x00") + "\x00")
}

// head returns a checkout's commit, and its branch unless it is detached.
func head(refs storer.ReferenceStorer) (commit, branch string, err error) {
	resolved, err := storer.ResolveReference(refs, plumbing.HEAD)
	if err != nil || resolved.Hash().IsZero() {
		return "", "", refusal.Blocked("no-commit", "HEAD names no commit", "make a first commit, or switch to a branch that has one")
	}
	if resolved.Name().IsBranch() {
		branch = strings.TrimPrefix(resolved.Name().String(), "refs/heads/")
	}
	return resolved.Hash().String(), branch, nil
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// refuseLocks takes absolute paths, without ".lock".
func refuseLocks(files ...string) error {
	for _, file := range files {
		if lock := file + ".lock"; exists(lock) {
			return refusal.Blocked("git-locked", fmt.Sprintf("Git holds the lock %s", lock),
				"wait for the other Git process, or remove "+filepath.Base(lock)+" if none is running; then make the same call again")
		}
	}
	return nil
}

func sample(paths []string) string {
	const shown = 3
	text := fmt.Sprintf("%.200q", paths[:min(len(paths), shown)])
	text = text[1 : len(text)-1]
	if len(paths) > shown {
		text += fmt.Sprintf(" and %d more", len(paths)-shown)
	}
	return text
}

func pathsOf(changes []safegit.Change) (paths []string) {
	for _, change := range changes {
		paths = append(paths, change.Path)
	}
	return paths
}
