package atlas

import (
	"path"
	"slices"
	"strings"

	"repoatlas/contracts/gen/surveyv1"
	"repoatlas/supervisor/internal/snapshot"
)

const (
	program     = surveyv1.EntryKind_ENTRY_KIND_PROGRAM
	application = surveyv1.EntryKind_ENTRY_KIND_APPLICATION
	library     = surveyv1.EntryKind_ENTRY_KIND_LIBRARY
	subpath     = surveyv1.EntryKind_ENTRY_KIND_SUBPATH

	maxEntries = 8
)

// An entryPoint is a file at which the project is run or imported.
type entryPoint struct {
	file     *snapshot.File
	kind     surveyv1.EntryKind
	role     Phrase
	name     string
	status   snapshot.Status
	evidence *surveyv1.Place
	// launcher marks a script that only loads the entry point before it.
	launcher bool
	// reach is the share of the product's weight that the file leads to.
	reach, score float64
}

// entryPoints concludes on the chief entry points, and returns them, the chief one first.
func (d *drawing) entryPoints() []*entryPoint {
	found := d.declaredEntries()
	found = append(found, d.programs(found)...)
	found = append(found, d.undeclaredLibraries(found)...)
	if found == nil {
		found = d.conventionalEntries()
	}
	d.rank(found)

	var chief []*entryPoint
	others, seen := map[surveyv1.EntryKind][]*entryPoint{}, map[*snapshot.File]bool{}
	for _, e := range found {
		switch {
		case seen[e.file] || e.score < 0:
		case len(chief) < maxEntries && (e.score >= found[0].score/8 || d.isOwnLibrary(e)):
			chief, d.Project.Entries = append(chief, e), append(d.Project.Entries, e.file.Path)
			d.conclude(Entry, e.status, quote("%s: ", e.file.Path).then(e.role), d.citePlace(e.evidence)).Path = e.file.Path
		case e.launcher:
		case e.kind == application:
			others[program] = append(others[program], e)
		default:
			others[e.kind] = append(others[e.kind], e)
		}
		seen[e.file] = true
	}
	d.describeOthers("more program", others[program])
	d.describeOthers("more export", others[subpath])
	return chief
}

// isOwnLibrary is true of what is published under the project's name, which matters however little it leads to.
func (d *drawing) isOwnLibrary(e *entryPoint) bool {
	return e.kind == library && path.Base(e.evidence.GetPath()) == "package.json" && d.namesProject(e.name)
}

func (d *drawing) describeOthers(noun string, others []*entryPoint) {
	if others == nil {
		return
	}
	var names, cited []string
	for _, e := range others {
		if len(names) < 3 && !slices.Contains(names, e.name) {
			names, cited = append(names, e.name), append(cited, d.citePlace(e.evidence))
		}
	}
	opening := ": "
	if len(others) > len(names) {
		opening = ", such as "
	}
	d.conclude(Entry, snapshot.Confirmed, words(Count(len(others), noun)+opening).then(quotedList(names)), cited...)
}

func (d *drawing) declaredEntries() (found []*entryPoint) {
	for _, declared := range d.facts.Entries {
		e := &entryPoint{
			file: d.Snapshot.File(declared.Path), kind: declared.Kind, name: declared.Name, status: snapshot.Confirmed, evidence: declared.Place,
		}
		if path.Ext(declared.Path) == ".java" && strings.Contains(declared.Path, "/examples/") {
			continue // the main class of a jar of examples
		}
		if declared.Inferred {
			e.status = snapshot.Inferred
		}
		switch e.kind {
		case program:
			e.role = quote("the %s command", e.name)
			if last := len(found) - 1; last >= 0 && found[last].kind == program && found[last].name == e.name && found[last].status == snapshot.Inferred {
				e.role, e.launcher = quote("launcher of the %s command", e.name), true
			}
		case application:
			e.role, e.name = words(declared.Name), declared.Path
		default:
			e.role = quote("what importing %s gives", e.name)
		}
		found = append(found, e)
		if manifest := d.Snapshot.File(declared.Place.GetPath()); manifest != nil && manifest.Role == snapshot.RoleConfig {
			if id := d.citePlace(declared.Place); id != "" {
				d.configures = append(d.configures, Edge{
					From: manifest.Path, To: declared.Path, Relation: "configures", Specifier: declared.Name, EvidenceIDs: []string{id}, Status: e.status,
				})
			}
		}
	}
	return found
}

// programs are the files in which the parser saw a main function, where no manifest speaks for their language.
func (d *drawing) programs(declared []*entryPoint) (found []*entryPoint) {
	spokenFor := map[int]bool{}
	for _, e := range declared {
		if owner := d.owner[e.file.Index]; owner >= 0 {
			spokenFor[owner] = true
		}
	}
	for i, file := range d.Snapshot.Files {
		if !d.product[i] || file.MainLine == 0 || spokenFor[d.owner[i]] || isChore(file) {
			continue
		}
		found = append(found, &entryPoint{
			file: file, kind: program, name: file.Path, role: quote("the %s program starts here", d.programName(file)), status: snapshot.SyntaxConfirmed,
			evidence: &surveyv1.Place{Path: file.Path, Line: file.MainLine},
		})
	}
	return found
}

// programName is the folder's name where the file is only called main, and else the file's.
func (d *drawing) programName(file *snapshot.File) string {
	stem := strings.TrimSuffix(path.Base(file.Path), path.Ext(file.Path))
	if path.Ext(file.Path) != ".go" && strings.Trim(stem, "_") != "main" {
		return stem
	}
	if folder := strings.TrimSuffix(file.Dir(), "/src"); folder != "." && folder != "src" {
		return path.Base(folder)
	}
	return d.Project.Name
}

var (
	choreFolders = []string{"gen", "generate", "generator", "codegen", "example", "examples", "tool", "tools", "migrations", "contrib"}
	choreEndings = []string{"benchmark", "example", "demo", "sample", "_gen", "/gen", "/generate", "/build"}
)

// isChore tells a program that serves the project's upkeep from one that the project offers.
func isChore(file *snapshot.File) bool {
	top := file.Text[:min(len(file.Text), 2048)]
	if strings.Contains(top, "//go:build ignore") || strings.Contains(top, "// +build ignore") {
		return true
	}
	folders := strings.Split(file.Dir(), "/")
	if i := slices.Index(folders, "cmd"); i >= 0 && !slices.Contains(folders[:i], "internal") {
		return strings.HasPrefix(path.Base(file.Dir()), "gen-") || strings.HasPrefix(path.Base(file.Dir()), "gendoc")
	}
	if i := slices.Index(folders, "java"); i >= 0 { // com/example is a domain name
		folders = folders[min(i+3, len(folders)):]
	}
	stem := "/" + strings.ToLower(strings.TrimSuffix(file.Path, path.Ext(file.Path)))
	return slices.ContainsFunc(folders, func(folder string) bool { return slices.Contains(choreFolders, folder) }) ||
		slices.ContainsFunc(choreEndings, func(ending string) bool { return strings.HasSuffix(stem, ending) }) ||
		path.Ext(file.Path) == ".go" && slices.Contains(folders, "internal")
}

// undeclaredLibraries serves the ecosystems whose manifests name no file: a Go module's root package,
// and the class that a Java library is named for.
func (d *drawing) undeclaredLibraries(known []*entryPoint) (found []*entryPoint) {
	faces := make([]*snapshot.File, len(d.Packages))
	standing := func(file *snapshot.File, p *Package) float64 {
		if stem := strings.TrimSuffix(path.Base(file.Path), path.Ext(file.Path)); strings.EqualFold(stem, path.Base(p.Name)) {
			return 2
		}
		return d.weight[file.Index]
	}
	for i, file := range d.Snapshot.Files {
		if d.owner[i] < 0 {
			continue
		}
		p, face := &d.Packages[d.owner[i]], &faces[d.owner[i]]
		fits := p.Ecosystem == "go" && file.Dir() == p.Folder && file.PackageName != "main" && file.Parsed ||
			path.Ext(file.Path) == ".java" && standing(file, p) == 2
		if fits && (*face == nil || standing(file, p) > standing(*face, p)) {
			*face = file
		}
	}
	for i, face := range faces {
		if face != nil && !slices.ContainsFunc(known, func(e *entryPoint) bool { return e.file == face }) {
			p := d.Packages[i]
			found = append(found, &entryPoint{
				file: face, kind: library, name: p.Name, role: quote("the main file of the library %s", p.Name), status: snapshot.Inferred, evidence: p.declared.Place,
			})
		}
	}
	return found
}

// conventionalEntries is the last resort: a file near the root that is named like a start, and that no source imports.
func (d *drawing) conventionalEntries() (found []*entryPoint) {
	for i, file := range d.Snapshot.Files {
		stem := strings.ToLower(strings.TrimSuffix(strings.TrimPrefix(file.Path, "src/"), path.Ext(file.Path)))
		if d.product[i] && slices.Contains([]string{"main", "index", "app", "server", "cli", "__main__", "program"}, stem) && d.users(file) == 0 {
			found = append(found, &entryPoint{
				file: file, kind: application, name: file.Path, role: words("named like an entry point, and no source imports it"),
				status: snapshot.Inferred, evidence: &surveyv1.Place{Path: file.Path},
			})
		}
	}
	return found
}
