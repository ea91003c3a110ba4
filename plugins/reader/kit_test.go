package main

import (
	"errors"
	"io"
	"maps"
	"slices"
	"testing"

	"repoatlas/contracts/capability"
	"repoatlas/contracts/gen/readerv1"
	"repoatlas/shared/confine"
	"repoatlas/shared/plugintest"
)

const (
	read           = readerv1.FileState_FILE_STATE_READ
	metadataReused = readerv1.FileState_FILE_STATE_METADATA_REUSED
	contentReused  = readerv1.FileState_FILE_STATE_CONTENT_REUSED
)

// A result is everything that one scan sent.
type result struct {
	order   []string
	files   map[string]*readerv1.File
	summary *readerv1.ScanSummary
}

func standard() *readerv1.ScanRequest {
	return &readerv1.ScanRequest{
		Policy: &readerv1.Policy{RespectGitIgnore: true},
		Budget: &readerv1.Budget{MaxCandidateFiles: 200_000, MaxFileBytes: 1 << 20, MaxTotalBytes: 512 << 20},
	}
}

func start(t testing.TB, grant capability.Grant, root string) readerv1.ReaderServiceClient {
	t.Helper()
	return readerv1.NewReaderServiceClient(plugintest.Start(t, capability.Reader, grant, confine.Place{Workspace: root}).Conn)
}

func tryScan(t testing.TB, client readerv1.ReaderServiceClient, request *readerv1.ScanRequest) (result, error) {
	t.Helper()
	got := result{files: map[string]*readerv1.File{}}
	stream, err := client.Scan(t.Context(), request)
	for err == nil {
		var batch *readerv1.ScanResponse
		if batch, err = stream.Recv(); err == nil {
			got.add(t, batch)
		}
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return got, err
}

func scanWith(t testing.TB, client readerv1.ReaderServiceClient, request *readerv1.ScanRequest) result {
	t.Helper()
	got, err := tryScan(t, client, request)
	if err != nil || got.summary == nil {
		t.Fatalf("the scan ended with %v and the summary %v", err, got.summary)
	}
	return got
}

func scanFolder(t testing.TB, root string) result {
	t.Helper()
	return scanWith(t, start(t, capability.Read, root), standard())
}

func (r *result) add(t testing.TB, batch *readerv1.ScanResponse) {
	t.Helper()
	for _, file := range batch.GetFiles() {
		if r.files[file.GetPath()] != nil || r.summary != nil {
			t.Errorf("%s came twice, or after the summary", file.GetPath())
		}
		r.order, r.files[file.GetPath()] = append(r.order, file.GetPath()), file
	}
	r.summary = batch.GetSummary()
}

func (r result) known() (known []*readerv1.KnownFile) {
	for _, file := range r.files {
		if file.GetCause() == "" {
			known = append(known, &readerv1.KnownFile{Path: file.GetPath(), Stamp: file.GetStamp(), Sha256: file.GetSha256()})
		}
	}
	return known
}

// expectFiles compares each file's cause, which is "" for one that was read.
func (r result) expectFiles(t testing.TB, want map[string]string) {
	t.Helper()
	got := map[string]string{}
	for path, file := range r.files {
		got[path] = file.GetCause()
		if file.GetCause() != "" && len(file.GetText()) > 0 {
			t.Errorf("%s has both a cause and text", path)
		}
	}
	if !maps.Equal(got, want) {
		t.Errorf("files:\n got %q\nwant %q", got, want)
	}
}

func (r result) expectOmissions(t testing.TB, want map[string]int64) {
	t.Helper()
	got := map[string]int64{}
	for _, omission := range r.summary.GetOmissions() {
		got[omission.GetCause()] = omission.GetCount()
	}
	if !maps.Equal(got, want) {
		t.Errorf("omissions:\n got %v\nwant %v", r.summary.GetOmissions(), want)
	}
}

func expectEqual(t testing.TB, what string, got, want []string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("%s:\n got %q\nwant %q", what, got, want)
	}
}

// filled gives each path the same content.
func filled(content string, paths ...string) map[string]string {
	files := map[string]string{}
	for _, path := range paths {
		files[path] = content
	}
	return files
}

func merged(parts ...map[string]string) map[string]string {
	all := map[string]string{}
	for _, part := range parts {
		maps.Copy(all, part)
	}
	return all
}
