package e2e

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"repoatlas/contracts/capability"
	"repoatlas/shared/plugintest"
)

func TestPreflightGivesOneAnswerAloneOnTheCommandLineAndOverMCP(t *testing.T) {
	u := newUser(t, capability.ReleasePreflight)
	root := plugintest.Repository(t, map[string]string{
		"package.json": `{"version": "1.0.0"}`, "README.md": "Demo", "LICENSE": "Terms", "CHANGELOG.md": "## 1.0.0\n- First.\n",
	})
	standalone := *u
	standalone.program = filepath.Join(filepath.Dir(u.program), capability.ReleasePreflight.Binary())

	var want outcome
	for _, format := range []string{"text", "github", "json"} {
		alone := standalone.command("--format", format)
		alone.Dir = root
		want = finish(t, alone)
		if got := u.run("preflight", "-C", root, "--format", format); got != want || got.exit != 1 || !strings.Contains(got.stdout, "origin-main-unavailable") {
			t.Errorf("supervised: %+v\nalone: %+v", got, want)
		}
	}

	fields := object{"ok": true}
	if err := json.Unmarshal([]byte(want.stdout), &fields); err != nil {
		t.Fatal(err)
	}
	h := u.serve(olderRevision, "-C", root)
	if got := h.call("release_preflight", object{}).fields; fmt.Sprint(got) != fmt.Sprint(fields) {
		t.Errorf("over MCP: %v\nalone: %v", got, fields)
	}
	if got := h.call("release_preflight", object{"path": "/"}); got.get("ok") != false {
		t.Errorf("an argument was accepted: %s", got.text)
	}

	plugintest.Git(t, root, "update-ref", "refs/remotes/origin/main", "HEAD")
	if got := u.run("preflight", "-C", root); got.exit != 0 {
		t.Errorf("%+v", got)
	}

	plugintest.Write(t, root, map[string]string{".release-preflight.yaml": "\nbranch: [main]\n"})
	h.call("release_preflight", object{}).mustRefuse("policy-invalid")
	if got := u.run("preflight", "-C", root); got.exit != 2 || !strings.Contains(got.stderr, "line 2") {
		t.Errorf("%+v", got)
	}
}
