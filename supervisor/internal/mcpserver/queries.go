package mcpserver

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/google/jsonschema-go/jsonschema"

	"repoatlas/shared/refusal"
	"repoatlas/supervisor/internal/query"
	"repoatlas/supervisor/internal/snapshot"
)

const (
	maxSearchHits    = 50
	maxImpactTargets = 50
	maxImpactPage    = 100
	maxLookupPage    = 1000
	maxMapFocus      = 50
	// Longer arguments are not repeated in next: the result's nextOffset says enough.
	maxNextBytes = 4000
)

func (s *server) addQueryTools() {
	addQueryTool(s, query.Search, tool[query.SearchRequest]{
		name: "repo_atlas_search", title: "Search the repository",
		description: "Find where something is: a name, a few words, a literal text or a path. Searches the whole text of every file " +
			"in the latest analysis, in any case and across camelCase and snake_case. Definitions come before mentions, and source before tests.",
		refine: func(schema *jsonschema.Schema) {
			schema.Properties["query"].MaxLength = new(query.MaxQueryCharacters)
			paged(schema, maxSearchHits)
		},
	})
	addQueryTool(s, query.Impact, tool[query.ImpactRequest]{
		name: "repo_atlas_impact", title: "See what a change can break",
		description: "Before or after changing files, get the tests to run and every file that depends on them, the nearest first, each with " +
			"its chain of evidence. Also says what could hide a dependant. An empty list is no proof that a change is safe.",
		refine: func(schema *jsonschema.Schema) {
			schema.Properties["targets"].MinItems, schema.Properties["targets"].MaxItems = new(1), new(maxImpactTargets)
			schema.Properties["maxDepth"].Minimum = new(1.0)
			paged(schema, maxImpactPage)
		},
	})
	addQueryTool(s, query.Lookup, tool[query.LookupRequest]{
		name: "repo_atlas_lookup", title: "Look up a name, a path or evidence",
		description: "With name (or Type.method): its definitions with their source, and every reference, followed through imports and " +
			"aliases; those matched by name alone are marked inferred and come last. With path: a file's outline, imports and importers, " +
			"or a folder's entries; add line to read the text. With evidenceId: that place in context.",
		refine: func(schema *jsonschema.Schema) {
			schema.Properties["line"].Minimum = new(1.0)
			paged(schema, maxLookupPage)
		},
	})
	addQueryTool(s, query.Map, tool[query.MapRequest]{
		name: "repo_atlas_map", title: "Map the repository",
		description: "Get an overview within a token budget: the most central source files with their main signatures, ranked by " +
			"imports and references. Give focus to see the neighbourhood of the files or names that you are working on.",
		refine: func(schema *jsonschema.Schema) {
			between(schema.Properties["tokens"], 1, query.MaxMapTokens)
			schema.Properties["focus"].MaxItems = new(maxMapFocus)
		},
	})
}

func paged(schema *jsonschema.Schema, most float64) {
	between(schema.Properties["limit"], 1, most)
	schema.Properties["offset"].Minimum = new(0.0)
}

func addQueryTool[In query.Request, Out query.Answer](s *server, ask func(*snapshot.Snapshot, In) (Out, error), t tool[In]) {
	t.readOnly = true
	t.refused = func(refused *refusal.Error) any {
		return map[string]any{"policy": query.Policy, "blocked": map[string]string{"reason": refused.Reason}}
	}
	t.run = func(_ context.Context, request In) (reply, error) {
		if err := request.Check(); err != nil {
			return reply{}, err
		}
		latest, err := s.session.Analysis.Latest()
		if err != nil {
			return reply{}, err
		}
		answer, err := ask(latest, request)
		if err != nil {
			return reply{}, err
		}
		return queryReply(answer, request), nil
	}
	addTool(s, t)
}

func queryReply(answer query.Answer, request any) reply {
	var next map[string]any
	encoded, _ := json.Marshal(request)
	reserved := query.WireSize(string(encoded)) // the text holds it too, escaped twice
	if reserved > maxNextBytes || json.Unmarshal(encoded, &next) != nil {
		next, reserved = nil, 0
	}
	query.Fit(answer, reserved)
	summary := answer.Summary()
	if next != nil && summary.NextOffset > 0 {
		next["offset"] = summary.NextOffset
	} else {
		next = nil
	}
	return reply{
		value: query.Wrap(answer), next: next,
		text: fmt.Sprintf("%s, as last analysed. %s\n%s", summary.SessionID, summary.Notice, answer.Text()),
	}
}
