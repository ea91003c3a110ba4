// Command repoatlas-reader lists, reads and redacts a workspace.
package main

import (
	"google.golang.org/grpc"

	"repoatlas/contracts/capability"
	"repoatlas/contracts/gen/readerv1"
	"repoatlas/shared/confine"
	"repoatlas/shared/pluginmain"
)

func main() {
	pluginmain.Run(pluginmain.Plugin{
		Name: capability.Reader,
		Capabilities: []capability.Capability{
			{Grant: capability.Read, Reads: []capability.Resource{capability.Workspace, capability.IgnoreFiles}},
			{Grant: capability.None},
		},
		Register: func(server grpc.ServiceRegistrar, granted confine.Granted) {
			readerv1.RegisterReaderServiceServer(server, service{granted: granted})
		},
	})
}
