package mcpserver

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"repoatlas/supervisor/internal/atlas"
	"repoatlas/supervisor/internal/render"
	"repoatlas/supervisor/internal/snapshot"
)

const (
	startClarify = "clarify"
	startConfirm = "confirm"
	startDirect  = "direct"

	goalEchoBytes = 1500
)

// An analysisGoal describes an analysis. It is not the Goal of the gate, and allows nothing.
type analysisGoal struct {
	Intent          string   `json:"intent,omitempty" jsonschema:"onboarding leads the report with a reading order, architecture with the graph."`
	Audience        string   `json:"audience,omitempty" jsonschema:"Who will read the report."`
	Scope           []string `json:"scope,omitzero" jsonschema:"Workspace-relative files or folders to analyse. [\".\"] is everything."`
	Outputs         []string `json:"outputs,omitzero" jsonschema:"The forms that are wanted: markdown, mermaid, json. A report holds all three."`
	SuccessCriteria []string `json:"success_criteria,omitzero" jsonschema:"What the reader should be able to do afterwards."`
	Confirmed       *bool    `json:"confirmed,omitempty" jsonschema:"The person has agreed to this goal."`
}

var defaultGoal = analysisGoal{
	Intent: string(render.Onboarding), Audience: "an engineer new to the repository", Scope: []string{"."},
	Outputs: []string{"markdown", "mermaid", "json"}, SuccessCriteria: []string{"know the entry points, the structure and what to read first"},
}

type clarification struct {
	Missing  []string     `json:"missing"`
	Question goalQuestion `json:"question"`
}

type goalQuestion struct {
	Field       string `json:"field"`
	Question    string `json:"question"`
	SafeDefault string `json:"safeDefault"`
}

func refineGoal(schema *jsonschema.Schema) {
	oneOf(schema.Properties["intent"], render.Onboarding, render.Architecture, "custom")
	schema.Properties["audience"].MaxLength = new(200)
	schema.Properties["scope"].MaxItems = new(200)
	schema.Properties["scope"].Items.MaxLength = new(snapshot.MaxPathBytes)
	for _, name := range []string{"outputs", "success_criteria"} {
		schema.Properties[name].MaxItems, schema.Properties[name].Items.MaxLength = new(20), new(500)
	}
}

// settle returns the goal to run, or else what to ask first.
func (g analysisGoal) settle(start string) (analysisGoal, *clarification) {
	if start == startDirect {
		g = g.withDefaults()
	}
	gaps := g.gaps()
	confirmed := start == startDirect || start == startConfirm
	if gaps == nil && confirmed {
		g.Confirmed = new(true)
		return g, nil
	}
	asked := &clarification{Missing: []string{}, Question: goalQuestion{"confirmed", "Shall the analysis run with this goal?", `start "confirm"`}}
	for _, gap := range gaps {
		asked.Missing = append(asked.Missing, gap.Field)
	}
	if gaps != nil {
		asked.Question = gaps[0]
	} else {
		asked.Missing = append(asked.Missing, "confirmed")
	}
	g.Confirmed = new(false)
	return g, asked
}

func (g analysisGoal) withDefaults() analysisGoal {
	g.Intent, g.Audience = cmp.Or(g.Intent, defaultGoal.Intent), cmp.Or(strings.TrimSpace(g.Audience), defaultGoal.Audience)
	for list, fallback := range map[*[]string][]string{
		&g.Scope: defaultGoal.Scope, &g.Outputs: defaultGoal.Outputs, &g.SuccessCriteria: defaultGoal.SuccessCriteria,
	} {
		if len(*list) == 0 {
			*list = fallback
		}
	}
	return g
}

func (g analysisGoal) gaps() (gaps []goalQuestion) {
	ask := func(missing bool, field, question string, safeDefault ...string) {
		if missing {
			gaps = append(gaps, goalQuestion{field, question, strings.Join(safeDefault, ", ")})
		}
	}
	ask(g.Intent == "", "intent", "Is this for onboarding, for a view of the architecture, or for something else (custom)?", defaultGoal.Intent)
	ask(strings.TrimSpace(g.Audience) == "", "audience", "Who will read the report?", defaultGoal.Audience)
	ask(len(g.Scope) == 0, "scope", "Which folders should be analysed?", defaultGoal.Scope...)
	ask(len(g.Outputs) == 0, "outputs", "Which forms are wanted?", defaultGoal.Outputs...)
	ask(len(g.SuccessCriteria) == 0, "success_criteria", "What should the reader be able to do afterwards?", defaultGoal.SuccessCriteria...)
	return gaps
}

func (g analysisGoal) lead() render.Lead {
	if render.Lead(g.Intent) == render.Architecture {
		return render.Architecture
	}
	return render.Onboarding
}

// echo is the goal as a reply repeats it: no list is null, and long ones are cut.
func (g analysisGoal) echo() analysisGoal {
	room := &atlas.Room{Bytes: goalEchoBytes}
	g.Scope, g.Outputs, g.SuccessCriteria = atlas.Fit(room, g.Scope), atlas.Fit(room, g.Outputs), atlas.Fit(room, g.SuccessCriteria)
	return g
}

func (c *clarification) text() string {
	return fmt.Sprintf("Nothing was read. Missing from the goal: %s.\n%s Safe default: %s.",
		strings.Join(c.Missing, ", "), c.Question.Question, c.Question.SafeDefault)
}

// next runs the goal as it stands, with defaults for its gaps.
func (c *clarification) next(goal analysisGoal) map[string]any {
	goal.Confirmed = nil
	if atlas.WireSize(goal) > goalEchoBytes {
		return nil // a goal cut short would be another goal
	}
	return map[string]any{"goal": goal, "start": startDirect}
}
