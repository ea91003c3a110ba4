// Package gitlocate finds the places that Git will need for a workspace, without running Git.
//
// What it returns becomes a grant, and a repository must not choose its own. So every pointer
// inside a repository counts only if its target points back, or has the shape it should have.
package gitlocate

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"repoatlas/shared/refusal"
)

// CodeNotARepository is the refusal code for a workspace that has no Git folder above it.
const CodeNotARepository = "not-a-repository"

const (
	maxPointerFileBytes = 1 << 20
	maxAlternates       = 16
)

// A Repository holds canonical absolute paths.
type Repository struct {
	Root       string   `json:"root"`
	GitDir     string   `json:"gitDir"`
	CommonDir  string   `json:"commonDir"`
	Alternates []string `json:"alternates,omitempty"`
}

// Find returns the repository whose checkout holds workspace, a canonical absolute path.
// Its errors are refusals.
func Find(workspace string) (*Repository, error) {
	root, dotGit := Checkout(workspace)
	if dotGit == nil {
		return nil, refusal.Blocked(CodeNotARepository, "the workspace is not inside a Git repository",
			"run this in a Git checkout, or create one with `git init` and a first commit")
	}
	return open(root, dotGit)
}

// Checkout returns the nearest folder at or above workspace that has a .git entry, or else workspace
// and nil. Unlike Find it opens no file, so the supervisor may call it.
func Checkout(workspace string) (root string, dotGit os.FileInfo) {
	for root := workspace; ; root = filepath.Dir(root) {
		if info, err := os.Lstat(filepath.Join(root, ".git")); err == nil {
			return root, info
		}
		if root == filepath.Dir(root) {
			return workspace, nil
		}
	}
}

func open(root string, dotGit os.FileInfo) (*Repository, error) {
	gitDir := filepath.Join(root, ".git")
	switch {
	case dotGit.Mode().IsRegular():
		named, ok := strings.CutPrefix(readPointer(gitDir), "gitdir: ")
		if !ok {
			return nil, untrusted("the .git file does not name a Git folder")
		}
		gitDir = resolve(root, named)
		if gitDir == "" || !pointsBack(gitDir, root) {
			return nil, untrusted("the folder that the .git file names does not point back at this checkout")
		}
	case !dotGit.IsDir():
		return nil, untrusted(".git is a link or a special file")
	}

	commonDir := gitDir
	if _, err := os.Lstat(filepath.Join(gitDir, "commondir")); err == nil {
		commonDir = resolve(gitDir, readPointer(filepath.Join(gitDir, "commondir")))
		if commonDir == "" || dotGit.IsDir() || filepath.Dir(gitDir) != filepath.Join(commonDir, "worktrees") {
			return nil, untrusted("commondir names a repository of which this is not a linked worktree")
		}
	}
	objects := filepath.Join(commonDir, "objects")
	if !IsRealDir(objects) {
		return nil, untrusted("the object store is missing or is a link")
	}
	if info, err := os.Lstat(filepath.Join(gitDir, "HEAD")); err != nil || !info.Mode().IsRegular() {
		return nil, untrusted("HEAD is missing, or is not a regular file")
	}
	return &Repository{Root: root, GitDir: gitDir, CommonDir: commonDir, Alternates: alternates(objects)}, nil
}

// pointsBack accepts a linked worktree's record and a submodule's core.worktree.
func pointsBack(gitDir, root string) bool {
	if back := readPointer(filepath.Join(gitDir, "gitdir")); back != "" {
		return resolve(gitDir, back) == filepath.Join(root, ".git")
	}
	// A sparse checkout moves the setting to config.worktree.
	worktree := cmp.Or(readConfig(filepath.Join(gitDir, "config.worktree")).last("core.worktree"),
		readConfig(filepath.Join(gitDir, "config")).last("core.worktree"))
	return worktree != "" && resolve(gitDir, worktree) == root
}

// alternates follows borrowed object stores, keeping only folders that are shaped like one.
func alternates(objects string) []string {
	stores := []string{objects}
	for i := 0; i < len(stores); i++ {
		for line := range strings.Lines(readPointer(filepath.Join(stores[i], "info", "alternates"))) {
			store := resolve(stores[i], strings.TrimRight(line, "\r\n"))
			isStore := filepath.Base(store) == "objects" && IsRealDir(filepath.Join(store, "pack"))
			if isStore && len(stores) <= maxAlternates && !slices.Contains(stores, store) {
				stores = append(stores, store)
			}
		}
	}
	return stores[1:]
}

// Extension returns the value of one of the repository's format extensions, such as "objectFormat",
// in lower case. It is empty where the repository has Git's default.
func (r *Repository) Extension(name string) string {
	return strings.ToLower(readConfig(filepath.Join(r.CommonDir, "config")).last("extensions." + strings.ToLower(name)))
}

// IgnoreFiles lists the ignore files that bear on workspace from outside its own tree of
// .gitignore files: info/exclude, then each .gitignore from the root down to the workspace's parent.
func (r *Repository) IgnoreFiles(workspace string) []string {
	// A link here would let the repository aim the grant at any file.
	return slices.DeleteFunc(r.IgnorePlaces(workspace), func(file string) bool {
		info, err := os.Lstat(file)
		return err != nil || !info.Mode().IsRegular() || resolve("/", file) != file
	})
}

// IgnorePlaces returns where IgnoreFiles looks.
func (r *Repository) IgnorePlaces(workspace string) []string {
	var files []string
	for dir := workspace; dir != r.Root; {
		dir = filepath.Dir(dir)
		files = append(files, filepath.Join(dir, ".gitignore"))
	}
	files = append(files, filepath.Join(r.CommonDir, "info", "exclude"))
	slices.Reverse(files)
	return files
}

// IsRealDir reports whether path is a folder and not a link to one.
func IsRealDir(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.IsDir()
}

func untrusted(cause string) error {
	return refusal.Blocked("git-folder-untrusted", fmt.Sprintf("the Git folder cannot be trusted: %s", cause),
		"use a fresh `git clone`, or run `git worktree repair` if the checkout was moved")
}

// resolve returns the canonical form of path, read relative to base, or "" if there is none.
func resolve(base, path string) string {
	if path == "" {
		return ""
	}
	if !filepath.IsAbs(path) {
		path = base + "/" + path // not Join: ".." must be applied after links, as the kernel does
	}
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil {
		return ""
	}
	return resolved
}

// readPointer reads a small regular file. It gives "" for anything else, and never blocks on a pipe.
func readPointer(path string) string {
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return ""
	}
	defer file.Close()
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	text, _ := io.ReadAll(io.LimitReader(file, maxPointerFileBytes))
	return strings.TrimRight(string(text), "\r\n")
}
