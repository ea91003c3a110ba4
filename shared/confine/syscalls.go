//go:build linux && (amd64 || arm64)

package confine

import (
	"strings"

	"golang.org/x/sys/unix"

	"repoatlas/contracts/capability"
)

// Calls that touch only the process itself, or paths and descriptors that Landlock has judged.
var harmlessCalls = strings.Fields(`
	futex read write epoll_pwait epoll_wait epoll_pwait2 epoll_ctl epoll_create1 nanosleep clock_nanosleep
	close close_range fstat newfstatat stat lstat statx fstatfs getdents64 lseek pread64 pwrite64 readv writev
	readlink readlinkat access faccessat faccessat2 getcwd chdir fchdir umask fadvise64
	mmap munmap mremap mprotect madvise mincore brk membarrier
	rt_sigaction rt_sigprocmask rt_sigreturn rt_sigtimedwait sigaltstack restart_syscall
	timer_create timer_settime timer_delete setitimer getitimer alarm
	sched_yield sched_getaffinity getcpu getpid getppid gettid getpgrp getuid geteuid getgid getegid getgroups
	clock_gettime clock_getres gettimeofday time getrusage getrlimit setrlimit getrandom uname sysinfo
	arch_prctl set_tid_address set_robust_list rseq exit exit_group
	pipe pipe2 eventfd2 dup dup2 dup3 poll ppoll select pselect6
	bind listen accept4 getsockname getpeername getsockopt setsockopt shutdown
	unlink unlinkat execve`)

var writingCalls = strings.Fields(`
	mkdir mkdirat rmdir rename renameat renameat2 link linkat symlink symlinkat
	ftruncate fallocate fsync fdatasync sync_file_range flock
	chmod fchmod fchmodat`) // Git sets modes in a shared repository

const namespaceFlags = unix.CLONE_NEWUSER | unix.CLONE_NEWNS | unix.CLONE_NEWPID | unix.CLONE_NEWNET |
	unix.CLONE_NEWIPC | unix.CLONE_NEWUTS | unix.CLONE_NEWCGROUP

// pluginFilter allows a list and denies the rest, so a call added to a later kernel is closed.
// It shuts what Landlock leaves open: modes, owners, times, attributes, sockets, signals, tracing.
func pluginFilter(granted capability.Capability, abi, pid int) *filter {
	f := &filter{otherwise: denied}
	f.add(allowed, harmlessCalls...)
	f.add(absent, "clone3", "openat2")

	// Before ABI 3, opening a readable file with O_TRUNC empties it.
	for _, open := range []struct {
		call  string
		flags uint32
	}{{"openat", 2}, {"open", 1}} {
		for _, mode := range []uint32{unix.O_RDONLY, unix.O_ACCMODE} {
			f.addIf(denied, open.call, condition{open.flags, unix.O_TRUNC | unix.O_ACCMODE, unix.O_TRUNC | mode})
		}
		f.add(allowed, open.call)
	}
	// Not F_SETOWN, which aims signals, nor locks and leases, which stall other processes.
	for _, command := range []int{unix.F_GETFL, unix.F_SETFL, unix.F_GETFD, unix.F_SETFD, unix.F_DUPFD, unix.F_DUPFD_CLOEXEC} {
		f.addIf(allowed, "fcntl", equals(1, command))
	}
	f.addIf(allowed, "ioctl", equals(1, unix.TCGETS))
	f.addIf(allowed, "ioctl", equals(1, unix.TIOCGWINSZ))
	f.addIf(allowed, "prctl", equals(0, unix.PR_SET_VMA))
	f.addIf(allowed, "prlimit64", equals(0, 0))
	// A stream socket that can listen but never connect reaches nobody.
	f.addIf(allowed, "socket", equals(0, unix.AF_UNIX), condition{1, 0xf, unix.SOCK_STREAM})
	f.addIf(allowed, "clone", condition{0, unix.CLONE_THREAD | namespaceFlags, unix.CLONE_THREAD})
	f.addIf(allowed, "tgkill", equals(0, pid))
	f.addIf(allowed, "kill", equals(0, pid))

	if len(granted.Runs) > 0 {
		// Without setsid and setpgid, no child can leave the group that the supervisor ends.
		f.addIf(allowed, "clone", condition{0, namespaceFlags | unix.CLONE_PARENT, 0})
		f.addIf(allowed, "prctl", equals(0, unix.PR_SET_PDEATHSIG), equals(1, int(unix.SIGKILL)))
		f.addIf(allowed, "prctl", equals(0, unix.PR_SET_PDEATHSIG), equals(1, int(unix.SIGTERM)))
		f.add(allowed, "fork", "vfork", "wait4", "waitid")
		if abi >= abiScopes {
			f.add(allowed, "kill", "tgkill")
		}
	}
	if len(granted.Writes) > 0 {
		f.add(allowed, writingCalls...)
	}
	return f
}
