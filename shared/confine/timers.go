//go:build linux && (amd64 || arm64)

package confine

import (
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"repoatlas/contracts/capability"
)

// Slack is how late a timer may fire. With the kernel's default, Go's monitor thread wakes every
// 70 µs in a busy process, which is a tenth of the CPU of an analysis.
const (
	relaxedSlack = time.Millisecond
	defaultSlack = 50 * time.Microsecond
)

// RelaxTimers is for the supervisor. It does nothing in a build with cgo.
func RelaxTimers() {
	_, _, _ = syscall.AllThreadsSyscall(unix.SYS_PRCTL, unix.PR_SET_TIMERSLACK, uintptr(relaxedSlack), 0)
}

// setTimersFor precedes exec, since threads inherit their slack. So would a project's tests.
func setTimersFor(grant capability.Grant) {
	slack := relaxedSlack
	if grant == capability.Recipe {
		slack = defaultSlack
	}
	_ = unix.Prctl(unix.PR_SET_TIMERSLACK, uintptr(slack), 0, 0, 0)
}
