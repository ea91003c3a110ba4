package patch

import (
	"errors"
	"flag"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"repoatlas/shared/refusal"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // the command line is parsed later, and wins
	_ = flag.Set("rapid.checks", "500")
	m.Run()
}

var canonicalHeader = regexp.MustCompile(`^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@\n$`)

// replay applies one file's canonical hunks with no leniency at all, and shares no code with the package.
func replay(t testing.TB, before, diff string) string {
	t.Helper()
	old := slices.Collect(strings.Lines(before))
	var made []string
	next, oldLeft, newLeft := 0, 0, 0
	lines := slices.Collect(strings.Lines(diff))
	for i := slices.IndexFunc(lines, canonicalHeader.MatchString); i >= 0 && i < len(lines); i++ {
		if numbers := canonicalHeader.FindStringSubmatch(lines[i]); numbers != nil && oldLeft == 0 && newLeft == 0 {
			oldLeft, newLeft = numberOr1(numbers[2]), numberOr1(numbers[4])
			start := numberOr1(numbers[1]) - min(oldLeft, 1)
			made, next = append(made, old[next:start]...), start
			if numberOr1(numbers[3])-min(newLeft, 1) != len(made) {
				t.Fatalf("%q has the wrong new offset in %q", lines[i], diff)
			}
			continue
		}
		sign, text := lines[i][0], lines[i][1:]
		if i+1 < len(lines) && lines[i+1][0] == '\\' {
			text, i = strings.TrimSuffix(text, "\n"), i+1
		}
		if sign != '+' {
			if old[next] != text {
				t.Fatalf("%q is not line %d in %q", text, next+1, diff)
			}
			next, oldLeft = next+1, oldLeft-1
		}
		if sign != '-' {
			made, newLeft = append(made, text), newLeft-1
		}
	}
	if oldLeft != 0 || newLeft != 0 {
		t.Fatalf("wrong counts in %q", diff)
	}
	return strings.Join(append(made, old[next:]...), "")
}

// checkCanonical is the package's promise: what is shown is what is made.
func checkCanonical(t testing.TB, before string, result *Result) {
	t.Helper()
	if !utf8.ValidString(result.Canonical) || len(result.Canonical) > MaxBytes {
		t.Fatalf("the canonical patch is not bounded UTF-8: %q", result.Canonical)
	}
	parts := strings.Split("\n"+result.Canonical, "\ndiff --git ")[1:]
	for i, file := range result.Files {
		original, _ := baseOf(before).Load(file.Path)
		if made := replay(t, original.Content, strings.TrimSuffix(parts[i], "\n")+"\n"); made != file.Content {
			t.Fatalf("the canonical patch %q makes %q, not %q", result.Canonical, made, file.Content)
		}
	}
}

func FuzzPrepare(f *testing.F) {
	for _, seed := range [][2]string{
		{"a\nb\nc\n", header + "@@ -1,3 +1,3 @@\n a\n-b\n+1\n c\n"},
		{"a\r\n\r\nb", header + "@@ -7,2 +9 @@ x\n a\n\n-b\n+1\n+2\n"},
		{bom + "a\nb\n", "--- f.txt\n+++ f.txt\n@@ @@\n+1\n a\n@@ -2 +2 @@\n-b\n+2\n\\ No newline at end of file\n"},
		{bom, header + "@@ -0,0 +1 @@\n+1\n"},
		{"\xff\na\n", header + "@@ -2 +2 @@\n-a\n+\n\\ x\n"},
		{"", "diff --git a/new.txt b/new.txt\nnew file mode 100755\n--- a/gone.txt\n+++ /dev/null\n@@ -1,2 +0,0 @@\n-x\n-y\n"},
		{"", "--- /dev/null\n+++ \"b/new.txt\"\n@@ -0,0 +1 @@\n+1\n--- a/gone.txt\n+++ /dev/null\n@@ -1,3 +0,0 @@\n-x\n-y\n```"},
		{"", "diff --git \n--- \n+++ \n@@"},
	} {
		f.Add(seed[0], seed[1])
	}
	f.Fuzz(func(t *testing.T, before, diff string) {
		_, _ = Touched(diff, "")
		result, err := Prepare(diff, baseOf(before))
		if err == nil {
			checkCanonical(t, before, result)
		} else if refused, ok := errors.AsType[*refusal.Error](err); !ok || !strings.Contains(refused.Reason, "patch line ") {
			t.Fatalf("the error names no line: %v", err)
		}
	})
}

// A diff with every flaw that is repaired still makes the intended file, in the file's own form.
func TestDamagedDiffsMakeTheIntendedFile(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		var before, after []string
		diff := rapid.SampledFrom([]string{header, "--- a/f.txt\n+++ b/f.txt\n"}).Draw(r, "header")
		for i := range rapid.IntRange(1, 5).Draw(r, "hunks") {
			diff += rapid.StringMatching(`@@ -[1-9][0-9]?,[0-9] \+[0-9],[0-9] @@|@@ @@`).Draw(r, "numbers") + fmt.Sprintf("\n line %d\n", i)
			before, after = append(before, fmt.Sprint("line ", i)), append(after, fmt.Sprint("line ", i))
			for _, line := range rapid.SliceOfN(rapid.SampledFrom([]string{"", " ", " x", "-x", "-", "+x", "+", "+y  ", "- "}), 0, 6).Draw(r, "body") {
				diff += line + "\n"
				if !strings.HasPrefix(line, "+") {
					before = append(before, line[min(1, len(line)):])
				}
				if !strings.HasPrefix(line, "-") {
					after = append(after, line[min(1, len(line)):])
				}
			}
			diff += "-old\n+new\n"
			before, after = append(before, "old"), append(after, "new")
		}
		mark, ending := rapid.SampledFrom([]string{"", bom}).Draw(r, "BOM"), rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(r, "ending")
		final := rapid.SampledFrom([]string{"", ending}).Draw(r, "final")
		form := func(lines []string) string { return mark + strings.Join(lines, ending) + final }

		result, err := Prepare(diff, baseOf(form(before)))
		if err != nil {
			r.Fatal(err)
		}
		if got := result.Files[0].Content; got != form(after) {
			r.Fatalf("made %q, want %q", got, form(after))
		}
		checkCanonical(t, form(before), result)
	})
}
