package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

var scriptExtensions = []string{".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs"}

// parsedFiles returns the files that the product sends to its parser, so that the compiler sees the same.
func parsedFiles(ctx context.Context, repoatlas, dir string) (goFiles, scripts []string, err error) {
	var atlas struct {
		AST []struct{ RelativePath string }
	}
	if err := runForJSON(exec.CommandContext(ctx, repoatlas, "analyze", dir, "--format", "json"), &atlas); err != nil {
		return nil, nil, err
	}
	for _, file := range atlas.AST {
		if extension := path.Ext(file.RelativePath); extension == ".go" {
			goFiles = append(goFiles, file.RelativePath)
		} else if slices.Contains(scriptExtensions, extension) {
			scripts = append(scripts, file.RelativePath)
		}
	}
	return goFiles, scripts, nil
}

func runForJSON(command *exec.Cmd, result any) error {
	command.Stderr = os.Stderr
	output, err := command.Output()
	if err != nil {
		return fmt.Errorf("%s: %w", command, err)
	}
	return json.Unmarshal(output, result)
}

// A server is `repoatlas serve`, after its analysis.
type server struct{ *mcp.ClientSession }

func serve(ctx context.Context, repoatlas, dir string) (server, error) {
	transport := &mcp.CommandTransport{Command: exec.CommandContext(ctx, repoatlas, "serve", "-C", dir)}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "references", Version: "1"}, nil).Connect(ctx, transport, nil)
	if err != nil {
		return server{}, err
	}
	s := server{session}
	if err := s.call(ctx, "repo_atlas_analyze", map[string]any{"start": "direct"}, &struct{}{}); err != nil {
		return server{}, errors.Join(err, s.Close())
	}
	return s, nil
}

func (s server) call(ctx context.Context, tool string, arguments map[string]any, result any) error {
	reply, err := s.CallTool(ctx, &mcp.CallToolParams{Name: tool, Arguments: arguments})
	if err != nil {
		return err
	}
	encoded, err := json.Marshal(reply.StructuredContent)
	if err == nil && reply.IsError {
		err = fmt.Errorf("%s %v was refused: %s", tool, arguments, encoded)
	}
	return errors.Join(err, json.Unmarshal(encoded, result))
}

// references reads every page of what lookup knows about one declaration.
func (s server) references(ctx context.Context, f *function) (all []reference, err error) {
	for {
		var page struct {
			Result struct {
				TotalReferences int
				References      []reference
			}
		}
		arguments := map[string]any{"name": f.Name, "path": f.Path, "line": f.Line, "offset": len(all)}
		if err := s.call(ctx, "repo_atlas_lookup", arguments, &page); err != nil {
			return nil, err
		}
		if all = append(all, page.Result.References...); len(page.Result.References) == 0 || len(all) >= page.Result.TotalReferences {
			return all, nil
		}
	}
}
