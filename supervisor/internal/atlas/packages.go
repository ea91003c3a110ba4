package atlas

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"repoatlas/contracts/gen/surveyv1"
	"repoatlas/supervisor/internal/snapshot"
)

// A Package is a folder with a manifest and source of its own.
type Package struct {
	Name      string `json:"name"`
	Folder    string `json:"folder"`
	Ecosystem string `json:"ecosystem"`
	Summary   string `json:"summary,omitempty"`
	// WorkspaceMember is set if a workspace's manifest lists it.
	WorkspaceMember bool `json:"workspaceMember"`
	SourceFiles     int  `json:"sourceFiles"`
	// DependsOn holds the folders of the packages that its source imports.
	DependsOn []string `json:"dependsOn"`

	declared *surveyv1.Package
	weight   float64
}

var ecosystemExtensions = map[string][]string{
	"go": {".go"}, "python": {".py", ".pyi"}, "cargo": {".rs"},
	"maven": {".java", ".kt", ".scala", ".groovy"}, "gradle": {".java", ".kt", ".scala", ".groovy"},
	"npm": {".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs", ".vue", ".svelte", ".astro"},
}

// findPackages gives each product file to the innermost package of its own ecosystem.
func (d *drawing) findPackages() {
	d.owner = slices.Repeat([]int{-1}, len(d.Snapshot.Files))
	for i, declared := range d.facts.Packages {
		for _, file := range d.Snapshot.Under(declared.Folder) {
			if d.product[file.Index] && slices.Contains(ecosystemExtensions[declared.Ecosystem], path.Ext(file.Path)) {
				d.owner[file.Index] = i
			}
		}
	}
	numbered := map[int]int{}
	for file, i := range d.owner {
		if i < 0 {
			continue
		}
		if _, seen := numbered[i]; !seen {
			declared := d.facts.Packages[i]
			numbered[i], d.Packages = len(d.Packages), append(d.Packages, Package{
				Name: cmp.Or(declared.Name, d.facts.Name.GetText(), "."), Folder: declared.Folder, Ecosystem: declared.Ecosystem,
				Summary: declared.Summary.GetText(), WorkspaceMember: declared.Member, DependsOn: []string{}, declared: declared,
			})
		}
		d.owner[file] = numbered[i]
		d.Packages[numbered[i]].SourceFiles++
		d.Packages[numbered[i]].weight += d.weight[file]
	}
	for _, t := range d.ties(d.owner) {
		d.Packages[t.from].DependsOn = append(d.Packages[t.from].DependsOn, d.Packages[t.to].Folder)
	}
}

// An innerImport is an import within the product, with a file that it leads to.
type innerImport struct {
	edge snapshot.Edge
	to   *snapshot.File
}

func (d *drawing) findImports() {
	packages := d.Snapshot.Graph().Packages
	for edge := range d.Snapshot.Edges() {
		if !d.product[edge.From.Index] || edge.Relation != snapshot.RelationImports {
			continue
		}
		to := d.Snapshot.File(edge.Link.Target)
		if files := packages[edge.Link.Target]; to == nil && files != nil {
			to = files[max(slices.IndexFunc(files, func(f *snapshot.File) bool { return d.product[f.Index] }), 0)]
		}
		if to != nil && d.product[to.Index] {
			d.imports = append(d.imports, innerImport{edge, to})
		}
	}
}

// A tie counts the imports from one group of files to another, and keeps the first.
type tie struct {
	from, to, imports int
	first             snapshot.Edge
}

// ties takes each file's group, or -1, and returns the strongest ties first.
func (d *drawing) ties(group []int) []*tie {
	var all []*tie
	byEnds := map[[2]int]*tie{}
	for _, imported := range d.imports {
		edge, to := imported.edge, imported.to
		ends := [2]int{group[edge.From.Index], group[to.Index]}
		if ends[0] == ends[1] || ends[0] < 0 || ends[1] < 0 {
			continue
		}
		if byEnds[ends] == nil {
			byEnds[ends] = &tie{from: ends[0], to: ends[1], first: edge}
			all = append(all, byEnds[ends])
		}
		byEnds[ends].imports++
	}
	slices.SortStableFunc(all, func(a, b *tie) int { return b.imports - a.imports })
	return all
}

func (d *drawing) citeEdge(edge snapshot.Edge) string {
	return d.cite(d.Snapshot.ImportEvidence(edge.From, edge.Link))
}

func (d *drawing) packageAt(folder string) *Package {
	var found *Package
	for i := range d.Packages {
		if p := &d.Packages[i]; p.Folder == folder && (found == nil || p.weight > found.weight) {
			found = p
		}
	}
	return found
}

// namesProject reports whether a name is the project's own, give or take a scope and punctuation.
func (d *drawing) namesProject(name string) bool {
	return strings.EqualFold(bareName.Replace(path.Base(name)), bareName.Replace(path.Base(d.Project.Name)))
}

var bareName = strings.NewReplacer("-", "", "_", "", " ", "")

// inferSummary serves a repository that says nothing of itself: its chief package speaks for it, or else its stack.
func (d *drawing) inferSummary(entries []*entryPoint) {
	if d.Project.Summary != "" {
		return
	}
	if len(entries) > 0 && d.owner[entries[0].file.Index] >= 0 {
		if p := d.Packages[d.owner[entries[0].file.Index]]; p.Summary != "" && max(entries[0].reach, p.weight/d.totalWeight) > dominantShare {
			d.Project.Summary = p.Summary
			d.conclude(About, snapshot.Inferred, words(p.Summary), d.citePlace(p.declared.Summary.Place))
			return
		}
	}
	byKind := map[surveyv1.TechnologyKind][]string{}
	for _, used := range d.facts.Stack {
		byKind[used.Kind] = append(byKind[used.Kind], used.Name)
	}
	languages := byKind[surveyv1.TechnologyKind_TECHNOLOGY_KIND_LANGUAGE]
	if languages == nil {
		return
	}
	text := "A project in " + strings.Join(head(languages, 2), " and ")
	if frameworks := byKind[surveyv1.TechnologyKind_TECHNOLOGY_KIND_FRAMEWORK]; frameworks != nil {
		text += ", built on " + strings.Join(head(frameworks, 2), " and ")
	}
	d.Project.Summary = text + "."
	d.conclude(About, snapshot.Inferred, words(d.Project.Summary), d.citePlace(d.bestExample(d.facts.Stack[0])))
}

// describePackages sums up a repository of several packages, and says what the weightiest depend on.
func (d *drawing) describePackages() {
	if len(d.Packages) < 2 {
		return
	}
	ranked := slices.Clone(d.Packages)
	slices.SortStableFunc(ranked, func(a, b Package) int { return cmp.Compare(b.weight, a.weight) })
	const mostNamed = 4
	var parts []Phrase
	var cited []string
	for _, p := range head(ranked, mostNamed) {
		part := quote("%s", p.Name)
		if len(ranked) <= mostNamed && len(p.DependsOn) > 0 {
			var names []string
			for _, folder := range p.DependsOn {
				names = append(names, d.packageAt(folder).Name)
			}
			part = part.then(words(" (uses "), quotedList(names), words(")"))
		}
		parts, cited = append(parts, part), append(cited, d.citePlace(p.declared.Place))
	}
	opening := Count(len(ranked), "package") + ": "
	if len(ranked) > mostNamed {
		opening = Count(len(ranked), "package") + ", the most central being "
	}
	d.conclude(Structure, snapshot.Confirmed, words(opening).then(joined(parts, ", ")), cited...)
}
