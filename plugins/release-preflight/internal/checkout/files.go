// Package checkout reads a repository's files, status and history, and changes none of them.
package checkout

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const maxFileBytes = 8 << 20

// Files are those that a release made now would hold: what is on disk, less what Git ignores, plus
// what a sparse checkout leaves out. Paths are relative to the repository's root, and no link
// leads out of it.
type Files struct {
	listed  map[string]listing
	root    *os.Root
	ignored map[string]bool
	absent  map[string]string // path to object name
	blob    func(object string) ([]byte, error)
}

// OpenFiles sees everything on disk until Status has refined it. The caller must Close it.
func OpenFiles(root string) (*Files, error) {
	opened, err := os.OpenRoot(root)
	return &Files{root: opened, listed: map[string]listing{}}, err
}

// Close releases the folder.
func (f *Files) Close() { _ = f.root.Close() }

// An Entry is one name in a folder.
type Entry struct {
	Name  string
	IsDir bool
}

type listing struct {
	entries []Entry
	err     error
}

// List returns a folder's entries in the order of their names. Callers must not change them.
func (f *Files) List(dir string) ([]Entry, error) {
	known, ok := f.listed[dir]
	if !ok {
		known.entries, known.err = f.list(dir)
		f.listed[dir] = known
	}
	return known.entries, known.err
}

func (f *Files) list(dir string) ([]Entry, error) {
	var entries []Entry
	prefix := strings.TrimPrefix(dir+"/", "./")
	for name := range f.absent {
		if rest, ok := strings.CutPrefix(name, prefix); ok {
			first, _, deeper := strings.Cut(rest, "/")
			entries = append(entries, Entry{first, deeper})
		}
	}
	found, err := f.readDir(dir)
	if err != nil && len(entries) == 0 {
		return nil, err
	}
	for _, entry := range found {
		if entry.Name() != ".git" && !f.isIgnored(prefix+entry.Name()) {
			entries = append(entries, Entry{entry.Name(), entry.IsDir()})
		}
	}
	slices.SortFunc(entries, func(a, b Entry) int { return strings.Compare(a.Name, b.Name) })
	return slices.Compact(entries), nil
}

func (f *Files) readDir(dir string) ([]fs.DirEntry, error) {
	folder, err := f.root.OpenFile(dir, os.O_RDONLY|syscall.O_DIRECTORY, 0)
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	return folder.ReadDir(-1)
}

func (f *Files) isIgnored(name string) bool {
	for ; name != "."; name = path.Dir(name) {
		if f.ignored[name] {
			return true
		}
	}
	return false
}

// Find returns name as the repository spells it, preferring the same letter case.
func (f *Files) Find(name string) (string, bool) {
	found := "."
	for part := range strings.SplitSeq(path.Clean(name), "/") {
		entries, _ := f.List(found)
		index := slices.IndexFunc(entries, func(e Entry) bool { return e.Name == part })
		if index < 0 {
			index = slices.IndexFunc(entries, func(e Entry) bool { return strings.EqualFold(e.Name, part) })
		}
		if index < 0 {
			return "", false
		}
		found = path.Join(found, entries[index].Name)
	}
	return found, true
}

// ReadAny is Find and then Read. A file that is not there gives fs.ErrNotExist.
func (f *Files) ReadAny(name string) (found, text string, err error) {
	found, ok := f.Find(name)
	if !ok {
		return name, "", fs.ErrNotExist
	}
	text, err = f.Read(found)
	return found, text, err
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// Read returns a file as UTF-8 with no byte-order mark and "\n" for every line end. Its errors do
// not repeat the name.
func (f *Files) Read(name string) (string, error) {
	content, err := f.bytes(name)
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	if err != nil {
		return "", err
	}
	if len(content) > maxFileBytes {
		return "", fmt.Errorf("it is larger than %d MiB", maxFileBytes>>20)
	}
	decoded, _, err := transform.Bytes(decoderFor(content), content)
	return lineEnds.Replace(string(decoded)), err
}

// decoderFor also knows UTF-16 without a mark, by the empty half of its first character.
func decoderFor(content []byte) transform.Transformer {
	fallback := unicode.UTF8
	switch bytes.IndexByte(content[:min(len(content), 2)], 0) {
	case 0:
		fallback = unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	case 1:
		fallback = unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	}
	return unicode.BOMOverride(fallback.NewDecoder())
}

func (f *Files) bytes(name string) ([]byte, error) {
	if object, ok := f.absent[name]; ok {
		return f.blob(object)
	}
	file, err := f.root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		return nil, errors.New("it is not a regular file")
	}
	return io.ReadAll(io.LimitReader(file, maxFileBytes+1))
}
