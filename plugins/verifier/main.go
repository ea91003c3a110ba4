// Command repoatlas-verifier runs recipes and models.
package main

import (
	"google.golang.org/grpc"

	"repoatlas/contracts/capability"
	"repoatlas/plugins/verifier/internal/model"
	"repoatlas/plugins/verifier/internal/recipe"
	"repoatlas/shared/confine"
	"repoatlas/shared/pluginmain"
)

func main() {
	pluginmain.Run(pluginmain.Plugin{
		Name: capability.Verifier,
		Capabilities: []capability.Capability{
			{
				Grant:  capability.Recipe,
				Reads:  []capability.Resource{capability.Tree, capability.Toolchains},
				Writes: []capability.Resource{capability.Scratch, capability.Workspace},
				Runs:   []capability.Program{capability.RecipeCommand},
			},
			{Grant: capability.Model},
		},
		Register: func(server grpc.ServiceRegistrar, granted confine.Granted) {
			if granted.Capability.Grant == capability.Recipe {
				recipe.Register(server, granted)
			}
			model.Register(server, granted)
		},
	})
}
