package sandbox

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"repoatlas/shared/gitlocate"
	"repoatlas/shared/toolchain"
)

const (
	fallbackHome = "/home/recipe"
	hostName     = "sandbox"
)

var (
	systemFolders = strings.Fields(`/usr /bin /sbin /lib /lib32 /lib64 /libx32 /nix/store /gnu/store`)
	// systemFiles are the parts of /etc that programs need. The rest holds keys, and registry tokens.
	systemFiles = strings.Fields(`/etc/alternatives /etc/ld.so.cache /etc/ld.so.conf /etc/ld.so.conf.d /etc/ld-musl-*.path
		/etc/localtime /etc/timezone /etc/locale.alias /etc/os-release /etc/debian_version /etc/alpine-release
		/etc/mime.types /etc/protocols /etc/services /etc/shells /etc/magic /etc/terminfo /etc/fonts
		/etc/ssl/certs /etc/ssl/cert.pem /etc/ssl/openssl.cnf /etc/ca-certificates /etc/crypto-policies
		/etc/pki/ca-trust /etc/pki/tls/certs /etc/pki/tls/openssl.cnf
		/etc/java /etc/java-* /etc/maven/m2.conf /etc/maven/logging /etc/python3* /etc/perl /etc/php /etc/R
		/sys/devices/system/cpu`)
	devices = strings.Fields(`/dev/null /dev/zero /dev/full /dev/random /dev/urandom /dev/tty`)
	// hostSecrets are the files of /proc that tell of the host and not of the sandbox.
	hostSecrets = strings.Fields(`/proc/cmdline /proc/keys /proc/kcore /proc/timer_list`)
)

func isSystem(path string) bool {
	return slices.ContainsFunc(systemFolders, func(dir string) bool { return gitlocate.Within(dir, path) })
}

func isDevice(path string) bool { return slices.Contains(devices, path) }

func isKernelFolder(path string) bool {
	return gitlocate.Within("/proc", path) || gitlocate.Within("/sys", path) || path == "/run" ||
		gitlocate.Within("/dev", path) && !gitlocate.Within("/dev/shm", path)
}

func (p *Plan) addSystem(kit *toolchain.Kit) {
	for _, pattern := range slices.Concat(systemFolders, systemFiles, devices) {
		paths, _ := filepath.Glob(pattern)
		for _, path := range paths {
			if resolved, err := filepath.EvalSymlinks(path); err == nil && resolved != path && isSystem(resolved) {
				p.add(link, path, resolved)
			} else if err == nil {
				p.add(bound, path, resolved)
			}
		}
	}
	p.add(procFS, "/proc", "")
	for _, path := range hostSecrets {
		p.add(masked, path, "")
	}
	p.add(terminals, "/dev/pts", "")
	for path, text := range map[string]string{"/dev/ptmx": "pts/ptmx", "/dev/fd": "/proc/self/fd", "/etc/mtab": "/proc/self/mounts",
		"/dev/stdin": "fd/0", "/dev/stdout": "fd/1", "/dev/stderr": "fd/2"} {
		p.add(link, path, text)
	}
	for _, dir := range []string{"/tmp", "/var/tmp", "/dev/shm", ScratchDir} {
		p.add(private, dir, "")
	}
	p.addPersonalFolders(kit)
	p.addNames(kit.Env)

	p.add(writable, SocketDir, p.request.SocketDir)
	p.add(bound, VerifierFile, p.request.Verifier)
	p.add(bound, ConfineFile, p.request.Confine)
	p.addFile(UngrantedFile, nil)
}

// addPersonalFolders keeps the operator's paths, empty, since caches are found and keyed by them.
func (p *Plan) addPersonalFolders(kit *toolchain.Kit) {
	for _, variable := range []string{"HOME", "TMPDIR", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "CARGO_HOME", "RUSTUP_HOME"} {
		dir, trusted := kit.Resolve(kit.Env[variable])
		// Some service accounts are at home in /usr/sbin.
		isNeeded := dir == "/" || dir == "/etc" || isKernelFolder(dir) || isSystem(dir) && strings.Count(dir, "/") < 3
		switch {
		case trusted && !isNeeded:
			p.add(private, dir, "")
		case variable == "HOME":
			kit.Env[variable] = fallbackHome
			p.add(private, fallbackHome, "")
		default:
			delete(kit.Env, variable)
		}
	}
}

func (p *Plan) addNames(env map[string]string) {
	uid, gid := os.Geteuid(), os.Getegid()
	user := cmp.Or(env["USER"], env["LOGNAME"], "recipe")
	if uid == 0 {
		user = "root"
	}
	for path, text := range map[string]string{
		"/etc/passwd":        fmt.Sprintf("%s:x:%d:%d::%s:/bin/sh\n", user, uid, gid, env["HOME"]),
		"/etc/group":         fmt.Sprintf("%s:x:%d:\n", user, gid),
		"/etc/hosts":         "127.0.0.1 localhost " + hostName + "\n::1 localhost\n",
		"/etc/nsswitch.conf": "passwd: files\ngroup: files\nhosts: files\n",
		"/etc/gitconfig":     "[safe]\n\tdirectory = *\n",
	} {
		p.addFile(path, []byte(text))
	}
}
