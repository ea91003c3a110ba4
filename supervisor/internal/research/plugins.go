package research

import (
	"context"
	"slices"

	"repoatlas/contracts/capability"
	"repoatlas/contracts/gen/modelv1"
	"repoatlas/contracts/gen/readerv1"
	"repoatlas/shared/confine"
	"repoatlas/shared/launch"
	"repoatlas/supervisor/internal/analysis"
	"repoatlas/supervisor/internal/config"
	"repoatlas/supervisor/internal/gitops"
	"repoatlas/supervisor/internal/plugins"
)

// A File is redacted text. One that may not be read, such as a link or a sensitive file, does not exist.
type File = gitops.File

// Files reads the repository, through plugins.
type Files interface {
	// At reads from a revision or a tree, and also returns the commit's id if one was named.
	At(ctx context.Context, revision string, paths []string) (commit string, files map[string]File, err error)
	InWorkspace(ctx context.Context, paths []string) (map[string]File, error)
}

// A Worker is one verifier process.
type Worker interface {
	modelv1.ModelServiceClient
	Explain(error) error
	// Stop returns once the process has ended, which Exited then confirms.
	Stop()
	Exited() <-chan struct{}
}

// WorkersOf starts workers on a session's host.
func WorkersOf(host *plugins.Host) func(context.Context) (Worker, error) {
	type worker struct {
		modelv1.ModelServiceClient
		*launch.Process
	}
	return func(ctx context.Context) (Worker, error) {
		process, err := host.Start(ctx, capability.Verifier, capability.Model, confine.Place{})
		if err != nil {
			return nil, err
		}
		return worker{modelv1.NewModelServiceClient(process.Conn), process}, nil
	}
}

// PluginFiles implements Files with the git-lifecycle plugin and the reader.
type PluginFiles struct {
	Git    *gitops.Client
	Reader analysis.Source
	Config config.Config
}

// At implements Files.
func (p PluginFiles) At(ctx context.Context, revision string, paths []string) (string, map[string]File, error) {
	files, err := p.Git.ReadFiles(ctx, revision, paths)
	if err != nil {
		return "", nil, err
	}
	return files.Commit, files.ByPath, nil
}

// InWorkspace implements Files.
func (p PluginFiles) InWorkspace(ctx context.Context, paths []string) (map[string]File, error) {
	files := map[string]File{}
	if len(paths) == 0 { // an empty scope would mean everything
		return files, nil
	}
	request := analysis.ScanRequest(p.Config, paths)
	request.SkipMissingScope, request.Budget.MaxTotalBytes = true, maxSourceBytes
	return files, p.Reader.Scan(ctx, request, func(response *readerv1.ScanResponse) error {
		if slices.Contains(response.GetSummary().GetExhaustedBudgets(), "maxTotalBytes") {
			return tooManySources()
		}
		for _, file := range response.GetFiles() {
			if file.GetState() == readerv1.FileState_FILE_STATE_READ && slices.Contains(paths, file.GetPath()) {
				files[file.GetPath()] = File{Exists: true, Text: string(file.GetText()), Redacted: len(file.GetRedactedLines()) > 0}
			}
		}
		return nil
	})
}
