// Package session puts together everything that belongs to one conversation or one command.
// It holds no logic of its own, and two sessions share nothing.
package session

import (
	"time"

	"github.com/hashicorp/go-hclog"

	"repoatlas/contracts/harness"
	"repoatlas/supervisor/internal/analysis"
	"repoatlas/supervisor/internal/atlas"
	"repoatlas/supervisor/internal/config"
	"repoatlas/supervisor/internal/gate"
	"repoatlas/supervisor/internal/gitops"
	"repoatlas/supervisor/internal/hostlink"
	"repoatlas/supervisor/internal/lifecycle"
	"repoatlas/supervisor/internal/plugins"
	"repoatlas/supervisor/internal/recipe"
	"repoatlas/supervisor/internal/research"
	"repoatlas/supervisor/internal/symbols"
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
	Atlas     *atlas.Maker
	Recipes   *recipe.Runner
	Changes   *lifecycle.Manager
	Research  *research.Service
	Symbols   symbols.Service
	// Link reaches the host's own services. It stays unconnected outside Harness.
	Link *hostlink.Link

	provider harness.Provider
}

// Options say where a session works and with what.
type Options struct {
	Dir    string
	BinDir string
	Config config.Config
	Logger hclog.Logger
	// Provider is what Harness's file service is. It is empty under any other host.
	Provider harness.Provider
}

// Open checks the folder and starts no plugin yet.
func Open(options Options) (*Session, error) {
	workspace, err := options.workspace()
	if err != nil {
		return nil, err
	}
	s := &Session{Workspace: workspace, Config: options.Config, Logger: options.Logger, Link: &hostlink.Link{}, provider: options.Provider}
	s.Plugins = plugins.NewHost(options.BinDir, workspace, s.Logger)
	s.Plugins.Permit = s.permitGrant
	s.Gate = gate.New(time.Now, s.Logger)
	s.Git = gitops.New(s.Plugins, workspace, s.Config)
	s.Analysis = analysis.New(s.Plugins, workspace, s.Config)
	s.Atlas = atlas.NewMaker(s.Plugins)
	s.Recipes = recipe.NewRunner(s.Config, s.Plugins)
	s.Changes = s.newChanges()
	if options.throughProvider() {
		s.Analysis.UseProvider(s.Plugins, s.Link)
	}
	s.Research = s.newResearch()
	s.Symbols = symbols.Service{Link: s.Link, Analysis: s.Analysis, Settings: s.Config.Symbols}
	return s, nil
}

// Close ends every plugin. Worktrees stay.
func (s *Session) Close() {
	s.Plugins.Close()
	s.Git.Close()
	s.Research.Close()
}
