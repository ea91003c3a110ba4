package checkout

import (
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"strings"

	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/plumbing/format/config"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/storage/filesystem"
	"github.com/go-git/go-git/v5/storage/filesystem/dotgit"

	"repoatlas/shared/gitlocate"
	"repoatlas/shared/refusal"
)

const maxTagDepth = 8

// History is the refs as they stood when it was opened, and the commits behind them.
type History struct {
	// Head is zero if it names no commit, and Branch is empty on a detached HEAD.
	Head   plumbing.Hash
	Branch string
	// Tags and Origin map short names to what they point at. OriginHead is origin's default branch, if recorded.
	Tags, Origin map[string]plumbing.Hash
	OriginHead   string
	// OriginName is the last part of origin's address, or empty if there is no such remote.
	OriginName string
	Shallow    map[plumbing.Hash]bool

	objects *objects
}

// OpenHistory uses go-git's storage layer alone, since its repository layer refuses sparse checkouts.
func OpenHistory(repository *gitlocate.Repository) (*History, error) {
	folder := dotgit.NewRepositoryFilesystem(osfs.New(repository.GitDir), osfs.New(repository.CommonDir))
	own := filesystem.NewStorage(folder, cache.NewObjectLRUDefault())
	h := &History{Tags: map[string]plumbing.Hash{}, Origin: map[string]plumbing.Hash{}, Shallow: map[plumbing.Hash]bool{}}
	if err := h.readConfig(own); err != nil {
		return nil, err
	}
	if err := h.readRefs(own); err != nil {
		return nil, fmt.Errorf("its refs cannot be read: %w", err)
	}
	cut, err := own.Shallow()
	if err != nil {
		return nil, err
	}
	for _, commit := range cut {
		h.Shallow[commit] = true
	}
	h.objects = openObjects(append([]string{filepath.Join(repository.CommonDir, "objects")}, repository.Alternates...))
	if _, err := h.objects.get(h.Head); err != nil {
		h.Head = plumbing.ZeroHash
	}
	return h, nil
}

func (h *History) readConfig(own *filesystem.Storage) error {
	parsed := config.New()
	if file, err := own.Filesystem().Open("config"); err == nil {
		defer file.Close()
		_ = config.NewDecoder(file).Decode(parsed) // Git's status reports a real mistake
	}
	extensions := parsed.Section("extensions")
	if strings.EqualFold(extensions.Option("objectFormat"), "sha256") {
		return refusal.Blocked("", "it uses SHA-256 object names, which are not supported", "run this in a SHA-1 copy of the repository")
	}
	if strings.EqualFold(extensions.Option("refStorage"), "reftable") {
		return refusal.Blocked("", "it keeps its refs in a reftable, which is not supported", "run this in a clone made with `git clone --ref-format=files`")
	}
	if address := parsed.Section("remote").Subsection("origin").Option("url"); address != "" {
		h.OriginName = path.Base(strings.TrimSuffix(strings.ReplaceAll(address, ":", "/"), ".git"))
	}
	return nil
}

func (h *History) readRefs(own *filesystem.Storage) error {
	head, err := own.Reference(plumbing.HEAD)
	if err != nil {
		return err
	}
	h.Head, h.Branch = head.Hash(), strings.TrimPrefix(head.Target().String(), "refs/heads/")
	refs, err := own.IterReferences()
	if err != nil {
		return err
	}
	const origin = "refs/remotes/origin/"
	return refs.ForEach(func(ref *plumbing.Reference) error {
		name := ref.Name().String()
		switch {
		case name == origin+"HEAD":
			h.OriginHead = strings.TrimPrefix(ref.Target().String(), origin)
		case ref.Type() != plumbing.HashReference:
		case ref.Name() == head.Target():
			h.Head = ref.Hash()
		case ref.Name().IsTag():
			h.Tags[strings.TrimPrefix(name, "refs/tags/")] = ref.Hash()
		case strings.HasPrefix(name, origin):
			h.Origin[strings.TrimPrefix(name, origin)] = ref.Hash()
		}
		return nil
	})
}

// Close releases the packs.
func (h *History) Close() { h.objects.close() }

// Peel returns the commit behind a tag.
func (h *History) Peel(tagName string) (plumbing.Hash, error) {
	name := h.Tags[tagName]
	for range maxTagDepth {
		if name == h.Head {
			return name, nil
		}
		found, err := h.objects.get(name)
		if err != nil || found.Type() != plumbing.TagObject {
			return name, err
		}
		var tag object.Tag
		if err := tag.Decode(found); err != nil || tag.TargetType != plumbing.TagObject {
			return tag.Target, err
		}
		name = tag.Target
	}
	return name, errors.New("its tags are nested too deeply")
}
