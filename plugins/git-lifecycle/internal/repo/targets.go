package repo

import (
	"context"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"unicode"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"

	"repoatlas/contracts/gen/gitv1"
	"repoatlas/shared/pathpolicy"
	"repoatlas/shared/safegit"
)

// CheckTargets judges each target against the tree at HEAD.
func (r *Repo) CheckTargets(ctx context.Context, request *gitv1.CheckTargetsRequest) (*gitv1.CheckTargetsResponse, error) {
	base, branch, err := head(r.store)
	if err != nil {
		return nil, err
	}
	tree, err := r.store.treeOf(base)
	if err != nil {
		return nil, err
	}
	reply := &gitv1.CheckTargetsResponse{RepositoryRoot: r.Root, BaseRevision: base}
	policy, targets := policyOf(request.GetPolicy()), request.GetTargets()
	for _, target := range targets {
		objection := r.objectByName(target.GetPath(), tree, policy)
		if objection == "" {
			if objection, err = r.objectByTree(target, tree, targets); err != nil {
				return nil, err
			}
		}
		reply.Objections = append(reply.Objections, objection)
	}
	if err := r.objectByRules(ctx, targets, reply.Objections); err != nil {
		return nil, err
	}
	reply.Limitations, err = r.limitations(ctx, branch)
	return reply, err
}

func (r *Repo) objectByName(path string, tree plumbing.Hash, policy *pathpolicy.Policy) string {
	hasManifest := func(dir string) bool {
		folder, _, _ := r.store.lookup(tree, r.prefix+dir)
		if folder.Mode != filemode.Dir {
			return false
		}
		entries, _ := r.store.entries(folder.Hash)
		return slices.ContainsFunc(entries, func(e object.TreeEntry) bool { return pathpolicy.IsManifest(e.Name) })
	}
	segments := strings.FieldsFunc(strings.ToLower(r.prefix+path), func(c rune) bool { return c == '/' || c == '\\' })
	switch {
	case !fs.ValidPath(path) || path == "." || strings.ContainsFunc(path, unicode.IsControl):
		return "it is not the plain path of a file inside the workspace"
	case slices.ContainsFunc(segments, func(name string) bool { name = strings.TrimRight(name, ". "); return name == ".git" || name == "git~1" }):
		return "it is excluded, since it lies in a Git folder"
	case policy.Sensitive(path):
		return "it is a sensitive path"
	case policy.Excluded(path, hasManifest):
		return "it lies in an excluded folder"
	}
	return ""
}

func (r *Repo) objectByTree(target *gitv1.Target, tree plumbing.Hash, all []*gitv1.Target) (string, error) {
	path := r.prefix + target.GetPath()
	entry, reached, err := r.store.lookup(tree, path)
	adding := target.GetOperation() == gitv1.Operation_OPERATION_ADD
	// A file may give way to a folder, or a folder to a file, in one patch.
	makesWay := adding && slices.ContainsFunc(all, func(other *gitv1.Target) bool {
		return other.GetOperation() == gitv1.Operation_OPERATION_DELETE && strings.HasPrefix(r.prefix+other.GetPath()+"/", reached+"/")
	})
	switch {
	case err != nil:
		return "", err
	case entry.Mode == filemode.Submodule:
		return "it is a submodule, or lies in one", nil
	case entry.Mode == filemode.Symlink:
		return "it is a symbolic link, or lies behind one", nil
	case entry.Mode == filemode.Dir && !makesWay:
		return "it is a folder at HEAD; name each file", nil
	case reached != path && !makesWay:
		return fmt.Sprintf("%q is a file at HEAD, not a folder", strings.TrimPrefix(reached, r.prefix)), nil
	case entry.Mode == filemode.Empty && !adding:
		return "it is not committed at HEAD, so it can only be added", nil
	case isRegular(entry.Mode) && reached == path && adding:
		return "it already exists at HEAD, so it can only be modified or deleted", nil
	}
	return "", nil
}

// objectByRules fills in the objections that come of ignore rules and attributes.
func (r *Repo) objectByRules(ctx context.Context, targets []*gitv1.Target, objections []string) error {
	var open []string
	for i, target := range targets {
		// A file that is not committed may well be ignored, which is the more useful thing to say.
		if objections[i] == "" || strings.HasPrefix(objections[i], "it is not committed") {
			open = append(open, "./"+r.prefix+target.GetPath())
		}
	}
	// check-ignore takes no literal pathspecs; "./" keeps a colon from being read as magic.
	output, err := r.git.WithEnv("GIT_LITERAL_PATHSPECS=0").RunWithInput(ctx, nulList(open), "check-ignore", "-z", "--stdin")
	if err != nil && !saidNo(err) {
		return err
	}
	ignored := safegit.Fields(output)
	attributes, err := readAttributes(ctx, r.git, open)
	for i, target := range targets {
		path := "./" + r.prefix + target.GetPath()
		if slices.Contains(ignored, path) {
			objections[i] = "it is ignored by Git"
		} else if objections[i] == "" {
			objections[i] = attributes[path].objection()
		}
	}
	return err
}

// attributes holds those of one path that are specified.
type attributes map[string]string

func readAttributes(ctx context.Context, git *safegit.Git, paths []string) (map[string]attributes, error) {
	output, err := git.RunWithInput(ctx, nulList(paths), "check-attr", "-z", "--stdin", "filter", "working-tree-encoding", "text", "eol")
	if err != nil {
		return nil, err
	}
	byPath := map[string]attributes{}
	for record := range slices.Chunk(safegit.Fields(output), 3) {
		path, name, value := record[0], record[1], record[2]
		if byPath[path] == nil {
			byPath[path] = attributes{}
		}
		if value != "unspecified" {
			byPath[path][name] = value
		}
	}
	return byPath, nil
}

func (a attributes) objection() string {
	if filter := a["filter"]; filter != "" && filter != "unset" {
		return fmt.Sprintf("it is filtered (filter=%.40s, as for Git LFS), and filters are never run", filter)
	}
	if encoding := a["working-tree-encoding"]; encoding != "" && encoding != "unset" {
		return "it is filtered through working-tree-encoding"
	}
	return ""
}

// normalized reports whether Git turns CRLF into LF when it stores the path.
func (a attributes) normalized(autoCRLF bool) bool {
	return a["text"] != "unset" && (a["text"] != "" || a["eol"] == "lf" || a["eol"] == "crlf" || autoCRLF)
}

// isOn reads a setting that is off by default.
func isOn(ctx context.Context, git *safegit.Git, key string) (bool, error) {
	value, err := line(ctx, git, "config", "--type=bool-or-str", "--default=false", key)
	return value != "false", err
}

func (r *Repo) limitations(ctx context.Context, branch string) (limitations []string, err error) {
	if branch == "" {
		limitations = append(limitations, "HEAD is detached. Switch to a branch at the same commit before landing.")
	}
	sparse, err := isOn(ctx, r.git, "core.sparseCheckout")
	if err != nil {
		return nil, err
	}
	if sparse {
		limitations = append(limitations, "The checkout is sparse. The worktree is too, so verification sees only those folders and the patched files.")
	}
	changes, err := r.git.Status(ctx)
	if len(changes) > 0 {
		limitations = append(limitations, fmt.Sprintf("The checkout has uncommitted changes (%d). The proposal starts from HEAD without them, and cannot land until the checkout is clean.", len(changes)))
	}
	return limitations, err
}
