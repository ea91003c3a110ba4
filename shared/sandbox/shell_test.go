package sandbox

import (
	"strings"
	"testing"
)

func TestShellsAndTheirWrappersAreRefused(t *testing.T) {
	for want, lines := range map[bool][]string{
		true: {
			"sh -c x", "/bin/bash test.sh", "zsh-5.9", "ksh93", "PowerShell.exe", "env bash", "env -i A=1 /bin/sh", "env -Sbash",
			"env --split-string=sh", "timeout -s KILL 5 nice dash", "busybox sh", "xargs sh -c", "find . -exec sh ;", "sudo -i",
			"flock lock -c x", "su -c x", "nice watch x", "npx -c x", "npm exec --call=x", "env npx -c x", "uv run bash",
			"bundle exec sh", "/lib64/ld-linux-x86-64.so.2 /bin/sh", "env .venv/bin/xonsh",
		},
		false: {
			"make -C src", "pytest -c x.ini", "go test ./sh", "env CI=1 go test ./cmd", "timeout 60 pytest tests/sh", "./test.sh",
			"npm run watch", "npm test -- -c x.js", "npx jest -c x.js", "pnpm exec vitest -c x.ts", "uv run pytest -s",
			"/home/me/.pyenv/shims/python -m pytest", "shellcheck -s bash x", "sha256sum x", "cargo test bash",
		},
	} {
		for _, line := range lines {
			if words := strings.Fields(line); (RefuseShell(words[0], words[1:]) != nil) != want {
				t.Errorf("%s: refused is not %v", line, want)
			}
		}
	}
}
