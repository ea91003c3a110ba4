package mcpserver

import (
	"context"
	"strings"
	"testing"

	"github.com/hashicorp/go-hclog"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"repoatlas/supervisor/internal/config"
	"repoatlas/supervisor/internal/session"
)

type divideArguments struct {
	Divisor int `json:"divisor"`
}

func TestBadCallEndsOnlyItself(t *testing.T) {
	opened, err := session.Open(session.Options{Dir: t.TempDir(), Config: config.Default(), Logger: hclog.NewNullLogger()})
	if err != nil {
		t.Fatal(err)
	}
	defer opened.Close()
	s := &server{session: opened, life: t.Context(), mcp: mcp.NewServer(&mcp.Implementation{Name: "test"}, nil)}
	addTool(s, tool[divideArguments]{name: "divide", run: func(_ context.Context, in divideArguments) (reply, error) {
		return reply{value: map[string]int{"quotient": 12 / in.Divisor}, text: "done\x1b"}, nil
	}})
	ours, theirs := mcp.NewInMemoryTransports()
	if _, err := s.mcp.Connect(t.Context(), ours, nil); err != nil {
		t.Fatal(err)
	}
	client, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), theirs, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer client.Close()

	for _, c := range []struct {
		arguments map[string]any
		code      any
		says      string
	}{
		{map[string]any{"divisor": 0}, "internal-error", "panicked"},
		{map[string]any{"divisr": 1}, "invalid-arguments", `the nearest is "divisor"`},
		{map[string]any{"divisor": "two"}, "invalid-arguments", "divisor"},
		{nil, "invalid-arguments", "divisor"},
		{map[string]any{"divisor": 4}, nil, `done\u001b`},
	} {
		result, err := client.CallTool(t.Context(), &mcp.CallToolParams{Name: "divide", Arguments: c.arguments})
		if err != nil {
			t.Fatal(err)
		}
		fields, text := result.StructuredContent.(map[string]any), result.Content[0].(*mcp.TextContent).Text
		if fields["code"] != c.code || fields["ok"] == result.IsError || result.IsError != (c.code != nil) || !strings.Contains(text, c.says) {
			t.Errorf("%v gave %v, %q", c.arguments, fields, text)
		}
	}
}
