package recipe_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"repoatlas/shared/plugintest"
	"repoatlas/shared/sandbox"
)

func TestChangesToTrackedFilesAreFound(t *testing.T) {
	root := plugintest.Repository(t, files{"a.txt": "one\n", "d/e/b.txt": "one\n", "d/c.txt": "one\n", "Cargo.toml": ""})
	plugintest.Write(t, root, files{"target/x": ""}) // so that every file is in the overlay already
	must(t, os.Symlink("a.txt", root+"/link"))
	plugintest.Git(t, root, "add", "link")
	plugintest.Git(t, root, "commit", "-qm", "link")
	worktree := patched(t, root, files{"d/added.txt": "new\n"})

	for lines, want := range map[string]string{
		"touch a.txt d/e/b.txt new; cp d/c.txt x; mv x d/c.txt; chmod 600 a.txt": "",
		"echo two > d/e/b.txt": "d/e/b.txt",
		"cp -p a.txt /tmp/t; echo two > a.txt; touch -r /tmp/t a.txt": "a.txt",
		"chmod +x a.txt":                       "a.txt",
		"rm d/c.txt":                           "d/c.txt",
		"rm -r d/e; mkdir d/e":                 "d/e/b.txt",
		"mv d/e other; ln -s ../other d/e":     "d/e/b.txt",
		"rm a.txt; mkfifo a.txt":               "a.txt",
		"ln -sf d/c.txt link":                  "link",
		"ln a.txt hard; echo two > hard":       "a.txt",
		"(sleep 0.1; echo two > a.txt) & wait": "a.txt",
	} {
		t.Run(lines, func(t *testing.T) {
			lists(t, script(t, root, lines).pass(t).GetChangedFiles(), want)
			lists(t, script(t, root, lines).on(worktree).pass(t).GetChangedFiles(), want)
		})
	}
	for _, editedAndPutBack := range []string{
		"echo two > d/c.txt; echo one > d/c.txt",
		"sed -i s/one/two/ d/c.txt; sed -i s/two/one/ d/c.txt",
		"cp d/c.txt /tmp/kept; echo two >> d/c.txt; mv /tmp/kept d/c.txt",
	} {
		lists(t, script(t, root, editedAndPutBack).on(worktree).pass(t).GetChangedFiles(), "d/c.txt")
	}
	lists(t, script(t, root, "touch a.txt; echo one > a.txt; touch a.txt").on(worktree).pass(t).GetChangedFiles(), "")
	lists(t, script(t, root, "echo x >> d/added.txt").on(worktree).pass(t).GetChangedFiles(), "d/added.txt")
	if content(worktree, "d/added.txt") != "new\n" || plugintest.Git(t, root, "status", "--short", "-uno") != "" {
		t.Error("a change got out of the overlay")
	}
}

func TestAWorktreeStandsAtTheCheckoutsPathWithItsDependencies(t *testing.T) {
	root := plugintest.Repository(t, files{"app/a.txt": "one", "lib/b.txt": "one", "app/package.json": "{}"})
	plugintest.Write(t, root, files{"node_modules/x": "root", "app/node_modules/x": "nested", "app/dist/x": "stale", "app/data/x": "granted",
		"Cargo.lock": "lock", "lib/_version.py": "version"})
	must(t, os.Symlink(root+"/lib", root+"/node_modules/lib"))

	r := script(t, root+"/app", `pwd; for f in a.txt ../node_modules/x node_modules/x ../node_modules/lib/b.txt data/x ../Cargo.lock ../lib/_version.py; do cat $f; echo; done
		test ! -e dist && echo x > node_modules/x && echo x > ../Cargo.lock && git status --short -uno`)
	r.ReadPaths = []string{"data"}
	r.on(patched(t, root, files{"app/a.txt": "two", "lib/b.txt": "patched"})).
		prints(t, root+"/app two root nested patched granted lock version M a.txt M ../lib/b.txt")
	if content(root, "app/node_modules/x") != "nested" {
		t.Error("a write reached the dependencies")
	}
}

func TestOnlyTheWorkspaceOfARepositoryIsWritable(t *testing.T) {
	root := plugintest.Repository(t, files{"app/a.txt": "one", "lib/b.txt": "one"})
	plugintest.Write(t, root, files{"notes.txt": "mine", "lib/draft/x": "mine", "app/.env": "x", "app/draft.txt": "draft"})
	r := script(t, root+"/app", `cat draft.txt .env ../notes.txt ../lib/draft/x; echo two | tee a.txt > ../lib/b.txt; git init -q .; chmod a-w .`)
	r.Writable = true
	response := r.prints(t, "draft")
	lists(t, response.GetHiddenFiles(), "app/.env")
	lists(t, response.GetDisabledGitFolders(), "app/.git")
	if content(root, "app/a.txt") != "two\n" || content(root, "lib/b.txt") != "one" || content(root, "notes.txt") != "mine" || content(root, "app/.git/HEAD") != "" {
		t.Error("the wrong writes outlived the run")
	}
}

func TestARepositoryOfDotFilesDoesNotShowTheHomeFolder(t *testing.T) {
	home := plugintest.Repository(t, files{".profile": "x"})
	plugintest.Write(t, home, files{"project/a.txt": "one"})
	t.Setenv("HOME", home)
	script(t, home+"/project", "cat a.txt ../.profile; true").prints(t, "one")
}

func TestHistoryCanBeReadWithoutItsConfiguration(t *testing.T) {
	root := plugintest.Repository(t, files{"a.txt": "one"})
	plugintest.Git(t, root, "tag", "v1.2.3")
	plugintest.Git(t, root, "remote", "add", "origin", "https://example.invalid/private")
	r := script(t, root, "git describe --tags; git remote; git tag more 2>/dev/null || echo read-only")
	r.prints(t, "v1.2.3 read-only")
	r.on(patched(t, root, nil)).prints(t, "v1.2.3 read-only")
}

func TestPointersAndEmptySubmodulesAreNamed(t *testing.T) {
	pointer := "version https://git-lfs.github.com/spec/v1\noid sha256:" + strings.Repeat("a", 64) + "\nsize 12345\n"
	root := plugintest.Repository(t, files{"model.bin": pointer, "text": strings.Repeat("x", len(pointer))})
	plugintest.Git(t, root, "update-index", "--add", "--cacheinfo", "160000,"+strings.Repeat("1", 40)+",third/party")
	plugintest.Git(t, root, "commit", "-qm", "submodule")
	response := script(t, root, "true").on(patched(t, root, nil)).pass(t)
	lists(t, response.GetLfsPointers(), "model.bin")
	lists(t, response.GetEmptySubmodules(), "third/party")
	lists(t, response.GetChangedFiles(), "")
}

func TestOnlyPatchedFilesLookNewToABuildCache(t *testing.T) {
	root := plugintest.Repository(t, files{"Cargo.toml": "", "same.rs": "one", "patched.rs": "one"})
	worktree := patched(t, root, files{"patched.rs": "two"})
	plugintest.Write(t, root, files{"target/built": ""})
	// The checkout was built after the patch was applied.
	for path, age := range map[string]time.Duration{root + "/same.rs": 3, root + "/patched.rs": 3, worktree + "/patched.rs": 2, root + "/target/built": 1} {
		must(t, os.Chtimes(path, time.Time{}, time.Now().Add(-age*time.Hour)))
	}
	script(t, root, "find . -name '*.rs' -newer target/built").on(worktree).prints(t, "./patched.rs")
}

func TestOddNamesAreMountedAsTheyAre(t *testing.T) {
	root := filepath.Join(plugintest.Folder(t, nil), `a,b:c\d [e]`)
	must(t, os.Rename(plugintest.Repository(t, files{"x,y:z/a\xff.txt": "one"}), root))
	plugintest.Write(t, root, files{"x,y:z/node_modules/dep": "dep"})
	response := script(t, root, "cat x*/node_modules/dep; rm x*/a*").on(patched(t, root, nil)).prints(t, "dep")
	lists(t, response.GetChangedFiles(), "x,y:z/a?.txt")
}

func TestAToolchainUnderAnotherHomeIsFoundThroughItsShim(t *testing.T) {
	owner := plugintest.Folder(t, files{".pyenv/libexec/pyenv": "", ".pyenv/versions/3/lib/data": "library", "diary": "private"})
	executable(t, owner, ".pyenv/versions/3/bin/tool", "cat "+owner+"/.pyenv/versions/3/lib/data "+owner+"/diary; true")
	executable(t, owner, ".pyenv/shims/tool", "exec "+owner+"/.pyenv/versions/3/bin/tool")
	t.Setenv("HOME", plugintest.Folder(t, nil))
	t.Setenv("PATH", owner+"/.pyenv/shims:"+os.Getenv("PATH"))
	trial{workspace: plugintest.Folder(t, nil), Spec: sandbox.Spec{Command: "tool"}}.prints(t, "library")
}

func TestAnotherUsersBuildCacheIsReplacedByScratch(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("only root can give a folder away")
	}
	cache, root := plugintest.Folder(t, files{"warm": "warm"}), plugintest.Repository(t, files{"d/a.txt": "one"})
	t.Setenv("GOCACHE", cache)
	r := script(t, root, `cat "$GOCACHE/warm"; touch "$GOCACHE/new" d/new`)
	r.prints(t, "warm")
	for _, dir := range []string{cache, root, root + "/d"} {
		must(t, os.Chown(dir, 4242, 4242))
	}
	r.prints(t, "")
}

func TestACargoHomeKeepsItsProgramsAndNotItsToken(t *testing.T) {
	cargo := plugintest.Folder(t, files{"credentials.toml": "token", "registry/crate": "crate", "config.toml": "registry.token = 'token'\n"})
	executable(t, cargo, "bin/tool", `cd "$CARGO_HOME"; cat credentials.toml config.toml registry/crate; touch .package-cache`)
	t.Setenv("CARGO_HOME", cargo)
	t.Setenv("PATH", cargo+"/bin:"+os.Getenv("PATH"))
	r := trial{workspace: plugintest.Folder(t, nil), Spec: sandbox.Spec{Command: "tool"}}
	r.prints(t, "crate")
	r.ReadPaths = []string{cargo}
	if got := r.run(t).GetStdout(); got != "crate" {
		t.Errorf("as a read path it gave %q", got)
	}
}
