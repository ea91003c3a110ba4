package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"repoatlas/contracts/capability"
	"repoatlas/shared/plugintest"
)

func proofUser(t *testing.T) *user {
	return newUser(t, capability.Reader, capability.GitLifecycle, capability.Verifier)
}

// rewritten returns a repository whose f.ts#f has one body at HEAD and another in the workspace.
func rewritten(t *testing.T, parameters, before, after string) string {
	source := func(body string) map[string]string {
		return map[string]string{"f.ts": "export function f(" + parameters + ") { " + body + " }\n"}
	}
	root := plugintest.Repository(t, source(before))
	plugintest.Write(t, root, source(after))
	return root
}

func TestProveAnswersWithItsExitStatus(t *testing.T) {
	t.Parallel()
	const clamp, wide = "if (x < 0) return 0; return x > hi ? hi : x", "--domain x=-128..127 --domain hi=0..255"
	u := proofUser(t)
	for _, c := range []struct {
		name, parameters, before, after, arguments string
		exit                                       int
		says                                       string
	}{
		{"equal", "x, hi", clamp, "return Math.max(0, Math.min(x, hi))", wide, 0, "f.ts#f is equal to HEAD on all 65,536 inputs"},
		{"the last input differs", "x, hi", clamp, "if (x === 127 && hi === 255) return 9; " + clamp, wide, 1,
			"input:     x=127, hi=255\n  base:      returns 127\n  candidate: returns 9"},
		{"output memory", "xs", "return [...xs].sort()", "return xs.sort()", "-d xs=[0..2;0..3]", 1,
			"xs=[1, 0]\n  base:      returns [0, 1] and leaves [1, 0]\n  candidate: returns [0, 1] and leaves [0, 1]"},
		{"memory is not watched", "xs", "return [...xs].sort()", "return xs.sort()", "-d xs=[0..2;0..3] --outputs=", 0, "on all 40 inputs"},
		{"the sign of zero", "x", "return 0 - x", "return -x", "-d x=-9..9", 1, "x=0\n  base:      returns 0\n  candidate: returns -0"},
		{"by position and default", "{ a }, b = 1, c = 2, ...d", "return a + b + c", "return c + b + a", "-d c=0..1 -d 1={a:0..2}", 0, "1={a:0..2} b=undefined c=0..1"},
		{"process", "x", "return x", "return process.pid && x", "-d x=0", 1, "unsupported (unknown-global)\n  reason:    the candidate reads process"},
		{"clock", "x", "return x", "return Date.now() && x", "-d x=0", 1, "unsupported (clock)"},
		{"randomness", "x", "return x", "Math.random(); return x", "-d x=0", 1, "unsupported (randomness)"},
		{"always throws", "x", "throw x", "throw +x", "-d x=0..3", 1, "unknown (always-throws)"},
		{"never ends", "x", "for (;;);", "while (true);", "-d x=0 --timeout 300ms", 1, "unknown (timed-out)"},
		{"grows without end", "x", "return x", "for (const a = [];;) a.push(new ArrayBuffer(1 << 24))", "-d x=0", 1, "unknown (memory-exhausted)"},
		{"one huge allocation", "x", "return x", "new ArrayBuffer(2 ** 40); return x", "-d x=0", 1, "memory"},
		{"a secret", "x", "return x", `const key = "gh` + "p_" + strings.Repeat("aB3dE6gH9", 4) + `"; return x`, "-d x=0", 1, "unsupported (redacted)"},
		{"past the cap", "x, hi", clamp, clamp, "-d x=0..256 -d hi=0..255", 2, "holds 65,792 inputs, and the cap is 65,536"},
		{"malformed", "x", clamp, clamp, "-d x=0...", 2, `the domain "x=0..." has "."`},
		{"no domain", "x, hi", clamp, clamp, "-d x=0", 2, "the parameter hi has no domain"},
		{"unknown parameter", "x", clamp, clamp, "-d y=0", 2, "no parameter y"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			root := rewritten(t, c.parameters, c.before, c.after)
			got := finish(t, u.command(append([]string{"prove", "-C", root, "f.ts#f"}, strings.Fields(c.arguments)...)...))
			if got.exit != c.exit || !strings.Contains(got.stdout+got.stderr, c.says) {
				t.Errorf("exit %d, want %d and %q:\n%s%s", got.exit, c.exit, c.says, got.stdout, got.stderr)
			}
		})
	}
}

func TestProveFollowsImportsAndKeepsNoSource(t *testing.T) {
	t.Parallel()
	u := proofUser(t)
	root := plugintest.Repository(t, map[string]string{
		"src/f.ts":         "import { twice } from './lib'\r\nimport './credentials'\r\nexport const f = (x: number) => twice(x)\r\n",
		"src/lib/index.ts": "export const twice = (n: number) => n * 2 /* telltale */",
	})
	plugintest.Write(t, root, map[string]string{
		"src/lib/index.ts": "export const twice = (n: number) => n << 1\nexport const fresh = () => 1", "new.ts": "export const f = () => 1",
	})
	for target, says := range map[string]string{
		"src/f.ts#g": "in the workspace: src/f.ts has no top-level function g", "src/lib/index.ts#fresh": "in the base", "new.ts#f": "there is no readable file new.ts",
		"src/f.ts": "PATH#FUNCTION", "../f.ts#f": "../f.ts",
	} {
		if got := u.run("prove", "-C", root, target); got.exit != 2 || !strings.Contains(got.stderr, says) {
			t.Errorf("%s: %+v", target, got)
		}
	}

	got := u.run("prove", "-C", root, "src/f.ts#f", "--domain", "x=0..3,0.75", "--json")
	printed := result{t: t}
	if err := json.Unmarshal([]byte(got.stdout), &printed.fields); err != nil || got.exit != 1 || printed.str("proof.counterexample.input") != "x=0.75" {
		t.Errorf("a change in a helper: %+v", got)
	}
	ledgers, _ := filepath.Glob(filepath.Join(u.home, ".local/state/repoatlas/*"))
	if stored, err := os.ReadFile(ledgers[0]); err != nil || len(ledgers) != 1 || strings.Contains(string(stored), "telltale") || strings.Contains(string(stored), "n * 2") {
		t.Errorf("the state folder holds %v, or source text", ledgers)
	}
}
