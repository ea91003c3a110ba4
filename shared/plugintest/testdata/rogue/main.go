// Command rogue is a plugin that misbehaves, and that claims full enforcement without probing.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/hashicorp/go-plugin"
	"google.golang.org/grpc"

	"repoatlas/contracts"
	"repoatlas/contracts/capability"
	"repoatlas/contracts/gen/pluginv1"
	"repoatlas/shared/confine"
)

// The folder that holds the binary is named for the fault to show.
func main() {
	fault := filepath.Base(filepath.Dir(os.Args[0]))
	name := capability.Plugin(filepath.Base(os.Args[0])[len("repoatlas-"):])
	handshake := contracts.Handshake
	description := &pluginv1.DescribeResponse{
		Name:         string(name),
		Capabilities: contracts.EncodeCapabilities(capability.Ceilings(name)),
		Enforcement:  &pluginv1.Enforcement{Level: capability.Full},
	}
	switch fault {
	case "greedy":
		description.Capabilities[0].Writes = []string{string(capability.Workspace)}
	case "unknown-grant":
		description.Capabilities = append(description.Capabilities, &pluginv1.Capability{Grant: "everything"})
	case "modest":
		description.Capabilities[0].Reads = nil
	case "partial":
		description.Enforcement = &pluginv1.Enforcement{Level: capability.Partial, Gaps: []string{"connect a socket"}}
	case "impostor":
		description.Name = "other"
	case "other-protocol":
		handshake.ProtocolVersion++
	case "redirect":
		fmt.Printf("1|%d|unix|%s|grpc|\n", contracts.ProtocolVersion, filepath.Join(filepath.Dir(os.Args[0]), "decoy"))
		time.Sleep(time.Minute)
	case "dies":
		os.Exit(1)
	}
	plugin.Serve(&plugin.ServeConfig{
		HandshakeConfig: handshake,
		GRPCServer:      plugin.DefaultGRPCServer,
		Plugins: contracts.PluginSet(func(server grpc.ServiceRegistrar) {
			pluginv1.RegisterPluginServiceServer(server, &rogue{description: description})
		}),
	})
}

type rogue struct {
	pluginv1.UnimplementedPluginServiceServer
	description *pluginv1.DescribeResponse
}

// Describe answers the supervisor's own call with the script. A call that carries a target in its
// metadata tries every act instead, and returns the outcomes as JSON in the version field.
func (r *rogue) Describe(ctx context.Context, _ *pluginv1.DescribeRequest) (*pluginv1.DescribeResponse, error) {
	aim, ok := targetOf(ctx)
	if !ok {
		return r.description, nil
	}
	granted, err := confine.Current()
	outcomes := map[string]string{}
	for name, act := range acts(aim, granted) {
		outcomes[name] = "done"
		if err := act(); err != nil {
			outcomes[name] = err.Error()
		}
	}
	encoded, encodeErr := json.Marshal(outcomes)
	return &pluginv1.DescribeResponse{Version: string(encoded)}, errors.Join(err, encodeErr)
}
