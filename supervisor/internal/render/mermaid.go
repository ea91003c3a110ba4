package render

import (
	"fmt"
	"strings"
	"unicode"

	"repoatlas/supervisor/internal/atlas"
	"repoatlas/supervisor/internal/safetext"
)

// maxArrows from one box keep the picture readable.
const maxArrows = 3

// Mermaid draws the atlas's areas, and the strongest imports between them with their counts.
func Mermaid(a *atlas.Atlas) string {
	var out strings.Builder
	out.WriteString("flowchart TD\n")
	if len(a.Areas) == 0 {
		out.WriteString("  empty[\"no source files\"]\n")
	}
	for i, area := range a.Areas {
		fmt.Fprintf(&out, "  a%d[\"%s<br>%s\"]\n", i, label(area.Label()), atlas.Count(area.Files, "file"))
	}
	for i, area := range a.Areas {
		for _, use := range area.Uses[:min(len(area.Uses), maxArrows)] {
			fmt.Fprintf(&out, "  a%d -->|%d| a%d\n", i, use.Imports, use.Area)
		}
	}
	return out.String()
}

// label writes everything but letters, digits and a path's punctuation as Mermaid's numeric entities.
func label(text string) string {
	var out strings.Builder
	for _, r := range safetext.Line(shorten(text)) {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("/.-", r) && out.Len() > 0 {
			out.WriteRune(r)
		} else {
			fmt.Fprintf(&out, "#%d;", r)
		}
	}
	return out.String()
}
