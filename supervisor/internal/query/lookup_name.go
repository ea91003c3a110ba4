package query

import (
	"cmp"
	"slices"
	"strings"

	"repoatlas/supervisor/internal/snapshot"
)

const (
	maxDefinitions = 20
	// Only the first few of several definitions come with their source.
	definitionsWithSource = 3
	sourceLines           = 60
	fewSourceLines        = 12
	maxMembers            = 60
	referenceBytes        = 140
	// Further references in one file are given by their lines alone.
	excerptsByFile = 3
)

// A NameResult has the likeliest definition first. Its references follow in the same order, and
// those that match by name alone come last.
type NameResult struct {
	Common
	TotalDefinitions int          `json:"totalDefinitions"`
	Definitions      []Definition `json:"definitions"`
	TotalReferences  int          `json:"totalReferences"`
	InferredCount    int          `json:"inferredCount"`
	References       []Reference  `json:"references"`
	NearestNames     []string     `json:"nearestNames,omitempty"`

	offset int
}

// A Definition is one declaration of the name.
type Definition struct {
	EvidenceID string          `json:"evidenceId"`
	SourcePath string          `json:"sourcePath"`
	Locator    string          `json:"locator"`
	Line       int             `json:"line"`
	EndLine    int             `json:"endLine"`
	Name       string          `json:"name"`
	Container  string          `json:"container,omitempty"`
	Kind       string          `json:"kind"`
	Exported   bool            `json:"exported"`
	Role       snapshot.Role   `json:"role,omitempty"`
	Status     snapshot.Status `json:"status"`
	Signature  string          `json:"signature"`
	// Source begins at SourceLine, with the comment above the declaration, and may stop before EndLine.
	Source     string `json:"source,omitempty"`
	SourceLine int    `json:"sourceLine,omitempty"`
	// Members are those of a type that Source does not show.
	Members        []string `json:"members,omitempty"`
	ReferenceCount int      `json:"referenceCount"`

	file      *snapshot.File
	sourceEnd int
}

// A Reference is one place that names a definition.
type Reference struct {
	SourcePath string `json:"sourcePath"`
	Line       int    `json:"line"`
	// Kind is call, mention or import.
	Kind       string          `json:"kind"`
	Status     snapshot.Status `json:"status"`
	EvidenceID string          `json:"evidenceId"`
	// Definition is an index into the definitions. It is given if there are several, and the binding is known.
	Definition *int   `json:"definition,omitempty"`
	Within     string `json:"within,omitempty"`
	Excerpt    string `json:"excerpt,omitempty"`
}

// A symbol is a declaration and its uses.
type symbol struct {
	file  *snapshot.File
	index int
	uses  []place
}

type place struct {
	file *snapshot.File
	use  snapshot.Use
}

func (y *symbol) declaration() *snapshot.Declaration { return &y.file.Declarations[y.index] }

func (y *symbol) standing() float64 {
	if y.declaration().Local {
		return rolePoints[y.file.Role] / 2
	}
	return rolePoints[y.file.Role]
}

func symbolsNamed(files []*snapshot.File, name symbolName) (symbols []*symbol) {
	for _, file := range files {
		for i := range file.Declarations {
			if name.matches(file, &file.Declarations[i]) {
				symbols = append(symbols, &symbol{file: file, index: i})
			}
		}
	}
	return symbols
}

func lookupName(s *snapshot.Snapshot, files []*snapshot.File, request LookupRequest) *NameResult {
	name := parseName(request.Name)
	symbols := slices.DeleteFunc(symbolsNamed(files, name), func(y *symbol) bool {
		return request.Line > 0 && int(y.declaration().Line) != request.Line
	})
	result := &NameResult{Common: commonOf(s), TotalDefinitions: len(symbols), Definitions: []Definition{}, References: []Reference{}, offset: request.Offset}
	subjects := families{}
	for _, y := range symbols {
		subjects.add(y.file)
	}
	var inferred []place
	if len(symbols) > 0 || request.Path == "" && name.qualifier == "" {
		inferred = gatherUses(s, name, symbols, subjects)
	}
	slices.SortStableFunc(symbols, func(a, b *symbol) int {
		return cmp.Or(cmp.Compare(b.standing(), a.standing()), len(b.uses)-len(a.uses))
	})
	for i, y := range first(symbols, maxDefinitions) {
		result.Definitions = append(result.Definitions, define(s, y, linesOfSource(i, len(symbols), request.Offset)))
	}
	result.listReferences(symbols, inferred, request.Limit)

	if len(symbols) == 0 {
		result.NearestNames = nearestNames(s, name.member)
		result.limit("Parameters, fields and the names of other packages are not declarations here: search finds any text.")
	} else {
		result.limit("Calls through a value, an interface or reflection may be missing or only inferred.")
		result.noteOtherMethods(s, symbols)
	}
	result.Truncated = result.Truncated || len(symbols) > maxDefinitions
	noteUnanalysed(&result.Common, s, subjects)
	return result
}

// noteOtherMethods keeps an implementation from looking unused when its callers name an interface or a base class.
func (r *NameResult) noteOtherMethods(s *snapshot.Snapshot, chosen []*symbol) {
	method := chosen[0].declaration()
	if method.Kind != "method" {
		return
	}
	others := 0
	for _, y := range symbolsNamed(s.Files, symbolName{member: method.Name}) {
		if y.declaration().Kind == method.Kind && familyOf(y.file) == familyOf(chosen[0].file) {
			others++
		}
	}
	if others -= len(chosen); others > 0 {
		r.limit("The name also belongs to %s. A call through an interface or a base class is listed there: look up the name alone.", count(others, "other method"))
	}
}

func linesOfSource(rank, definitions, offset int) int {
	switch {
	case offset > 0 || rank >= definitionsWithSource:
		return 0
	case definitions == 1:
		return sourceLines
	case rank == 0:
		return sourceLines / 2
	}
	return fewSourceLines
}

func define(s *snapshot.Snapshot, y *symbol, lines int) Definition {
	file, d := y.file, y.declaration()
	definition := Definition{
		EvidenceID: file.DeclarationID(d), SourcePath: shown(file.Path), Locator: snapshot.Locator(int(d.Line)),
		Line: int(d.Line), EndLine: file.LineAt(max(int(d.End)-1, 0)), Name: shownName(d.Name), Container: shownName(d.Container),
		Kind: d.Kind, Exported: d.Exported, Role: roleNote(file), Status: snapshot.SyntaxConfirmed,
		Signature: signature(file, d, signatureBytes), ReferenceCount: len(y.uses), file: file,
	}
	if lines > 0 {
		start := file.LineAt(int(d.Start))
		definition.SourceLine = commentStart(file, start)
		if definition.EndLine-start >= lines && lines > fewSourceLines { // part of a long body says little more than its opening does
			lines /= 2
		}
		definition.quote(min(definition.EndLine, start+lines-1))
		if int(d.Start)-file.LineStart(start) > sourceLineBytes/2 { // minified: the line's beginning is other code
			opening, _, _ := strings.Cut(snapshot.Clip(file.Text[d.Start:d.End], sourceLineBytes), "\n")
			definition.Source, definition.SourceLine, definition.sourceEnd = opening+"\n", start, start
		}
		definition.Members = membersOf(s, file, d, definition.sourceEnd)
	}
	return definition
}

func (d *Definition) quote(lastLine int) {
	d.Source, d.sourceEnd = passage(d.file, d.SourceLine, lastLine).Text, lastLine
}

// membersOf also looks through the rest of a Go package, where a type's methods may stand anywhere.
func membersOf(s *snapshot.Snapshot, home *snapshot.File, owner *snapshot.Declaration, shownTo int) (members []string) {
	files := []*snapshot.File{home}
	if home.Unit != "" {
		files = s.Graph().Units[home.Unit]
	}
	for _, file := range files {
		for i := range file.Declarations {
			d := &file.Declarations[i]
			if d.Container != owner.Name || file == home && d.Line >= owner.Line && int(d.Line) <= shownTo || slices.Contains(members, d.Name) {
				continue
			}
			if len(members) == maxMembers {
				return append(members, "…")
			}
			members = append(members, shownName(d.Name))
		}
	}
	return members
}

// shrink keeps the places of references longest, since they are what a caller cannot do without.
func (r *NameResult) shrink() bool {
	const fewEntries = 15
	quoted := slices.DeleteFunc(slices.Clone(r.References), func(reference Reference) bool { return reference.Excerpt == "" })
	switch {
	case len(quoted) > fewEntries:
		r.keepExcerpts(len(quoted) * 2 / 3)
	case r.shortenSources(fewSourceLines):
	case len(r.References) > fewEntries, len(r.References) > 1 && len(r.Definitions) <= 1:
		r.References = r.References[:fewer(len(r.References))]
		r.page(r.offset, len(r.References), r.TotalReferences)
	case len(r.Definitions) > 1:
		r.Definitions = r.Definitions[:fewer(len(r.Definitions))]
	case len(r.Definitions) == 1 && r.Definitions[0].Members != nil:
		r.Definitions[0].Members = nil
	default:
		return r.shortenSources(1)
	}
	return true
}

func (r *NameResult) keepExcerpts(most int) {
	for i := range r.References {
		if reference := &r.References[i]; reference.Excerpt != "" {
			if most--; most < 0 {
				reference.Excerpt, reference.Within = "", ""
			}
		}
	}
}

func (r *NameResult) shortenSources(least int) (shortened bool) {
	for i := range r.Definitions {
		d := &r.Definitions[i]
		if lines := d.sourceEnd - d.SourceLine + 1; d.Source != "" && lines > least {
			d.quote(d.SourceLine + max(lines/2, least) - 1)
			shortened = true
		}
	}
	return shortened
}
