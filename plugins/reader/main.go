// Command repoatlas-reader lists, reads and redacts a workspace.
package main

import (
	"runtime/debug"

	"google.golang.org/grpc"

	"repoatlas/contracts/capability"
	"repoatlas/contracts/gen/readerv1"
	"repoatlas/shared/confine"
	"repoatlas/shared/pluginmain"
)

func main() {
	// Little stays live between batches, so the default would collect after every few of them.
	debug.SetGCPercent(200)
	pluginmain.Run(pluginmain.Plugin{
		Name: capability.Reader,
		Capabilities: []capability.Capability{
			{Grant: capability.Read, Reads: []capability.Resource{capability.Workspace, capability.IgnoreFiles}},
			{Grant: capability.None},
		},
		Register: func(server grpc.ServiceRegistrar, granted confine.Granted) {
			readerv1.RegisterReaderServiceServer(server, &service{granted: granted})
		},
	})
}
