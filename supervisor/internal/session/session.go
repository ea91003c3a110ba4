// Package session puts together everything that belongs to one conversation or one command.
// It holds no logic of its own, and two sessions share nothing.
package session

import (
	"time"

	"github.com/hashicorp/go-hclog"

	"repoatlas/supervisor/internal/analysis"
	"repoatlas/supervisor/internal/config"
	"repoatlas/supervisor/internal/gate"
	"repoatlas/supervisor/internal/gitops"
	"repoatlas/supervisor/internal/plugins"
	"repoatlas/supervisor/internal/recipe"
)

// A Session is bound to one workspace for its whole life.
type Session struct {
	// Workspace is canonical and absolute.
	Workspace string
	Config    config.Config
	Logger    hclog.Logger
	Plugins   *plugins.Host
	Gate      *gate.Gate
	Git       *gitops.Client
	Analysis  *analysis.Analyzer
	Recipes   *recipe.Runner
}

// Options say where a session works and with what.
type Options struct {
	Dir    string
	BinDir string
	Config config.Config
	Logger hclog.Logger
}

// Open checks the folder and starts no plugin yet.
func Open(options Options) (*Session, error) {
	workspace, err := canonicalWorkspace(options.Dir, options.Config.WorkspaceRoot)
	if err != nil {
		return nil, err
	}
	s := &Session{Workspace: workspace, Config: options.Config, Logger: options.Logger}
	s.Plugins = plugins.NewHost(options.BinDir, workspace, s.Logger)
	s.Gate = gate.New(time.Now)
	s.Git = gitops.New(s.Plugins, workspace, s.Config)
	s.Analysis = analysis.New(s.Plugins, workspace, s.Config)
	s.Recipes = recipe.NewRunner(s.Config, s.Plugins)
	return s, nil
}

// Close ends every plugin. Worktrees stay.
func (s *Session) Close() {
	s.Plugins.Close()
	s.Git.Close()
}
