// Package plugins keeps one session's plugin processes: it starts each on first need, and sees
// that none outlives the session.
package plugins

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"github.com/hashicorp/go-hclog"

	"repoatlas/contracts/capability"
	"repoatlas/shared/confine"
	"repoatlas/shared/launch"
)

// A Host starts the plugins of one workspace.
type Host struct {
	// Permit, if set before the first start, can refuse a grant to the whole session.
	Permit func(capability.Grant) error

	binDir    string
	workspace string
	logger    hclog.Logger

	mu        sync.Mutex
	closed    bool
	running   map[*launch.Process]struct{}
	residents map[residentKey]*resident
}

type residentKey struct {
	plugin capability.Plugin
	grant  capability.Grant
}

type resident struct {
	mu      sync.Mutex
	process *launch.Process
}

// BinDir is the folder of the running executable with links resolved: the only place where plugins
// are looked for.
func BinDir() (string, error) {
	self, err := os.Executable()
	if err == nil {
		self, err = filepath.EvalSymlinks(self)
	}
	if err != nil {
		return "", fmt.Errorf("finding the repoatlas executable: %w", err)
	}
	return filepath.Dir(self), nil
}

// NewHost starts nothing yet.
func NewHost(binDir, workspace string, logger hclog.Logger) *Host {
	return &Host{
		binDir: binDir, workspace: workspace, logger: logger,
		running: map[*launch.Process]struct{}{}, residents: map[residentKey]*resident{},
	}
}

// Path is where a plugin's binary is expected.
func (h *Host) Path(plugin capability.Plugin) string { return filepath.Join(h.binDir, plugin.Binary()) }

// Start returns a process for one operation, which the caller must Stop. The place's workspace is
// always the host's own.
func (h *Host) Start(ctx context.Context, plugin capability.Plugin, grant capability.Grant, place confine.Place) (*launch.Process, error) {
	if h.Permit != nil {
		if err := h.Permit(grant); err != nil {
			return nil, err
		}
	}
	place.Workspace = h.workspace
	process, err := launch.Start(ctx, launch.Spec{
		BinDir: h.binDir, Plugin: plugin, Grant: grant, Place: place, Logger: h.logger.Named(string(plugin)),
	})
	if err != nil {
		return nil, err
	}
	if !h.track(process) {
		process.Stop()
		return nil, context.Canceled
	}
	go func() {
		<-process.Exited()
		h.mu.Lock()
		defer h.mu.Unlock()
		delete(h.running, process)
	}()
	return process, nil
}

func (h *Host) track(process *launch.Process) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	if !h.closed {
		h.running[process] = struct{}{}
	}
	return !h.closed
}

// Resident returns the process that serves a grant for the whole session, starting a new one if
// the last has ended. A caller may Stop it to have it replaced.
func (h *Host) Resident(ctx context.Context, plugin capability.Plugin, grant capability.Grant) (*launch.Process, error) {
	h.mu.Lock()
	key := residentKey{plugin, grant}
	if h.residents[key] == nil {
		h.residents[key] = &resident{}
	}
	slot := h.residents[key]
	h.mu.Unlock()

	slot.mu.Lock()
	defer slot.mu.Unlock()
	if slot.process != nil {
		select {
		case <-slot.process.Exited():
			slot.process.Stop()
		default:
			return slot.process, nil
		}
	}
	var err error
	slot.process, err = h.Start(ctx, plugin, grant, confine.Place{})
	return slot.process, err
}

// Close ends every process, and refuses to start more.
func (h *Host) Close() {
	var stopping sync.WaitGroup
	h.mu.Lock()
	h.closed = true
	for process := range h.running {
		stopping.Go(process.Stop)
	}
	h.mu.Unlock()
	stopping.Wait()
}
