package analysis

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"repoatlas/contracts/capability"
	"repoatlas/contracts/gen/readerv1"
	"repoatlas/contracts/harness"
	"repoatlas/shared/redact"
	"repoatlas/shared/refusal"
	"repoatlas/supervisor/internal/hostlink"
	"repoatlas/supervisor/internal/plugins"
)

// UseProvider makes every later scan read through the host's file provider, and never from the disk.
func (a *Analyzer) UseProvider(host *plugins.Host, link *hostlink.Link) {
	a.source = providedSource{host, link}
}

// providedSource relays between a reader that has no file access and the host's provider.
type providedSource struct {
	host *plugins.Host
	link *hostlink.Link
}

func (s providedSource) Scan(ctx context.Context, request *readerv1.ScanRequest, deliver func(*readerv1.ScanResponse) error) error {
	process, err := s.host.Resident(ctx, capability.Reader, capability.None)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	stream, err := readerv1.NewReaderServiceClient(process.Conn).ScanProvided(ctx)
	if err != nil {
		return explain(ctx, process, err)
	}

	answer := &readerv1.ScanProvidedRequest{Step: &readerv1.ScanProvidedRequest_Start{Start: &readerv1.ProvidedScan{Scan: request}}}
	for err == nil {
		watchdog := time.AfterFunc(callSilence, process.Stop)
		if answer != nil {
			_ = stream.Send(answer) // Recv gives the cause of a failure
		}
		var step *readerv1.ScanProvidedResponse
		step, err = stream.Recv()
		watchdog.Stop()
		switch {
		case err != nil:
		case step.GetList() != nil:
			answer, err = s.list(ctx, step.GetList())
		case step.GetRead() != nil:
			answer, err = s.read(ctx, step.GetRead())
		default:
			answer, err = nil, deliver(step.GetScan())
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return explain(ctx, process, err)
}

var entryKinds = map[string]readerv1.EntryKind{
	"file": readerv1.EntryKind_ENTRY_KIND_FILE, "directory": readerv1.EntryKind_ENTRY_KIND_FOLDER,
	"symlink": readerv1.EntryKind_ENTRY_KIND_LINK, "other": readerv1.EntryKind_ENTRY_KIND_OTHER,
}

var problems = map[string]readerv1.Problem{
	"":                 readerv1.Problem_PROBLEM_UNSPECIFIED,
	harness.NotFound:   readerv1.Problem_PROBLEM_NOT_FOUND,
	harness.Denied:     readerv1.Problem_PROBLEM_DENIED,
	harness.TooLarge:   readerv1.Problem_PROBLEM_TOO_LARGE,
	harness.NotRegular: readerv1.Problem_PROBLEM_NOT_REGULAR,
	harness.Changed:    readerv1.Problem_PROBLEM_CHANGED,
}

func problemOf(word string) readerv1.Problem {
	if problem, known := problems[word]; known {
		return problem
	}
	return readerv1.Problem_PROBLEM_FAILED
}

func (s providedSource) list(ctx context.Context, asked *readerv1.ListFolders) (*readerv1.ScanProvidedRequest, error) {
	var result harness.ListResult
	request := harness.ListRequest{Paths: asked.GetPaths(), MaxEntries: asked.GetMaxEntries()}
	if err := s.call(ctx, harness.ListMethod, request.Paths, request, &result); err != nil {
		return nil, err
	}
	listings := &readerv1.Listings{}
	for i, given := range result.Listings {
		if given.Problem != "" && i < len(request.Paths) && request.Paths[i] == "." {
			return nil, providerFailed("could not list the workspace: " + given.Problem)
		}
		listing := &readerv1.Listing{Problem: problemOf(given.Problem)}
		for _, entry := range given.Entries {
			listing.Entries = append(listing.Entries,
				&readerv1.Entry{Name: entry.Name, Kind: entryKinds[entry.Type], Size: entry.Size, Version: entry.Version})
		}
		listings.Listings = append(listings.Listings, listing)
	}
	return &readerv1.ScanProvidedRequest{Step: &readerv1.ScanProvidedRequest_Listings{Listings: listings}}, nil
}

func (s providedSource) read(ctx context.Context, asked *readerv1.ReadFiles) (*readerv1.ScanProvidedRequest, error) {
	var paths []string
	request := harness.ReadRequest{Files: []harness.FileRequest{}}
	for _, file := range asked.GetFiles() {
		paths = append(paths, file.GetPath())
		request.Files = append(request.Files, harness.FileRequest{Path: file.GetPath(), MaxBytes: file.GetMaxBytes()})
	}
	var result harness.ReadResult
	if err := s.call(ctx, harness.ReadMethod, paths, request, &result); err != nil {
		return nil, err
	}
	contents := &readerv1.Contents{}
	for _, given := range result.Files {
		contents.Contents = append(contents.Contents, &readerv1.Content{Data: given.Bytes, Version: given.Version, Problem: problemOf(given.Problem)})
	}
	return &readerv1.ScanProvidedRequest{Step: &readerv1.ScanProvidedRequest_Contents{Contents: contents}}, nil
}

func (s providedSource) call(ctx context.Context, method string, paths []string, request, result any) error {
	for _, path := range paths {
		if !validPath(path) {
			return misbehaved(capability.Reader, "asked for a path outside the workspace")
		}
	}
	err := s.link.Call(ctx, method, request, result)
	if err == nil || ctx.Err() != nil {
		return ctx.Err()
	}
	cause, _ := redact.Text(err.Error())
	return providerFailed("failed: " + cause)
}

func providerFailed(what string) error {
	return refusal.Blocked("provider-failed", fmt.Sprintf("the host's file provider %s", what),
		"mend the provider and analyse again; the disk is read instead only with `readerMode: local`")
}
