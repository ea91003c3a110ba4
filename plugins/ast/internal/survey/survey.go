// Package survey reads what a repository says about itself: its packages, stack, entry points and
// commands. Every fact names the file and line that it comes from.
//
// Each ecosystem has one file here, and one line in ecosystems.
package survey

import (
	"cmp"
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"google.golang.org/grpc"

	"repoatlas/contracts/gen/surveyv1"
)

// ecosystems maps a manifest's base name to its reader.
var ecosystems = map[string]func(*survey, *unit){
	"package.json":        (*survey).npm,
	"deno.json":           (*survey).deno,
	"deno.jsonc":          (*survey).deno,
	"go.mod":              (*survey).goModule,
	"pyproject.toml":      (*survey).python,
	"setup.cfg":           (*survey).python,
	"setup.py":            (*survey).python,
	"requirements.txt":    (*survey).python,
	"Pipfile":             (*survey).python,
	"Cargo.toml":          (*survey).cargo,
	"pom.xml":             (*survey).maven,
	"build.gradle":        (*survey).gradle,
	"build.gradle.kts":    (*survey).gradle,
	"settings.gradle":     (*survey).gradle,
	"settings.gradle.kts": (*survey).gradle,
}

// maxManifests bounds one survey. Outer manifests are read first.
const maxManifests = 5000

// Register adds the service to a plugin's server.
func Register(server grpc.ServiceRegistrar) { surveyv1.RegisterSurveyServiceServer(server, service{}) }

type service struct {
	surveyv1.UnimplementedSurveyServiceServer
}

func (service) Survey(ctx context.Context, request *surveyv1.SurveyRequest) (*surveyv1.SurveyResponse, error) {
	s := &survey{tree: newTree(request), seen: map[[2]string]bool{}, workspaces: map[[2]string]*workspace{}}
	s.rootCommands()
	s.rootWorkspaces()
	for i, manifest := range s.manifests() {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if i == maxManifests {
			s.problem(manifest, 0, "this and later manifests were not surveyed, since there are too many")
			break
		}
		ecosystems[path.Base(manifest)](s, &unit{manifest: manifest, Package: &surveyv1.Package{Folder: path.Dir(manifest)}})
		clear(s.hits) // so that memory does not grow with the packages
	}
	return s.response(), nil
}

// A survey is one answer in the making.
type survey struct {
	*tree
	units []*unit
	// Keyed by ecosystem and folder.
	seen       map[[2]string]bool
	workspaces map[[2]string]*workspace
	// root holds the facts that belong to no package.
	root unit
}

// A unit is one package with the facts drawn from it, which count only if it is part of the product.
type unit struct {
	*surveyv1.Package
	manifest      string
	workspace     *workspace // that lists it
	stack         []*surveyv1.Technology
	entries       []*surveyv1.Entry
	commands      []*surveyv1.Command
	runtime, test []*surveyv1.Statement
}

func (s *survey) manifests() []string {
	var found []string
	for _, file := range s.paths {
		if ecosystems[path.Base(file)] != nil {
			found = append(found, file)
		}
	}
	slices.SortStableFunc(found, func(a, b string) int { return cmp.Compare(depth(a), depth(b)) })
	return found
}

// admit adds a package, unless another manifest of its ecosystem has already described its folder.
func (s *survey) admit(u *unit, ecosystem string) bool {
	key := [2]string{ecosystem, u.Folder}
	if s.seen[key] {
		return false
	}
	s.seen[key] = true
	u.Ecosystem, u.Place = ecosystem, at(u.manifest, 0)
	s.enrol(u)
	s.units = append(s.units, u)
	return true
}

func (s *survey) response() *surveyv1.SurveyResponse {
	answer := &surveyv1.SurveyResponse{Guides: s.guides()}
	product := []*unit{&s.root}
	for _, u := range s.units {
		u.Name = cmp.Or(brief(u.Name), strings.TrimPrefix(path.Base(u.Folder), "."))
		u.Workspace = s.workspaces[[2]string{u.Ecosystem, u.Folder}] != nil
		answer.Packages = append(answer.Packages, u.Package)
		if !u.Aside {
			product = append(product, u)
		}
	}
	s.languages()
	s.configuration()
	s.deployedEntries()
	for _, u := range product {
		answer.Entries = append(answer.Entries, u.entries...)
		answer.Commands = append(answer.Commands, u.commands...)
		answer.RuntimeConfig = append(answer.RuntimeConfig, u.runtime...)
		answer.TestConfig = append(answer.TestConfig, u.test...)
	}
	answer.Stack = mergeStacks(product)
	answer.Name, answer.Summary = s.identity()
	answer.Problems = s.problems
	answer.WantedPaths = slices.Sorted(maps.Keys(s.wanted))
	return answer
}

// inProduct reports whether a file lies outside every package that was set aside.
func (s *survey) inProduct(file string) bool {
	for folder := path.Dir(file); folder != "." && folder != "/"; folder = path.Dir(folder) {
		if s.asideFolders[folder] {
			return false
		}
	}
	return true
}

func (s *survey) setAside(u *unit) {
	if u.Folder != "." {
		u.Aside, s.asideFolders[u.Folder] = true, true
	}
}

func (u *unit) file(name string) string { return path.Join(u.Folder, name) }

func (u *unit) named(name string, place *surveyv1.Place) {
	if name != "" && u.Name == "" {
		u.Name, u.Place = name, place
	}
}

func (u *unit) described(text string, place *surveyv1.Place) {
	if strings.TrimSpace(text) != "" && u.Summary == nil {
		u.Summary = statement(text, place)
	}
}

// enter records an entry point, unless its file was not found.
func (u *unit) enter(kind surveyv1.EntryKind, name, file string, place *surveyv1.Place, inferred bool) {
	if file != "" && len(u.entries) < maxEntries {
		u.entries = append(u.entries, &surveyv1.Entry{
			Kind: kind, Name: brief(name), Path: file, Place: place, PackageFolder: u.GetFolder(), Inferred: inferred,
		})
	}
}

// declares records a command that a manifest spells out.
func (u *unit) declares(purpose surveyv1.Purpose, words string, place *surveyv1.Place) *surveyv1.Command {
	command := &surveyv1.Command{Purpose: purpose, Argv: strings.Fields(words), Folder: cmp.Or(u.GetFolder(), "."), Place: place}
	u.commands = append(u.commands, command)
	return command
}

// usually records the toolchain's usual command.
func (u *unit) usually(purpose surveyv1.Purpose, words string, place *surveyv1.Place) {
	u.declares(purpose, words, place).Inferred = true
}

func (u *unit) requires(text string, place *surveyv1.Place) {
	u.runtime = append(u.runtime, statement(text, place))
}

const (
	program     = surveyv1.EntryKind_ENTRY_KIND_PROGRAM
	application = surveyv1.EntryKind_ENTRY_KIND_APPLICATION
	library     = surveyv1.EntryKind_ENTRY_KIND_LIBRARY
	subpath     = surveyv1.EntryKind_ENTRY_KIND_SUBPATH

	toBuild = surveyv1.Purpose_PURPOSE_BUILD
	toTest  = surveyv1.Purpose_PURPOSE_TEST
	toCheck = surveyv1.Purpose_PURPOSE_CHECK
	toRun   = surveyv1.Purpose_PURPOSE_RUN

	maxEntries   = 500 // of one package
	maxTextRunes = 320
)

func at(file string, line int) *surveyv1.Place {
	return &surveyv1.Place{Path: file, Line: uint32(line)}
}

func statement(text string, place *surveyv1.Place) *surveyv1.Statement {
	return &surveyv1.Statement{Text: brief(text), Place: place}
}

// brief puts repository text on one short line of valid UTF-8.
func brief(text string) string {
	runes := []rune(strings.Join(strings.Fields(text), " "))
	if len(runes) > maxTextRunes {
		return string(runes[:maxTextRunes]) + "…"
	}
	return string(runes)
}

func depth(file string) int { return strings.Count(file, "/") }

type entryKind = surveyv1.EntryKind
