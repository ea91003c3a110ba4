package service

import (
	"crypto/sha256"
	"maps"
	"sync"

	"repoatlas/plugins/ast/internal/facts"
	"repoatlas/plugins/ast/internal/language"
)

type hash [sha256.Size]byte

func hashOf(sum []byte) (h hash) {
	copy(h[:], sum)
	return h
}

type sourceKey struct {
	hash    hash
	dialect *language.Dialect
}

// parsed is the outcome of one parse. A failed one has empty facts.
type parsed struct {
	facts   *facts.File
	failure string
	limits  limits
}

// A store holds facts and manifests by their content, so that a copied or renamed file costs nothing.
type store struct {
	mutex     sync.Mutex
	sources   map[sourceKey]parsed
	manifests map[hash][]byte
}

func (s *store) source(key sourceKey) (parsed, bool) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	source, held := s.sources[key]
	return source, held
}

func (s *store) putSource(key sourceKey, source parsed) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.sources[key] = source
}

func (s *store) manifest(sum []byte) ([]byte, bool) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	text, held := s.manifests[hashOf(sum)]
	return text, held
}

func (s *store) putManifest(sum, text []byte) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.manifests[hashOf(sum)] = text
}

func (s *store) keepOnly(sources map[sourceKey]bool, manifests map[hash]bool) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	maps.DeleteFunc(s.sources, func(key sourceKey, _ parsed) bool { return !sources[key] })
	maps.DeleteFunc(s.manifests, func(key hash, _ []byte) bool { return !manifests[key] })
}
