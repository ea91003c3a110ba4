package repo

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"

	"repoatlas/contracts/gen/gitv1"
	"repoatlas/shared/pathpolicy"
	"repoatlas/shared/redact"
	"repoatlas/shared/refusal"
	"repoatlas/shared/safegit"
)

const codeSensitive, codeNotText = "path-sensitive", "not-a-text-file"

// resolve peels a caller's revision to an object of one kind.
func (r *Repo) resolve(ctx context.Context, revision, kind string) (string, error) {
	unknown := refusal.BadInput("revision-unknown", fmt.Sprintf("%.200q names no commit in this repository", revision),
		"give a branch, tag or commit id that `git log` knows; a shallow clone may lack it")
	// With a colon it could name a subtree, in which a sensitive path would go by another name.
	if revision == "" || strings.ContainsAny(revision, ":\x00") || strings.ContainsAny(revision[:1], "-^") {
		return "", unknown
	}
	id, err := line(ctx, r.git, "rev-parse", "--quiet", "--verify", "--end-of-options", revision+"^{"+kind+"}")
	if err != nil && ctx.Err() == nil {
		return "", unknown
	}
	return id, err
}

// ChangedSince lists the workspace's paths that differ between a revision and the working tree.
func (r *Repo) ChangedSince(ctx context.Context, request *gitv1.ChangedSinceRequest) (*gitv1.ChangedSinceResponse, error) {
	commit, err := r.resolve(ctx, request.GetRevision(), "commit")
	if err != nil {
		return nil, err
	}
	scope := cmp.Or(r.prefix, ".")
	raw, err := r.git.WithSetting("diff.autoRefreshIndex", "true").Run(ctx, "diff", "--raw", "-z", "--no-abbrev", "--no-renames",
		"--no-relative", "--no-ext-diff", "--ignore-submodules=dirty", commit, "--", scope)
	if err != nil {
		return nil, err
	}
	untracked, err := r.git.Run(ctx, "ls-files", "-z", "--others", "--exclude-standard", "--", scope)
	if err != nil {
		return nil, err
	}
	changed := safegit.Fields(untracked)
	for _, d := range differences(raw) {
		if d.oldMode != d.newMode || !r.git.HoldsBlob(d.path, d.oldID) {
			changed = append(changed, d.path)
		}
	}
	reply := &gitv1.ChangedSinceResponse{}
	for _, path := range changed {
		// A nested repository is listed as a folder. No analysis lists a name that is not UTF-8.
		if path, inside := strings.CutPrefix(strings.TrimSuffix(path, "/"), r.prefix); inside && utf8.ValidString(path) {
			reply.Paths = append(reply.Paths, path)
		}
	}
	slices.Sort(reply.Paths)
	reply.Paths = slices.Compact(reply.Paths)
	return reply, nil
}

// A difference is one record of Git's raw diff. Its path is relative to the repository's root.
type difference struct{ oldMode, newMode, oldID, newID, status, path string }

func differences(raw []byte) (found []difference) {
	for record := range slices.Chunk(safegit.Fields(raw), 2) {
		words := strings.Fields(strings.TrimPrefix(record[0], ":"))
		found = append(found, difference{words[0], words[1], words[2], words[3], words[4], record[1]})
	}
	return found
}

func (r *Repo) between(ctx context.Context, from, to string) ([]difference, error) {
	raw, err := r.git.Run(ctx, "diff-tree", "-r", "--raw", "-z", "--no-abbrev", "--no-renames", from, to)
	return differences(raw), err
}

// ReadFiles returns redacted text from a commit or a tree.
func (r *Repo) ReadFiles(ctx context.Context, request *gitv1.ReadFilesRequest) (*gitv1.ReadFilesResponse, error) {
	reply := &gitv1.ReadFilesResponse{}
	reply.Commit, _ = r.resolve(ctx, request.GetRevision(), "commit")
	var err error
	if reply.Tree, err = r.resolve(ctx, cmp.Or(reply.Commit, request.GetRevision()), "tree"); err != nil {
		return nil, err
	}
	policy := policyOf(request.GetPolicy())
	for _, path := range request.GetPaths() {
		file, err := r.readFile(plumbing.NewHash(reply.Tree), path, policy)
		if err != nil && request.GetSkipUnreadable() && slices.Contains([]string{codeSensitive, codeNotText}, Explain(err).Code) {
			file = &gitv1.File{}
		} else if err != nil {
			return nil, err
		}
		reply.Files = append(reply.Files, file)
	}
	return reply, nil
}

func (r *Repo) readFile(tree plumbing.Hash, path string, policy *pathpolicy.Policy) (*gitv1.File, error) {
	if !fs.ValidPath(path) || policy.Sensitive(path) {
		return nil, refusal.Blocked(codeSensitive, fmt.Sprintf("%.200q is a sensitive path, which is never read", path), "name a source file")
	}
	notText := refusal.Blocked(codeNotText, fmt.Sprintf("%.200q is not a regular UTF-8 text file", path), "name a source file")
	entry, reached, err := r.store.lookup(tree, r.prefix+path)
	switch {
	case err != nil:
		return nil, err
	case entry.Mode == filemode.Empty || reached != r.prefix+path:
		return &gitv1.File{}, nil
	case !isRegular(entry.Mode):
		return nil, notText
	}
	content, err := r.store.blob(path, entry.Hash)
	if err != nil {
		return nil, err
	}
	if strings.ContainsRune(content, 0) || !utf8.ValidString(content) {
		return nil, notText
	}
	text, lines := redact.File(path, []byte(strings.ReplaceAll(strings.TrimPrefix(content, "\ufeff"), "\r\n", "\n")))
	return &gitv1.File{Exists: true, Text: string(text), Redacted: len(lines) > 0}, nil
}

func policyOf(policy *gitv1.Policy) *pathpolicy.Policy {
	return pathpolicy.New(policy.GetExcludeDirs(), policy.GetSensitiveFilePatterns())
}
