package research

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"repoatlas/contracts/gen/modelv1"
	"repoatlas/shared/refusal"
)

const (
	maxNameBytes    = 200
	maxDeclarations = 4096
	maxContextFiles = 512
	maxParameters   = 64
)

// A Context says where the function is in each version, and what it needs.
type Context struct {
	ContractRef Ref  `json:"contractRef"`
	Base        Side `json:"base"`
	Candidate   Side `json:"candidate"`
}

// A Side is one version of the function.
type Side struct {
	Function Span   `json:"function"`
	Callees  []Span `json:"callees"`
	Files    Pins   `json:"files"`
	// Parameters is nil if the signature cannot be seen.
	Parameters []Parameter `json:"parameters,omitzero"`
}

// A Span is where something is declared.
type Span struct {
	Name      string `json:"name,omitempty"`
	Path      string `json:"path"`
	FirstLine uint32 `json:"firstLine"`
	LastLine  uint32 `json:"lastLine"`
}

// A Parameter has no name if it is destructured.
type Parameter struct {
	Name     string `json:"name,omitempty"`
	Optional bool   `json:"optional,omitempty"`
}

// A ContextSummary is as much of a context as fits in a reply.
type ContextSummary struct {
	Base      SideSummary `json:"base"`
	Candidate SideSummary `json:"candidate"`
}

// A SideSummary counts what its lists leave out.
type SideSummary struct {
	Function    Span       `json:"function"`
	Callees     []Span     `json:"callees"`
	CalleeCount int        `json:"calleeCount"`
	Files       []FileHash `json:"files"`
	FileCount   int        `json:"fileCount"`
}

// A FileHash pins one file.
type FileHash struct {
	Path   string `json:"path"`
	SHA256 string `json:"sha256"`
}

// A Program pins the bundles of a context, which are rebuilt when they are needed.
type Program struct {
	ContextRef      Ref    `json:"contextRef"`
	BaseSHA256      string `json:"baseSha256"`
	CandidateSHA256 string `json:"candidateSha256"`
}

// sideOf checks a worker's context against the files that it was given.
func sideOf(derived *modelv1.Context, given Pins) (Side, error) {
	if len(derived.GetDeclarations()) > maxDeclarations || len(derived.GetFiles()) > maxContextFiles || len(derived.GetParameters()) > maxParameters {
		return Side{}, badInput("function-too-large", "prove a smaller function", "the function needs more than %d files or %d declarations, or has more than %d parameters",
			maxContextFiles, maxDeclarations, maxParameters)
	}
	side := Side{Files: Pins{}}
	for _, file := range derived.GetFiles() {
		if hash, known := given[file.GetPath()]; !known || hash != file.GetSha256() {
			return side, misbehaved("a file that it was not given")
		}
		side.Files[file.GetPath()] = file.GetSha256()
	}
	var spans []Span
	for _, d := range derived.GetDeclarations() {
		if side.Files[d.GetPath()] == "" {
			return side, misbehaved("a declaration outside the context")
		}
		spans = append(spans, Span{Name: clip(d.GetName(), maxNameBytes), Path: d.GetPath(), FirstLine: d.GetFirstLine(), LastLine: d.GetLastLine()})
	}
	if len(spans) == 0 {
		return side, misbehaved("a context without a function")
	}
	side.Function, side.Callees = spans[0], spans[1:]
	if derived.GetParametersKnown() {
		side.Parameters = []Parameter{}
		for _, parameter := range derived.GetParameters() {
			side.Parameters = append(side.Parameters, Parameter{Name: clip(parameter.GetName(), maxNameBytes/4), Optional: parameter.GetOptional()})
		}
	}
	return side, nil
}

func (s Side) proto() *modelv1.Context {
	derived := &modelv1.Context{Files: s.Files.proto()}
	for _, span := range slices.Concat([]Span{s.Function}, s.Callees) {
		derived.Declarations = append(derived.Declarations,
			&modelv1.Declaration{Name: span.Name, Path: span.Path, FirstLine: span.FirstLine, LastLine: span.LastLine})
	}
	return derived
}

func (p Pins) proto() (files []*modelv1.FileHash) {
	for _, path := range slices.Sorted(maps.Keys(p)) {
		files = append(files, &modelv1.FileHash{Path: path, Sha256: p[path]})
	}
	return files
}

func (s Side) summary() SideSummary {
	const listBytes = 4000
	var files []FileHash
	for _, file := range s.Files.proto() {
		files = append(files, FileHash{Path: file.GetPath(), SHA256: file.GetSha256()})
	}
	return SideSummary{Function: s.Function, Callees: fit(s.Callees, listBytes), CalleeCount: len(s.Callees), Files: fit(files, listBytes), FileCount: len(files)}
}

func (c *call) deriveBoth(contract Contract) (sides Context, err error) {
	if sides.Candidate, err = c.derive(contract.Path, contract.Function, contract.Tree, "in "+contract.Candidate.String()); err != nil {
		return sides, err
	}
	sides.Base, err = c.derive(contract.Path, contract.Function, contract.BaseRevision, fmt.Sprintf("in the base (%.12s)", contract.BaseRevision))
	if refused, ok := errors.AsType[*refusal.Error](err); ok && (refused.Code == "function-missing" || refused.Code == "file-missing") {
		refused.Remedy = "it is new, moved or renamed, so there is nothing to compare it with; name a function that both versions have, or another base"
	}
	return sides, err
}

func (c *call) context(request Request) (Reply, error) {
	reports, err := c.chainFrom(*request.ContractRef, contractKind)
	if err != nil {
		return Reply{}, err
	}
	sides, err := c.deriveBoth(reports.contract)
	if err != nil {
		return Reply{}, err
	}
	sides.ContractRef = reports.contractRef
	ref, err := c.save(contextKind, sides)
	return Reply{
		ID: ref.ID, SHA256: ref.SHA256, Context: &ContextSummary{Base: sides.Base.summary(), Candidate: sides.Candidate.summary()},
		Next: &Request{Action: "program", ContextRef: &ref},
	}, err
}

func (c *call) program(request Request) (Reply, error) {
	reports, err := c.chainFrom(*request.ContextRef, contextKind)
	if err != nil {
		return Reply{}, err
	}
	sides, err := c.sides(reports)
	if err != nil {
		return Reply{}, err
	}
	var hashes [2]string
	for i, side := range sides {
		built, err := build(c, func(ctx context.Context, w Worker) (*modelv1.BuildResponse, error) {
			return w.Build(ctx, &modelv1.BuildRequest{Subject: side.GetSubject()})
		})
		if err != nil {
			return Reply{}, err
		}
		hashes[i] = clip(built.GetProgramSha256(), maxNameBytes)
	}
	ref, err := c.save(programKind, Program{ContextRef: reports.contextRef, BaseSHA256: hashes[0], CandidateSHA256: hashes[1]})
	return Reply{ID: ref.ID, SHA256: ref.SHA256, Next: &Request{Action: "function-check", ProgramRef: &ref}}, err
}

// sides reads the base and the candidate as the reports pinned them.
func (c *call) sides(reports *chain) (sides [2]*modelv1.Side, err error) {
	contract := reports.contract
	for i, pinned := range []struct {
		version, program string
		side             Side
	}{
		{contract.BaseRevision, reports.program.BaseSHA256, reports.context.Base},
		{contract.Tree, reports.program.CandidateSHA256, reports.context.Candidate},
	} {
		sides[i] = &modelv1.Side{Context: pinned.side.proto(), ProgramSha256: pinned.program}
		if sides[i].Subject, err = c.pinnedSubject(contract, pinned.version, pinned.side); err != nil {
			break
		}
	}
	return sides, err
}
