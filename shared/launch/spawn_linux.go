package launch

import (
	"errors"
	"fmt"
	"os/exec"
	"runtime"
	"slices"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"

	"repoatlas/shared/confine"
	"repoatlas/shared/refusal"
	"repoatlas/shared/sandbox"
)

// The parent-death signal fires when the spawning thread ends, not the process, so every plugin is
// spawned from one thread that never does.
var spawner = sync.OnceValue(func() chan<- func() {
	jobs := make(chan func())
	go func() {
		runtime.LockOSThread()
		for job := range jobs {
			job()
		}
	}()
	return jobs
})

// ENOSPC is the kernel's word for a limit on namespaces, which may be 0.
var namespaceRefusals = []unix.Errno{unix.EPERM, unix.EACCES, unix.ENOSPC, unix.EUSERS, unix.EINVAL, unix.ENOSYS}

// startTiedToUs starts command in a session of its own, which also parts it from the terminal.
func startTiedToUs(command *exec.Cmd, sandboxed bool) error {
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Pdeathsig: syscall.SIGKILL}
	if sandboxed {
		sandbox.Isolate(command.SysProcAttr)
	}
	started := make(chan error)
	spawner() <- func() { started <- command.Start() }
	err := <-started
	var errno unix.Errno
	if sandboxed && errors.As(err, &errno) && slices.Contains(namespaceRefusals, errno) {
		return refusal.Unavailable(confine.CodeSandboxUnavailable,
			fmt.Sprintf("this machine refuses the user namespace that a recipe runs in (%v)", errno), sandbox.Remedy)
	}
	return err
}

// awaitExit leaves the process unreaped, so that its id still names its group.
func awaitExit(pid int) {
	var info unix.Siginfo
	for unix.Waitid(unix.P_PID, pid, &info, unix.WEXITED|unix.WNOWAIT, nil) == unix.EINTR {
		continue
	}
}

func killGroup(pid int) { _ = unix.Kill(-pid, unix.SIGKILL) }
