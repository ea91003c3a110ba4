package link

import (
	"bytes"
	"slices"

	"repoatlas/contracts/gen/astv1"
	"repoatlas/plugins/ast/internal/facts"
	"repoatlas/plugins/ast/internal/language"
)

// An Entry is one listed file.
type Entry struct {
	Path string
	// Hash is empty for a file without text.
	Hash []byte
	// Language and Facts are nil unless the file is to be linked.
	Language *language.Language
	Facts    *facts.File
	// KnownDigest is the digest of the links that the caller holds.
	KnownDigest uint64
}

type file struct {
	Entry
	index                    int
	resolver                 language.Resolver
	unit                     string
	resolutions              []language.Resolution // by import; nil until resolved
	stars                    []star                // set with resolutions
	digest                   uint64                // 0 unless the links are known to stand
	usesRelyOn, ownersRelyOn reliance
}

// A listing implements language.Listing.
type listing struct {
	paths   []string
	files   []file
	byPath  map[string]*file
	folders map[string]bool

	manifestText func(hash []byte) ([]byte, bool)
	consulted    map[string]bool
	missing      []string
	problems     []*astv1.ManifestProblem
}

func newListing(entries []Entry, manifestText func([]byte) ([]byte, bool)) *listing {
	l := &listing{
		paths: make([]string, len(entries)), files: make([]file, len(entries)), byPath: make(map[string]*file, len(entries)),
		folders: map[string]bool{}, manifestText: manifestText, consulted: map[string]bool{},
	}
	for i, entry := range entries {
		l.paths[i], l.files[i].Entry, l.byPath[entry.Path] = entry.Path, entry, &l.files[i]
		l.files[i].index = i
		for folder := range language.Upwards(language.Dir(entry.Path)) {
			if l.folders[folder] {
				break
			}
			l.folders[folder] = true
		}
	}
	return l
}

// resolvesAlike reports whether entries differ from the listing only in what no resolver has seen.
func (l *listing) resolvesAlike(entries []Entry) bool {
	return slices.EqualFunc(l.files, entries, func(old file, entry Entry) bool {
		switch {
		case old.Path != entry.Path || old.Language != entry.Language:
			return false
		case bytes.Equal(old.Hash, entry.Hash):
			return true
		}
		return !l.consulted[old.Path] && (old.Facts == nil || old.Facts.Package == entry.Facts.Package)
	})
}

func (l *listing) Paths() []string            { return l.paths }
func (l *listing) HasFile(path string) bool   { return l.byPath[path] != nil }
func (l *listing) HasFolder(path string) bool { return l.folders[path] }

func (l *listing) Source(path string) *facts.File {
	if f := l.byPath[path]; f != nil {
		return f.Facts
	}
	return nil
}

func (l *listing) Manifest(path string) ([]byte, bool) {
	f := l.byPath[path]
	if f == nil {
		return nil, false
	}
	first := !l.consulted[path]
	l.consulted[path] = true
	if len(f.Hash) == 0 {
		return nil, false
	}
	text, held := l.manifestText(f.Hash)
	if !held && first {
		l.missing = append(l.missing, path)
	}
	return text, held
}

func (l *listing) Problem(path, reason string) {
	l.problems = append(l.problems, &astv1.ManifestProblem{Path: path, Reason: facts.Printable(reason)})
}
