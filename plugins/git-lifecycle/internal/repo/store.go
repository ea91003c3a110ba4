package repo

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"sort"
	"strings"

	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/storage/filesystem"
	"github.com/go-git/go-git/v5/storage/filesystem/dotgit"

	"repoatlas/shared/refusal"
	"repoatlas/shared/safegit"
)

const maxFileBytes = 4 << 20

// A store is go-git's storage layer, which unlike its porcelain does not mind a sparse checkout.
type store struct {
	*filesystem.Storage
	// catFile reads what go-git cannot find: borrowed objects, and the packs of `git maintenance`.
	catFile func(plumbing.Hash) ([]byte, error)
}

func openStore(ctx context.Context, git *safegit.Git, gitDir, commonDir string) *store {
	folders := dotgit.NewRepositoryFilesystem(osfs.New(gitDir), osfs.New(commonDir))
	return &store{
		Storage: filesystem.NewStorageWithOptions(folders, cache.NewObjectLRUDefault(), filesystem.Options{LargeObjectThreshold: maxFileBytes}),
		catFile: func(id plumbing.Hash) ([]byte, error) {
			size, err := git.RunWithInput(ctx, strings.NewReader(id.String()), "cat-file", "--batch-check=%(objectsize)")
			var length int
			if _, absent := fmt.Sscanf(string(size), "%d\n", &length); err != nil || absent != nil {
				return nil, missingObject(id)
			}
			if length > 16*maxFileBytes {
				return nil, errTooLarge
			}
			return git.RunWithInput(ctx, strings.NewReader(id.String()), "cat-file", "--batch=%(objecttype)")
		},
	}
}

var errTooLarge = refusal.Blocked("file-too-large", fmt.Sprintf("the file is larger than %d bytes", maxFileBytes), "change it by hand")

func missingObject(id plumbing.Hash) error {
	return refusal.Blocked("object-missing", fmt.Sprintf("the object %s is not in the repository, as happens in a partial clone", id),
		"RepoAtlas never fetches: have Git fetch it, with `git cat-file -e "+id.String()+"`")
}

// EncodedObject is how go-git's decoders reach the store.
func (s *store) EncodedObject(kind plumbing.ObjectType, id plumbing.Hash) (plumbing.EncodedObject, error) {
	if found, err := s.Storage.EncodedObject(kind, id); err == nil {
		return found, nil
	}
	output, err := s.catFile(id)
	if err != nil {
		return nil, err
	}
	name, content, _ := bytes.Cut(bytes.TrimSuffix(output, []byte("\n")), []byte("\n"))
	if string(name) != kind.String() {
		return nil, missingObject(id)
	}
	found := &plumbing.MemoryObject{}
	found.SetType(kind)
	_, err = found.Write(content)
	return found, err
}

func (s *store) commit(id string) (*object.Commit, error) {
	return object.GetCommit(s, plumbing.NewHash(id))
}

func (s *store) treeOf(commit string) (plumbing.Hash, error) {
	found, err := s.commit(commit)
	if err != nil {
		return plumbing.ZeroHash, err
	}
	return found.TreeHash, nil
}

func (s *store) entries(tree plumbing.Hash) ([]object.TreeEntry, error) {
	if tree.IsZero() {
		return nil, nil
	}
	found, err := object.GetTree(s, tree)
	if err != nil {
		return nil, err
	}
	return found.Entries, nil
}

func (s *store) blob(path string, id plumbing.Hash) (string, error) {
	found, err := s.EncodedObject(plumbing.BlobObject, id)
	if err == nil && found.Size() > maxFileBytes {
		err = errTooLarge
	}
	if err != nil {
		refused := *Explain(err)
		refused.Reason = path + ": " + refused.Reason
		return "", &refused
	}
	reader, err := found.Reader()
	if err != nil {
		return "", err
	}
	defer reader.Close()
	content, err := io.ReadAll(reader)
	return string(content), err
}

// lookup walks down to path. It stops early at an entry that is not a folder, and returns the path
// that it reached. The entry's mode is filemode.Empty if there is none.
func (s *store) lookup(tree plumbing.Hash, path string) (entry object.TreeEntry, reached string, err error) {
	entry = object.TreeEntry{Mode: filemode.Dir, Hash: tree}
	for name := range strings.SplitSeq(path, "/") {
		if entry.Mode != filemode.Dir {
			break
		}
		entries, err := s.entries(entry.Hash)
		index := slices.IndexFunc(entries, func(e object.TreeEntry) bool { return e.Name == name })
		if index < 0 {
			return object.TreeEntry{}, path, err
		}
		entry, reached = entries[index], strings.TrimPrefix(reached+"/"+name, "/")
	}
	return entry, reached, nil
}

func isRegular(mode filemode.FileMode) bool { return mode.IsRegular() || mode == filemode.Executable }

// edited returns the id that tree would have after edits, writing nothing. An edit whose mode is
// filemode.Empty deletes its path. dir is the tree's own path, with a final slash.
func (s *store) edited(tree plumbing.Hash, dir string, edits map[string]object.TreeEntry) (id plumbing.Hash, empty bool, err error) {
	listed, err := s.entries(tree)
	if err != nil {
		return id, false, err
	}
	entries, below := map[string]object.TreeEntry{}, map[string]map[string]object.TreeEntry{}
	for _, entry := range listed {
		entries[entry.Name] = entry
	}
	var written []object.TreeEntry
	for path, edit := range edits {
		name, rest, deeper := strings.Cut(path, "/")
		switch {
		case deeper && below[name] == nil:
			below[name] = map[string]object.TreeEntry{rest: edit}
		case deeper:
			below[name][rest] = edit
		case edit.Mode == filemode.Empty:
			delete(entries, name)
		default:
			written = append(written, object.TreeEntry{Name: name, Mode: edit.Mode, Hash: edit.Hash})
		}
	}
	for name, edits := range below {
		if mode := entries[name].Mode; mode != filemode.Dir && mode != filemode.Empty {
			return id, false, fileAndFolder(dir + name)
		}
		subtree, empty, err := s.edited(entries[name].Hash, dir+name+"/", edits)
		if err != nil {
			return id, false, err
		}
		if entries[name] = (object.TreeEntry{Name: name, Mode: filemode.Dir, Hash: subtree}); empty {
			delete(entries, name)
		}
	}
	for _, entry := range written {
		if entries[entry.Name].Mode == filemode.Dir {
			return id, false, fileAndFolder(dir + entry.Name)
		}
		entries[entry.Name] = entry
	}
	return treeID(slices.Collect(maps.Values(entries))), len(entries) == 0, nil
}

func treeID(entries []object.TreeEntry) plumbing.Hash {
	sort.Sort(object.TreeEntrySorter(entries))
	var encoded []byte
	for _, entry := range entries {
		encoded = fmt.Appendf(encoded, "%o %s\x00%s", uint32(entry.Mode), entry.Name, entry.Hash[:])
	}
	return plumbing.ComputeHash(plumbing.TreeObject, encoded)
}

func fileAndFolder(path string) error {
	return refusal.BadInput("patch-does-not-fit", fmt.Sprintf("%s would be both a file and a folder", path),
		"delete whatever stands in the way in the same patch")
}

// proveCommit shows that a commit has exactly one parent and the given tree, and returns its message.
func (s *store) proveCommit(id, parent, tree string) (message string, err error) {
	commit, err := s.commit(id)
	if err != nil {
		return "", err
	}
	if commit.TreeHash.String() != tree || !slices.Equal(commit.ParentHashes, []plumbing.Hash{plumbing.NewHash(parent)}) {
		return "", refusal.Blocked("commit-mismatch", "the commit does not have the reviewed tree and parent", "prepare a new proposal")
	}
	return commit.Message, nil
}
