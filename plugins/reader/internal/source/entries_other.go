//go:build !linux

package source

import "golang.org/x/sys/unix"

const passThroughFlags = unix.O_DIRECTORY

func (c *cursor) appendEntries(entries []Entry, folder int) (_ []Entry, more bool, _ error) {
	if c.buffer == nil {
		c.buffer = make([]byte, 32<<10)
	}
	n, err := unix.ReadDirent(folder, c.buffer)
	_, _, names := unix.ParseDirent(c.buffer[:max(n, 0)], -1, nil)
	for _, name := range names {
		entries = append(entries, entryAt(folder, name))
	}
	return entries, n > 0, err
}

func datesFolders(int) bool { return false }
