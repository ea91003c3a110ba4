//go:build linux && (amd64 || arm64)

package confine

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"

	ll "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"golang.org/x/sys/unix"

	"repoatlas/shared/refusal"
	"repoatlas/shared/sandbox"
)

// Tests make sockets and pipes, and run what they have built. Reaching a socket takes no right,
// unless its listener is outside the sandbox.
const workAccess = writeAccess | runAccess | ll.AccessFSMakeSock | ll.AccessFSMakeFifo

// enterSandbox builds the recipe's root around this process, and returns the verifier's rules in it.
func enterSandbox(request Request) ([]rule, Granted, error) {
	plan, err := planSandbox(request)
	if err != nil {
		return nil, Granted{}, err
	}
	if err := plan.Build(); errors.Is(err, sandbox.ErrForbidden) {
		return nil, Granted{}, unenforceable(err.Error(), sandbox.Remedy)
	} else if err != nil {
		return nil, Granted{}, unenforceable("the sandbox cannot be built: "+err.Error(),
			"keep the repository and its caches on a local file system that you can read, such as ext4, XFS or Btrfs")
	}
	granted := Granted{Place: request.Place, Capability: request.Capability, Layout: &plan.Layout}
	rules := append(recipeRules(granted),
		rule{sandbox.SocketDir, socketAccess},
		rule{sandbox.InventoryFile, readAccess},
		rule{fmt.Sprintf("/proc/self/fd/%d", plan.Layout.BaseFD), readAccess},
		rule{sandbox.VerifierFile, runAccess})
	if !request.Rehearsal {
		rules = append(rules, rule{sandbox.ConfineFile, runAccess})
	}
	return rules, granted, nil
}

func planSandbox(request Request) (*sandbox.Plan, error) {
	self, errSelf := os.Executable()
	verifier, errVerifier := filepath.EvalSymlinks(request.Program)
	socketDir, errSocket := filepath.EvalSymlinks(request.SocketDir)
	if err := errors.Join(errSelf, errVerifier, errSocket); err != nil {
		return nil, err
	}
	wanted := sandbox.Request{
		Workspace: request.Workspace, Env: request.Toolchains, Rehearsal: request.Rehearsal,
		Confine: self, Verifier: verifier, SocketDir: socketDir,
	}
	if request.Recipe != nil {
		wanted.Spec = *request.Recipe
	}
	return sandbox.NewPlan(wanted)
}

// recipeRules let any folder be listed: tools search upwards, and the root holds only what is granted.
func recipeRules(granted Granted) []rule {
	rules := []rule{{"/", ll.AccessFSReadDir}}
	for _, path := range granted.Layout.Readable {
		rules = append(rules, rule{path, runAccess})
	}
	working := workAccess
	if granted.Rehearsal {
		working = readAccess
	}
	for _, path := range granted.Layout.Writable {
		rules = append(rules, rule{path, working})
	}
	return rules
}

// execRecipe is the second stage, which the verifier starts. The recipe's Landlock domain lies inside
// the verifier's, so the kernel lets it neither trace the verifier nor open its memory or descriptors.
func execRecipe(command Command) error {
	granted := command.Granted
	if err := os.Chdir(command.Dir); err != nil {
		return notStarted(err)
	}
	// At this limit the kernel hands no core to a collector on the host.
	_ = unix.Setrlimit(unix.RLIMIT_CORE, &unix.Rlimit{Cur: 1, Max: 1})
	if err := restrict(granted.LandlockABI, recipeRules(granted), belowVerifierFilter(granted.LandlockABI)); err != nil {
		return notStarted(err)
	}
	if report := tryAll(belowVerifierAttempts()); len(report.Gaps) > 0 {
		return notStarted(fmt.Errorf("it could %s", report.Gaps[0]))
	}
	return notStarted(syscall.Exec(granted.Layout.Program, command.Args, append(granted.Layout.Env, "PWD="+command.Dir)))
}

func notStarted(cause error) error {
	return refusal.Blocked(sandbox.CodeNotStarted, fmt.Sprintf("the recipe's command could not be started: %v", cause),
		"check that it is a program for this machine, or a script that begins with #!")
}

// recipeFilter denies a list, since a test suite may need any ordinary call. What it leaves is held
// by the namespaces, and by having no capability in them.
func recipeFilter(writesWorkspace bool) *filter {
	f := &filter{otherwise: allowed}
	f.add(denied, "mount", "umount2", "pivot_root", "chroot", "open_tree", "move_mount", "fsopen", "fsconfig", "fsmount", "fspick",
		"mount_setattr", "unshare", "setns", "open_by_handle_at", "keyctl", "add_key", "request_key",
		"io_uring_setup", "io_uring_enter", "io_uring_register", "bpf", "perf_event_open", "userfaultfd", "fanotify_init",
		"syslog", "acct", "quotactl", "quotactl_fd", "swapon", "swapoff", "reboot", "kexec_load", "kexec_file_load",
		"init_module", "finit_module", "delete_module", "iopl", "ioperm", "uselib", "vhangup")
	f.add(absent, "clone3")
	f.addIf(allowed, "clone", condition{0, namespaceFlags, 0})
	f.add(denied, "clone")
	// Not AF_VSOCK and its like, which no network namespace holds.
	for _, family := range []int{unix.AF_UNIX, unix.AF_INET, unix.AF_INET6} {
		f.addIf(allowed, "socket", equals(0, family))
	}
	f.addIf(allowed, "socket", equals(0, unix.AF_NETLINK), equals(2, unix.NETLINK_ROUTE))
	f.add(denied, "socket")
	if writesWorkspace {
		denySetUID(f)
	}
	return f
}

// denySetUID keeps a recipe from leaving a program that would run as the operator for anybody.
func denySetUID(f *filter) {
	setUID := func(argument uint32) condition { return condition{argument, unix.S_ISUID, unix.S_ISUID} }
	for call, mode := range map[string]uint32{"chmod": 1, "fchmod": 1, "fchmodat": 2, "fchmodat2": 2, "creat": 1, "mknod": 1, "mknodat": 2} {
		f.addIf(denied, call, setUID(mode))
	}
	for call, flags := range map[string]uint32{"open": 1, "openat": 2} {
		for _, creating := range []uint32{unix.O_CREAT, unix.O_TMPFILE} {
			f.addIf(denied, call, condition{flags, creating, creating}, setUID(flags+1))
		}
	}
	f.add(absent, "openat2")
}

// belowVerifierFilter closes the ways to the verifier that Landlock leaves open.
func belowVerifierFilter(abi int) *filter {
	f := &filter{otherwise: allowed}
	f.addIf(allowed, "prlimit64", equals(0, 0))
	f.add(denied, "prlimit64")
	if abi < abiScopes {
		// A thread's id serves for a signal too, so the verifier also discards every plain one.
		for _, call := range []string{"kill", "tkill", "tgkill", "pidfd_open"} {
			f.addIf(denied, call, equals(0, verifierPid))
		}
		f.add(denied, "rt_sigqueueinfo", "rt_tgsigqueueinfo")
		f.add(absent, "pidfd_send_signal")
		f.addIf(denied, "fcntl", equals(1, unix.F_SETSIG))
	}
	return f
}
