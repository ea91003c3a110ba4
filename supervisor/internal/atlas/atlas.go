// Package atlas draws conclusions from a snapshot and a survey: what a project is, where it starts,
// how its parts depend on each other, and what to read first.
//
// An Atlas holds only the conclusions and the evidence that they cite. The long lists (nodes, edges,
// all evidence) are walked on demand, so that a report costs little more than its analysis.
package atlas

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"repoatlas/contracts/gen/surveyv1"
	"repoatlas/supervisor/internal/snapshot"
)

// Version is that of the atlas's JSON form.
const Version = "1"

// An Atlas never changes once drawn.
type Atlas struct {
	Snapshot *snapshot.Snapshot
	// Coverage is the snapshot's, with the manifests that the survey could not use.
	Coverage    snapshot.Coverage
	Project     Project
	Packages    []Package
	Conclusions []Conclusion
	// Areas are the few packages or folders that a picture shows, the weightiest first.
	Areas       []Area
	Commands    []Command
	Limitations []Phrase

	snapshotTotals Totals
	configures     []Edge
	cited          map[string]snapshot.Evidence
}

// Project is the summary. Its lists hold names or paths; the reasons are in the conclusions.
type Project struct {
	Name            string   `json:"name"`
	Summary         string   `json:"summary"`
	TechStack       []string `json:"techStack"`
	Entries         []string `json:"entries"`
	CoreDirectories []string `json:"coreDirectories"`
	RuntimeConfig   []string `json:"runtimeConfig"`
	TestConfig      []string `json:"testConfig"`
	ReadingOrder    []string `json:"readingOrder"`
}

// Fingerprint changes whenever the files that the atlas was drawn from do.
func (a *Atlas) Fingerprint() string {
	sum := sha256.New()
	for _, file := range a.Snapshot.Files {
		sum.Write([]byte(file.FileID()))
	}
	return hex.EncodeToString(sum.Sum(nil))
}

// A drawing is an atlas in the making.
type drawing struct {
	*Atlas
	facts *facts
	// product says, for each file, whether it is code that the project exists for.
	product []bool
	// weight is a product file's centrality, and 0 for any other.
	weight      []float64
	totalWeight float64
	// needs lists what each product file depends on in the product.
	needs   [][]need
	imports []innerImport
	// owner is the index in Packages of each product file's package, or -1.
	owner []int
}

// A need is the far end of a snapshot.Arc.
type need struct {
	file *snapshot.File
	arc  snapshot.Arc
}

func draw(snap *snapshot.Snapshot, found *facts) *Atlas {
	d := &drawing{facts: found, Atlas: &Atlas{
		Snapshot: snap, Packages: []Package{}, Conclusions: []Conclusion{}, cited: map[string]snapshot.Evidence{},
		Project: Project{
			TechStack: []string{}, Entries: []string{}, CoreDirectories: []string{},
			RuntimeConfig: []string{}, TestConfig: []string{}, ReadingOrder: []string{},
		},
	}}
	d.Coverage = snap.CoverageWith(found.manifestProblems())
	d.findProduct()
	d.findImports()
	d.findPackages()

	d.identity()
	d.stack()
	entries := d.entryPoints()
	d.inferSummary(entries)
	d.readingOrder(entries)
	d.commands()
	d.structure()
	d.cycles()
	d.configuration()
	d.limitations()
	return d.Atlas
}

func (d *drawing) findProduct() {
	files := d.Snapshot.Files
	d.product, d.weight, d.needs = make([]bool, len(files)), make([]float64, len(files)), make([][]need, len(files))
	role := productRole(d.Snapshot)
	for i, file := range files {
		d.product[i] = file.Role == role && file.IsCode() && !inOtherSourceSet(file.Path)
	}
	for _, aside := range d.facts.Packages {
		if aside.Aside {
			for _, file := range d.Snapshot.Under(aside.Folder) {
				d.product[file.Index] = false
			}
		}
	}
	const unparsedWeight = 0.01
	for i, score := range d.Snapshot.Centrality() {
		if d.product[i] {
			d.weight[i] = max(score, unparsedWeight)
			d.totalWeight += d.weight[i]
		}
	}
	for to, arcs := range d.Snapshot.Graph().Dependants {
		for _, arc := range arcs {
			if d.product[to] && d.product[arc.From] {
				d.needs[arc.From] = append(d.needs[arc.From], need{files[to], arc})
			}
		}
	}
}

// inOtherSourceSet knows src/demo/java, src/jmh/java and their like from src/main/java.
func inOtherSourceSet(file string) bool {
	before, _, inJava := strings.Cut(file, "/java/")
	return inJava && path.Base(path.Dir(before)) == "src" && path.Base(before) != "main"
}

// productRole is source, unless there is none: a collection of examples, or an analysis of tests alone.
func productRole(snap *snapshot.Snapshot) snapshot.Role {
	counts, commonest := map[snapshot.Role]int{}, snapshot.RoleSource
	for _, file := range snap.Files {
		if file.Role == snapshot.RoleSource && file.IsCode() {
			return snapshot.RoleSource
		}
		// Source in a language that we do not know still outvotes a few scripts.
		if file.Role != snapshot.RoleSource && (!file.IsCode() || file.Role == snapshot.RoleConfig) {
			continue
		}
		if counts[file.Role]++; counts[file.Role] > counts[commonest] {
			commonest = file.Role
		}
	}
	return commonest
}

func (d *drawing) identity() {
	d.Project.Name = cmp.Or(d.facts.Name.GetText(), filepath.Base(d.Snapshot.Workspace))
	if summary := d.facts.Summary; summary != nil {
		d.Project.Summary = summary.Text
		d.conclude(About, snapshot.Confirmed, words(summary.Text), d.citePlace(summary.Place))
	}
}

var stackHeadings = []struct {
	kind    surveyv1.TechnologyKind
	heading string
}{
	{surveyv1.TechnologyKind_TECHNOLOGY_KIND_LANGUAGE, "Languages: "},
	{surveyv1.TechnologyKind_TECHNOLOGY_KIND_FRAMEWORK, "Frameworks: "},
	{surveyv1.TechnologyKind_TECHNOLOGY_KIND_PACKAGE_MANAGER, "Package managers: "},
	{surveyv1.TechnologyKind_TECHNOLOGY_KIND_BUILD, "Build tools: "},
	{surveyv1.TechnologyKind_TECHNOLOGY_KIND_TEST, "Test tools: "},
}

func (d *drawing) stack() {
	const mostOfKind = 8
	for _, group := range stackHeadings {
		var names []string
		var cited []string
		for _, used := range d.facts.Stack {
			if used.Kind == group.kind && len(names) < mostOfKind {
				names, cited = append(names, used.Name), append(cited, d.citePlace(d.bestExample(used)))
			}
		}
		if names != nil {
			d.Project.TechStack = append(d.Project.TechStack, names...)
			d.conclude(Stack, snapshot.Confirmed, words(group.heading+strings.Join(names, ", ")), cited...)
		}
	}
	d.mostImported()
}

// bestExample shows a language by its most central file, and anything else where it is declared.
func (d *drawing) bestExample(used *surveyv1.Technology) *surveyv1.Place {
	best := d.Snapshot.File(used.Place.GetPath())
	if best == nil || used.Kind != surveyv1.TechnologyKind_TECHNOLOGY_KIND_LANGUAGE {
		return used.Place
	}
	extension := path.Ext(best.Path)
	for i, file := range d.Snapshot.Files {
		if d.weight[i] > d.weight[best.Index] && strings.HasSuffix(file.Path, extension) {
			best = file
		}
	}
	return &surveyv1.Place{Path: best.Path}
}

// mostImported names the third-party packages that the most product files import.
func (d *drawing) mostImported() {
	type external struct {
		files  int
		first  *snapshot.File
		link   *snapshot.Link
		latest *snapshot.File
	}
	byName := map[string]*external{}
	var all []*external
	for i, file := range d.Snapshot.Files {
		for j := 0; d.product[i] && j < len(file.Links); j++ {
			link := &file.Links[j]
			if link.Kind != snapshot.LinkExternal {
				continue
			}
			if byName[link.Target] == nil {
				byName[link.Target] = &external{first: file, link: link}
				all = append(all, byName[link.Target])
			}
			if used := byName[link.Target]; used.latest != file {
				used.files, used.latest = used.files+1, file
			}
		}
	}
	slices.SortStableFunc(all, func(a, b *external) int { return b.files - a.files })
	var names, cited []string
	for _, used := range head(all, 4) {
		names, cited = append(names, used.link.Target), append(cited, d.cite(d.Snapshot.ImportEvidence(used.first, used.link)))
	}
	if names != nil {
		d.conclude(Stack, snapshot.SyntaxConfirmed, words("Most imported: ").then(quotedList(names)), cited...)
	}
}

func (d *drawing) configuration() {
	d.Project.RuntimeConfig = d.settings("Runtime: ", d.facts.RuntimeConfig)
	d.Project.TestConfig = d.settings("Test configuration: ", d.facts.TestConfig)
}

// settings concludes from the first few statements, and returns the paths of some more.
func (d *drawing) settings(heading string, statements []*surveyv1.Statement) []string {
	const mostShown, mostListed = 4, 12
	// Those that say something come before those that only name a file.
	statements = slices.Clone(statements)
	slices.SortStableFunc(statements, func(a, b *surveyv1.Statement) int { return min(len(b.Text), 1) - min(len(a.Text), 1) })
	paths, said := []string{}, map[string]bool{}
	var parts []Phrase
	var cited []string
	for _, statement := range statements {
		file, subject := statement.Place.GetPath(), firstWord(statement.Text)
		if subject != "" && said[subject] || d.Snapshot.File(file) == nil {
			continue
		}
		said[subject] = true
		if len(paths) < mostListed && !slices.Contains(paths, file) {
			paths = append(paths, file)
		}
		if len(parts) < mostShown {
			part := quote("%s", file)
			if statement.Text != "" {
				part = quote("%s", statement.Text)
			}
			parts, cited = append(parts, part), append(cited, d.citePlace(statement.Place))
		}
	}
	if parts != nil {
		d.conclude(Configuration, snapshot.Confirmed, words(heading).then(joined(parts, ", ")), cited...)
	}
	return paths
}

func head[T any](list []T, most int) []T { return list[:min(len(list), most)] }
