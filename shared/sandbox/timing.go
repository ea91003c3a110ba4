package sandbox

import (
	"bytes"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

// Setting a file's time copies it into the overlay, so only so much is spent on keeping caches warm.
const maxRetimedFileBytes, maxRetimedBytes = 4 << 20, 256 << 20

// timing notes which files of a worktree are judged by their times. Every file there is newer than
// the checkout's caches, which would all be cold; or, after a build in the checkout, older than
// them, and Cargo would test the unpatched binary.
type timing struct {
	// cargo says that a Cargo build cache is mounted, so that any file may matter.
	cargo, externalTarget bool
	// sources have compiled copies in __pycache__, or may be read by a Go test whose result is cached.
	sources  map[string]bool
	goModule bool
}

func (t *timing) note(dir string, own []fs.DirEntry, mounted []string) {
	t.cargo = t.cargo || holds(own, "Cargo.toml") && (t.externalTarget || slices.Contains(mounted, "target"))
	t.goModule = t.goModule || holds(own, "go.mod")
	goData := t.goModule && (strings.Contains("/"+dir+"/", "/testdata/") ||
		slices.ContainsFunc(own, func(child fs.DirEntry) bool { return strings.HasSuffix(child.Name(), "_test.go") }))
	compiled := slices.Contains(mounted, "__pycache__")
	for _, child := range own {
		if extension := path.Ext(child.Name()); goData && extension != ".go" || compiled && extension == ".py" {
			if t.sources == nil {
				t.sources = map[string]bool{}
			}
			t.sources[path.Join(dir, child.Name())] = true
		}
	}
}

// retime gives each such file in the overlay the time of its twin in the checkout, or the present
// if the two differ.
func (t *timing) retime(tracked []string, overlay, worktree, checkout string) error {
	now, budget := time.Now(), int64(maxRetimedBytes)
	for _, rel := range tracked {
		if !t.cargo && !t.sources[rel] {
			continue
		}
		ours, err := os.Lstat(filepath.Join(worktree, rel))
		if err != nil || !ours.Mode().IsRegular() {
			continue
		}
		twin, err := os.Lstat(filepath.Join(checkout, rel))
		shown, when := filepath.Join(overlay, rel), now
		switch {
		case err != nil:
		case twin.Mode().IsRegular() && twin.Size() == ours.Size() && SameContent(filepath.Join(worktree, rel), filepath.Join(checkout, rel)):
			if ours.Size() <= min(maxRetimedFileBytes, budget) {
				budget -= ours.Size()
				_ = os.Chtimes(shown, time.Time{}, twin.ModTime()) // a failure costs only a cold cache
			}
			continue
		case twin.ModTime().Unix() == now.Unix(): // Python compares whole seconds
			when = now.Truncate(time.Second).Add(time.Second)
		}
		if err := os.Chtimes(shown, time.Time{}, when); err != nil {
			return err
		}
	}
	return nil
}

// SameContent reports whether two regular files can be read and hold the same bytes.
func SameContent(a, b string) bool {
	var files [2]*os.File
	for i, name := range []string{a, b} {
		var err error
		if files[i], err = os.OpenFile(name, os.O_RDONLY|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0); err != nil {
			return false
		}
		defer files[i].Close()
	}
	var first, second [16 << 10]byte
	for {
		n, errFirst := io.ReadFull(files[0], first[:])
		m, errSecond := io.ReadFull(files[1], second[:])
		if errFirst != errSecond || !bytes.Equal(first[:n], second[:m]) {
			return false
		}
		if errFirst != nil {
			return errFirst == io.EOF || errFirst == io.ErrUnexpectedEOF
		}
	}
}
