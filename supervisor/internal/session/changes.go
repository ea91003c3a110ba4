package session

import (
	"context"
	"time"

	"repoatlas/supervisor/internal/lifecycle"
	"repoatlas/supervisor/internal/recipe"
)

func (s *Session) newChanges() *lifecycle.Manager {
	return lifecycle.New(lifecycle.Services{
		Workspace: s.Workspace, Git: s.Git, Gate: s.Gate, Analysis: s.Analysis.Latest, RecipeIDs: s.Recipes.IDs(true), Now: time.Now,
		PlanRecipe: func(ctx context.Context, request recipe.Request) (lifecycle.Plan, error) {
			return s.Recipes.Prepare(ctx, request)
		},
	})
}
