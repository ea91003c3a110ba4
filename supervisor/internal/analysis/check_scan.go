package analysis

import (
	"bytes"
	"crypto/sha256"
	"io/fs"
	"slices"
	"strings"
	"unicode/utf8"
	"unsafe"

	"repoatlas/contracts/capability"
	"repoatlas/contracts/gen/readerv1"
	"repoatlas/supervisor/internal/snapshot"
)

const (
	maxWordBytes  = 64
	maxStampBytes = 1024
	maxCauses     = 64
	// Text can be longer than its file: a legacy byte takes up to three, and a short secret a long marker.
	maxTextGrowth = 8
	maxTextSlack  = 1024
)

var unreadStatuses = map[readerv1.FileState]snapshot.Status{
	readerv1.FileState_FILE_STATE_SAFETY_SKIPPED:   snapshot.SafetySkipped,
	readerv1.FileState_FILE_STATE_READ_FAILED:      snapshot.ReadFailed,
	readerv1.FileState_FILE_STATE_BUDGET_EXHAUSTED: snapshot.BudgetExhausted,
}

func validPath(path string) bool {
	return len(path) <= snapshot.MaxPathBytes && fs.ValidPath(path) && !strings.ContainsRune(path, 0)
}

// validWord accepts causes, kinds and the names of budgets, which are shown unquoted.
func validWord(word string) bool {
	return word != "" && len(word) <= maxWordBytes && !strings.ContainsFunc(word, func(r rune) bool {
		return r != '-' && (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9')
	})
}

func (r *run) checkFile(listed *readerv1.File) (*snapshot.File, error) {
	file := &snapshot.File{
		Path: listed.GetPath(), Size: listed.GetSize(), Stamp: listed.GetStamp(), Status: snapshot.Confirmed,
		Content: snapshot.NoContent, Syntax: snapshot.NoSyntax, Linkage: snapshot.NoLinkage,
	}
	var complaint string
	switch {
	case !validPath(file.Path) || file.Path == "." || !snapshot.InScope(r.scope, file.Path) && !r.enclosesScope(file.Dir()):
		complaint = "listed a path outside the workspace or the scope"
	case r.byPath[file.Path] != nil:
		complaint = "listed a path twice"
	case int64(len(r.files)) >= r.config.MaxCandidateFiles:
		complaint = "listed more than maxCandidateFiles"
	case file.Size < 0 || len(file.Stamp) > maxStampBytes:
		complaint = "sent impossible metadata"
	default:
		complaint = r.checkState(file, listed)
	}
	if complaint != "" {
		return nil, misbehaved(capability.Reader, complaint)
	}
	return file, nil
}

// enclosesScope reports whether a folder stands above the scope, so that its manifests bear on it.
func (r *run) enclosesScope(folder string) bool {
	return folder == "." || slices.ContainsFunc(r.scope, func(root string) bool { return strings.HasPrefix(root, folder+"/") })
}

func (r *run) checkState(file *snapshot.File, listed *readerv1.File) (complaint string) {
	before := r.known(file.Path)
	switch state := listed.GetState(); state {
	case readerv1.FileState_FILE_STATE_READ:
		file.Validation = snapshot.FreshlyRead
		return r.checkText(file, listed, before)
	case readerv1.FileState_FILE_STATE_METADATA_REUSED, readerv1.FileState_FILE_STATE_CONTENT_REUSED:
		if before == nil || len(listed.GetSha256()) > 0 && !bytes.Equal(listed.GetSha256(), before.SHA256[:]) {
			return "said that a file was unchanged which the session does not hold"
		}
		file.Path, file.Content, file.Validation = before.Path, before.Content, snapshot.ContentChecked
		if state == readerv1.FileState_FILE_STATE_METADATA_REUSED {
			file.Stamp, file.Validation = before.Stamp, snapshot.MetadataReused
		}
	default:
		file.Status, file.Cause = unreadStatuses[state], listed.GetCause()
		if file.Status == "" || !validWord(file.Cause) {
			return "sent a file with an unknown state or cause"
		}
	}
	return ""
}

func (r *run) checkText(file *snapshot.File, listed *readerv1.File, before *snapshot.File) (complaint string) {
	text := listed.GetText()
	r.textBytes += int64(len(text))
	if (int64(len(text))-maxTextSlack)/maxTextGrowth > r.config.MaxFileBytes || (r.textBytes-maxTextSlack)/maxTextGrowth > r.config.MaxTotalBytes {
		return "sent more text than the budgets allow"
	}
	sum := sha256.Sum256(text)
	if !bytes.Equal(sum[:], listed.GetSha256()) || !utf8.Valid(text) || !slices.IsSorted(listed.GetRedactedLines()) {
		return "sent text that is not UTF-8 or does not match its description"
	}
	if before != nil && before.SHA256 == sum {
		file.Content = before.Content
	} else { // the response is ours and is never written to again, so the text need not be copied
		file.Content = snapshot.NewContent(file.Path, unsafe.String(unsafe.SliceData(text), len(text)), sum, listed.GetRedactedLines())
	}
	return ""
}

func (r *run) checkSummary(summary *readerv1.ScanSummary) error {
	invalid := misbehaved(capability.Reader, "sent a malformed summary")
	budgets := summary.GetExhaustedBudgets()
	if len(summary.GetOmissions()) > maxCauses || len(budgets) > maxCauses || slices.ContainsFunc(budgets, func(name string) bool { return !validWord(name) }) {
		return invalid
	}
	r.exhausted = append(r.exhausted, budgets...)
	for _, omission := range summary.GetOmissions() {
		if !validWord(omission.GetCause()) || omission.GetCount() < 0 {
			return invalid
		}
		// A sample may be the very path that was too long or odd to list.
		samples := slices.DeleteFunc(omission.GetSamplePaths(), func(path string) bool { return !validPath(strings.TrimSuffix(path, "/")) })
		r.omissions = append(r.omissions, snapshot.Cause{
			Cause: omission.GetCause(), Status: omissionStatus(omission), Count: int(omission.GetCount()),
			SamplePaths: samples[:min(len(samples), snapshot.MaxSamplePaths)], Incomplete: omission.GetIncomplete(),
		})
	}
	return nil
}

func omissionStatus(omission *readerv1.Omission) snapshot.Status {
	switch {
	case !omission.GetIncomplete():
		return snapshot.SafetySkipped
	case slices.Contains([]string{"too-many-files", "total-bytes-exceeded", "walk-limit-reached"}, omission.GetCause()):
		return snapshot.BudgetExhausted
	}
	return snapshot.NotAnalyzed
}
