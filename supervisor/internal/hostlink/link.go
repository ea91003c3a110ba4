// Package hostlink lets the supervisor ask the Harness bundle for the host's services, with private
// JSON-RPC requests on the MCP stream. The MCP SDK has no way for a server to send those.
package hostlink

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"repoatlas/supervisor/internal/ident"
)

// A Link is an MCP transport that also carries our own requests. The zero value is not connected.
type Link struct {
	mu         sync.Mutex
	connection mcp.Connection
	awaited    map[jsonrpc.ID]chan *jsonrpc.Response
}

// Over returns a transport that passes everything but the replies to Call through to the SDK.
func (l *Link) Over(inner mcp.Transport) mcp.Transport { return transport{inner, l} }

type transport struct {
	inner mcp.Transport
	link  *Link
}

func (t transport) Connect(ctx context.Context) (mcp.Connection, error) {
	inner, err := t.inner.Connect(ctx)
	if err != nil {
		return nil, err
	}
	t.link.mu.Lock()
	defer t.link.mu.Unlock()
	t.link.connection, t.link.awaited = inner, map[jsonrpc.ID]chan *jsonrpc.Response{}
	return connection{inner, t.link}, nil
}

type connection struct {
	mcp.Connection
	link *Link
}

func (c connection) Read(ctx context.Context) (jsonrpc.Message, error) {
	for {
		message, err := c.Connection.Read(ctx)
		response, ok := message.(*jsonrpc.Response)
		if !ok {
			return message, err
		}
		waiting := c.link.withdraw(response.ID)
		if waiting == nil {
			return message, err // the SDK drops a late reply, as it knows no such request
		}
		waiting <- response
	}
}

func (l *Link) withdraw(id jsonrpc.ID) chan *jsonrpc.Response {
	l.mu.Lock()
	defer l.mu.Unlock()
	waiting := l.awaited[id]
	delete(l.awaited, id)
	return waiting
}

// Call sends one request and decodes its result. It returns as soon as ctx ends, answered or not.
func (l *Link) Call(ctx context.Context, method string, params, result any) error {
	encoded, err := json.Marshal(params)
	if err != nil {
		return err
	}
	id, err := jsonrpc.MakeID(ident.New("repoatlas"))
	if err != nil {
		return err
	}
	waiting := make(chan *jsonrpc.Response, 1)
	l.mu.Lock()
	stream := l.connection
	if stream != nil {
		l.awaited[id] = waiting
	}
	l.mu.Unlock()
	if stream == nil {
		return errors.New("only DeepSeek Harness offers it, through the RepoAtlas bundle")
	}
	defer l.withdraw(id)

	if err := stream.Write(ctx, &jsonrpc.Request{ID: id, Method: method, Params: encoded}); err != nil {
		return err
	}
	select {
	case response := <-waiting:
		if response.Error != nil {
			return response.Error
		}
		if err := json.Unmarshal(response.Result, result); err != nil {
			return fmt.Errorf("its answer is malformed: %w", err)
		}
		return nil
	case <-ctx.Done():
		cancelled, _ := json.Marshal(mcp.CancelledParams{RequestID: id.Raw()})
		_ = stream.Write(context.WithoutCancel(ctx), &jsonrpc.Request{Method: "notifications/cancelled", Params: cancelled})
		return ctx.Err()
	}
}
