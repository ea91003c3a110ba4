package repo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"golang.org/x/sys/unix"

	"repoatlas/contracts/gen/gitv1"
	"repoatlas/shared/gitlocate"
	"repoatlas/shared/refusal"
	"repoatlas/shared/safegit"
)

const (
	lockPatience = 10 * time.Second
	again        = ", and make the same call again"
)

// unfinished maps what Git leaves in its folder during an operation to that operation.
var unfinished = [][2]string{
	{"rebase-merge", "rebase"}, {"rebase-apply", "rebase or am"}, {"MERGE_HEAD", "merge"}, {"BISECT_LOG", "bisect"},
	{"CHERRY_PICK_HEAD", "cherry-pick"}, {"REVERT_HEAD", "revert"}, {"sequencer", "cherry-pick or revert"},
}

func sourceMoved(at, base string) error {
	return refusal.Blocked("source-moved", fmt.Sprintf("HEAD has moved to %.12s, away from the proposal's base %.12s", at, base),
		"go back to the base, or analyze again and prepare a new proposal; nothing is ever merged or rebased")
}

// CheckLanding refuses whatever Land would refuse.
func (r *Repo) CheckLanding(ctx context.Context, request *gitv1.CheckLandingRequest) (*gitv1.CheckLandingResponse, error) {
	branch, _, err := r.readyToLand(ctx, request.GetLanding())
	return &gitv1.CheckLandingResponse{Branch: branch}, err
}

func (r *Repo) readyToLand(ctx context.Context, landing *gitv1.Landing) (branch string, changed []difference, err error) {
	if !plumbing.IsHash(landing.GetCommit()) {
		return "", nil, errors.New("the request names no commit")
	}
	if branch, err = r.sourceReady(ctx, landing.GetBaseRevision(), landing.GetBranch()); err != nil {
		return "", nil, err
	}
	if _, err := r.store.proveCommit(landing.GetCommit(), landing.GetBaseRevision(), landing.GetTree()); err != nil {
		return "", nil, err
	}
	if changed, err = r.between(ctx, landing.GetBaseRevision(), landing.GetCommit()); err != nil {
		return "", nil, err
	}
	return branch, changed, cmp.Or(r.refuseIgnoredInTheWay(ctx, changed), r.refuseUnwritable(changed, branch))
}

func (r *Repo) sourceReady(ctx context.Context, base, wanted string) (branch string, err error) {
	for _, operation := range unfinished {
		if exists(filepath.Join(r.GitDir, operation[0])) {
			return "", refusal.Blocked("source-busy", "the checkout is in the middle of a "+operation[1], "finish or abort it"+again)
		}
	}
	if branch, err = r.standsAt(base, wanted); err != nil {
		return "", err
	}
	if err := refuseLocks(filepath.Join(r.GitDir, "index"), filepath.Join(r.GitDir, "HEAD"), filepath.Join(r.GitDir, "ORIG_HEAD"),
		filepath.Join(r.CommonDir, "packed-refs"), filepath.Join(r.CommonDir, "refs", "heads", branch)); err != nil {
		return "", err
	}
	return branch, r.refuseDirt(ctx)
}

// standsAt wants HEAD at a commit, on the given branch or, if that is empty, on any.
func (r *Repo) standsAt(commit, wanted string) (branch string, err error) {
	at, branch, err := head(r.store)
	switch {
	case err != nil:
		return "", err
	case branch == "":
		return "", refusal.Blocked("source-detached", "HEAD is detached, so there is no branch to land on", "switch to a branch at the base revision"+again)
	case wanted != "" && branch != wanted:
		return "", refusal.Blocked("branch-changed", fmt.Sprintf("the checkout is now on the branch %q, not on %q", branch, wanted),
			"switch back, or reject this landing and prepare another")
	case at != commit:
		return "", sourceMoved(at, commit)
	}
	return branch, nil
}

func (r *Repo) refuseDirt(ctx context.Context, statusArgs ...string) error {
	const maxPathsExplained = 32
	changes, err := r.git.Status(ctx, statusArgs...)
	if err != nil || len(changes) == 0 {
		return err
	}
	paths := pathsOf(changes)
	reason, remedy := "the checkout is not clean: "+sample(paths), "stash those changes, or move them out of the checkout"+again
	attributes, _ := readAttributes(ctx, r.git, paths[:min(len(paths), maxPathsExplained)])
	if slices.ContainsFunc(changes, func(c safegit.Change) bool { return c.Unstaged && attributes[c.Path].objection() != "" }) {
		reason += "; filters are never run, so a filtered file may only look modified"
		remedy = "run `git status`, which settles a file that was only touched; stash real changes" + again
	}
	return refusal.Blocked("source-dirty", reason, remedy)
}

// refuseIgnoredInTheWay runs on a clean checkout, where whatever is untracked is ignored.
func (r *Repo) refuseIgnoredInTheWay(ctx context.Context, changed []difference) error {
	var occupied []string
	for _, d := range changed {
		if d.status != "A" {
			continue
		}
		for place := d.path; place != "."; place = path.Dir(place) {
			if full := filepath.Join(r.Root, place); exists(full) && (place == d.path || !gitlocate.IsRealDir(full)) {
				occupied = append(occupied, place)
			}
		}
	}
	if len(occupied) == 0 {
		return nil
	}
	output, err := r.git.Run(ctx, append([]string{"ls-files", "-z", "--others", "--"}, occupied...)...)
	if found := safegit.Fields(output); len(found) > 0 {
		return refusal.Blocked("ignored-file-in-the-way", "landing would overwrite or remove ignored files: "+sample(found), "move them away"+again)
	}
	return err
}

// refuseUnwritable finds early what would stop Git halfway.
func (r *Repo) refuseUnwritable(changed []difference, branch string) error {
	files := []string{filepath.Join(r.GitDir, "index"), filepath.Join(r.CommonDir, "refs", "heads", branch)}
	for _, d := range changed {
		files = append(files, filepath.Join(r.Root, d.path))
	}
	for _, file := range files {
		dir := filepath.Dir(file)
		for !gitlocate.IsRealDir(dir) && dir != r.Root && dir != "/" {
			dir = filepath.Dir(dir)
		}
		if err := unix.Access(dir, unix.W_OK|unix.X_OK); err != nil {
			return refusal.Blocked("source-unwritable", fmt.Sprintf("%s cannot be written: %v", dir, err), "make it writable"+again)
		}
	}
	return nil
}

// Land fast-forwards the user's checkout, and proves where that left it.
func (r *Repo) Land(ctx context.Context, request *gitv1.LandRequest) (*gitv1.LandResponse, error) {
	landing := request.GetLanding()
	if landing.GetBranch() == "" {
		return nil, errors.New("the request names no branch")
	}
	lock, err := lockRepository(ctx, r.CommonDir)
	if err != nil {
		return nil, err
	}
	defer lock.Close()
	_, changed, err := r.readyToLand(ctx, landing)
	if err != nil {
		return nil, err
	}
	before := r.stamps(changed)

	_, failure := r.git.Run(ctx, "merge", "--ff-only", "--no-verify", "--no-edit", "--no-overwrite-ignore", landing.GetCommit())
	// A landed .gitignore may uncover files that were there all along.
	unproved := r.proveAt(ctx, landing.GetCommit(), landing.GetBranch(), "--untracked-files=no")
	if unproved == nil {
		return &gitv1.LandResponse{Head: landing.GetCommit()}, nil
	}
	if failure != nil && slices.Equal(before, r.stamps(changed)) && r.proveAt(ctx, landing.GetBaseRevision(), landing.GetBranch()) == nil {
		return nil, failure
	}
	return nil, doubt(cmp.Or(failure, unproved))
}

type stamp struct {
	inode    uint64
	modified unix.Timespec
}

// stamps show that files were left alone even where the index or an ignore rule hides them from status.
func (r *Repo) stamps(changed []difference) (stamps []stamp) {
	for _, d := range changed {
		var stat unix.Stat_t
		_ = unix.Lstat(filepath.Join(r.Root, d.path), &stat)
		stamps = append(stamps, stamp{stat.Ino, stat.Mtim})
	}
	return stamps
}

// proveAt shows that HEAD, the index and the files are all those of one commit.
func (r *Repo) proveAt(ctx context.Context, commit, branch string, statusArgs ...string) error {
	if _, err := r.standsAt(commit, branch); err != nil {
		return err
	}
	return r.refuseDirt(ctx, statusArgs...)
}

// lockRepository locks the Git folder itself: that leaves no file behind, and ends with the process.
func lockRepository(ctx context.Context, commonDir string) (*os.File, error) {
	folder, err := os.Open(commonDir)
	if err != nil {
		return nil, err
	}
	for deadline := time.Now().Add(lockPatience); ; time.Sleep(20 * time.Millisecond) {
		err = unix.Flock(int(folder.Fd()), unix.LOCK_EX|unix.LOCK_NB)
		if err == nil {
			return folder, nil
		}
		if err != unix.EWOULDBLOCK || ctx.Err() != nil || time.Now().After(deadline) {
			_ = folder.Close()
			return nil, refusal.Blocked("landing-locked", fmt.Sprintf("the repository's landing lock cannot be taken: %v", err),
				"wait for the other landing to end"+again)
		}
	}
}
