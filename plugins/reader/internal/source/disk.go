package source

import (
	"context"
	"encoding/binary"
	"path"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"repoatlas/plugins/reader/internal/decode"
	"repoatlas/plugins/reader/internal/parallel"
)

const (
	// File times come from a clock that ticks every 10 ms at worst, or every two seconds on a file
	// system that keeps no fractions.
	fineTick   = 20 * time.Millisecond
	coarseTick = 2*time.Second + fineTick

	readAttempts = 3

	// entriesPerFile leaves room for folders and ignored files.
	entriesPerFile = 2
	maxKnownFiles  = 250_000
)

// Disk reads below one folder. It opens each path one name at a time, relative to its parent and
// refusing links, so that swapping a name after it was listed gains nothing. (os.Root would follow
// a link that stays inside the root, and so reach a sensitive file under another name.)
type Disk struct {
	root    int
	cursors []cursor // one a worker

	recalled map[string]*Listing
	listed   map[string]*knownFolder
}

// OpenDisk opens a canonical absolute path. The caller must call Close. maxFiles, the most that the
// scan can report, bounds how many names are described before the scan knows that it wants them.
func OpenDisk(root string, maxFiles int64) (*Disk, error) {
	fd, err := openAt(unix.AT_FDCWD, root, unix.O_DIRECTORY)
	if err != nil {
		return nil, err
	}
	disk := &Disk{root: fd, cursors: make([]cursor, parallel.Workers), listed: map[string]*knownFolder{}}
	volume, allowance := volumeOf(fd), new(atomic.Int64)
	allowance.Store(min(maxFiles, maxKnownFiles) * entriesPerFile)
	for i := range disk.cursors {
		disk.cursors[i] = cursor{root: fd, volume: volume, allowance: allowance}
	}
	return disk, nil
}

// Close releases every descriptor.
func (d *Disk) Close() {
	for i := range d.cursors {
		d.cursors[i].retreat(0)
	}
	_ = unix.Close(d.root)
}

// List implements Source.
func (d *Disk) List(ctx context.Context, dirs []string, essential func(Entry) bool) ([]Listing, error) {
	listings := make([]Listing, len(dirs))
	var unknown []int
	for i, dir := range dirs {
		if recalled := d.recalled[dir]; recalled != nil {
			listings[i] = *recalled
		} else {
			unknown = append(unknown, i)
		}
	}
	err := parallel.Each(ctx, len(unknown), 8, func(worker, i int) {
		listings[unknown[i]] = d.cursors[worker].list(ctx, dirs[unknown[i]], len(dirs) == 1, essential)
	})
	for _, listing := range listings {
		if listing.known != nil {
			d.listed[listing.known.path] = listing.known
		}
	}
	return listings, err
}

// Stat implements Source.
func (d *Disk) Stat(ctx context.Context, files []*File) error {
	now := time.Now()
	return parallel.Each(ctx, len(files), 64, func(worker, i int) {
		var stat unix.Stat_t
		dir, name := path.Split(files[i].Path)
		parent, err := d.cursors[worker].enter(dir)
		if err == nil {
			err = unix.Fstatat(parent, name, &stat, unix.AT_SYMLINK_NOFOLLOW)
		}
		files[i].describe(&stat, err, now)
	})
}

// Read implements Source.
func (d *Disk) Read(ctx context.Context, files []*File, maxBytes int64, isBinary func([]byte) bool, done func(int, []byte)) error {
	return parallel.Each(ctx, len(files), 4, func(worker, i int) {
		file := files[i]
		dir, name := path.Split(file.Path)
		parent, err := d.cursors[worker].enter(dir)
		if err != nil {
			file.Cause = causeOf(err)
			return
		}
		if data := readAt(parent, name, file, maxBytes, isBinary); file.Cause == "" {
			done(i, data)
		}
	})
}

// ReadGranted reads a file that the grant names by its absolute path. A repository cannot choose
// that path, and a user's own ignore file is often a link, so links are followed.
func ReadGranted(absolute string, maxBytes int64) ([]byte, Cause) {
	fd, err := unix.Open(absolute, readFlags, 0)
	if err != nil {
		return nil, causeOf(err)
	}
	defer unix.Close(fd)
	var file File
	data := readOpen(fd, &file, maxBytes, nil)
	return data, file.Cause
}

func readAt(parent int, name string, file *File, maxBytes int64, isBinary func([]byte) bool) (data []byte) {
	for range readAttempts {
		fd, err := openAt(parent, name, 0)
		if err != nil {
			file.Cause = causeOf(err)
			return nil
		}
		data = readOpen(fd, file, maxBytes, isBinary)
		_ = unix.Close(fd)
		if file.Cause != Changed {
			break
		}
	}
	return data
}

func readOpen(fd int, file *File, maxBytes int64, isBinary func([]byte) bool) []byte {
	var before, after unix.Stat_t
	started := time.Now()
	err := unix.Fstat(fd, &before)
	if file.describe(&before, err, started); file.Cause == "" && file.Size > maxBytes {
		file.Cause = FileTooLarge
	}
	if file.Cause != "" {
		return nil
	}
	data, err := readBytes(fd, int(file.Size), isBinary)
	if err == nil {
		err = unix.Fstat(fd, &after)
	}
	switch {
	case err != nil:
		file.Cause = causeOf(err)
	case data == nil:
		file.Cause = Binary
	case int64(len(data)) != file.Size || after.Size != before.Size || after.Mtim != before.Mtim || after.Ctim != before.Ctim:
		file.Cause = Changed
	}
	return data
}

// readBytes returns nil, and no error, for a binary file that it did not read to the end.
func readBytes(fd, size int, isBinary func([]byte) bool) ([]byte, error) {
	const worthASecondCall = 4 * decode.HeadBytes
	if isBinary != nil && size > worthASecondCall {
		var head [decode.HeadBytes]byte
		if n, err := fill(fd, head[:]); err != nil || isBinary(head[:n]) {
			return nil, err
		}
	}
	data := make([]byte, size)
	n, err := fill(fd, data)
	return data[:n], err
}

func fill(fd int, buffer []byte) (filled int, err error) {
	for filled < len(buffer) {
		n, err := unix.Pread(fd, buffer[filled:], int64(filled))
		if err == unix.EINTR {
			continue
		}
		if err != nil || n == 0 {
			return filled, err
		}
		filled += n
	}
	return filled, nil
}

// describe records what was seen no earlier than now.
func (f *File) describe(stat *unix.Stat_t, err error, now time.Time) {
	if err != nil {
		f.Cause = causeOf(err)
		return
	}
	f.Metadata, f.Cause = Metadata{Size: stat.Size}, ""
	switch kindOf(stat.Mode) {
	case Link:
		f.Cause = SymbolicLink
	case Folder, Special:
		f.Cause = SpecialFile
	case Regular:
		f.Version = version(stat, now)
	}
}

// version is empty for a file so fresh that another write could leave its times as they are.
func version(stat *unix.Stat_t, now time.Time) string {
	tick := fineTick
	if stat.Ctim.Nsec == 0 || stat.Mtim.Nsec == 0 && stat.Ctim.Sec-stat.Mtim.Sec < 3 {
		tick = coarseTick
	}
	if now.Sub(time.Unix(stat.Ctim.Unix())) < tick || now.Sub(time.Unix(stat.Mtim.Unix())).Abs() < tick {
		return ""
	}
	var packed [32]byte
	for i, field := range [...]uint64{uint64(stat.Size), uint64(stat.Mtim.Nano()), uint64(stat.Ctim.Nano()), stat.Ino} {
		binary.LittleEndian.PutUint64(packed[i*8:], field)
	}
	return string(packed[:])
}

// kindOf takes either width, since platforms differ.
func kindOf[Mode uint16 | uint32](mode Mode) Kind {
	switch mode & unix.S_IFMT {
	case unix.S_IFREG:
		return Regular
	case unix.S_IFDIR:
		return Folder
	case unix.S_IFLNK:
		return Link
	default:
		return Special
	}
}

func causeOf(err error) Cause {
	switch err {
	case unix.ENOENT, unix.ENOTDIR:
		return Vanished
	case unix.EACCES, unix.EPERM:
		return PermissionDenied
	case unix.ELOOP:
		return SymbolicLink
	default:
		return ReadError
	}
}
