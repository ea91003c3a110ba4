package gitops

import (
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"repoatlas/contracts/gen/gitv1"
	"repoatlas/shared/plugintest"
	"repoatlas/shared/redact"
)

func TestALandingIsRefusedUntilTheCheckoutIsReady(t *testing.T) {
	t.Parallel()
	root := plugintest.Repository(t, files{"a.txt": "one\n", "b.txt": "one\n"})
	plugintest.Write(t, root, files{".git/info/exclude": "precious\n"})
	c := newChange(t, root).of(modify("a.txt", "one", "two")+add("new/x", "x"), Target{"a.txt", Modify}, Target{"new/x", Add}).reach(committed)

	for _, obstacle := range [][3]string{
		{"untracked", "source-dirty", "untracked"}, {"new/x/precious", "ignored-file-in-the-way", "new/x/precious"},
		{".git/index.lock", "git-locked", "index.lock"}, {".git/HEAD.lock", "git-locked", "HEAD.lock"}, {".git/refs/heads/main.lock", "git-locked", "main.lock"},
		{".git/MERGE_HEAD", "source-busy", "merge"}, {".git/BISECT_LOG", "source-busy", "bisect"}, {".git/rebase-merge", "source-busy", "rebase"},
	} {
		plugintest.Write(t, root, files{obstacle[0]: "mine"})
		c.refuses(obstacle[1], obstacle[2])
		must(t, os.Remove(root+"/"+obstacle[0]))
	}
	plugintest.Write(t, root, files{"b.txt": "edited\n"})
	c.refuses("source-dirty", "b.txt")
	git(t, root, "commit", "-qam", "theirs")
	c.refuses("source-moved", "base")
	git(t, root, "reset", "-q", "--hard", "HEAD~")
	git(t, root, "switch", "-qc", "other")
	c.refuses("branch-changed", "other")
	git(t, root, "switch", "-q", "--detach")
	c.refuses("source-detached", "branch")
	git(t, root, "switch", "-q", "main")

	git(t, root, "update-index", "--assume-unchanged", "a.txt")
	plugintest.Write(t, root, files{"a.txt": "hidden from status\n"})
	c.refuses("git-failed", "a.txt")
	mustHold(t, root, files{"a.txt": "hidden from status\n"})
	git(t, root, "update-index", "--no-assume-unchanged", "a.txt")
	git(t, root, "checkout", ".")
	c.reach(released)
}

func TestAnEditedLFSFileIsDirty(t *testing.T) {
	t.Parallel()
	root := withLFSFile(t)
	c := newChange(t, root).reach(committed)
	plugintest.Write(t, root, files{"big.bin": "the next bytes\n"})
	c.refuses("source-dirty", "filter")
}

func TestAWorktreeThatWasTamperedWithIsNeitherCommittedNorRemoved(t *testing.T) {
	t.Parallel()
	write := func(path string) func(*testing.T, string) {
		return func(t *testing.T, dir string) { plugintest.Write(t, dir, files{path: "bad\n"}) }
	}
	for name, tamper := range map[string]func(t *testing.T, worktree string){
		"the target": write("a.txt"), "another file": write("b.txt"), "an untracked file": write("new"), "an ignored file": write("x.log"),
		"a mode": func(t *testing.T, dir string) { must(t, os.Chmod(dir+"/a.txt", 0o755)) },
		"the same size and time": func(t *testing.T, dir string) {
			info, err := os.Stat(dir + "/b.txt")
			must(t, err)
			write("b.txt")(t, dir)
			must(t, os.Chtimes(dir+"/b.txt", info.ModTime(), info.ModTime()))
		},
		"only staged": func(t *testing.T, dir string) { git(t, dir, "rm", "-q", "--cached", "b.txt") },
		"a commit":    func(t *testing.T, dir string) { git(t, dir, "commit", "-qam", "by hand") },
		"a branch":    func(t *testing.T, dir string) { git(t, dir, "switch", "-qc", "mine") },
		"replaced": func(t *testing.T, dir string) {
			common := git(t, dir, "rev-parse", "--git-common-dir")
			git(t, common, "worktree", "remove", "--force", dir)
			git(t, common, "worktree", "add", "-q", "--detach", dir)
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := newChange(t, plugintest.Repository(t, files{"a.txt": "one\n", "b.txt": "one\n", ".gitignore": "*.log\n"})).reach(applied)
			tamper(t, c.contents.Worktree.Path)
			code := map[bool]string{true: "worktree-not-owned", false: "worktree-changed"}[name == "replaced"]
			c.refuses(code, "")
			mustRefuse(t, c.client.RemoveWorktree(t.Context(), c.contents, true), code, "")
		})
	}
}

func TestAMissingIdentityIsFoundBeforeAnythingIsStaged(t *testing.T) {
	t.Parallel()
	root := plugintest.Repository(t, one)
	git(t, root, "config", "--unset", "user.email")
	c := newChange(t, root).reach(applied)
	c.refuses("identity-missing", "user.email")
	if status := git(t, c.contents.Worktree.Path, "status", "--porcelain"); status != " M a.txt" {
		t.Errorf("the status is %q", status)
	}
	identify(t, root)
	c.reach(landed)
	if commit := git(t, root, "log", "-1", "--format=%ae %B"); commit != "test@example.invalid Change\n\n# kept\n" {
		t.Errorf("the commit is %q", commit)
	}
}

func TestASecretInTheContextLandsUntouchedAndUnseen(t *testing.T) {
	t.Parallel()
	secret := "ghp" + "_" + strings.ToLower(rand.Text()) + rand.Text()[:10]
	line := "token: " + secret + "\n"
	root := plugintest.Repository(t, files{"a.txt": "one\n" + line + "x\nx\n" + line, ".env": "A=1\n"})
	c := newChange(t, root).of(modify("a.txt", "one", "two")+"@@ -3,2 +3 @@\n-x\n-x\n", Target{"a.txt", Modify}).reach(applied)
	if strings.Contains(c.patch.Text, secret) || len(c.patch.Limitations) != 1 {
		t.Errorf("got %+v", c.patch)
	}

	read, err := c.client.ReadFiles(t.Context(), c.patch.Tree, []string{"a.txt", "absent"})
	must(t, err)
	if file := read.ByPath["a.txt"]; read.Commit != "" || !file.Redacted || !strings.HasPrefix(file.Text, "two\ntoken: "+redact.Placeholder) || read.ByPath["absent"].Exists {
		t.Errorf("got %+v", read)
	}
	if read, err = c.client.ReadFiles(t.Context(), "HEAD", nil); err != nil || read.Commit != c.base.Revision {
		t.Errorf("got %+v, %v", read, err)
	}
	if read, err = c.client.ReadFiles(t.Context(), "HEAD", []string{".env"}); err != nil || read.ByPath[".env"] != (File{}) {
		t.Errorf("a sensitive file gave %+v, %v", read, err)
	}

	c.reach(landed)
	mustHold(t, root, files{"a.txt": "two\n" + line + line})
}

func TestChangedSince(t *testing.T) {
	t.Parallel()
	root := withLFSFile(t)
	client := newClient(t, root)
	if changed, err := client.ChangedSince(t.Context(), "HEAD"); err != nil || len(changed) != 0 {
		t.Fatalf("a touched LFS file gave %q, %v", changed, err)
	}

	root = plugintest.Repository(t, files{"outside": "", "p/touched": "", "p/edited": "", "p/gone": "", "p/committed": "", ".gitignore": "*.log\n"})
	plugintest.Write(t, root, files{"p/committed": "x"})
	git(t, root, "commit", "-qam", "second")
	plugintest.Write(t, root, files{"outside": "x", "p/edited": "x", "p/new/说明": "", "p/x.log": ""})
	must(t, os.Remove(root+"/p/gone"))
	touch(t, root+"/p/touched")
	client = newClient(t, root+"/p")
	if changed, err := client.ChangedSince(t.Context(), "HEAD~"); err != nil || !slices.Equal(changed, []string{"committed", "edited", "gone", "new/说明"}) {
		t.Errorf("got %q, %v", changed, err)
	}
	for _, revision := range []string{"absent", "--output=x", "", "HEAD:p", "HEAD~..HEAD"} {
		_, err := client.ChangedSince(t.Context(), revision)
		mustRefuse(t, err, "revision-unknown", "")
	}
}

func TestAncestryIsFoundInBothDirections(t *testing.T) {
	t.Parallel()
	root := plugintest.Repository(t, one)
	git(t, root, "commit", "-q", "--allow-empty", "-m", "second")
	c := newChange(t, root).reach(committed)
	expect := func(commit string, want gitv1.Ancestry, after ...string) {
		t.Helper()
		git(t, root, after...)
		if source, err := c.client.InspectSource(t.Context(), commit); err != nil || source.Ancestry != want {
			t.Errorf("after %q: got %+v, %v", after, source, err)
		}
	}
	commit := c.contents.Commit
	expect(commit, gitv1.Ancestry_ANCESTRY_SOURCE_BEHIND, "reset", "-q", "--hard", "HEAD~")
	expect(commit, gitv1.Ancestry_ANCESTRY_DIVERGED, "commit", "-q", "--allow-empty", "-m", "theirs")
	expect(commit, gitv1.Ancestry_ANCESTRY_SAME, "reset", "-q", "--hard", commit)
	expect(commit, gitv1.Ancestry_ANCESTRY_SOURCE_AHEAD, "commit", "-q", "--allow-empty", "-m", "later")
	expect(strings.Repeat("1", 40), gitv1.Ancestry_ANCESTRY_COMMIT_MISSING, "version")
}

func TestLeftoversAreListedOnceTheirSessionHasEnded(t *testing.T) {
	t.Setenv("XDG_STATE_HOME", t.TempDir()+"/it's here")
	t.Setenv("TMPDIR", t.TempDir())
	root := plugintest.Repository(t, one)
	c := newChange(t, root).reach(applied)
	if left := Leftovers(); len(left) != 0 {
		t.Fatalf("a live session's worktree is listed: %v", left)
	}
	c.client.Close()
	left := Leftovers()
	if len(left) != 1 || left[0].Path != c.contents.Worktree.Path {
		t.Fatalf("got %v", left)
	}
	must(t, exec.Command("sh", "-c", left[0].Command).Run())
	if left, listed := Leftovers(), git(t, root, "worktree", "list"); len(left) != 0 || strings.Contains(listed, "\n") {
		t.Errorf("after the command: %v, %s", left, listed)
	}
}

func TestAWorktreeIsPrivateAndOutsideARepositoryThatHoldsTheHomeFolder(t *testing.T) {
	root := plugintest.Repository(t, one)
	t.Setenv("HOME", root)
	t.Setenv("TMPDIR", t.TempDir())
	c := newChange(t, root).reach(isolated)
	info, err := os.Stat(c.client.folder.worktrees())
	if err != nil || info.Mode().Perm() != 0o700 || strings.HasPrefix(c.contents.Worktree.Path, root) || fmt.Sprint(filesIn(root)) != fmt.Sprint(one) {
		t.Errorf("the worktree is %s in %v: %v", c.contents.Worktree.Path, info, err)
	}
}
