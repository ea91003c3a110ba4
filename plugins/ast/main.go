// Command repoatlas-ast parses text and resolves imports, with no file access.
package main

import (
	"google.golang.org/grpc"

	"repoatlas/contracts/capability"
	"repoatlas/shared/confine"
	"repoatlas/shared/pluginmain"
)

func main() {
	pluginmain.Run(pluginmain.Plugin{
		Name: capability.AST,
		Capabilities: []capability.Capability{
			{Grant: capability.None},
		},
		Register: func(grpc.ServiceRegistrar, confine.Granted) {},
	})
}
