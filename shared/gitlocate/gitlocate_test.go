package gitlocate_test

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"syscall"
	"testing"

	"repoatlas/shared/gitlocate"
	"repoatlas/shared/plugintest"
	"repoatlas/shared/refusal"
)

type files = map[string]string

var git = plugintest.Git

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestFindAgreesWithGit(t *testing.T) {
	root := plugintest.Repository(t, files{"pkg/a": ""})
	linked, borrower := plugintest.Folder(t, nil), plugintest.Folder(t, nil)
	git(t, root, "worktree", "add", "-q", "--detach", linked)
	git(t, borrower, "clone", "-q", "--shared", root, ".")
	for _, name := range []string{"sub", "sparse"} {
		git(t, root, "-c", "protocol.file.allow=always", "submodule", "add", "-q", borrower, name)
	}
	git(t, root+"/sparse", "sparse-checkout", "set", "pkg")

	for _, workspace := range []string{root, root + "/pkg", linked + "/pkg", root + "/sub", root + "/sparse", borrower} {
		ask := func(what string) string { return git(t, workspace, "rev-parse", "--path-format=absolute", what) }
		want := gitlocate.Repository{Root: ask("--show-toplevel"), GitDir: ask("--git-dir"), CommonDir: ask("--git-common-dir")}
		found, err := gitlocate.Find(workspace)
		must(t, err)
		if workspace == borrower {
			want.Alternates = []string{root + "/.git/objects"}
		} else {
			want.Alternates = found.Alternates
		}
		if !reflect.DeepEqual(*found, want) {
			t.Errorf("%s: got %+v, want %+v", workspace, *found, want)
		}
	}
}

func TestARepositoryCannotChooseItsOwnGrant(t *testing.T) {
	other := plugintest.Repository(t, nil)
	git(t, other, "worktree", "add", "-q", "--detach", plugintest.Folder(t, nil)+"/theirs")
	for name, plant := range map[string]func(root string) string{
		"a .git file": func(root string) string {
			plugintest.Write(t, root, files{".git": "gitdir: " + other + "/.git\n"})
			return root
		},
		"another checkout's record": func(root string) string {
			plugintest.Write(t, root, files{".git": "gitdir: " + other + "/.git/worktrees/theirs\n"})
			return root
		},
		"a link": func(root string) string { must(t, os.Symlink(other+"/.git", root+"/.git")); return root },
		"a pipe": func(root string) string { must(t, syscall.Mkfifo(root+"/.git", 0o600)); return root },
		"commondir": func(root string) string {
			plugintest.Write(t, root, files{".git/HEAD": "", ".git/commondir": other + "/.git"})
			return root
		},
		"commondir in a checkout called worktrees": func(root string) string {
			plugintest.Write(t, root, files{"objects/x": "", "worktrees/.git/HEAD": "", "worktrees/.git/commondir": "../.."})
			return root + "/worktrees"
		},
		"a linked object store": func(root string) string {
			plugintest.Write(t, root, files{".git/HEAD": ""})
			must(t, os.Symlink(other+"/.git/objects", root+"/.git/objects"))
			return root
		},
		"a HEAD that would block": func(root string) string {
			plugintest.Write(t, root, files{".git/objects/x": ""})
			must(t, syscall.Mkfifo(root+"/.git/HEAD", 0o600))
			return root
		},
	} {
		if found, err := gitlocate.Find(plant(plugintest.Folder(t, nil))); err == nil || refusal.From(err).Code != "git-folder-untrusted" {
			t.Errorf("%s: got %+v, %v", name, found, err)
		}
	}

	root := plugintest.Repository(t, nil)
	plugintest.Write(t, root, files{".git/objects/info/alternates": other + "\n/\n../objects\n"})
	if found, err := gitlocate.Find(root); err != nil || len(found.Alternates) > 0 {
		t.Errorf("alternates that are no object stores: got %+v, %v", found, err)
	}
}

func TestIgnoreFilesLeaveOutLinks(t *testing.T) {
	root := plugintest.Repository(t, files{".gitignore": "", "a/b/c/x": "", "a/b/.gitignore": "", ".git/info/exclude": ""})
	must(t, os.Symlink("../.git/config", root+"/a/.gitignore"))
	found, err := gitlocate.Find(root + "/a/b/c")
	must(t, err)
	want := []string{root + "/.git/info/exclude", root + "/.gitignore", root + "/a/b/.gitignore"}
	if got := found.IgnoreFiles(root + "/a/b/c"); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestIncludesAreFollowedPastOddSyntax(t *testing.T) {
	home := plugintest.Folder(t, files{
		".gitconfig": "\ufeff[alias]\r\n\todd = !echo \\t \"[x]\" \\\n\t\t[include] path = never\n[branch.main]\n\trebase\n" +
			"[include] path = ~/one ; a comment\n[IncludeIf \"gitdir:~/a]b/\"]\n\tPath = \"conf/with #sign\"\n[include]\n\tpath = absent\n",
		"one":             "[include]\npath = .gitconfig\n[core]\nexcludesFile = ~/ignored\n",
		"conf/with #sign": "[include]\npath = beside\n",
		"conf/beside":     "", "ignored": "", "never": "",
	})
	found := gitlocate.Operator{Home: home}.GitConfig()
	var got []string
	for _, file := range found.Files {
		if gitlocate.Within(home, file) {
			got = append(got, file[len(home)+1:])
		}
	}
	if want := []string{".gitconfig", "one", "conf/with #sign", "conf/beside", "ignored"}; !slices.Equal(got, want) || found.ExcludesFile != home+"/ignored" {
		t.Errorf("got %q and %q, want %q", got, found.ExcludesFile, want)
	}
}

func TestAProgramNeverComesFromTheRepository(t *testing.T) {
	root, system, linking := plugintest.Folder(t, nil), plugintest.Folder(t, nil), plugintest.Folder(t, nil)
	for _, dir := range []string{root, system} {
		must(t, os.WriteFile(filepath.Join(dir, "git"), nil, 0o755))
	}
	must(t, os.Symlink(root+"/git", linking+"/git"))
	t.Chdir(root)
	operator := gitlocate.Operator{Path: ".::" + root + ":" + linking + ":" + system}
	if found, _ := operator.LookPath("git", root); found != system+"/git" {
		t.Errorf("got %q", found)
	}
}
