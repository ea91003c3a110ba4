package session

import (
	"time"

	"repoatlas/contracts/capability"
	"repoatlas/supervisor/internal/ledger"
	"repoatlas/supervisor/internal/research"
)

// newResearch serves `repoatlas prove` always, and has a say in landings only when it is enabled.
func (s *Session) newResearch() *research.Service {
	service := research.New(research.Options{
		Ledger: ledger.For(s.Workspace), Workspace: s.Workspace,
		Files:       research.PluginFiles{Git: s.Git, Reader: s.Analysis.Source(), Config: s.Config},
		StartWorker: research.WorkersOf(s.Plugins), VerifierPath: s.Plugins.Path(capability.Verifier),
		Candidate: s.Changes.Candidate, Gate: s.Gate, Recipes: s.Recipes, RecordWith: s.Config.Research.RecordWith, Now: time.Now,
	})
	if s.Config.Research.Enabled {
		s.Changes.Consult(service)
	}
	return service
}
