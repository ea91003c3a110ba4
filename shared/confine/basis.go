package confine

import (
	"fmt"

	"golang.org/x/sys/unix"
)

// CodeGrantOutdated is a plugin's refusal code for a grant whose Basis has changed. Its caller
// should start it again.
const CodeGrantOutdated = "grant-outdated"

// A Basis records what stood at each path that a grant was worked out from. The kernel's rules name
// files and not paths, so a file that is replaced or created later lies outside them.
type Basis map[string]string

func (b Basis) add(paths ...string) {
	for _, path := range paths {
		b[path] = identity(path)
	}
}

// Changed reports whether the grant would be another if it were made now. It opens nothing.
func (b Basis) Changed() bool {
	for path, was := range b {
		if identity(path) != was {
			return true
		}
	}
	return false
}

// identity is empty for what does not exist. A file's covers its content, which may name other files.
func identity(path string) string {
	var stat unix.Stat_t
	if unix.Stat(path, &stat) != nil {
		return ""
	}
	if stat.Mode&unix.S_IFMT == unix.S_IFDIR {
		return fmt.Sprint(stat.Dev, stat.Ino)
	}
	return fmt.Sprint(stat.Dev, stat.Ino, stat.Size, stat.Ctim.Nano())
}
