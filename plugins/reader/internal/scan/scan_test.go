package scan

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"repoatlas/contracts/gen/readerv1"
	"repoatlas/plugins/reader/internal/source"
	"repoatlas/shared/plugintest"
)

// meddler changes the disk between a file's being listed and its being read.
type meddler struct {
	source.Source
	beforeRead func()
}

func (m *meddler) Read(ctx context.Context, files []*source.File, maxBytes int64, isBinary func([]byte) bool, done func(int, []byte)) error {
	if m.beforeRead != nil {
		m.beforeRead()
		m.beforeRead = nil
	}
	return m.Source.Read(ctx, files, maxBytes, isBinary, done)
}

func must(t testing.TB, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func open(t testing.TB, root string) source.Source {
	t.Helper()
	disk, err := source.OpenDisk(root, 100)
	must(t, err)
	t.Cleanup(disk.Close)
	return disk
}

func run(ctx context.Context, from source.Source, send func(*readerv1.ScanResponse) error) error {
	return Run(ctx, Workspace{
		Source:           from,
		OuterIgnoreFiles: func(context.Context, int64) ([]IgnoreFile, error) { return nil, nil },
	}, &readerv1.ScanRequest{
		Policy: &readerv1.Policy{RespectGitIgnore: true},
		Budget: &readerv1.Budget{MaxCandidateFiles: 200_000, MaxFileBytes: 100, MaxTotalBytes: 1 << 30},
	}, send)
}

// outcomes maps each file to its text or cause, and each omission's cause to its first sample.
func outcomes(t testing.TB, from source.Source) map[string]string {
	t.Helper()
	got := map[string]string{}
	must(t, run(t.Context(), from, func(batch *readerv1.ScanResponse) error {
		for _, file := range batch.GetFiles() {
			got[file.GetPath()] = string(file.GetText()) + file.GetCause()
		}
		for _, omission := range batch.GetSummary().GetOmissions() {
			got[omission.GetCause()] = omission.GetSamplePaths()[0]
		}
		return nil
	}))
	return got
}

func expect(t testing.TB, got, want map[string]string) {
	t.Helper()
	if !maps.Equal(got, want) {
		t.Errorf("\n got %q\nwant %q", got, want)
	}
}

func TestChangesAfterTheListing(t *testing.T) {
	root := plugintest.Folder(t, map[string]string{"gone": "x", "link": "x", "pipe": "x", "edited": "x", "grown": "x", ".env": "private"})
	at := func(name string) string { return filepath.Join(root, name) }
	got := outcomes(t, &meddler{Source: open(t, root), beforeRead: func() {
		must(t, os.Remove(at("gone")), os.Remove(at("link")), os.Remove(at("pipe")),
			os.Symlink(".env", at("link")), syscall.Mkfifo(at("pipe"), 0o644))
		plugintest.Write(t, root, map[string]string{"edited": "new text", "grown": strings.Repeat("x", 101)})
	}})
	expect(t, got, map[string]string{
		"gone": "vanished", "link": "symbolic-link", "pipe": "special-file", "edited": "new text", "grown": "file-too-large", ".env": "sensitive",
	})
}

func TestAFileThatChangesWhileReadIsTriedAgainAndThenGivenUp(t *testing.T) {
	for changes, want := range map[int]source.Cause{2: "", 3: source.Changed} {
		text := strings.Repeat("x", 64<<10) // large enough for its head to be looked at first
		root := plugintest.Folder(t, map[string]string{"f": text})
		growInMidRead := func([]byte) bool {
			if changes--; changes >= 0 {
				text += "y"
				plugintest.Write(t, root, map[string]string{"f": text})
			}
			return false
		}
		file, got := &source.File{Path: "f"}, ""
		must(t, open(t, root).Read(t.Context(), []*source.File{file}, 1<<20, growInMidRead, func(_ int, data []byte) { got = string(data) }))
		if file.Cause != want || (got == text) != (want == "") {
			t.Errorf("got the cause %q and %d bytes, want %q", file.Cause, len(got), want)
		}
	}
}

func TestAFolderSwappedForALinkIsNotFollowed(t *testing.T) {
	root := plugintest.Folder(t, map[string]string{"go.mod": "m", "a/config": "x", ".git/config": "private"})
	got := outcomes(t, &meddler{Source: open(t, root), beforeRead: func() {
		must(t, os.RemoveAll(filepath.Join(root, "a")), os.Symlink(".git", filepath.Join(root, "a")))
	}})
	expect(t, got, map[string]string{"go.mod": "m", "vanished": "a"})
}

func TestUnreadableFilesAndFoldersAreCounted(t *testing.T) {
	root := plugintest.Folder(t, map[string]string{"a": "x", "locked": "x", "closed/b": "x", ".gitignore": "a"})
	must(t, os.Chmod(root, 0o755), os.Chmod(filepath.Join(root, "a"), 0o644))
	for _, name := range []string{"locked", "closed", ".gitignore"} {
		must(t, os.Chmod(filepath.Join(root, name), 0))
		t.Cleanup(func() { must(t, os.Chmod(filepath.Join(root, name), 0o700)) })
	}
	disk := open(t, root)
	if os.Geteuid() == 0 {
		const nobody = 65534
		if err := syscall.Seteuid(nobody); err != nil {
			t.Skipf("modes do not bind root, and there is no other user to be: %v", err)
		}
		defer func() { must(t, syscall.Seteuid(0)) }()
	}
	expect(t, outcomes(t, disk), map[string]string{
		"a": "x", "locked": "permission-denied", ".gitignore": "permission-denied", "unreadable-folder": "closed", "ignore-file-unread": ".gitignore",
	})
}

func TestALargeFolderAmongOthersIsReadWhole(t *testing.T) {
	root := plugintest.Folder(t, map[string]string{"a/f": "x", "large/f": "x", "z/f": "x"})
	const links = 5000
	for i := range links {
		must(t, os.Link(filepath.Join(root, "a/f"), filepath.Join(root, "large", fmt.Sprint(i))))
	}
	if got := outcomes(t, open(t, root)); len(got) != links+3 {
		t.Errorf("got %d files", len(got))
	}
}

func TestCancellationStopsTheScanAndLeaksNothing(t *testing.T) {
	files := map[string]string{}
	for i := range 100 {
		files[fmt.Sprintf("d%d/e/go.mod", i)] = "x"
	}
	root := plugintest.Folder(t, files)
	descriptors := func() int {
		entries, err := os.ReadDir("/dev/fd")
		must(t, err)
		return len(entries)
	}
	before := descriptors()
	disk, err := source.OpenDisk(root, 100)
	must(t, err)

	ctx, cancel := context.WithCancel(t.Context())
	batches := 0
	err = run(ctx, disk, func(*readerv1.ScanResponse) error { batches++; cancel(); return nil })
	disk.Close()
	if !errors.Is(err, context.Canceled) || batches != 1 || descriptors() != before {
		t.Errorf("got %v after %d batches, with %d descriptors more", err, batches, descriptors()-before)
	}
}
