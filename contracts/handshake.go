// Package contracts holds what the supervisor and its plugins agree on: the handshake, the
// capability vocabulary and, under gen, the versioned protocols. It imports nothing else of ours.
package contracts

import (
	"context"

	"github.com/hashicorp/go-plugin"
	"google.golang.org/grpc"
)

// ProtocolVersion changes only when a released contract breaks.
const ProtocolVersion = 1

// MaxMessageBytes bounds one gRPC message in either direction.
const MaxMessageBytes = 128 << 20

// WindowBytes is how much of a stream may be in flight. A fixed window bounds memory.
const WindowBytes = 1 << 20

// BufferBytes is how much is read from or written to a plugin's socket at once.
const BufferBytes = 256 << 10

// Handshake is the same for every plugin. The cookie tells a plugin that a supervisor started it;
// it is no secret and grants nothing.
var Handshake = plugin.HandshakeConfig{
	ProtocolVersion:  ProtocolVersion,
	MagicCookieKey:   "REPOATLAS_PLUGIN",
	MagicCookieValue: "repoatlas",
}

// PluginSet is the go-plugin set for both sides. A plugin passes the function that registers its
// services; the supervisor passes nil and builds typed clients on the connection.
func PluginSet(register func(grpc.ServiceRegistrar)) plugin.PluginSet {
	return plugin.PluginSet{"repoatlas": &services{register: register}}
}

type services struct {
	plugin.NetRPCUnsupportedPlugin
	register func(grpc.ServiceRegistrar)
}

func (s *services) GRPCServer(_ *plugin.GRPCBroker, server *grpc.Server) error {
	s.register(server)
	return nil
}

func (*services) GRPCClient(_ context.Context, _ *plugin.GRPCBroker, conn *grpc.ClientConn) (any, error) {
	return conn, nil
}
