package checkout

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"repoatlas/shared/confine"
	"repoatlas/shared/safegit"
)

// Status returns the paths that differ from HEAD or are untracked, as Git judges them, and tells f
// what is ignored and what a sparse checkout leaves out.
func (f *Files) Status(ctx context.Context, granted confine.Granted) ([]string, error) {
	git, err := safegit.Open(ctx, granted)
	if err != nil {
		return nil, err
	}
	// Every setting with which a repository could hide a change is overridden.
	output, err := git.Run(ctx, "status", "--porcelain=v1", "-z", "--no-renames",
		"--untracked-files=normal", "--ignored=matching", "--ignore-submodules=none")
	if err != nil {
		return nil, err
	}
	var changed []string
	f.ignored, f.listed = map[string]bool{}, map[string]listing{}
	for record := range strings.SplitSeq(string(output), "\x00") {
		if name, ok := strings.CutPrefix(record, "!! "); ok {
			f.ignored[strings.TrimSuffix(name, "/")] = true
		} else if len(record) > len("XY ") {
			changed = append(changed, record[len("XY "):])
		}
	}
	if _, err := os.Lstat(filepath.Join(granted.Repository.GitDir, "info", "sparse-checkout")); err != nil {
		return changed, nil
	}
	return changed, f.learnAbsent(ctx, git)
}

func (f *Files) learnAbsent(ctx context.Context, git *safegit.Git) error {
	output, err := git.Run(ctx, "ls-files", "-z", "-t", "--stage")
	if err != nil {
		return err
	}
	f.absent = map[string]string{}
	for record := range strings.SplitSeq(string(output), "\x00") {
		facts, name, _ := strings.Cut(record, "\t")
		// The fields are a tag, the mode, the object and the stage. S is the tag for skip-worktree.
		if fields := strings.Fields(facts); len(fields) == 4 && fields[0] == "S" && strings.HasPrefix(fields[1], "100") {
			f.absent[name] = fields[2]
		}
	}
	f.blob = func(object string) ([]byte, error) {
		printed, err := git.Run(ctx, "cat-file", "-s", object)
		if size, _ := strconv.Atoi(strings.TrimSpace(string(printed))); err != nil || size > maxFileBytes {
			return nil, fmt.Errorf("it is outside the sparse checkout, and not fetched or larger than %d MiB", maxFileBytes>>20)
		}
		return git.Run(ctx, "cat-file", "blob", object)
	}
	return nil
}
