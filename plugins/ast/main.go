// Command repoatlas-ast parses text and resolves imports, with no file access.
package main

import (
	"google.golang.org/grpc"

	"repoatlas/contracts/capability"
	"repoatlas/contracts/gen/astv1"
	"repoatlas/plugins/ast/internal/languages"
	"repoatlas/plugins/ast/internal/service"
	"repoatlas/plugins/ast/internal/survey"
	"repoatlas/shared/confine"
	"repoatlas/shared/pluginmain"
)

func main() {
	pluginmain.Run(pluginmain.Plugin{
		Name: capability.AST,
		Capabilities: []capability.Capability{
			{Grant: capability.None},
		},
		Register: func(server grpc.ServiceRegistrar, _ confine.Granted) {
			astv1.RegisterAstServiceServer(server, service.New(languages.All...))
			survey.Register(server)
		},
	})
}
