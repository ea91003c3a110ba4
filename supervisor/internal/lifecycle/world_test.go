package lifecycle

import (
	"context"
	"flag"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/go-hclog"

	"repoatlas/contracts/capability"
	"repoatlas/contracts/gen/gitv1"
	"repoatlas/shared/refusal"
	"repoatlas/supervisor/internal/gate"
	"repoatlas/supervisor/internal/gitops"
	"repoatlas/supervisor/internal/recipe"
	"repoatlas/supervisor/internal/snapshot"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // the command line is parsed later, and wins
	_ = flag.Set("rapid.steps", "60")
	m.Run()
}

// How a mutation or a recipe ends.
const (
	smoothly    = "smoothly"
	refusing    = "refusing"
	doubtfully  = "done, but in doubt"
	interrupted = "not done, and in doubt"
	failing     = "failing"
)

// A world stands for Git, the recipe and the person, and writes down what was really done to it.
// Real Git is tested through gitops and e2e; this makes long sequences quick.
type world struct {
	*Manager
	gate *gate.Gate
	now  time.Time

	ending   string
	output   string
	tampered bool
	source   gitops.SourceState
	during   func()

	// answer is the person, who may take their time.
	answer    func() bool
	questions []string
	approved  bool
	deeds     []deed
}

type deed struct {
	what, worktree, tree string
	approved             bool
}

func newWorld() *world {
	w := &world{now: time.Unix(1e9, 0), ending: smoothly, answer: func() bool { return true }, during: func() {}}
	w.source = gitops.SourceState{RepositoryRoot: "/private/repo", Workspace: "/private/repo", Head: "base", Clean: true, Ancestry: gitv1.Ancestry_ANCESTRY_SOURCE_BEHIND}
	clock := func() time.Time { return w.now }
	analysis := snapshot.New(snapshot.Parts{SessionID: "session"})
	w.gate = gate.New(clock, hclog.NewNullLogger())
	w.Manager = New(Services{
		Workspace: "/private/repo", Git: w, Gate: w.gate, Now: clock, RecipeIDs: []string{"check"},
		Analysis:   func() (*snapshot.Snapshot, error) { return analysis, nil },
		PlanRecipe: func(_ context.Context, request recipe.Request) (Plan, error) { return plan{w, request.Worktree}, nil },
	})
	return w
}

func (w *world) call(request Request) (result *Result) {
	defer func() { w.approved = false }()
	ask := func(question string) bool {
		w.questions = append(w.questions, question)
		w.approved = w.answer()
		return w.approved
	}
	_ = w.gate.Converse(context.Background(), "goal", ask, func(ctx context.Context) (err error) {
		result, err = w.Do(ctx, request)
		return err
	})
	return result
}

// filled adds what only a caller can supply. All of it is marked private, apart from the intent.
func filled(request Request) Request {
	request.SessionID, request.Intent = "session", "tidy"
	request.Targets = []TargetRequest{{RelativePath: "private.txt", Operation: gitops.Modify}}
	request.PatchText, request.CommitMessage, request.VerificationRecipeID = "private diff", "private message", "check"
	return request
}

// reach starts a proposal, and follows next until it names stop.
func (w *world) reach(t *testing.T, stop Action) *Result {
	t.Helper()
	result := w.call(filled(Request{Action: Prepare}))
	for result.Next != nil && result.Next.Action != stop {
		if result = w.call(filled(*result.Next)); result.Refusal != nil {
			t.Fatal(result.Refusal)
		}
	}
	return result
}

func (w *world) mutation(what string, worktree *gitops.Worktree, tree string) error {
	w.during()
	if w.ending == refusing {
		return refusal.Blocked("git-locked", "/private/repo is locked", "wait")
	}
	if w.ending != interrupted {
		w.deeds = append(w.deeds, deed{what, worktree.Path, tree, w.approved})
	}
	if w.ending == doubtfully || w.ending == interrupted {
		return &gitops.DoubtError{Cause: "/private/repo went away", Interrupted: w.ending == interrupted}
	}
	return nil
}

func (w *world) Rehearse(context.Context, capability.Grant) error { return nil }

func (w *world) CheckTargets(_ context.Context, targets []gitops.Target) (*gitops.Base, error) {
	base := &gitops.Base{RepositoryRoot: "/private/repo", Revision: "base"}
	for _, target := range targets {
		base.Objections = append(base.Objections, map[string]string{".env": "it is a sensitive path"}[target.RelativePath])
	}
	return base, nil
}

func (w *world) CreateWorktree(context.Context, string, string) (*gitops.Worktree, error) {
	worktree := &gitops.Worktree{Path: fmt.Sprint("/private/", len(w.deeds), w.ending), Identity: "identity"}
	return worktree, w.mutation("worktree", worktree, "")
}

func (w *world) PreparePatch(_ context.Context, _ *gitops.Worktree, _ []gitops.Target, diff string) (*gitops.Patch, error) {
	if w.ending == refusing {
		return nil, refusal.BadInput("patch-does-not-fit", "private.txt, patch line 1", "mend it")
	}
	return &gitops.Patch{Text: diff, Tree: "tree of " + diff}, nil
}

func (w *world) ApplyPatch(_ context.Context, worktree *gitops.Worktree, patch *gitops.Patch) error {
	return w.mutation("apply", worktree, patch.Tree)
}

func (w *world) CheckWorktree(ctx context.Context, expected gitops.Contents) (*gitops.WorktreeState, error) {
	return w.InspectWorktree(ctx, expected)
}

func (w *world) InspectWorktree(context.Context, gitops.Contents) (*gitops.WorktreeState, error) {
	return &gitops.WorktreeState{Owned: true, Head: "base", Departure: map[bool]string{true: "private.txt differs"}[w.tampered]}, nil
}

func (w *world) InspectSource(context.Context, string) (*gitops.SourceState, error) {
	if w.ending == refusing {
		return nil, refusal.Blocked("git-failed", "/private/repo cannot be read", "wait")
	}
	return new(w.source), nil
}

func (w *world) CheckCommit(context.Context, gitops.Contents) (string, error) { return "A <a@b>", nil }

func (w *world) CreateCommit(_ context.Context, contents gitops.Contents, _ string) (string, error) {
	return "commit in " + strings.TrimPrefix(contents.Worktree.Path, "/private/"), w.mutation("commit", contents.Worktree, contents.PatchedTree)
}

func (w *world) CheckLanding(context.Context, gitops.Landing) (string, error) { return "main", nil }

func (w *world) Land(_ context.Context, landing gitops.Landing) error {
	return w.mutation("land", &gitops.Worktree{Path: "/private/" + strings.TrimPrefix(landing.Commit, "commit in ")}, landing.Tree)
}

func (w *world) RemoveWorktree(_ context.Context, contents gitops.Contents, discardPatch bool) error {
	if discardPatch {
		return w.mutation("discard", contents.Worktree, contents.PatchedTree)
	}
	if len(w.did("apply", contents.Worktree.Path)) > 0 && contents.Commit == "" {
		return refusal.Blocked(codeWorktreeChanged, "private.txt differs", "undo it")
	}
	return w.mutation("release", contents.Worktree, "")
}

func (w *world) did(what, worktree string) (deeds []deed) {
	for _, d := range w.deeds {
		if d.what == what && d.worktree == worktree {
			deeds = append(deeds, d)
		}
	}
	return deeds
}

type plan struct {
	*world
	worktree string
}

func (plan) Description() string { return "Command: check" }

func (p plan) Run(context.Context) (recipe.Result, error) {
	if p.during(); p.ending == refusing {
		return recipe.Result{}, refusal.Unavailable("sandbox-unavailable", "no namespaces", "allow them")
	}
	status := map[string]recipe.Status{smoothly: recipe.Success, failing: recipe.Failed, doubtfully: recipe.TimedOut, interrupted: recipe.Cancelled}[p.ending]
	p.deeds = append(p.deeds, deed{"run", p.worktree, string(status), p.approved})
	return recipe.Result{Status: status, Stdout: p.output, Stderr: p.output}, nil
}
