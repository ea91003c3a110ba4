// Package preflight asks the release-preflight plugin about a session's workspace.
package preflight

import (
	"context"

	"repoatlas/contracts/capability"
	"repoatlas/contracts/gen/preflightv1"
	"repoatlas/shared/confine"
	"repoatlas/shared/readiness"
	"repoatlas/shared/refusal"
	"repoatlas/supervisor/internal/plugins"
)

// Run starts the plugin for this one answer. A blocked repository is an answer, not an error.
func Run(ctx context.Context, host *plugins.Host) (readiness.Report, error) {
	process, err := host.Start(ctx, capability.ReleasePreflight, capability.Inspect, confine.Place{})
	if err != nil {
		return readiness.Report{}, err
	}
	defer process.Stop()

	reply, err := preflightv1.NewPreflightServiceClient(process.Conn).Inspect(ctx, &preflightv1.InspectRequest{})
	if err != nil {
		return readiness.Report{}, readiness.Inert(refusal.From(process.Explain(err)))
	}
	report, err := readiness.FromWire(reply)
	if err != nil {
		return report, refusal.Unavailable("plugin-broken", "the release-preflight plugin's reply cannot be used: "+err.Error(),
			"reinstall RepoAtlas, so that all of its binaries are of one version")
	}
	return report, nil
}
