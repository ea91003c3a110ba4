//go:build !linux || !(amd64 || arm64)

package confine

import (
	"runtime"

	"repoatlas/contracts/capability"
)

// Supported says why nothing can be confined on this platform.
func Supported() error {
	return unenforceable("RepoAtlas cannot confine its plugins on "+runtime.GOOS+"/"+runtime.GOARCH,
		"run it on Linux for amd64 or arm64, in a virtual machine if need be")
}

// Exec runs nothing on this platform.
func Exec(Request) error { return Supported() }

// Probe reports that nothing is enforced.
func Probe(Granted) Report {
	return Report{Level: capability.Unenforced, Gaps: []string{"everything: no back end for this platform"}}
}

// RelaxTimers does nothing here.
func RelaxTimers() {}
