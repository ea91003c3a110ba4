package sandbox

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sys/unix"
)

// openExactly refuses a link anywhere in path. Planned paths are canonical, so a link was put there
// since, or lies in the repository; either way it must not steer a mount.
func openExactly(path string) (int, error) { return openWith(path, unix.O_PATH) }

func openWith(path string, flags uint64) (int, error) {
	return unix.Openat2(unix.AT_FDCWD, path, &unix.OpenHow{Flags: flags | unix.O_CLOEXEC, Resolve: unix.RESOLVE_NO_SYMLINKS})
}

func isDir(fd int) bool {
	var stat unix.Stat_t
	return unix.Fstat(fd, &stat) == nil && stat.Mode&unix.S_IFMT == unix.S_IFDIR
}

// pathOf names an open file for the calls that take no descriptor.
func pathOf(fd int) string { return fmt.Sprintf("%s/proc/self/fd/%d", hostDir, fd) }

// inParent makes the folder that holds path if need be, and acts in it.
func inParent(path string, act func(dir int, name string) error) error {
	dir, err := openOrMake(filepath.Dir(path), true)
	if err != nil {
		return err
	}
	defer unix.Close(dir)
	return act(dir, filepath.Base(path))
}

func openOrMake(path string, folder bool) (int, error) {
	if fd, err := openExactly(path); !errors.Is(err, unix.ENOENT) {
		return fd, err
	}
	err := inParent(path, func(dir int, name string) error {
		if folder {
			return unix.Mkdirat(dir, name, 0o755)
		}
		return unix.Mknodat(dir, name, unix.S_IFREG|0o644, 0)
	})
	if err != nil {
		return -1, err
	}
	return openExactly(path)
}

func writeFile(path string, content []byte) error {
	return inParent(path, func(dir int, name string) error {
		fd, err := unix.Openat(dir, name, unix.O_WRONLY|unix.O_CREAT|unix.O_EXCL|unix.O_CLOEXEC, 0o644)
		if err != nil {
			return err
		}
		created := os.NewFile(uintptr(fd), path)
		_, err = created.Write(content)
		return errors.Join(err, created.Close())
	})
}

func copyFile(from, to string) error {
	fd, err := openWith(from, unix.O_RDONLY|unix.O_NONBLOCK)
	if err != nil {
		return err
	}
	source := os.NewFile(uintptr(fd), from)
	defer source.Close()
	info, err := source.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return err
	}
	copied, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm())
	if err != nil {
		return err
	}
	_, err = io.Copy(copied, source)
	return errors.Join(err, copied.Close(), os.Chtimes(to, time.Time{}, info.ModTime()))
}

// cloneMount returns a detached copy of what is mounted at and below source.
func cloneMount(source string, attributes uint64) (int, error) {
	fd, err := openExactly(source)
	if err != nil {
		return -1, err
	}
	defer unix.Close(fd)
	clone, err := unix.OpenTree(fd, "", unix.OPEN_TREE_CLONE|unix.OPEN_TREE_CLOEXEC|unix.AT_EMPTY_PATH|unix.AT_RECURSIVE)
	if err != nil {
		return -1, err
	}
	if attributes |= unix.MOUNT_ATTR_NOSUID; isDir(fd) {
		attributes |= unix.MOUNT_ATTR_NODEV
	}
	if err := unix.MountSetattr(clone, "", unix.AT_EMPTY_PATH|unix.AT_RECURSIVE, &unix.MountAttr{Attr_set: attributes}); err != nil {
		_ = unix.Close(clone)
		return -1, err
	}
	return clone, nil
}

func bind(source, target string, attributes uint64) error {
	clone, err := cloneMount(source, attributes)
	if err != nil {
		return err
	}
	defer unix.Close(clone)
	at, err := openOrMake(target, isDir(clone))
	if err != nil {
		return err
	}
	defer unix.Close(at)
	return unix.MoveMount(clone, "", at, "", unix.MOVE_MOUNT_F_EMPTY_PATH|unix.MOVE_MOUNT_T_EMPTY_PATH)
}

func mountNew(fileSystem, target string, flags uintptr, options string) error {
	at, err := openOrMake(target, true)
	if err != nil {
		return err
	}
	defer unix.Close(at)
	return unix.Mount(fileSystem, pathOf(at), fileSystem, flags|unix.MS_NOSUID, options)
}

// overlay keeps its changes in layer. Without one it is read-only.
func overlay(target, source, layer string) error {
	lower, err := openExactly(source)
	if err != nil {
		return err
	}
	defer unix.Close(lower)
	options := "userxattr,lowerdir=" + pathOf(lower)
	if layer == "" {
		return mountNew("overlay", target, unix.MS_RDONLY|unix.MS_NODEV, options+":"+emptyDir)
	}
	upper, work := layer+"/upper", layer+"/work"
	if err := errors.Join(os.Mkdir(upper, 0o755), os.Mkdir(work, 0o755)); err != nil {
		return err
	}
	return mountNew("overlay", target, unix.MS_NODEV, options+",upperdir="+upper+",workdir="+work)
}
