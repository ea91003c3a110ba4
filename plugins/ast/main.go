// Command repoatlas-ast parses text and resolves imports, with no file access.
package main

import (
	"runtime"

	"google.golang.org/grpc"

	"repoatlas/contracts/capability"
	"repoatlas/contracts/gen/astv1"
	"repoatlas/plugins/ast/internal/languages"
	"repoatlas/plugins/ast/internal/service"
	"repoatlas/plugins/ast/internal/survey"
	"repoatlas/shared/confine"
	"repoatlas/shared/pluginmain"
)

// heapHeadroom spaces out collections while the heap is small, and adds no more than itself to a
// large one, as a higher GC percentage would. The bytes are never touched.
const heapHeadroom = 16 << 20

func main() {
	defer runtime.KeepAlive(make([]byte, heapHeadroom))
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
