package scan

import (
	"bytes"
	"context"
	"slices"

	"repoatlas/plugins/reader/internal/source"
	"repoatlas/shared/pathpolicy"
)

const (
	maxIndexBytes = 16 << 20
	// maxIndexSearches bounds the time, since each one reads the whole index.
	maxIndexSearches = 256
)

// A gitIndex tells which manifests are tracked. Git ignores no tracked file, and a package whose
// manifest is skipped loses every import of its name.
type gitIndex struct {
	data     []byte
	read     bool
	searches int
}

// readIndexIfNeeded waits for the first manifest that a rule matches, which most repositories lack.
func (s *scanner) readIndexIfNeeded(ctx context.Context, wave []*folder) error {
	if s.index.read || s.matcher.Steps > maxIgnoreSteps || !slices.ContainsFunc(wave, s.ignoresManifest) {
		return nil
	}
	s.index.read = true
	files, err := readInGit(ctx, s.Source, ".git/index", maxIndexBytes)
	if len(files) == 1 {
		s.budget.bytesRead += int64(len(files[0].Text))
		s.index.data = files[0].Text
	}
	return err
}

func (s *scanner) ignoresManifest(dir *folder) bool {
	return dir.hasManifest && slices.ContainsFunc(dir.entries, func(entry source.Entry) bool {
		return pathpolicy.IsManifest(entry.Name) && s.matcher.Ignored(dir.rules, s.Prefix+dir.path+entry.Name, false)
	})
}

// tracks looks for the end of an entry in versions 2 and 3: the name's length, the name and a zero.
// In version 4, which abbreviates names, it finds nothing, and the manifest stays ignored.
func (x *gitIndex) tracks(path string) bool {
	if x.searches++; x.searches > maxIndexSearches {
		return false
	}
	return bytes.Contains(x.data, slices.Concat([]byte{byte(len(path) >> 8), byte(len(path))}, []byte(path), []byte{0}))
}
