//go:build !linux

package recipe

import (
	"google.golang.org/grpc"

	"repoatlas/shared/confine"
)

// Register adds nothing on a platform that has no sandbox.
func Register(grpc.ServiceRegistrar, confine.Granted) {}
