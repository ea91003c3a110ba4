package mcpserver

import (
	"context"
	"fmt"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"repoatlas/shared/refusal"
	"repoatlas/supervisor/internal/gate"
	"repoatlas/supervisor/internal/recipe"
	"repoatlas/supervisor/internal/safetext"
)

const controlledAction = "controlled-action"

type actionArguments struct {
	RecipeID string `json:"recipeId"`
	Cwd      string `json:"cwd,omitempty" jsonschema:"The folder to run in, relative to the workspace's root, which is the default."`
}

type actionResult struct {
	recipe.Result
	AuditID string `json:"auditId"`
}

func (s *server) addControlledAction() {
	if !s.session.Config.ControlledActions.Enabled {
		return
	}
	recipes := s.session.Recipes
	writes := len(recipes.IDs(false)) > len(recipes.IDs(true))
	addTool(s, tool[actionArguments]{
		name: "repo_atlas_controlled_action", title: "Run a recipe", destructive: writes,
		description: "Runs one of the person's fixed commands, such as a test suite or a linter, on the workspace as it is now, " +
			"in a sandbox without a network. You choose only the recipe and a folder. Each run needs the person's approval. " +
			"A read-only recipe's writes are thrown away. To test a proposed patch, use verify-patch of repo_atlas_change_proposal.",
		refine: func(schema *jsonschema.Schema) { schema.Properties["recipeId"].Description = s.describeRecipes() },
		run:    s.runAction,
		refused: func(refused *refusal.Error) any {
			return actionResult{recipe.Result{Status: recipe.StatusOf(refused)}, s.session.Gate.Deny(controlledAction, refused.Code)}
		},
	})
}

// describeRecipes leaves out the arguments, which are the operator's and may hold a secret.
func (s *server) describeRecipes() string {
	var listed []string
	for _, r := range s.session.Config.ControlledActions.Recipes {
		if r.Enabled {
			listed = append(listed, fmt.Sprintf("%s (%s, %s)", r.ID, r.Command, r.SandboxMode))
		}
	}
	if len(listed) == 0 {
		return "No recipe is enabled."
	}
	return "One of: " + strings.Join(listed, "; ") + "."
}

func (s *server) runAction(ctx context.Context, in actionArguments) (reply, error) {
	plan, err := s.session.Recipes.Prepare(ctx, recipe.Request{RecipeID: in.RecipeID, Cwd: in.Cwd})
	if err != nil {
		return actionNotRun(in, s.session.Gate.Deny(controlledAction, refusal.From(err).Code), err), nil
	}
	auditID, err := s.session.Gate.Pass(ctx, gate.Request{
		Action: controlledAction, Effect: plan.Effect(),
		Question: fmt.Sprintf("Run this recipe on %s?\n\n%s", safetext.Line(s.session.Workspace), plan.Description()),
	})
	if gate.IsPending(err) {
		return reply{}, err
	}
	var result recipe.Result
	if err == nil {
		result, err = plan.Run(ctx)
	}
	if err != nil {
		return actionNotRun(in, auditID, err), nil
	}
	return reply{
		value:   actionResult{result, auditID},
		text:    fmt.Sprintf("%s %s: %s\n%s", auditID, result.RecipeID, result.Status, result.Text()),
		refusal: result.Refusal(),
	}, nil
}

func actionNotRun(in actionArguments, auditID string, err error) reply {
	result := recipe.Result{Status: recipe.StatusOf(err), RecipeID: fmt.Sprintf("%.80s", in.RecipeID)}
	return reply{
		value:   actionResult{result, auditID},
		text:    fmt.Sprintf("%s %s: %s; nothing ran", auditID, safetext.Line(result.RecipeID), result.Status),
		refusal: refusal.From(err),
	}
}
