package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	"repoatlas/contracts/capability"
	"repoatlas/shared/plugintest"
)

// settle is long enough for a folder's times to be trusted.
const settle = 25 * time.Millisecond

func TestRememberedFoldersHideNoChange(t *testing.T) {
	root := plugintest.Folder(t, filled("x", "a/a/a", "a/b", "b/a/b", "b/b/a", "c"))
	remembering, forgetful := start(t, capability.Read, root), start(t, capability.Read, root)
	afresh := standard()
	afresh.ValidateContent = true

	random := rand.New(rand.NewPCG(8, 1))
	somewhere := func() string {
		path := root
		for range 1 + random.IntN(3) {
			path = filepath.Join(path, string(rune('a'+random.IntN(3))))
		}
		return path
	}
	write := func(path, text string) error {
		_ = os.MkdirAll(filepath.Dir(path), 0o755)
		return os.WriteFile(path, []byte(text), 0o644)
	}
	changes := []func() error{
		func() error { return write(somewhere(), fmt.Sprint(random.Int())) },
		func() error { return write(filepath.Join(somewhere(), "f"), "x") },
		func() error {
			return write(filepath.Join(somewhere(), ".gitignore"), []string{"a", "b", ""}[random.IntN(3)])
		},
		func() error { return os.Remove(somewhere()) },
		func() error { return os.Rename(somewhere(), somewhere()) },
		func() error { path := somewhere(); _ = os.RemoveAll(path); return os.Symlink(somewhere(), path) },
		func() error { // as an archiver would: the folder looks untouched but for its change time
			folder := somewhere()
			before, err := os.Stat(folder)
			if err != nil || os.WriteFile(filepath.Join(folder, "unpacked"), nil, 0o644) != nil {
				return os.ErrInvalid
			}
			return os.Chtimes(folder, time.Time{}, before.ModTime())
		},
	}
	for round := range 60 {
		for changes[random.IntN(len(changes))]() != nil {
			continue
		}
		if round%4 != 0 {
			time.Sleep(settle)
		}
		got, want := scanWith(t, remembering, standard()), scanWith(t, forgetful, afresh)
		expectEqual(t, fmt.Sprint("round ", round), got.order, want.order)
		for path, file := range want.files {
			if other := got.files[path]; other.GetCause() != file.GetCause() || string(other.GetText()) != string(file.GetText()) {
				t.Fatalf("round %d: got %v, want %v", round, other, file)
			}
		}
		if !proto.Equal(got.summary, want.summary) {
			t.Fatalf("round %d: got %v, want %v", round, got.summary, want.summary)
		}
	}
}
