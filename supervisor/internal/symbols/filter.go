package symbols

import (
	"net/url"
	"strings"

	"repoatlas/contracts/harness"
	"repoatlas/shared/redact"
	"repoatlas/supervisor/internal/snapshot"
)

// These keep a reply under the size that every tool promises, even with each byte escaped.
const (
	maxHoverBytes = 3500
	maxPathBytes  = 4000
)

// An Answer holds locations, or for a hover its contents.
type Answer struct {
	Locations []Location `json:"locations"`
	Contents  string     `json:"contents,omitempty"`
	// FilteredCount is how many results were outside the workspace, sensitive, unobserved or invalid.
	FilteredCount int  `json:"filteredCount"`
	Truncated     bool `json:"truncated"`
}

// Location has a one-based range.
type Location struct {
	SourcePath string        `json:"sourcePath"`
	Range      harness.Range `json:"range"`
}

func filter(latest *snapshot.Snapshot, result harness.LSPResult, limit int) *Answer {
	answer := &Answer{Locations: []Location{}}
	if result.Hover != nil {
		answer.Contents, _ = redact.Text(*result.Hover)
		if answer.Truncated = len(answer.Contents) > maxHoverBytes; answer.Truncated {
			answer.Contents = strings.ToValidUTF8(answer.Contents[:maxHoverBytes], "")
		}
		return answer
	}

	answer.Truncated = result.Total > len(result.Locations)
	pathBytes := 0
	for _, given := range result.Locations {
		location, ok := observed(latest, result.WorkspaceURI, given)
		pathBytes += len(location.SourcePath)
		switch {
		case !ok:
			answer.FilteredCount++
		case len(answer.Locations) == limit || pathBytes > maxPathBytes:
			answer.Truncated = true
		default:
			answer.Locations = append(answer.Locations, location)
		}
	}
	return answer
}

// observed accepts only a place inside a file that the snapshot read, which no sensitive file is.
func observed(latest *snapshot.Snapshot, workspaceURI string, given *harness.Location) (Location, bool) {
	if given == nil {
		return Location{}, false
	}
	file := latest.File(relativePath(workspaceURI, given.URI))
	start, end := given.Range.Start, given.Range.End
	ordered := start.Line < end.Line || start.Line == end.Line && start.Character <= end.Character
	if file == nil || !file.HasText() || !ordered || !holds(file, start) || !holds(file, end) {
		return Location{}, false
	}
	oneBased := func(at harness.Position) harness.Position {
		return harness.Position{Line: at.Line + 1, Character: at.Character + 1}
	}
	return Location{file.Path, harness.Range{Start: oneBased(start), End: oneBased(end)}}, true
}

func holds(file *snapshot.File, at harness.Position) bool {
	return at.Line >= 0 && at.Line <= file.LineCount() && at.Character >= 0 &&
		(at.Character <= width(file.Line(at.Line+1)) || file.Redacted(at.Line+1))
}

// relativePath gives "" for a document outside the workspace. It cleans nothing, so a path with
// ".." names no file of the snapshot.
func relativePath(workspaceURI, documentURI string) string {
	workspace, workspaceErr := url.Parse(workspaceURI)
	document, documentErr := url.Parse(documentURI)
	if workspaceErr != nil || documentErr != nil || workspace.Scheme == "" ||
		document.Scheme != workspace.Scheme || document.Host != workspace.Host || document.RawQuery+document.Fragment != "" {
		return ""
	}
	path, inside := strings.CutPrefix(document.Path, strings.TrimSuffix(workspace.Path, "/")+"/")
	if !inside {
		return ""
	}
	return path
}
