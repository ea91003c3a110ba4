package query

import (
	"cmp"
	"fmt"
	"math"
	"strings"
	"unicode/utf8"

	"repoatlas/shared/refusal"
	"repoatlas/supervisor/internal/snapshot"
)

// Bounds and defaults of a search.
const (
	MaxQueryCharacters = 500
	DefaultSearchLimit = 10
)

// A SearchRequest asks where something is. Its zero values mean the defaults.
type SearchRequest struct {
	Query  string `json:"query" jsonschema:"a name, some words, a literal text or part of a path; not a regular expression"`
	Path   string `json:"path,omitempty" jsonschema:"search only this file or folder"`
	Limit  int    `json:"limit,omitempty" jsonschema:"hits to return (default 10)"`
	Offset int    `json:"offset,omitempty" jsonschema:"hits to skip, for the next page"`
}

// A SearchResult has the best hits first.
type SearchResult struct {
	Common
	TotalMatches int   `json:"totalMatches"`
	TotalFiles   int   `json:"totalFiles"`
	Hits         []Hit `json:"hits"`

	offset int
}

// A Hit is one line, or a file that matched by its path.
type Hit struct {
	EvidenceID string `json:"evidenceId"`
	SourcePath string `json:"sourcePath"`
	Locator    string `json:"locator"`
	Line       int    `json:"line,omitempty"`
	Excerpt    string `json:"excerpt"`
	// Defines names what the line declares. Otherwise Within names the declaration around it.
	Defines          string              `json:"defines,omitempty"`
	Within           string              `json:"within,omitempty"`
	Role             snapshot.Role       `json:"role,omitempty"`
	Status           snapshot.Status     `json:"status"`
	Score            float64             `json:"score"`
	SourceValidation snapshot.Validation `json:"sourceValidation"`
}

// Check refuses a request that no snapshot could answer.
func (r SearchRequest) Check() error {
	const remedy = `give a name or a few words, such as "parseConfig" or "retry on timeout"`
	if strings.TrimSpace(r.Query) == "" {
		return refusal.BadInput("query-empty", "the query is empty", remedy)
	}
	if utf8.RuneCountInString(r.Query) > MaxQueryCharacters {
		return refusal.BadInput("query-too-long", fmt.Sprintf("the query has more than %d characters", MaxQueryCharacters), remedy)
	}
	return checkPage(r.Limit, r.Offset)
}

// maxPage keeps sums of offsets and limits far from overflow.
const maxPage = 1 << 30

func checkPage(limit, offset int) error {
	if min(limit, offset) < 0 || max(limit, offset) > maxPage {
		return refusal.BadInput("invalid-arguments", "limit or offset is out of range", "give a positive number, or leave it out")
	}
	return nil
}

// Search looks through the whole text of every file.
func Search(s *snapshot.Snapshot, request SearchRequest) (*SearchResult, error) {
	if err := request.Check(); err != nil {
		return nil, err
	}
	files, err := filesAt(s, cmp.Or(request.Path, "."))
	if err != nil {
		return nil, err
	}
	limit := cmp.Or(request.Limit, DefaultSearchLimit)
	ranked := rank(s, files, newPattern(strings.TrimSpace(strings.ToValidUTF8(request.Query, "\uFFFD"))), request.Offset+limit)

	result := &SearchResult{Common: commonOf(s), TotalMatches: ranked.matches, TotalFiles: ranked.files, Hits: []Hit{}, offset: request.Offset}
	for _, found := range pageOf(ranked.best, request.Offset, limit) {
		result.Hits = append(result.Hits, found.hit())
	}
	result.page(result.offset, len(result.Hits), result.TotalMatches)
	if ranked.partial && ranked.matches > 0 {
		result.limit("No file holds every word, so these hold only some.")
	}
	if ranked.matches == 0 {
		if names := nearestNames(s, strings.TrimSpace(request.Query)); len(names) > 0 {
			result.limit("The nearest declared names: %s.", sampleOf(names, len(names)))
		}
		result.limit("Ignored, sensitive and binary files are not searched, and secrets are redacted.")
	}
	if ranked.matches <= limit {
		noteUnread(&result.Common, s)
	}
	return result, nil
}

// filesAt returns a file, or all below a folder.
func filesAt(s *snapshot.Snapshot, given string) ([]*snapshot.File, error) {
	path, err := snapshot.RelativePath(s.Workspace, given)
	if err != nil {
		return nil, err
	}
	if files := filesOf(s, path); len(files) > 0 || path == "." {
		return files, nil
	}
	remedy := "check the path; analyse again if the file is new. Ignored and excluded files are never listed"
	if paths := nearestPaths(s, path); len(paths) > 0 {
		remedy = "the nearest paths are " + sampleOf(paths, len(paths)) + "; " + remedy
	}
	return nil, refusal.Blocked("unknown-path", fmt.Sprintf("%q is unknown: the analysis listed no such file or folder", shownName(path)), remedy)
}

func filesOf(s *snapshot.Snapshot, path string) []*snapshot.File {
	if file := s.File(path); file != nil {
		return []*snapshot.File{file}
	}
	return s.Under(path)
}

func (m match) hit() Hit {
	hit := Hit{
		SourcePath: shown(m.file.Path), Locator: snapshot.Locator(m.line), Line: m.line, Role: roleNote(m.file),
		Status: snapshot.Confirmed, Score: math.Round(m.score*10) / 10, SourceValidation: m.file.Validation,
	}
	line := m.file.Line(max(m.line, 1))
	switch {
	case m.line == 0:
		hit.EvidenceID, hit.Excerpt = m.file.FileID(), excerpt(line, 0, excerptBytes)
	case m.declaration != nil:
		hit.EvidenceID, hit.Status = m.file.DeclarationID(m.declaration), snapshot.SyntaxConfirmed
		hit.Defines = shownName(m.declaration.QualifiedName())
		hit.Excerpt = excerpt(line, offsetOfColumn(line, int(m.declaration.Column)), excerptBytes)
	default:
		hit.EvidenceID, hit.Within = m.file.LineID(m.line), enclosing(m.file, m.at)
		hit.Excerpt = excerpt(line, m.at-m.file.LineStart(m.line), excerptBytes)
	}
	return hit
}

func (r *SearchResult) shrink() bool {
	if len(r.Hits) <= 1 {
		return false
	}
	r.Hits = r.Hits[:fewer(len(r.Hits))]
	r.page(r.offset, len(r.Hits), r.TotalMatches)
	return true
}

// Text gives two lines to a hit.
func (r *SearchResult) Text() string {
	var w writer
	if r.TotalMatches == 0 {
		w.line("No match.")
		return w.finish(&r.Common)
	}
	w.line("Matches in %s: %s", count(r.TotalFiles, "file"), rangeOf(r.offset, len(r.Hits), r.TotalMatches))
	for _, hit := range r.Hits {
		if hit.Line == 0 {
			w.line("%s%s %s", hit.SourcePath, remarks("by its path", string(hit.Role)), hit.EvidenceID)
			continue
		}
		w.line("%s:%d%s %s", hit.SourcePath, hit.Line,
			remarks(prefixed("defines ", hit.Defines), prefixed("in ", hit.Within), string(hit.Role)), hit.EvidenceID)
		w.line("  %s", hit.Excerpt)
	}
	return w.finish(&r.Common)
}
