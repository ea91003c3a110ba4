package render

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"repoatlas/supervisor/internal/atlas"
	"repoatlas/supervisor/internal/safetext"
	"repoatlas/supervisor/internal/snapshot"
)

// A Lead says what a report puts first.
type Lead string

// The leads, named for the intents that choose them.
const (
	Onboarding   Lead = "onboarding"
	Architecture Lead = "architecture"
)

const (
	maxNameRunes = 140
	maxCitations = 2
)

// Markdown is the report for a person. It reads as well in a terminal as rendered.
func Markdown(a *atlas.Atlas, lead Lead) string {
	r := &report{atlas: a}
	fmt.Fprintf(r, "# %s\n", prose(shorten(a.Project.Name)))
	for _, about := range a.About(atlas.About) {
		fmt.Fprintf(r, "\n%s\n", r.sentence(about))
	}
	if lead == Architecture {
		if len(a.Areas) > 0 {
			fmt.Fprintf(r, "\n```mermaid\n%s```\n", Mermaid(a))
		}
		r.section("Structure", atlas.Structure, atlas.Cycle)
		r.section("Entry points", atlas.Entry)
		r.section("Stack", atlas.Stack)
		r.section("Reading order", atlas.Reading)
	} else {
		r.section("Reading order", atlas.Reading)
		r.section("Entry points", atlas.Entry)
		r.section("Stack", atlas.Stack)
		r.section("Structure", atlas.Structure, atlas.Cycle)
	}
	r.section("Build and test", atlas.Workflow, atlas.Configuration)
	r.WriteString("\n## Not covered\n\n")
	for _, limitation := range a.Limitations {
		fmt.Fprintf(r, "- %s\n", phrase(limitation))
	}
	return r.String()
}

type report struct {
	strings.Builder
	atlas *atlas.Atlas
}

func (r *report) section(title string, topics ...atlas.Topic) {
	var conclusions []atlas.Conclusion
	for _, topic := range topics {
		conclusions = append(conclusions, r.atlas.About(topic)...)
	}
	if len(conclusions) == 0 {
		return
	}
	fmt.Fprintf(r, "\n## %s\n\n", title)
	for i, conclusion := range conclusions {
		marker := "-"
		switch conclusion.Topic {
		case atlas.Reading:
			marker = fmt.Sprint(i+1, ".")
		case atlas.Cycle:
			marker = "- Cycles:"
		}
		fmt.Fprintf(r, "%s %s\n", marker, r.sentence(conclusion))
	}
}

// sentence ends a conclusion with where to check it, and its status unless that is certain.
func (r *report) sentence(conclusion atlas.Conclusion) string {
	var notes []string
	if conclusion.Status == snapshot.Inferred || conclusion.Status == snapshot.Unconfirmed {
		notes = append(notes, string(conclusion.Status))
	}
	var files []string
	for _, id := range conclusion.EvidenceIDs {
		evidence := r.atlas.Cited(id)
		namedAlready := slices.Contains(conclusion.Text, atlas.Span{Text: evidence.SourcePath, Quoted: true})
		switch {
		case len(files) == maxCitations || slices.Contains(files, evidence.SourcePath) || namedAlready && evidence.Line == 0:
			continue
		case evidence.SourcePath == conclusion.Path:
			return withNotes(conclusion, append(notes, evidence.Locator))
		case evidence.Line > 0:
			notes = append(notes, prose(shorten(evidence.SourcePath))+fmt.Sprint(":", evidence.Line))
		default:
			notes = append(notes, prose(shorten(evidence.SourcePath)))
		}
		files = append(files, evidence.SourcePath)
	}
	return withNotes(conclusion, notes)
}

func withNotes(conclusion atlas.Conclusion, notes []string) string {
	if notes == nil {
		return phrase(conclusion.Text)
	}
	return phrase(conclusion.Text) + " (" + strings.Join(notes, ", ") + ")"
}

func phrase(p atlas.Phrase) string {
	var out strings.Builder
	for _, span := range p {
		if span.Quoted {
			out.WriteString(code(shorten(span.Text)))
		} else {
			out.WriteString(prose(span.Text))
		}
	}
	return opensBlock.ReplaceAllString(out.String(), `$1\$2`)
}

var (
	// An underscore inside a word is no markup, and neither is a lone colon or dot.
	inlineMarkup = regexp.MustCompile("[\\\\`*\\[\\]<>|&~$#@]|\\b_+|_+\\b|://|\\bwww\\.")
	opensBlock   = regexp.MustCompile(`^(\d*)([-+=.)])`)
)

// prose escapes whatever Markdown would take for markup, a link or HTML.
func prose(text string) string {
	return safetext.Line(inlineMarkup.ReplaceAllStringFunc(text, func(found string) string {
		switch found[0] {
		case 'w':
			return `www\.`
		case '_':
			return strings.Repeat(`\_`, len(found))
		}
		return `\` + found
	}))
}

// code fences a name with more backticks than it holds.
func code(name string) string {
	fence := "`"
	for strings.Contains(name, fence) {
		fence += "`"
	}
	if name = safetext.Line(name); fence != "`" || strings.TrimSpace(name) == "" {
		name = " " + name + " "
	}
	return fence + name + fence
}

// shorten drops the middle of a name that is too long to read.
func shorten(name string) string {
	if utf8.RuneCountInString(name) <= maxNameRunes {
		return name
	}
	runes := []rune(name)
	return string(runes[:maxNameRunes/2]) + "…" + string(runes[len(runes)-maxNameRunes/2:])
}

// Abridged is Markdown in at most size bytes by atlas.WireSize. If lines must go, the longest go first.
func Abridged(a *atlas.Atlas, lead Lead, size int) string {
	const notice = "- Some long lines of this report were left out; an export has them.\n"
	whole := Markdown(a, lead)
	excess := atlas.WireSize(whole) - size
	if excess <= 0 {
		return whole
	}
	lines := strings.SplitAfter(whole, "\n")
	sizes := make([]int, len(lines))
	for i, line := range lines {
		sizes[i] = atlas.WireSize(line) - len(`""`)
	}
	for excess += atlas.WireSize(notice); excess > 0 && slices.Max(sizes) > 0; {
		longest := slices.Index(sizes, slices.Max(sizes))
		excess, lines[longest], sizes[longest] = excess-sizes[longest], "", 0
	}
	return strings.Join(lines, "") + notice
}
