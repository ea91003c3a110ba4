package session

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"repoatlas/contracts/harness"
	"repoatlas/shared/gitlocate"
	"repoatlas/shared/refusal"
)

func (o Options) workspace() (string, error) {
	dir, allowedRoot, canonical := o.Dir, o.Config.WorkspaceRoot, canonicalFolder
	if o.Provider == harness.OtherProvider && o.throughProvider() {
		canonical = foreignFolder
	}
	workspace, err := canonical(dir)
	if err != nil {
		return "", refusal.BadInput("workspace-invalid", fmt.Sprintf("the folder %q %v", dir, err), "name the repository's folder")
	}
	if gitlocate.Within(workspace, "/dev") {
		return "", refusal.BadInput("workspace-invalid", fmt.Sprintf("the folder %q would grant the whole machine", dir),
			"name the repository's folder")
	}
	if allowedRoot == "" {
		return workspace, nil
	}
	if root, err := canonical(allowedRoot); err != nil || !gitlocate.Within(root, workspace) {
		return "", refusal.BadInput("workspace-mismatch",
			fmt.Sprintf("the folder %q is outside the configured workspaceRoot %q", workspace, allowedRoot),
			"work inside that root, or change workspaceRoot in the configuration")
	}
	return workspace, nil
}

// foreignFolder takes a path on another machine, which this disk knows nothing about.
func foreignFolder(dir string) (string, error) {
	if !filepath.IsAbs(dir) {
		return "", errors.New("is not an absolute path")
	}
	return filepath.Clean(dir), nil
}

// canonicalFolder's errors finish a sentence that begins with the folder's name.
func canonicalFolder(dir string) (string, error) {
	path, err := filepath.Abs(dir)
	if err == nil {
		path, err = filepath.EvalSymlinks(path)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return "", errors.New("does not exist")
	}
	if err != nil {
		return "", fmt.Errorf("cannot be reached: %w", err)
	}
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return "", errors.New("is a file, not a folder")
	}
	return path, nil
}
