package query

import (
	"cmp"
	"fmt"
	"strings"
	"unicode/utf8"

	"repoatlas/shared/refusal"
	"repoatlas/supervisor/internal/snapshot"
)

// DefaultLookupLimit is the size of a page of references, or of each list of a file.
const DefaultLookupLimit = 150

const (
	linesBeforeEvidence = 8
	linesAfterEvidence  = 12
	linesOfAPage        = 80
)

// A LookupRequest names one thing. Its zero values mean the defaults.
type LookupRequest struct {
	Name       string `json:"name,omitempty" jsonschema:"a declared name, or Type.method"`
	Path       string `json:"path,omitempty" jsonschema:"alone, the file or folder to describe; with name, where the definition is, to pick one of several"`
	Line       int    `json:"line,omitempty" jsonschema:"with path, show the text from this line on; with name too, the definition's line"`
	EvidenceID string `json:"evidenceId,omitempty" jsonschema:"an id from an earlier result, to see it in context"`
	Limit      int    `json:"limit,omitempty" jsonschema:"references, or entries of each list, to return (default 150)"`
	Offset     int    `json:"offset,omitempty" jsonschema:"entries to skip, for the next page"`
}

// Check refuses a request that no snapshot could answer.
func (r LookupRequest) Check() error {
	const remedy = "give one of name, path and evidenceId; path may go with name to pick one of several definitions"
	switch named := strings.TrimSpace(r.Name) != "" || r.Path != ""; {
	case !named && r.EvidenceID == "":
		return refusal.BadInput("query-empty", "nothing was named to look up", remedy)
	case named && r.EvidenceID != "":
		return refusal.BadInput("invalid-arguments", "evidenceId cannot go with name or path", remedy)
	case utf8.RuneCountInString(r.Name) > MaxQueryCharacters:
		return refusal.BadInput("query-too-long", fmt.Sprintf("the name has more than %d characters", MaxQueryCharacters), remedy)
	case r.Line < 0 || r.Line > maxPage || r.Line > 0 && r.Path == "":
		return refusal.BadInput("invalid-arguments", "a line must be positive, and needs a path", "give the path too, or leave the line out")
	}
	return checkPage(r.Limit, r.Offset)
}

// Lookup describes a name, a file, a folder or a piece of evidence.
func Lookup(s *snapshot.Snapshot, request LookupRequest) (Answer, error) {
	if err := request.Check(); err != nil {
		return nil, err
	}
	request.Name, request.Limit = strings.TrimSpace(request.Name), cmp.Or(request.Limit, DefaultLookupLimit)
	if request.EvidenceID != "" {
		return lookupEvidence(s, request.EvidenceID)
	}
	files, err := filesAt(s, cmp.Or(request.Path, "."))
	if err != nil {
		return nil, err
	}
	if request.Name != "" {
		return lookupName(s, files, request), nil
	}
	path, _ := snapshot.RelativePath(s.Workspace, request.Path)
	switch file := s.File(path); {
	case file == nil:
		return lookupFolder(s, path, request), nil
	case request.Line == 0 || !file.HasText():
		return lookupFile(s, file, request), nil
	case request.Line > file.LineCount():
		return nil, refusal.BadInput("line-out-of-range", fmt.Sprintf("%q has %s", shownName(path), count(file.LineCount(), "line")), "name one of them")
	default:
		return inContext(s, file, s.LineEvidence(file, request.Line), 0, linesOfAPage-1), nil
	}
}

// An EvidenceResult shows one place with the lines around it.
type EvidenceResult struct {
	Common
	Evidence snapshot.Evidence `json:"evidence"`
	Within   string            `json:"within,omitempty"`
	// Context is absent for a file that was not read.
	Context *Passage `json:"context,omitempty"`
	Lines   int      `json:"lines"`

	file *snapshot.File
}

func lookupEvidence(s *snapshot.Snapshot, id string) (Answer, error) {
	evidence, found := s.Evidence(strings.TrimSpace(id))
	if !found {
		return nil, refusal.Blocked("unknown-evidence", fmt.Sprintf("%q names nothing in the latest analysis; an id ends when its file changes", shownName(id)),
			"search or look up the place again, and use the id that comes back")
	}
	return inContext(s, s.File(evidence.SourcePath), evidence, linesBeforeEvidence, linesAfterEvidence), nil
}

func inContext(s *snapshot.Snapshot, file *snapshot.File, evidence snapshot.Evidence, before, after int) *EvidenceResult {
	evidence.SourcePath, evidence.Observation = shown(evidence.SourcePath), snapshot.Clip(evidence.Observation, sourceLineBytes)
	if seen := evidence.ASTObservation; seen != nil {
		seen.Name, seen.Summary, seen.ModuleSpecifier = shownName(seen.Name), shownName(seen.Summary), shownName(seen.ModuleSpecifier)
	}
	result := &EvidenceResult{Common: commonOf(s), Evidence: evidence, Lines: file.LineCount(), file: file}
	if result.Lines > 0 {
		result.Context = new(passage(file, evidence.Line-before, evidence.Line+after))
	}
	if evidence.Line > 0 {
		result.Within = enclosing(file, file.LineStart(evidence.Line)+len(file.Line(evidence.Line))/2)
	}
	return result
}

func (r *EvidenceResult) shrink() bool {
	if r.Context == nil || r.Context.StartLine >= r.Context.EndLine {
		return false
	}
	line := max(r.Evidence.Line, 1)
	r.Context = new(passage(r.file, line-(line-r.Context.StartLine)*2/3, line+(r.Context.EndLine-line)*2/3))
	return true
}

// Text numbers the lines.
func (r *EvidenceResult) Text() string {
	var w writer
	summary := ""
	if seen := r.Evidence.ASTObservation; seen != nil {
		summary = seen.Summary
	}
	w.line("%s, %s%s %s", r.Evidence.SourcePath, r.Evidence.Locator,
		remarks(summary, prefixed("in ", r.Within), string(r.Evidence.Status)), r.Evidence.EvidenceID)
	if r.Context == nil {
		w.line("  %s", r.Evidence.Observation)
		return w.finish(&r.Common)
	}
	w.source(r.Context.StartLine, r.Context.Text)
	if r.Context.EndLine < r.Lines {
		w.line("The file has %d lines: to read on, look up its path with line %d.", r.Lines, r.Context.EndLine+1)
	}
	return w.finish(&r.Common)
}
