package main

import (
	"errors"
	"io"
	"io/fs"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"repoatlas/contracts/capability"
	"repoatlas/contracts/gen/readerv1"
	"repoatlas/shared/plugintest"
)

// A host answers from memory. A file's version is its content.
type host struct {
	files        map[string]string
	spoilListing func(path string, listing *readerv1.Listing)
	spoilContent func(path string, content *readerv1.Content)
	spoilAnswer  func(*readerv1.ScanProvidedRequest)
	opened       []string
}

func (h *host) list(question *readerv1.ListFolders) *readerv1.Listings {
	tree, answer := fstest.MapFS{}, &readerv1.Listings{}
	for path := range h.files {
		tree[path] = &fstest.MapFile{}
	}
	for _, dir := range question.GetPaths() {
		listing := &readerv1.Listing{}
		entries, _ := fs.ReadDir(tree, dir)
		for _, entry := range slices.Backward(entries) {
			text := h.files[strings.TrimPrefix(dir+"/"+entry.Name(), "./")]
			given := &readerv1.Entry{Name: entry.Name(), Kind: readerv1.EntryKind_ENTRY_KIND_FILE, Size: new(int64(len(text))), Version: text}
			if entry.IsDir() {
				given.Kind = readerv1.EntryKind_ENTRY_KIND_FOLDER
			}
			listing.Entries = append(listing.Entries, given)
		}
		if h.spoilListing != nil {
			h.spoilListing(dir, listing)
		}
		answer.Listings = append(answer.Listings, listing)
	}
	return answer
}

func (h *host) read(question *readerv1.ReadFiles) *readerv1.Contents {
	answer := &readerv1.Contents{}
	for _, file := range question.GetFiles() {
		text := h.files[file.GetPath()]
		content := &readerv1.Content{Data: []byte(text), Version: text}
		if h.spoilContent != nil {
			h.spoilContent(file.GetPath(), content)
		}
		answer.Contents, h.opened = append(answer.Contents, content), append(h.opened, file.GetPath())
	}
	return answer
}

func (h *host) scan(t *testing.T, request *readerv1.ScanRequest) (result, error) {
	t.Helper()
	stream, err := start(t, capability.None, "").ScanProvided(t.Context())
	must(t, err)
	must(t, stream.Send(&readerv1.ScanProvidedRequest{Step: &readerv1.ScanProvidedRequest_Start{Start: &readerv1.ProvidedScan{Scan: request}}}))
	got := result{files: map[string]*readerv1.File{}}
	for {
		step, err := stream.Recv()
		answer := &readerv1.ScanProvidedRequest{}
		switch {
		case errors.Is(err, io.EOF):
			return got, nil
		case err != nil:
			return got, err
		case step.GetList() != nil:
			answer.Step = &readerv1.ScanProvidedRequest_Listings{Listings: h.list(step.GetList())}
		case step.GetRead() != nil:
			answer.Step = &readerv1.ScanProvidedRequest_Contents{Contents: h.read(step.GetRead())}
		default:
			got.add(t, step.GetScan())
			continue
		}
		if h.spoilAnswer != nil {
			h.spoilAnswer(answer)
		}
		must(t, stream.Send(answer))
	}
}

func TestAProviderGivesWhatTheDiskGives(t *testing.T) {
	h := &host{files: map[string]string{
		"package.json": "{}", "src/index.ts": "a\r\nb", "src/db.ts": "password = '" + strings.Repeat("k4Tq", 5) + "'", ".env": "x",
		".gitignore": "*.log", "a.log": "x", "mine": "x", ".git/info/exclude": "mine", "dist/a.js": "x", "blob": "\x00\x01",
	}}
	provided, err := h.scan(t, standard())
	must(t, err)
	local := scanFolder(t, checkout(t, h.files))
	expectEqual(t, "order", provided.order, local.order)
	for path, file := range local.files {
		if file.Stamp = provided.files[path].GetStamp(); !proto.Equal(file, provided.files[path]) && file.GetCause() == "" {
			t.Errorf("got %v, want %v", provided.files[path], file)
		}
	}
	if slices.Contains(h.opened, ".env") || !proto.Equal(provided.summary, local.summary) {
		t.Errorf("opened %q; got %v, want %v", h.opened, provided.summary, local.summary)
	}

	h.files["src/index.ts"], h.opened = "edited", nil
	request := standard()
	request.Known = provided.known()
	_, err = h.scan(t, request)
	must(t, err)
	expectEqual(t, "opened again", h.opened, []string{".git/info/exclude", ".gitignore", "src/index.ts", "blob"})
}

func TestAProvidersFaultsFailClosed(t *testing.T) {
	file := func(name string) *readerv1.Entry {
		return &readerv1.Entry{Name: name, Kind: readerv1.EntryKind_ENTRY_KIND_FILE}
	}
	extra := map[string][]*readerv1.Entry{
		"up": {file("..")}, "slash": {file("a/b")}, "twice": {file("f")}, "empty": {file("")}, "kindless": {{Name: "x"}},
		"negative": {{Name: "x", Kind: readerv1.EntryKind_ENTRY_KIND_FILE, Size: new(int64(-1))}},
		"crowded":  slices.Repeat([]*readerv1.Entry{file("x")}, 20_001),
		".":        {{Name: "link", Kind: readerv1.EntryKind_ENTRY_KIND_LINK}, {Name: "pipe", Kind: readerv1.EntryKind_ENTRY_KIND_OTHER}},
	}
	h := &host{files: filled("x", "fine", "failing", "moving", "swollen", "broken/f", "hidden/f", "hidden/.gitignore")}
	for dir := range extra {
		h.files[strings.TrimPrefix(dir+"/f", "./")] = "x"
	}
	h.spoilListing = func(path string, listing *readerv1.Listing) {
		if listing.Entries = append(listing.Entries, extra[path]...); path == "broken" {
			listing.Problem = readerv1.Problem_PROBLEM_FAILED
		}
	}
	h.spoilContent = func(path string, content *readerv1.Content) {
		switch path {
		case "failing", "hidden/.gitignore":
			content.Problem = readerv1.Problem_PROBLEM_FAILED
		case "moving":
			content.Version = "later"
		case "swollen":
			content.Data = make([]byte, 2<<20)
		}
	}
	got, err := h.scan(t, standard())
	must(t, err)
	got.expectFiles(t, map[string]string{
		"f": "", "fine": "", "failing": "provider-failed", "moving": "changed-while-read", "swollen": "file-too-large",
		"link": "symbolic-link", "pipe": "special-file",
	})
	got.expectOmissions(t, map[string]int64{"malformed-listing": 6, "folder-too-large": 1, "provider-failed": 2, "ignore-file-unread": 1})
}

func TestFilesOfUnknownSizeStayWithinTheBudget(t *testing.T) {
	h := &host{files: filled("0123456789", "a", "b", "c"), spoilListing: func(_ string, listing *readerv1.Listing) {
		for _, entry := range listing.GetEntries() {
			entry.Size = nil
		}
	}}
	request := standard()
	request.Budget.MaxTotalBytes = 25
	got, err := h.scan(t, request)
	must(t, err)
	got.expectFiles(t, map[string]string{"a": "", "b": "", "c": "total-bytes-exceeded"})
}

func TestAScanEndsOnAnAnswerThatDoesNotFitOrARootThatFails(t *testing.T) {
	for want, h := range map[codes.Code]*host{
		codes.InvalidArgument:    {spoilAnswer: func(answer *readerv1.ScanProvidedRequest) { answer.Step = nil }},
		codes.FailedPrecondition: {spoilListing: func(_ string, l *readerv1.Listing) { l.Problem = readerv1.Problem_PROBLEM_FAILED }},
	} {
		if got, err := h.scan(t, standard()); status.Code(err) != want || got.summary != nil {
			t.Errorf("got %v and %v, want %v", got.summary, err, want)
		}
	}
}

func TestTheDiskIsNotScannedWithoutTheReadGrant(t *testing.T) {
	client := start(t, capability.None, plugintest.Folder(t, filled("x", "a")))
	if got, err := tryScan(t, client, standard()); status.Code(err) != codes.PermissionDenied {
		t.Errorf("got %v and %v", got.order, err)
	}
}
