package atlas

import (
	"iter"
	"maps"
	"path"
	"slices"
	"strings"

	"repoatlas/supervisor/internal/snapshot"
)

// maxDeclarationsListed bounds one file's share of the evidence.
const maxDeclarationsListed = 500

// A Node is a listed file, or a folder that holds one. Its id is its path.
type Node struct {
	ID    string `json:"id"`
	Label string `json:"label"`
	// Kind is file, directory or config.
	Kind   string          `json:"kind"`
	Status snapshot.Status `json:"status"`
	Role   snapshot.Role   `json:"role,omitempty"`
}

// An Edge leads from a file to a file, or to the folder of a Go package.
type Edge struct {
	From        string          `json:"from"`
	To          string          `json:"to"`
	Relation    string          `json:"relation"`
	Specifier   string          `json:"specifier"`
	EvidenceIDs []string        `json:"evidenceIds"`
	Status      snapshot.Status `json:"status"`
}

// A Parse says what became of one file of code.
type Parse struct {
	RelativePath     string          `json:"relativePath"`
	Status           snapshot.Status `json:"status"`
	Parser           string          `json:"parser"`
	ObservationCount int             `json:"observationCount"`
	Reason           string          `json:"reason,omitempty"`
}

func fileNode(file *snapshot.File) Node {
	node := Node{ID: file.Path, Label: path.Base(file.Path), Kind: "file", Status: file.Status, Role: file.Role}
	if file.Role == snapshot.RoleConfig {
		node.Kind = "config"
	}
	return node
}

func folderNode(folder string) Node {
	return Node{ID: folder, Label: path.Base(folder), Kind: "directory", Status: snapshot.Confirmed}
}

// Nodes yields each folder before what is in it.
func (a *Atlas) Nodes() iter.Seq[Node] {
	return func(yield func(Node) bool) {
		seen := map[string]bool{}
		for _, file := range a.Snapshot.Files {
			var fresh []string
			for folder := file.Dir(); !seen[folder]; folder = path.Dir(folder) {
				seen[folder], fresh = true, append(fresh, folder)
			}
			for _, folder := range slices.Backward(fresh) {
				if !yield(folderNode(folder)) {
					return
				}
			}
			if !yield(fileNode(file)) {
				return
			}
		}
	}
}

// countFolders counts the folders that Nodes yields. The files of each are neighbours in path order.
func countFolders(files []*snapshot.File) int {
	count, last := min(len(files), 1), "" // the root
	for _, file := range files {
		shared := 0
		for shared < min(len(last), len(file.Path)) && last[shared] == file.Path[shared] {
			shared++
		}
		count, last = count+strings.Count(file.Path[shared:], "/"), file.Path
	}
	return count
}

type edgeKey struct {
	target, specifier string
	kind              snapshot.LinkKind
}

func keyOf(link *snapshot.Link) edgeKey { return edgeKey{link.Target, link.Specifier, link.Kind} }

// edgesOf merges a file's imports of one target by one specifier.
func edgesOf(file *snapshot.File) (edges []Edge) {
	index := map[edgeKey]int{}
	for i := range file.Links {
		link := &file.Links[i]
		if !link.Internal() {
			continue
		}
		edge := Edge{From: file.Path, To: link.Target, Relation: snapshot.RelationImports, Specifier: link.Specifier, Status: snapshot.SyntaxConfirmed}
		if link.Kind == snapshot.LinkReference {
			edge.Relation = snapshot.RelationReferences
		}
		key := keyOf(link)
		at, known := index[key]
		if !known {
			at, index[key], edges = len(edges), len(edges), append(edges, edge)
		}
		if id, ids := file.ImportID(link), edges[at].EvidenceIDs; !known || ids[len(ids)-1] != id {
			edges[at].EvidenceIDs = append(edges[at].EvidenceIDs, id)
		}
	}
	return edges
}

// Edges yields imports by path and source order, and then what manifests configure.
func (a *Atlas) Edges() iter.Seq[Edge] {
	return func(yield func(Edge) bool) {
		for _, file := range a.Snapshot.Files {
			if !yieldAll(yield, edgesOf(file)) {
				return
			}
		}
		yieldAll(yield, a.configures)
	}
}

func yieldAll[T any](yield func(T) bool, items []T) bool {
	return !slices.ContainsFunc(items, func(item T) bool { return !yield(item) })
}

// Evidence yields what conclusions cite, and then each file's imports, exports and top-level declarations.
func (a *Atlas) Evidence() iter.Seq[snapshot.Evidence] {
	return func(yield func(snapshot.Evidence) bool) {
		for _, id := range slices.Sorted(maps.Keys(a.cited)) {
			if !yield(a.cited[id]) {
				return
			}
		}
		var observed []snapshot.Evidence
		listed := map[string]bool{}
		for _, file := range a.Snapshot.Files {
			clear(listed)
			observed = a.appendObservations(observed[:0], file)
			for _, evidence := range observed {
				if _, cited := a.cited[evidence.EvidenceID]; cited || listed[evidence.EvidenceID] {
					continue
				}
				if listed[evidence.EvidenceID] = true; !yield(evidence) {
					return
				}
			}
		}
	}
}

func (a *Atlas) appendObservations(observed []snapshot.Evidence, file *snapshot.File) []snapshot.Evidence {
	for i := range file.Links {
		observed = append(observed, a.Snapshot.ImportEvidence(file, &file.Links[i]))
	}
	listed := 0
	for i := 0; i < len(file.Declarations) && listed < maxDeclarationsListed; i++ {
		if declaration := &file.Declarations[i]; declaration.Container == "" {
			listed, observed = listed+1, append(observed, a.Snapshot.DeclarationEvidence(file, declaration))
			if declaration.Exported && file.Role == snapshot.RoleSource {
				observed = append(observed, a.Snapshot.ExportEvidence(file, declaration))
			}
		}
	}
	return observed
}

func parseOf(file *snapshot.File) Parse {
	parse := Parse{RelativePath: file.Path, Status: file.ParseStatus, Parser: "none", ObservationCount: file.ObservationCount(), Reason: file.ParseCause}
	if file.Language != nil {
		parse.Parser = file.Language.Parser
	}
	if !file.HasText() {
		parse.Status, parse.Reason = file.Status, file.Cause
	}
	return parse
}

// Parses yields one entry for each file of code.
func (a *Atlas) Parses() iter.Seq[Parse] {
	return func(yield func(Parse) bool) {
		for _, file := range a.Snapshot.Files {
			if file.IsCode() && !yield(parseOf(file)) {
				return
			}
		}
	}
}
