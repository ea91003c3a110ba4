package main

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// released has the tag v1.2.0 one commit below the tip of main.
func released(t *testing.T) *project {
	p := newProject(t, nil)
	p.git("tag", "-am", "release", "v1.2.0")
	p.commit(files{"later.txt": "x"})
	return p
}

func TestAShallowCloneIsReadyWithAWarning(t *testing.T) {
	origin := newProject(t, nil)
	origin.commit(files{"a": "1"})
	mustMention(t, origin.clone("--depth=1").expect(), "git fetch --tags")
}

func TestADetachedHeadAtTheTipIsReady(t *testing.T) {
	p := newProject(t, nil).clone()
	p.git("switch", "-q", "--detach")
	if report := p.expect(); report.Branch != "" {
		t.Errorf("branch = %q", report.Branch)
	}
}

func TestACheckoutOfTheReleaseTagIsReady(t *testing.T) {
	p := released(t).clone()
	p.expect("candidate-tag-already-created")
	p.git("switch", "-q", "--detach", "v1.2.0")
	mustMention(t, p.expect(), "origin/main contains the tag v1.2.0")
}

func TestACheckedOutTagMustFitTheVersionAndTheBranch(t *testing.T) {
	p := newProject(t, nil)
	p.git("switch", "-q", "--detach")
	p.commit(files{"a": "1"})
	p.git("tag", "v1.3.0")
	mustMention(t, p.expect("origin-main-drift", "candidate-version-mismatch"), "HEAD is the tag v1.3.0")
}

func TestTheRemediesForAShallowTagCheckoutWork(t *testing.T) {
	origin := released(t)
	origin.commit(files{"latest.txt": "x"})
	p := origin.clone("--depth=1", "--branch=v1.2.0")
	mustMention(t, p.expect("origin-main-unavailable"), "git remote set-branches origin '*'")
	p.git("remote", "set-branches", "origin", "*")
	p.git("fetch", "-q", "--depth=1", "origin")
	mustMention(t, p.expect("origin-main-unavailable"), "git fetch --unshallow origin")
	p.git("fetch", "-q", "--unshallow", "origin")
	p.expect()
}

func TestTheDefaultBranchNeedNotBeMain(t *testing.T) {
	origin := newProject(t, nil)
	origin.git("switch", "-qc", "stable")
	origin.commit(files{"a": "1"})
	p := origin.clone()
	mustMention(t, p.expect(), "origin/stable")

	p.git("remote", "set-head", "origin", "--delete")
	p.git("update-ref", "-d", "refs/remotes/origin/main")
	p.expect("origin-main-unavailable")
	p.write(files{policyFile: "branch: stable", ".git/info/exclude": policyFile})
	p.expect()
}

func TestASparseCheckoutIsJudgedByTheWholeTree(t *testing.T) {
	p := newProject(t, files{policyFile: "documents: {notice: docs/NOTICE}", "docs/NOTICE": "text", "src/a": "1", "openspec/changes/one/x": "1"}).clone()
	p.git("sparse-checkout", "set", "src")
	if _, err := os.Stat(filepath.Join(p.dir, "docs")); err == nil {
		t.Fatal("the checkout is not sparse")
	}
	p.expect("active-openspec-change")
}

func TestLinkedWorktreesAndBorrowedObjectsAreRead(t *testing.T) {
	origin := released(t)
	origin.git("repack", "-adq")
	p := origin.clone("--reference", origin.dir)
	linked := filepath.Join(t.TempDir(), "linked")
	p.git("worktree", "add", "-q", "--detach", linked, "v1.2.0")
	p.at(linked).expect()
}

func TestAncestryIsReadThroughDeltasAndLargeOffsets(t *testing.T) {
	p := released(t)
	for i := range 8 {
		p.git("commit", "-q", "--allow-empty", "-m", fmt.Sprint(strings.Repeat("a long message that packs as a delta\n", 50), i))
	}
	p.pushed()
	p.git("repack", "-adfq")
	packs, _ := filepath.Glob(filepath.Join(p.dir, ".git/objects/pack/*.pack"))
	p.git("index-pack", "--index-version=2,64", "-o", "new.idx", packs[0])
	if err := os.Rename(filepath.Join(p.dir, "new.idx"), strings.TrimSuffix(packs[0], "pack")+"idx"); err != nil {
		t.Fatal(err)
	}
	p.write(files{"new.rev": gone})
	p.git("switch", "-q", "--detach", "v1.2.0")
	p.expect()
}

func TestACheckoutOfAnotherUserIsRead(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("only root can give files to another user")
	}
	p := newProject(t, nil)
	const nobody = 65534
	if err := filepath.WalkDir(p.dir, func(path string, _ fs.DirEntry, _ error) error { return os.Lchown(path, nobody, nobody) }); err != nil {
		t.Skip("this root cannot change owners:", err)
	}
	p.expect()
}
