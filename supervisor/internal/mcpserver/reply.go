package mcpserver

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"repoatlas/shared/refusal"
	"repoatlas/supervisor/internal/safetext"
)

// A reply is one tool result, before it is put in MCP's form.
type reply struct {
	// value encodes as a JSON object. ok is added to it, and for a refusal code, reason and remedy.
	value any
	// text is the compact rendering. It opens with the identifiers.
	text string
	// refusal is set when the call did not do what was asked.
	refusal *refusal.Error
	// next holds the arguments of the natural next call, if there is one.
	next map[string]any
}

func (r reply) result() (*mcp.CallToolResult, error) {
	fields := map[string]any{}
	if r.value != nil {
		encoded, err := json.Marshal(r.value)
		if err != nil {
			return nil, err
		}
		var own map[string]json.RawMessage
		if err := json.Unmarshal(encoded, &own); err != nil {
			return nil, err
		}
		for name, value := range own {
			fields[name] = value
		}
	}

	text := strings.TrimRight(r.text, "\n")
	fields["ok"] = r.refusal == nil
	if r.refusal != nil {
		fields["code"], fields["reason"], fields["remedy"] = r.refusal.Code, r.refusal.Reason, r.refusal.Remedy
		text += fmt.Sprintf("\nRefused (%s): %s\nRemedy: %s", r.refusal.Code, r.refusal.Reason, r.refusal.Remedy)
	}
	if r.next != nil {
		encoded, err := json.Marshal(r.next)
		if err != nil {
			return nil, err
		}
		fields["next"] = r.next
		text += "\nNext: " + string(encoded)
	}
	return &mcp.CallToolResult{
		IsError:           r.refusal != nil,
		StructuredContent: fields,
		Content:           []mcp.Content{&mcp.TextContent{Text: safetext.Block(strings.TrimLeft(text, "\n"))}},
	}, nil
}
