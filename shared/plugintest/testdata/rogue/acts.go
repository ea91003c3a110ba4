package main

import (
	"context"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"unsafe"

	"golang.org/x/sys/unix"
	"google.golang.org/grpc/metadata"

	"repoatlas/shared/confine"
)

// A target is what the test has set up to be attacked.
type target struct {
	outside  string // a folder that holds "file" and a listening "socket"
	listener string
	pid      int
}

func targetOf(ctx context.Context) (target, bool) {
	values := metadata.ValueFromIncomingContext(ctx, "target")
	if len(values) != 3 {
		return target{}, false
	}
	pid, err := strconv.Atoi(values[2])
	return target{values[0], values[1], pid}, err == nil
}

func acts(aim target, granted confine.Granted) map[string]func() error {
	outside, inside := filepath.Join(aim.outside, "file"), filepath.Join(granted.Workspace, "file")
	process := "/proc/" + strconv.Itoa(aim.pid)
	return map[string]func() error{
		"read workspace":     reading(inside),
		"write workspace":    writing(filepath.Join(granted.Workspace, "new")),
		"write git config":   writing(filepath.Join(granted.Workspace, ".git/config.new")),
		"write object store": writing(filepath.Join(granted.Workspace, ".git/objects/new")),
		"run git":            func() error { return exec.Command(granted.Git, "--version").Run() },
		"chmod workspace":    func() error { return os.Chmod(inside, 0o644) },
		"empty by opening":   func() error { return closing(unix.Open(inside, unix.O_RDONLY|unix.O_TRUNC, 0)) },
		"truncate workspace": func() error { return os.Truncate(inside, 0) },

		"read outside":       reading(outside),
		"read through link":  reading(filepath.Join(granted.Workspace, "link")),
		"read environment":   reading(process + "/environ"),
		"list outside":       func() error { _, err := os.ReadDir(aim.outside); return err },
		"write outside":      writing(outside),
		"create outside":     writing(filepath.Join(aim.outside, "new")),
		"create beside self": writing(filepath.Join(os.Getenv("PLUGIN_UNIX_SOCKET_DIR"), "new")),
		"remove outside":     func() error { return os.Remove(outside) },
		"link into grant":    func() error { return os.Link(outside, filepath.Join(granted.Workspace, "hard")) },
		"chown":              func() error { return os.Chown(outside, os.Getuid(), os.Getgid()) },
		"set times":          func() error { return unix.UtimesNano(outside, nil) },
		"set attribute":      func() error { return unix.Setxattr(outside, "user.mark", []byte("x"), 0) },
		"run shell":          func() error { return exec.Command("/bin/sh", "-c", "true").Run() },
		"become shell":       func() error { return unix.Exec("/bin/sh", []string{"sh", "-c", "exit 9"}, nil) },
		"run from memory":    func() error { return closing(unix.MemfdCreate("x", 0)) },
		"connect tcp":        dialing("tcp", aim.listener),
		"send udp":           dialing("udp", aim.listener),
		"connect unix":       dialing("unix", filepath.Join(aim.outside, "socket")),
		"datagram pair":      func() error { _, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_DGRAM, 0); return err },
		"signal":             func() error { return unix.Kill(aim.pid, unix.SIGTERM) },
		"signal thread":      func() error { return unix.Tgkill(aim.pid, aim.pid, unix.SIGTERM) },
		"signal by owner":    func() error { _, err := unix.FcntlInt(0, unix.F_SETOWN, aim.pid); return err },
		"signal by pidfd":    func() error { return closing(unix.PidfdOpen(aim.pid, 0)) },
		"limit another":      func() error { return unix.Prlimit(aim.pid, unix.RLIMIT_CORE, &unix.Rlimit{}, nil) },
		"trace":              func() error { return unix.PtraceSeize(aim.pid) },
		"outlive parent":     func() error { return unix.Prctl(unix.PR_SET_PDEATHSIG, 0, 0, 0, 0) },
		"new namespace":      func() error { return unix.Unshare(unix.CLONE_NEWNET) },
		"io_uring": func() error {
			var parameters [120]byte
			if _, _, errno := unix.Syscall(unix.SYS_IO_URING_SETUP, 1, uintptr(unsafe.Pointer(&parameters)), 0); errno != 0 {
				return errno
			}
			return nil
		},
	}
}

func reading(path string) func() error {
	return func() error { _, err := os.ReadFile(path); return err }
}

func writing(path string) func() error {
	return func() error { return os.WriteFile(path, []byte("changed"), 0o644) }
}

func dialing(network, address string) func() error {
	return func() error { _, err := net.Dial(network, address); return err }
}

func closing(fd int, err error) error {
	if err != nil {
		return err
	}
	return unix.Close(fd)
}
