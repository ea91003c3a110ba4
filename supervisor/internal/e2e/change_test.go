package e2e

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"repoatlas/contracts/capability"
	"repoatlas/shared/plugintest"
)

const changeRecipes = `
controlledActions:
  enabled: true
  recipes:
    - {id: has-two, command: grep, args: [two, a.ts]}
    - {id: writes, command: "true", sandboxMode: workspace-write}
`

func changeUser(t *testing.T) (u *user, root string) {
	root = plugintest.Repository(t, map[string]string{"a.ts": "// one\n", "b.ts": "import './a'\n", "b.test.ts": "import './b'\n"})
	return newUser(t, capability.Reader, capability.AST, capability.GitLifecycle, capability.Verifier).configure(changeRecipes), root
}

func changeDiff(to string) string {
	return "--- a/a.ts\n+++ b/a.ts\n@@ -1 +1 @@\n-// one\n+// " + to + "\n"
}

// A changeWalk follows each result's next, as an agent does.
type changeWalk struct {
	*host
	diff string
	next object
	last result
}

func (h *host) proposeChange(to string) *changeWalk {
	h.t.Helper()
	analysis := h.call("analyze", object{"start": "direct"}).mustSucceed()
	w := &changeWalk{host: h, diff: changeDiff(to)}
	w.take(object{
		"action": "prepare", "sessionId": analysis.str("report.sessionId"), "intent": "count on",
		"targets": []object{{"relativePath": "a.ts", "operation": "modify"}},
	}).mustSucceed()
	return w
}

func (w *changeWalk) take(arguments object) result {
	w.t.Helper()
	arguments = maps.Clone(arguments)
	switch arguments["action"] {
	case "prepare-patch":
		arguments["patchText"] = w.diff
	case "prepare-commit":
		arguments["commitMessage"] = "Count on"
	}
	w.last = w.call("change_proposal", arguments)
	if next, ok := w.last.get("next").(object); ok {
		w.next = next
	}
	return w.last
}

func (w *changeWalk) until(action string) *changeWalk {
	w.t.Helper()
	for w.next["action"] != action {
		w.take(w.next).mustSucceed()
	}
	return w
}

func (w *changeWalk) look(action string) result {
	w.t.Helper()
	return w.call("change_proposal", object{"action": action, "proposalId": w.last.str("proposal.proposalId")})
}

func mustShowChange(t *testing.T, root, line, status string) {
	t.Helper()
	content, _ := os.ReadFile(filepath.Join(root, "a.ts"))
	if got := plugintest.Git(t, root, "status", "--porcelain"); string(content) != "// "+line+"\n" || got != status {
		t.Fatalf("a.ts holds %q, and the status is %q", content, got)
	}
}

func TestAChangeLandsOnBothProtocolRevisions(t *testing.T) {
	t.Parallel()
	for _, revision := range []string{olderRevision, statelessRevision} {
		u, root := changeUser(t)
		w := u.serve(revision, "-C", root, "--goal", "count").proposeChange("two")
		if risks := fmt.Sprint(w.last.get("proposal.risks")); !strings.Contains(risks, "b.ts") || !strings.Contains(risks, "b.test.ts") {
			t.Errorf("the risks are %s", risks)
		}

		w.until("prepare-patch").diff = strings.Replace(w.diff, "one", "other", 1)
		if refused := w.take(w.next).mustRefuse("patch-does-not-fit"); !strings.Contains(refused.text, "a.ts, patch line 4") {
			t.Errorf("got %s", refused.text)
		}
		w.diff = changeDiff("two")
		export := maps.Clone(w.until("confirm-patch").next)
		export["action"] = "export-patch"
		if text := w.take(export).str("patchExport.patchText"); text != "diff --git a/a.ts b/a.ts\n"+w.diff {
			t.Errorf("exported %q", text)
		}
		writing := maps.Clone(w.until("verify-patch").next)
		writing["verificationRecipeId"] = "writes"
		if w.take(writing).str("verification.status") != "denied" || len(w.questions()) > 0 {
			t.Errorf("a writing recipe gave %s", w.last.text)
		}

		for _, gated := range []string{"verify-patch", "confirm-commit", "confirm-landing"} {
			w.until(gated).answerWith(func(string) bool { return false })
			w.take(w.next).mustRefuse("approval-declined")
			mustShowChange(t, root, "one", "")
			w.answerWith(func(string) bool { return true })
		}
		w.take(w.next).mustSucceed()
		mustShowChange(t, root, "two", "")
		head, question := plugintest.Git(t, root, "rev-parse", "HEAD"), w.questions()[5]
		for _, fact := range []string{"main", head, "a.ts", "has-two passed"} {
			if !strings.Contains(question, fact) {
				t.Errorf("%q is not in the question %q", fact, question)
			}
		}
		if w.last.str("landing.landedRevision") != head || w.last.str("landing.approvalAuditId") == "" || w.look("inspect-landing").str("landingAssessment.relation") != "already-landed" {
			t.Errorf("got %v", w.last.fields)
		}
		if w.take(w.next).str("status") != "released" || fmt.Sprint(w.look("history").get("total")) != "10" || len(w.questions()) != 6 {
			t.Errorf("%s: got %s after %d questions", revision, w.last.text, len(w.questions()))
		}
	}
}

func TestAFailedChangeIsDiscardedAndAnAbandonedOneIsListed(t *testing.T) {
	t.Parallel()
	u, root := changeUser(t)
	h := u.serve(statelessRevision, "-C", root, "--goal", "count")
	w := h.proposeChange("three").until("verify-patch")
	w.take(w.next).mustRefuse("verification-failed")
	w.look("release").mustRefuse("worktree-dirty")
	if w.look("inspect-release").str("releaseAssessment.relation") != "worktree-dirty" || w.take(w.next).str("operationStatus") != "released" {
		t.Fatalf("got %s", w.last.text)
	}

	left := h.proposeChange("two").until("verify-patch").last.str("proposal.worktree.path")
	_ = h.session.Close()
	if report := u.run("doctor", "-C", root).stdout; strings.Count(report, "worktree remove") != 1 || !strings.Contains(report, "git -C "+root+" worktree remove --force "+left) {
		t.Errorf("doctor says %s", report)
	}
	mustShowChange(t, root, "one", "")
}

func TestOfTwoProcessesThatLandAtOnceOneDoes(t *testing.T) {
	t.Parallel()
	u, root := changeUser(t)
	var walks []*changeWalk
	var asked, landing sync.WaitGroup
	for _, line := range []string{"two, first", "two, second"} {
		w := u.serve(statelessRevision, "-C", root, "--goal", "count").proposeChange(line).until("confirm-landing")
		asked.Add(1)
		w.answerWith(func(string) bool { asked.Done(); asked.Wait(); return true })
		walks = append(walks, w)
	}
	for _, w := range walks {
		landing.Go(func() { w.take(w.next) })
	}
	landing.Wait()

	winner, loser, line := walks[0].last, walks[1].last, "two, first"
	if loser.get("ok") == true {
		winner, loser, line = loser, winner, "two, second"
	}
	if winner.str("operationStatus") != "landing-completed" || loser.str("proposal.executionStatus.landing") != "landing-not-performed" {
		t.Errorf("got %s\nand %s", winner.text, loser.text)
	}
	mustShowChange(t, root, line, "")
}

// gitPluginOf finds the one git-lifecycle process that a server has started.
func gitPluginOf(t *testing.T, server int) int {
	stats, _ := filepath.Glob("/proc/[0-9]*/stat")
	for _, stat := range stats {
		text, _ := os.ReadFile(stat)
		if words := strings.Fields(string(text)); len(words) > 3 && strings.HasPrefix(words[1], "(repoatlas-git") && words[3] == strconv.Itoa(server) {
			pid, _ := strconv.Atoi(words[0])
			return pid
		}
	}
	t.Fatal("the plugin is not running")
	return 0
}

func TestALandingThatIsKilledHalfwayIsUnknownAndStaysSo(t *testing.T) {
	t.Parallel()
	u, root := changeUser(t)
	w := u.serve(olderRevision, "-C", root, "--goal", "count").proposeChange("two").until("confirm-landing")
	// Git stalls at a reflog that is a pipe: after it has written the files, before it has moved the branch.
	reflog := filepath.Join(root, ".git/logs/refs/heads/main")
	if _ = os.Remove(reflog); syscall.Mkfifo(reflog, 0o600) != nil {
		t.Fatal("no pipe")
	}
	var landing sync.WaitGroup
	landing.Go(func() { w.take(w.next) })
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(5 * time.Millisecond) {
		if _, err := os.Stat(filepath.Join(root, ".git/refs/heads/main.lock")); err == nil {
			break
		}
	}
	_ = syscall.Kill(gitPluginOf(t, w.server.Process.Pid), syscall.SIGKILL)
	landing.Wait()

	w.last.mustRefuse("outcome-unknown")
	w.look("release").mustRefuse("wrong-state")
	if inspected := w.look("inspect-landing"); inspected.str("landingAssessment.relation") != "source-dirty" || inspected.str("operationStatus") != "landing-creation-unknown" {
		t.Errorf("got %s", inspected.text)
	}
	if guidance := w.look("inspect-recovery"); guidance.get("guidance.manualReviewRequired") != true {
		t.Errorf("got %s", guidance.text)
	}
	mustShowChange(t, root, "two", "M  a.ts")
}
