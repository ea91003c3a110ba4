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
	// longCitation bytes of path leave no room on the line for a second one.
	longCitation = 24
)

type section struct {
	title  string
	topics []atlas.Topic
}

const notCovered = "Not covered"

var (
	reading   = section{"Reading order", []atlas.Topic{atlas.Reading}}
	entries   = section{"Entry points", []atlas.Topic{atlas.Entry}}
	stack     = section{"Stack", []atlas.Topic{atlas.Stack}}
	structure = section{"Structure", []atlas.Topic{atlas.Structure, atlas.Cycle}}
	workflow  = section{"Build and test", []atlas.Topic{atlas.Workflow, atlas.Configuration}}

	sections = map[Lead][]section{
		Onboarding:   {reading, entries, stack, structure, workflow},
		Architecture: {structure, entries, stack, reading, workflow},
	}
)

func (s section) conclusions(a *atlas.Atlas) (conclusions []atlas.Conclusion) {
	for _, topic := range s.topics {
		conclusions = append(conclusions, a.About(topic)...)
	}
	return conclusions
}

// Markdown is the report for a person. It reads as well in a terminal as rendered.
func Markdown(a *atlas.Atlas, lead Lead) string {
	var out strings.Builder
	fmt.Fprintf(&out, "# %s\n", prose(shorten(a.Project.Name)))
	for _, about := range a.About(atlas.About) {
		fmt.Fprintf(&out, "\n%s\n", sentence(a, about))
	}
	if lead != Architecture {
		lead = Onboarding
	} else if len(a.Areas) > 0 {
		fmt.Fprintf(&out, "\n```mermaid\n%s```\n", Mermaid(a))
	}
	for _, section := range sections[lead] {
		for i, conclusion := range section.conclusions(a) {
			if i == 0 {
				fmt.Fprintf(&out, "\n## %s\n\n", section.title)
			}
			marker := "-"
			if conclusion.Topic == atlas.Reading {
				marker = fmt.Sprint(i+1, ".")
			}
			fmt.Fprintf(&out, "%s %s\n", marker, sentence(a, conclusion))
		}
	}
	fmt.Fprintf(&out, "\n## %s\n\n", notCovered)
	for _, limitation := range a.Limitations {
		fmt.Fprintf(&out, "- %s\n", phrase(limitation))
	}
	return out.String()
}

func sentence(a *atlas.Atlas, conclusion atlas.Conclusion) string {
	if notes := notes(a, conclusion, citation); notes != nil {
		return phrase(conclusion.Text) + " (" + strings.Join(notes, ", ") + ")"
	}
	return phrase(conclusion.Text)
}

// notes give a conclusion's status, unless that is certain, and the first places at which to check it.
func notes(a *atlas.Atlas, conclusion atlas.Conclusion, escape func(string) string) (notes []string) {
	if conclusion.Status == snapshot.Inferred || conclusion.Status == snapshot.Unconfirmed {
		notes = append(notes, string(conclusion.Status))
	}
	var files []string
	for _, id := range conclusion.EvidenceIDs {
		evidence := a.Cited(id)
		file := evidence.SourcePath
		namedAlready := slices.Contains(conclusion.Text, atlas.Span{Text: file, Quoted: true})
		switch {
		case len(files) == maxCitations || slices.Contains(files, file) || namedAlready && evidence.Line == 0:
			continue
		case file == conclusion.Path:
			return append(notes, evidence.Locator)
		case evidence.Line > 0:
			notes = append(notes, escape(fmt.Sprint(shorten(file), ":", evidence.Line)))
		default:
			notes = append(notes, escape(shorten(file)))
		}
		if files = append(files, file); len(file) > longCitation {
			break
		}
	}
	return notes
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

// citation fences a path that prose would fill with backslashes, so that it can be copied from a terminal.
func citation(place string) string {
	if prose(place) != place {
		return code(place)
	}
	return place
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
