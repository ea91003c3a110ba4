package gitops

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"repoatlas/shared/plugintest"
)

// Some of these can be only a file or a folder at one time.
var awkwardPaths = []string{"a.txt", "a/a.txt", "b/a.txt", "d", "d/e/f.go", "d.x", "with space.md", "说明.md", `q"uote`, "-dash", ":colon", "[x]*"}

var awkwardLines = []string{"", " ", "x", "x", "y", "\tz  ", "-- a/a.txt", "++ b/a.txt", "@@ -1 +1 @@", "diff --git a/x b/x", `\ No newline at end of file`, "- ", "é世", "\r", "\ufeffx", "```"}

func drawLine(r *rapid.T) string {
	return rapid.SampledFrom(awkwardLines).Draw(r, "line") + rapid.SampledFrom([]string{"\n", "\n", "\n", "\r\n"}).Draw(r, "ending")
}

// drawEdit keeps most of content, so that a diff has context and several hunks.
func drawEdit(r *rapid.T, content string) string {
	lines := slices.Collect(strings.Lines(content))
	for range rapid.IntRange(0, 4).Draw(r, "edits") {
		at := rapid.IntRange(0, len(lines)).Draw(r, "at")
		end := min(len(lines), at+rapid.IntRange(0, 2).Draw(r, "removed"))
		lines = slices.Replace(lines, at, end, rapid.SliceOfN(rapid.Custom(drawLine), 0, 12).Draw(r, "added")...)
	}
	if edited := strings.Join(lines, ""); rapid.IntRange(0, 3).Draw(r, "open") > 0 {
		return edited
	}
	return strings.TrimSuffix(strings.Join(lines, ""), "\n")
}

func drawTree(r *rapid.T, from files) files {
	tree := files{}
	for _, path := range awkwardPaths {
		if _, blocked := tree["d"]; rapid.IntRange(0, 3).Draw(r, "has "+path) > 0 && (!blocked || path != "d/e/f.go") {
			tree[path] = drawEdit(r, from[path])
		}
	}
	return tree
}

func TestTheLandedTreeIsTheOneThatGitApplyMakes(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(r *rapid.T) {
		before := drawTree(r, nil)
		after := drawTree(r, before)
		if maps.Equal(before, after) {
			r.Skip("no edit")
		}
		root := plugintest.Repository(t, before)
		git(t, root, "rm", "-rq", "--ignore-unmatch", ".")
		plugintest.Write(t, root, after)
		git(t, root, "add", "-A")
		diff := git(t, root, "diff", "--cached", "--no-renames") + "\n"
		git(t, root, "reset", "-q", "--hard")

		c := newChange(t, root)
		targets, err := c.client.DiscoverTargets(t.Context(), diff)
		for c.of(diff, targets...); err == nil && c.done < landed; {
			err = c.step(t.Context())
		}
		if err != nil {
			r.Fatalf("%v\n%s", err, diff)
		}
		landedTree, landedFiles := git(t, root, "rev-parse", "HEAD^{tree}"), filesIn(root)

		file := filepath.Join(t.TempDir(), "own.diff")
		must(t, os.WriteFile(file, []byte(diff), 0o600))
		git(t, root, "read-tree", "HEAD~")
		git(t, root, "apply", "--cached", file)
		if want := git(t, root, "write-tree"); landedTree != want || !maps.Equal(landedFiles, after) || len(c.patch.Repairs) > 0 {
			r.Fatalf("landed %s, want %s; repairs: %q\n%s", landedTree, want, c.patch.Repairs, diff)
		}
	})
}
