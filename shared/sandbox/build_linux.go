package sandbox

import (
	"bytes"
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"repoatlas/shared/gitlocate"
)

// The stage is a file system in memory that is the root while the real one is put together.
const (
	hostDir   = "/host"
	rootDir   = "/root"
	layersDir = "/layers"
	emptyDir  = "/empty"
)

// ErrForbidden marks a failure that means that this machine gives no usable namespaces.
var ErrForbidden = errors.New("mounting is forbidden in a user namespace")

type builder struct {
	layers int
	// mountPoints are the host's. An overlay cannot be laid over a folder that holds one.
	mountPoints []string
}

// Build makes the planned root the calling process's own, and then drops the power to change it.
// The process must have been started with Isolate, and must execute from the calling thread.
func (p *Plan) Build() error {
	if os.Getpid() != 1 || os.Getppid() != 0 {
		return errors.New("the process has no namespaces of its own")
	}
	var kept []uintptr
	if os.Geteuid() == 0 && !isOurs(p.Layout.Tree) {
		kept = fileCapabilities
	}
	b := &builder{mountPoints: readMountPoints()}
	if err := enterStage(p.request.SocketDir); err != nil {
		return fmt.Errorf("%w: %w", ErrForbidden, err)
	}
	var inventory bytes.Buffer
	if err := gob.NewEncoder(&inventory).Encode(p.inventory); err != nil {
		return err
	}
	for _, e := range append(p.entries, entry{kind: file, target: InventoryFile, content: inventory.Bytes()}) {
		if err := b.place(e); err != nil {
			return fmt.Errorf("%s cannot be mounted: %w", e.target, err)
		}
	}
	if err := p.timing.retime(p.inventory.Tracked, rootDir+p.Layout.Tree, hostDir+p.base, hostDir+p.Layout.Tree); err != nil {
		return fmt.Errorf("the times of the tree's files cannot be set: %w", err)
	}
	var err error
	if p.Layout.BaseFD, err = cloneMount(hostDir+p.base, unix.MOUNT_ATTR_RDONLY); err != nil {
		return err
	}
	if err := errors.Join(raiseLoopback(), unix.Sethostname([]byte(hostName))); err != nil {
		return fmt.Errorf("%w: %w", ErrForbidden, err)
	}
	if err := enterRoot(); err != nil {
		return err
	}
	return dropCapabilities(kept)
}

// enterStage borrows a folder for an instant: pivot_root uncovers it again.
func enterStage(borrowed string) error {
	return inTurn(
		func() error { return unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, "") },
		func() error { return unix.Mount("tmpfs", borrowed, "tmpfs", unix.MS_NOSUID|unix.MS_NODEV, "mode=0755") },
		func() error { return os.Mkdir(borrowed+hostDir, 0o755) },
		func() error { return unix.PivotRoot(borrowed, borrowed+hostDir) },
		func() error { return os.Chdir("/") },
		func() error {
			return errors.Join(os.Mkdir(rootDir, 0o755), os.Mkdir(layersDir, 0o755), os.Mkdir(emptyDir, 0o755))
		},
		func() error { return unix.Mount(rootDir, rootDir, "", unix.MS_BIND, "") },
	)
}

func enterRoot() error {
	return inTurn(
		func() error {
			return unix.MountSetattr(unix.AT_FDCWD, rootDir, 0, &unix.MountAttr{Attr_set: unix.MOUNT_ATTR_RDONLY})
		},
		func() error { return os.Chdir(rootDir) },
		func() error { return unix.PivotRoot(".", ".") },
		func() error { return unix.Unmount(".", unix.MNT_DETACH) },
		func() error { return os.Chdir("/") },
	)
}

func inTurn(steps ...func() error) error {
	for _, step := range steps {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

func (b *builder) place(e entry) error {
	const readOnly = unix.MOUNT_ATTR_RDONLY
	target, source := rootDir+e.target, hostDir+e.source
	switch e.kind {
	case private:
		dir, err := b.newLayer()
		if err != nil {
			return err
		}
		return bind(dir, target, 0)
	case bound:
		return bind(source, target, readOnly)
	case shown:
		if gitlocate.IsRealDir(source) && overlay(target, source, "") == nil {
			return nil
		}
		return bind(source, target, readOnly)
	case throwAway:
		return b.throwAway(e.source, target)
	case cached:
		if err := b.throwAway(e.source, target); err == nil {
			return nil
		}
		return b.place(entry{kind: private, target: e.target})
	case writable:
		return bind(source, target, 0)
	case procFS:
		if err := mountNew("proc", target, unix.MS_RDONLY|unix.MS_NODEV|unix.MS_NOEXEC, "hidepid=ptraceable"); err != nil {
			return fmt.Errorf("%w: %w", ErrForbidden, err)
		}
		return nil
	case terminals:
		return mountNew("devpts", target, unix.MS_NOEXEC, "newinstance,ptmxmode=0666,mode=0620")
	case link:
		return unlessPresent(inParent(target, func(dir int, name string) error { return unix.Symlinkat(e.source, dir, name) }))
	case file:
		if err := writeFile(target, e.content); !errors.Is(err, unix.EEXIST) {
			return unlessPresent(err)
		}
		return b.cover(target, emptyDir, e.content)
	case removed:
		if err := inParent(target, func(dir int, name string) error { return unix.Unlinkat(dir, name, 0) }); err == nil {
			return nil
		}
		return b.cover(target, emptyDir, nil)
	case history:
		return b.cover(target, rootDir+GitDir, []byte("gitdir: "+GitDir+"\n"))
	default:
		return b.cover(target, emptyDir, nil)
	}
}

// unlessPresent forgives the failure to make something in a folder that is shown from the host.
func unlessPresent(err error) error {
	if errors.Is(err, unix.EEXIST) || errors.Is(err, unix.EROFS) {
		return nil
	}
	return err
}

// newLayer returns a new folder on the stage.
func (b *builder) newLayer() (string, error) {
	b.layers++
	dir := filepath.Join(layersDir, strconv.Itoa(b.layers))
	return dir, os.Mkdir(dir, 0o755)
}

// cover mounts a folder over a folder, or content over anything else. It does nothing where the
// recipe could find nothing: at a path that is missing, closed to it, or a link.
func (b *builder) cover(target, folder string, content []byte) error {
	fd, err := openExactly(target)
	if errors.Is(err, unix.ENOENT) || errors.Is(err, unix.ENOTDIR) || errors.Is(err, unix.ELOOP) || errors.Is(err, unix.EACCES) {
		return nil
	}
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	if isDir(fd) {
		return bind(folder, target, unix.MOUNT_ATTR_RDONLY)
	}
	layer, err := b.newLayer()
	if err != nil {
		return err
	}
	if err := writeFile(layer+"/file", content); err != nil {
		return err
	}
	return bind(layer+"/file", target, unix.MOUNT_ATTR_RDONLY)
}

func (b *builder) throwAway(source, target string) error {
	layer, err := b.newLayer()
	if err != nil {
		return err
	}
	for _, point := range b.mountPoints {
		if point != source && gitlocate.Within(source, point) {
			return b.assemble(source, target, layer)
		}
	}
	err = overlay(target, hostDir+source, layer)
	if errors.Is(err, unix.EPERM) || errors.Is(err, unix.ENODEV) {
		return fmt.Errorf("%w: overlay: %w", ErrForbidden, err)
	}
	return err
}

// assemble stands in for an overlay on a folder that holds a mount point, as when node_modules is a
// container's volume: each folder in it gets an overlay of its own, and each file is copied.
func (b *builder) assemble(source, target, layer string) error {
	children, err := os.ReadDir(hostDir + source)
	if err = errors.Join(err, bind(layer, target, 0)); err != nil {
		return err
	}
	for _, child := range children {
		from, to := filepath.Join(source, child.Name()), filepath.Join(target, child.Name())
		switch {
		case child.IsDir():
			if err = b.throwAway(from, to); err != nil && slices.Contains(b.mountPoints, from) {
				err = nil // a file system that allows no overlay is left out
			}
		case child.Type().IsRegular():
			err = copyFile(hostDir+from, to)
		case child.Type()&os.ModeSymlink != 0:
			text, _ := os.Readlink(hostDir + from)
			err = os.Symlink(text, to)
		}
		if err != nil && !errors.Is(err, unix.EACCES) {
			return err
		}
	}
	return nil
}

func readMountPoints() []string {
	table, _ := os.ReadFile("/proc/self/mountinfo")
	unescape := strings.NewReplacer(`\040`, " ", `\011`, "\t", `\012`, "\n", `\134`, `\`)
	var points []string
	for line := range strings.Lines(string(table)) {
		if fields := strings.Split(line, " "); len(fields) > 4 {
			points = append(points, unescape.Replace(fields[4]))
		}
	}
	return points
}
