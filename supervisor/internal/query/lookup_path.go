package query

import (
	"cmp"
	"slices"
	"strings"

	"repoatlas/supervisor/internal/snapshot"
)

const (
	outlineSignatureBytes = 140
	linesOfAHead          = 40
)

// A FileResult describes one file. One page holds the same range of each of its lists.
type FileResult struct {
	Common
	EvidenceID string          `json:"evidenceId"`
	SourcePath string          `json:"sourcePath"`
	Role       snapshot.Role   `json:"role"`
	Language   string          `json:"language,omitempty"`
	Lines      int             `json:"lines"`
	Status     snapshot.Status `json:"status"`
	Reason     string          `json:"reason,omitempty"`

	TotalOutline   int            `json:"totalOutline"`
	Outline        []OutlineEntry `json:"outline"`
	TotalImports   int            `json:"totalImports"`
	Imports        []FileImport   `json:"imports"`
	TotalImporters int            `json:"totalImporters"`
	Importers      []Importer     `json:"importers"`
	// Head is the beginning of a file that has no outline.
	Head *Passage `json:"head,omitempty"`

	offset int
	file   *snapshot.File
}

// An OutlineEntry is one declaration.
type OutlineEntry struct {
	Name      string `json:"name"`
	Container string `json:"container,omitempty"`
	Kind      string `json:"kind"`
	Line      int    `json:"line"`
	Exported  bool   `json:"exported,omitempty"`
	Signature string `json:"signature,omitempty"`

	nested bool
}

// A FileImport is where one of the file's imports leads.
type FileImport struct {
	ModuleSpecifier string `json:"moduleSpecifier"`
	Line            int    `json:"line"`
	// Kind is file, folder, reference, external, standard or unresolved.
	Kind   string `json:"kind"`
	Target string `json:"target,omitempty"`
	Reason string `json:"reason,omitempty"`
}

var linkKindWords = [...]string{
	snapshot.LinkFile: "file", snapshot.LinkFolder: "folder", snapshot.LinkReference: "reference",
	snapshot.LinkExternal: "external", snapshot.LinkStandard: "standard", snapshot.LinkUnresolved: "unresolved",
}

// An Importer imports the file, uses its names, or imports its package.
type Importer struct {
	SourcePath string `json:"sourcePath"`
	Line       int    `json:"line"`
	Relation   string `json:"relation"`
}

func lookupFile(s *snapshot.Snapshot, file *snapshot.File, request LookupRequest) *FileResult {
	importers := importersOf(s, file)
	result := &FileResult{
		Common: commonOf(s), EvidenceID: file.FileID(), SourcePath: shown(file.Path), Role: file.Role, Lines: file.LineCount(),
		Status: statusOf(file), Reason: causeOf(file), offset: request.Offset, file: file,
		TotalOutline: len(file.Declarations), Outline: []OutlineEntry{}, TotalImports: len(file.Links), Imports: []FileImport{},
		TotalImporters: len(importers), Importers: pageOf(importers, request.Offset, request.Limit),
	}
	if file.Language != nil {
		result.Language = file.Language.Name
	}
	for _, d := range pageOf(file.Declarations, request.Offset, request.Limit) {
		result.Outline = append(result.Outline, OutlineEntry{
			Name: shownName(d.Name), Container: shownName(d.Container), Kind: d.Kind, Line: int(d.Line), Exported: d.Exported,
			Signature: signature(file, &d, outlineSignatureBytes), nested: d.Local || d.Container != "" && !strings.HasPrefix(file.Text[d.Start:], "func ("),
		})
	}
	for _, link := range pageOf(file.Links, request.Offset, request.Limit) {
		result.Imports = append(result.Imports, FileImport{
			ModuleSpecifier: shownName(link.Specifier), Line: int(link.Line), Kind: linkKindWords[link.Kind],
			Target: shown(link.Target), Reason: snapshot.Clip(link.Reason, maxReasonBytes),
		})
	}
	if len(file.Declarations) == 0 && result.Lines > 0 && request.Offset == 0 {
		result.Head = new(passage(file, 1, linesOfAHead))
	}
	result.page(request.Offset, request.Limit, result.longest())
	return result
}

func (r *FileResult) longest() int { return max(r.TotalOutline, r.TotalImports, r.TotalImporters) }

func importersOf(s *snapshot.Snapshot, file *snapshot.File) []Importer {
	graph, listed := s.Graph(), map[int32]bool{int32(file.Index): true}
	var source, others [3][]Importer
	add := func(arc snapshot.Arc, rank int, relation string) {
		if listed[arc.From] {
			return
		}
		listed[arc.From] = true
		from, lists := s.Files[arc.From], &others
		importer := Importer{SourcePath: shown(from.Path), Relation: relation}
		if arc.Link >= 0 {
			importer.Line = int(from.Links[arc.Link].Line)
		} else if arc.Use >= 0 {
			importer.Line = int(from.Uses[arc.Use].Line)
		}
		if from.Role == snapshot.RoleSource {
			lists = &source
		}
		lists[rank] = append(lists[rank], importer)
	}
	for _, arc := range graph.Dependants[file.Index] {
		if arc.Link >= 0 {
			add(arc, 0, snapshot.RelationImports)
		} else {
			add(arc, 1, relationUses)
		}
	}
	if slices.Contains(graph.Packages[file.Dir()], file) {
		for _, arc := range graph.PackageImporters[file.Dir()] {
			add(arc, 2, "imports-package")
		}
	}
	return slices.Concat(source[0], others[0], source[1], others[1], source[2], others[2])
}

func (r *FileResult) shrink() bool {
	switch size := max(len(r.Outline), len(r.Imports), len(r.Importers)); {
	case r.Head != nil && r.Head.EndLine > 1:
		r.Head = new(passage(r.file, 1, r.Head.EndLine/2))
	case size > 1:
		size = fewer(size)
		r.Outline, r.Imports, r.Importers = first(r.Outline, size), first(r.Imports, size), first(r.Importers, size)
		r.page(r.offset, size, r.longest())
	default:
		return false
	}
	return true
}

// Text gives the outline, then imports and importers.
func (r *FileResult) Text() string {
	var w writer
	size := ""
	if r.file.HasText() {
		size = count(r.Lines, "line")
	}
	w.line("%s%s %s", r.SourcePath, remarks(r.Language, string(r.Role), size, string(r.Status)+prefixed(": ", r.Reason)), r.EvidenceID)
	if r.Head != nil {
		w.source(1, r.Head.Text)
		if r.Head.EndLine < r.Lines {
			w.line("To read on, look up the path with line %d.", r.Head.EndLine+1)
		}
	}
	if r.TotalOutline > 0 {
		w.line("Outline: %s", rangeOf(r.offset, len(r.Outline), r.TotalOutline))
	}
	for _, entry := range r.Outline {
		indent := " "
		if entry.nested {
			indent = "   "
		}
		w.line("%s%d %s", indent, entry.Line, entry.Signature)
	}
	r.writeImports(&w)
	w.line("Importers: %s", rangeOf(r.offset, len(r.Importers), r.TotalImporters))
	for i, importer := range r.Importers {
		if i == 0 || importer.Relation != r.Importers[i-1].Relation {
			w.line(" %s:", importer.Relation)
		}
		w.line("  %s:%d", importer.SourcePath, importer.Line)
	}
	return w.finish(&r.Common)
}

func (r *FileResult) writeImports(w *writer) {
	if r.TotalImports == 0 {
		return
	}
	w.line("Imports: %s", rangeOf(r.offset, len(r.Imports), r.TotalImports))
	for _, kind := range linkKindWords {
		var targets []string
		for _, imported := range r.Imports {
			if target := cmp.Or(imported.Target, imported.ModuleSpecifier) + remarks(imported.Reason); imported.Kind == kind && !slices.Contains(targets, target) {
				targets = append(targets, target)
			}
		}
		if len(targets) > 0 {
			w.line(" %s: %s", kind, strings.Join(targets, ", "))
		}
	}
}

// A FolderResult lists what stands directly in a folder.
type FolderResult struct {
	Common
	SourcePath   string        `json:"sourcePath"`
	TotalEntries int           `json:"totalEntries"`
	Entries      []FolderEntry `json:"entries"`

	offset int
}

// A FolderEntry is a file, or with Files a folder.
type FolderEntry struct {
	Name  string `json:"name"`
	Files int    `json:"files,omitempty"`
}

func lookupFolder(s *snapshot.Snapshot, folder string, request LookupRequest) *FolderResult {
	var folders, files []FolderEntry
	for _, file := range s.Under(folder) {
		name, _, deeper := strings.Cut(strings.TrimPrefix(file.Path, folder+"/"), "/")
		switch name = shown(name); {
		case !deeper:
			files = append(files, FolderEntry{Name: name})
		case len(folders) > 0 && folders[len(folders)-1].Name == name:
			folders[len(folders)-1].Files++
		default:
			folders = append(folders, FolderEntry{Name: name, Files: 1})
		}
	}
	result := &FolderResult{
		Common: commonOf(s), SourcePath: shown(folder), TotalEntries: len(folders) + len(files), offset: request.Offset,
		Entries: pageOf(append(folders, files...), request.Offset, request.Limit),
	}
	result.page(request.Offset, request.Limit, result.TotalEntries)
	return result
}

func (r *FolderResult) shrink() bool {
	if len(r.Entries) <= 1 {
		return false
	}
	r.Entries = r.Entries[:fewer(len(r.Entries))]
	r.page(r.offset, len(r.Entries), r.TotalEntries)
	return true
}

// Text lists folders before files.
func (r *FolderResult) Text() string {
	var w writer
	w.line("Entries of the folder %s: %s", r.SourcePath, rangeOf(r.offset, len(r.Entries), r.TotalEntries))
	for _, entry := range r.Entries {
		if entry.Files > 0 {
			w.line(" %s/ (%s)", entry.Name, count(entry.Files, "file"))
		} else {
			w.line(" %s", entry.Name)
		}
	}
	return w.finish(&r.Common)
}
