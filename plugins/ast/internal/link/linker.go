// Package link resolves the imports of a set of files and binds their uses to declarations.
//
// It knows no language: resolvers find modules, and facts say what each name means. Its output
// depends only on the set of files, never on what was linked before or on the order of work.
package link

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"google.golang.org/protobuf/proto"

	"repoatlas/contracts/gen/astv1"
	"repoatlas/plugins/ast/internal/facts"
	"repoatlas/plugins/ast/internal/language"
)

// batchFiles is how many files' links are held before they are sent.
const batchFiles = 256

// A Linker links one set of files after another, and redoes only what an edit can have changed.
// It is not safe for concurrent use.
type Linker struct {
	// ManifestText returns the text with a hash, if it is held.
	ManifestText func(hash []byte) ([]byte, bool)

	listing    *listing
	workspaces []*language.Workspace
	tables     *tables       // nil when a file's surface has changed
	declared   declaredNames // outlives tables
}

// Link sends the links of each entry whose digest the caller does not know, in order, or else the
// manifests that it lacks.
func (l *Linker) Link(ctx context.Context, entries []Entry, send func(*astv1.LinkResponse) error) error {
	changed := changes{}
	if !l.update(entries, changed) {
		if missing := l.restart(entries); len(missing) > 0 {
			return send(&astv1.LinkResponse{MissingManifests: missing})
		}
	}
	var sources []*file
	for i := range l.listing.files {
		if f := &l.listing.files[i]; f.Facts != nil {
			sources = append(sources, f)
		}
	}
	inParallel(len(sources), func(_, i int) { sources[i].resolve(l.listing) })
	if l.tables == nil {
		changed.markStale(sources)
		l.tables = newTables(l.listing, sources, l.declared)
		l.declared = l.tables.declared
	}
	if err := send(&astv1.LinkResponse{Problems: l.listing.problems}); err != nil {
		return err
	}
	stale := slices.DeleteFunc(sources, func(f *file) bool { return f.digest != 0 && f.digest == f.KnownDigest })
	return l.bind(ctx, stale, send)
}

// update takes over entries if the resolvers still hold for them.
func (l *Linker) update(entries []Entry, changed changes) bool {
	if l.listing == nil || l.declared == nil || !l.listing.resolvesAlike(entries) {
		return false
	}
	for i, entry := range entries {
		f := &l.listing.files[i]
		if f.Facts != entry.Facts {
			if !f.Facts.SameSurface(entry.Facts) {
				l.tables, f.resolutions = nil, nil
				changed.add(f.Path, f.Facts)
				changed.add(f.Path, entry.Facts)
			}
			l.declared.count(f.Facts, -1)
			l.declared.count(entry.Facts, 1)
			f.digest = 0
		}
		f.Entry = entry
	}
	return l.tables != nil || !slices.ContainsFunc(l.workspaces, (*language.Workspace).ReadSources)
}

// restart makes the resolvers anew, and returns the manifests that they lacked.
func (l *Linker) restart(entries []Entry) (missing []string) {
	l.listing, l.workspaces, l.tables, l.declared = nil, nil, nil, nil
	listing := newListing(entries, l.ManifestText)
	resolvers := map[*language.Language]language.Resolver{}
	for i := range listing.files {
		f := &listing.files[i]
		if f.Facts == nil {
			continue
		}
		if resolvers[f.Language] == nil {
			workspace := &language.Workspace{Listing: listing}
			l.workspaces, resolvers[f.Language] = append(l.workspaces, workspace), f.Language.NewResolver(workspace)
		}
		f.resolver = resolvers[f.Language]
		if units, ok := f.resolver.(language.Units); ok {
			f.unit = units.Unit(f.Path)
		}
	}
	if len(listing.missing) == 0 {
		l.listing = listing
	}
	return listing.missing
}

func (f *file) resolve(among *listing) {
	if f.resolutions != nil {
		return
	}
	f.resolutions = make([]language.Resolution, len(f.Facts.Imports))
	for i, imported := range f.Facts.Imports {
		f.resolutions[i] = f.resolveOne(imported)
	}
	f.stars = f.findStars(among)
}

func (f *file) resolveOne(imported facts.Import) (resolution language.Resolution) {
	defer func() {
		if cause := recover(); cause != nil {
			resolution = language.Unresolved("the resolver failed: %v", cause)
		}
	}()
	return f.resolver.Resolve(f.Path, imported)
}

func (l *Linker) bind(ctx context.Context, files []*file, send func(*astv1.LinkResponse) error) error {
	binders := make([]*binder, runtime.GOMAXPROCS(0))
	for i := range binders {
		binders[i] = newBinder(l.tables)
	}
	for batch := range slices.Chunk(files, batchFiles) {
		if err := ctx.Err(); err != nil {
			return err
		}
		links, failures := make([]*astv1.FileLinks, len(batch)), make([]error, len(batch))
		inParallel(len(batch), func(worker, i int) { links[i], failures[i] = batch[i].links(binders[worker]) })
		response := &astv1.LinkResponse{}
		for i, f := range batch {
			if failures[i] != nil {
				response.Problems = append(response.Problems, &astv1.ManifestProblem{Path: f.Path, Reason: facts.Printable(failures[i].Error())})
			}
			if f.digest = links[i].Digest; f.digest != f.KnownDigest {
				response.Files = append(response.Files, links[i])
			}
		}
		if err := send(response); err != nil {
			return err
		}
	}
	return nil
}

// links returns the file's imports even if its references could not be bound.
func (f *file) links(b *binder) (links *astv1.FileLinks, err error) {
	links = &astv1.FileLinks{Path: f.Path, Unit: facts.Printable(f.unit), Imports: f.importLinks(), References: &astv1.References{}}
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("its references could not be bound: %v", cause)
		}
		b.encoded, _ = proto.MarshalOptions{Deterministic: true}.MarshalAppend(b.encoded[:0], links)
		sum := sha256.Sum256(b.encoded)
		links.Digest = binary.LittleEndian.Uint64(sum[:]) | 1
	}()
	links.References, links.FirstAbandonedLine = b.references(f)
	f.usesRelyOn = b.reliance()
	return links, nil
}

func (f *file) importLinks() []*astv1.ImportLink {
	type identity struct {
		facts.Position
		specifier, target string
	}
	var links []*astv1.ImportLink
	seen := map[identity]bool{}
	for i, imported := range f.Facts.Imports {
		resolution := &f.resolutions[i]
		id := identity{imported.Position, imported.Specifier, resolution.Target}
		namesOwnMember := resolution.Module.File == f.Path && len(resolution.Path) > 0
		if imported.Silent || namesOwnMember || seen[id] || imported.Implied && !f.leadsElsewhereInside(resolution) {
			continue
		}
		seen[id] = true
		links = append(links, &astv1.ImportLink{
			Kind: resolution.Kind, Target: facts.Printable(resolution.Target), Reason: facts.Printable(resolution.Reason),
			Specifier: facts.Printable(imported.Specifier), Line: imported.Line, Column: imported.Column,
			TypeOnly: imported.TypeOnly, Deferred: imported.Deferred,
		})
	}
	if companions, ok := f.resolver.(language.Companions); ok {
		if target := companions.Companion(f.Path); target != "" {
			links = append(links, &astv1.ImportLink{Kind: astv1.LinkKind_LINK_KIND_REFERENCE, Target: target, Line: 1, Column: 1, TypeOnly: true})
		}
	}
	return links
}

func (f *file) leadsElsewhereInside(resolution *language.Resolution) bool {
	return resolution.Module != language.Module{} && resolution.Target != f.Path
}

// inParallel calls do for each number below count, on every core.
func inParallel(count int, do func(worker, i int)) {
	var next atomic.Int64
	var workers sync.WaitGroup
	for worker := range min(runtime.GOMAXPROCS(0), count) {
		workers.Go(func() {
			for i := int(next.Add(1)) - 1; i < count; i = int(next.Add(1)) - 1 {
				do(worker, i)
			}
		})
	}
	workers.Wait()
}
