package patch

import (
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"testing"

	"repoatlas/shared/redact"
	"repoatlas/shared/refusal"
)

const header = "diff --git a/f.txt b/f.txt\n--- a/f.txt\n+++ b/f.txt\n"

// baseOf lets a patch modify f.txt, add new.txt and delete gone.txt.
func baseOf(content string) Base {
	return Base{
		Targets: map[string]Operation{"f.txt": Modify, "new.txt": Add, "gone.txt": Delete},
		Prefix:  "pkg/",
		Load: func(path string) (Original, error) {
			return Original{Content: map[string]string{"f.txt": content, "gone.txt": "x\ny\n"}[path]}, nil
		},
	}
}

func secretLine() string {
	return `token = "ghp` + "_" + strings.ToLower(rand.Text()) + rand.Text()[:10] + `"`
}

func TestImperfectDiffsAreRepaired(t *testing.T) {
	for _, c := range []struct{ name, before, diff, after, repair string }{
		{"exact", "a\nb\n", header + "@@ -1,2 +1,2 @@\n a\n-b\n+c  \n", "a\nc  \n", ""},
		{"counts too low", "a\nb\n", header + "@@ -1 +1 @@\n-a\n+1\n+2\n b\n", "1\n2\nb\n", "counts"},
		{"counts too high", "a\nb\n", header + "@@ -1,9 +1,9 @@\n-a\n+1\n", "1\nb\n", "counts"},
		{"no numbers", "a\nb\n", header + "@@ @@\n-b\n+1\n", "a\n1\n", "only place"},
		{"wrong offset", "a\nb\nc\n", header + "@@ -70 +70 @@\n-b\n+1\n", "a\n1\nc\n", "only place"},
		{"the stated place wins", "a\na\n", header + "@@ -2 +2 @@\n-a\n+1\n", "a\n1\n", ""},
		{"hunks are found in the original", "a\nb\n", header + "@@ -1 +1 @@\n-a\n+b\n@@ -9 +9 @@\n-b\n+c\n", "b\nc\n", "only place"},
		{"hunks out of order, sharing context", "a\nb\nc\n", header + "@@ -2,2 +2,2 @@\n b\n-c\n+3\n@@ -1,2 +1,2 @@\n-a\n+1\n b\n", "1\nb\n3\n", ""},
		{"no git line", "a\n", "--- a/f.txt\t2020-01-01\n+++ b/f.txt\t2020-01-02\n@@ -1 +1 @@\n-a\n+1\n", "1\n", "diff --git"},
		{"against a backup", "a\n", "--- f.txt.orig\t2020-01-01\n+++ f.txt\t2020-01-02\n@@ -1 +1 @@\n-a\n+1\n", "1\n", "diff --git"},
		{"no sides", "a\n", "--- f.txt\n+++ f.txt\n@@ -1 +1 @@\n-a\n+1\n", "1\n", "diff --git"},
		{"paths from the repository's root", "a\n", strings.ReplaceAll(header, "f.txt", "pkg/f.txt") + "@@ -1 +1 @@\n-a\n+1\n", "1\n", ""},
		{"no file mode", "", "--- /dev/null\n+++ b/new.txt\n@@ -0,0 +1 @@\n+1\n", "1\n", "file mode"},
		{"blank context", "a\n\nb\n", header + "@@ -1,3 +1,3 @@\n a\n\n-b\n+1\n", "a\n\n1\n", "blank line"},
		{"blank context and wrong counts", "a\n\nb\n", header + "@@ -1 +1 @@\n a\n\n-b\n+1\n\n\n", "a\n\n1\n", "blank line"},
		{"in a code fence", "a\n", "```diff\n" + header + "@@ -1 +1 @@\n-a\n+1\n```\n", "1\n", "before the first"},
		{"from format-patch", "a\n", "Subject: x\n---\n f.txt | 2\n\n" + header + "@@ -1 +1 @@\n-a\n+1\n-- \n2.39.5\n\n", "1\n", "before the first"},
		{"lines that look like a header", "-- a/x\n\n\n\n\nz\n", header + "@@ -1 +1 @@\n--- a/x\n+++ b/x\n@@ -6 +6 @@\n-z\n+y\n", "++ b/x\n\n\n\n\ny\n", ""},
		{"LF for a CRLF file", "a\r\nb\r\n", header + "@@ -1,2 +1,3 @@\n a\n-b\n+1\n+2\n", "a\r\n1\r\n2\r\n", "line ends"},
		{"LF inserted in a CRLF file", "a\r\n", header + "@@ -1,0 +2 @@\n+1\n", "a\r\n1\r\n", "line ends"},
		{"LF for a mixed file", "a\nb\r\nc\r\n", header + "@@ -1,3 +1,4 @@\n a\n+1\n b\n-c\n+2\n", "a\n1\nb\r\n2\r\n", "line ends"},
		{"CRLF for an LF file", "a\n", header + "@@ -1 +1 @@\n-a\r\n+1\r\n", "1\n", "line ends"},
		{"a patch saved with CRLF", "a\n", strings.ReplaceAll(header+"@@ -1 +1 @@\n-a\n+1\n", "\n", "\r\n"), "1\n", "own CRLF"},
		{"line ends changed on purpose", "a\r\n", header + "@@ -1 +1 @@\n-a\r\n+a\n", "a\n", ""},
		{"without the BOM", bom + "a\nb\n", header + "@@ -1 +1 @@\n-a\n+1\n", bom + "1\nb\n", "BOM"},
		{"before the BOM", bom + "a\n", header + "@@ -1 +1,2 @@\n+1\n a\n", bom + "1\na\n", "BOM"},
		{"the line with the BOM removed", bom + "a\nb\n", header + "@@ -1 +0,0 @@\n-a\n", bom + "b\n", "BOM"},
		{"the BOM removed on purpose", bom + "a\n", header + "@@ -1 +1 @@\n-" + bom + "a\n+a\n", "a\n", ""},
		{"no final newline, unsaid", "a\nb", header + "@@ -2 +2 @@\n-b\n+1\n", "a\n1", "final newline"},
		{"appended to an open line", "a", header + "@@ -1 +1,2 @@\n a\n+1\n", "a\n1", "no longer the last"},
		{"a final newline added on purpose", "a", header + "@@ -1 +1 @@\n-a\n\\ No newline at end of file\n+a\n", "a\n", ""},
		{"a patch that lacks its own final newline", "a\n", header + "@@ -1 +1 @@\n-a\n+1", "1\n", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			result, err := Prepare(c.diff, baseOf(c.before))
			if err != nil {
				t.Fatal(err)
			}
			if got := result.Files[0].Content; got != c.after {
				t.Errorf("made %q, want %q", got, c.after)
			}
			if said := strings.Join(result.Repairs, "\n"); !strings.Contains(said, c.repair) || c.repair == "" && said != "" {
				t.Errorf("the repairs are %q, want %q", said, c.repair)
			}
			checkCanonical(t, c.before, result)
		})
	}
}

func TestBadPatchesAreRefusedWithFileAndLine(t *testing.T) {
	secret := secretLine()
	hunks := func(count int) (diff string) {
		for i := range count {
			diff += fmt.Sprintf("@@ -%d,0 +%[1]d @@\n+x\n", i)
		}
		return diff
	}
	for _, c := range []struct{ name, before, diff, code, says string }{
		{"prose", "", "please change it\n", "patch-malformed", "patch line 1"},
		{"a bare hunk", "a\n", "@@ -1 +1 @@\n-a\n+b\n", "patch-malformed", "patch line 1"},
		{"half a header", "a\n", "diff --git a/f.txt b/f.txt\n--- a/f.txt\n@@ -1 +1 @@\n-a\n+b\n", "patch-malformed", "f.txt, patch line 3"},
		{"a broken hunk header", "a\n", header + "@@ -x +1 @@\n-a\n+b\n", "patch-malformed", "f.txt, patch line 4"},
		{"a line without a sign", "a\nb\n", header + "@@ -1 +1 @@\n-a\n+1\nb\n+2\n", "patch-malformed", "f.txt, patch line 7"},
		{"an empty hunk", "a\n", header + "@@ -1 +1 @@\n", "patch-malformed", "f.txt, patch line 4"},
		{"no change", "a\n", header + "@@ -1 +1 @@\n-a\n+a\n", "patch-malformed", "f.txt, patch line 1"},
		{"other text", "a\nb\n", header + "@@ -1,2 +1,2 @@\n a\n-x\n+1\n", "patch-does-not-fit", `f.txt, patch line 6: the hunk fits nowhere: line 2 of the file reads "b"`},
		{"other spaces", "a \n", header + "@@ -1 +1 @@\n-a\n+1\n", "patch-does-not-fit", `reads "a "`},
		{"past the end", "a\n", header + "@@ -1,2 +1 @@\n a\n-b\n", "patch-does-not-fit", "f.txt, patch line 6"},
		{"a secret found instead", secret + "\n", header + "@@ -1 +1 @@\n-a\n+1\n", "patch-does-not-fit", redact.Placeholder},
		{"a newline denied", "a\n", header + "@@ -1 +1 @@\n-a\n\\ No newline at end of file\n+1\n", "patch-does-not-fit", "f.txt, patch line 5"},
		{"half a deletion", "", "--- a/gone.txt\n+++ /dev/null\n@@ -1 +0,0 @@\n-x\n", "patch-does-not-fit", "gone.txt, patch line 1"},
		{"two places", "a\nb\na\n", header + "@@ -9 +9 @@\n-a\n+1\n", "patch-ambiguous", "f.txt, patch line 4: the hunk is not where it says, and fits both at line 1 and at line 3"},
		{"an insertion nowhere", "a\n", header + "@@ -9,0 +9 @@\n+1\n", "patch-ambiguous", "f.txt, patch line 4"},
		{"one line twice", "a\n", header + "@@ -1 +1 @@\n-a\n+1\n@@ -1 +1 @@\n-a\n+2\n", "patch-ambiguous", "f.txt, patch line 8"},
		{"one file twice", "a\nb\n", header + "@@ -1 +1 @@\n-a\n+1\n" + header + "@@ -2 +2 @@\n-b\n+2\n", "patch-ambiguous", "f.txt, patch line 7"},
		{"a NUL", "a\n", header + "@@ -1 +1 @@\n-a\n+\x00\n", "patch-unsupported", "f.txt, patch line 6"},
		{"not UTF-8", "a\n", header + "@@ -1 +1 @@\n-a\n+\xff\n", "patch-unsupported", "f.txt, patch line 6"},
		{"a binary patch", "a\n", "diff --git a/f.txt b/f.txt\nindex 1..2 100644\nGIT binary patch\nliteral 1\n", "patch-unsupported", "f.txt, patch line 3"},
		{"a binary file", "a\n\x00", header + "@@ -1 +1 @@\n-a\n+1\n", "patch-unsupported", "f.txt, patch line 1"},
		{"a mode change", "a\n", "diff --git a/f.txt b/f.txt\nold mode 100644\nnew mode 100755\n", "patch-unsupported", "f.txt, patch line 2"},
		{"a rename", "a\n", "diff --git a/f.txt b/new.txt\nsimilarity index 100%\nrename from f.txt\nrename to new.txt\n", "patch-unsupported", "f.txt, patch line 2"},
		{"a quiet rename", "a\n", "--- a/f.txt\n+++ b/new.txt\n@@ -1 +1 @@\n-a\n+1\n", "patch-unsupported", "f.txt, patch line 1"},
		{"a link", "", "diff --git a/new.txt b/new.txt\nnew file mode 120000\n", "patch-unsupported", "new.txt, patch line 2"},
		{"another file", "", "--- /dev/null\n+++ b/../x\n@@ -0,0 +1 @@\n+1\n", "patch-outside-targets", "../x, patch line 1"},
		{"another operation", "a\n", "--- a/f.txt\n+++ /dev/null\n@@ -1 +0,0 @@\n-a\n", "patch-outside-targets", "f.txt, patch line 1"},
		{"an added secret", "a\n", header + "@@ -1 +1,2 @@\n a\n+" + secret + "\n", "patch-holds-secret", "f.txt, patch line 6"},
		{"a removed secret", "a\n" + secret + "\n", header + "@@ -1,2 +0,0 @@\n-a\n-" + secret + "\n", "patch-holds-secret", "f.txt, patch line 6"},
		{"a long line", "a\n", header + "@@ -1 +1 @@\n-a\n+" + strings.Repeat("x", MaxLineBytes+1) + "\n", "patch-too-large", "f.txt, patch line 6"},
		{"many bytes", "a\n", header + "@@ -1 +1 @@\n-a\n" + strings.Repeat("+"+strings.Repeat("x", 1022)+"\n", 200), "patch-too-large", "f.txt, patch line 133"},
		{"many hunks", strings.Repeat("a\n", 200), header + hunks(MaxHunks+1), "patch-too-large", "f.txt, patch line 260"},
	} {
		t.Run(c.name, func(t *testing.T) {
			_, err := Prepare(c.diff, baseOf(c.before))
			refused, ok := errors.AsType[*refusal.Error](err)
			if !ok || refused.Code != c.code || !strings.Contains(refused.Reason, c.says) || refused.Remedy == "" {
				t.Fatalf("got %#v, want %s saying %q", err, c.code, c.says)
			}
			if strings.Contains(refused.Reason, secret[12:40]) {
				t.Errorf("the refusal quotes the secret: %s", refused.Reason)
			}
		})
	}
}

func TestTheLimitOnFilesIsExact(t *testing.T) {
	diff := ""
	for i := range MaxFiles + 1 {
		if touched, err := Touched(diff, ""); i > 0 && (err != nil || len(touched) != i) {
			t.Fatalf("%d files: %v, %v", i, touched, err)
		}
		diff += fmt.Sprintf("--- /dev/null\n+++ b/f%d\n@@ -0,0 +1 @@\n+x\n", i)
	}
	if _, err := Touched(diff, ""); err == nil || !strings.Contains(err.Error(), "f32, patch line 129") {
		t.Fatalf("got %v", err)
	}
}

func TestContextThatHoldsASecretIsTrimmed(t *testing.T) {
	secret := secretLine()
	asRead, _ := redact.Text(secret)
	before := "a\nb\n" + secret + "\nc\nd\n"
	for _, context := range []string{secret, asRead} {
		result, err := Prepare(header+"@@ -1,5 +1,5 @@\n a\n-b\n+1\n "+context+"\n-c\n+2\n d\n", baseOf(before))
		if err != nil {
			t.Fatal(err)
		}
		want := header + "@@ -1,2 +1,2 @@\n a\n-b\n+1\n@@ -4,2 +4,2 @@\n-c\n+2\n d\n"
		if result.Canonical != want || !result.ShortContext || result.Files[0].Content != "a\n1\n"+secret+"\n2\nd\n" {
			t.Errorf("got %+v", result)
		}
	}
}

func TestTheCanonicalPatchShowsOnlyWhatChanges(t *testing.T) {
	result, err := Prepare(header+"@@ -1,3 +1,3 @@\n-a\n-b\n-c\n+a\n+1\n+c\n", baseOf("a\nb\nc\nd\ne\nf\n"))
	if err != nil {
		t.Fatal(err)
	}
	if file := result.Files[0]; result.Canonical != header+"@@ -1,5 +1,5 @@\n a\n-b\n+1\n c\n d\n e\n" || file.Additions != 1 || file.Deletions != 1 || file.Hunks != 1 {
		t.Errorf("got %q, %+v", result.Canonical, file)
	}
}

func TestLongContextGivesWayToTheLimit(t *testing.T) {
	long, before, diff := strings.Repeat("x", MaxLineBytes-1)+"\n", "", header
	for i := range 20 {
		before += fmt.Sprintf("%s%s%d\n", long, long, i)
		diff += fmt.Sprintf("@@ -%d +%[1]d @@\n-%d\n+changed\n", 3*i+3, i)
	}
	result, err := Prepare(diff, baseOf(before))
	if err != nil || len(result.Canonical) > MaxBytes || !result.ShortContext {
		t.Fatalf("got %v", err)
	}
	checkCanonical(t, before, result)
}

func TestNormalizedFilesAreStoredWithLF(t *testing.T) {
	base := baseOf("")
	base.Load = func(string) (Original, error) { return Original{Normalized: true}, nil }
	result, err := Prepare("--- /dev/null\n+++ b/new.txt\n@@ -0,0 +1 @@\n+echo\r\n", base)
	if err != nil || result.Files[0].Content != "echo\n" {
		t.Fatalf("got %+v, %v", result, err)
	}
}
