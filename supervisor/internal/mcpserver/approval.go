package mcpserver

import (
	"encoding/json"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"repoatlas/supervisor/internal/gate"
	"repoatlas/supervisor/internal/safetext"
)

const (
	approvalRequestID = "approval"
	approveField      = "approve"
)

// caller tells the gate what this host can do, and what the person answered. The SDK verifies
// neither the answer nor the state: the gate does.
func (s *server) caller(request *mcp.CallToolRequest) gate.Caller {
	if s.options.Harness {
		return s.harnessCaller(request.Params)
	}
	caller := gate.Caller{Goal: s.options.Goal, Call: canonicalCall(request.Params)}
	if capabilities := request.ClientCapabilities(); capabilities != nil && capabilities.Elicitation != nil {
		caller.CanAsk = capabilities.Elicitation.Form != nil || capabilities.Elicitation.URL == nil
	}
	if token := request.Params.RequestState; token != "" {
		answer, _ := request.Params.InputResponses[approvalRequestID].(*mcp.ElicitResult)
		approved := answer != nil && answer.Action == "accept" && answer.Content[approveField] == true
		caller.Answer = &gate.Answer{Token: token, Approved: approved}
	}
	return caller
}

// canonicalCall does not depend on the order or spacing in which a host repeats the arguments.
func canonicalCall(params *mcp.CallToolParamsRaw) string {
	var arguments any
	_ = json.Unmarshal(params.Arguments, &arguments)
	encoded, _ := json.Marshal(arguments)
	return params.Name + string(encoded)
}

// ask returns the question. For a host on an older revision the SDK elicits, and calls again itself.
func (s *server) ask(pending *gate.Pending) *mcp.CallToolResult {
	if s.options.Harness {
		return harnessQuestion(pending)
	}
	return &mcp.CallToolResult{
		RequestState: pending.Token,
		InputRequests: mcp.InputRequestMap{approvalRequestID: &mcp.ElicitParams{
			Mode:    "form",
			Message: safetext.Block(pending.Question),
			RequestedSchema: &jsonschema.Schema{
				Type:       "object",
				Required:   []string{approveField},
				Properties: map[string]*jsonschema.Schema{approveField: {Type: "boolean", Title: "Allow this once"}},
			},
		}},
	}
}
