package analysis

import (
	"cmp"
	"context"
	"slices"

	"google.golang.org/grpc"

	"repoatlas/contracts/capability"
	"repoatlas/contracts/gen/astv1"
	"repoatlas/shared/launch"
	"repoatlas/shared/refusal"
	"repoatlas/supervisor/internal/progress"
	"repoatlas/supervisor/internal/snapshot"
)

// recoverable are the codes of failures that a fresh parser may not repeat.
var recoverable = []string{launch.CodeCrashed, "plugin-failed"}

// A linking is the parser's answer to one Link call.
type linking struct {
	// held has, for each file, the links that stand unless they are in changed.
	held []*snapshot.Linkage
	// changed holds nil for a file whose links were refused.
	changed   map[*snapshot.File]*snapshot.Linkage
	problems  []snapshot.ManifestProblem
	sources   []*snapshot.File
	manifests []*snapshot.File
}

// link resolves imports and references. Each round that the parser needs is one step. If it cannot
// be done, the snapshot goes without links and says so.
func (r *run) link(ctx context.Context) error {
	failures := 0
	for r.mayParse && r.step() {
		if err := r.sendManifests(ctx); err != nil {
			return err
		}
		progress.Report(ctx, "Resolving imports", 0, 0)
		answer, err := r.linkOnce(ctx)
		switch {
		case err == nil && len(answer.sources)+len(answer.manifests) == 0:
			r.adopt(answer)
			return nil
		case err == nil:
			err = r.supply(ctx, answer)
		case ctx.Err() == nil && slices.Contains(recoverable, refusal.From(err).Code):
			r.parser.process.Stop()
			if failures++; failures == maxAttempts {
				r.omit(snapshot.CauseNotLinked, snapshot.ReadFailed, ".")
				return nil
			}
			continue
		}
		if err != nil {
			return err
		}
	}
	r.omit(snapshot.CauseNotLinked, snapshot.BudgetExhausted, ".")
	return nil
}

func (r *run) sendManifests(ctx context.Context) error {
	if _, err := r.parser.connect(ctx); err != nil {
		return err
	}
	unsent := slices.DeleteFunc(slices.Clone(r.manifests), func(file *snapshot.File) bool {
		return r.parser.manifests[file.Content] || r.withheld[file]
	})
	if len(unsent) == 0 {
		return nil
	}
	return r.parse(ctx, only(unsent...), asManifest)
}

// supply sends what the parser lacks: after a restart, that is every source.
func (r *run) supply(ctx context.Context, answer *linking) error {
	for _, manifest := range answer.manifests {
		delete(r.parser.manifests, manifest.Content)
		if !slices.Contains(r.manifests, manifest) {
			r.manifests = append(r.manifests, manifest)
		}
	}
	if len(answer.sources) == 0 {
		return nil
	}
	r.queued.Add(int64(len(answer.sources)))
	r.patience = max(r.patience, 1) // these were parsed before, so they deserve a try
	return r.parse(ctx, only(answer.sources...), asSource)
}

func (r *run) linkOnce(ctx context.Context) (*linking, error) {
	client, err := r.parser.connect(ctx)
	if err != nil {
		return nil, err
	}
	request := &astv1.LinkRequest{Files: make([]*astv1.LinkedPath, len(r.files))}
	listed := make([]astv1.LinkedPath, len(r.files))
	answer := &linking{held: make([]*snapshot.Linkage, len(r.files)), changed: map[*snapshot.File]*snapshot.Linkage{}}
	for i, file := range r.files {
		request.Files[i], answer.held[i] = &listed[i], r.heldLinkage(file)
		listed[i].Path, listed[i].Parsed, listed[i].KnownDigest = file.Path, file.Parsed, answer.held[i].Digest
		if file.HasText() && !r.withheld[file] {
			listed[i].Sha256 = file.SHA256[:]
		}
	}
	return answer, receive(ctx, r.parser.process,
		func(response *astv1.LinkResponse) error { return r.checkLinking(answer, response) },
		func(ctx context.Context) (grpc.ServerStreamingClient[astv1.LinkResponse], error) {
			return client.Link(ctx, request)
		})
}

func (r *run) heldLinkage(file *snapshot.File) *snapshot.Linkage {
	if before := r.unchanged(file); before != nil && file.Parsed {
		return before.Linkage
	}
	return snapshot.NoLinkage
}

func (r *run) checkLinking(answer *linking, response *astv1.LinkResponse) error {
	stranger := misbehaved(capability.AST, "named a file that it was not given")
	for _, linked := range response.GetFiles() {
		file := r.byPath[linked.GetPath()]
		if file == nil || !file.Parsed {
			return stranger
		}
		answer.changed[file] = r.checkLinkage(file, linked)
	}
	for _, path := range response.GetMissingSources() {
		file := r.byPath[path]
		if file == nil || !file.Parsed {
			return stranger
		}
		answer.sources = append(answer.sources, file)
	}
	for _, path := range response.GetMissingManifests() {
		file := r.byPath[path]
		if file == nil || !file.HasText() {
			return stranger
		}
		answer.manifests = append(answer.manifests, file)
	}
	for _, problem := range response.GetProblems() {
		if r.byPath[problem.GetPath()] == nil {
			return stranger
		}
		answer.problems = append(answer.problems, snapshot.ManifestProblem{Path: problem.GetPath(), Reason: clipName(problem.GetReason())})
	}
	return nil
}

func (r *run) adopt(answer *linking) {
	for i, file := range r.files {
		linkage, changed := answer.changed[file]
		switch {
		case !changed:
			file.Linkage = answer.held[i]
		case linkage == nil:
			r.omit(invalidReply.ParseCause, invalidReply.ParseStatus, file.Path)
		default:
			file.Linkage = linkage
		}
	}
	r.manifestProblems = answer.problems
	slices.SortFunc(r.manifestProblems, func(a, b snapshot.ManifestProblem) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Reason, b.Reason))
	})
	// Linking made the parser forget all other manifests.
	clear(r.parser.manifests)
	for _, manifest := range r.manifests {
		r.parser.manifests[manifest.Content] = !r.withheld[manifest]
	}
}
