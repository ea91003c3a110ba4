package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"repoatlas/contracts/capability"
	"repoatlas/contracts/gen/readerv1"
	"repoatlas/shared/plugintest"
	"repoatlas/shared/redact"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestTextIsDecodedAndRedacted(t *testing.T) {
	secret := strings.Repeat("q7Zr", 6)
	got := scanFolder(t, plugintest.Folder(t, map[string]string{"a.ts": "\ufeffone\r\ntwo\rpassword = '" + secret + "'\n", "empty": ""}))
	file := got.files["a.ts"]
	if want := "one\ntwo\npassword = '" + redact.Placeholder + "'\n"; string(file.GetText()) != want || !slices.Equal(file.GetRedactedLines(), []uint32{3}) {
		t.Errorf("got %v", file)
	}
	got.expectFiles(t, filled("", "a.ts", "empty"))
}

func TestWhatIsSkipped(t *testing.T) {
	kept := filled("", "package.json", "src/build/a.ts", "src/secrets.ts", "pkg/go.mod", "new\nline\x1b[2J.ts", "用户 a.ts")
	root := plugintest.Folder(t, merged(kept,
		filled("x", "dist/a.js", "pkg/vendor/a.go", "src/node_modules/a.js", "env/pyvenv.cfg", "env/a.py", "generated/a.ts",
			"other/.git/HEAD", "other/a.ts", "module/.git", "caf\xe9.ts", `a\..\b.ts`, ".env", "notes.private", "logo.PNG"),
		map[string]string{
			"blob": "\x00\x01\x02", "large-blob": strings.Repeat("\x00\x01\x02", 100_000), "huge.ts": strings.Repeat("x", 1<<20+1),
			strings.Repeat("d/", 200) + "deep.ts": "x",
		}))
	outside := plugintest.Folder(t, filled("x", "a.ts"))
	must(t, os.Symlink(outside, filepath.Join(root, "out")))
	must(t, os.Symlink(".env", filepath.Join(root, "inside.ts")))
	must(t, unix.Mkfifo(filepath.Join(root, "pipe.ts"), 0o644))

	request := standard()
	request.Policy.ExcludeDirs, request.Policy.SensitiveFilePatterns = []string{"generated"}, []string{"*.private"}
	got := scanWith(t, start(t, capability.Read, root), request)
	got.expectFiles(t, merged(kept, filled("sensitive", ".env", "notes.private"), filled("binary", "logo.PNG", "blob", "large-blob"),
		filled("symbolic-link", "out", "inside.ts"), filled("special-file", "pipe.ts"), filled("file-too-large", "huge.ts")))
	got.expectOmissions(t, map[string]int64{"excluded-folder": 5, "nested-checkout": 2, "unusable-name": 2, "path-too-long": 1})
}

func TestBudgetsRunOutOnWhatMattersLeast(t *testing.T) {
	order := []string{"README.md", "z/go.mod", "z/cmd/x/main.go", "a/a.go", "a/b.go", "a/notes.md", "a/a_test.go", "examples/main.go", "a.png"}
	client := start(t, capability.Read, plugintest.Folder(t, filled("0123456789", order...)))
	expectEqual(t, "order", scanWith(t, client, standard()).order, order)

	for limit := 1; limit < len(order); limit++ {
		request := standard()
		request.Budget.MaxCandidateFiles = int64(limit)
		got := scanWith(t, client, request)
		expectEqual(t, "files", got.order, order[:limit])
		expectEqual(t, "budgets", got.summary.GetExhaustedBudgets(), []string{"maxCandidateFiles"})
		got.expectOmissions(t, map[string]int64{"too-many-files": int64(len(order) - limit)})
	}

	request := standard()
	request.Budget.MaxTotalBytes = 35
	for range 2 { // what is reused is charged too
		got := scanWith(t, client, request)
		got.expectFiles(t, merged(filled("", order[:3]...), filled("total-bytes-exceeded", order[3:8]...), filled("binary", "a.png")))
		expectEqual(t, "budgets", got.summary.GetExhaustedBudgets(), []string{"maxTotalBytes"})
		request.Known = got.known()
	}
}

func TestScope(t *testing.T) {
	root := plugintest.Folder(t, merged(filled("", "go.mod", "top.go", "a/x.go", "a/b/y.go", "a/b/y.gen.go", "c/z.go", "c/w.go", ".git/config"),
		filled("*.gen.go\n", ".gitignore")))
	must(t, os.Symlink("a", filepath.Join(root, "link")))
	client, request := start(t, capability.Read, root), standard()

	request.Scope = []string{"./a/b/", "c/z.go", ".git/config"}
	scanWith(t, client, request).expectFiles(t, filled("", "a/b/y.go", "c/z.go"))
	request.IncludeEnclosingManifests = true
	scanWith(t, client, request).expectFiles(t, filled("", "go.mod", "a/b/y.go", "c/z.go"))

	for _, bad := range []string{"absent", "a/absent/b", "../a", "a/../c", "/etc", "link", "link/b", "top.go/x"} {
		request.Scope = []string{"c", bad}
		if got, err := tryScan(t, client, request); status.Code(err) != codes.InvalidArgument || len(got.files) > 0 {
			t.Errorf("the scope %s gave %v and %v", bad, got.order, err)
		}
	}
}

// settled scans until no file is too fresh to be stamped.
func settled(t testing.TB, client readerv1.ReaderServiceClient) result {
	t.Helper()
	for {
		got := scanWith(t, client, standard())
		if !slices.ContainsFunc(got.known(), func(file *readerv1.KnownFile) bool { return len(file.GetStamp()) == 0 }) {
			return got
		}
		time.Sleep(10 * time.Millisecond)
	}
}

func TestReuse(t *testing.T) {
	root := plugintest.Folder(t, filled("one", "same", "touched", "disguised"))
	client := start(t, capability.Read, root)
	known := settled(t, client).known()

	before, err := os.Stat(filepath.Join(root, "disguised"))
	must(t, err)
	plugintest.Write(t, root, map[string]string{"touched": "one", "disguised": "two", "new": "one"})
	must(t, os.Chtimes(filepath.Join(root, "disguised"), before.ModTime(), before.ModTime()))

	for name, test := range map[string]struct {
		change func(*readerv1.ScanRequest)
		same   readerv1.FileState
	}{
		"metadata":       {func(*readerv1.ScanRequest) {}, metadataReused},
		"content":        {func(r *readerv1.ScanRequest) { r.ValidateContent = true }, contentReused},
		"another policy": {func(r *readerv1.ScanRequest) { r.Policy.ExcludeDirs = []string{"x"} }, contentReused},
	} {
		request := standard()
		request.Known = known
		test.change(request)
		got := scanWith(t, client, request)
		for path, want := range map[string]readerv1.FileState{"same": test.same, "touched": contentReused, "disguised": read, "new": read} {
			if file := got.files[path]; file.GetState() != want || len(file.GetSha256()) != 32 || (len(file.GetText()) > 0) != (want == read) {
				t.Errorf("%s: got %v, want %v", name, file, want)
			}
		}
	}
}

func TestACancelledScanLeavesThePluginUsable(t *testing.T) {
	files := map[string]string{}
	for i := range 200 {
		files[fmt.Sprintf("d%d/f.ts", i)] = strings.Repeat("x\n", 30_000)
	}
	client := start(t, capability.Read, plugintest.Folder(t, files))
	ctx, cancel := context.WithCancel(t.Context())
	stream, err := client.Scan(ctx, standard())
	must(t, err)
	first, err := stream.Recv()
	must(t, err)
	if len(first.GetFiles()) > 20 {
		t.Errorf("the first batch waited for %d files", len(first.GetFiles()))
	}
	cancel()
	if got := scanWith(t, client, standard()); len(got.files) != len(files) {
		t.Errorf("the next scan gave %d files", len(got.files))
	}
}
