package session

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"repoatlas/shared/gitlocate"
	"repoatlas/shared/refusal"
)

func canonicalWorkspace(dir, allowedRoot string) (string, error) {
	workspace, err := canonicalFolder(dir)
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
	if root, err := canonicalFolder(allowedRoot); err != nil || !gitlocate.Within(root, workspace) {
		return "", refusal.BadInput("workspace-mismatch",
			fmt.Sprintf("the folder %q is outside the configured workspaceRoot %q", workspace, allowedRoot),
			"work inside that root, or change workspaceRoot in the configuration")
	}
	return workspace, nil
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
