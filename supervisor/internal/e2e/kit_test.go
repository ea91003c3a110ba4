// Package e2e drives the built binaries from outside, as people and MCP hosts do.
package e2e

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"repoatlas/contracts/capability"
	"repoatlas/shared/plugintest"
)

// A user has a home folder of their own and an installation.
type user struct {
	t       *testing.T
	program string
	home    string
	env     []string
}

// newUser builds the supervisor and the plugins that the test needs.
func newUser(t *testing.T, plugins ...capability.Plugin) *user {
	t.Helper()
	plugintest.Build(t, plugins...)
	bin := plugintest.BuildBinary(t, "repoatlas", "supervisor/cmd/repoatlas")
	home := plugintest.Folder(t, nil)
	return &user{t: t, program: filepath.Join(bin, "repoatlas"), home: home, env: []string{
		"HOME=" + home, "PATH=" + os.Getenv("PATH"), "REPOATLAS_LOG=" + os.Getenv("REPOATLAS_LOG"),
	}}
}

// configure writes the user's default configuration.
func (u *user) configure(yaml string) *user {
	plugintest.Write(u.t, u.home, map[string]string{".config/repoatlas/config.yaml": yaml})
	return u
}

func (u *user) command(args ...string) *exec.Cmd {
	command := exec.Command(u.program, args...)
	command.Env = u.env
	return command
}

type outcome struct {
	stdout, stderr string
	exit           int
}

func (u *user) run(args ...string) outcome {
	u.t.Helper()
	return finish(u.t, u.command(args...))
}

func finish(t *testing.T, command *exec.Cmd) outcome {
	t.Helper()
	var stdout, stderr strings.Builder
	command.Stdout, command.Stderr = &stdout, &stderr
	if err := command.Run(); err != nil && !errors.As(err, new(*exec.ExitError)) {
		t.Fatal(err)
	}
	return outcome{stdout.String(), stderr.String(), command.ProcessState.ExitCode()}
}

// The protocol revisions that a host may speak.
const (
	olderRevision     = "2025-06-18"
	statelessRevision = "2026-07-28"
)

// A host is an MCP client with a person behind it.
type host struct {
	t       *testing.T
	session *mcp.ClientSession
	server  *exec.Cmd

	mu      sync.Mutex
	approve func(question string) bool
	asked   []string
}

// serve starts `repoatlas serve` with args. Its person approves everything until told otherwise.
func (u *user) serve(revision string, args ...string) *host {
	u.t.Helper()
	h := &host{t: u.t, server: u.command(append([]string{"serve"}, args...)...), approve: func(string) bool { return true }}
	h.server.Stderr = os.Stderr
	client := mcp.NewClient(&mcp.Implementation{Name: "e2e", Version: "1"}, &mcp.ClientOptions{ElicitationHandler: h.elicit})
	session, err := client.Connect(u.t.Context(), &mcp.CommandTransport{Command: h.server}, &mcp.ClientSessionOptions{ProtocolVersion: revision})
	if err != nil {
		u.t.Fatal(err)
	}
	u.t.Cleanup(func() { _ = session.Close() })
	h.session = session
	return h
}

func (h *host) elicit(_ context.Context, request *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
	h.mu.Lock()
	h.asked = append(h.asked, request.Params.Message)
	approve := h.approve
	h.mu.Unlock()
	if !approve(request.Params.Message) {
		return &mcp.ElicitResult{Action: "decline"}, nil
	}
	return &mcp.ElicitResult{Action: "accept", Content: map[string]any{"approve": true}}, nil
}

func (h *host) answerWith(approve func(question string) bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.approve = approve
}

func (h *host) questions() []string {
	h.mu.Lock()
	defer h.mu.Unlock()
	return append([]string(nil), h.asked...)
}

type object = map[string]any

// A result is one tool reply.
type result struct {
	t      *testing.T
	fields object
	text   string
}

// call names a tool without its "repo_atlas_" prefix.
func (h *host) call(tool string, arguments object) result {
	h.t.Helper()
	reply, err := h.session.CallTool(h.t.Context(), &mcp.CallToolParams{Name: "repo_atlas_" + tool, Arguments: arguments})
	if err != nil {
		h.t.Fatalf("%s: %v", tool, err)
	}
	fields, _ := reply.StructuredContent.(object)
	if fields["ok"] == reply.IsError {
		h.t.Errorf("%s: ok and isError are both %v", tool, reply.IsError)
	}
	return result{h.t, fields, reply.Content[0].(*mcp.TextContent).Text}
}

// get follows a dotted path, and gives nil where it leads nowhere.
func (r result) get(path string) any {
	var value any = r.fields
	for name := range strings.SplitSeq(path, ".") {
		parent, _ := value.(object)
		value = parent[name]
	}
	return value
}

func (r result) str(path string) string {
	text, _ := r.get(path).(string)
	return text
}

// into decodes what stands at path.
func (r result) into(path string, target any) {
	r.t.Helper()
	encoded, _ := json.Marshal(r.get(path))
	if err := json.Unmarshal(encoded, target); err != nil {
		r.t.Fatalf("%s: %v", path, err)
	}
}

func (r result) mustSucceed() result {
	r.t.Helper()
	if r.get("ok") != true {
		r.t.Fatalf("refused: %s", r.text)
	}
	return r
}

func (r result) mustRefuse(code string) result {
	r.t.Helper()
	if r.get("ok") != false || r.str("code") != code || r.str("remedy") == "" {
		r.t.Fatalf("want the refusal %s with a remedy, got: %s", code, r.text)
	}
	return r
}
