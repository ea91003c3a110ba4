package research

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"slices"
	"time"

	"repoatlas/contracts/gen/modelv1"
	"repoatlas/shared/pathpolicy"
	"repoatlas/shared/refusal"
	"repoatlas/supervisor/internal/ledger"
	"repoatlas/supervisor/internal/progress"
)

const (
	maxSourceFiles = 4000
	maxSourceBytes = 32 << 20
	maxGuesses     = 20 * maxSourceFiles
	maxPathBytes   = 512
	buildTimeout   = 2 * time.Minute

	// workspace stands where a revision or a tree would.
	workspace = ""
)

// Pins gives the hash of each file's redacted text. It is empty for a file that is gone.
type Pins map[string]string

func hashOf(file File) string {
	if !file.Exists {
		return ""
	}
	return ledger.Digest([]byte(file.Text))
}

func tooManySources() error {
	return badInput("sources-too-many", "move the function to a file that imports less",
		"the file reaches more than %d files or %d MiB by relative imports", maxSourceFiles, maxSourceBytes>>20)
}

func (c *call) read(version string, paths []string) (map[string]File, error) {
	if version == workspace {
		return c.Files.InWorkspace(c.ctx, paths)
	}
	unread := slices.DeleteFunc(slices.Clone(paths), func(path string) bool { _, held := c.pinned[[2]string{version, path}]; return held })
	if len(unread) > 0 {
		_, found, err := c.Files.At(c.ctx, version, unread)
		if err != nil {
			return nil, err
		}
		for _, path := range unread {
			c.pinned[[2]string{version, path}] = found[path]
		}
	}
	files := map[string]File{}
	for _, path := range paths {
		files[path] = c.pinned[[2]string{version, path}]
	}
	return files, nil
}

// repin returns what the files of pins hold now.
func (c *call) repin(version string, pins Pins) (Pins, error) {
	files, err := c.read(version, slices.Sorted(maps.Keys(pins)))
	now := Pins{}
	for path := range pins {
		now[path] = hashOf(files[path])
	}
	return now, err
}

// firstChange names a file that no longer matches, if any.
func firstChange(pins, now Pins) string {
	for _, path := range slices.Sorted(maps.Keys(pins)) {
		if now[path] != pins[path] {
			return path
		}
	}
	return ""
}

// supply adds the paths that a worker wants to a subject, each as a source or as absent.
func (c *call) supply(subject *modelv1.Subject, version string, wanted []string) error {
	if len(subject.GetAbsent())+len(wanted) > maxGuesses {
		return tooManySources()
	}
	readable := slices.DeleteFunc(slices.Clone(wanted), func(path string) bool {
		clean, err := pathpolicy.Clean(path)
		return err != nil || clean != path || !fs.ValidPath(path) || path == "." || len(path) > maxPathBytes
	})
	files, err := c.read(version, readable)
	if err != nil {
		return err
	}
	for _, path := range wanted {
		if file := files[path]; file.Exists {
			subject.Sources = append(subject.Sources, &modelv1.Source{Path: path, Text: []byte(file.Text), Redacted: file.Redacted})
		} else {
			subject.Absent = append(subject.Absent, path)
		}
	}
	bytes := 0
	for _, source := range subject.GetSources() {
		bytes += len(source.GetText())
	}
	if len(subject.GetSources()) > maxSourceFiles || bytes > maxSourceBytes {
		return tooManySources()
	}
	return nil
}

// pinnedSubject reads exactly the files of one side of a context.
func (c *call) pinnedSubject(contract Contract, version string, side Side) (*modelv1.Subject, error) {
	subject := &modelv1.Subject{Path: contract.Path, Function: contract.Function}
	if err := c.supply(subject, version, slices.Sorted(maps.Keys(side.Files))); err != nil {
		return nil, err
	}
	if changed := firstChange(side.Files, pinsOf(subject)); changed != "" {
		return nil, staleReport(changed)
	}
	return subject, nil
}

func staleReport(path string) error {
	return blocked("report-stale", "call context again with the contract, and go on from there", "%s has changed since the context was made", path)
}

func pinsOf(subject *modelv1.Subject) Pins {
	pins := Pins{}
	for _, source := range subject.GetSources() {
		pins[source.GetPath()] = ledger.Digest(source.GetText())
	}
	return pins
}

// build asks the verifier for something that runs no code of the repository.
func build[Response any](c *call, ask func(context.Context, Worker) (Response, error)) (response Response, err error) {
	if c.builder == nil {
		if _, err := c.identity.check(); err != nil {
			return response, err
		}
		if c.builder, err = c.StartWorker(c.ctx); err != nil {
			return response, err
		}
	}
	ctx, cancel := context.WithTimeout(c.ctx, buildTimeout)
	defer cancel()
	response, err = ask(ctx, c.builder)
	if err = c.builder.Explain(err); errors.Is(err, context.DeadlineExceeded) && c.ctx.Err() == nil {
		err = blocked("build-timed-out", "move the function to a file that imports less", "bundling took more than %v", buildTimeout)
	}
	return response, err
}

// derive finds a function in one version. where names that version in a refusal.
func (c *call) derive(path, function, version, where string) (Side, error) {
	subject := &modelv1.Subject{Path: path, Function: function}
	for wanted := []string{path}; ; {
		if err := c.supply(subject, version, wanted); err != nil {
			return Side{}, err
		}
		if len(subject.GetSources()) == 0 {
			return Side{}, badInput("file-missing", "name a source file that is in both versions, and is not ignored, excluded, sensitive or a link",
				"%s: there is no readable file %s", where, path)
		}
		progress.Report(c.ctx, "following imports", len(subject.GetSources()), 0)
		response, err := build(c, func(ctx context.Context, w Worker) (*modelv1.DeriveResponse, error) {
			return w.Derive(ctx, &modelv1.DeriveRequest{Subject: subject})
		})
		if refused, ok := errors.AsType[*refusal.Error](err); ok && refused.Exit != refusal.ExitUnavailable {
			refused.Reason = where + ": " + refused.Reason
		}
		if err != nil {
			return Side{}, err
		}
		if wanted = response.GetWanted(); len(wanted) == 0 {
			return sideOf(response.GetContext(), pinsOf(subject))
		}
	}
}
