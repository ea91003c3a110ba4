package session

import (
	"repoatlas/contracts/capability"
	"repoatlas/contracts/harness"
	"repoatlas/shared/confine"
	"repoatlas/shared/refusal"
	"repoatlas/supervisor/internal/config"
)

// throughProvider reports whether files are read through the host's provider and never from the disk.
func (o Options) throughProvider() bool {
	return o.Config.ReaderMode == config.ReaderHarness || o.Config.ReaderMode == config.ReaderAuto && o.Provider == harness.OtherProvider
}

// DiskRefusal is nil unless the session's files may be somewhere other than this machine's disk.
func (s *Session) DiskRefusal() error {
	if s.provider != harness.OtherProvider {
		return nil
	}
	return refusal.Blocked(confine.CodeSandboxUnavailable,
		"the host's file provider is not this machine's disk, so Git, recipes and exports would act on other files than the session's",
		"use a session whose files are local; analysis and queries work in this one")
}

// permitGrant withholds the disk from every plugin, but for a reader that the operator has sent there.
func (s *Session) permitGrant(grant capability.Grant) error {
	if grant == capability.None || grant == capability.Model || grant == capability.Read && s.Config.ReaderMode == config.ReaderLocal {
		return nil
	}
	return s.DiskRefusal()
}
