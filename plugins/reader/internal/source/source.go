// Package source lists folders and reads files, from the disk or from a host's provider.
// It follows no link and opens no special file. What is worth reading is not its concern.
package source

import "context"

// A Source answers in batches. An error means that the source as a whole has failed or ctx has
// ended; a problem with one path is a Cause. One call runs at a time.
type Source interface {
	// List returns a listing for each folder, "" being the root. Of a folder with too many entries
	// it returns, if it can, those for which essential is true.
	List(ctx context.Context, dirs []string, essential func(Entry) bool) ([]Listing, error)
	// Stat gives files that were listed without metadata theirs, or sets their cause.
	Stat(ctx context.Context, files []*File) error
	// Read reads each file whole, up to maxBytes, and calls done with it, perhaps from several
	// goroutines. It updates the metadata to what was read. It may stop early, with the cause
	// Binary, where isBinary is true of the first bytes. done is not called where a cause is set.
	Read(ctx context.Context, files []*File, maxBytes int64, isBinary func(head []byte) bool, done func(index int, data []byte)) error
}

// A Kind is what a name is, without following it.
type Kind uint8

// The kinds.
const (
	Regular Kind = iota
	Folder
	Link
	Special
)

// A Cause says why something was not read.
type Cause string

// The causes that a source gives.
const (
	Vanished         Cause = "vanished"
	PermissionDenied Cause = "permission-denied"
	ReadError        Cause = "read-error"
	Changed          Cause = "changed-while-read"
	SymbolicLink     Cause = "symbolic-link"
	SpecialFile      Cause = "special-file"
	Binary           Cause = "binary"
	FileTooLarge     Cause = "file-too-large"
	FolderTooLarge   Cause = "folder-too-large"
	MalformedListing Cause = "malformed-listing"
	ProviderFailed   Cause = "provider-failed"
)

// Metadata is what can be known of a file without reading it.
type Metadata struct {
	Size        int64
	SizeUnknown bool
	// Version differs whenever the content may. It is empty where that cannot be promised.
	Version string
}

// An Entry is one name in a folder. If it has no metadata, Stat gives that.
type Entry struct {
	Name     string
	Kind     Kind
	Metadata *Metadata
}

// A Listing is in no particular order. It has entries beside a cause only if that is FolderTooLarge.
type Listing struct {
	Entries []Entry
	// Seen counts the entries that were looked at, whether or not they were kept.
	Seen  int
	Cause Cause
	// AskAlone stands in for the listing of a large folder that was asked for among others, so that
	// only one such listing is in memory at a time.
	AskAlone bool

	known *knownFolder // set if the disk may remember it
}

// A File is a regular file that a listing named.
type File struct {
	Path string
	Metadata
	// Described is set if the listing gave the metadata.
	Described bool
	Cause     Cause
}
