// Package scan walks a workspace and reports its files: decoded, redacted and within budget.
//
// Folders are visited breadth first and names in byte order, and every budget is charged in that
// order, so the same tree gives the same report however the work falls on the cores.
package scan

import (
	"context"
	"crypto/sha256"
	"fmt"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"repoatlas/contracts/gen/readerv1"
	"repoatlas/contracts/version"
	"repoatlas/plugins/reader/internal/ignore"
	"repoatlas/plugins/reader/internal/source"
	"repoatlas/shared/pathpolicy"
)

// A Workspace is what is scanned.
type Workspace struct {
	Source source.Source
	// Key tells this root from any other, so that no stamp is trusted across roots.
	Key string
	// Prefix is the root's path in its repository: "" or ending in a slash.
	Prefix string
	// OuterIgnoreFiles returns the ignore files that the walk will not meet, lowest precedence first.
	OuterIgnoreFiles func(ctx context.Context, maxBytes int64) ([]IgnoreFile, error)
}

type scanner struct {
	Workspace
	request *readerv1.ScanRequest
	send    func(*readerv1.ScanResponse) error

	policy      *pathpolicy.Policy
	scope       scope
	known       map[string]*readerv1.KnownFile
	stampPrefix string

	matcher     ignore.Matcher
	ignoreLines int
	budget      budget
	omissions   omissions
	// waiting holds, by rank, the files that are reported once the walk has ended.
	waiting [ranks][]candidate
	// batchBytes starts small, so that the parser has work at once, and then doubles.
	batchBytes int64
	index      gitIndex
}

// Run sends every file once, in batches, and then a summary.
func Run(ctx context.Context, workspace Workspace, request *readerv1.ScanRequest, send func(*readerv1.ScanResponse) error) error {
	limits, policy := request.GetBudget(), request.GetPolicy()
	if limits.GetMaxCandidateFiles() <= 0 || limits.GetMaxFileBytes() <= 0 || limits.GetMaxTotalBytes() <= 0 {
		return status.Error(codes.InvalidArgument, "every budget must be above zero")
	}
	s := &scanner{
		Workspace: workspace, request: request, send: send,
		policy:      pathpolicy.New(policy.GetExcludeDirs(), policy.GetSensitiveFilePatterns()),
		known:       make(map[string]*readerv1.KnownFile, len(request.GetKnown())),
		stampPrefix: stampPrefix(workspace.Key, policy),
		budget:      newBudget(limits),
		batchBytes:  firstBatchBytes,
	}
	for _, file := range request.GetKnown() {
		s.known[file.GetPath()] = file
	}
	var err error
	if s.scope, err = findScope(ctx, workspace.Source, request.GetScope(), request.GetSkipMissingScope()); err != nil {
		return err
	}
	if err := s.walk(ctx); err != nil {
		return err
	}
	for _, candidates := range s.waiting {
		if err := s.report(ctx, candidates); err != nil {
			return err
		}
	}
	return send(&readerv1.ScanResponse{Summary: &readerv1.ScanSummary{
		Omissions: s.omissions.sorted(), BytesRead: s.budget.bytesRead, ExhaustedBudgets: s.budget.exhausted(),
	}})
}

// stampPrefix makes a stamp worthless under another root, policy or release.
func stampPrefix(key string, policy *readerv1.Policy) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q %t", version.Number, key,
		policy.GetExcludeDirs(), policy.GetSensitiveFilePatterns(), policy.GetRespectGitIgnore()))
	return string(sum[:8])
}
