package checkout

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sort"
	"strings"

	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/plumbing/format/idxfile"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
	"github.com/go-git/go-git/v5/storage/filesystem"
	"github.com/go-git/go-git/v5/storage/filesystem/dotgit"
)

// objects reads a few commits and tags without loading a whole pack index, as go-git's storage
// would: in a large repository that alone takes several times as long as Git's status.
type objects struct {
	indexes []*packIndex
	// stores are asked for what is in no pack.
	stores []*filesystem.ObjectStorage
}

func openObjects(dirs []string) *objects {
	o := &objects{}
	for _, dir := range dirs {
		o.stores = append(o.stores, filesystem.NewObjectStorage(dotgit.New(osfs.New(filepath.Dir(dir))), cache.NewObjectLRUDefault()))
		entries, _ := os.ReadDir(filepath.Join(dir, "pack"))
		for _, entry := range entries {
			if name, ok := strings.CutSuffix(entry.Name(), ".idx"); ok {
				if index, err := openPack(filepath.Join(dir, "pack"), name); err == nil {
					o.indexes = append(o.indexes, index)
				}
			}
		}
	}
	return o
}

func (o *objects) close() {
	for _, index := range o.indexes {
		_, _ = index.file.Close(), index.pack.Close()
	}
}

func (o *objects) get(name plumbing.Hash) (plumbing.EncodedObject, error) {
	for _, index := range o.indexes {
		index.steps = 0
		if found, err := index.pack.Get(name); err == nil {
			return found, nil
		} else if errors.Is(err, errDeltaCycle) {
			return nil, err
		}
	}
	for _, store := range o.stores {
		if found, err := store.EncodedObject(plumbing.AnyObject, name); err == nil {
			return found, nil
		}
	}
	return nil, fmt.Errorf("the object %.12s is missing", name)
}

// The layout of a version 2 index: a header, 256 running counts by first byte, and then one table
// each of names, checksums, offsets and large offsets.
const (
	indexHeader = "\xfftOc\x00\x00\x00\x02"
	namesStart  = int64(len(indexHeader) + 256*4)
	nameBytes   = int64(len(plumbing.ZeroHash))
	largeOffset = 1 << 31

	maxDeltaChain = 4096 // Git writes none longer
)

var errDeltaCycle = errors.New("a pack's deltas refer to each other")

// A packIndex searches an index file in place.
type packIndex struct {
	idxfile.Index // nil: reading an object needs only the two methods below

	file   *os.File
	pack   *packfile.Packfile
	counts [257]int64
	steps  int
}

func openPack(dir, name string) (*packIndex, error) {
	file, err := os.Open(filepath.Join(dir, name+".idx"))
	if err != nil {
		return nil, err
	}
	index := &packIndex{file: file}
	header := index.read(0, namesStart)
	if !bytes.HasPrefix(header, []byte(indexHeader)) {
		return nil, errors.Join(idxfile.ErrUnsupportedVersion, file.Close())
	}
	for i := range 256 {
		index.counts[i+1] = int64(binary.BigEndian.Uint32(header[len(indexHeader)+4*i:]))
	}
	pack, err := osfs.New(dir).Open(name + ".pack")
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	index.pack = packfile.NewPackfile(index, nil, pack, 0)
	return index, nil
}

// read gives zeros past the end of the file, which name no object.
func (p *packIndex) read(offset, size int64) []byte {
	content := make([]byte, size)
	_, _ = p.file.ReadAt(content, offset)
	return content
}

func (p *packIndex) FindOffset(name plumbing.Hash) (int64, error) {
	if p.steps++; p.steps > maxDeltaChain {
		return 0, errDeltaCycle
	}
	first, end, total := p.counts[name[0]], p.counts[int(name[0])+1], p.counts[256]
	position, found := sort.Find(int(end-first), func(i int) int {
		return bytes.Compare(name[:], p.read(namesStart+(first+int64(i))*nameBytes, nameBytes))
	})
	if !found {
		return 0, plumbing.ErrObjectNotFound
	}
	offsets := namesStart + total*(nameBytes+4)
	offset := int64(binary.BigEndian.Uint32(p.read(offsets+(first+int64(position))*4, 4)))
	if offset >= largeOffset {
		offset = int64(binary.BigEndian.Uint64(p.read(offsets+total*4+(offset-largeOffset)*8, 8)))
	}
	return offset, nil
}

// FindHash only gives the key under which a delta's base may be cached, so no name is a fair answer.
func (p *packIndex) FindHash(int64) (plumbing.Hash, error) {
	if p.steps++; p.steps > maxDeltaChain {
		return plumbing.ZeroHash, errDeltaCycle
	}
	return plumbing.ZeroHash, nil
}
