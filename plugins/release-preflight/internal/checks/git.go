package checks

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"repoatlas/plugins/release-preflight/internal/checkout"
	"repoatlas/shared/refusal"
)

// How many commits to read: a few to describe a drift, and many where the answer depends on them.
const (
	commitsToDescribe = 300
	commitsToDecide   = 200_000
)

var usualBranches = []string{"main", "master", "trunk", "develop"}

func (r *run) checkInspection(err error) {
	if err == nil {
		r.pass("git", "the repository can be read")
		return
	}
	reason, remedy := err.Error(), "run `git status` and `git fsck` and mend what they report, or use a fresh clone"
	if refused, ok := errors.AsType[*refusal.Error](err); ok {
		reason, remedy = refused.Reason, refused.Remedy
	}
	r.block("git", "git-inspection-failed", "the repository cannot be inspected: "+reason, remedy)
}

func (r *run) checkHead() {
	switch {
	case !r.hasHead():
		r.block("head", "head-unavailable", "HEAD names no commit", "make a first commit, or check out the branch to release")
	case r.release.checkedOutTag != "":
		r.pass("head", "HEAD is the tag "+r.release.checkedOutTag)
	case r.history.Branch == "":
		r.pass("head", "HEAD is detached")
	default:
		r.pass("head", "HEAD is on "+r.history.Branch)
	}
}

func (r *run) checkClean(changed []string) {
	if len(changed) == 0 {
		r.pass("workspace", "nothing is changed or untracked")
		return
	}
	r.block("workspace", "workspace-dirty", "changed or untracked: "+some(changed, ", "),
		"commit, stash or ignore what `git status` lists")
}

// releaseBranch returns "" where nothing says which branch it is. A CI checkout may hold only the
// branch under test, so being origin's only branch says nothing.
func (r *run) releaseBranch() string {
	branches := slices.Sorted(maps.Keys(r.history.Origin))
	candidates := append([]string{r.history.OriginHead}, usualBranches...)
	if r.policy.Branch != "" {
		candidates = []string{r.policy.Branch}
	}
	for _, name := range candidates {
		if slices.Contains(branches, name) {
			return name
		}
		if index := slices.IndexFunc(branches, func(branch string) bool { return strings.EqualFold(branch, name) }); index >= 0 {
			return branches[index]
		}
	}
	return cmp.Or(r.policy.Branch, r.history.OriginHead)
}

func (r *run) checkOrigin() {
	const id = "origin"
	branch := r.releaseBranch()
	tip, fetched := r.history.Origin[branch]
	if !fetched {
		detail, remedy := r.explainMissingOrigin(branch)
		r.block(id, "origin-main-unavailable", detail, remedy)
		return
	}
	remote := "origin/" + branch
	if tip == r.history.Head {
		r.pass(id, "HEAD is "+remote+", as last fetched")
		return
	}

	tag, limit := r.release.checkedOutTag, commitsToDescribe
	if tag != "" {
		limit = commitsToDecide
	}
	relation := r.history.Relate(tip, limit)
	switch {
	case tag != "" && relation == checkout.Behind:
		r.pass(id, fmt.Sprintf("%s contains the tag %s", remote, tag))
	case tag != "" && relation == checkout.Undetermined:
		r.block(id, "origin-main-unavailable", fmt.Sprintf("this clone has too little history to tell whether %s contains the tag %s", remote, tag),
			"run `git fetch --unshallow origin`; with actions/checkout, set fetch-depth: 0")
	default:
		r.block(id, "origin-main-drift", fmt.Sprintf("HEAD %s %s (%.12s), as last fetched", drifts[relation].words, remote, tip),
			fmt.Sprintf(drifts[relation].remedy, shellWord(branch))+"; to release from another branch, name it as branch in the policy")
	}
}

var drifts = map[checkout.Relation]struct{ words, remedy string }{
	checkout.Ahead:        {"is ahead of", "get these commits into %s on origin first"},
	checkout.Behind:       {"is behind", "check out %s and run `git pull --ff-only`"},
	checkout.Diverged:     {"has diverged from", "merge or rebase onto origin/%s, and push"},
	checkout.Undetermined: {"is not", "run `git fetch origin`, and check out the tip of origin/%s"},
}

func (r *run) explainMissingOrigin(branch string) (detail, remedy string) {
	switch {
	case r.history.OriginName == "" && len(r.history.Origin) == 0:
		return "there is no remote named origin", "run `git remote add origin URL`, then push or fetch the release branch"
	case branch == "":
		return "origin's default branch is not recorded, and none of " + strings.Join(usualBranches, ", ") + " has been fetched",
			"run `git remote set-branches origin '*'`, `git fetch origin` and `git remote set-head origin --auto`; " +
				"with actions/checkout, set fetch-depth: 0 and name the branch in the policy if it is none of these"
	default:
		return "origin/" + branch + " has not been fetched", fmt.Sprintf(
			"run `git fetch origin %[1]s:refs/remotes/origin/%[1]s`; with actions/checkout, set fetch-depth: 0", shellWord(branch))
	}
}
