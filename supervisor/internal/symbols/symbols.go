// Package symbols asks the host's language service about one place in the snapshot, and passes on
// only what the snapshot could have shown. It starts no language server.
package symbols

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode/utf16"

	"repoatlas/contracts/harness"
	"repoatlas/shared/pathpolicy"
	"repoatlas/shared/redact"
	"repoatlas/shared/refusal"
	"repoatlas/supervisor/internal/analysis"
	"repoatlas/supervisor/internal/config"
	"repoatlas/supervisor/internal/hostlink"
	"repoatlas/supervisor/internal/snapshot"
)

// Operations lists what may be asked.
var Operations = []string{"goToDefinition", "findReferences", "goToImplementation", "hover"}

// maxLocationsExamined bounds a reply before it is filtered.
const maxLocationsExamined = 2000

// A Query is one-based, and counts UTF-16 units.
type Query struct {
	Operation  string `json:"operation"`
	SourcePath string `json:"sourcePath" jsonschema:"a workspace-relative file of the latest analysis"`
	Line       int    `json:"line" jsonschema:"one-based"`
	Character  int    `json:"character" jsonschema:"one-based, in UTF-16 units"`
}

// A Service belongs to one session.
type Service struct {
	Link     *hostlink.Link
	Analysis *analysis.Analyzer
	Settings config.Symbols
}

// Ask answers one query. Every error is a refusal or the context's.
func (s Service) Ask(ctx context.Context, query Query) (*Answer, error) {
	latest, err := s.Analysis.Latest()
	if err != nil {
		return nil, err
	}
	file, err := fileAt(latest, query)
	if err != nil {
		return nil, err
	}
	if err := s.checkUnchanged(ctx, file); err != nil {
		return nil, err
	}
	result, err := s.delegate(ctx, harness.LSPRequest{
		Operation: query.Operation, Path: file.Path, MaxLocations: maxLocationsExamined,
		Position: harness.Position{Line: query.Line - 1, Character: query.Character - 1},
	})
	if err != nil {
		return nil, err
	}
	if err := s.checkUnchanged(ctx, file); err != nil {
		return nil, err
	}
	return filter(latest, result, int(s.Settings.MaxResults)), nil
}

func fileAt(latest *snapshot.Snapshot, query Query) (*snapshot.File, error) {
	path, err := pathpolicy.Clean(query.SourcePath)
	if err != nil {
		return nil, err
	}
	file := latest.File(path)
	if file == nil || !file.HasText() {
		return nil, refusal.BadInput("source-not-observed", fmt.Sprintf("%q was not read by the latest analysis", path),
			"name a file that repo_atlas_search or repo_atlas_lookup returned")
	}
	line := file.Line(query.Line)
	// The service reads the real text, in which everything from a secret on stands elsewhere.
	if before, _, found := strings.Cut(line, redact.Placeholder); found && file.Redacted(query.Line) && query.Character > width(before) {
		return nil, refusal.Blocked("cursor-after-redaction", "a redaction has shifted this position",
			"put the cursor before the redacted value, or on another line that names the symbol")
	}
	if query.Line > file.LineCount() || query.Character > width(line)+1 {
		return nil, refusal.BadInput("cursor-outside-source", fmt.Sprintf("%s has no position %d:%d", path, query.Line, query.Character),
			"give a one-based line and character inside the file")
	}
	return file, nil
}

func width(text string) int { return len(utf16.Encode([]rune(text))) }

func (s Service) checkUnchanged(ctx context.Context, file *snapshot.File) error {
	unchanged, err := s.Analysis.Unchanged(ctx, file)
	if err == nil && !unchanged {
		err = refusal.Blocked("source-changed", file.Path+" has changed since the analysis", "call repo_atlas_analyze, then ask again")
	}
	return err
}

func (s Service) delegate(ctx context.Context, request harness.LSPRequest) (result harness.LSPResult, err error) {
	bounded, cancel := context.WithTimeout(ctx, time.Duration(s.Settings.TimeoutMs)*time.Millisecond)
	defer cancel()
	const remedy = "use repo_atlas_lookup, which needs no language service"
	switch err = s.Link.Call(bounded, harness.LSPMethod, request, &result); {
	case err == nil || ctx.Err() != nil:
		return result, ctx.Err()
	case errors.Is(err, context.DeadlineExceeded):
		return result, refusal.Blocked("language-service-timed-out",
			fmt.Sprintf("the host's language service gave no answer in %d ms", s.Settings.TimeoutMs), remedy)
	default:
		// Its own words may quote a file that we would never open.
		return result, refusal.Blocked("language-service-unavailable", "the host has no working language service for this file", remedy)
	}
}
