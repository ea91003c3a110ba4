package repo

import (
	"context"
	"slices"

	"github.com/go-git/go-git/v5/plumbing"

	"repoatlas/contracts/gen/gitv1"
)

// InspectSource describes the user's checkout.
func (r *Repo) InspectSource(ctx context.Context, request *gitv1.InspectSourceRequest) (*gitv1.InspectSourceResponse, error) {
	at, _, err := head(r.store)
	if err != nil {
		return nil, err
	}
	changes, err := r.git.Status(ctx)
	if err != nil {
		return nil, err
	}
	reply := &gitv1.InspectSourceResponse{RepositoryRoot: r.Root, Workspace: r.granted.Workspace, Head: at, Clean: len(changes) == 0}
	if commit := request.GetCommit(); plumbing.IsHash(commit) {
		reply.Ancestry, err = r.ancestry(ctx, at, commit)
	}
	return reply, err
}

// ancestry leaves long walks to Git, which has a commit graph and knows where a shallow clone ends.
func (r *Repo) ancestry(ctx context.Context, source, commit string) (gitv1.Ancestry, error) {
	found, err := r.store.commit(commit)
	switch {
	case err != nil:
		return gitv1.Ancestry_ANCESTRY_COMMIT_MISSING, ctx.Err()
	case source == commit:
		return gitv1.Ancestry_ANCESTRY_SAME, nil
	case slices.Contains(found.ParentHashes, plumbing.NewHash(source)):
		return gitv1.Ancestry_ANCESTRY_SOURCE_BEHIND, nil
	}
	if ahead, err := yes(ctx, r.git, "merge-base", "--is-ancestor", commit, source); ahead || err != nil {
		return gitv1.Ancestry_ANCESTRY_SOURCE_AHEAD, err
	}
	if behind, err := yes(ctx, r.git, "merge-base", "--is-ancestor", source, commit); behind || err != nil {
		return gitv1.Ancestry_ANCESTRY_SOURCE_BEHIND, err
	}
	return gitv1.Ancestry_ANCESTRY_DIVERGED, nil
}
