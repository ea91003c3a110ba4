package repo

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"repoatlas/contracts/gen/gitv1"
	"repoatlas/shared/refusal"
	"repoatlas/shared/safegit"
)

// committer is the user's checkout, so that a conditional include gives the identity that they would get.
func (r *Repo) committer() *safegit.Git {
	return r.git.WithSetting("user.useConfigOnly", "true").WithSetting("i18n.commitEncoding", "UTF-8")
}

func (r *Repo) readyToCommit(ctx context.Context, contents *gitv1.Contents) (w *worktree, author string, err error) {
	if w, err = r.holding(ctx, contents); err != nil {
		return nil, "", err
	}
	if err := refuseLocks(filepath.Join(w.admin, "index"), filepath.Join(w.admin, "HEAD")); err != nil {
		return nil, "", err
	}
	for _, role := range []string{"GIT_COMMITTER_IDENT", "GIT_AUTHOR_IDENT"} {
		author, err = line(ctx, r.committer(), "var", role)
		if failed, ok := errors.AsType[*safegit.ExitError](err); ok && failed.Code > 0 {
			return nil, "", refusal.Blocked("identity-missing", "Git has no identity to commit with: user.name or user.email is not set",
				"set both with `git config`, and make the same call again")
		} else if err != nil {
			return nil, "", err
		}
	}
	return w, strings.ToValidUTF8(author[:strings.LastIndexByte(author, '>')+1], "?"), nil
}

// CheckCommit refuses whatever CreateCommit would refuse.
func (r *Repo) CheckCommit(ctx context.Context, request *gitv1.CheckCommitRequest) (*gitv1.CheckCommitResponse, error) {
	_, author, err := r.readyToCommit(ctx, request.GetContents())
	return &gitv1.CheckCommitResponse{Author: author}, err
}

// CreateCommit commits the patched tree by its id, so no later edit to a file can get in.
func (r *Repo) CreateCommit(ctx context.Context, request *gitv1.CreateCommitRequest) (*gitv1.CreateCommitResponse, error) {
	contents := request.GetContents()
	w, _, err := r.readyToCommit(ctx, contents)
	if err != nil {
		return nil, err
	}
	tree := contents.GetPatchedTree()
	changed, err := r.between(ctx, w.base, tree)
	if err != nil {
		return nil, err
	}
	// Until HEAD names it, the object is only garbage.
	output, err := r.committer().RunWithInput(ctx, strings.NewReader(request.GetMessage()), "commit-tree", "--no-gpg-sign", "-p", w.base, tree)
	if err != nil {
		return nil, err
	}
	commit := strings.TrimSpace(string(output))
	if message, err := r.store.proveCommit(commit, w.base, tree); err != nil {
		return nil, err
	} else if message != request.GetMessage() {
		return nil, refusal.Blocked("commit-mismatch", "Git did not keep the message as it was approved", "reject the draft, and use a message of plain text")
	}

	if err = w.advance(ctx, changed, commit); err == nil {
		_, err = r.holding(ctx, &gitv1.Contents{Worktree: contents.GetWorktree(), PatchedTree: tree, Commit: commit})
	}
	return &gitv1.CreateCommitResponse{Commit: commit}, doubt(err)
}

// advance stages the changed paths by their ids, and moves HEAD if it is still at the base.
func (w *worktree) advance(ctx context.Context, changed []difference, commit string) error {
	var deleted, written []string
	for _, d := range changed {
		entry := fmt.Sprintf("%s %s\t%s", d.newMode, d.newID, d.path)
		if d.status == "D" {
			deleted = append(deleted, entry)
		} else {
			written = append(written, entry)
		}
	}
	if _, err := w.git.RunWithInput(ctx, nulList(append(deleted, written...)), "update-index", "-z", "--index-info"); err != nil {
		return err
	}
	_, err := w.git.Run(ctx, "update-ref", "--no-deref", "-m", "repoatlas: commit", "HEAD", commit, w.base)
	return err
}
