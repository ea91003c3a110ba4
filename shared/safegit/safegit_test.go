package safegit_test

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"reflect"
	"strings"
	"testing"
	"time"

	"repoatlas/shared/confine"
	"repoatlas/shared/gitlocate"
	"repoatlas/shared/plugintest"
	"repoatlas/shared/safegit"
)

type files = map[string]string

var git = plugintest.Git

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// open is not confined, so whatever stays unrun does so by safegit's doing alone.
func open(t *testing.T, root string) *safegit.Git {
	t.Helper()
	program, err := exec.LookPath("git")
	must(t, err)
	repository, err := gitlocate.Find(root)
	must(t, err)
	opened, err := safegit.Open(t.Context(), confine.Granted{Repository: repository, Git: program, Operator: gitlocate.Operator{Home: t.TempDir()}})
	must(t, err)
	return opened
}

func touch(t *testing.T, path string) { must(t, os.Chtimes(path, time.Unix(1, 0), time.Unix(1, 0))) }

func TestNothingInARepositoryIsRun(t *testing.T) {
	tree := files{".gitattributes": "a filter=x=y\n", "a": "one\n"}
	root, marker := plugintest.Repository(t, tree), t.TempDir()+"/ran"
	git(t, root, "-c", "protocol.file.allow=always", "submodule", "add", "-q", plugintest.Repository(t, tree), "sub")
	git(t, root, "config", "-f", ".gitmodules", "submodule.sub.ignore", "none")
	git(t, root, "commit", "-qam", "submodule")
	git(t, root, "switch", "-qc", "ahead")
	plugintest.Write(t, root, files{"a": "two\n"})
	git(t, root, "commit", "-qam", "ahead")
	git(t, root, "switch", "-q", "main")

	mark := func(what string) string { return fmt.Sprintf("echo %s >>%s; cat", what, marker) }
	for _, hook := range strings.Fields("post-merge post-index-change reference-transaction pre-auto-gc") {
		plugintest.Write(t, root, files{".git/hooks/" + hook: "#!/bin/sh\n" + mark(hook)})
		must(t, os.Chmod(root+"/.git/hooks/"+hook, 0o755))
	}
	git(t, root, "config", "include.path", "included")
	for _, key := range strings.Fields("filter.x=y.clean filter.x=y.smudge core.fsmonitor hook.own.command") {
		git(t, root, "config", "-f", ".git/included", key, mark(key))
	}
	for key, value := range (files{"filter.x=y.required": "true", "hook.own.event": "post-merge", "submodule.recurse": "true", "branch.main.mergeOptions": "--squash"}) {
		git(t, root, "config", key, value)
	}
	plugintest.Write(t, root, files{".git/modules/sub/info/attributes": "a filter=inner\n"})
	git(t, root+"/sub", "config", "filter.inner.clean", mark("submodule"))
	touch(t, root+"/a")
	touch(t, root+"/sub/a")
	t.Setenv("GIT_INDEX_FILE", marker)

	safe := open(t, root)
	if changes, err := safe.Status(t.Context()); err != nil || len(changes) > 0 {
		t.Errorf("got %v, %v", changes, err)
	}
	_, err := safe.Run(t.Context(), "merge", "--ff-only", "ahead")
	must(t, err)
	if ran, err := os.ReadFile(marker); err == nil || git(t, root, "rev-parse", "HEAD") != git(t, root, "rev-parse", "ahead") {
		t.Errorf("it did not fast-forward, or ran %q", ran)
	}
}

func TestAPartialCloneFetchesNothing(t *testing.T) {
	origin, clone := plugintest.Repository(t, files{"far/a": "one\n"}), plugintest.Folder(t, nil)
	git(t, origin, "config", "uploadpack.allowFilter", "true")
	git(t, clone, "clone", "-q", "--filter=blob:none", "--sparse", "file://"+origin, ".")
	git(t, clone, "config", "protocol.file.allow", "always")
	if output, err := open(t, clone).Run(t.Context(), "cat-file", "blob", "HEAD:far/a"); err == nil {
		t.Errorf("it fetched %q", output)
	}
}

func TestStatusWritesNothingAndKnowsLFSFiles(t *testing.T) {
	pointer := fmt.Sprintf("version https://git-lfs.github.com/spec/v1\noid sha256:%x\nsize 5\n", sha256.Sum256([]byte("bytes")))
	for _, format := range []string{"sha1", "sha256"} {
		root := plugintest.Folder(t, files{"same.bin": pointer, "other.bin": pointer, "a b": "", "staged": "", "touched": ""})
		git(t, root, "init", "-q", "--object-format="+format)
		git(t, root, "add", "-A")
		git(t, root, "-c", "user.name=T", "-c", "user.email=t@example.invalid", "commit", "-qm", "base")
		plugintest.Write(t, root, files{"same.bin": "bytes", "other.bin": "BYTES", "a b": "x", "staged": "x", "new\nline": ""})
		git(t, root, "add", "staged")
		touch(t, root+"/touched")
		index, _ := os.ReadFile(root + "/.git/index")

		changes, err := open(t, root).Status(t.Context())
		must(t, err)
		want := []safegit.Change{{Path: "a b", Unstaged: true}, {Path: "other.bin", Unstaged: true}, {Path: "staged", Staged: true}, {Path: "new\nline", Untracked: true}}
		if after, _ := os.ReadFile(root + "/.git/index"); !reflect.DeepEqual(changes, want) || string(after) != string(index) {
			t.Errorf("%s: got %+v, or the index was written", format, changes)
		}
	}
}
