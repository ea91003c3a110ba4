package recipe

import (
	"bytes"
	"crypto/rand"
	"encoding/gob"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"repoatlas/contracts/gen/verifierv1"
	"repoatlas/shared/confine"
	"repoatlas/shared/redact"
	"repoatlas/shared/sandbox"
)

const maxSamplePaths = 20

// A tree is the recipe's overlay, and the files below it as they were given.
type tree struct {
	sandbox.Inventory
	granted       confine.Granted
	overlay, base string
	// started is by the clock that stamps files.
	started unix.Timespec
	folders map[string]folderState
	// rewrites is kept only for a worktree, whose bytes are the ones that will land.
	rewrites *rewrites
}

type folderState int

const (
	untouched folderState = iota
	touched
	replaced // missing, or no longer a folder
)

func watchTree(granted confine.Granted) (*tree, error) {
	t := &tree{granted: granted, overlay: granted.Layout.Tree, base: fmt.Sprintf("/proc/self/fd/%d", granted.Layout.BaseFD),
		folders: map[string]folderState{}}
	unix.CloseOnExec(granted.Layout.BaseFD)
	encoded, err := os.ReadFile(sandbox.InventoryFile)
	if err != nil {
		return nil, err
	}
	if err := gob.NewDecoder(bytes.NewReader(encoded)).Decode(&t.Inventory); err != nil {
		return nil, err
	}
	if granted.Recipe.Worktree != "" {
		t.rewrites = watchRewrites(t.overlay, t.Tracked)
	}
	return t, unix.ClockGettime(unix.CLOCK_REALTIME_COARSE, &t.started)
}

func (t *tree) report(response *verifierv1.RunResponse) {
	if t.granted.Recipe.Writable {
		response.DisabledGitFolders = sample(t.disableNewGitFolders())
	} else {
		putBack := t.rewrites.finish()
		response.ChangedFiles = sample(those(t.Tracked, func(rel string) bool { return putBack(rel) || t.changed(rel) }))
	}
	response.LfsPointers = sample(those(t.PointerSized, t.isPointer))
	response.EmptySubmodules = sample(those(t.Submodules, t.isEmpty))
	response.HiddenFiles = sample(t.Hidden)
}

func those(paths []string, holds func(string) bool) []string {
	return slices.Compact(slices.DeleteFunc(paths, func(rel string) bool { return !holds(rel) }))
}

func sample(paths []string) *verifierv1.PathSample {
	sampled := &verifierv1.PathSample{Total: int64(len(paths))}
	for _, rel := range paths[:min(len(paths), maxSamplePaths)] {
		name, _ := redact.Text(validText(rel))
		sampled.Paths = append(sampled.Paths, name)
	}
	return sampled
}

// changed compares what Git would: existence, kind, the executable bit and content. A file that was
// only touched, or written with the same bytes, is not changed. One that cannot be compared is.
func (t *tree) changed(rel string) bool {
	folder := t.folder(path.Dir(rel))
	if folder == untouched {
		return false
	}
	now, given := t.overlay+"/"+rel, t.base+"/"+rel
	var after, before unix.Stat_t
	errAfter := unix.Lstat(now, &after)
	if folder == touched && errAfter == nil && after.Ctim.Nano() < t.started.Nano() {
		return false // nobody can set this time back
	}
	if err := unix.Lstat(given, &before); err != nil {
		return !isMissing(err) || !isMissing(errAfter)
	}
	const compared = unix.S_IFMT | unix.S_IXUSR
	if folder == replaced || errAfter != nil || after.Mode&compared != before.Mode&compared {
		return true
	}
	switch after.Mode & unix.S_IFMT {
	case unix.S_IFLNK:
		textAfter, err := os.Readlink(now)
		textBefore, _ := os.Readlink(given)
		return err != nil || textAfter != textBefore
	case unix.S_IFREG:
		return after.Size != before.Size || !sandbox.SameContent(now, given)
	default:
		return false
	}
}

func isMissing(err error) bool { return errors.Is(err, unix.ENOENT) || errors.Is(err, unix.ENOTDIR) }

// folder relies on the overlay's copying every folder above a change, which gives each a new ctime.
func (t *tree) folder(rel string) folderState {
	state, known := t.folders[rel]
	if known {
		return state
	}
	if state = touched; rel != "." {
		state = t.folder(path.Dir(rel))
	}
	if state == touched && rel != "." {
		var after, before unix.Stat_t
		if unix.Lstat(t.overlay+"/"+rel, &after) != nil || after.Mode&unix.S_IFMT != unix.S_IFDIR {
			state = replaced
		} else if unix.Lstat(t.base+"/"+rel, &before) == nil && after.Ctim == before.Ctim {
			state = untouched
		}
	}
	t.folders[rel] = state
	return state
}

func (t *tree) isPointer(rel string) bool {
	const header = "version https://git-lfs.github.com/spec/v1\n"
	fd, err := unix.Open(t.base+"/"+rel, unix.O_RDONLY|unix.O_NOFOLLOW|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		return false
	}
	defer unix.Close(fd)
	var start [len(header)]byte
	_, err = unix.Read(fd, start[:])
	return err == nil && string(start[:]) == header
}

func (t *tree) isEmpty(rel string) bool {
	children, _ := os.ReadDir(t.base + "/" + rel)
	return len(children) == 0
}

// disableNewGitFolders renames each .git that the run made in the workspace: its configuration would
// run programs at the user's next Git command there. Those that were there before are mount points,
// which cannot be renamed.
func (t *tree) disableNewGitFolders() (renamed []string) {
	_ = filepath.WalkDir(t.granted.Workspace, func(at string, child fs.DirEntry, err error) error {
		if err != nil || at == t.granted.Workspace {
			return nil
		}
		isGit := strings.EqualFold(child.Name(), ".git")
		if isGit && forceRename(at, filepath.Join(filepath.Dir(at), sandbox.DisabledGitName+rand.Text()[:6])) {
			renamed = append(renamed, strings.TrimPrefix(at, t.overlay+"/"))
		}
		if child.IsDir() && (isGit || sandbox.IsDependency(at, child.Type())) {
			return filepath.SkipDir
		}
		return nil
	})
	return renamed
}

// forceRename is not put off by a folder that the recipe made read-only.
func forceRename(from, to string) bool {
	err := os.Rename(from, to)
	if info, statErr := os.Stat(filepath.Dir(from)); errors.Is(err, unix.EACCES) && statErr == nil {
		_ = os.Chmod(filepath.Dir(from), info.Mode()|0o700)
		err = os.Rename(from, to)
	}
	return err == nil
}
