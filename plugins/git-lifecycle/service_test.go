package main

import (
	"os"
	"syscall"
	"testing"
	"time"

	"repoatlas/contracts/capability"
	"repoatlas/contracts/gen/gitv1"
	"repoatlas/shared/confine"
	"repoatlas/shared/plugintest"
)

// A bench is a repository, and a commit that was made through the plugin alone and is ready to land.
type bench struct {
	*testing.T
	place   confine.Place
	landing *gitv1.LandRequest
}

func (b *bench) start(grant capability.Grant) gitv1.GitLifecycleServiceClient {
	return gitv1.NewGitLifecycleServiceClient(plugintest.Start(b, capability.GitLifecycle, grant, b.place).Conn)
}

func (b *bench) must(reply interface{ GetDoubt() string }, err error) {
	b.Helper()
	if err != nil || reply.GetDoubt() != "" {
		b.Fatalf("%v %s", err, reply.GetDoubt())
	}
}

func (b *bench) content() string {
	content, _ := os.ReadFile(b.place.Workspace + "/a.txt")
	return string(content)
}

func newBench(t *testing.T) *bench {
	t.Setenv("HOME", t.TempDir())
	root, ctx := plugintest.Repository(t, map[string]string{"a.txt": "one\n"}), t.Context()
	b := &bench{T: t, place: confine.Place{Workspace: root, Worktrees: plugintest.Folder(t, nil)}}
	worktree := &gitv1.Worktree{Name: "bench", Nonce: "nonce", BaseRevision: plugintest.Git(t, root, "rev-parse", "HEAD")}
	isolate := b.start(capability.Isolate)
	b.must(isolate.CreateWorktree(ctx, &gitv1.CreateWorktreeRequest{Worktree: worktree}))
	patch, err := b.start(capability.Inspect).PreparePatch(ctx, &gitv1.PreparePatchRequest{
		Worktree: worktree, Targets: []*gitv1.Target{{Path: "a.txt", Operation: gitv1.Operation_OPERATION_MODIFY}},
		Patch: []byte("--- a/a.txt\n+++ b/a.txt\n@@ -1 +1 @@\n-one\n+two\n"),
	})
	if err != nil {
		t.Fatal(err)
	}
	contents := &gitv1.Contents{Worktree: worktree, PatchedTree: patch.GetPatchedTree()}
	if _, err := isolate.ApplyPatch(ctx, &gitv1.ApplyPatchRequest{Contents: contents, CanonicalPatch: patch.GetCanonicalPatch()[:len(patch.GetCanonicalPatch())-2] + "\n"}); err == nil {
		t.Fatal("a patch that makes another tree was applied")
	}
	b.must(isolate.ApplyPatch(ctx, &gitv1.ApplyPatchRequest{Contents: contents, CanonicalPatch: patch.GetCanonicalPatch()}))
	made, err := isolate.CreateCommit(ctx, &gitv1.CreateCommitRequest{Contents: contents, Message: "Count on\n"})
	b.must(made, err)
	b.landing = &gitv1.LandRequest{Landing: &gitv1.Landing{
		BaseRevision: worktree.GetBaseRevision(), Commit: made.GetCommit(), Tree: patch.GetPatchedTree(), Branch: "main",
	}}
	return b
}

func TestOnlyTheLandGrantLands(t *testing.T) {
	b := newBench(t)
	rehearsing := *b
	rehearsing.place.Rehearsal = true
	for _, client := range []gitv1.GitLifecycleServiceClient{b.start(capability.Inspect), b.start(capability.Isolate), rehearsing.start(capability.Land)} {
		if _, err := client.Land(t.Context(), b.landing); err == nil || b.content() != "one\n" {
			t.Fatalf("got %v, and a.txt holds %q", err, b.content())
		}
	}
	if b.must(b.start(capability.Land).Land(t.Context(), b.landing)); b.content() != "two\n" {
		t.Errorf("a.txt holds %q", b.content())
	}
}

func TestALandingWaitsForAnotherProcessesLock(t *testing.T) {
	b := newBench(t)
	held, err := os.Open(b.place.Workspace + "/.git")
	if err != nil || syscall.Flock(int(held.Fd()), syscall.LOCK_EX) != nil {
		t.Fatal("the lock cannot be taken")
	}
	land, meanwhile := b.start(capability.Land), make(chan string, 1)
	time.AfterFunc(300*time.Millisecond, func() { meanwhile <- b.content(); _ = held.Close() })
	if b.must(land.Land(t.Context(), b.landing)); <-meanwhile != "one\n" || b.content() != "two\n" {
		t.Error("it landed through the lock, or not after it")
	}
}
