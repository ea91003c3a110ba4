// Package snapshot is what one analysis saw: redacted text, syntax and links, with their coverage.
//
// A Snapshot never changes, so any number of goroutines may read it, and none may write to what it
// hands out. Its indexes are derived on first use. The package does no I/O.
package snapshot

import (
	"iter"
	"sync"
)

// A Status says how far something is known.
type Status string

// The status words of the wire.
const (
	Confirmed       Status = "confirmed"
	SyntaxConfirmed Status = "syntax-confirmed"
	Inferred        Status = "inferred"
	Unconfirmed     Status = "unconfirmed"
	NotAnalyzed     Status = "not-analyzed"
	ReadFailed      Status = "read-failed"
	SafetySkipped   Status = "safety-skipped"
	BudgetExhausted Status = "budget-exhausted"
	Interrupted     Status = "interrupted"
)

// Parts are what an analysis gathered. They must have been checked against each other.
type Parts struct {
	SessionID string
	Workspace string
	Scope     []string
	// Files are sorted by path.
	Files            []*File
	Omissions        []Cause
	ManifestProblems []ManifestProblem
	ExhaustedBudgets []string
	Interrupted      bool
	// ObservationBytes bounds the text of one piece of evidence.
	ObservationBytes int
	// Previous is the snapshot that this one replaces, if any. It is not kept.
	Previous *Snapshot
}

// A Snapshot is one analysis of a workspace.
type Snapshot struct {
	SessionID string
	// Workspace is the absolute path of the root. It belongs in no output.
	Workspace string
	// Scope is empty when the whole workspace was analysed.
	Scope []string
	// Files holds every listed file, read or not, sorted by path.
	Files       []*File
	Coverage    Coverage
	Incremental IncrementalSummary

	observationBytes int
	byPath           map[string]*File
	byKey            func() map[evidenceKey]*File
	graph            func() *Graph
	flows            func() flows
	centrality       func() []float64
}

// New takes ownership of parts.
func New(parts Parts) *Snapshot {
	s := &Snapshot{
		SessionID: parts.SessionID, Workspace: parts.Workspace, Scope: parts.Scope, Files: parts.Files,
		observationBytes: parts.ObservationBytes, byPath: make(map[string]*File, len(parts.Files)),
	}
	for i, file := range s.Files {
		file.Index = i
		s.byPath[file.Path] = file
	}
	s.Coverage = coverageOf(parts)
	s.Incremental = incrementalSummary(parts.Previous, s)
	s.byKey = sync.OnceValue(s.indexKeys)
	s.graph = sync.OnceValue(func() *Graph { return newGraph(s) })
	s.centrality = sync.OnceValue(s.rank)
	s.flows = sync.OnceValue(s.newFlows)
	return s
}

// File returns nil if the path was not listed.
func (s *Snapshot) File(path string) *File { return s.byPath[path] }

// Under returns the files at any depth below a folder, which is "." for the root.
func (s *Snapshot) Under(folder string) []*File { return Under(s.Files, folder) }

// Declaration follows a bound target. It returns nil for an unbound one.
func (s *Snapshot) Declaration(target Target) (*File, *Declaration) {
	file := s.byPath[target.Path]
	if file == nil || int(target.Declaration) >= len(file.Declarations) {
		return nil, nil
	}
	return file, &file.Declarations[target.Declaration]
}

// The relations of an edge that come from source code.
const (
	RelationImports    = "imports"
	RelationReferences = "references"
)

// An Edge is a link that stays inside the workspace. Link.Target is a file, or a package's folder.
type Edge struct {
	From     *File
	Link     *Link
	Relation string
}

// EvidenceID names the import that makes the edge.
func (e Edge) EvidenceID() string { return e.From.ImportID(e.Link) }

// Edges yields every link to a file or folder, by path and then in source order. Two imports of one
// target are two edges.
func (s *Snapshot) Edges() iter.Seq[Edge] {
	return func(yield func(Edge) bool) {
		for _, file := range s.Files {
			for i := range file.Links {
				edge := Edge{From: file, Link: &file.Links[i], Relation: RelationImports}
				if edge.Link.Kind == LinkReference {
					edge.Relation = RelationReferences
				}
				if edge.Link.Internal() && !yield(edge) {
					return
				}
			}
		}
	}
}
