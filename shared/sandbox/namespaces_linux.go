package sandbox

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// Namespaces are those that a sandbox has to itself.
const Namespaces = unix.CLONE_NEWUSER | unix.CLONE_NEWNS | unix.CLONE_NEWPID | unix.CLONE_NEWNET |
	unix.CLONE_NEWIPC | unix.CLONE_NEWUTS

// Remedy is for a machine that refuses namespaces, or mounts inside them.
const Remedy = "allow unprivileged user namespaces: set the sysctl user.max_user_namespaces above 0 and, on Debian, " +
	"kernel.unprivileged_userns_clone to 1; on Ubuntu 24.04 give repoatlas an AppArmor profile with `userns,`; " +
	"in Docker add --security-opt seccomp=unconfined, apparmor=unconfined and systempaths=unconfined"

// fileCapabilities let root use files that belong to somebody else.
var fileCapabilities = []uintptr{unix.CAP_DAC_OVERRIDE, unix.CAP_FOWNER, unix.CAP_CHOWN}

// Isolate makes a process start in new namespaces, under its own user id, and able to call Build.
func Isolate(attributes *syscall.SysProcAttr) {
	attributes.Cloneflags = Namespaces
	attributes.UidMappings = identityMap("uid_map", os.Geteuid(), unix.CAP_SETUID)
	attributes.GidMappings = identityMap("gid_map", os.Getegid(), unix.CAP_SETGID)
	attributes.AmbientCaps = append([]uintptr{unix.CAP_SYS_ADMIN, unix.CAP_NET_ADMIN, unix.CAP_SETPCAP, unix.CAP_FSETID}, fileCapabilities...)
}

// identityMap maps every id for root, who is used to reading other users' files, and else just one.
func identityMap(name string, own int, needed uint) []syscall.SysProcIDMap {
	var ranges []syscall.SysProcIDMap
	if HasCapability(needed) {
		text, _ := os.ReadFile("/proc/self/" + name)
		for line := range strings.Lines(string(text)) {
			var first, outside, size int
			if _, err := fmt.Sscan(line, &first, &outside, &size); err == nil {
				ranges = append(ranges, syscall.SysProcIDMap{ContainerID: first, HostID: first, Size: size})
			}
		}
	}
	if len(ranges) == 0 {
		return []syscall.SysProcIDMap{{ContainerID: own, HostID: own, Size: 1}}
	}
	return ranges
}

// HasCapability reports whether the calling thread has one of the first 32 capabilities.
func HasCapability(capability uint) bool {
	var sets [2]unix.CapUserData
	err := unix.Capget(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &sets[0])
	return err == nil && sets[0].Effective&(1<<capability) != 0
}

// dropCapabilities binds the programs that the calling thread executes from now on.
func dropCapabilities(kept []uintptr) error {
	var keptSet uint32
	for _, capability := range kept {
		keptSet |= 1 << capability
	}
	for capability := range uintptr(64) {
		if keptSet&(1<<capability) != 0 {
			continue
		}
		if err := unix.Prctl(unix.PR_CAPBSET_DROP, capability, 0, 0, 0); err != nil && !errors.Is(err, unix.EINVAL) {
			return err
		}
	}
	// Emptying the inheritable set empties the ambient one too.
	sets := [2]unix.CapUserData{{Effective: keptSet, Permitted: keptSet}}
	return unix.Capset(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &sets[0])
}

func raiseLoopback() error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(socket)
	request, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	request.SetUint16(unix.IFF_UP | unix.IFF_LOOPBACK | unix.IFF_RUNNING)
	return unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request)
}

// isOurs does not go by the owner's id alone: in a user namespace every stranger's file seems to be
// nobody's, and nobody may be the user. Only an owner may use O_NOATIME.
func isOurs(path string) bool {
	fd, err := unix.Open(path, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_NOATIME|unix.O_CLOEXEC, 0)
	if err != nil {
		return false
	}
	defer unix.Close(fd)
	var stat unix.Stat_t
	return unix.Fstat(fd, &stat) == nil && int(stat.Uid) == os.Geteuid()
}
