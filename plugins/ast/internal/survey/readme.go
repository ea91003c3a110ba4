package survey

import (
	"cmp"
	"html"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"repoatlas/contracts/gen/surveyv1"
)

// identity takes the name from the root's manifest, and the summary from it too unless the README says more.
func (s *survey) identity() (name, summary *surveyv1.Statement) {
	var fallback *surveyv1.Statement
	for _, u := range s.rootUnits() {
		declared := statement(u.Name, u.Place)
		if u.Ecosystem == "go" {
			declared.Text = path.Base(u.Name)
		}
		if u.Workspace && len(u.entries) == 0 || u.Ecosystem == "go" && strings.Contains(declared.Text, ".") {
			if declared.Text = strings.TrimPrefix(containerWord.ReplaceAllString(declared.Text, ""), "@"); declared.Text != "" {
				fallback = cmp.Or(fallback, declared)
			}
		} else {
			name = cmp.Or(name, declared)
		}
		summary = cmp.Or(summary, u.Summary)
	}
	title, paragraphs := s.readme()
	const telling = 24
	if len(summary.GetText()) < telling {
		summary = cmp.Or(introduction(paragraphs, cmp.Or(name, title, fallback).GetText()), summary)
	}
	return cmp.Or(name, title, fallback), summary
}

// containerWord ends the name of a manifest that only gathers others, such as "acme-monorepo" or "@acme/root".
var containerWord = regexp.MustCompile(`(^|[-_/.])(root|monorepo|workspaces?|parent)$`)

// rootUnits are the named packages at the root, those with an entry point or Go code first:
// a package.json beside a go.mod usually holds only tools.
func (s *survey) rootUnits() []*unit {
	var leading, others []*unit
	for _, u := range s.units {
		switch {
		case u.Folder != "." || u.Name == "":
		case len(u.entries) > 0 || u.Ecosystem != "npm":
			leading = append(leading, u)
		default:
			others = append(others, u)
		}
	}
	if leading != nil {
		return leading
	}
	return others
}

func (s *survey) readmePath() string {
	return s.first(".", "README.md", "Readme.md", "readme.md", "README.MD", "README.rst", "README.adoc", "README.markdown", "README.txt", "README")
}

func (s *survey) guides() []*surveyv1.Statement {
	var found []*surveyv1.Statement
	if readme := s.readmePath(); readme != "" {
		found = append(found, statement("what the project is and how it is used", at(readme, 0)))
	}
	for _, file := range slices.Concat(s.paths, s.aside) {
		if depth(file) <= 2 && strings.EqualFold(path.Base(file), "architecture.md") && file[0] != '.' && !strings.Contains(file, "example") {
			return append(found, statement("the maintainers' own account of the design", at(file, 0)))
		}
	}
	return found
}

var (
	markup = regexp.MustCompile(`(?s)<!--.*?-->|!\[[^\]]*\](?:\([^)]*\)|\[[^\]]*\])|<[a-zA-Z/][^>]*>|\*\*|__|` + "`_*")
	link   = regexp.MustCompile(`\[([^\]]*)\](?:\([^)]*\)|\[[^\]]*\])?`)
	// Lists, tables, link definitions, directives, alerts and indented code.
	notProse = regexp.MustCompile(`^(?:[-*+] |\d+\. |\||\[[^\]]+\]:|\.\. |:\w|image:|> *\[!|    |\t)`)
	notice   = regexp.MustCompile(`(?i)^\W*(note|notice|warning|important|tip|caution|attention|announcement)\b\s*[:!]`)
	// As in "Acme is a small store, which aims to be:".
	definitionBeforeList = regexp.MustCompile(`^(\S+ is an? [^:]{20,}), [^,:.]*:$`)
	// After the title, only such sections say what a project is.
	introductory = regexp.MustCompile(`(?i)^(about|overview|intro|what|why|description|summary|welcome|简介|介绍|概述)`)
	heading      = regexp.MustCompile(`^(?:#+ |=+ |<h\d)|\n(?:={3,}|-{3,}|\*{3,}|~{3,})\s*$`)
)

// readme returns the title and the opening paragraphs as plain text.
func (s *survey) readme() (title *surveyv1.Statement, paragraphs []paragraph) {
	const opening = 32 << 10
	file := s.readmePath()
	text := s.text(file)
	var headed, topped, offTopic bool
	for _, block := range blocks(string(text[:min(len(text), opening)])) {
		plain := definitionBeforeList.ReplaceAllString(plainText(block.text), "$1.")
		switch {
		case heading.MatchString(block.text):
			name := strings.TrimFunc(strings.Split(plain, "\n")[0], func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != ')' })
			// Banners and appeals may stand above the title, under lesser headings.
			if strings.HasPrefix(block.text, "# ") && !topped {
				headed = false
			}
			topped = topped || !strings.HasPrefix(block.text, "##")
			if !headed && !strings.HasPrefix(block.text, "##") && name != "" && len(strings.Fields(name)) <= 4 {
				title = statement(name, at(file, block.line))
			}
			headed, offTopic = true, headed && !introductory.MatchString(name)
		case !strings.HasSuffix(firstSentences(plain), ":") && !notice.MatchString(plain) && !notProse.MatchString(block.text) && isProse(plain, block.text):
			paragraphs = append(paragraphs, paragraph{statement(firstSentences(plain), at(file, block.line)), offTopic})
		}
	}
	return title, paragraphs
}

type paragraph struct {
	*surveyv1.Statement
	offTopic bool
}

type block struct {
	text string
	line int
}

// blocks splits at blank lines and around headings, and drops fenced code.
func blocks(text string) []block {
	var found []block
	open, fenced := false, false
	for i, line := range strings.Split(text, "\n") {
		trimmed := strings.TrimSpace(line)
		rule := len(trimmed) >= 3 && strings.Trim(trimmed, "=-*") == ""
		isHeading := strings.HasPrefix(trimmed, "#") || strings.HasPrefix(trimmed, "<h") && strings.Contains(trimmed, "</h")
		switch {
		case strings.HasPrefix(trimmed, "```"):
			open, fenced = false, !fenced
		case fenced || trimmed == "" || rule && !open:
			open = false
		case isHeading:
			found, open = append(found, block{trimmed, i + 1}), false
		case open:
			found[len(found)-1].text += "\n" + line
			open = !rule
		default:
			found, open = append(found, block{line, i + 1}), true
		}
	}
	return found
}

func plainText(text string) string {
	text = link.ReplaceAllString(markup.ReplaceAllString(text, ""), "$1")
	return strings.TrimSpace(html.UnescapeString(strings.ReplaceAll("\n"+text, "\n>", "\n")))
}

// isProse tells sentences from badges, rows of links and language switches.
func isProse(plain, raw string) bool {
	unlinked := plainText(link.ReplaceAllString(markup.ReplaceAllString(raw, ""), ""))
	wide := utf8.RuneCountInString(unlinked)*2 < len(unlinked) // a script without spaces
	return (len(strings.Fields(unlinked)) >= 4 || wide && len(unlinked) >= 24) && !strings.Contains(plain, " | ") &&
		strings.Count(raw, "<a ") < 3 && strings.ContainsFunc(unlinked, unicode.IsLetter)
}

// firstSentences keeps whole sentences until there is enough to go on.
func firstSentences(text string) string {
	const enough = 100
	text = strings.Join(strings.Fields(text), " ")
	if len(text) > enough {
		if end := strings.Index(text[enough:], ". "); end >= 0 {
			return text[:enough+end+1]
		}
	}
	return text
}

// introduction prefers, among the first paragraphs, one that says "NAME is".
func introduction(paragraphs []paragraph, name string) *surveyv1.Statement {
	const near = 6
	name, _, _ = strings.Cut(strings.ToLower(name), " ")
	for _, p := range paragraphs[:min(len(paragraphs), near)] {
		start := strings.ToLower(p.Text[:min(len(p.Text), 120)])
		if name != "" && strings.HasPrefix(start, name) && (strings.Contains(start, " is a") || strings.Contains(start, " is the ")) {
			return p.Statement
		}
	}
	if i := slices.IndexFunc(paragraphs, func(p paragraph) bool { return !p.offTopic }); i >= 0 {
		return paragraphs[i].Statement
	}
	return nil
}
