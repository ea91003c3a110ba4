package gitops

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"repoatlas/shared/plugintest"
)

var startingEnv = os.Environ()

// useSteppedGit lays out an installation of Git whose front program is testdata/steppedgit.
func useSteppedGit(t *testing.T) {
	prefix := plugintest.Folder(t, nil)
	system, err := exec.LookPath("git")
	must(t, err)
	for dir, program := range map[string]string{"lib": system, "libexec": filepath.Join(git(t, prefix, "--exec-path"), "git")} {
		must(t, os.MkdirAll(filepath.Join(prefix, dir, "git-core"), 0o755))
		must(t, os.Symlink(program, filepath.Join(prefix, dir, "git-core", "git")))
	}
	build := exec.Command("go", "build", "-buildvcs=false", "-o", filepath.Join(prefix, "bin", "git"), "./testdata/steppedgit")
	build.Env = slices.Concat(startingEnv, []string{"CGO_ENABLED=0"})
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	t.Setenv("PATH", filepath.Join(prefix, "bin")+":"+os.Getenv("PATH"))
}

// A scene is a checkout, with files of the user's own, and a change that is about to take a step.
type scene struct {
	*change
	root   string
	cancel context.CancelFunc
	ended  chan struct{}
}

var (
	longLine  = strings.Repeat("long ", 1200)
	usersOwn  = files{"kept.txt": "kept\n", "notes.local": "ignored, and precious\n"}
	patchedTo = files{"a.txt": "two\n", "b/long.txt": longLine + "\n"}
)

func newScene(t *testing.T, stage int) *scene {
	root := plugintest.Repository(t, files{"a.txt": "one\n", "kept.txt": usersOwn["kept.txt"], ".gitignore": "*.local\n"})
	plugintest.Write(t, root, usersOwn)
	c := newChange(t, root).of(modify("a.txt", "one", "two")+add("b/long.txt", longLine), Target{"a.txt", Modify}, Target{"b/long.txt", Add})
	return &scene{change: c.reach(stage), root: root}
}

// facts are all that a step which changed nothing must leave as it was. Our own commits to main are not among them.
func (s *scene) facts() string {
	facts := fmt.Sprint(filesIn(s.root), git(s.t, s.root, "log", "--format=%T", "--invert-grep", "--grep=theirs"), git(s.t, s.root, "ls-files", "--stage"))
	records, _ := filepath.Glob(s.root + "/.git/worktrees/*")
	for _, record := range records {
		head, _ := os.ReadFile(record + "/HEAD")
		facts += fmt.Sprint(string(head), git(s.t, s.root, "--git-dir="+record, "ls-files", "--stage"))
	}
	return facts + fmt.Sprint(filesIn(s.client.folder.worktrees()))
}

// strike runs an operation, and has a fault happen at its nth Git command. It reports whether there was one.
func (s *scene) strike(operation func(*change, context.Context) error, f fault, n int) (struck bool, err error) {
	pipes := []string{s.root + "/.git/before", s.root + "/.git/after"}
	for _, pipe := range pipes {
		must(s.t, syscall.Mkfifo(pipe, 0o600))
		defer os.Remove(pipe)
	}
	var ctx context.Context
	ctx, s.cancel = context.WithCancel(s.t.Context())
	defer s.cancel()
	s.ended = make(chan struct{})
	go func() { err = operation(s.change, ctx); close(s.ended) }()

	for turn := 0; ; {
		select {
		case <-s.ended:
			return struck, err
		case <-time.After(time.Millisecond):
		}
		waiting, absent := os.OpenFile(pipes[turn%2], os.O_WRONLY|syscall.O_NONBLOCK, 0)
		if absent != nil {
			continue
		}
		if turn/2 == n && (turn%2 == 1) == f.after {
			struck = true
			_, _ = waiting.WriteString(f.happen(s))
		}
		_ = waiting.Close()
		turn++
	}
}

// A fault does its harm, and returns an order for steppedgit.
type fault struct {
	name   string
	after  bool
	happen func(*scene) string
}

func order(text string) func(*scene) string { return func(*scene) string { return text } }

func (s *scene) locks(names ...string) (locks []string) {
	records, _ := filepath.Glob(s.root + "/.git/worktrees/*")
	for _, dir := range append(records, s.root+"/.git") {
		for _, name := range names {
			locks = append(locks, filepath.Join(dir, name+".lock"))
		}
	}
	return locks
}

func locking(names ...string) func(*scene) string {
	return func(s *scene) string {
		for _, lock := range s.locks(names...) {
			_ = os.WriteFile(lock, nil, 0o644)
		}
		return ""
	}
}

var faults = []fault{
	{"the plugin is killed", false, order("kill")},
	{"the plugin is killed afterwards", true, order("kill")},
	{"the call is cancelled and Git hangs", true, func(s *scene) string { s.client.grace = 0; s.cancel(); <-s.ended; return "" }},
	{"Git fails afterwards", true, order("fail")},
	{"the disk is full", false, order("room 0")},
	{"the disk fills", false, order("room 2000")},
	{"the index is locked", false, locking("index")},
	{"refs are locked", false, locking("HEAD", "refs/heads/main")},
	{"the branch moves", false, func(s *scene) string { git(s.t, s.root, "commit", "-q", "--allow-empty", "-m", "theirs"); return "" }},
}

var mutations = []struct {
	name string
	from int
	run  func(*change, context.Context) error
	// proof fails the test unless the mutation really happened.
	proof func(*scene)
}{
	{"worktree", checked, (*change).step, func(s *scene) { mustHold(s.t, s.contents.Worktree.Path, files{"a.txt": "one\n", "kept.txt": "kept\n"}) }},
	{"patch", prepared, (*change).step, func(s *scene) { mustHold(s.t, s.contents.Worktree.Path, patchedTo) }},
	{"commit", applied, (*change).step, func(s *scene) { s.mustBeCleanAt(s.contents.Worktree.Path) }},
	{"landing", committed, (*change).step, func(s *scene) { mustHold(s.t, s.root, patchedTo); s.mustBeCleanAt(s.root) }},
	{"release", landed, (*change).step, (*scene).mustHaveNoWorktree},
	{"discard", applied, func(c *change, ctx context.Context) error { return c.client.RemoveWorktree(ctx, c.contents, true) }, (*scene).mustHaveNoWorktree},
}

func (s *scene) mustBeCleanAt(dir string) {
	git(s.t, dir, "merge-base", "--is-ancestor", s.contents.Commit, "HEAD")
	if status := git(s.t, dir, "status", "--porcelain"); status != "" {
		s.t.Errorf("it is not clean: %s", status)
	}
}

func (s *scene) mustHaveNoWorktree() {
	if listed := git(s.t, s.root, "worktree", "list"); strings.Contains(listed, "\n") || len(filesIn(s.contents.Worktree.Path)) > 0 {
		s.t.Errorf("the worktree is still there: %s", listed)
	}
}

// Whatever goes wrong at whichever Git command, the user's files survive, and the answer is true or a doubt.
func TestEveryFaultAtEveryGitStep(t *testing.T) {
	useSteppedGit(t)
	for _, mutation := range mutations {
		t.Run(mutation.name, func(t *testing.T) {
			t.Parallel()
			outcomes := map[string]int{}
			var s *scene
			commands := math.MaxInt // until a run meets no fault
			for _, f := range faults {
				for n := 0; n < commands && worthTrying(mutation.name, f); n++ {
					if s == nil {
						s = newScene(t, mutation.from)
					}
					before, checkout := s.facts(), filesIn(s.root)
					struck, err := s.strike(mutation.run, f, n)
					_, doubted := errors.AsType[*DoubtError](err)
					unchanged, outcome := s.facts() == before, "refused"
					switch {
					case !struck && err != nil:
						t.Fatalf("%s at %d: it failed without a fault: %v", f.name, n, err)
					case err == nil:
						mutation.proof(s)
						outcome = "done"
					case doubted:
						outcome = "unknown"
					case !unchanged:
						t.Fatalf("%s at %d: refused with %q, but something changed", f.name, n, err)
					}
					outcomes[outcome]++
					if mustHold(t, s.root, usersOwn); mutation.name != "landing" {
						mustHold(t, s.root, checkout)
					}
					for _, lock := range s.locks("index", "HEAD", "refs/heads/main") {
						_ = os.Remove(lock)
					}
					if s.client.grace = cancellationGrace; !unchanged || f.name == "the branch moves" {
						s = nil
					}
					if !struck {
						commands = n
					}
				}
			}
			if t.Log(outcomes); outcomes["unknown"] == 0 || commands == 0 {
				t.Errorf("the faults did not strike: %v", outcomes)
			}
		})
	}
}

// worthTrying leaves out the faults that cannot touch a mutation, since each case takes real time.
func worthTrying(mutation string, f fault) bool {
	switch f.name {
	case "the branch moves", "the disk fills":
		return mutation == "landing" || mutation == "patch" && f.name == "the disk fills"
	case "the index is locked", "refs are locked":
		return mutation == "landing" || mutation == "commit"
	}
	return true
}

func TestACancelledLandingMayFinish(t *testing.T) {
	useSteppedGit(t)
	s := newScene(t, committed)
	s.client.grace = time.Minute
	struck, err := s.strike((*change).step, fault{happen: func(s *scene) string { s.cancel(); return "" }}, 1)
	if !struck || err != nil {
		t.Fatalf("struck: %v, error: %v", struck, err)
	}
	s.mustBeCleanAt(s.root)
}
