package mcpserver

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"runtime/debug"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"repoatlas/shared/refusal"
	"repoatlas/supervisor/internal/gate"
	"repoatlas/supervisor/internal/progress"
)

// A tool's schema is inferred from In: a field without omitempty is required, and its jsonschema
// tag is its description.
type tool[In any] struct {
	name, title, description string
	readOnly, destructive    bool
	// refine adds what tags cannot say, such as enumerations and ranges.
	refine func(*jsonschema.Schema)
	// run returns a *gate.Pending unchanged. Any other error becomes a refusal.
	run func(context.Context, In) (reply, error)
	// refused gives the tool's own fields for a refusal that has no reply, bad arguments included.
	refused func(*refusal.Error) any
}

func addTool[In any](s *server, t tool[In]) {
	schema, decode := argumentsFor[In](t.refine)
	run := func(ctx context.Context, arguments json.RawMessage) (answer reply, err error) {
		defer func() {
			if cause := recover(); cause != nil {
				s.session.Logger.Error("panic", "tool", t.name, "cause", cause, "stack", string(debug.Stack()))
				err = fmt.Errorf("%s panicked: %v", t.name, cause)
			}
		}()
		in, err := decode(arguments)
		if err != nil {
			return reply{}, err
		}
		return t.run(ctx, in)
	}

	s.mcp.AddTool(&mcp.Tool{
		Name: t.name, Title: t.title, Description: t.description, InputSchema: schema,
		Annotations: &mcp.ToolAnnotations{
			ReadOnlyHint: t.readOnly, IdempotentHint: t.readOnly, DestructiveHint: &t.destructive, OpenWorldHint: new(false),
		},
	}, func(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		defer context.AfterFunc(s.life, cancel)()

		caller := s.caller(request)
		if caller.Answer != nil {
			defer s.session.Gate.Spend(caller.Answer.Token)
		}
		answer, err := run(withProgress(gate.WithCaller(ctx, caller), request), request.Params.Arguments)
		if pending, ok := errors.AsType[*gate.Pending](err); ok {
			return s.ask(pending), nil
		}
		if err != nil {
			answer = reply{refusal: refusal.From(err)}
			if t.refused != nil {
				answer.value = t.refused(answer.refusal)
			}
		}
		return answer.result()
	})
}

func withProgress(ctx context.Context, request *mcp.CallToolRequest) context.Context {
	token := request.Params.GetProgressToken()
	if token == nil {
		return ctx
	}
	// MCP wants a number that only grows, and a call has several phases, so the counts go in the message.
	reports := 0.0
	return progress.With(ctx, func(message string, done, total int) {
		reports++
		_ = request.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{
			ProgressToken: token, Progress: reports, Message: progress.Describe(message, done, total),
		})
	})
}
