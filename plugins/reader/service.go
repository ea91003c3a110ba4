package main

import (
	"context"
	"path"
	"strings"
	"sync/atomic"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"repoatlas/contracts/capability"
	"repoatlas/contracts/gen/readerv1"
	"repoatlas/plugins/reader/internal/scan"
	"repoatlas/plugins/reader/internal/source"
	"repoatlas/shared/confine"
	"repoatlas/shared/refusal"
)

type service struct {
	readerv1.UnimplementedReaderServiceServer
	granted    confine.Granted
	hasScanned atomic.Bool
	// folders are those of the last scan of the whole disk workspace.
	folders atomic.Pointer[source.Memory]
}

func (s *service) Scan(request *readerv1.ScanRequest, stream readerv1.ReaderService_ScanServer) error {
	if s.granted.Capability.Grant != capability.Read {
		return status.Error(codes.PermissionDenied, "Scan needs the read grant")
	}
	// The first scan always goes ahead, so that a file which never stops changing cannot prevent all.
	if s.hasScanned.Swap(true) && s.granted.Basis.Changed() {
		return refusal.Unavailable(confine.CodeGrantOutdated, "the workspace or an ignore file was replaced after the reader started",
			"call again: it is started afresh when next needed")
	}
	disk, err := source.OpenDisk(s.granted.Workspace, request.GetBudget().GetMaxCandidateFiles())
	if err != nil {
		return scan.UnreadableRoot(err.Error())
	}
	defer disk.Close()
	if len(request.GetScope()) == 0 && !request.GetValidateContent() {
		if err := disk.Recall(stream.Context(), s.folders.Load()); err != nil {
			return err
		}
		defer func() { s.folders.Store(disk.Memory()) }()
	}
	return scan.Run(stream.Context(), scan.Workspace{
		Source:           disk,
		Key:              "disk:" + s.granted.Workspace,
		Prefix:           s.inRepository(s.granted.Workspace),
		OuterIgnoreFiles: s.grantedIgnoreFiles,
	}, request, stream.Send)
}

// inRepository returns a folder's path in the repository: "" or ending in a slash.
func (s *service) inRepository(dir string) string {
	if s.granted.Repository == nil {
		return ""
	}
	below, inside := strings.CutPrefix(dir+"/", strings.TrimSuffix(s.granted.Repository.Root, "/")+"/")
	if !inside || below == "/" {
		return ""
	}
	return below
}

func (s *service) grantedIgnoreFiles(_ context.Context, maxBytes int64) ([]scan.IgnoreFile, error) {
	var files []scan.IgnoreFile
	for _, absolute := range s.granted.IgnoreFiles {
		// Its name alone: no path outside the workspace is shown.
		file := scan.IgnoreFile{Name: path.Base(absolute)}
		if file.Name == ".gitignore" {
			file.Dir = s.inRepository(path.Dir(absolute))
		}
		if file.Text, file.Cause = source.ReadGranted(absolute, maxBytes); file.Cause != source.Vanished {
			files = append(files, file)
		}
	}
	return files, nil
}

func (*service) ScanProvided(stream readerv1.ReaderService_ScanProvidedServer) error {
	first, err := stream.Recv()
	if err != nil {
		return err
	}
	start := first.GetStart()
	if start == nil {
		return status.Error(codes.InvalidArgument, "the first message must be start")
	}
	provider := source.Provider{Stream: stream}
	workspace := scan.Workspace{
		Source: provider,
		Key:    "provider:" + start.GetRootKey(),
		OuterIgnoreFiles: func(ctx context.Context, maxBytes int64) ([]scan.IgnoreFile, error) {
			return scan.InfoExclude(ctx, provider, maxBytes)
		},
	}
	return scan.Run(stream.Context(), workspace, start.GetScan(), func(batch *readerv1.ScanResponse) error {
		return stream.Send(&readerv1.ScanProvidedResponse{Step: &readerv1.ScanProvidedResponse_Scan{Scan: batch}})
	})
}
