package sandbox

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"repoatlas/shared/gitlocate"
)

func git(t testing.TB, dir, line string) string {
	t.Helper()
	command := exec.Command("git", strings.Fields("-c user.name=T -c user.email=t@example.invalid "+line)...)
	command.Dir, command.Env = dir, []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1"}
	output, err := command.Output()
	if err != nil {
		t.Fatalf("git %s: %v", line, err)
	}
	return string(output)
}

func indexed(t testing.TB, steps ...string) string {
	t.Helper()
	root := t.TempDir()
	for i := range 200 {
		path := filepath.Join(root, fmt.Sprintf("d%d/%s%d", i/70, strings.Repeat("n", i%2*150), i))
		if _ = os.Mkdir(filepath.Dir(path), 0o755); os.WriteFile(path, nil, 0o644) != nil {
			t.Fatal("cannot write", path)
		}
	}
	for _, step := range steps {
		git(t, root, step)
	}
	return root
}

func TestEveryFormOfIndexReadsAsGitReadsIt(t *testing.T) {
	for name, steps := range map[string][]string{
		"plain":     {"init", "add ."},
		"intent":    {"init", "add d0", "add -N d1"},
		"version 4": {"init", "add .", "update-index --index-version 4"},
		"SHA-256":   {"init --object-format=sha256", "add ."},
		"sparse":    {"init", "add .", "commit -m x", "sparse-checkout set --sparse-index d1"},
		"split": {"init", "config splitIndex.maxPercentChange 100", "add d0 d1", "update-index --split-index",
			"rm -r --cached d0 d1/100", "add d2", "update-index --chmod=+x d1/102"},
	} {
		t.Run(name, func(t *testing.T) {
			root := indexed(t, steps...)
			found := &gitlocate.Repository{GitDir: root + "/.git", CommonDir: root + "/.git"}
			entries, err := newRepository(found, found).tracked(found.GitDir)
			var got []string
			for _, entry := range entries {
				got = append(got, entry.path)
			}
			want := slices.DeleteFunc(strings.Fields(git(t, root, "ls-files --sparse")), func(path string) bool { return strings.HasSuffix(path, "/") })
			if slices.Sort(got); err != nil || !slices.Equal(got, want) {
				t.Errorf("got %d paths and %v, want %d", len(got), err, len(want))
			}
		})
	}
}

func FuzzParseIndex(f *testing.F) {
	for _, form := range []string{"--index-version 4", "--split-index"} {
		f.Add(readRegular(indexed(f, "init", "add d0/0 d0/2", "update-index "+form), ".git/index"))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		parsed, _ := parseIndex(data, 20)
		if parsed.merge(make([]indexEntry, 100)); len(parsed.entries) > len(data)+100 {
			t.Errorf("%d bytes gave %d entries", len(data), len(parsed.entries))
		}
	})
}
