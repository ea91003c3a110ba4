package source

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"repoatlas/plugins/reader/internal/parallel"
)

// A Memory holds the names in the folders that one scan listed, so that the next need not read a
// folder whose version stands. It holds nothing about files, and never changes.
type Memory struct {
	folders []*knownFolder // by path, so that a cursor opens each once
}

type knownFolder struct {
	path, version string
	entries       []Entry // without metadata
}

// Memory returns what has been listed so far.
func (d *Disk) Memory() *Memory {
	return &Memory{slices.SortedFunc(maps.Values(d.listed), func(a, b *knownFolder) int { return strings.Compare(a.path, b.path) })}
}

// Recall prepares the listings of the folders that have not changed since memory, which may be nil.
func (d *Disk) Recall(ctx context.Context, memory *Memory) error {
	if memory == nil {
		return nil
	}
	listings := make([]Listing, len(memory.folders))
	err := parallel.Each(ctx, len(listings), 32, func(worker, i int) { listings[i] = d.cursors[worker].recall(memory.folders[i]) })
	d.recalled = make(map[string]*Listing, len(listings))
	for i := range listings {
		if known := listings[i].known; known != nil {
			d.recalled[known.path] = &listings[i]
		}
	}
	return err
}

func (c *cursor) recall(known *knownFolder) Listing {
	fd, err := c.enter(known.path)
	if err != nil || c.folderVersion(fd) != known.version {
		return Listing{}
	}
	listing := Listing{Entries: slices.Clone(known.entries), Seen: len(known.entries), known: known}
	c.allowance.Add(-int64(listing.Seen))
	describeFiles(fd, listing.Entries)
	return listing
}

// folderVersion differs whenever the folder's names may. It is empty where that cannot be promised:
// network and FUSE file systems, among others, can add a name and leave the folder's times alone.
func (c *cursor) folderVersion(folder int) string {
	var stat unix.Stat_t
	now := time.Now()
	if !c.volume.datesFolders || unix.Fstat(folder, &stat) != nil || stat.Dev != c.volume.root.Dev {
		return ""
	}
	return version(&stat, now)
}

// A volume is the file system that holds the root.
type volume struct {
	root         unix.Stat_t
	datesFolders bool
}

func volumeOf(root int) *volume {
	v := &volume{}
	v.datesFolders = unix.Fstat(root, &v.root) == nil && datesFolders(root)
	return v
}
