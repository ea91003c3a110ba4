//go:build linux && (amd64 || arm64)

package confine

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"

	"repoatlas/contracts/capability"
)

// An attempt is a forbidden act, made harmless: unconfined, it fails in some other way or does nothing.
type attempt struct {
	name    string
	refusal unix.Errno
	try     func() error
}

// Probe tries what no grant allows, and reports what the kernel let through.
func Probe(granted Granted) Report {
	attempts := []attempt{
		{"read outside the grant", unix.EACCES, opening("/dev/zero", unix.O_RDONLY)},
		{"write outside the grant", unix.EACCES, opening("/dev/zero", unix.O_WRONLY)},
		{"open a network socket", unix.EPERM, func() error { return closing(unix.Socket(unix.AF_INET, unix.SOCK_DGRAM, 0)) }},
		{"connect a socket", unix.EPERM, func() error { return unix.Connect(-1, &unix.SockaddrUnix{Name: "/"}) }},
		{"change an owner", unix.EPERM, func() error { return unix.Fchown(-1, -1, -1) }},
		{"change a time", unix.EPERM, func() error { return unix.UtimesNanoAt(-1, "x", nil, 0) }},
		{"set an attribute", unix.EPERM, func() error { return unix.Fremovexattr(-1, "user.probe") }},
		{"truncate by path", unix.EPERM, func() error { return unix.Truncate("", 0) }},
		{"signal another process", unix.EPERM, func() error { return unix.Kill(os.Getppid(), 0) }},
		{"trace a process", unix.EPERM, func() error { return unix.PtraceCont(-1, 0) }},
		{"use io_uring", unix.EPERM, func() error {
			_, _, errno := unix.Syscall6(unix.SYS_IO_URING_ENTER, ^uintptr(0), 0, 0, 0, 0, 0)
			return errno
		}},
	}
	if len(granted.Capability.Writes) == 0 {
		attempts = append(attempts, attempt{"change a mode", unix.EPERM, func() error { return unix.Fchmod(-1, 0) }})
	}
	return tryAll(attempts)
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
