package sandbox

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"syscall"

	"repoatlas/shared/gitlocate"
	"repoatlas/shared/refusal"
)

const maxReadBytes = 512 << 20

// A repository is the Git folder behind the tree.
type repository struct {
	*gitlocate.Repository
	// checkoutGitDir differs from GitDir when the tree is a worktree.
	checkoutGitDir string
	format         []byte
}

// findRepository decides what the tree is. Without a usable repository it is the workspace alone,
// all of it untracked, and the result is nil.
func (p *Plan) findRepository() (*repository, error) {
	workspace, worktree := p.request.Workspace, p.request.Spec.Worktree
	p.Layout.Tree, p.base = workspace, workspace
	checkout, err := gitlocate.Find(workspace)
	if worktree == "" {
		// A repository of dot files is no reason to show the home folder.
		home, _ := filepath.EvalSymlinks(p.request.Env["HOME"])
		if err != nil || checkout.Root != workspace && (gitlocate.Within(checkout.Root, home) || checkout.Root == "/") {
			return nil, nil
		}
		p.Layout.Tree, p.base = checkout.Root, checkout.Root
		return newRepository(checkout, checkout), nil
	}
	if err != nil {
		return nil, err
	}
	linked, err := gitlocate.Find(worktree)
	if err != nil || linked.Root != worktree || linked.CommonDir != checkout.CommonDir || p.request.Spec.Writable {
		return nil, refusal.Blocked("worktree-invalid", "the folder to verify is not a worktree of this repository", "prepare a new proposal")
	}
	p.Layout.Tree, p.base = checkout.Root, worktree
	return newRepository(linked, checkout), nil
}

func newRepository(shown, checkout *gitlocate.Repository) *repository {
	settings := regexp.MustCompile(`(?im)^[ \t]*(objectformat|refstorage)[ \t]*=[ \t]*\w+`).FindAll(readRegular(shown.CommonDir, "config"), 2)
	return &repository{Repository: shown, checkoutGitDir: checkout.GitDir, format: bytes.Join(settings, []byte("\n"))}
}

// tracked reads the index in gitDir. A repository without one tracks nothing.
func (r *repository) tracked(gitDir string) ([]indexEntry, error) {
	data, hashBytes := readRegular(gitDir, "index"), 20
	if data == nil {
		return nil, nil
	}
	if bytes.Contains(r.format, []byte("sha256")) {
		hashBytes = 32
	}
	parsed, err := parseIndex(data, hashBytes)
	if err == nil && parsed.shared != "" {
		var shared index
		shared, err = parseIndex(readRegular(gitDir, parsed.shared), hashBytes)
		parsed.merge(shared.entries)
	}
	if err != nil {
		return nil, refusal.Blocked("git-index-unreadable", err.Error(), "run `git status` to see what is wrong with it")
	}
	return slices.DeleteFunc(parsed.entries, func(e indexEntry) bool { return !filepath.IsLocal(e.path) || e.path != filepath.Clean(e.path) }), nil
}

// readRegular follows no link, and gives nil for anything but a regular file.
func readRegular(dir, name string) []byte {
	opened, err := os.OpenFile(filepath.Join(dir, name), os.O_RDONLY|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil
	}
	defer opened.Close()
	info, err := opened.Stat()
	if err != nil || !info.Mode().IsRegular() || info.Size() > maxReadBytes {
		return nil
	}
	data := make([]byte, info.Size())
	if _, err := io.ReadFull(opened, data); err != nil {
		return nil
	}
	return data
}

// addHistory replaces .git with a read-only view, for builds that ask Git for a version. The real
// configuration may hold a token. It reports false if .git is there but cannot be of use.
func (p *Plan) addHistory(r *repository) bool {
	dotGit := filepath.Join(p.Layout.Tree, ".git")
	if r != nil {
		for _, dir := range []string{r.checkoutGitDir, r.CommonDir} { // as after `git init --separate-git-dir`
			if gitlocate.Within(p.Layout.Tree, dir) && !gitlocate.Within(dotGit, dir) {
				p.add(masked, dir, "")
			}
		}
	}
	if r == nil || len(r.Alternates) > 0 { // a repository names its alternates itself
		p.add(masked, dotGit, "")
		return !exists(filepath.Join(p.base, ".git"))
	}
	parts, _ := filepath.Glob(filepath.Join(r.GitDir, "sharedindex.*"))
	for _, name := range []string{"HEAD", "index"} {
		parts = append(parts, filepath.Join(r.GitDir, name))
	}
	for _, name := range []string{"objects", "refs", "reftable", "packed-refs", "shallow"} {
		parts = append(parts, filepath.Join(r.CommonDir, name))
	}
	for _, part := range parts {
		if info, err := os.Lstat(part); err == nil && (info.IsDir() || info.Mode().IsRegular()) {
			p.add(shown, filepath.Join(GitDir, filepath.Base(part)), part)
		}
	}
	p.addFile(GitDir+"/config", fmt.Appendf(nil, "[core]\nrepositoryformatversion = 1\n[extensions]\n%s\n", r.format))
	p.Layout.Readable = append(p.Layout.Readable, GitDir)
	p.add(history, dotGit, "")
	return true
}
