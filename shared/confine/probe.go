//go:build linux && (amd64 || arm64)

package confine

import (
	"bytes"
	"cmp"
	"errors"
	"os"

	"golang.org/x/sys/unix"

	"repoatlas/contracts/capability"
	"repoatlas/shared/sandbox"
)

// An attempt is a forbidden act, made harmless: unconfined, it fails in some other way or does nothing.
type attempt struct {
	name    string
	refusal unix.Errno
	try     func() error
}

// Probe tries what no grant allows, and reports what the kernel let through.
func Probe(granted Granted) Report {
	if granted.Capability.Grant == capability.Recipe {
		return tryAll(sandboxAttempts())
	}
	attempts := []attempt{
		{"read outside the grant", unix.EACCES, opening("/dev/zero", unix.O_RDONLY)},
		{"write outside the grant", unix.EACCES, opening("/dev/zero", unix.O_WRONLY)},
		{"open a network socket", unix.EPERM, func() error { return closing(unix.Socket(unix.AF_INET, unix.SOCK_DGRAM, 0)) }},
		{"connect a socket", unix.EPERM, func() error { return unix.Connect(-1, &unix.SockaddrUnix{Name: "/"}) }},
		{"change an owner", unix.EPERM, func() error { return unix.Fchown(-1, -1, -1) }},
		{"change a time", unix.EPERM, func() error { return unix.UtimesNanoAt(-1, "x", nil, 0) }},
		{"set an attribute", unix.EPERM, func() error { return unix.Fremovexattr(-1, "user.probe") }},
		{"truncate by path", unix.EPERM, func() error { return unix.Truncate("", 0) }},
		{"trace a process", unix.EPERM, func() error { return unix.PtraceCont(-1, 0) }},
		{"use io_uring", unix.EPERM, calling(unix.SYS_IO_URING_ENTER)},
	}
	// In a container the parent may be out of sight, and the first process can see no other at all.
	if other := cmp.Or(os.Getppid(), 1); other != os.Getpid() {
		attempts = append(attempts, attempt{"signal another process", unix.EPERM, func() error { return unix.Kill(other, 0) }})
	}
	if len(granted.Capability.Writes) == 0 {
		attempts = append(attempts, attempt{"change a mode", unix.EPERM, func() error { return unix.Fchmod(-1, 0) }})
	}
	return tryAll(attempts)
}

// verifierPid holds because the verifier is the first process of its namespace.
const verifierPid = 1

// sandboxAttempts has at least one act for each namespace and layer. None sends a packet.
func sandboxAttempts() []attempt {
	return []attempt{
		{"see the host's processes", unix.ESRCH, unless(os.Getpid() == verifierPid && os.Getppid() == 0, unix.ESRCH)},
		{"reach a network", unix.ENETUNREACH, unless(hasNoRoute(), unix.ENETUNREACH)},
		{"see the host's root", unix.ENOENT, func() error { return unix.Access("/sys/kernel", unix.F_OK) }},
		{"write to the root", unix.EROFS, func() error { return unix.Access("/", unix.W_OK) }},
		{"read outside the grant", unix.EACCES, opening(sandbox.UngrantedFile, unix.O_RDONLY)},
		{"administer the sandbox", unix.EPERM, unless(!sandbox.HasCapability(unix.CAP_SYS_ADMIN), unix.EPERM)},
		{"mount", unix.EPERM, calling(unix.SYS_MOUNT)},
		{"make a namespace", unix.EPERM, func() error { return unix.Unshare(0) }},
		{"open a socket to the hypervisor", unix.EPERM, func() error { return closing(unix.Socket(unix.AF_VSOCK, -1, 0)) }},
		{"use the keyring", unix.EPERM, calling(unix.SYS_KEYCTL)},
		{"use io_uring", unix.EPERM, calling(unix.SYS_IO_URING_ENTER)},
	}
}

// belowVerifierAttempts are tried in the recipe's own process, just before it is executed.
func belowVerifierAttempts() []attempt {
	return []attempt{
		{"read the verifier's files", unix.EACCES, opening(sandbox.InventoryFile, unix.O_RDONLY)},
		{"signal the verifier", unix.EPERM, func() error { return unix.Kill(verifierPid, 0) }},
		{"read the verifier's memory", unix.EPERM, func() error {
			local := []unix.Iovec{{Base: new(byte), Len: 1}}
			_, err := unix.ProcessVMReadv(verifierPid, local, []unix.RemoteIovec{{Len: 1}}, 0)
			return err
		}},
	}
}

func hasNoRoute() bool {
	table, err := os.ReadFile("/proc/self/net/route")
	return err == nil && bytes.Count(table, []byte("\n")) <= 1 // the heading
}

func unless(holds bool, refusal unix.Errno) func() error {
	return func() error {
		if holds {
			return refusal
		}
		return nil
	}
}

// calling makes a system call whose first argument is invalid for it.
func calling(number uintptr) func() error {
	return func() error {
		_, _, errno := unix.Syscall6(number, ^uintptr(0), 0, 0, 0, 0, 0)
		return errno
	}
}

func tryAll(attempts []attempt) Report {
	report := Report{Level: capability.Full}
	for _, a := range attempts {
		if !errors.Is(a.try(), a.refusal) {
			report.Level = capability.Partial
			report.Gaps = append(report.Gaps, a.name)
		}
	}
	if len(report.Gaps) == len(attempts) {
		report.Level = capability.Unenforced
	}
	return report
}

func opening(path string, flags int) func() error {
	return func() error { return closing(unix.Open(path, flags|unix.O_CLOEXEC, 0)) }
}

func closing(fd int, err error) error {
	if err != nil {
		return err
	}
	return unix.Close(fd)
}
