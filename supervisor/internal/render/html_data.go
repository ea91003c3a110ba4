package render

import (
	"maps"
	"math"
	"slices"

	"repoatlas/supervisor/internal/atlas"
	"repoatlas/supervisor/internal/safetext"
	"repoatlas/supervisor/internal/snapshot"
)

const (
	maxPageSymbols       = 400_000
	maxPageSymbolsOfFile = 200
)

// pageData is what page/model.js reads. Files are named by their index.
type pageData struct {
	Name     string        `json:"name"`
	Sections []pageSection `json:"sections"`
	Areas    []pageArea    `json:"areas"`
	Files    []pageEntry   `json:"files"`
	Packages []pagePackage `json:"packages"`
}

type pageSection struct {
	Title string     `json:"title"`
	Items []pageItem `json:"items"`
}

type pageItem struct {
	Spans []atlas.Span `json:"spans"`
	Notes []string     `json:"notes,omitempty"`
	Path  string       `json:"path,omitempty"`
}

type pageArea struct {
	Folder  string `json:"folder"`
	Shallow bool   `json:"shallow"`
}

type pageEntry struct {
	Path       string        `json:"path"`
	Bytes      int64         `json:"bytes"`
	Role       snapshot.Role `json:"role"`
	Code       bool          `json:"code,omitempty"`
	Centrality float64       `json:"rank,omitempty"`
	Cause      string        `json:"cause,omitempty"`
	Dependants []int32       `json:"users,omitempty"`
	Symbols    []string      `json:"symbols,omitempty"`
}

// A pagePackage is compiled as one, so a change to any of its files reaches all of its users.
type pagePackage struct {
	Files []int32 `json:"files"`
	Users []int32 `json:"users"`
}

func pageDataOf(a *atlas.Atlas) pageData {
	data := pageData{Name: safetext.Line(a.Project.Name), Areas: []pageArea{}, Files: pageEntries(a.Snapshot), Packages: pagePackages(a.Snapshot)}
	for _, area := range a.Areas {
		data.Areas = append(data.Areas, pageArea{safetext.Line(area.Folder), area.Shallow})
	}
	for _, section := range append([]section{{"", []atlas.Topic{atlas.About}}}, sections[Onboarding]...) {
		var items []pageItem
		for _, conclusion := range section.conclusions(a) {
			items = append(items, pageItem{safeSpans(conclusion.Text), notes(a, conclusion, safetext.Line), safetext.Line(conclusion.Path)})
		}
		if items != nil {
			data.Sections = append(data.Sections, pageSection{section.title, items})
		}
	}
	closing := pageSection{Title: notCovered}
	for _, limitation := range a.Limitations {
		closing.Items = append(closing.Items, pageItem{Spans: safeSpans(limitation)})
	}
	data.Sections = append(data.Sections, closing)
	return data
}

func safeSpans(p atlas.Phrase) []atlas.Span {
	spans := slices.Clone(p)
	for i := range spans {
		spans[i].Text = safetext.Line(spans[i].Text)
	}
	return spans
}

func pageEntries(snap *snapshot.Snapshot) []pageEntry {
	entries := make([]pageEntry, len(snap.Files))
	centrality, dependants := snap.Centrality(), snap.Graph().Dependants
	symbolsOfFile := min(max(maxPageSymbols/max(snap.Coverage.FilesParsed, 1), 2), maxPageSymbolsOfFile)
	for i, file := range snap.Files {
		entry := &entries[i]
		*entry = pageEntry{
			Path: safetext.Line(file.Path), Bytes: file.Size, Role: file.Role, Code: file.IsCode(),
			Centrality: math.Round(centrality[i]*100) / 100, Cause: file.Cause + file.ParseCause,
		}
		for _, arc := range dependants[i] {
			entry.Dependants = append(entry.Dependants, arc.From)
		}
		for _, d := range file.Declarations {
			if d.Container == "" && len(entry.Symbols) < symbolsOfFile && (d.Exported || file.Role == snapshot.RoleSource) {
				entry.Symbols = append(entry.Symbols, safetext.Line(shorten(d.Name)))
			}
		}
	}
	return entries
}

func pagePackages(snap *snapshot.Snapshot) []pagePackage {
	graph := snap.Graph()
	byFolder := map[string]pagePackage{}
	for _, file := range snap.Files {
		if file.Unit == "" && graph.PackageImporters[file.Dir()] == nil || file.Language == nil {
			continue
		}
		p := byFolder[file.Dir()]
		if file.Role != snapshot.RoleTest {
			p.Files = append(p.Files, int32(file.Index))
		}
		if file.Unit != "" {
			p.Users = append(p.Users, int32(file.Index))
		}
		byFolder[file.Dir()] = p
	}
	packages := []pagePackage{}
	for _, folder := range slices.Sorted(maps.Keys(byFolder)) {
		p := byFolder[folder]
		for _, arc := range graph.PackageImporters[folder] {
			p.Users = append(p.Users, arc.From)
		}
		if p.Files != nil && p.Users != nil {
			packages = append(packages, p)
		}
	}
	return packages
}
