package gitops

import (
	"context"
	"fmt"
	"slices"

	"repoatlas/contracts/gen/gitv1"
	"repoatlas/shared/refusal"
)

// ChangedSince returns the sorted workspace-relative paths that differ between a revision and the
// working tree. Deleted and untracked files are among them; ignored ones are not.
func (c *Client) ChangedSince(ctx context.Context, revision string) ([]string, error) {
	reply, err := inspect(ctx, c, service.ChangedSince, &gitv1.ChangedSinceRequest{Revision: revision})
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(reply.GetPaths(), func(path string) bool { return !isRelativePath(path) }) {
		return nil, badReply("a path outside the workspace")
	}
	return append([]string{}, reply.GetPaths()...), nil
}

// Files are some of one tree's.
type Files struct {
	// Commit is empty when a tree was named.
	Commit string
	Tree   string
	// ByPath has an entry for every path that was asked for.
	ByPath map[string]File
}

// A File holds redacted UTF-8 without a BOM, whose lines end in LF.
type File struct {
	Exists   bool
	Text     string
	Redacted bool
}

// ReadFiles reads workspace-relative paths from a revision, or from the tree with the given id.
// A path that is sensitive, or is not a regular text file, is reported as absent.
func (c *Client) ReadFiles(ctx context.Context, revisionOrTree string, paths []string) (*Files, error) {
	for _, path := range paths {
		if !isRelativePath(path) {
			return nil, refusal.BadInput("path-invalid", fmt.Sprintf("%.200q is not a path inside the workspace", path),
				`give a workspace-relative path with "/" and no ".."`)
		}
	}
	reply, err := inspect(ctx, c, service.ReadFiles, &gitv1.ReadFilesRequest{Revision: revisionOrTree, Paths: paths, Policy: c.policy, SkipUnreadable: true})
	if err != nil {
		return nil, err
	}
	if !isObjectID(reply.GetTree()) || reply.GetCommit() != "" && !isObjectID(reply.GetCommit()) || len(reply.GetFiles()) != len(paths) {
		return nil, badReply("a malformed id, or other files than were asked for")
	}
	files := &Files{Commit: reply.GetCommit(), Tree: reply.GetTree(), ByPath: map[string]File{}}
	for i, file := range reply.GetFiles() {
		files.ByPath[paths[i]] = File{Exists: file.GetExists(), Text: file.GetText(), Redacted: file.GetRedacted()}
	}
	return files, nil
}
