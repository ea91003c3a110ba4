package gitops

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"repoatlas/shared/plugintest"
)

var one = files{"a.txt": "one\n"}

func identify(t *testing.T, root string) string {
	git(t, root, "config", "user.name", "Test")
	git(t, root, "config", "user.email", "test@example.invalid")
	return root
}

func cloneOf(t *testing.T, origin string, flags ...string) string {
	clone := plugintest.Folder(t, nil)
	git(t, origin, "config", "uploadpack.allowFilter", "true")
	git(t, clone, append(append([]string{"clone", "-q"}, flags...), "file://"+origin, ".")...)
	return identify(t, clone)
}

func touch(t *testing.T, path string) {
	must(t, os.Chtimes(path, time.Unix(1, 0), time.Unix(1, 0)))
}

// withLFSFile commits a pointer, and leaves its content in the checkout, as Git LFS would.
func withLFSFile(t *testing.T) string {
	const content = "the real bytes\n"
	pointer := fmt.Sprintf("version https://git-lfs.github.com/spec/v1\noid sha256:%x\nsize %d\n", sha256.Sum256([]byte(content)), len(content))
	root := plugintest.Repository(t, files{"a.txt": "one\n", ".gitattributes": "*.bin filter=lfs -text\n", "big.bin": pointer})
	git(t, root, "config", "filter.lfs.process", "git-lfs filter-process")
	git(t, root, "config", "filter.lfs.required", "true")
	plugintest.Write(t, root, files{"big.bin": content})
	return root
}

func withSubmodule(t *testing.T) string {
	root := plugintest.Repository(t, one)
	git(t, root, "-c", "protocol.file.allow=always", "submodule", "add", "-q", plugintest.Repository(t, one), "sub")
	git(t, root, "commit", "-qm", "submodule")
	return root
}

func TestChangesLandInEveryKindOfCheckout(t *testing.T) {
	t.Parallel()
	folders := files{"a.txt": "one\n", "in/b.txt": "one\n", "out/c.txt": "only here\n"}
	for name, workspace := range map[string]func(*testing.T) string{
		"subfolder": func(t *testing.T) string { return plugintest.Repository(t, files{"p q/a.txt": "one\n"}) + "/p q" },
		"linked": func(t *testing.T) string {
			root, linked := plugintest.Repository(t, one), plugintest.Folder(t, nil)
			git(t, root, "switch", "-qc", "other")
			git(t, root, "worktree", "add", "-q", linked, "main")
			return linked
		},
		"shallow": func(t *testing.T) string {
			origin := plugintest.Repository(t, one)
			git(t, origin, "commit", "-q", "--allow-empty", "-m", "second")
			return cloneOf(t, origin, "--depth=1")
		},
		"partial and sparse, with a sparse index": func(t *testing.T) string {
			root := cloneOf(t, plugintest.Repository(t, folders), "--filter=blob:none", "--sparse")
			git(t, root, "sparse-checkout", "set", "--sparse-index", "in")
			return root
		},
		"borrowed objects": func(t *testing.T) string {
			origin := plugintest.Repository(t, one)
			return cloneOf(t, origin, "--reference", origin)
		},
		"packed by maintenance": func(t *testing.T) string {
			root := plugintest.Repository(t, one)
			git(t, root, "maintenance", "run", "--task=loose-objects", "--task=pack-refs")
			git(t, root, "prune-packed")
			return root
		},
		"a submodule beside it": withSubmodule,
		"inside a submodule":    func(t *testing.T) string { return identify(t, withSubmodule(t)+"/sub") },
		"a touched LFS file":    withLFSFile,
		"CRLF committed against the attributes": func(t *testing.T) string {
			root := plugintest.Repository(t, files{"a.txt": "one\n", "run.bat": "echo\r\n"})
			plugintest.Write(t, root, files{".gitattributes": "*.bat text eol=crlf\n"})
			git(t, root, "add", ".gitattributes")
			git(t, root, "commit", "-qm", "attributes")
			touch(t, root+"/run.bat")
			return root
		},
		"unusual settings, one of them included": func(t *testing.T) string {
			root := plugintest.Repository(t, files{"a.txt": "one\n", "team.gitconfig": "[merge]\n\tff = false\n"})
			for _, setting := range strings.Fields(`include.path=../team.gitconfig commit.gpgSign=true merge.verifySignatures=true
				branch.main.mergeOptions=--squash core.sharedRepository=group core.splitIndex=true index.version=4 apply.whitespace=error
				i18n.commitEncoding=latin1 status.showUntrackedFiles=no status.branch=true status.showStash=true color.ui=always core.untrackedCache=true`) {
				key, value, _ := strings.Cut(setting, "=")
				git(t, root, "config", key, value)
			}
			return root
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := workspace(t)
			want := filesIn(dir)
			want["a.txt"] = "two\n"
			c := newChange(t, dir).reach(released)
			if found := filesIn(dir); fmt.Sprint(found) != fmt.Sprint(want) || git(t, dir, "rev-parse", "main") != c.contents.Commit {
				t.Errorf("the checkout holds %q, want %q", found, want)
			}
		})
	}
}

func TestAFileOutsideASparseCheckoutIsStillVerified(t *testing.T) {
	t.Parallel()
	origin := plugintest.Repository(t, files{"in/a.txt": "in\n", "out/a.txt": "one\n"})
	partial := cloneOf(t, origin, "--filter=blob:none", "--sparse")
	git(t, origin, "sparse-checkout", "set", "in")
	diff, target := modify("out/a.txt", "one", "two"), Target{"out/a.txt", Modify}

	c := newChange(t, origin).of(diff, target).reach(applied)
	mustHold(t, c.contents.Worktree.Path, files{"out/a.txt": "two\n"})
	if c.reach(released); git(t, origin, "show", "HEAD:out/a.txt") != "two" || len(filesIn(origin)) != 1 {
		t.Errorf("the checkout holds %q", filesIn(origin))
	}
	newChange(t, partial).of(diff, target).reach(isolated).refuses("object-missing", "out/a.txt")
	_, err := newClient(t, partial).ReadFiles(t.Context(), "HEAD", []string{"out/a.txt"})
	mustRefuse(t, err, "object-missing", "out/a.txt")
}

func TestLineEndsFollowGitsOwnConversions(t *testing.T) {
	t.Parallel()
	for name, configure := range map[string]func(root string){
		"autocrlf": func(root string) { git(t, root, "config", "core.autocrlf", "true") },
		"eol":      func(root string) { plugintest.Write(t, root, files{".git/info/attributes": "* text eol=crlf\n"}) },
	} {
		root := plugintest.Repository(t, one)
		configure(root)
		must(t, os.Remove(root+"/a.txt"))
		git(t, root, "checkout", ".")
		newChange(t, root).of(modify("a.txt", "one\r", "two\r")+add("b.txt", "new\r"), Target{"a.txt", Modify}, Target{"b.txt", Add}).reach(released)
		mustHold(t, root, files{"a.txt": "two\r\n", "b.txt": "new\r\n"})
		touch(t, root+"/b.txt")
		if stored := git(t, root, "show", "HEAD:a.txt", "HEAD:b.txt"); stored != "two\nnew" || git(t, root, "status", "--porcelain") != "" {
			t.Errorf("%s: Git stores %q", name, stored)
		}
	}
}

func TestUnsupportedRepositoriesAreRefusedByName(t *testing.T) {
	t.Parallel()
	fresh := func(flags ...string) string {
		root := plugintest.Folder(t, one)
		git(t, root, append([]string{"init", "-q"}, flags...)...)
		return identify(t, root)
	}
	newChange(t, fresh()).refuses("no-commit", "first commit")

	wide := fresh("--object-format=sha256")
	git(t, wide, "commit", "-q", "--allow-empty", "-m", "base")
	c := newChange(t, wide)
	c.refuses("sha256-unsupported", "SHA-256")
	if changed, err := c.client.ChangedSince(t.Context(), "HEAD"); err != nil || len(changed) != 1 {
		t.Errorf("ChangedSince gave %q, %v", changed, err)
	}

	reftable := plugintest.Repository(t, one)
	git(t, reftable, "config", "extensions.refStorage", "reftable")
	newChange(t, reftable).refuses("reftable-unsupported", "reftable")

	including := plugintest.Repository(t, one)
	git(t, including, "config", "include.path", filepath.Join(plugintest.Folder(t, files{"elsewhere": "[x]\n"}), "elsewhere"))
	newChange(t, including).refuses("git-configuration-unreadable", "includeIf")
}

func TestTargetsAreJudgedAgainstTheBase(t *testing.T) {
	t.Parallel()
	root := withSubmodule(t)
	plugintest.Write(t, root, files{".gitignore": "*.log\n", ".gitattributes": "*.bin filter=lfs\n", "dir/x": "", "src/build/x": "", "run.log": ""})
	must(t, os.Symlink("dir", root+"/link"))
	git(t, root, "add", "-A")
	git(t, root, "commit", "-qm", "more")
	cases := map[Target]string{
		{"a.txt", Modify}: "", {"dir/x", Delete}: "", {"new/file", Add}: "", {"src/build/x", Modify}: "",
		{".env", Add}: "sensitive", {"node_modules/x.js", Add}: "excluded", {"dist/x.js", Add}: "excluded", {"x/.GIT/config", Add}: "Git folder",
		{"x.log", Add}: "ignored", {"run.log", Modify}: "ignored", {"x.bin", Add}: "LFS", {"sub", Delete}: "submodule", {"sub/a.txt", Modify}: "submodule",
		{"link", Modify}: "link", {"link/y", Add}: "link", {"src", Modify}: "folder", {"a.txt/x", Add}: "is a file",
		{"a.txt", Add}: "already exists", {"absent", Delete}: "not committed", {"new\nline", Add}: "plain path",
	}
	var targets []Target
	for target := range cases {
		targets = append(targets, target)
	}
	base, err := newClient(t, root).CheckTargets(t.Context(), targets)
	must(t, err)
	for i, target := range targets {
		if got, want := base.Objections[i], cases[target]; !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("%v: got %q, want %q", target, got, want)
		}
	}
}
