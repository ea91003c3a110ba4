// Package recipe runs the operator's fixed commands in the verifier's sandbox.
//
// A run takes three steps. Prepare refuses whatever can be refused without asking anybody. The
// caller then passes the gate with the plan's Description and Effect, and only then calls Run.
package recipe

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"repoatlas/contracts/capability"
	"repoatlas/contracts/gen/verifierv1"
	"repoatlas/shared/confine"
	"repoatlas/shared/launch"
	"repoatlas/shared/pathpolicy"
	"repoatlas/shared/refusal"
	"repoatlas/shared/sandbox"
	"repoatlas/supervisor/internal/config"
	"repoatlas/supervisor/internal/gate"
	"repoatlas/supervisor/internal/plugins"
)

// MaxRuns is the most recipes that one session runs.
const MaxRuns = 128

// A Runner belongs to one session.
type Runner struct {
	config  config.Config
	plugins *plugins.Host

	mu   sync.Mutex
	runs int
	// rehearsed is the plan of the latest rehearsal.
	rehearsed atomic.Pointer[Plan]
}

// NewRunner starts nothing yet.
func NewRunner(configuration config.Config, host *plugins.Host) *Runner {
	return &Runner{config: configuration, plugins: host}
}

// A Request picks a recipe, and the tree that it runs on.
type Request struct {
	RecipeID string
	// ReadOnly refuses a workspace-write recipe. Worktree implies it.
	ReadOnly bool
	// Cwd is a folder inside the workspace. The default is the workspace itself.
	Cwd string
	// Worktree is the root of a proposal's worktree, which the recipe sees at the checkout's own
	// path. If it is empty, the recipe sees the checkout.
	Worktree string
	Scratch  Scratch
}

// Scratch passes files to and from a run, through a private folder outside its tree.
type Scratch struct {
	// Inputs maps plain file names to contents.
	Inputs map[string][]byte
	// Argument names the input whose absolute path is added to the recipe's arguments.
	Argument string
	// MaxFiles and MaxBytes bound Result.Outputs as a whole. With 0, nothing is read back.
	MaxFiles, MaxBytes int64
}

// Prepare checks a request, and proves in a rehearsal that the sandbox can be had. It runs nothing
// and changes nothing. Its errors are refusals, or the context's; see StatusOf.
func (r *Runner) Prepare(ctx context.Context, request Request) (*Plan, error) {
	chosen, err := r.choose(request)
	if err != nil {
		return nil, err
	}
	if err := sandbox.RefuseShell(chosen.Command, chosen.Args); err != nil {
		return nil, err
	}
	if request.Cwd, err = pathpolicy.Clean(request.Cwd); err != nil {
		return nil, err
	}
	if err := r.reserve(0); err != nil {
		return nil, err
	}
	plan := &Plan{Recipe: chosen, runner: r, request: request}
	// Once the person has answered, a rehearsal proves nothing that Run does not prove again in the real sandbox.
	if asked := r.rehearsed.Load(); asked != nil && gate.IsAnswered(ctx) && asked.request.samePlace(request) {
		plan.Program, plan.Cwd = asked.Program, asked.Cwd
		return plan, nil
	}
	verifier, resolved, err := plan.start(ctx, true)
	if err != nil {
		return nil, err
	}
	verifier.Stop()
	plan.Program, plan.Cwd = resolved.GetProgram(), resolved.GetFolder()
	r.rehearsed.Store(plan)
	return plan, nil
}

func (r Request) samePlace(other Request) bool {
	return r.RecipeID == other.RecipeID && r.Cwd == other.Cwd && r.Worktree == other.Worktree
}

// IDs lists the recipes that can be run: all of them, or only the read-only ones.
func (r *Runner) IDs(readOnly bool) []string {
	var ids []string
	for _, recipe := range r.config.ControlledActions.Recipes {
		if r.config.ControlledActions.Enabled && recipe.Enabled && (!readOnly || recipe.SandboxMode == config.ReadOnly) {
			ids = append(ids, recipe.ID)
		}
	}
	return ids
}

func (r *Runner) choose(request Request) (config.Recipe, error) {
	actions, readOnly := r.config.ControlledActions, request.ReadOnly || request.Worktree != ""
	if !actions.Enabled {
		return config.Recipe{}, refusal.BadInput("recipes-disabled", "recipes are not enabled",
			"the operator's configuration needs controlledActions.enabled and a recipe; `repoatlas init` suggests some")
	}
	remedy := "the operator's configuration needs a suitable recipe; `repoatlas init` suggests some"
	if ids := r.IDs(readOnly); len(ids) > 0 {
		remedy = "choose one of: " + strings.Join(ids, ", ")
	}
	index := slices.IndexFunc(actions.Recipes, func(recipe config.Recipe) bool { return recipe.ID == request.RecipeID })
	if index < 0 {
		return config.Recipe{}, refusal.BadInput("recipe-unknown", fmt.Sprintf("no recipe has the id %.80q", request.RecipeID), remedy)
	}
	chosen := actions.Recipes[index]
	switch {
	case !chosen.Enabled:
		return chosen, refusal.BadInput("recipe-disabled", fmt.Sprintf("the recipe %s is not enabled", chosen.ID), remedy)
	case readOnly && chosen.SandboxMode != config.ReadOnly:
		return chosen, refusal.BadInput("recipe-not-read-only",
			fmt.Sprintf("the recipe %s may write to the workspace, and this step needs a read-only one", chosen.ID), remedy)
	}
	return chosen, nil
}

// reserve counts runs against the cap. With 0 it only checks that one is left.
func (r *Runner) reserve(runs int) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.runs >= MaxRuns {
		return refusal.Blocked("recipe-limit-reached", fmt.Sprintf("this session has run %d recipes, which is the most", MaxRuns),
			"start a new session")
	}
	r.runs += runs
	return nil
}

func (p *Plan) start(ctx context.Context, rehearsal bool) (*launch.Process, *verifierv1.ResolveResponse, error) {
	verifier, err := p.runner.plugins.Start(ctx, capability.Verifier, capability.Recipe, confine.Place{
		Rehearsal: rehearsal,
		Recipe: &sandbox.Spec{
			Command: p.Recipe.Command, Args: p.Recipe.Args, Env: p.Recipe.Env, ReadPaths: p.Recipe.ReadPaths,
			Writable: p.Recipe.SandboxMode == config.WorkspaceWrite, Worktree: p.request.Worktree, Folder: p.request.Cwd,
			SensitivePatterns: p.runner.config.SensitiveFilePatterns,
		},
	})
	if err != nil {
		return nil, nil, err
	}
	resolved, err := verifierv1.NewRecipeServiceClient(verifier.Conn).Resolve(ctx, &verifierv1.ResolveRequest{})
	if err == nil && (!filepath.IsAbs(resolved.GetProgram()) || !filepath.IsLocal(resolved.GetFolder())) {
		err = malformed("a path")
	}
	if err != nil {
		defer verifier.Stop()
		return nil, nil, verifier.Explain(err)
	}
	return verifier, resolved, nil
}

func malformed(what string) error {
	return refusal.Unavailable("plugin-broken", "the verifier plugin answered with "+what+" that cannot be right",
		"reinstall RepoAtlas, so that all of its binaries are of one version")
}
