package analysis

import (
	"bytes"
	"context"

	"repoatlas/contracts/gen/readerv1"
	"repoatlas/supervisor/internal/snapshot"
)

// Unchanged reads one file again, and reports whether its text is still the snapshot's.
func (a *Analyzer) Unchanged(ctx context.Context, file *snapshot.File) (bool, error) {
	same := false
	request := (&run{Analyzer: a, scope: []string{file.Path}}).scanRequest()
	request.SkipMissingScope = true
	err := a.source.Scan(ctx, request, func(response *readerv1.ScanResponse) error {
		for _, read := range response.GetFiles() {
			same = same || read.GetPath() == file.Path && bytes.Equal(read.GetSha256(), file.SHA256[:])
		}
		return nil
	})
	return same, err
}
