//go:build linux && cgo

package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// The reader distrusts the stamp of a file that was written a moment ago, as all of a fresh copy were.
const settleTime = 2500 * time.Millisecond

const editsPerRound = 3

// A liveResult has round-trip times as an MCP client sees them.
type liveResult struct {
	again   []time.Duration
	queries map[string][]time.Duration // by tool
}

func (l liveResult) allQueries() (all []time.Duration) {
	for _, times := range l.queries {
		all = append(all, times...)
	}
	return all
}

type arguments = map[string]any

type client struct{ session *mcp.ClientSession }

func (c client) call(ctx context.Context, tool string, args arguments) (*mcp.CallToolResult, time.Duration, error) {
	start := time.Now()
	reply, err := c.session.CallTool(ctx, &mcp.CallToolParams{Name: "repo_atlas_" + tool, Arguments: args})
	took := time.Since(start)
	if err == nil && reply.IsError {
		said, _ := json.Marshal(reply.Content)
		err = fmt.Errorf("%s %v was refused: %s", tool, args, said)
	}
	return reply, took, err
}

// inLiveServer serves dir for as long as use takes, after a first analysis.
func (b *bench) inLiveServer(ctx context.Context, dir string, use func(client) error) (err error) {
	session, err := mcp.NewClient(&mcp.Implementation{Name: "bench", Version: "1"}, nil).
		Connect(ctx, &mcp.CommandTransport{Command: b.command(ctx, dir, "serve")}, nil)
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, session.Close(), reapOrphans()) }()
	c := client{session}
	if _, _, err := c.call(ctx, "analyze", arguments{"start": "direct"}); err != nil {
		return err
	}
	return use(c)
}

// timeEdits edits the source of median size.
func (l *liveResult) timeEdits(ctx context.Context, c client, dir string, sources []source) error {
	bySize := slices.SortedStableFunc(slices.Values(sources), func(a, b source) int { return len(a.text) - len(b.text) })
	for range editsPerRound {
		took, err := c.editAndAnalyze(ctx, dir, bySize[len(bySize)/2], len(l.again))
		if err != nil {
			return err
		}
		l.again = append(l.again, took)
	}
	return nil
}

// editAndAnalyze adds a declaration, and fails unless the server noticed just that.
func (c client) editAndAnalyze(ctx context.Context, dir string, edited source, round int) (time.Duration, error) {
	text := fmt.Appendf(append(slices.Clone(edited.text), '\n'), edited.language.declaration, round)
	if err := os.WriteFile(filepath.Join(dir, edited.path), text, 0o644); err != nil {
		return 0, err
	}
	reply, took, err := c.call(ctx, "analyze", arguments{"start": "direct"})
	if err != nil {
		return 0, err
	}
	var answer struct {
		Report struct {
			IncrementalSummary struct{ Invalidated []string }
		}
	}
	encoded, err := json.Marshal(reply.StructuredContent)
	if err = errors.Join(err, json.Unmarshal(encoded, &answer)); err != nil {
		return 0, err
	}
	if noticed := answer.Report.IncrementalSummary.Invalidated; !slices.Equal(noticed, []string{edited.path}) {
		return 0, fmt.Errorf("after an edit of %s, the analysis invalidated %q", edited.path, noticed)
	}
	return took, nil
}

// mixedQueries asks the same questions in every run. The first, which may build an index, counts too.
func (c client) mixedQueries(ctx context.Context, listed listing, count int) (map[string][]time.Duration, error) {
	random := rand.New(rand.NewPCG(1, 1))
	file := func() string { return listed.parsed[random.IntN(len(listed.parsed))] }
	name := func() string {
		if len(listed.declared) == 0 {
			return filepath.Base(file())
		}
		return listed.declared[random.IntN(len(listed.declared))]
	}
	kinds := []func() (string, arguments){
		func() (string, arguments) { return "search", arguments{"query": name()} },
		func() (string, arguments) { return "lookup", arguments{"name": name()} },
		func() (string, arguments) { return "impact", arguments{"targets": []string{file()}} },
		func() (string, arguments) { return "map", arguments{} },
		func() (string, arguments) { return "search", arguments{"query": name() + " " + filepath.Base(file())} },
		func() (string, arguments) { return "lookup", arguments{"path": file()} },
		func() (string, arguments) { return "impact", arguments{"targets": []string{file(), file(), file()}} },
		func() (string, arguments) { return "map", arguments{"focus": []string{file()}} },
	}
	times := map[string][]time.Duration{}
	for i := range count {
		tool, args := kinds[i%len(kinds)]()
		_, took, err := c.call(ctx, tool, args)
		if err != nil {
			return nil, err
		}
		times[tool] = append(times[tool], took)
	}
	return times, nil
}
