//go:build linux && (amd64 || arm64)

package confine

import (
	"fmt"

	ll "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"golang.org/x/sys/unix"
)

const kernelRemedy = "use Linux 5.13 or later with Landlock enabled (add landlock to the lsm= boot parameter), " +
	"and a container profile that allows the landlock_* system calls"

// The ABI versions that matter here.
const (
	abiRefer    = 2
	abiTruncate = 3
	abiScopes   = 6
	abiSockets  = 9
)

type access uint64

const (
	readAccess  access = ll.AccessFSReadFile | ll.AccessFSReadDir
	runAccess   access = ll.AccessFSReadFile | ll.AccessFSExecute
	writeAccess access = readAccess | ll.AccessFSWriteFile | ll.AccessFSTruncate | ll.AccessFSRefer |
		ll.AccessFSMakeReg | ll.AccessFSMakeDir | ll.AccessFSMakeSym | ll.AccessFSRemoveFile | ll.AccessFSRemoveDir
	// go-plugin picks its socket's name by creating and removing a file.
	socketAccess access = ll.AccessFSReadFile | ll.AccessFSWriteFile | ll.AccessFSMakeReg | ll.AccessFSMakeSock |
		ll.AccessFSRemoveFile
	// The kernel refuses any other right in a rule on a file.
	fileAccess access = ll.AccessFSExecute | ll.AccessFSReadFile | ll.AccessFSWriteFile | ll.AccessFSTruncate
)

// A rule allows access at and below a path.
type rule struct {
	path   string
	access access
}

// landlockABI returns the version to use, if it is enough for the request.
func landlockABI(request Request) (int, error) {
	abi, err := ll.LandlockGetABIVersion()
	if err != nil {
		return 0, unenforceable(fmt.Sprintf("this kernel offers no Landlock (%v)", err), kernelRemedy)
	}
	if request.MaxLandlockABI > 0 {
		abi = min(abi, request.MaxLandlockABI)
	}
	// ABI 1 forbids every move between folders, so a writer would fail halfway.
	if len(request.Capability.Writes) > 0 && abi < abiRefer {
		return 0, unenforceable(fmt.Sprintf("the %s grant needs Landlock ABI %d, and this kernel has %d",
			request.Capability.Grant, abiRefer, abi), "use Linux 5.19 or later")
	}
	return abi, nil
}

// restrictPaths leaves the calling thread only the access that rules give. Networking and device
// control are seccomp's to refuse, on every ABI alike.
func restrictPaths(abi int, rules []rule) error {
	handled := access(ll.AccessFSRefer - 1)
	if abi >= abiRefer {
		handled |= ll.AccessFSRefer
	}
	if abi >= abiTruncate {
		handled |= ll.AccessFSTruncate
	}
	if abi >= abiSockets {
		handled |= ll.AccessFSResolveUnix
	}
	attributes := ll.RulesetAttr{HandledAccessFS: uint64(handled)}
	if abi >= abiScopes {
		attributes.Scoped = ll.ScopeSignal | ll.ScopeAbstractUnixSocket
	}
	ruleset, err := ll.LandlockCreateRuleset(&attributes, 0)
	if err != nil {
		return err
	}
	defer unix.Close(ruleset)

	for _, r := range rules {
		if err := addRule(ruleset, r.path, r.access&handled); err != nil {
			return fmt.Errorf("%s: %w", r.path, err)
		}
	}
	return ll.LandlockRestrictSelf(ruleset, 0)
}

// addRule passes over a path that cannot be reached: leaving a rule out only grants less.
func addRule(ruleset int, path string, allowed access) error {
	fd, err := unix.Open(path, unix.O_PATH|unix.O_CLOEXEC, 0)
	if err == unix.ENOENT || err == unix.EACCES || err == unix.ENOTDIR {
		return nil
	}
	if err != nil {
		return err
	}
	defer unix.Close(fd)

	var stat unix.Stat_t
	if err := unix.Fstat(fd, &stat); err != nil {
		return err
	}
	if stat.Mode&unix.S_IFMT != unix.S_IFDIR {
		allowed &= fileAccess
	}
	return ll.LandlockAddPathBeneathRule(ruleset, &ll.PathBeneathAttr{AllowedAccess: uint64(allowed), ParentFd: fd}, 0)
}
