package analysis

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"repoatlas/contracts/capability"
	"repoatlas/contracts/gen/readerv1"
	"repoatlas/shared/confine"
	"repoatlas/shared/launch"
	"repoatlas/shared/refusal"
	"repoatlas/supervisor/internal/config"
	"repoatlas/supervisor/internal/plugins"
	"repoatlas/supervisor/internal/safetext"
)

// A Source lists, reads and redacts the workspace.
type Source interface {
	// Scan hands each response to deliver, one at a time and in a fixed order, and gives up their
	// memory. It stops at deliver's first error and returns it. If its own error satisfies
	// launch.Crashed, the analysis begins again.
	Scan(ctx context.Context, request *readerv1.ScanRequest, deliver func(*readerv1.ScanResponse) error) error
}

// ScanRequest asks for scope under the operator's policy and budgets.
func ScanRequest(settings config.Config, scope []string) *readerv1.ScanRequest {
	return &readerv1.ScanRequest{
		Scope: scope,
		Policy: &readerv1.Policy{
			ExcludeDirs: settings.ExcludeDirs, SensitiveFilePatterns: settings.SensitiveFilePatterns, RespectGitIgnore: settings.RespectGitIgnore,
		},
		Budget: &readerv1.Budget{
			MaxCandidateFiles: settings.MaxCandidateFiles, MaxFileBytes: settings.MaxFileBytes, MaxTotalBytes: settings.MaxTotalBytes,
		},
	}
}

// localSource is the reader plugin on the local disk.
type localSource struct{ host *plugins.Host }

func (s localSource) Scan(ctx context.Context, request *readerv1.ScanRequest, deliver func(*readerv1.ScanResponse) error) error {
	for attempt := 1; ; attempt++ {
		process, err := s.host.Resident(ctx, capability.Reader, capability.Read)
		if err != nil {
			return err
		}
		delivered := false
		err = receive(ctx, process, func(response *readerv1.ScanResponse) error {
			delivered = true
			return deliver(response)
		}, func(ctx context.Context) (grpc.ServerStreamingClient[readerv1.ScanResponse], error) {
			return readerv1.NewReaderServiceClient(process.Conn).Scan(ctx, request)
		})
		if err == nil || refusal.From(err).Code != confine.CodeGrantOutdated {
			return err
		}
		if process.Stop(); delivered || attempt == maxAttempts {
			return err
		}
	}
}

// receive delivers one call's responses. It ends a plugin that falls silent, or whose word is refused.
func receive[Response any](
	ctx context.Context, process *launch.Process, deliver func(*Response) error,
	call func(context.Context) (grpc.ServerStreamingClient[Response], error),
) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	watchdog := time.AfterFunc(callSilence, process.Stop)
	defer watchdog.Stop()

	stream, err := call(ctx)
	for err == nil {
		var response *Response
		if response, err = stream.Recv(); err == nil {
			watchdog.Stop()
			err = deliver(response)
			watchdog.Reset(callSilence)
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return explain(ctx, process, err)
}

// explain is Process.Explain, except that a plugin which we ended ourselves counts as crashed, and
// that one which broke its contract is ended.
func explain(ctx context.Context, process *launch.Process, err error) error {
	if refused, ok := errors.AsType[*refusal.Error](err); ok {
		if refused.Code == codeMisbehaved {
			process.Stop()
		}
		return refused
	}
	if failure := status.Convert(err); failure.Code() == codes.InvalidArgument { // the reader's word for a bad scope
		return refusal.BadInput("scope-invalid", clipName(safetext.Line(failure.Message())), "name files or folders that exist inside the workspace")
	}
	err = process.Explain(err)
	if errors.Is(err, context.Canceled) && ctx.Err() == nil {
		return refusal.Unavailable(launch.CodeCrashed, "a plugin stopped answering, and was ended", "call again: it is started afresh when next needed")
	}
	return err
}

const codeMisbehaved = "plugin-misbehaved"

// misbehaved never quotes the plugin: what it sent has not passed the checks.
func misbehaved(plugin capability.Plugin, what string) error {
	return refusal.Unavailable(codeMisbehaved, fmt.Sprintf("the %s plugin %s", plugin, what),
		"reinstall RepoAtlas so that its binaries are of one version; if it persists, report it with the output of `repoatlas doctor`")
}
