package repo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"

	"repoatlas/contracts/gen/gitv1"
	"repoatlas/shared/gitlocate"
	"repoatlas/shared/refusal"
	"repoatlas/shared/safegit"
)

// Files of our own in a worktree's record.
const (
	nonceFile = "repoatlas-nonce"
	// patchedIndex describes the patched files, so that the worktree's own index stays unstaged until the commit.
	patchedIndex = "repoatlas-index"
)

var (
	isWorktreeName = regexp.MustCompile(`^[a-z0-9-]{1,64}$`).MatchString

	errNotOwned = refusal.Blocked("worktree-not-owned", "the worktree is gone, or is no longer the one that this session made",
		"put it back as it was, or prepare a new proposal")
)

// A worktree is one that has been shown to be ours.
type worktree struct {
	*Repo
	path, admin, base string
	// git runs in the worktree, and hides the Repo's own.
	git *safegit.Git
}

func (r *Repo) locate(wanted *gitv1.Worktree) (path, admin string, err error) {
	if !isWorktreeName(wanted.GetName()) || r.granted.Worktrees == "" || wanted.GetNonce() == "" || !plumbing.IsHash(wanted.GetBaseRevision()) {
		return "", "", errors.New("the request names no worktree")
	}
	return filepath.Join(r.granted.Worktrees, wanted.GetName()), filepath.Join(r.CommonDir, "worktrees", wanted.GetName()), nil
}

func (r *Repo) owned(ctx context.Context, wanted *gitv1.Worktree) (*worktree, error) {
	path, admin, err := r.locate(wanted)
	if err != nil {
		return nil, err
	}
	found, err := gitlocate.Find(path)
	if err != nil || !gitlocate.IsRealDir(path) || found.Root != path || found.GitDir != admin || found.CommonDir != r.CommonDir {
		return nil, errNotOwned
	}
	if nonce, err := os.ReadFile(filepath.Join(admin, nonceFile)); err != nil || string(nonce) != wanted.GetNonce() {
		return nil, errNotOwned
	}
	git, err := safegit.OpenAt(ctx, r.granted, admin, path)
	if err != nil {
		return nil, err
	}
	// No setting of the repository's may make an edit go unseen.
	git = git.WithSetting("core.ignoreStat", "false").WithSetting("core.trustctime", "true").
		WithSetting("core.checkStat", "default").WithSetting("core.splitIndex", "false").WithSetting("core.ignoreCase", "false")
	return &worktree{Repo: r, path: path, admin: admin, base: wanted.GetBaseRevision(), git: git}, nil
}

// holding returns the worktree only if it holds exactly contents.
func (r *Repo) holding(ctx context.Context, contents *gitv1.Contents) (*worktree, error) {
	w, err := r.owned(ctx, contents.GetWorktree())
	if err != nil {
		return nil, err
	}
	departure, err := w.departure(ctx, contents)
	if err == nil && departure != "" {
		err = refusal.Blocked("worktree-changed", "the worktree no longer holds exactly what was reviewed: "+departure,
			"undo that in the worktree and make the same call again, or prepare a new proposal")
	}
	return w, err
}

func (w *worktree) withPatchedIndex() *safegit.Git {
	return w.git.WithEnv("GIT_INDEX_FILE=" + filepath.Join(w.admin, patchedIndex))
}

func (w *worktree) head(ctx context.Context) (commit, branch string, err error) {
	return head(openStore(ctx, w.git, w.admin, w.CommonDir))
}

// departure says how the worktree differs from contents, or "" if it does not.
func (w *worktree) departure(ctx context.Context, contents *gitv1.Contents) (string, error) {
	at, branch, err := w.head(ctx)
	if err != nil || branch != "" || at != cmp.Or(contents.GetCommit(), w.base) {
		return "its HEAD has moved", nil
	}
	git, uncommitted := w.git, contents.GetPatchedTree() != "" && contents.GetCommit() == ""
	if uncommitted {
		git = w.withPatchedIndex()
		if departure, err := w.stagingDeparture(ctx, contents.GetPatchedTree()); err != nil || departure != "" {
			return departure, err
		}
	}
	changes, err := git.Status(ctx, "--ignored=matching")
	if err != nil {
		return "", err
	}
	changes = slices.DeleteFunc(changes, func(c safegit.Change) bool { return uncommitted && !c.Unstaged && !c.Untracked })
	if len(changes) > 0 {
		return "files differ: " + sample(pathsOf(changes)), nil
	}
	return w.unseenByStatus(ctx, git)
}

// stagingDeparture wants the patched index at the patched tree, and nothing but parts of it staged.
func (w *worktree) stagingDeparture(ctx context.Context, tree string) (string, error) {
	if same, err := yes(ctx, w.withPatchedIndex(), "diff-index", "--cached", "--quiet", tree, "--"); !same {
		return "its record of the patched tree was altered", err
	}
	var differing [2][]string
	for i, side := range []string{w.base, tree} {
		output, err := w.git.Run(ctx, "diff-index", "--cached", "--name-only", "--no-renames", "-z", side, "--")
		if err != nil {
			return "", err
		}
		differing[i] = safegit.Fields(output)
	}
	if foreign := slices.DeleteFunc(differing[0], func(path string) bool { return !slices.Contains(differing[1], path) }); len(foreign) > 0 {
		return "other content is staged: " + sample(foreign), nil
	}
	return "", nil
}

// unseenByStatus looks where Git's status does not: at files that the index tells it to trust, and into submodules.
func (w *worktree) unseenByStatus(ctx context.Context, git *safegit.Git) (string, error) {
	output, err := git.Run(ctx, "ls-files", "-z", "-v", "--stage")
	for _, record := range safegit.Fields(output) {
		about, path, _ := strings.Cut(record, "\t")
		words := strings.Fields(about)
		flag, mode, blob := words[0], words[1], words[2]
		if mode == "160000" {
			if inside, _ := os.ReadDir(filepath.Join(w.path, path)); len(inside) > 0 {
				return fmt.Sprintf("the submodule %.200q is not empty", path), nil
			}
		} else if sparse := flag == "S" && !exists(filepath.Join(w.path, path)); flag != "H" && !sparse && !git.HoldsBlob(path, blob) {
			return "files differ: " + sample([]string{path}), nil
		}
	}
	return "", err
}

// InspectWorktree compares a worktree with what it should hold.
func (r *Repo) InspectWorktree(ctx context.Context, request *gitv1.InspectWorktreeRequest) (*gitv1.InspectWorktreeResponse, error) {
	expected := request.GetExpected()
	w, err := r.owned(ctx, expected.GetWorktree())
	if errors.Is(err, errNotOwned) {
		return &gitv1.InspectWorktreeResponse{}, nil
	} else if err != nil {
		return nil, err
	}
	reply := &gitv1.InspectWorktreeResponse{Owned: true}
	if reply.Head, _, err = w.head(ctx); err != nil {
		return nil, err
	}
	if reply.Departure, err = w.departure(ctx, expected); err != nil {
		return nil, err
	}
	if !request.GetSkipCount() {
		changes, err := w.git.Status(ctx, "--ignored=matching", "--untracked-files=all")
		if err != nil {
			return nil, err
		}
		reply.ChangedPathCount = uint32(len(changes))
	}
	if commit := expected.GetCommit(); commit != "" {
		refs, err := line(ctx, r.git, "for-each-ref", "--count=1", "--contains="+commit, "refs/heads", "refs/tags")
		reply.CommitReferenced = err == nil && refs != ""
	}
	return reply, nil
}

// CreateWorktree checks the base out, detached.
func (r *Repo) CreateWorktree(ctx context.Context, request *gitv1.CreateWorktreeRequest) (*gitv1.CreateWorktreeResponse, error) {
	wanted := request.GetWorktree()
	path, admin, err := r.locate(wanted)
	if err != nil {
		return nil, err
	}
	if at, _, err := head(r.store); err != nil || at != wanted.GetBaseRevision() {
		return nil, cmp.Or(err, sourceMoved(at, wanted.GetBaseRevision()))
	}
	if exists(path) || exists(admin) {
		return nil, errors.New("the worktree's name is taken")
	}

	// The checkout is a step of its own, so that the worktree's own configuration is blanked for it.
	if _, err := r.git.Run(ctx, "worktree", "add", "--quiet", "--detach", "--no-checkout", path, wanted.GetBaseRevision()); err != nil {
		if ctx.Err() == nil && !exists(path) && !exists(admin) {
			return nil, err
		}
		return nil, doubt(err)
	}
	return &gitv1.CreateWorktreeResponse{AdminDir: admin}, doubt(r.populate(ctx, wanted, admin))
}

func (r *Repo) populate(ctx context.Context, wanted *gitv1.Worktree, admin string) error {
	if err := os.WriteFile(filepath.Join(admin, nonceFile), []byte(wanted.GetNonce()), 0o600); err != nil {
		return err
	}
	w, err := r.owned(ctx, wanted)
	if err != nil {
		return err
	}
	if _, err := w.git.Run(ctx, "read-tree", "--reset", "-u", "--no-recurse-submodules", w.base); err != nil {
		return err
	}
	_, err = r.holding(ctx, &gitv1.Contents{Worktree: wanted})
	return err
}

// RemoveWorktree removes a worktree that holds exactly what is expected.
func (r *Repo) RemoveWorktree(ctx context.Context, request *gitv1.RemoveWorktreeRequest) (*gitv1.RemoveWorktreeResponse, error) {
	contents := request.GetContents()
	uncommitted := contents.GetPatchedTree() != "" && contents.GetCommit() == ""
	if uncommitted != request.GetDiscardPatch() {
		return nil, errors.New("only a discard removes an uncommitted patch, and it removes nothing else")
	}
	w, err := r.holding(ctx, contents)
	if err != nil {
		return nil, err
	}
	if err := refuseLocks(filepath.Join(w.admin, "index"), filepath.Join(w.admin, "HEAD")); err != nil {
		return nil, err
	}

	if uncommitted {
		_, err = r.git.Run(ctx, "worktree", "remove", "--force", w.path)
	} else {
		err = w.removeClean(ctx)
	}
	if !exists(w.path) && !exists(w.admin) {
		return &gitv1.RemoveWorktreeResponse{}, nil
	}
	if _, changed := r.holding(ctx, contents); err != nil && changed == nil {
		return nil, err
	}
	return nil, doubt(cmp.Or(err, errors.New("part of the worktree is still there")))
}

// removeClean leaves Git its own check. Git takes a file for modified if it was committed with other
// line ends than its attributes ask for, so it is told to trust those that are still their blobs.
func (w *worktree) removeClean(ctx context.Context) error {
	raw, err := w.git.Run(ctx, "diff-files", "--raw", "-z", "--no-abbrev")
	if err != nil {
		return err
	}
	var intact []string
	for _, d := range differences(raw) {
		if d.oldMode == d.newMode && w.git.HoldsBlob(d.path, d.oldID) {
			intact = append(intact, d.path)
		}
	}
	if len(intact) > 0 {
		if _, err := w.git.RunWithInput(ctx, nulList(intact), "update-index", "--assume-unchanged", "-z", "--stdin"); err != nil {
			return err
		}
	}
	_, err = w.Repo.git.Run(ctx, "worktree", "remove", w.path)
	return err
}
