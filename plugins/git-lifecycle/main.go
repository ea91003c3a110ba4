// Command repoatlas-git-lifecycle makes worktrees, commits and landings.
package main

import (
	"google.golang.org/grpc"

	"repoatlas/contracts/capability"
	"repoatlas/contracts/gen/gitv1"
	"repoatlas/shared/confine"
	"repoatlas/shared/pluginmain"
)

func main() {
	pluginmain.Run(pluginmain.Plugin{
		Name: capability.GitLifecycle,
		Capabilities: []capability.Capability{
			{Grant: capability.Inspect, Reads: []capability.Resource{capability.Repository, capability.Worktrees, capability.GitConfig}, Runs: []capability.Program{capability.Git}},
			{Grant: capability.Isolate, Reads: []capability.Resource{capability.Repository, capability.Worktrees, capability.GitConfig}, Writes: []capability.Resource{capability.ObjectStore, capability.WorktreeAdmin, capability.Worktrees}, Runs: []capability.Program{capability.Git}},
			{Grant: capability.Land, Reads: []capability.Resource{capability.Repository, capability.Worktrees, capability.GitConfig}, Writes: []capability.Resource{capability.Checkout, capability.GitFolder}, Runs: []capability.Program{capability.Git}},
		},
		Register: func(server grpc.ServiceRegistrar, granted confine.Granted) {
			gitv1.RegisterGitLifecycleServiceServer(server, service{granted: granted})
		},
	})
}
