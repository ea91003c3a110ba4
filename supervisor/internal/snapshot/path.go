package snapshot

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"repoatlas/shared/refusal"
)

// MaxPathBytes bounds a path, whether a caller or a plugin names it.
const MaxPathBytes = 4096

const maxQuotedPathBytes = 200

// RelativePath turns a path as a caller wrote it into the form that a snapshot uses: "." for the root.
// It judges by the words alone, and refuses a ".." segment and an absolute path outside the workspace.
func RelativePath(workspace, given string) (string, error) {
	const remedy = `name a path relative to the workspace's root, such as "src/index.ts"`
	quoted := Clip(given, maxQuotedPathBytes)
	if given == "" || len(given) > MaxPathBytes || strings.ContainsRune(given, 0) {
		return "", refusal.BadInput("path-invalid", fmt.Sprintf("%q is not a path", quoted), remedy)
	}
	clean := path.Clean(given)
	if clean == workspace {
		clean = "."
	}
	clean = strings.TrimPrefix(clean, workspace+"/")
	if slices.Contains(strings.Split(given, "/"), "..") {
		return "", refusal.BadInput("path-outside-workspace", fmt.Sprintf(`the path %q has a ".." segment, which could leave the workspace`, quoted), remedy)
	}
	if path.IsAbs(clean) {
		return "", refusal.BadInput("path-outside-workspace", fmt.Sprintf("the path %q is outside the workspace", quoted), remedy)
	}
	return clean, nil
}

// InScope reports whether an analysis of scope covers a path. An empty scope covers everything.
func InScope(scope []string, path string) bool {
	return len(scope) == 0 || slices.ContainsFunc(scope, func(root string) bool {
		rest, found := strings.CutPrefix(path, root)
		return found && (rest == "" || rest[0] == '/')
	})
}

// Under returns those of some files, sorted by path, that lie at any depth below a folder.
func Under(files []*File, folder string) []*File {
	if folder == "." {
		return files
	}
	from := func(prefix string) int {
		i, _ := slices.BinarySearchFunc(files, prefix, func(f *File, p string) int { return strings.Compare(f.Path, p) })
		return i
	}
	return files[from(folder+"/"):from(folder+"0")] // "0" follows "/"
}
