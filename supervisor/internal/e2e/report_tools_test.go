package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"repoatlas/shared/plugintest"
)

var directAnalysis = object{"start": "direct"}

func TestAnalyzeToolAsksAboutTheFirstGapAndReadsNothing(t *testing.T) {
	h := reportReader(t).serve(olderRevision, "-C", plugintest.Folder(t, reportedShop))
	goal := object{}
	for _, gap := range []struct {
		field  string
		answer any
	}{
		{"intent", "architecture"}, {"audience", "me"}, {"scope", []string{"src"}}, {"outputs", []string{"markdown"}}, {"success_criteria", []string{"x"}},
		{"confirmed", true},
	} {
		asked := h.call("analyze", object{"goal": goal}).mustSucceed()
		if asked.str("clarification.question.field") != gap.field || asked.str("clarification.question.safeDefault") == "" || asked.get("report") != nil {
			t.Fatalf("want a question about %s, got %v", gap.field, asked.fields)
		}
		goal[gap.field] = gap.answer
	}
	if incomplete := h.call("analyze", object{"start": "confirm"}); incomplete.get("clarification") == nil {
		t.Errorf("an empty goal was confirmed: %v", incomplete.fields)
	}
	h.call("export", object{"directory": "atlas"}).mustRefuse("no-analysis")

	done := h.call("analyze", object{"goal": goal, "start": "confirm"}).mustSucceed()
	if markdown := done.str("report.markdown"); !strings.Contains(markdown, "```mermaid") || !strings.Contains(markdown, "Only 1 path analysed: `src`") {
		t.Errorf("the goal was not followed:\n%s", markdown)
	}
	if outside := h.call("analyze", object{"goal": object{"scope": []string{"../x"}}, "start": "direct"}); outside.str("blocked.reason") == "" {
		t.Errorf("%v", outside.fields)
	}
}

func TestAnalyzeToolGivesASmallRepositoryWholeAndSeesManifestEdits(t *testing.T) {
	root := plugintest.Folder(t, reportedShop)
	h := reportReader(t).serve(statelessRevision, "-C", root)
	var a reportedAtlas
	first := h.call("analyze", directAnalysis).mustSucceed()
	first.into("report.atlas", &a)
	if a.checkCitations(t); len(a.Edges) != 6 || a.Totals.Edges != 6 || !strings.HasPrefix(first.text, "sessionId: "+a.SessionID) {
		t.Errorf("%v", first.fields)
	}
	for _, evidence := range a.Evidence {
		h.call("lookup", object{"evidenceId": evidence.EvidenceID}).mustSucceed()
	}

	for _, edit := range []struct{ file, text, want string }{
		{"package.json", `{"name": "shop", "main": "lib/start.js", "bin": "src/cart/cart.ts"}`, "[src/cart/cart.ts]"},
		{"src/start.ts", "import './cli'", "[src/start.ts src/cart/cart.ts]"},
		{"package.json", `{"name": "shop", "main": "src/cli.ts"}`, "[src/cli.ts]"},
	} {
		plugintest.Write(t, root, map[string]string{edit.file: edit.text})
		got := fmt.Sprint(h.call("analyze", directAnalysis).get("report.atlas.project.entries"))
		if got != edit.want {
			t.Errorf("after editing %s the entries are %s", edit.file, got)
		}
	}
}

func TestAnalyzeToolRepliesStaySmall(t *testing.T) {
	for name, folder := range map[string]string{"plain": "packages/", "long and wide": strings.Repeat(strings.Repeat("😀<\x01", 40)+"/", 4)} {
		manifest, _ := json.Marshal(object{"name": folder, "description": folder + folder, "main": "f0.ts"})
		files := map[string]string{"package.json": string(manifest)}
		for i := range 400 {
			home := fmt.Sprintf("%sp%d/", folder, i/20)
			files[home+"package.json"], files[home+"blob"] = string(manifest), "\x00\x00\x01"
			files[fmt.Sprintf("%sf%d.ts", home, i%20)] = fmt.Sprintf("import '../p0/f%d'\nexport function %s() {}\n", i%7, strings.Repeat("名", 200))
		}
		reply := reportReader(t).serve(olderRevision, "-C", plugintest.Folder(t, files)).call("analyze", directAnalysis).mustSucceed()
		if structured, text := asciiJSONSize(reply.fields), asciiJSONSize(reply.text); structured >= 24_000 || text >= 24_000 {
			t.Errorf("%s: %d and %d bytes", name, structured, text)
		}
		var a reportedAtlas
		reply.into("report.atlas", &a)
		if a.checkCitations(t); !strings.Contains(reply.text, "## Not covered") || a.Totals.Edges < 400 {
			t.Errorf("%s: the reply does not say what it left out: %s", name, reply.text)
		}
	}
}

func TestExportToolNeedsAnApprovalAndNoGoal(t *testing.T) {
	for _, revision := range []string{olderRevision, statelessRevision} {
		root := plugintest.Folder(t, reportedShop)
		h := reportReader(t).serve(revision, "-C", root)
		h.call("analyze", directAnalysis).mustSucceed()
		if refused := h.call("export", object{"directory": ".git"}).mustRefuse("export-folder-excluded"); h.questions() != nil || refused.str("auditId") == "" {
			t.Errorf("a hopeless export was asked about, or not audited: %v", refused.fields)
		}

		h.answerWith(func(string) bool { return false })
		declined := h.call("export", object{"directory": "atlas"}).mustRefuse("approval-declined")
		if _, err := os.Lstat(root + "/atlas"); err == nil || declined.get("allowed") != false {
			t.Errorf("a declined export went ahead: %v", declined.fields)
		}

		h.answerWith(func(question string) bool { return strings.Contains(question, "atlas/atlas.json") })
		done := h.call("export", object{"directory": "atlas"}).mustSucceed()
		entries, _ := os.ReadDir(root + "/atlas")
		if len(entries) != 3 || done.get("allowed") != true || fmt.Sprint(done.get("files")) != "[atlas/report.md atlas/graph.mmd atlas/atlas.json]" {
			t.Errorf("%d files after %v", len(entries), done.fields)
		}
	}
}
