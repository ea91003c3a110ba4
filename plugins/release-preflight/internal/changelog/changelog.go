// Package changelog finds the entries of a changelog in Markdown, reStructuredText, AsciiDoc or
// plain text. It never interprets a date: it only keeps one from passing for a version.
package changelog

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"repoatlas/plugins/release-preflight/internal/version"
)

// An Entry is the part of a changelog that belongs to one version.
type Entry struct {
	// Version is empty for a section such as "Unreleased".
	Version string
	Line    int
	// Pending is set where the heading, or the line below it, says that it is not released yet.
	Pending bool
	// Written is set where the entry has more than headings.
	Written bool
}

// A Changelog has its entries in the order of the file.
type Changelog []Entry

var (
	decoration = regexp.MustCompile(`\]\([^)]*\)|<[^>]*>`) // link targets and HTML
	// A date that is written 2026.03.01 may be a calendar version, and is judged apart.
	date       = regexp.MustCompile(`\b\d{1,2}\.\d{1,2}\.\d{4}\b|\b\d{4}[-/]\d\d?[-/]\d\d?\b`)
	yearFirst  = regexp.MustCompile(`^(19|20)\d\d\.\d\d?\.\d\d?$`)
	unreleased = regexp.MustCompile(`(?i)\b(unreleased|tbd|tba|upcoming|not (yet )?released|in (development|progress)|yyyy|xx)\b|releasedate|\?\?`)
	versioned  = regexp.MustCompile(`(?i)(?:\b|v)(` + version.Pattern + `)`)
	// Words that may stand before the version in a heading.
	leadingWords = strings.Fields(`v version ver release released notes changes changelog in for of on what s new
		jan feb mar apr may jun jul aug sep sept oct nov dec st nd rd th
		january february march april june july august september october november december`)
)

// Parse reads text whose lines end in "\n".
func Parse(text string) Changelog {
	lines := strings.Split(text, "\n")
	if entries := parse(lines, markedHeading); slices.ContainsFunc(entries, func(e Entry) bool { return e.Version != "" }) {
		return entries
	}
	return parse(lines, plainHeading)
}

// A headingFinder returns the title that lines[i] holds, if it is a heading.
type headingFinder func(lines []string, i int) (title string, ok bool)

func parse(lines []string, find headingFinder) Changelog {
	var entries Changelog
	var skipped blocks
	for i, line := range lines {
		hidden := skipped.hides(line)
		title, isHeading := "", false
		if !hidden {
			title, isHeading = find(lines, i)
		}
		if isHeading {
			if entry, ok := entryOf(title); ok {
				entry.Line = i + 1
				entries = append(entries, entry)
				continue
			}
		}
		if len(entries) == 0 || entries[len(entries)-1].Written || hidden && !skipped.fenced {
			continue
		}
		if _, marked := markedHeading(lines, i); !marked {
			entries[len(entries)-1].read(line)
		}
	}
	return entries
}

func (e *Entry) read(line string) {
	words := strings.TrimFunc(line, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	const longestStatus = len("Release date: not yet released")
	isItem := strings.HasPrefix(line, "- ") || strings.HasPrefix(line, "* ")
	if !isItem && len(words) <= longestStatus && unreleased.MatchString(words) {
		e.Pending = true
	} else if words != "" && !strings.HasPrefix(line, ".. _") && !isLinkDefinition(line) {
		e.Written = true
	}
}

func isLinkDefinition(line string) bool {
	return strings.HasPrefix(line, "[") && strings.Contains(line, "]: ")
}

// blocks follows fenced code and HTML comments, in which nothing is a heading.
type blocks struct{ fenced, commented bool }

func (b *blocks) hides(line string) bool {
	switch {
	case b.commented || !b.fenced && strings.HasPrefix(line, "<!--"):
		b.commented = !strings.Contains(line, "-->")
		return true
	case strings.HasPrefix(line, "```") && !strings.Contains(strings.TrimLeft(line, "`"), "`") && !strings.HasPrefix(line, "`````"):
		b.fenced = !b.fenced
		return true
	default:
		return b.fenced
	}
}

func markedHeading(lines []string, i int) (string, bool) {
	line := strings.TrimSpace(lines[i])
	if strings.HasPrefix(line, "#") || strings.HasPrefix(line, "=") && !isUnderline(line) {
		return line, true
	}
	isItem := strings.HasPrefix(line, "- ") || strings.HasPrefix(line, "* ")
	return line, line != "" && !isItem && i+1 < len(lines) && isUnderline(strings.TrimSpace(lines[i+1]))
}

func isUnderline(line string) bool {
	return len(line) >= 3 && strings.ContainsRune(`=-~^+*#"`, rune(line[0])) && strings.Trim(line, line[:1]) == ""
}

// plainHeading takes any short line that is neither indented nor an item.
func plainHeading(lines []string, i int) (string, bool) {
	line := lines[i]
	const longest = 80
	return line, line != "" && len(line) <= longest && !strings.ContainsRune(" \t-+", rune(line[0])) &&
		!strings.HasPrefix(line, "* ") && !isLinkDefinition(line)
}

func entryOf(title string) (Entry, bool) {
	const longest = 400
	title = decoration.ReplaceAllString(title[:min(len(title), longest)], " ")
	pending := unreleased.MatchString(title)
	title = date.ReplaceAllString(title, " ")

	found := versioned.FindAllStringSubmatchIndex(title, 2)
	if len(found) == 0 {
		return Entry{Pending: true}, pending && len(names(title)) <= 2
	}
	before, at := title[:found[0][2]], found[0]
	if len(found) == 2 && yearFirst.MatchString(title[at[2]:at[3]]) && !yearFirst.MatchString(title[found[1][2]:found[1][3]]) {
		at = found[1]
	}
	entry := Entry{Version: strings.TrimSuffix(title[at[2]:at[3]], "-unreleased"), Pending: pending}
	// "Flask 3.1 (2026-01-02)" is an entry. "Python 3.12 support" and "Upgrading from 1.2.0" are not.
	named := len(names(before))
	return entry, named == 0 || named == 1 && (strings.Count(entry.Version, ".") > 1 || len(names(title[at[3]:])) == 0)
}

// names returns the words that are neither numbers nor usual in a heading.
func names(text string) []string {
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !strings.ContainsRune("-_/", r) })
	return slices.DeleteFunc(words, func(word string) bool {
		word = strings.Trim(word, "-_/")
		return word == "" || slices.Contains(leadingWords, word)
	})
}

// Find returns the entry for a version.
func (c Changelog) Find(wanted string) (Entry, bool) {
	index := slices.IndexFunc(c, func(e Entry) bool { return e.Version != "" && version.Same(e.Version, wanted) })
	if index < 0 {
		return Entry{}, false
	}
	return c[index], true
}

// Newest returns the first entry with a version, or the last if the file runs from old to new.
// With released set, it passes over pending entries.
func (c Changelog) Newest(released bool) (Entry, bool) {
	entries := slices.DeleteFunc(slices.Clone(c), func(e Entry) bool { return e.Version == "" || released && e.Pending })
	if len(entries) == 0 {
		return Entry{}, false
	}
	rising := 0
	for i := 1; i < min(len(entries), 8); i++ {
		rising += version.Compare(entries[i].Version, entries[i-1].Version)
	}
	if rising > 0 {
		return entries[len(entries)-1], true
	}
	return entries[0], true
}
