// Package analysis turns a workspace into a snapshot, by passing the reader's files to the parser.
//
// It opens no file and knows no language. Whatever a plugin says is checked before it is kept.
package analysis

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	"repoatlas/shared/launch"
	"repoatlas/shared/refusal"
	"repoatlas/supervisor/internal/config"
	"repoatlas/supervisor/internal/ident"
	"repoatlas/supervisor/internal/plugins"
	"repoatlas/supervisor/internal/snapshot"
)

const (
	// maxAttempts is how often a scan or a link is begun if its plugin keeps ending.
	maxAttempts = 3
	// A plugin that owes an answer and says nothing for this long is ended.
	parseSilence = 20 * time.Second
	callSilence  = 2 * time.Minute
)

// An Analyzer holds one session's latest snapshot, which is also its cache.
type Analyzer struct {
	workspace string
	config    config.Config
	sessionID string
	source    Source
	parser    *parser

	turn   chan struct{} // held for the whole of an analysis
	latest atomic.Pointer[snapshot.Snapshot]
}

// New starts no plugin yet.
func New(host *plugins.Host, workspace string, settings config.Config) *Analyzer {
	return &Analyzer{
		workspace: workspace, config: settings, sessionID: ident.New("session"),
		source: localSource{host}, parser: newParser(host, settings.Limits), turn: make(chan struct{}, 1),
	}
}

// Source reads the workspace as an analysis does: from the disk, or through the host.
func (a *Analyzer) Source() Source { return a.source }

// SessionID is the same for every analysis of the session.
func (a *Analyzer) SessionID() string { return a.sessionID }

// Latest returns the last analysis, or a refusal that says to run one. An interrupted analysis does
// not displace one that ran to its end.
func (a *Analyzer) Latest() (*snapshot.Snapshot, error) {
	if latest := a.latest.Load(); latest != nil {
		return latest, nil
	}
	return nil, refusal.Blocked("no-analysis", "this session has not analysed the workspace yet",
		`call repo_atlas_analyze with start "direct", then ask again`)
}

// Analyze reads the files and folders in scope, or everything if it is empty. If ctx ends, it returns
// what it has, with Coverage.Interrupted set and no error. Calls take turns.
func (a *Analyzer) Analyze(ctx context.Context, scope []string) (*snapshot.Snapshot, error) {
	scope, err := a.cleanScope(scope)
	if err != nil {
		return nil, err
	}
	select {
	case a.turn <- struct{}{}:
		defer func() { <-a.turn }()
	case <-ctx.Done():
		return a.newRun(scope).snapshot(true), nil
	}

	ctx, release := withoutDeadline(ctx)
	defer release()
	for attempt := 1; ; attempt++ {
		r := a.newRun(scope)
		err := r.execute(ctx)
		interrupted := err != nil && ctx.Err() != nil
		if err == nil || interrupted {
			return a.keep(r.snapshot(interrupted)), nil
		}
		if !launch.Crashed(err) || attempt == maxAttempts {
			return nil, err
		}
	}
}

// withoutDeadline ends when ctx does. gRPC would act on a deadline a moment before ctx shows it,
// and the broken call would be blamed on a plugin or a file.
func withoutDeadline(ctx context.Context) (_ context.Context, release func()) {
	plain, cancel := context.WithCancel(context.WithoutCancel(ctx))
	unlink := context.AfterFunc(ctx, cancel)
	if ctx.Err() != nil {
		cancel()
	}
	return plain, func() {
		unlink()
		cancel()
	}
}

func (a *Analyzer) keep(taken *snapshot.Snapshot) *snapshot.Snapshot {
	held := a.latest.Load()
	if !taken.Coverage.Interrupted || held == nil || held.Coverage.Interrupted && len(taken.Files) >= len(held.Files) {
		a.latest.Store(taken)
	}
	return taken
}

func (a *Analyzer) cleanScope(given []string) ([]string, error) {
	var scope []string
	for _, path := range given {
		clean, err := snapshot.RelativePath(a.workspace, path)
		if err != nil {
			return nil, err
		}
		scope = append(scope, clean)
	}
	if slices.Contains(scope, ".") {
		return nil, nil
	}
	slices.Sort(scope)
	return slices.Compact(scope), nil
}
