package gitops

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"

	"repoatlas/shared/gitlocate"
	"repoatlas/shared/refusal"
	"repoatlas/supervisor/internal/config"
)

// A session's folder holds a note of its repository and, apart from that, what plugins may write.
const (
	repositoryNote = "repository"
	worktreesDir   = "trees"
)

// A sessionFolder is private, made on first need, and locked for as long as its session lives.
type sessionFolder struct {
	mu   sync.Mutex
	held *os.File
}

// homes lists where session folders are kept. The second serves when the first cannot be written,
// or lies inside the repository.
func homes() []string {
	temporary := filepath.Join(os.TempDir(), fmt.Sprintf("repoatlas-worktrees-%d", os.Getuid()))
	if state := config.StatePath("worktrees"); state != "" {
		return []string{state, temporary}
	}
	return []string{temporary}
}

// worktrees is empty until the folder is made.
func (f *sessionFolder) worktrees() string {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.held == nil {
		return ""
	}
	return filepath.Join(f.held.Name(), worktreesDir)
}

func (f *sessionFolder) ensure(repositoryRoot string) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	var causes []string
	for _, home := range homes() {
		if f.held != nil {
			break
		}
		var err error
		if f.held, err = createIn(canonical(home), repositoryRoot); err != nil {
			causes = append(causes, err.Error())
		}
	}
	if f.held == nil {
		return refusal.Blocked("worktree-folder-unavailable", "there is no private folder for a worktree: "+strings.Join(causes, "; "),
			"set XDG_STATE_HOME to a writable folder outside the repository")
	}
	return nil
}

func createIn(home, repositoryRoot string) (*os.File, error) {
	if !filepath.IsAbs(home) || gitlocate.Within(repositoryRoot, home) {
		return nil, fmt.Errorf("%s is not outside the repository", home)
	}
	if err := os.MkdirAll(home, 0o700); err != nil {
		return nil, err
	}
	if !isPrivate(home) {
		return nil, fmt.Errorf("%s can be written by somebody else", home)
	}
	for dir := range endedSessions(home) {
		removeIfEmpty(dir)
	}
	dir, err := os.MkdirTemp(home, "session-")
	if err != nil {
		return nil, err
	}
	held, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	err = errors.Join(syscall.Flock(int(held.Fd()), syscall.LOCK_EX),
		os.Mkdir(filepath.Join(dir, worktreesDir), 0o700),
		os.WriteFile(filepath.Join(dir, repositoryNote), []byte(repositoryRoot), 0o600))
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir), held.Close())
	}
	return held, nil
}

// canonical resolves links in as much of the path's parent as exists.
func canonical(path string) string {
	parent := filepath.Dir(path)
	if resolved, err := filepath.EvalSymlinks(parent); err == nil {
		return filepath.Join(resolved, filepath.Base(path))
	}
	if parent == path {
		return path
	}
	return filepath.Join(canonical(parent), filepath.Base(path))
}

func isPrivate(dir string) bool {
	info, err := os.Lstat(dir)
	return err == nil && info.IsDir() && info.Mode().Perm()&0o022 == 0 && int(info.Sys().(*syscall.Stat_t).Uid) == os.Getuid()
}

func (f *sessionFolder) close() {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.held == nil {
		return
	}
	removeIfEmpty(f.held.Name())
	_ = f.held.Close()
	f.held = nil
}

func removeIfEmpty(dir string) {
	if os.Remove(filepath.Join(dir, worktreesDir)) == nil {
		_ = os.RemoveAll(dir)
	}
}

// endedSessions maps the folder of each to its repository.
func endedSessions(home string) map[string]string {
	ended := map[string]string{}
	sessions, _ := os.ReadDir(home)
	for _, session := range sessions {
		dir := filepath.Join(home, session.Name())
		// The note is written once the lock is held, so a folder that is being made is passed over.
		if repository, err := os.ReadFile(filepath.Join(dir, repositoryNote)); err == nil && !isLocked(dir) {
			ended[dir] = string(repository)
		}
	}
	return ended
}

func isLocked(dir string) bool {
	folder, err := os.Open(dir)
	if err != nil {
		return true
	}
	defer folder.Close()
	return syscall.Flock(int(folder.Fd()), syscall.LOCK_SH|syscall.LOCK_NB) != nil
}

// A Leftover is a worktree whose session has ended.
type Leftover struct {
	Path       string `json:"path"`
	Repository string `json:"repository"`
	// Command removes it, with whatever it holds.
	Command string `json:"command"`
}

// Leftovers lists this user's, in every repository.
func Leftovers() []Leftover {
	found := []Leftover{}
	for _, home := range homes() {
		if home = canonical(home); !isPrivate(home) {
			continue
		}
		for dir, repository := range endedSessions(home) {
			worktrees, _ := os.ReadDir(filepath.Join(dir, worktreesDir))
			for _, worktree := range worktrees {
				path := filepath.Join(dir, worktreesDir, worktree.Name())
				found = append(found, Leftover{Path: path, Repository: repository, Command: RemovalCommand(repository, path)})
			}
		}
	}
	slices.SortFunc(found, func(a, b Leftover) int { return strings.Compare(a.Command, b.Command) })
	return found
}

// RemovalCommand is what a person would type to remove a worktree and whatever it holds.
func RemovalCommand(repositoryRoot, worktree string) string {
	for _, checkout := range []string{repositoryRoot, worktree} {
		if _, err := os.Lstat(filepath.Join(checkout, ".git")); err != nil {
			return "rm -rf " + shellWord(worktree) // Git no longer knows it
		}
	}
	return fmt.Sprintf("git -C %s worktree remove --force %s", shellWord(repositoryRoot), shellWord(worktree))
}

func shellWord(word string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/._-"
	if strings.Trim(word, plain) == "" {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
