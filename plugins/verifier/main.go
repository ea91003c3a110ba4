// Command repoatlas-verifier runs recipes and models.
package main

import (
	"google.golang.org/grpc"

	"repoatlas/contracts/capability"
	"repoatlas/shared/confine"
	"repoatlas/shared/pluginmain"
)

func main() {
	pluginmain.Run(pluginmain.Plugin{
		Name: capability.Verifier,
		Capabilities: []capability.Capability{
			{Grant: capability.Model},
		},
		Register: func(grpc.ServiceRegistrar, confine.Granted) {},
	})
}
