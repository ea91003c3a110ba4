package safegit

import (
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// A Change is one line of Git's status.
type Change struct {
	// Path is relative to the checkout's root.
	Path string
	// Staged means that the index differs from HEAD, and Unstaged that the file differs from the index.
	Staged, Unstaged bool
	// Untracked covers ignored files too, when they are asked for.
	Untracked bool
}

// Status lists what keeps the checkout from being clean. Arguments such as --ignored are added to
// those of `git status`. A submodule counts only if it is at another commit.
func (g *Git) Status(ctx context.Context, args ...string) ([]Change, error) {
	fixed := []string{"status", "--porcelain=v2", "-z", "--no-renames", "--untracked-files=normal", "--ignore-submodules=dirty"}
	output, err := g.Run(ctx, append(fixed, args...)...)
	if err != nil {
		return nil, err
	}
	var changes []Change
	for _, record := range Fields(output) {
		if change := g.readChange(record); change.Staged || change.Unstaged || change.Untracked {
			changes = append(changes, change)
		}
	}
	return changes, nil
}

func (g *Git) readChange(record string) Change {
	const ordinaryFields, unmergedFields = 9, 11
	switch kind, rest, _ := strings.Cut(record, " "); kind {
	case "?", "!":
		return Change{Path: rest, Untracked: true}
	case "u":
		fields := strings.SplitN(record, " ", unmergedFields)
		return Change{Path: fields[len(fields)-1], Staged: true, Unstaged: true}
	case "1":
		fields := strings.SplitN(record, " ", ordinaryFields)
		states, indexMode, fileMode, blob, path := fields[1], fields[4], fields[5], fields[7], fields[8]
		looksModified := states[1] == 'M' && indexMode == fileMode && g.HoldsBlob(path, blob)
		return Change{Path: path, Staged: states[0] != '.', Unstaged: states[1] != '.' && !looksModified}
	default:
		return Change{}
	}
}

// HoldsBlob reports whether a file of the checkout is the given blob byte for byte, or is the content
// that it points at in Git LFS. Git calls the first modified if its line ends are not as its
// attributes say, and the second whenever it was touched, since its filter is off.
func (g *Git) HoldsBlob(path, id string) bool {
	file, err := os.OpenFile(filepath.Join(g.workTree, path), os.O_RDONLY|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0)
	if err != nil {
		return false
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return false
	}
	asBlob, content := blobHash(id, info.Size()), sha256.New()
	if _, err := io.Copy(io.MultiWriter(asBlob, content), file); err != nil {
		return false
	}
	pointer := fmt.Appendf(nil, "version https://git-lfs.github.com/spec/v1\noid sha256:%x\nsize %d\n", content.Sum(nil), info.Size())
	asPointer := blobHash(id, int64(len(pointer)))
	asPointer.Write(pointer)
	return hex.EncodeToString(asBlob.Sum(nil)) == id || hex.EncodeToString(asPointer.Sum(nil)) == id
}

// blobHash starts the hash of a blob, with the function that makes ids as long as like.
func blobHash(like string, size int64) hash.Hash {
	sum := sha1.New()
	if len(like) == 2*sha256.Size {
		sum = sha256.New()
	}
	fmt.Fprintf(sum, "blob %d\x00", size)
	return sum
}

// Fields splits the output of a command that was given -z.
func Fields(output []byte) []string {
	if len(output) == 0 {
		return nil
	}
	return strings.Split(strings.TrimSuffix(string(output), "\x00"), "\x00")
}
