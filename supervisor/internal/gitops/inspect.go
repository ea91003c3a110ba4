package gitops

import (
	"context"

	"repoatlas/contracts/gen/gitv1"
)

// A WorktreeState says nothing more unless the worktree is Owned.
type WorktreeState struct {
	Owned bool
	Head  string
	// ChangedPathCount counts what differs from Head, untracked and ignored files included.
	ChangedPathCount int
	// Departure says how it differs from the expected contents. It is empty when it does not.
	Departure string
	// CommitReferenced means that a branch or a tag keeps the expected commit alive.
	CommitReferenced bool
}

// InspectWorktree compares a worktree with what it should hold.
func (c *Client) InspectWorktree(ctx context.Context, expected Contents) (*WorktreeState, error) {
	return c.inspectWorktree(ctx, &gitv1.InspectWorktreeRequest{Expected: expected.wire()})
}

// CheckWorktree is InspectWorktree without ChangedPathCount, which doubles its cost.
func (c *Client) CheckWorktree(ctx context.Context, expected Contents) (*WorktreeState, error) {
	return c.inspectWorktree(ctx, &gitv1.InspectWorktreeRequest{Expected: expected.wire(), SkipCount: true})
}

func (c *Client) inspectWorktree(ctx context.Context, request *gitv1.InspectWorktreeRequest) (*WorktreeState, error) {
	reply, err := inspect(ctx, c, service.InspectWorktree, request)
	if err != nil || !reply.GetOwned() {
		return &WorktreeState{}, err
	}
	if !isObjectID(reply.GetHead()) {
		return nil, badReply("a malformed revision")
	}
	return &WorktreeState{true, reply.GetHead(), int(reply.GetChangedPathCount()), phrase(reply.GetDeparture()), reply.GetCommitReferenced()}, nil
}

// A SourceState describes the user's checkout.
type SourceState struct {
	RepositoryRoot, Workspace string
	Head                      string
	Clean                     bool
	Ancestry                  gitv1.Ancestry
}

// InspectSource also relates HEAD to commit, unless that is empty.
func (c *Client) InspectSource(ctx context.Context, commit string) (*SourceState, error) {
	reply, err := inspect(ctx, c, service.InspectSource, &gitv1.InspectSourceRequest{Commit: commit})
	if err != nil {
		return nil, err
	}
	if !isObjectID(reply.GetHead()) {
		return nil, badReply("a malformed revision")
	}
	return &SourceState{reply.GetRepositoryRoot(), reply.GetWorkspace(), reply.GetHead(), reply.GetClean(), reply.GetAncestry()}, nil
}
