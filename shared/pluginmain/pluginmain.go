// Package pluginmain is every plugin's main loop: handshake, self-description and error transport.
package pluginmain

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime/debug"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/go-plugin"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"repoatlas/contracts"
	"repoatlas/contracts/capability"
	"repoatlas/contracts/gen/pluginv1"
	"repoatlas/contracts/version"
	"repoatlas/shared/confine"
	"repoatlas/shared/refusal"
)

// A Plugin describes one binary.
type Plugin struct {
	Name capability.Plugin
	// Capabilities has one entry for each grant under which the plugin can run.
	Capabilities []capability.Capability
	// Register adds the plugin's services. It is not called unless enforcement is full.
	// A handler may return a *refusal.Error; launch.Process.Explain gives it back on the other side.
	Register func(server grpc.ServiceRegistrar, granted confine.Granted)
}

// Supervised reports whether a supervisor started this process.
func Supervised() bool {
	return os.Getenv(contracts.Handshake.MagicCookieKey) == contracts.Handshake.MagicCookieValue
}

// Run serves until the supervisor ends the process.
func Run(p Plugin) {
	if len(os.Args) == 2 && os.Args[1] == "--version" {
		fmt.Println(p.Name.Binary(), version.Number)
		return
	}
	if !Supervised() {
		fmt.Fprintln(os.Stderr, p.Name.Binary(), "is a plugin that repoatlas starts; run `repoatlas --help`")
		os.Exit(int(refusal.ExitBadInput))
	}

	granted, err := confine.Current()
	report := confine.Report{Level: capability.Unenforced, Gaps: []string{fmt.Sprint(err)}}
	if err == nil {
		report = confine.Probe(granted)
	}
	self := describer{description: &pluginv1.DescribeResponse{
		Name:         string(p.Name),
		Version:      version.Number,
		Capabilities: contracts.EncodeCapabilities(p.Capabilities),
		Enforcement:  &pluginv1.Enforcement{Level: report.Level, Gaps: report.Gaps, LandlockAbi: uint32(granted.LandlockABI)},
	}}

	logger := hclog.New(&hclog.LoggerOptions{Level: hclog.Warn, Output: os.Stderr, JSONFormat: true})
	plugin.Serve(&plugin.ServeConfig{
		HandshakeConfig: contracts.Handshake,
		Logger:          logger,
		GRPCServer:      newServer(logger),
		Plugins: contracts.PluginSet(func(server grpc.ServiceRegistrar) {
			pluginv1.RegisterPluginServiceServer(server, self)
			if report.Level == capability.Full {
				p.Register(server, granted)
			}
		}),
	})
}

type describer struct {
	pluginv1.UnimplementedPluginServiceServer
	description *pluginv1.DescribeResponse
}

func (d describer) Describe(context.Context, *pluginv1.DescribeRequest) (*pluginv1.DescribeResponse, error) {
	return d.description, nil
}

func newServer(logger hclog.Logger) func([]grpc.ServerOption) *grpc.Server {
	unary := func(ctx context.Context, request any, _ *grpc.UnaryServerInfo, handle grpc.UnaryHandler) (reply any, err error) {
		defer settle(logger, &err)
		return handle(ctx, request)
	}
	stream := func(service any, stream grpc.ServerStream, _ *grpc.StreamServerInfo, handle grpc.StreamHandler) (err error) {
		defer settle(logger, &err)
		return handle(service, stream)
	}
	return func(options []grpc.ServerOption) *grpc.Server {
		return grpc.NewServer(append(options,
			grpc.MaxRecvMsgSize(contracts.MaxMessageBytes),
			grpc.StaticStreamWindowSize(contracts.WindowBytes),
			grpc.StaticConnWindowSize(contracts.WindowBytes),
			grpc.ReadBufferSize(contracts.BufferBytes),
			grpc.WriteBufferSize(contracts.BufferBytes),
			grpc.UnaryInterceptor(unary),
			grpc.StreamInterceptor(stream))...)
	}
}

// settle turns a panic or a refusal into a gRPC status.
func settle(logger hclog.Logger, err *error) {
	if cause := recover(); cause != nil {
		logger.Error("panic", "cause", cause, "stack", string(debug.Stack()))
		*err = status.Error(codes.Internal, "the call panicked")
	}
	refused, ok := errors.AsType[*refusal.Error](*err)
	if !ok {
		return
	}
	detailed, detailErr := status.New(codes.FailedPrecondition, refused.Code).WithDetails(&pluginv1.Refusal{
		Code: refused.Code, Reason: validText(refused.Reason), Remedy: validText(refused.Remedy), Exit: uint32(refused.Exit),
	})
	if detailErr == nil {
		*err = detailed.Err()
	}
}

// validText lets a reason quote a file name that is not UTF-8, which protobuf would refuse.
func validText(text string) string { return string([]rune(text)) }
