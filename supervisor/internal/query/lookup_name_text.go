package query

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"repoatlas/supervisor/internal/snapshot"
)

// Text groups references by what they mean, and then by file.
func (r *NameResult) Text() string {
	var w writer
	if r.TotalDefinitions == 0 {
		w.line("No definition found.%s", prefixed(" Nearest names: ", strings.Join(r.NearestNames, ", ")))
	}
	if r.TotalDefinitions > 1 {
		w.line("Definitions: %s. To pick one, give its path too.", rangeOf(0, len(r.Definitions), r.TotalDefinitions))
	}
	for i := range r.Definitions {
		r.writeDefinition(&w, i)
	}
	if r.TotalDefinitions > 0 || r.TotalReferences > 0 {
		w.line("References: %s", rangeOf(r.offset, len(r.References), r.TotalReferences))
	}
	last := ""
	for rest := r.References; len(rest) > 0; {
		heading := r.headingOf(rest[0])
		if heading != last {
			w.line(" %s:", heading)
		}
		end := 1
		for end < len(rest) && rest[end].SourcePath == rest[0].SourcePath && r.headingOf(rest[end]) == heading {
			end++
		}
		writeReferencesOfAFile(&w, rest[:end])
		rest, last = rest[end:], heading
	}
	return w.finish(&r.Common)
}

func (r *NameResult) writeDefinition(w *writer, i int) {
	d := &r.Definitions[i]
	number, references := "", ""
	if r.TotalDefinitions > 1 {
		number, references = fmt.Sprintf("#%d ", i+1), count(d.ReferenceCount, "reference")
	}
	w.line("%s%s %s, %s:%d%s %s", number, d.Kind, strings.TrimPrefix(d.Container+"."+d.Name, "."),
		d.SourcePath, d.Line, remarks(string(d.Role), references), d.EvidenceID)
	if d.Source == "" {
		w.line("  %s", d.Signature)
		return
	}
	w.source(d.SourceLine, d.Source)
	if d.sourceEnd < d.EndLine {
		w.line("  … to line %d: to read on, look up the path with line %d.", d.EndLine, d.sourceEnd+1)
	}
	if len(d.Members) > 0 {
		w.line("  Further members: %s", strings.Join(d.Members, ", "))
	}
}

func (r *NameResult) headingOf(reference Reference) string {
	if reference.Status == snapshot.Inferred {
		return "inferred from the name alone, so they may mean something else"
	}
	heading := "uses"
	if reference.Kind == snapshot.UseImport.String() {
		heading = "imports and re-exports"
	}
	if reference.Definition != nil {
		heading += " of #" + strconv.Itoa(*reference.Definition+1)
	}
	return heading
}

func writeReferencesOfAFile(w *writer, references []Reference) {
	var lines []string
	for _, reference := range references {
		lines = append(lines, strconv.Itoa(reference.Line))
	}
	w.line("  %s:%s", references[0].SourcePath, strings.Join(slices.Compact(lines), ","))
	for i, reference := range references {
		if reference.Excerpt != "" && (i == 0 || reference.Line != references[i-1].Line) {
			w.line("   %d%s| %s", reference.Line, prefixed(" in ", reference.Within), reference.Excerpt)
		}
	}
}
