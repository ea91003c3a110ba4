package query

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"repoatlas/shared/refusal"
	"repoatlas/supervisor/internal/snapshot"
)

// DefaultImpactLimit is the size of a page of dependants, and of tests.
const DefaultImpactLimit = 50

const (
	maxChain           = 64
	shortChain         = 3
	maxUnresolvedShown = 5
	maxUnknownAdvised  = 5
	maxReasonBytes     = 200
)

// An ImpactRequest asks what a change can break. Its zero values mean the defaults.
type ImpactRequest struct {
	Targets  []string `json:"targets" jsonschema:"the files or folders that would change"`
	MaxDepth int      `json:"maxDepth,omitempty" jsonschema:"follow at most this many imports (default: no limit)"`
	Limit    int      `json:"limit,omitempty" jsonschema:"dependants, and tests, to return (default 50)"`
	Offset   int      `json:"offset,omitempty" jsonschema:"dependants and tests to skip, for the next page"`
	// FromGit says that the targets are changed files: there may be none, and an unknown one may have been deleted.
	FromGit bool `json:"-"`
}

// An ImpactResult lists dependants and tests, the nearest first.
type ImpactResult struct {
	Common
	Targets        []string `json:"targets"`
	UnknownTargets []string `json:"unknownTargets"`
	// TargetsOmitted counts those that are left out of the two lists above for room. They were still walked.
	TargetsOmitted  int                `json:"targetsOmitted,omitempty"`
	NearestPaths    []NearestPaths     `json:"nearestPaths"`
	Total           int                `json:"total"`
	Affected        []Affected         `json:"affected"`
	TestsTotal      int                `json:"testsTotal"`
	Tests           []string           `json:"tests"`
	TargetCoverage  []TargetCoverage   `json:"targetCoverage"`
	UnresolvedCount int                `json:"unresolvedCount"`
	Unresolved      []UnresolvedImport `json:"unresolved"`

	offset    int
	known     int
	fromGit   bool
	testNotes []string
}

// NearestPaths are what an unknown target may have meant.
type NearestPaths struct {
	Target string   `json:"target"`
	Paths  []string `json:"paths"`
}

// An Affected file depends on Via, which is a target or one step nearer to one.
type Affected struct {
	SourcePath string `json:"sourcePath"`
	Depth      int    `json:"depth"`
	Via        string `json:"via,omitempty"`
	Relation   string `json:"relation"`
	// UsesTarget is set if the file names something that a target declares.
	UsesTarget bool `json:"usesTarget,omitempty"`
	// EvidenceIDs lead from this file towards the target. A long chain is cut at the far end.
	EvidenceIDs []string `json:"evidenceIds"`
	Status      string   `json:"status"`
}

// TargetCoverage says how far a target was understood.
type TargetCoverage struct {
	SourcePath string          `json:"sourcePath"`
	Status     snapshot.Status `json:"status"`
	Reason     string          `json:"reason,omitempty"`
	// Files is set for a folder.
	Files int `json:"files,omitempty"`
}

// An UnresolvedImport could hide a dependant.
type UnresolvedImport struct {
	SourcePath      string `json:"sourcePath"`
	Line            int    `json:"line"`
	ModuleSpecifier string `json:"moduleSpecifier"`
	Reason          string `json:"reason"`
	// MayNameTarget is set if the specifier ends like a target's name.
	MayNameTarget bool `json:"mayNameTarget,omitempty"`
}

// Check refuses a request that no snapshot could answer.
func (r ImpactRequest) Check() error {
	if len(r.Targets) == 0 && !r.FromGit {
		return refusal.BadInput("targets-missing", "no target was named", "name the files or folders that would change")
	}
	if r.MaxDepth < 0 {
		return refusal.BadInput("invalid-arguments", "the depth is negative", "give a positive depth, or leave it out for no limit")
	}
	return checkPage(r.Limit, r.Offset)
}

// Dependants returns every file that depends on some workspace-relative paths, and the tests to run,
// each the nearest first. Paths that the snapshot does not know are passed over.
func Dependants(s *snapshot.Snapshot, paths []string) (dependants, tests []string) {
	var targets []*snapshot.File
	for _, path := range paths {
		targets = append(targets, filesOf(s, path)...)
	}
	walked, near := newReach(s, targets), neighbourhoodOf(targets)
	walked.walk()
	for _, file := range walked.affected(near) {
		dependants = append(dependants, file.Path)
	}
	for _, test := range walked.tests(near) {
		tests = append(tests, test.file.Path)
	}
	return dependants, tests
}

// Impact walks from the targets to all that depends on them.
func Impact(s *snapshot.Snapshot, request ImpactRequest) (*ImpactResult, error) {
	if err := request.Check(); err != nil {
		return nil, err
	}
	result := &ImpactResult{
		Common: commonOf(s), offset: request.Offset, fromGit: request.FromGit, Targets: []string{}, UnknownTargets: []string{}, NearestPaths: []NearestPaths{},
		Affected: []Affected{}, Tests: []string{}, TargetCoverage: []TargetCoverage{}, Unresolved: []UnresolvedImport{},
	}
	targets, unknown, err := result.resolve(s, request)
	if err != nil {
		return nil, err
	}
	walked := newReach(s, targets)
	if request.FromGit {
		walked.visitOrphans(unknown)
	}
	walked.walk()
	if beyond := walked.cut(cmp.Or(request.MaxDepth, math.MaxInt)); beyond > 0 {
		result.Truncated = true
		result.limit("Not listed, being beyond depth %d: %s.", request.MaxDepth, count(beyond, "dependant"))
	}
	result.fill(walked, neighbourhoodOf(targets), cmp.Or(request.Limit, DefaultImpactLimit))
	result.listUnresolved(s, targets, unknown)
	if len(targets) > 0 {
		result.noteBlindSpots(s, targets)
	}
	return result, nil
}

func (r *ImpactResult) resolve(s *snapshot.Snapshot, request ImpactRequest) (targets []*snapshot.File, unknown []string, err error) {
	seen := map[string]bool{}
	for _, given := range request.Targets {
		path, err := snapshot.RelativePath(s.Workspace, given)
		if err != nil {
			return nil, nil, err
		}
		if seen[path] {
			continue
		}
		seen[path] = true
		files := filesOf(s, path)
		coverage := TargetCoverage{SourcePath: shown(path), Status: snapshot.Confirmed, Files: len(files)}
		if len(files) == 0 {
			coverage.Status, coverage.Reason = snapshot.NotAnalyzed, "unknown-target"
			unknown, r.UnknownTargets = append(unknown, path), append(r.UnknownTargets, shown(path))
			if len(r.NearestPaths) < maxUnknownAdvised && !request.FromGit {
				r.NearestPaths = append(r.NearestPaths, NearestPaths{Target: shown(path), Paths: nearestPaths(s, path)})
			}
		} else if file := files[0]; file.Path == path {
			coverage.Status, coverage.Reason, coverage.Files = statusOf(file), causeOf(file), 0
		}
		targets = append(targets, files...)
		r.Targets, r.TargetCoverage = append(r.Targets, shown(path)), append(r.TargetCoverage, coverage)
	}
	r.known = len(seen) - len(unknown)
	return targets, unknown, nil
}

func (r *ImpactResult) fill(walked *reach, near *neighbourhood, limit int) {
	affected, tests := walked.affected(near), walked.tests(near)
	r.Total, r.TestsTotal = len(affected), len(tests)
	for _, file := range pageOf(affected, r.offset, limit) {
		how := walked.steps[file.Index]
		entry := Affected{SourcePath: shown(file.Path), Depth: how.depth, Relation: how.relation, UsesTarget: how.direct, Status: "potential-impact"}
		if how.via != nil {
			entry.Via = shown(how.via.Path)
		}
		for at := file; at != nil && walked.steps[at.Index].depth > 0 && len(entry.EvidenceIDs) < maxChain; at = walked.steps[at.Index].via {
			entry.EvidenceIDs = append(entry.EvidenceIDs, walked.evidence(at))
		}
		r.Affected = append(r.Affected, entry)
	}
	for _, test := range pageOf(tests, r.offset, limit) {
		r.Tests = append(r.Tests, shown(test.file.Path))
		r.testNotes = append(r.testNotes, cmp.Or(tieWords[test.tie], fmt.Sprintf("depth %d", test.depth)))
	}
	r.page(r.offset, limit, max(r.Total, r.TestsTotal))
}

// listUnresolved shows first those that could mean a target, and then those in source.
func (r *ImpactResult) listUnresolved(s *snapshot.Snapshot, targets []*snapshot.File, unknown []string) {
	names := map[string]bool{}
	for _, target := range targets {
		names[importedAs(target.Path)] = true
	}
	for _, path := range unknown {
		names[importedAs(path)] = true
	}
	var suspect, source, others []UnresolvedImport
	for _, file := range s.Files {
		for i := range file.Links {
			link, list := &file.Links[i], &others
			if link.Kind != snapshot.LinkUnresolved {
				continue
			}
			if mayName(link, names) {
				list = &suspect
			} else if file.Role == snapshot.RoleSource {
				list = &source
			}
			if len(*list) < maxUnresolvedShown {
				*list = append(*list, UnresolvedImport{
					SourcePath: shown(file.Path), Line: int(link.Line), ModuleSpecifier: shownName(link.Specifier),
					Reason: snapshot.Clip(link.Reason, maxReasonBytes), MayNameTarget: list == &suspect,
				})
			}
		}
	}
	r.UnresolvedCount = s.Coverage.UnresolvedImports
	r.Unresolved = pageOf(slices.Concat(suspect, source, others), 0, maxUnresolvedShown)
}

func (r *ImpactResult) noteBlindSpots(s *snapshot.Snapshot, targets []*snapshot.File) {
	subjects := families{}
	for _, target := range targets {
		subjects.add(target)
	}
	var opaque []string
	for _, target := range r.TargetCoverage {
		if target.Files == 0 && target.Status != snapshot.SyntaxConfirmed && target.Reason != "unknown-target" {
			opaque = append(opaque, fmt.Sprintf("%s (%s)", target.SourcePath, target.Reason))
		}
	}
	if len(opaque) > 0 {
		r.limit("Not parsed, so only an import of it shows a dependant: %s.", sampleOf(opaque, len(opaque)))
	}
	noteUnresolvedImports(&r.Common, s, subjects)
	noteComputedImports(&r.Common, s, subjects)
	noteUnanalysed(&r.Common, s, subjects)
	r.limit("Only static imports and names are followed: absence from these lists is no proof of safety.")
}

// shrink gives up what can be had again by other means before it shortens the page.
func (r *ImpactResult) shrink() bool {
	const fewEntries = 10
	size, shortened := max(len(r.Affected), len(r.Tests)), false
	for i := range r.Affected {
		shortened = shortened || len(r.Affected[i].EvidenceIDs) > shortChain
		r.Affected[i].EvidenceIDs = first(r.Affected[i].EvidenceIDs, shortChain)
	}
	switch {
	case shortened:
		r.limit("Chains of evidence are cut at %d steps for room: follow via, or lower the limit.", shortChain)
	case size > fewEntries, size > 1 && len(r.Targets) <= 1:
		size = fewer(size)
		r.Affected, r.Tests = first(r.Affected, size), first(r.Tests, size)
		r.page(r.offset, size, max(r.Total, r.TestsTotal))
	case len(r.Unresolved)+len(r.NearestPaths) > 1:
		r.Unresolved, r.NearestPaths = r.Unresolved[:len(r.Unresolved)/2], r.NearestPaths[:len(r.NearestPaths)/2]
	case len(r.Targets) > 1:
		kept := fewer(len(r.Targets))
		r.TargetsOmitted += len(r.Targets) - kept
		r.Targets, r.TargetCoverage, r.UnknownTargets = r.Targets[:kept], r.TargetCoverage[:kept], first(r.UnknownTargets, kept)
	default:
		return false
	}
	return true
}
