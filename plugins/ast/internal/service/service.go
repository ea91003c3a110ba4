// Package service implements the AstService protocol over a set of languages.
package service

import (
	"context"
	"path"
	"slices"
	"sync"

	"google.golang.org/grpc"

	"repoatlas/contracts/gen/astv1"
	"repoatlas/plugins/ast/internal/language"
	"repoatlas/plugins/ast/internal/link"
)

// A Service remembers the facts of the files that were last parsed or linked.
type Service struct {
	astv1.UnimplementedAstServiceServer
	languages []*language.Language
	dialects  map[string]dialect // by extension
	store     store
	// largeParses holds a token for each large file that is being parsed.
	largeParses chan struct{}

	linking sync.Mutex
	linker  link.Linker
}

type dialect struct {
	*language.Dialect
	language *language.Language
}

// New returns a service that knows the given languages.
func New(languages ...*language.Language) *Service {
	s := &Service{languages: languages, dialects: map[string]dialect{}, largeParses: make(chan struct{}, maxLargeParses)}
	s.store.sources, s.store.manifests = map[sourceKey]parsed{}, map[hash][]byte{}
	s.linker.ManifestText = s.store.manifest
	for _, l := range languages {
		for _, d := range l.Dialects {
			for _, extension := range d.Extensions {
				s.dialects[extension] = dialect{d, l}
			}
		}
	}
	return s
}

// Interests implements the protocol.
func (s *Service) Interests(context.Context, *astv1.InterestsRequest) (*astv1.InterestsResponse, error) {
	response := &astv1.InterestsResponse{}
	for _, l := range s.languages {
		response.ManifestPatterns = append(response.ManifestPatterns, l.Manifests...)
		for _, d := range l.Dialects {
			// Two grammars may parse one language, as people know it.
			known := slices.IndexFunc(response.Languages, func(other *astv1.Language) bool { return other.Name == d.Name })
			if known < 0 {
				known, response.Languages = len(response.Languages), append(response.Languages, &astv1.Language{Name: d.Name, Parser: d.Parser})
			}
			response.Languages[known].Extensions = append(response.Languages[known].Extensions, d.Extensions...)
		}
	}
	return response, nil
}

// Link implements the protocol.
func (s *Service) Link(request *astv1.LinkRequest, stream grpc.ServerStreamingServer[astv1.LinkResponse]) error {
	s.linking.Lock()
	defer s.linking.Unlock()

	entries := make([]link.Entry, len(request.Files))
	keptSources, keptHashes := make(map[sourceKey]bool, len(entries)), make(map[hash]bool, len(entries))
	var missing []string
	for i, file := range request.Files {
		entries[i] = link.Entry{Path: file.Path, Hash: file.Sha256, KnownDigest: file.KnownDigest}
		keptHashes[hashOf(file.Sha256)] = true
		d, supported := s.dialects[path.Ext(file.Path)]
		if !file.Parsed || !supported {
			continue
		}
		key := sourceKey{hashOf(file.Sha256), d.Dialect}
		source, held := s.store.source(key)
		if !held {
			missing = append(missing, file.Path)
			continue
		}
		keptSources[key], entries[i].Language, entries[i].Facts = true, d.language, source.facts
	}
	if len(missing) > 0 {
		return stream.Send(&astv1.LinkResponse{MissingSources: missing})
	}
	s.store.keepOnly(keptSources, keptHashes)
	return s.linker.Link(stream.Context(), entries, stream.Send)
}
