package scan

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"repoatlas/plugins/reader/internal/ignore"
	"repoatlas/plugins/reader/internal/source"
	"repoatlas/shared/pathpolicy"
	"repoatlas/shared/refusal"
)

// Limits that no configuration lifts. They bound the time and memory of a walk.
const (
	maxDepth       = 128
	maxPathBytes   = 1024
	maxFolders     = 200_000
	maxEntriesSeen = 5_000_000

	foldersPerWave = 32
)

type folder struct {
	path  string // "" or ending in a slash
	rules *ignore.Rules
	// inScope is false for a folder that only leads to what was asked for.
	inScope       bool
	isSide        bool
	isLarge       bool
	hasManifest   bool
	belowManifest int // levels below the nearest manifest, or the root
	entries       []source.Entry
}

// A candidate is a file that will be reported if the budget allows.
type candidate struct {
	path string
	source.Entry
}

// A frontier is the state of a walk.
type frontier struct {
	queue         []*folder
	folders, seen int
	leading       []candidate
}

func (s *scanner) walk(ctx context.Context) error {
	rules, err := s.outerRules(ctx)
	if err != nil {
		return err
	}
	f := &frontier{queue: []*folder{{rules: rules, inScope: s.scope == nil}}}
	for len(f.queue) > 0 && f.seen < maxEntriesSeen {
		if err := s.visit(ctx, f, f.nextWave()); err != nil {
			return err
		}
	}
	for _, unvisited := range f.queue {
		s.omissions.add(walkLimitReached, unvisited.path)
	}
	return nil
}

func (f *frontier) nextWave() []*folder {
	size := min(len(f.queue), foldersPerWave)
	if large := slices.IndexFunc(f.queue[:size], func(dir *folder) bool { return dir.isLarge }); large >= 0 {
		size = max(large, 1)
	}
	wave := slices.Clone(f.queue[:size])
	clear(f.queue[:size])
	f.queue = f.queue[size:]
	return wave
}

func (s *scanner) visit(ctx context.Context, f *frontier, wave []*folder) error {
	if err := s.list(ctx, f, wave); err != nil {
		return err
	}
	if err := s.readIgnoreFiles(ctx, wave); err != nil {
		return err
	}
	if err := s.readIndexIfNeeded(ctx, wave); err != nil {
		return err
	}
	for _, dir := range wave {
		for _, entry := range dir.entries {
			if err := ctx.Err(); err != nil {
				return err
			}
			s.place(f, dir, entry)
		}
	}
	defer func() { f.leading = nil }()
	return s.report(ctx, f.leading)
}

// list gives each folder its sorted entries, or none if they are not to be looked at.
func (s *scanner) list(ctx context.Context, f *frontier, wave []*folder) error {
	paths := make([]string, len(wave))
	for i, dir := range wave {
		paths[i] = dir.path
	}
	listings, err := s.Source.List(ctx, paths, isEssential)
	if err != nil {
		return err
	}
	for i, dir := range wave {
		listing := listings[i]
		if listing.AskAlone {
			dir.isLarge, f.queue = true, append(f.queue, dir)
			continue
		}
		f.seen += listing.Seen
		switch listing.Cause {
		case "":
		case source.PermissionDenied, source.ReadError:
			s.omissions.add(unreadableFolder, dir.path)
		default:
			s.omissions.add(listing.Cause, dir.path)
		}
		if dir.path == "" && listing.Cause != "" && len(listing.Entries) == 0 {
			return UnreadableRoot(string(listing.Cause))
		}
		if cause := dir.inspect(listing.Entries); cause != "" {
			s.omissions.add(cause, dir.path)
			continue
		}
		dir.entries = listing.Entries
		slices.SortFunc(dir.entries, func(a, b source.Entry) int { return strings.Compare(a.Name, b.Name) })
	}
	return nil
}

// UnreadableRoot is the refusal for a workspace of which nothing can be listed.
func UnreadableRoot(cause string) error {
	return refusal.BadInput("workspace-unreadable", fmt.Sprintf("the workspace folder cannot be listed (%s)", cause),
		"check that it exists and that you may read it, or analyse a folder inside it")
}

// markers are names that show what their folder is, whatever it is called.
var markers = map[string]source.Cause{
	".git": nestedCheckout, ".hg": nestedCheckout,
	"pyvenv.cfg": excludedFolder, "conda-meta": excludedFolder, "CACHEDIR.TAG": excludedFolder,
}

// isEssential picks what is kept of a folder that has too many entries.
func isEssential(entry source.Entry) bool {
	return entry.Kind == source.Folder || entry.Name == ignoreFileName || markers[entry.Name] != "" || guidesResolution(entry.Name)
}

// inspect notes a folder's manifest, and says why the folder is to be skipped, if it is.
func (dir *folder) inspect(entries []source.Entry) (cause source.Cause) {
	for _, entry := range entries {
		if entry.Kind != source.Folder && pathpolicy.IsManifest(entry.Name) {
			dir.hasManifest, dir.belowManifest = true, 0
		}
		if dir.path != "" {
			cause = max(cause, markers[entry.Name])
		}
	}
	return cause
}

// place decides what becomes of one entry.
func (s *scanner) place(f *frontier, dir *folder, entry source.Entry) {
	path, isFolder := dir.path+entry.Name, entry.Kind == source.Folder
	asked, leadsToScope := s.scope[path]
	encloses := s.request.GetIncludeEnclosingManifests() && !isFolder && guidesResolution(entry.Name)
	if !dir.inScope && !leadsToScope && !encloses || strings.EqualFold(entry.Name, ".git") && !asked {
		return
	}
	if cause := s.reasonToOmit(dir, path, isFolder); cause != "" {
		s.omissions.add(cause, path)
		return
	}
	if !isFolder {
		s.enrol(f, rankOf(dir, entry.Name), candidate{path, entry})
		return
	}
	if f.folders++; f.folders > maxFolders {
		s.omissions.add(walkLimitReached, path)
		return
	}
	f.queue = append(f.queue, &folder{
		path: path + "/", rules: dir.rules, inScope: dir.inScope || asked, belowManifest: dir.belowManifest + 1,
		isSide: dir.isSide || dir.inScope && (sideFolders[entry.Name] || entry.Name[0] == '.'),
	})
}

func (s *scanner) reasonToOmit(dir *folder, path string, isFolder bool) source.Cause {
	switch {
	case isFolder && s.policy.ExcludedDir(path, dir.hasManifest), strings.EqualFold(path[len(dir.path):], ".git"):
		return excludedFolder
	case len(path) > maxPathBytes || isFolder && strings.Count(path, "/") >= maxDepth:
		return pathTooLong
	case dir.rules != nil && s.matcher.Steps > maxIgnoreSteps:
		return ignoreRulesTooCostly
	case s.matcher.Ignored(dir.rules, s.Prefix+path, isFolder):
		if isFolder || !pathpolicy.IsManifest(path[len(dir.path):]) || !isUsable(path, false) || !s.index.tracks(path) {
			return gitIgnored
		}
	case !isUsable(path, isFolder):
		return unusableName
	}
	return ""
}

// isUsable is false of a path that could not be named in a reply, or asked about afterwards.
func isUsable(path string, isFolder bool) bool {
	if !strings.ContainsAny(path, `\:`) {
		return utf8.ValidString(path)
	}
	if isFolder {
		path += "/"
	}
	_, err := pathpolicy.Clean(path)
	return err == nil && utf8.ValidString(path)
}

// enrol keeps no more waiting files than could be reported, dropping those of the last rank first.
func (s *scanner) enrol(f *frontier, r rank, c candidate) {
	list := &s.waiting[r]
	if r == leading {
		list = &f.leading
	}
	*list = append(*list, c)
	if s.budget.filesLeft > 0 {
		s.budget.filesLeft--
		return
	}
	for last := ranks - 1; last > r; last-- {
		if len(s.waiting[last]) > 0 {
			list = &s.waiting[last]
			break
		}
	}
	dropped := (*list)[len(*list)-1]
	*list = (*list)[:len(*list)-1]
	s.budget.outOfFiles = true
	s.omissions.add(tooManyFiles, dropped.path)
}
