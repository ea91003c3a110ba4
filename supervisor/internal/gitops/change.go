package gitops

import (
	"context"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"slices"

	"repoatlas/contracts/capability"
	"repoatlas/contracts/gen/gitv1"
	"repoatlas/shared/gitlocate"
	"repoatlas/supervisor/internal/ident"
)

// MaxPatchBytes is more than the plugin accepts, so that it can name the line at which a patch grew too long.
const MaxPatchBytes = 256 << 10

// An Operation is what a change does to a file.
type Operation string

// The operations.
const (
	Add    Operation = "add"
	Modify Operation = "modify"
	Delete Operation = "delete"
)

// Operations lists them all.
var Operations = []Operation{Add, Modify, Delete}

var wireOperations = map[Operation]gitv1.Operation{
	Add: gitv1.Operation_OPERATION_ADD, Modify: gitv1.Operation_OPERATION_MODIFY, Delete: gitv1.Operation_OPERATION_DELETE,
}

// A Target is a file that a change may touch.
type Target struct {
	RelativePath string    `json:"relativePath"`
	Operation    Operation `json:"operation"`
}

func wireTargets(targets []Target) (wire []*gitv1.Target) {
	for _, target := range targets {
		wire = append(wire, &gitv1.Target{Path: target.RelativePath, Operation: wireOperations[target.Operation]})
	}
	return wire
}

// A Base is the commit that a proposal starts from.
type Base struct {
	RepositoryRoot string
	Revision       string
	// Objections has one entry for each target: why it cannot be changed, or "".
	Objections  []string
	Limitations []string
}

// CheckTargets judges targets against the tree at HEAD.
func (c *Client) CheckTargets(ctx context.Context, targets []Target) (*Base, error) {
	reply, err := inspect(ctx, c, service.CheckTargets, &gitv1.CheckTargetsRequest{Targets: wireTargets(targets), Policy: c.policy})
	if err != nil {
		return nil, err
	}
	if !gitlocate.Within(reply.GetRepositoryRoot(), c.workspace) || !isObjectID(reply.GetBaseRevision()) || len(reply.GetObjections()) != len(targets) {
		return nil, badReply("another repository, a malformed revision or other targets")
	}
	return &Base{reply.GetRepositoryRoot(), reply.GetBaseRevision(), phrases(reply.GetObjections()), phrases(reply.GetLimitations())}, nil
}

// DiscoverTargets returns what a diff touches. It refuses one that would not fit HEAD, and a checkout
// on which nothing could land, so that a front end can say so before it makes anything.
func (c *Client) DiscoverTargets(ctx context.Context, diff string) (targets []Target, err error) {
	reply, err := inspect(ctx, c, service.DiscoverTargets, &gitv1.DiscoverTargetsRequest{Patch: bounded(diff), Policy: c.policy})
	for _, target := range reply.GetTargets() {
		index := slices.IndexFunc(Operations, func(o Operation) bool { return wireOperations[o] == target.GetOperation() })
		if index < 0 || !isRelativePath(target.GetPath()) {
			return nil, badReply("a malformed target")
		}
		targets = append(targets, Target{target.GetPath(), Operations[index]})
	}
	return targets, err
}

func bounded(diff string) []byte { return []byte(diff[:min(len(diff), MaxPatchBytes)]) }

// A Worktree is a detached checkout that this session made.
type Worktree struct {
	Path string `json:"path"`
	// Identity is a digest of its folder, its record in the Git folder and a nonce.
	Identity     string `json:"identity"`
	BaseRevision string `json:"baseRevision"`

	nonce string
}

func (w *Worktree) wire() *gitv1.Worktree {
	return &gitv1.Worktree{Name: filepath.Base(w.Path), Nonce: w.nonce, BaseRevision: w.BaseRevision}
}

// Contents say what a worktree should hold: its base, then the patched tree, then that tree's commit.
type Contents struct {
	Worktree    *Worktree
	PatchedTree string
	Commit      string
}

func (c Contents) wire() *gitv1.Contents {
	return &gitv1.Contents{Worktree: c.Worktree.wire(), PatchedTree: c.PatchedTree, Commit: c.Commit}
}

// CreateWorktree checks a revision out. With a *DoubtError it still returns where the worktree may be.
func (c *Client) CreateWorktree(ctx context.Context, repositoryRoot, revision string) (*Worktree, error) {
	if err := c.folder.ensure(repositoryRoot); err != nil {
		return nil, err
	}
	name := ident.New("repoatlas")
	worktree := &Worktree{Path: filepath.Join(c.folder.worktrees(), name), BaseRevision: revision, nonce: ident.New("nonce")}
	reply, err := mutate(ctx, c, capability.Isolate, service.CreateWorktree, &gitv1.CreateWorktreeRequest{Worktree: worktree.wire()})
	if err == nil && filepath.Base(reply.GetAdminDir()) != name {
		err = &DoubtError{Cause: "the plugin made another worktree than it was asked for"}
	}
	worktree.Identity = fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q", []string{worktree.Path, reply.GetAdminDir(), worktree.nonce})))
	return worktree, err
}

// A Patch fits its base, and has been applied in memory only.
type Patch struct {
	// Text is the canonical patch.
	Text        string
	Tree        string
	Summary     Summary
	Repairs     []string
	Limitations []string
}

// A Summary measures a canonical patch.
type Summary struct {
	Bytes        int           `json:"bytes"`
	Hunks        int           `json:"hunks"`
	ChangedLines int           `json:"changedLines"`
	Files        []FileSummary `json:"files"`
}

// A FileSummary measures one file's part of it.
type FileSummary struct {
	Target
	Additions int `json:"additions"`
	Deletions int `json:"deletions"`
	Hunks     int `json:"hunks"`
}

// PreparePatch repairs a diff of the given targets, and works out the tree that it makes.
func (c *Client) PreparePatch(ctx context.Context, worktree *Worktree, targets []Target, diff string) (*Patch, error) {
	reply, err := inspect(ctx, c, service.PreparePatch, &gitv1.PreparePatchRequest{
		Worktree: worktree.wire(), Targets: wireTargets(targets), Patch: bounded(diff),
	})
	if err != nil {
		return nil, err
	}
	text := reply.GetCanonicalPatch()
	if !isObjectID(reply.GetPatchedTree()) || text == "" || len(text) > MaxPatchBytes || len(reply.GetFiles()) == 0 {
		return nil, badReply("a malformed tree or patch")
	}
	summary, untouched := Summary{Bytes: len(text)}, slices.Clone(targets)
	for _, file := range reply.GetFiles() {
		index := slices.IndexFunc(untouched, func(target Target) bool {
			return target.RelativePath == file.GetTarget().GetPath() && wireOperations[target.Operation] == file.GetTarget().GetOperation()
		})
		if index < 0 {
			return nil, badReply("a file that is not a target")
		}
		counted := FileSummary{untouched[index], int(file.GetAdditions()), int(file.GetDeletions()), int(file.GetHunks())}
		untouched = slices.Delete(untouched, index, index+1)
		summary.Files = append(summary.Files, counted)
		summary.Hunks += counted.Hunks
		summary.ChangedLines += counted.Additions + counted.Deletions
	}
	return &Patch{text, reply.GetPatchedTree(), summary, phrases(reply.GetRepairs()), phrases(reply.GetLimitations())}, nil
}

// ApplyPatch writes a patch's files in a worktree that holds its base and nothing else.
func (c *Client) ApplyPatch(ctx context.Context, worktree *Worktree, patch *Patch) error {
	_, err := mutate(ctx, c, capability.Isolate, service.ApplyPatch, &gitv1.ApplyPatchRequest{
		Contents: Contents{Worktree: worktree, PatchedTree: patch.Tree}.wire(), CanonicalPatch: patch.Text,
	})
	return err
}

// CheckCommit refuses what CreateCommit would, and otherwise returns the commit's author.
func (c *Client) CheckCommit(ctx context.Context, contents Contents) (author string, err error) {
	reply, err := inspect(ctx, c, service.CheckCommit, &gitv1.CheckCommitRequest{Contents: contents.wire()})
	return phrase(reply.GetAuthor()), err
}

// CreateCommit commits the patched tree in its worktree.
func (c *Client) CreateCommit(ctx context.Context, contents Contents, message string) (revision string, err error) {
	reply, err := mutate(ctx, c, capability.Isolate, service.CreateCommit, &gitv1.CreateCommitRequest{Contents: contents.wire(), Message: message})
	if err == nil && !isObjectID(reply.GetCommit()) {
		return "", &DoubtError{Cause: "the plugin named no commit"}
	}
	return reply.GetCommit(), err
}

// RemoveWorktree removes a worktree that holds exactly contents. An uncommitted patch needs discardPatch.
func (c *Client) RemoveWorktree(ctx context.Context, contents Contents, discardPatch bool) error {
	_, err := mutate(ctx, c, capability.Isolate, service.RemoveWorktree, &gitv1.RemoveWorktreeRequest{Contents: contents.wire(), DiscardPatch: discardPatch})
	return err
}

// A Landing is the fast-forward of one branch by one commit.
type Landing struct {
	BaseRevision, Commit, Tree string
	// Branch may be left empty for CheckLanding, to mean the current one.
	Branch string
}

func (l Landing) wire() *gitv1.Landing {
	return &gitv1.Landing{BaseRevision: l.BaseRevision, Commit: l.Commit, Tree: l.Tree, Branch: l.Branch}
}

// CheckLanding refuses what Land would, and otherwise returns the branch.
func (c *Client) CheckLanding(ctx context.Context, landing Landing) (branch string, err error) {
	reply, err := inspect(ctx, c, service.CheckLanding, &gitv1.CheckLandingRequest{Landing: landing.wire()})
	if err != nil {
		return "", err
	}
	if branch = reply.GetBranch(); !isRelativePath(branch) || landing.Branch != "" && branch != landing.Branch {
		return "", badReply("another branch")
	}
	return branch, nil
}

// Land starts the only process that can write the user's checkout.
func (c *Client) Land(ctx context.Context, landing Landing) error {
	reply, err := mutate(ctx, c, capability.Land, service.Land, &gitv1.LandRequest{Landing: landing.wire()})
	if err == nil && reply.GetHead() != landing.Commit {
		return &DoubtError{Cause: "the plugin reported another revision than the one to land"}
	}
	return err
}
