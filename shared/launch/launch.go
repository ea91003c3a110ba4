// Package launch starts one plugin under one grant, and refuses it unless everything is in order.
// It owns spawning, environment, admission and reaping, for the supervisor and for tests alike.
package launch

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/go-plugin"
	"github.com/hashicorp/go-plugin/runner"
	"google.golang.org/grpc"

	"repoatlas/contracts"
	"repoatlas/contracts/capability"
	"repoatlas/contracts/gen/pluginv1"
	"repoatlas/shared/confine"
	"repoatlas/shared/gitlocate"
	"repoatlas/shared/refusal"
	"repoatlas/shared/toolchain"
)

const (
	startTimeout = time.Minute
	// A socket's path holds 107 bytes, of which go-plugin's own names take up to 38.
	maxSocketParentBytes = 68

	reinstall = "reinstall RepoAtlas (`make install`, or `make build` in a clone) so that its binaries stand together"
)

// A Spec names the plugin to start.
type Spec struct {
	BinDir string
	Plugin capability.Plugin
	Grant  capability.Grant
	Place  confine.Place
	Logger hclog.Logger // optional
}

// Start returns a plugin that is fully confined and declares nothing beyond its ceiling.
// ctx bounds the start only. Unless ctx ends, the error is a *refusal.Error.
func Start(ctx context.Context, spec Spec) (*Process, error) {
	if err := confine.Supported(); err != nil {
		return nil, err
	}
	for _, name := range []string{confine.Binary, spec.Plugin.Binary()} {
		if _, err := os.Stat(filepath.Join(spec.BinDir, name)); err != nil {
			return nil, refusal.Unavailable("plugin-missing", fmt.Sprintf("%s is missing from %s", name, spec.BinDir), reinstall)
		}
	}
	ceiling, ok := capability.Find(capability.Ceilings(spec.Plugin), spec.Grant)
	if !ok {
		return nil, refusal.From(fmt.Errorf("the %s plugin has no %s grant", spec.Plugin, spec.Grant))
	}
	process, err := start(ctx, spec, ceiling)
	if err != nil || len(ceiling.Beyond(process.Declared)) == 0 {
		return process, err
	}
	// It asks for less than it might, and has been given no work yet: start it again with just that.
	process.Stop()
	return start(ctx, spec, process.Declared)
}

func start(ctx context.Context, spec Spec, granted capability.Capability) (*Process, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	child := newChild(filepath.Join(spec.BinDir, confine.Binary), confine.Request{
		Place:      spec.Place,
		Capability: granted,
		Program:    filepath.Join(spec.BinDir, spec.Plugin.Binary()),
		Operator:   gitlocate.CurrentOperator(),
	})
	if child.sandboxed() {
		child.request.Toolchains = toolchain.Environment()
	}
	process := &Process{plugin: spec.Plugin, child: child, client: newClient(child, spec.Logger)}

	starting, cancel := context.WithTimeout(context.WithoutCancel(ctx), startTimeout)
	defer cancel()
	keep := context.AfterFunc(ctx, child.kill)
	description, err := process.connect(starting)
	switch {
	case !keep():
		err = ctx.Err()
	case err != nil:
		err = process.startFailure(err)
	default:
		err = process.admit(spec.Grant, description)
	}
	if err != nil {
		process.Stop()
		return nil, err
	}
	return process, nil
}

func newClient(child *child, logger hclog.Logger) *plugin.Client {
	if logger == nil {
		logger = hclog.NewNullLogger()
	}
	socketParent := os.TempDir()
	if len(socketParent) > maxSocketParentBytes || !filepath.IsAbs(socketParent) {
		socketParent = "/tmp"
	}
	return plugin.NewClient(&plugin.ClientConfig{
		HandshakeConfig:  contracts.Handshake,
		Plugins:          contracts.PluginSet(nil),
		AllowedProtocols: []plugin.Protocol{plugin.ProtocolGRPC},
		SkipHostEnv:      true,
		StartTimeout:     startTimeout,
		Logger:           logger,
		UnixSocketConfig: &plugin.UnixSocketConfig{TempDir: socketParent},
		RunnerFunc: func(_ hclog.Logger, template *exec.Cmd, socketDir string) (runner.Runner, error) {
			child.request.SocketDir = socketDir
			for _, entry := range template.Env {
				child.request.Env = append(child.request.Env, strings.Replace(entry, socketDir, child.socketDir(), 1))
			}
			return child, nil
		},
		GRPCDialOptions: []grpc.DialOption{
			grpc.WithIdleTimeout(0), // the socket is gone, so a dropped connection could not be made again
			grpc.WithStaticStreamWindowSize(contracts.WindowBytes),
			grpc.WithStaticConnWindowSize(contracts.WindowBytes),
			grpc.WithReadBufferSize(contracts.BufferBytes),
			grpc.WithWriteBufferSize(contracts.BufferBytes),
			grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(contracts.MaxMessageBytes)),
		},
	})
}

func (p *Process) connect(ctx context.Context) (*pluginv1.DescribeResponse, error) {
	// Once connected, removing the folder leaves nobody a way in and the plugin nowhere to write.
	defer func() { _ = os.RemoveAll(p.child.request.SocketDir) }()

	protocol, err := p.client.Client()
	if err != nil {
		return nil, err
	}
	connection, ok := protocol.(*plugin.GRPCClient)
	if !ok {
		return nil, errors.New("it does not speak gRPC")
	}
	p.Conn = connection.Conn
	return pluginv1.NewPluginServiceClient(p.Conn).Describe(ctx, &pluginv1.DescribeRequest{})
}

func (p *Process) startFailure(err error) error {
	if refused, ok := errors.AsType[*refusal.Error](err); ok {
		return refused
	}
	return refusal.Unavailable("plugin-broken",
		fmt.Sprintf("the %s plugin did not start: %s", p.plugin, bounded(err.Error())), reinstall)
}
