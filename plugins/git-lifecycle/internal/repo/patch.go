package repo

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"

	"repoatlas/contracts/gen/gitv1"
	"repoatlas/plugins/git-lifecycle/internal/patch"
	"repoatlas/shared/refusal"
	"repoatlas/shared/safegit"
)

var operations = map[gitv1.Operation]patch.Operation{
	gitv1.Operation_OPERATION_ADD: patch.Add, gitv1.Operation_OPERATION_MODIFY: patch.Modify, gitv1.Operation_OPERATION_DELETE: patch.Delete,
}

// PreparePatch repairs a diff and applies it to the base's blobs in memory.
func (r *Repo) PreparePatch(ctx context.Context, request *gitv1.PreparePatchRequest) (*gitv1.PreparePatchResponse, error) {
	w, err := r.owned(ctx, request.GetWorktree())
	if err != nil {
		return nil, err
	}
	// The worktree's attributes are the base's, which those of the user's checkout may no longer be.
	return r.preparePatch(ctx, w.git, w.base, request)
}

// DiscoverTargets lists what a diff touches, if it fits HEAD and the checkout is ready for a landing.
func (r *Repo) DiscoverTargets(ctx context.Context, request *gitv1.DiscoverTargetsRequest) (*gitv1.DiscoverTargetsResponse, error) {
	touched, err := patch.Touched(string(request.GetPatch()), r.prefix)
	if err != nil {
		return nil, err
	}
	var targets []*gitv1.Target
	for _, path := range slices.Sorted(maps.Keys(touched)) {
		for wire, operation := range operations {
			if operation == touched[path] {
				targets = append(targets, &gitv1.Target{Path: path, Operation: wire})
			}
		}
	}
	base, err := r.CheckTargets(ctx, &gitv1.CheckTargetsRequest{Targets: targets, Policy: request.GetPolicy()})
	if err != nil {
		return nil, err
	}
	for i, objection := range base.GetObjections() {
		if objection != "" {
			return nil, targetRefused(targets[i].GetPath(), objection)
		}
	}
	if _, err := r.preparePatch(ctx, r.git, base.GetBaseRevision(), &gitv1.PreparePatchRequest{Targets: targets, Patch: request.GetPatch()}); err != nil {
		return nil, err
	}
	_, err = r.sourceReady(ctx, base.GetBaseRevision(), "")
	return &gitv1.DiscoverTargetsResponse{Targets: targets}, err
}

func targetRefused(path, objection string) error {
	return refusal.Blocked("target-refused", fmt.Sprintf("%.200q cannot be patched: %s", path, objection), "leave it out of the patch, and change it by hand")
}

func (r *Repo) preparePatch(ctx context.Context, git *safegit.Git, revision string, request *gitv1.PreparePatchRequest) (*gitv1.PreparePatchResponse, error) {
	tree, err := r.store.treeOf(revision)
	if err != nil {
		return nil, err
	}
	base, targets := patch.Base{Prefix: r.prefix, Targets: map[string]patch.Operation{}}, map[string]*gitv1.Target{}
	for _, target := range request.GetTargets() {
		base.Targets[target.GetPath()], targets[target.GetPath()] = operations[target.GetOperation()], target
	}
	if base.Load, err = r.loader(ctx, git, tree, base.Targets); err != nil {
		return nil, err
	}
	result, err := patch.Prepare(string(request.GetPatch()), base)
	if err != nil {
		return nil, err
	}

	reply, edits := &gitv1.PreparePatchResponse{CanonicalPatch: result.Canonical, Repairs: result.Repairs}, map[string]object.TreeEntry{}
	for _, file := range result.Files {
		edits[r.prefix+file.Path] = entryFor(file)
		reply.Files = append(reply.Files, &gitv1.FileSummary{
			Target: targets[file.Path], Additions: uint32(file.Additions), Deletions: uint32(file.Deletions), Hunks: uint32(file.Hunks),
		})
		if file.Operation == patch.Add && file.Executable {
			reply.Limitations = append(reply.Limitations, file.Path+" is added as an executable file.")
		}
	}
	if result.ShortContext {
		reply.Limitations = append(reply.Limitations,
			"Context that holds a secret or cannot be shown was trimmed from the canonical patch, so `git apply` needs --unidiff-zero for it.")
	}
	patched, _, err := r.store.edited(tree, "", edits)
	reply.PatchedTree = patched.String()
	return reply, err
}

func (r *Repo) loader(ctx context.Context, git *safegit.Git, tree plumbing.Hash, targets map[string]patch.Operation) (func(string) (patch.Original, error), error) {
	var paths []string
	for target := range targets {
		paths = append(paths, r.prefix+target)
	}
	attributes, err := readAttributes(ctx, git, paths)
	if err != nil {
		return nil, err
	}
	autoCRLF, err := isOn(ctx, git, "core.autocrlf")
	return func(target string) (patch.Original, error) {
		own := attributes[r.prefix+target]
		original := patch.Original{Normalized: own.normalized(autoCRLF)}
		if objection := own.objection(); objection != "" {
			return original, targetRefused(target, objection)
		}
		if targets[target] == patch.Add {
			return original, nil
		}
		entry, _, err := r.store.lookup(tree, r.prefix+target)
		if err == nil {
			original.Executable = entry.Mode == filemode.Executable
			original.Content, err = r.store.blob(target, entry.Hash)
		}
		return original, err
	}, err
}

func entryFor(file *patch.File) object.TreeEntry {
	if file.Operation == patch.Delete {
		return object.TreeEntry{}
	}
	entry := object.TreeEntry{Mode: filemode.Regular, Hash: plumbing.ComputeHash(plumbing.BlobObject, []byte(file.Content))}
	if file.Executable {
		entry.Mode = filemode.Executable
	}
	return entry
}

// ApplyPatch has Git apply the very text that was reviewed, and writes files only if Git arrives at
// the tree that PreparePatch worked out on its own.
func (r *Repo) ApplyPatch(ctx context.Context, request *gitv1.ApplyPatchRequest) (*gitv1.ApplyPatchResponse, error) {
	contents := request.GetContents()
	w, err := r.holding(ctx, &gitv1.Contents{Worktree: contents.GetWorktree()})
	if err != nil {
		return nil, err
	}
	if err := w.buildPatchedIndex(ctx, request.GetCanonicalPatch(), contents.GetPatchedTree()); err != nil {
		return nil, err
	}
	changed, err := r.between(ctx, w.base, contents.GetPatchedTree())
	if err != nil {
		return nil, err
	}

	if err = w.writeFiles(ctx, changed); err == nil {
		_, err = r.holding(ctx, contents)
	}
	return &gitv1.ApplyPatchResponse{}, doubt(err)
}

func (w *worktree) buildPatchedIndex(ctx context.Context, canonical, expected string) error {
	index := filepath.Join(w.admin, patchedIndex)
	if err := refuseLocks(filepath.Join(w.admin, "index"), index); err != nil {
		return err
	}
	if _, err := w.git.Run(ctx, "read-tree", "-m", "--index-output="+index, w.base); err != nil {
		return err
	}
	git := w.withPatchedIndex().WithSetting("apply.ignoreWhitespace", "no")
	if _, err := git.RunWithInput(ctx, strings.NewReader(canonical), "apply", "--cached", "--unidiff-zero", "--whitespace=nowarn", "--directory="+w.prefix); err != nil {
		return err
	}
	tree, err := line(ctx, git, "write-tree", "--missing-ok")
	if err == nil && tree != expected {
		err = refusal.Blocked("tree-mismatch", fmt.Sprintf("Git made the tree %s of the patch, not the expected %s", tree, expected),
			"run `git fsck`; if it finds nothing, report this")
	}
	return err
}

func (w *worktree) writeFiles(ctx context.Context, changed []difference) error {
	root, err := os.OpenRoot(w.path)
	if err != nil {
		return err
	}
	defer root.Close()
	var written []string
	for _, d := range changed {
		if d.status != "D" {
			written = append(written, d.path)
			continue
		}
		if err := root.Remove(d.path); err != nil && !os.IsNotExist(err) { // a sparse checkout may not have it
			return err
		}
		for dir := path.Dir(d.path); dir != "." && root.Remove(dir) == nil; {
			dir = path.Dir(dir)
		}
	}
	_, err = w.withPatchedIndex().RunWithInput(ctx, nulList(written), "checkout-index", "--force", "--index", "-z", "--stdin")
	return err
}
