package source

import (
	"cmp"
	"context"
	"crypto/sha256"
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"repoatlas/contracts/gen/readerv1"
	"repoatlas/plugins/reader/internal/parallel"
)

const maxProvidedEntries = 20_000

// A Provider asks the other end of a stream for listings and bytes, and believes none of them unchecked.
type Provider struct {
	Stream readerv1.ReaderService_ScanProvidedServer
}

var (
	providedKinds = map[readerv1.EntryKind]Kind{
		readerv1.EntryKind_ENTRY_KIND_FILE:   Regular,
		readerv1.EntryKind_ENTRY_KIND_FOLDER: Folder,
		readerv1.EntryKind_ENTRY_KIND_LINK:   Link,
		readerv1.EntryKind_ENTRY_KIND_OTHER:  Special,
	}
	errMismatch = status.Error(codes.InvalidArgument, "the file provider's answer does not match the question")
)

func providedCause(problem readerv1.Problem, tooLarge Cause) Cause {
	switch problem {
	case readerv1.Problem_PROBLEM_UNSPECIFIED:
		return ""
	case readerv1.Problem_PROBLEM_NOT_FOUND:
		return Vanished
	case readerv1.Problem_PROBLEM_DENIED:
		return PermissionDenied
	case readerv1.Problem_PROBLEM_TOO_LARGE:
		return tooLarge
	case readerv1.Problem_PROBLEM_NOT_REGULAR:
		return SpecialFile
	case readerv1.Problem_PROBLEM_CHANGED:
		return Changed
	default:
		return ProviderFailed
	}
}

func (p Provider) ask(question *readerv1.ScanProvidedResponse) (*readerv1.ScanProvidedRequest, error) {
	if err := p.Stream.Send(question); err != nil {
		return nil, err
	}
	return p.Stream.Recv()
}

// List implements Source. A folder with too many entries gives none.
func (p Provider) List(_ context.Context, dirs []string, _ func(Entry) bool) ([]Listing, error) {
	question := &readerv1.ListFolders{MaxEntries: maxProvidedEntries}
	for _, dir := range dirs {
		question.Paths = append(question.Paths, cmp.Or(strings.TrimSuffix(dir, "/"), "."))
	}
	answer, err := p.ask(&readerv1.ScanProvidedResponse{Step: &readerv1.ScanProvidedResponse_List{List: question}})
	if err != nil {
		return nil, err
	}
	given := answer.GetListings().GetListings()
	if len(given) != len(dirs) {
		return nil, errMismatch
	}
	listings := make([]Listing, len(dirs))
	for i, listing := range given {
		listings[i] = checkedListing(listing)
	}
	return listings, nil
}

func checkedListing(given *readerv1.Listing) Listing {
	listing := Listing{Seen: len(given.GetEntries()), Cause: providedCause(given.GetProblem(), FolderTooLarge)}
	if listing.Seen > maxProvidedEntries {
		listing.Cause = FolderTooLarge
	}
	if listing.Cause != "" {
		return listing
	}
	names := make(map[string]bool, listing.Seen)
	for _, entry := range given.GetEntries() {
		name := entry.GetName()
		kind, known := providedKinds[entry.GetKind()]
		if !known || names[name] || name == "" || name == "." || name == ".." || strings.ContainsAny(name, "/\x00") || entry.GetSize() < 0 {
			return Listing{Seen: listing.Seen, Cause: MalformedListing}
		}
		names[name] = true
		metadata := &Metadata{Size: entry.GetSize(), SizeUnknown: entry.Size == nil, Version: digest(entry.GetVersion())}
		listing.Entries = append(listing.Entries, Entry{Name: name, Kind: kind, Metadata: metadata})
	}
	return listing
}

// digest bounds a version, which may be of any length.
func digest(version string) string {
	if version == "" {
		return ""
	}
	sum := sha256.Sum256([]byte(version))
	return string(sum[:])
}

// Stat implements Source. The listing has already said all that is known.
func (Provider) Stat(ctx context.Context, _ []*File) error { return ctx.Err() }

// Read implements Source.
func (p Provider) Read(ctx context.Context, files []*File, maxBytes int64, _ func([]byte) bool, done func(int, []byte)) error {
	question := &readerv1.ReadFiles{}
	for _, file := range files {
		question.Files = append(question.Files, &readerv1.ReadFile{Path: file.Path, MaxBytes: maxBytes})
	}
	answer, err := p.ask(&readerv1.ScanProvidedResponse{Step: &readerv1.ScanProvidedResponse_Read{Read: question}})
	if err != nil {
		return err
	}
	contents := answer.GetContents().GetContents()
	if len(contents) != len(files) {
		return errMismatch
	}
	return parallel.Each(ctx, len(files), 4, func(_, i int) {
		if files[i].accept(contents[i], maxBytes); files[i].Cause == "" {
			done(i, contents[i].GetData())
		}
	})
}

func (f *File) accept(content *readerv1.Content, maxBytes int64) {
	size := int64(len(content.GetData()))
	switch f.Cause = providedCause(content.GetProblem(), FileTooLarge); {
	case f.Cause != "":
	case size > maxBytes:
		f.Cause = FileTooLarge
	case f.Version != "" && f.Version != digest(content.GetVersion()), !f.SizeUnknown && f.Size != size:
		f.Cause = Changed
	case f.SizeUnknown:
		f.Metadata = Metadata{Size: size}
	}
}
