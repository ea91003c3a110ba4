package recipe

import (
	"bytes"
	"encoding/binary"
	"path"

	"golang.org/x/sys/unix"
)

// rewrites counts how often each tracked file is written during a run. Comparing the tree afterwards
// cannot see a file that was edited, tested and put back; that takes two writes, where a formatter
// with nothing to mend makes at most one.
//
// It adds to that comparison and does not replace it, so it may miss what the kernel's limits drop.
type rewrites struct {
	events, stop int
	folders      map[int32]string
	files        map[string]*writes
	done         chan struct{}
}

type writes struct {
	finished int
	underWay bool
}

// watchRewrites returns nil if the kernel has no watch to spare.
func watchRewrites(root string, tracked []string) *rewrites {
	events, errEvents := unix.InotifyInit1(unix.IN_CLOEXEC | unix.IN_NONBLOCK)
	stop, errStop := unix.Eventfd(0, unix.EFD_CLOEXEC)
	if errEvents != nil || errStop != nil {
		return nil
	}
	r := &rewrites{events: events, stop: stop, folders: map[int32]string{}, files: map[string]*writes{}, done: make(chan struct{})}
	watched := map[string]bool{}
	for _, rel := range tracked {
		r.files[rel] = &writes{}
		if dir := path.Dir(rel); !watched[dir] {
			watched[dir] = true
			if id, err := unix.InotifyAddWatch(events, root+"/"+dir, unix.IN_MODIFY|unix.IN_CLOSE_WRITE|unix.IN_MOVED_TO); err == nil {
				r.folders[int32(id)] = dir
			}
		}
	}
	go r.follow()
	return r
}

func (r *rewrites) follow() {
	defer close(r.done)
	buffer := make([]byte, 64<<10)
	for stopping := false; !stopping; {
		ready := []unix.PollFd{{Fd: int32(r.events), Events: unix.POLLIN}, {Fd: int32(r.stop), Events: unix.POLLIN}}
		_, _ = unix.Poll(ready, -1)
		stopping = ready[1].Revents != 0
		for n, _ := unix.Read(r.events, buffer); n > 0; n, _ = unix.Read(r.events, buffer) {
			r.count(buffer[:n])
		}
	}
}

func (r *rewrites) count(events []byte) {
	for len(events) > 0 {
		id, mask := int32(binary.NativeEndian.Uint32(events)), binary.NativeEndian.Uint32(events[4:])
		end := unix.SizeofInotifyEvent + int(binary.NativeEndian.Uint32(events[12:]))
		file := r.files[path.Join(r.folders[id], string(bytes.TrimRight(events[unix.SizeofInotifyEvent:end], "\x00")))]
		events = events[end:]
		switch {
		case file == nil:
		case mask&unix.IN_MODIFY != 0:
			file.underWay = true
		case mask&unix.IN_MOVED_TO != 0 || file.underWay:
			file.finished, file.underWay = file.finished+1, false
		}
	}
}

// finish is called once no process can write, and returns the test for a file that was written twice.
func (r *rewrites) finish() func(rel string) bool {
	if r == nil {
		return func(string) bool { return false }
	}
	_, _ = unix.Write(r.stop, binary.NativeEndian.AppendUint64(nil, 1))
	<-r.done
	return func(rel string) bool { return r.files[rel].finished > 1 }
}
