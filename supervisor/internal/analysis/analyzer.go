// Package analysis turns a workspace into a snapshot, by passing the reader's files to the parser.
//
// It opens no file and knows no language. Whatever a plugin says is checked before it is kept.
package analysis

import (
	"context"
	"sync/atomic"

	"repoatlas/shared/refusal"
	"repoatlas/supervisor/internal/config"
	"repoatlas/supervisor/internal/ident"
	"repoatlas/supervisor/internal/plugins"
	"repoatlas/supervisor/internal/snapshot"
)

// An Analyzer holds one session's latest snapshot, which is also its cache.
type Analyzer struct {
	host      *plugins.Host
	config    config.Config
	sessionID string
	latest    atomic.Pointer[snapshot.Snapshot]
}

// New starts no plugin yet.
func New(host *plugins.Host, settings config.Config) *Analyzer {
	return &Analyzer{host: host, config: settings, sessionID: ident.New("session")}
}

// SessionID is the same for every analysis of the session.
func (a *Analyzer) SessionID() string { return a.sessionID }

// Latest returns the last analysis, or a refusal that says to run one.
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
	return nil, refusal.Blocked("not-built", "the analysis pipeline is not built yet", "use a later build")
}
