package language

import (
	"iter"
	"path"
	"strings"
	"sync/atomic"

	"repoatlas/plugins/ast/internal/facts"
)

// A Listing is the set of files that is being linked. Paths are relative, with "." for the root.
type Listing interface {
	// Paths returns every listed file, read or not, in order.
	Paths() []string
	HasFile(path string) bool
	HasFolder(path string) bool
	// Source returns nil for a file that was not parsed.
	Source(path string) *facts.File
	// Manifest returns the text of any listed file that has one. If the plugin does not hold it
	// yet, it is asked for, and the resolver is made again. Only NewResolver may call it.
	Manifest(path string) (text []byte, ok bool)
	// Problem reports a manifest that could not be understood. Only NewResolver may call it.
	Problem(path, reason string)
}

// A Workspace is one resolver's view of a Listing.
type Workspace struct {
	Listing
	readSources atomic.Bool
}

// Source returns a file's facts, or nil. A resolver that calls it is made again whenever a file's
// imports or declarations change; prefer Package where that is enough.
func (w *Workspace) Source(path string) *facts.File {
	w.readSources.Store(true)
	return w.Listing.Source(path)
}

// ReadSources reports whether Source was called.
func (w *Workspace) ReadSources() bool { return w.readSources.Load() }

// Package returns the package clause of a file, if it was parsed and has one.
func (w *Workspace) Package(path string) string {
	if source := w.Listing.Source(path); source != nil {
		return source.Package
	}
	return ""
}

// Named yields the files whose base name matches a pattern.
func (w *Workspace) Named(pattern string) iter.Seq[string] {
	suffix := pattern[strings.LastIndexAny(pattern, "*?]")+1:]
	return func(yield func(string) bool) {
		for _, file := range w.Paths() {
			if !strings.HasSuffix(file, suffix) {
				continue
			}
			if matches, _ := path.Match(pattern, path.Base(file)); matches && !yield(file) {
				return
			}
		}
	}
}

// Dir is path.Dir for a clean, relative path, and much cheaper.
func Dir(file string) string {
	if slash := strings.LastIndexByte(file, '/'); slash > 0 {
		return file[:slash]
	}
	return "."
}

// Upwards yields a folder and those above it, ending with ".".
func Upwards(folder string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for yield(folder) && folder != "." {
			folder = Dir(folder)
		}
	}
}

// Below returns the part of file under folder, if it is that folder or lies in it.
func Below(folder, file string) (rest string, ok bool) {
	switch {
	case folder == file:
		return ".", true
	case folder == ".":
		return file, !Escapes(file)
	case len(file) > len(folder) && file[len(folder)] == '/' && file[:len(folder)] == folder:
		return file[len(folder)+1:], true
	}
	return "", false
}

// Escapes reports whether a clean path leads out of the workspace.
func Escapes(file string) bool {
	return file == ".." || strings.HasPrefix(file, "../") || strings.HasPrefix(file, "/")
}
