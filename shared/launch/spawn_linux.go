package launch

import (
	"os/exec"
	"runtime"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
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

// startTiedToUs starts command in a session of its own, which also parts it from the terminal.
func startTiedToUs(command *exec.Cmd) error {
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Pdeathsig: syscall.SIGKILL}
	started := make(chan error)
	spawner() <- func() { started <- command.Start() }
	return <-started
}

// awaitExit leaves the process unreaped, so that its id still names its group.
func awaitExit(pid int) {
	var info unix.Siginfo
	for unix.Waitid(unix.P_PID, pid, &info, unix.WEXITED|unix.WNOWAIT, nil) == unix.EINTR {
		continue
	}
}

func killGroup(pid int) { _ = unix.Kill(-pid, unix.SIGKILL) }
