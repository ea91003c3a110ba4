package analysis

import (
	"context"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"repoatlas/contracts/capability"
	"repoatlas/contracts/gen/readerv1"
	"repoatlas/supervisor/internal/config"
	"repoatlas/supervisor/internal/progress"
	"repoatlas/supervisor/internal/snapshot"
)

// queuedBatches lets the reader run well ahead of the parser. The text is kept anyway, so it costs nothing.
const queuedBatches = 4096

// A run is one attempt at an analysis. Its steps are to read, to parse and to link.
type run struct {
	*Analyzer
	scope    []string
	previous *snapshot.Snapshot // nil at first

	interests   *interests
	actionsLeft int64
	mayParse    bool

	files      []*snapshot.File // in the reader's order until the scan ends, then by path
	byPath     map[string]*snapshot.File
	manifests  []*snapshot.File
	withheld   map[*snapshot.File]bool // manifests that the parser cannot take
	sources    int64                   // files counted against maxAstFiles
	textBytes  int64
	summarised bool

	queued, answered atomic.Int64
	patience         int // see maxParserLosses

	omissions        []snapshot.Cause
	manifestProblems []snapshot.ManifestProblem
	exhausted        []string
}

func (a *Analyzer) newRun(scope []string) *run {
	previous, expected := a.latest.Load(), 0
	if previous != nil && scope == nil {
		expected = len(previous.Files)
	}
	return &run{
		Analyzer: a, scope: scope, previous: previous, actionsLeft: a.config.MaxActions, patience: a.parser.patience,
		withheld: map[*snapshot.File]bool{}, files: make([]*snapshot.File, 0, expected), byPath: make(map[string]*snapshot.File, expected),
	}
}

// step spends one of maxActions, if there is one left.
func (r *run) step() bool {
	if r.actionsLeft--; r.actionsLeft < 0 {
		r.exhausted = append(r.exhausted, "maxActions")
	}
	return r.actionsLeft >= 0
}

func (r *run) execute(ctx context.Context) error {
	r.step() // the configuration allows at least this one
	r.mayParse = r.step()
	if err := r.readAndParse(ctx); err != nil {
		return err
	}
	r.sortFiles()
	return r.link(ctx)
}

// readAndParse starts both plugins at once, and parses files as they arrive.
func (r *run) readAndParse(ctx context.Context) error {
	group, ctx := errgroup.WithContext(ctx)
	batches := make(chan []*snapshot.File, queuedBatches)
	learnInterests := sync.OnceValue(func() (err error) {
		r.interests, err = r.parser.interests(ctx)
		return err
	})
	group.Go(func() error {
		if err := learnInterests(); err != nil {
			return err
		}
		return r.parse(ctx, batches, asSource)
	})
	group.Go(func() error {
		defer close(batches)
		err := r.source.Scan(ctx, r.scanRequest(), func(response *readerv1.ScanResponse) error {
			if err := learnInterests(); err != nil {
				return err
			}
			return r.accept(ctx, response, batches)
		})
		if err == nil && !r.summarised {
			return misbehaved(capability.Reader, "ended its scan without a summary")
		}
		return err
	})
	return group.Wait()
}

func (r *run) scanRequest() *readerv1.ScanRequest {
	request := ScanRequest(r.config, r.scope)
	request.IncludeEnclosingManifests, request.ValidateContent = true, r.config.CacheValidation == config.ValidateContent
	if r.previous != nil {
		known := make([]readerv1.KnownFile, len(r.previous.Files))
		request.Known = make([]*readerv1.KnownFile, 0, len(known))
		for i, file := range r.previous.Files {
			if file.HasText() {
				known[i].Path, known[i].Stamp, known[i].Sha256 = file.Path, file.Stamp, file.SHA256[:]
				request.Known = append(request.Known, &known[i])
			}
		}
	}
	return request
}

// accept takes in one response, and queues what must be parsed.
func (r *run) accept(ctx context.Context, response *readerv1.ScanResponse, batches chan<- []*snapshot.File) error {
	if r.summarised {
		return misbehaved(capability.Reader, "went on after its summary")
	}
	var batch []*snapshot.File
	for _, listed := range response.GetFiles() {
		file, err := r.checkFile(listed)
		if err != nil {
			return err
		}
		r.files, r.byPath[file.Path] = append(r.files, file), file
		if r.classify(file) {
			batch = append(batch, file)
		}
	}
	if summary := response.GetSummary(); summary != nil {
		if err := r.checkSummary(summary); err != nil {
			return err
		}
		r.summarised = true
	}
	if r.answered.Load() == 0 {
		progress.Report(ctx, "Reading files", len(r.files), 0)
	}
	if len(batch) == 0 {
		return nil
	}
	r.queued.Add(int64(len(batch)))
	select {
	case batches <- batch:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// The syntax of files that the parser did not report on.
var (
	awaitingParser    = &snapshot.Syntax{ParseStatus: snapshot.Interrupted, ParseCause: "interrupted"}
	languageNotParsed = &snapshot.Syntax{ParseStatus: snapshot.NotAnalyzed, ParseCause: snapshot.CauseLanguageNotParsed}
	overAstFiles      = &snapshot.Syntax{ParseStatus: snapshot.BudgetExhausted, ParseCause: "ast-file-budget"}
	overActions       = &snapshot.Syntax{ParseStatus: snapshot.BudgetExhausted, ParseCause: "action-budget"}
	crashedParser     = &snapshot.Syntax{ParseStatus: snapshot.ReadFailed, ParseCause: "parser-crashed"}
	stalledParser     = &snapshot.Syntax{ParseStatus: snapshot.ReadFailed, ParseCause: "parser-stalled"}
	invalidReply      = &snapshot.Syntax{ParseStatus: snapshot.ReadFailed, ParseCause: "parser-reply-invalid"}
	parserGivenUp     = &snapshot.Syntax{ParseStatus: snapshot.ReadFailed, ParseCause: "parser-unstable"}
)

// classify gives a file its role and whatever syntax is known already, and reports whether it must be parsed.
func (r *run) classify(file *snapshot.File) bool {
	before := r.unchanged(file)
	if before != nil {
		file.Role = before.Role
	} else {
		file.Role = snapshot.RoleOf(file.Path, file.Text)
	}
	file.Language = r.interests.languageOf(file.Path)
	if !file.HasText() {
		return false
	}
	if r.interests.isManifest(file.Path) {
		r.manifests = append(r.manifests, file)
	}
	switch {
	case file.Language == nil:
		if file.IsCode() {
			file.Syntax = languageNotParsed
		}
	case !r.mayParse:
		file.Syntax = overActions
	case r.sources == r.config.MaxAstFiles:
		file.Syntax = overAstFiles
	default:
		r.sources++
		file.Syntax = awaitingParser
		if before != nil && (before.Parsed || before.ParseStatus == snapshot.ReadFailed && before.Syntax != parserGivenUp) {
			file.Syntax = before.Syntax
		}
	}
	return file.Syntax == awaitingParser
}

// unchanged returns the last snapshot's version of a file, if it has the same text.
func (r *run) unchanged(file *snapshot.File) *snapshot.File {
	if before := r.known(file.Path); before != nil && before.Content == file.Content {
		return before
	}
	return nil
}

// known returns the last snapshot's version of a path, if it had text.
func (r *run) known(path string) *snapshot.File {
	if r.previous == nil {
		return nil
	}
	if before := r.previous.File(path); before != nil && before.HasText() {
		return before
	}
	return nil
}

// omit counts a path under a cause that leaves coverage incomplete.
func (r *run) omit(cause string, status snapshot.Status, path string) {
	r.omissions = append(r.omissions, snapshot.Cause{Cause: cause, Status: status, Count: 1, SamplePaths: []string{path}, Incomplete: true})
}

// sortFiles takes the last snapshot's order, if that had the same paths.
func (r *run) sortFiles() {
	if r.previous != nil && len(r.previous.Files) == len(r.files) {
		ordered := make([]*snapshot.File, len(r.files))
		for i, before := range r.previous.Files {
			ordered[i] = r.byPath[before.Path]
		}
		if !slices.Contains(ordered, nil) {
			r.files = ordered
			return
		}
	}
	slices.SortFunc(r.files, func(a, b *snapshot.File) int { return strings.Compare(a.Path, b.Path) })
}

func (r *run) snapshot(interrupted bool) *snapshot.Snapshot {
	if interrupted {
		r.sortFiles()
	}
	for _, file := range r.files {
		if budget := parseBudgets[file.ParseCause]; budget != "" && !slices.Contains(r.exhausted, budget) {
			r.exhausted = append(r.exhausted, budget)
		}
	}
	return snapshot.New(snapshot.Parts{
		SessionID: r.sessionID, Workspace: r.workspace, Scope: r.scope, Files: r.files, Previous: r.previous,
		Omissions: r.omissions, ManifestProblems: r.manifestProblems, ExhaustedBudgets: r.exhausted,
		Interrupted: interrupted, ObservationBytes: int(r.config.MaxAstObservationTextBytes),
	})
}

// parseBudgets names the budget behind each cause that cuts a parse short.
var parseBudgets = map[string]string{
	overAstFiles.ParseCause: "maxAstFiles",
	"too-many-tokens":       "maxAstTokensPerFile",
	"too-many-observations": "maxAstObservationsPerFile",
}
