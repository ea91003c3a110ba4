// Command repoatlas-release-preflight says whether a repository is ready for a release. It runs
// alone, confining itself, or as a plugin of the supervisor.
package main

import (
	"context"
	"os"
	"runtime"

	"google.golang.org/grpc"

	"repoatlas/contracts/capability"
	"repoatlas/contracts/gen/preflightv1"
	"repoatlas/plugins/release-preflight/internal/checks"
	"repoatlas/shared/confine"
	"repoatlas/shared/pluginmain"
)

var needs = capability.Capability{
	Grant: capability.Inspect,
	Reads: []capability.Resource{capability.Repository, capability.GitConfig},
	Runs:  []capability.Program{capability.Git},
}

// confine.Exec must be called on the main thread.
func init() { runtime.LockOSThread() }

func main() {
	if !pluginmain.Supervised() {
		os.Exit(runAlone(os.Args[1:]))
	}
	pluginmain.Run(pluginmain.Plugin{
		Name:         capability.ReleasePreflight,
		Capabilities: []capability.Capability{needs},
		Register: func(server grpc.ServiceRegistrar, granted confine.Granted) {
			preflightv1.RegisterPreflightServiceServer(server, service{granted: granted})
		},
	})
}

type service struct {
	preflightv1.UnimplementedPreflightServiceServer
	granted confine.Granted
}

func (s service) Inspect(ctx context.Context, _ *preflightv1.InspectRequest) (*preflightv1.InspectResponse, error) {
	return checks.Run(ctx, s.granted)
}
