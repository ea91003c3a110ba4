package snapshot

import "strings"

// A Graph says which file depends on which. Its slices are indexed like Snapshot.Files.
type Graph struct {
	// Dependants lists, for each file, the arcs that lead to it.
	Dependants [][]Arc
	// Packages maps a folder that is imported as a whole to the files that such an import brings in.
	Packages map[string][]*File
	// PackageImporters lists the imports of each such folder.
	PackageImporters map[string][]Arc
	// Units groups the files that see each other's declarations without an import.
	Units map[string][]*File

	users [][]float32
}

// An Arc is one file's dependence on another, or on a package. There is one for each such pair.
type Arc struct {
	// From is an index into Snapshot.Files.
	From int32
	// Link is an index into From's Links, or -1 if it only uses names of the other file.
	Link int32
	// Use is an index into From's Uses, or -1 if it names nothing that the other file declares.
	Use int32
	// Names counts the other file's declarations that From uses.
	Names int32
}

// Graph is built on first use.
func (s *Snapshot) Graph() *Graph { return s.graph() }

// Users counts the other files that use a declaration, each by the weight of its role.
func (g *Graph) Users(file *File, declaration int) float64 {
	if counts := g.users[file.Index]; counts != nil {
		return float64(counts[declaration])
	}
	return 0
}

func newGraph(s *Snapshot) *Graph {
	g := &Graph{
		Dependants: make([][]Arc, len(s.Files)), users: make([][]float32, len(s.Files)),
		Packages: map[string][]*File{}, PackageImporters: map[string][]Arc{}, Units: map[string][]*File{},
	}
	for _, file := range s.Files {
		if file.Unit != "" {
			g.Units[file.Unit] = append(g.Units[file.Unit], file)
		}
		g.addLinks(s, file)
		g.addUses(s, file)
	}
	for _, file := range s.Files {
		if folder := file.Dir(); file.Language != nil && g.PackageImporters[folder] != nil && g.imported(s, file) {
			g.Packages[folder] = append(g.Packages[folder], file)
		}
	}
	return g
}

// imported reports whether an import of the file's folder brings the file in.
func (g *Graph) imported(s *Snapshot, file *File) bool {
	importer := s.Files[g.PackageImporters[file.Dir()][0].From]
	return importer.Language.Name == file.Language.Name && !strings.HasSuffix(file.Path, "_test.go")
}

func (g *Graph) addLinks(s *Snapshot, file *File) {
	for i := range file.Links {
		var arc *Arc
		switch link := &file.Links[i]; {
		case link.Kind == LinkFolder:
			g.PackageImporters[link.Target], arc = arcFrom(g.PackageImporters[link.Target], file)
		case link.Internal():
			arc = g.arc(file, s.File(link.Target))
		}
		if arc != nil && arc.Link < 0 {
			arc.Link = int32(i)
		}
	}
}

func (g *Graph) addUses(s *Snapshot, file *File) {
	// The use that best shows why: the first call, or else the first mention, or else the import.
	best := make([]int32, len(file.Targets)) // one-based
	for i, use := range file.Uses {
		if held := best[use.Target]; held == 0 || use.Kind < file.Uses[held-1].Kind {
			best[use.Target] = int32(i) + 1
		}
	}
	for i, target := range file.Targets {
		if target.Path == "" || target.Path == file.Path || best[i] == 0 {
			continue
		}
		owner, declaration := s.Declaration(target)
		if arc := g.arc(file, owner); arc != nil && declaration != nil {
			if g.users[owner.Index] == nil {
				g.users[owner.Index] = make([]float32, len(owner.Declarations))
			}
			g.users[owner.Index][target.Declaration] += float32(file.Role.Weight())
			arc.Names++
			if use := best[i] - 1; arc.Use < 0 || file.Uses[use].Kind < file.Uses[arc.Use].Kind {
				arc.Use = use
			}
		}
	}
}

func (g *Graph) arc(from, to *File) (arc *Arc) {
	if to != nil && to != from {
		g.Dependants[to.Index], arc = arcFrom(g.Dependants[to.Index], from)
	}
	return arc
}

// arcFrom relies on files being added one at a time: an arc from this file can only be the last.
func arcFrom(arcs []Arc, from *File) ([]Arc, *Arc) {
	if len(arcs) == 0 || arcs[len(arcs)-1].From != int32(from.Index) {
		arcs = append(arcs, Arc{From: int32(from.Index), Link: -1, Use: -1})
	}
	return arcs, &arcs[len(arcs)-1]
}
