// Command repoatlas-release-preflight says whether a repository is ready for a release.
package main

import (
	"google.golang.org/grpc"

	"repoatlas/contracts/capability"
	"repoatlas/shared/confine"
	"repoatlas/shared/pluginmain"
)

func main() {
	pluginmain.Run(pluginmain.Plugin{
		Name: capability.ReleasePreflight,
		Capabilities: []capability.Capability{
			{Grant: capability.Inspect, Reads: []capability.Resource{capability.Repository, capability.GitConfig}, Runs: []capability.Program{capability.Git}},
		},
		Register: func(grpc.ServiceRegistrar, confine.Granted) {},
	})
}
