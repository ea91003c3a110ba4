package launch

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"unicode"

	"github.com/hashicorp/go-plugin"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"repoatlas/contracts/capability"
	"repoatlas/contracts/gen/pluginv1"
	"repoatlas/shared/refusal"
)

// CodeCrashed is the refusal code for a plugin that ended during a call.
const CodeCrashed = "plugin-crashed"

const maxPluginTextBytes = 4096

// A Process is a running plugin. Build typed clients on Conn.
type Process struct {
	Conn        *grpc.ClientConn
	Version     string
	Declared    capability.Capability
	LandlockABI int

	plugin   capability.Plugin
	child    *child
	client   *plugin.Client
	stopOnce sync.Once
}

// Pid is the process id, which is also that of its process group.
func (p *Process) Pid() int { return p.child.pid() }

// Exited is closed once the plugin has ended and been reaped, and its group has been killed.
func (p *Process) Exited() <-chan struct{} { return p.child.exited }

// Stop kills the plugin and all that it started, and returns once it has been reaped.
func (p *Process) Stop() {
	p.stopOnce.Do(func() {
		p.child.kill()
		p.client.Kill()
		p.child.closePipes()
	})
}

// Explain turns the error of a call into the plugin's own refusal, a context error, or a refusal
// that says that the plugin failed. It passes nil and errors that are not gRPC's through.
func (p *Process) Explain(err error) error {
	failure, ok := status.FromError(err)
	if err == nil || !ok {
		return err
	}
	for _, detail := range failure.Details() {
		if refused, ok := detail.(*pluginv1.Refusal); ok {
			return &refusal.Error{
				Code:   bounded(refused.GetCode()),
				Reason: bounded(refused.GetReason()),
				Remedy: bounded(refused.GetRemedy()),
				Exit:   min(max(refusal.Exit(refused.GetExit()), refusal.ExitNegative), refusal.ExitUnavailable),
			}
		}
	}
	code := failure.Code()
	select {
	case <-p.child.exited:
		code = codes.Unavailable // a call on a closed connection reads as cancelled
	default:
	}
	switch code {
	case codes.Canceled:
		return context.Canceled
	case codes.DeadlineExceeded:
		return context.DeadlineExceeded
	case codes.Unavailable:
		p.Stop() // its socket is gone, so it is of no further use even if it lives
		return refusal.Unavailable(CodeCrashed, fmt.Sprintf("the %s plugin ended during the call", p.plugin),
			"call again: it is started afresh when next needed")
	default:
		return refusal.Blocked("plugin-failed", fmt.Sprintf("the %s plugin failed: %s", p.plugin, bounded(failure.Message())),
			"try again; if it persists, run with REPOATLAS_LOG=debug and report the output")
	}
}

// Crashed reports whether err, as returned by Explain, means that the plugin ended during a call.
func Crashed(err error) bool {
	refused, ok := errors.AsType[*refusal.Error](err)
	return ok && refused.Code == CodeCrashed
}

// bounded makes a plugin's words safe to show.
func bounded(text string) string {
	if len(text) > maxPluginTextBytes {
		text = text[:maxPluginTextBytes] + "…"
	}
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return unicode.ReplacementChar
		}
		return r
	}, strings.TrimSpace(text))
}
