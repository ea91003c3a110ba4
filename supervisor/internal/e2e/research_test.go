package e2e

import (
	"crypto/sha256"
	"database/sql"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	_ "modernc.org/sqlite"

	"repoatlas/contracts/capability"
	"repoatlas/shared/plugintest"
)

const researchSettings = `
research: {enabled: true, recordWith: node}
controlledActions:
  enabled: true
  recipes:
    - {id: node, command: node}
    - {id: passes, command: "true"}
`

func readReceiptSchema(t *testing.T) []byte {
	text, err := os.ReadFile(filepath.Join(plugintest.Root(t), "contracts/schemas/verification-result-v2.schema.json"))
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func checkReceipt(t *testing.T, receipt any) error {
	var schema jsonschema.Schema
	if err := json.Unmarshal(readReceiptSchema(t), &schema); err != nil {
		t.Fatal(err)
	}
	resolved, err := schema.Resolve(nil)
	if err != nil {
		t.Fatal(err)
	}
	return resolved.Validate(receipt)
}

func TestTheReceiptSchemaIsFrozen(t *testing.T) {
	if got := fmt.Sprintf("%x", sha256.Sum256(readReceiptSchema(t))); got != "8ec53bd84457675aad8a835287c2275928abc5ac3f3e0dc2bb7c2cd8e4ba2a76" {
		t.Errorf("its hash is now %s; a change needs a new version", got)
	}
}

// study calls the research tool, and holds every reply to its size and every receipt to the schema.
func (h *host) study(arguments object) result {
	h.t.Helper()
	reply := h.call("research", arguments)
	if encoded, _ := json.Marshal(reply.fields); max(len(encoded), len(reply.text)) >= 24_000 {
		h.t.Errorf("a reply takes %d bytes", len(encoded))
	}
	if receipt := reply.get("receipt"); receipt != nil {
		if err := checkReceipt(h.t, receipt); err != nil {
			h.t.Errorf("a receipt does not fit the schema: %v", err)
		}
	}
	return reply
}

// studyUntil sends each hint unchanged. It returns the last reply, whose hint is for the action, if any.
func (h *host) studyUntil(arguments object, action string) result {
	h.t.Helper()
	for {
		reply := h.study(arguments).mustSucceed()
		if arguments, _ = reply.get("next").(object); arguments == nil || arguments["action"] == action {
			return reply
		}
	}
}

func (r result) expectStatuses(want string) result {
	r.t.Helper()
	var rows []struct{ Status string }
	if r.into("obligations", &rows); strings.NewReplacer("{", "", "}", "", "-in-scope", "").Replace(fmt.Sprint(rows)) != "["+want+"]" {
		r.t.Fatalf("want %s:\n%s", want, r.text)
	}
	return r
}

func (r result) reference() object { return object{"id": r.str("id"), "sha256": r.str("sha256")} }

func (h *host) programOf(domain string) object {
	return h.studyUntil(object{"action": "declare-contract", "path": "f.ts", "function": "f", "domains": []string{domain}}, "function-check").reference()
}

func needRecipes(t *testing.T, u *user, root string) {
	if _, err := exec.LookPath("node"); err != nil {
		t.Skip("recording needs Node.js")
	}
	if doctor := u.run("doctor", "-C", root); strings.Contains(doctor.stdout, "verifier, recipe grant") {
		t.Skip("recipes cannot be confined here:\n" + doctor.stdout)
	}
}

func TestResearchIsOfferedOnlyWhenEnabled(t *testing.T) {
	t.Parallel()
	u := proofUser(t)
	for tool, err := range u.serve(olderRevision, "-C", t.TempDir()).session.Tools(t.Context(), nil) {
		if err != nil || tool.Name == "repo_atlas_research" {
			t.Fatalf("%v, %v", tool, err)
		}
	}
}

func TestModelAndNativeObligationsCloseSeparately(t *testing.T) {
	t.Parallel()
	u, root := proofUser(t).configure(researchSettings), rewritten(t, "x", "return x % 256", "return Number(BigInt(x) & 255n)")
	needRecipes(t, u, root)
	h := u.serve(statelessRevision, "-C", root, "--goal", "prove")
	record := object{"action": "record", "program_ref": h.programOf("x=0..255"), "inputs": []any{0, []any{1}, "18446744073709551615n"}}
	u.serve(olderRevision, "-C", root).study(record).mustRefuse("goal-not-armed")
	h.answerWith(func(string) bool { return false })
	h.study(record).mustRefuse("approval-declined")
	h.answerWith(func(string) bool { return true })
	recording := h.study(record).mustSucceed()
	if !strings.Contains(recording.text, "(18446744073709551615n) returns 255") || !strings.Contains(h.questions()[1], "f.ts#f from the workspace natively on 3 inputs") {
		t.Fatalf("%s\n%s", recording.text, h.questions())
	}

	ready := h.studyUntil(recording.get("next").(object), "research-verify")
	look := object{"action": "research-get"}
	for _, want := range []string{"closed open open blocked", "closed closed open open", "closed closed closed open", "closed closed closed closed"} {
		ready = h.study(ready.get("next").(object)).mustSucceed()
		h.study(look).expectStatuses(want)
	}
	if covered := fmt.Sprintf("%v %v", ready.get("receipt.scope.domain.inputs"), ready.get("receipt.outcome.coverage.checked")); covered != "[x=0 x=1] 2" || len(h.questions()) != 2 {
		t.Errorf("the native scope is %s, after %d questions", covered, len(h.questions()))
	}
	for field, value := range (object{"result": "fail", "coverageRef": object{}, "schemaVersion": 1.0, "extra": true, "cleanup": object{"kind": "worker-exit", "confirmed": false}}) {
		forged := maps.Clone(ready.get("receipt").(object))
		if forged[field] = value; checkReceipt(t, forged) == nil {
			t.Errorf("the schema allows a pass with %s %v", field, value)
		}
	}

	ledgers, _ := filepath.Glob(filepath.Join(u.home, ".local/state/repoatlas/ledger-*"))
	db, _ := sql.Open("sqlite", ledgers[0])
	defer db.Close()
	if _, err := db.Exec("DROP TRIGGER no_update_reports; UPDATE reports SET body = CAST(replace(CAST(body AS TEXT), 'returns 1', 'returns 2') AS BLOB) WHERE id LIKE 'recording-%'"); err != nil {
		t.Fatal(err)
	}
	h.study(look).expectStatuses("closed open closed blocked")
}

func TestARecordingOfOtherSourceNeverBinds(t *testing.T) {
	t.Parallel()
	u, root := proofUser(t).configure(researchSettings), rewritten(t, "x", "return x", "return +x")
	needRecipes(t, u, root)
	h := u.serve(olderRevision, "-C", root, "--goal", "prove")
	recording := h.study(object{"action": "record", "program_ref": h.programOf("x=0..3"), "inputs": []any{"0..3"}}).mustSucceed()
	plugintest.Write(t, root, map[string]string{"f.ts": "export function f(x) { return x * 1 }"})
	h.studyUntil(object{"action": "function-check", "program_ref": h.programOf("x=0..3"), "recording_refs": []any{recording.reference()}}, "").
		expectStatuses("closed contested closed blocked")

	whole := h.study(object{"action": "prove", "path": "f.ts", "function": "f", "domains": []string{"x=0..3"}, "inputs": []any{"2..9"}}).mustSucceed()
	if whole.str("proof.result") != "pass" || fmt.Sprint(whole.get("proof.nativeCases")) != "2" {
		t.Errorf("prove with inputs: %s", whole.text)
	}
}

func TestAPassGoesStaleAndItsReceiptStays(t *testing.T) {
	t.Parallel()
	u, root := proofUser(t).configure(researchSettings), rewritten(t, "x", "return x * 2", "return x + x")
	installed := map[string]string{}
	for _, name := range []string{"repoatlas", "repoatlas-confine", "repoatlas-reader", "repoatlas-git-lifecycle", "repoatlas-verifier"} {
		binary, _ := os.ReadFile(filepath.Join(filepath.Dir(u.program), name))
		installed[name] = string(binary)
	}
	bin := plugintest.Folder(t, nil)
	install := func(name, binary string) {
		// Written by another process, so that no child of this one can hold it open while it is executed.
		command := exec.Command("install", "-m", "755", "/dev/stdin", filepath.Join(bin, name))
		command.Stdin = strings.NewReader(binary)
		if got := finish(t, command); got.exit != 0 {
			t.Fatal(got.stderr)
		}
	}
	for name, binary := range installed {
		install(name, binary)
	}
	u.program = filepath.Join(bin, "repoatlas")

	h := u.serve(olderRevision, "-C", root)
	prove := object{"action": "prove", "path": "f.ts", "function": "f", "domains": []string{"x=0..3"}}
	proved := h.study(prove).expectStatuses("closed closed")
	read := object{"action": "research-verification", "receipt_id": proved.str("proof.receiptId")}
	original := fmt.Sprint(h.study(read).get("receipt"))
	expect := func(h *host, validity, statuses string) {
		t.Helper()
		h.study(object{"action": "research-get", "researchId": proved.str("researchId")}).expectStatuses(statuses)
		if now := h.study(read); now.str("validity") != validity || fmt.Sprint(now.get("receipt")) != original {
			t.Errorf("want the same receipt, %s: %s", validity, now.text)
		}
	}
	source, _ := os.ReadFile(filepath.Join(root, "f.ts"))
	plugintest.Write(t, root, map[string]string{"f.ts": "export function f(x) { return x + 1 }"})
	expect(h, "stale", "stale stale")
	plugintest.Write(t, root, map[string]string{"f.ts": string(source), "unrelated.ts": ""})
	expect(h, "current", "closed closed")

	install("repoatlas-verifier", installed["repoatlas-verifier"]+"swapped")
	expect(h, "stale", "stale stale")
	h.study(prove).mustRefuse("verifier-swapped")
	restarted := u.serve(olderRevision, "-C", root)
	expect(restarted, "stale", "stale stale")
	restarted.study(prove).expectStatuses("closed closed")
}

func TestALandingRestsOnResearch(t *testing.T) {
	t.Parallel()
	const before, after = "export const f = (x) => x * 2", "export const f = (x) => x << 1"
	root := plugintest.Repository(t, map[string]string{"f.ts": before + "\n"})
	u := newUser(t, capability.Reader, capability.AST, capability.GitLifecycle, capability.Verifier).configure(researchSettings)
	needRecipes(t, u, root)
	h := u.serve(statelessRevision, "-C", root, "--goal", "land")
	next := object{
		"action": "prepare", "sessionId": h.call("analyze", object{"start": "direct"}).str("report.sessionId"), "intent": "shift",
		"targets": []object{{"relativePath": "f.ts", "operation": "modify"}},
	}
	for next["action"] != "prepare-landing" {
		maps.Copy(next, map[any]object{
			"prepare-patch":  {"patchText": "--- a/f.ts\n+++ b/f.ts\n@@ -1 +1 @@\n-" + before + "\n+" + after + "\n"},
			"verify-patch":   {"verificationRecipeId": "passes"},
			"prepare-commit": {"commitMessage": "Shift"},
		}[next["action"]])
		next = h.call("change_proposal", next).mustSucceed().get("next").(object)
	}
	prove := func(domain string) string {
		return h.study(object{"action": "prove", "path": "f.ts", "function": "f", "domains": []string{domain}, "proposalId": next["proposalId"]}).mustSucceed().str("researchId")
	}
	next["researchId"] = prove("x=0..9,0.5")
	h.call("change_proposal", next).mustRefuse("research-not-closed")
	next["researchId"] = prove("x=0..9")
	h.call("change_proposal", h.call("change_proposal", next).mustSucceed().get("next").(object)).mustSucceed()

	question := h.questions()[len(h.questions())-1]
	if slices.ContainsFunc([]string{"COUNTEREXAMPLE on x=0.5: returns 1, against returns 0", "closed-in-scope: f.ts#f equals its base in the model on 10 inputs (x=0..9)"},
		func(want string) bool { return !strings.Contains(question, want) }) || !strings.Contains(plugintest.Git(t, root, "show", "HEAD:f.ts"), after) {
		t.Errorf("the landing asked:\n%s", question)
	}
}
