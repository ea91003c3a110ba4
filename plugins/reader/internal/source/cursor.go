package source

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"
)

const (
	largeFolderEntries = 4096
	// maxFolderEntries is the most entries of one folder that are kept.
	maxFolderEntries = 200_000
	// maxFolderSeen is the most that are looked through for the essential ones.
	maxFolderSeen = 2_000_000

	// O_NONBLOCK keeps a pipe that was swapped in from stalling the open.
	readFlags = unix.O_RDONLY | unix.O_CLOEXEC | unix.O_NONBLOCK | unix.O_NOCTTY
)

// A cursor holds open the folders down to the last one used, since the next is nearly always near it.
type cursor struct {
	root   int
	volume *volume
	dir    string // "" or ending in a slash
	open   []int  // one for each name in dir
	buffer []byte
	// allowance is how many more entries may be described as they are listed, and remembered.
	allowance *atomic.Int64
}

func openAt(parent int, name string, flags int) (int, error) {
	for {
		fd, err := unix.Openat(parent, name, readFlags|unix.O_NOFOLLOW|flags, 0)
		if err != unix.EINTR {
			return fd, err
		}
	}
}

// enter returns a descriptor of dir, which stays the cursor's and serves only to reach what is in it.
func (c *cursor) enter(dir string) (int, error) {
	shared := 0
	for shared < min(len(dir), len(c.dir)) && dir[shared] == c.dir[shared] {
		shared++
	}
	c.retreat(strings.LastIndexByte(dir[:shared], '/') + 1)
	for len(c.dir) < len(dir) {
		name, _, _ := strings.Cut(dir[len(c.dir):], "/")
		fd, err := openAt(c.current(), name, passThroughFlags)
		if err != nil {
			return -1, err
		}
		c.dir, c.open = dir[:len(c.dir)+len(name)+1], append(c.open, fd)
	}
	return c.current(), nil
}

// retreat closes the folders beyond the first length bytes of the cursor's path.
func (c *cursor) retreat(length int) {
	for range strings.Count(c.dir[length:], "/") {
		_ = unix.Close(c.current())
		c.open = c.open[:len(c.open)-1]
	}
	c.dir = c.dir[:length]
}

func (c *cursor) current() int {
	if len(c.open) == 0 {
		return c.root
	}
	return c.open[len(c.open)-1]
}

func (c *cursor) openToList(dir string) (int, error) {
	above, name := path.Split(strings.TrimSuffix(dir, "/"))
	parent, err := c.enter(above)
	if err != nil {
		return -1, err
	}
	return openAt(parent, cmp.Or(name, "."), unix.O_DIRECTORY)
}

// list keeps the same entries whatever the order in which the file system gives them.
func (c *cursor) list(ctx context.Context, dir string, alone bool, essential func(Entry) bool) (listing Listing) {
	fd, err := c.openToList(dir)
	if err != nil {
		return Listing{Cause: causeOf(err)}
	}
	defer unix.Close(fd)
	version := c.folderVersion(fd) // before the names, so that a change in between shows next time
	for more := true; more && err == nil && ctx.Err() == nil; {
		from := len(listing.Entries)
		listing.Entries, more, err = c.appendEntries(listing.Entries, fd)
		listing.Seen += len(listing.Entries) - from
		if !alone && listing.Seen > largeFolderEntries {
			return Listing{AskAlone: true}
		}
		if listing.Seen <= maxFolderEntries {
			continue
		}
		if listing.Cause == "" {
			listing.Cause, from = FolderTooLarge, 0
		}
		kept := slices.DeleteFunc(listing.Entries[from:], func(e Entry) bool { return !essential(e) })
		listing.Entries = listing.Entries[:from+len(kept)]
		if len(listing.Entries) > maxFolderEntries || listing.Seen > maxFolderSeen {
			return Listing{Seen: maxFolderSeen, Cause: FolderTooLarge}
		}
	}
	if err != nil {
		return Listing{Cause: causeOf(err)}
	}
	if ctx.Err() != nil || listing.Seen > largeFolderEntries || c.allowance.Add(-int64(listing.Seen)) < 0 {
		return listing
	}
	// The scan sorts them too, but on one core.
	slices.SortFunc(listing.Entries, func(a, b Entry) int { return strings.Compare(a.Name, b.Name) })
	if version != "" {
		listing.known = &knownFolder{dir, version, slices.Clone(listing.Entries)}
	}
	describeFiles(fd, listing.Entries)
	return listing
}

// describeFiles saves walking to a folder again for its files' metadata. What it leaves out or
// cannot make sense of, Stat does later.
func describeFiles(folder int, entries []Entry) {
	described, now := make([]Metadata, len(entries)), time.Now()
	for i, entry := range entries {
		var stat unix.Stat_t
		if entry.Kind == Regular && unix.Fstatat(folder, entry.Name, &stat, unix.AT_SYMLINK_NOFOLLOW) == nil && kindOf(stat.Mode) == Regular {
			described[i] = Metadata{Size: stat.Size, Version: version(&stat, now)}
			entries[i].Metadata = &described[i]
		}
	}
}

// entryAt describes a name of which the listing gave no kind.
func entryAt(folder int, name string) Entry {
	var stat unix.Stat_t
	if err := unix.Fstatat(folder, name, &stat, unix.AT_SYMLINK_NOFOLLOW); err != nil {
		return Entry{Name: name, Kind: Regular} // Stat will give the cause
	}
	return Entry{Name: name, Kind: kindOf(stat.Mode)}
}
