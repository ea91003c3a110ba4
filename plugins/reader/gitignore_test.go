package main

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"repoatlas/contracts/capability"
	"repoatlas/shared/plugintest"
)

// expectAsGit compares a scan of dir with the files that the real Git does not ignore there.
func expectAsGit(t *testing.T, dir string) {
	t.Helper()
	unseen := scanFolder(t, dir).files
	for path := range strings.SplitSeq(plugintest.Git(t, dir, "ls-files", "-z", "--others", "--exclude-standard"), "\x00") {
		if unseen[path] == nil && path != "" {
			t.Errorf("%q is ignored, but not by Git", path)
		}
		delete(unseen, path)
	}
	expectEqual(t, "files that only Git ignores", slices.Sorted(maps.Keys(unseen)), nil)
}

func checkout(t *testing.T, files map[string]string) string {
	t.Helper()
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CONFIG_HOME", "")
	root := plugintest.Repository(t, nil)
	plugintest.Write(t, root, files)
	return root
}

func TestIgnoreRulesAreGits(t *testing.T) {
	tree := []string{"a", "ab", "b/a", "b/b/a", "b/b/b/ab", "ba/b", "A", "a ", "#a", "!a", "*", "]", "-", "a.b/é", "1"}
	ruleSets := []string{
		"a", "/a", "b/", "a/", "b/a", "**/a", "b/**", "b/**/", "b/**/a", "**/b/**/ab", "***/a", "a**", "/*\n!/b", "*\n!*/\n!a",
		"b\n!b/a", "b/*\n!b/a", "a  ", `a\ `, `a\  `, "#a", `\#a`, `\!a`, `\*`, "\ufeffa\r\nab\r\n", "[]]", "[!a]", "[^a-z]", "[a-]",
		"[[:upper:][:digit:]]", "[[:nothing:]]", "[a", `a\`, "?", "??", "b?a", "b[/]a", `b\/a`, `**\/a`, "b//a", "/", "!", "a\x00b", " a", "[b-a]",
	}
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"a", "b", "b", "/", "/", "*", "/**/", "?", "[ab]", "[!b]", "[", "]", "-", `\`, " ", "\n", "\n!"}
	for range 150 {
		var rules strings.Builder
		for range 1 + random.IntN(7) {
			rules.WriteString(pieces[random.IntN(len(pieces))])
		}
		// Versions of Git disagree about a double star that follows other bytes of a name.
		if !strings.Contains(strings.ReplaceAll(rules.String(), "/**/", "/"), "**") {
			ruleSets = append(ruleSets, rules.String())
		}
	}
	files := map[string]string{}
	for i, rules := range ruleSets {
		files[fmt.Sprintf("%d/.gitignore", i)] = rules
		for _, path := range tree {
			files[fmt.Sprintf("%d/%s", i, path)] = ""
		}
	}
	expectAsGit(t, checkout(t, files))
}

func TestIgnoreFilesAboveTheWorkspaceApply(t *testing.T) {
	root := checkout(t, merged(filled("", "p/q/a.log", "p/q/keep.log", "p/q/local", "p/q/mine", "p/q/r/local", "p/q/r/b.log", "out/x.ts"),
		map[string]string{
			".git/info/exclude": "mine\nkeep.log\n", ".gitignore": "*.log\n/out\n", "p/.gitignore": "!keep.log\n/q/local\n", "p/q/r/.gitignore": "!b.log",
		}))
	expectAsGit(t, root)
	expectAsGit(t, filepath.Join(root, "p/q"))
	// An ignored folder that is itself the workspace was asked for.
	scanFolder(t, filepath.Join(root, "out")).expectFiles(t, filled("", "x.ts"))
}

func TestATrackedManifestIsNotIgnored(t *testing.T) {
	root := checkout(t, merged(filled("", "a/package.json", "package.json", "b/a/package.json"), map[string]string{".gitignore": "package.json\n"}))
	plugintest.Git(t, root, "add", "--force", "a/package.json")
	scanFolder(t, root).expectFiles(t, filled("", ".gitignore", "a/package.json"))
}

func TestMalformedRulesAreReportedAndRulesCanBeTurnedOff(t *testing.T) {
	client := start(t, capability.Read, checkout(t, map[string]string{".gitignore": "[a\nb\n", "b": ""}))
	got := scanWith(t, client, standard())
	got.expectOmissions(t, map[string]int64{"git-ignored": 1, "ignore-rule-not-understood": 1})
	for _, omission := range got.summary.GetOmissions() {
		if omission.GetIncomplete() == (omission.GetCause() == "git-ignored") {
			t.Errorf("got %v", omission)
		}
	}
	request := standard()
	request.Policy.RespectGitIgnore = false
	scanWith(t, client, request).expectFiles(t, filled("", ".gitignore", "b"))
}
