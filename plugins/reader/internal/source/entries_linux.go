package source

import (
	"bytes"
	"encoding/binary"
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"
)

// passThroughFlags open a folder without the right to read it, which spares Landlock's walk to the root.
const passThroughFlags = unix.O_DIRECTORY | unix.O_PATH

const (
	lengthOffset = unsafe.Offsetof(unix.Dirent{}.Reclen)
	typeOffset   = unsafe.Offsetof(unix.Dirent{}.Type)
	nameOffset   = unsafe.Offsetof(unix.Dirent{}.Name)
)

// datesFolders knows the local file systems on which every change of a name moves its folder's
// change time. An overlay is among them as long as nobody writes to its layers, which it forbids.
func datesFolders(folder int) bool {
	var about unix.Statfs_t
	return unix.Fstatfs(folder, &about) == nil && slices.Contains([]int64{
		unix.EXT4_SUPER_MAGIC, unix.XFS_SUPER_MAGIC, unix.BTRFS_SUPER_MAGIC, unix.TMPFS_MAGIC, unix.OVERLAYFS_SUPER_MAGIC,
	}, about.Type)
}

// appendEntries reads one bufferful. The kernel gives each name's kind with it, which saves a call a name.
func (c *cursor) appendEntries(entries []Entry, folder int) (_ []Entry, more bool, _ error) {
	if c.buffer == nil {
		c.buffer = make([]byte, 32<<10)
	}
	n, err := unix.Getdents(folder, c.buffer)
	if err == unix.EINTR {
		return entries, true, nil
	}
	for records := c.buffer[:max(n, 0)]; len(records) > 0; {
		record := records[:binary.NativeEndian.Uint16(records[lengthOffset:])]
		records = records[len(record):]
		name, _, _ := bytes.Cut(record[nameOffset:], []byte{0})
		switch kind := record[typeOffset]; {
		case string(name) == "." || string(name) == "..":
		case kind == unix.DT_UNKNOWN:
			entries = append(entries, entryAt(folder, string(name)))
		default:
			entries = append(entries, Entry{Name: string(name), Kind: kindOf(uint32(kind) << 12)})
		}
	}
	return entries, n > 0, err
}
