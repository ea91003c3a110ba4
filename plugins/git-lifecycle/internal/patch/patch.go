// Package patch turns an imperfect unified diff into exact file contents, and writes the canonical
// diff of that result. It applies all of a diff or none of it, refuses to guess, and does no I/O.
package patch

import (
	"fmt"
	"slices"
	"strings"

	"repoatlas/shared/redact"
	"repoatlas/shared/refusal"
)

// The limits of one patch.
const (
	MaxBytes     = 128 << 10
	MaxFiles     = 32
	MaxHunks     = 128
	MaxLineBytes = 8 << 10
)

// An Operation is what a patch does to a file.
type Operation string

// The operations.
const (
	Add    Operation = "add"
	Modify Operation = "modify"
	Delete Operation = "delete"
)

// A Base is what a patch may touch.
type Base struct {
	Targets map[string]Operation
	// Prefix is the workspace's place in the repository, with a final slash. Git's own diffs begin paths with it.
	Prefix string
	// Load is called once for each file of the patch, one to be added included.
	Load func(path string) (Original, error)
}

// An Original is a file before the patch.
type Original struct {
	Content    string
	Executable bool
	// Normalized means that Git stores this path's lines with LF, however they are checked out.
	Normalized bool
}

// A Result is a patch that fits.
type Result struct {
	Files     []*File
	Canonical string
	// Repairs say how the diff was read where it could not be taken at its word.
	Repairs []string
	// ShortContext means that some context was left out of Canonical.
	ShortContext bool
}

// A File is one file after the patch.
type File struct {
	Path                        string
	Operation                   Operation
	Executable                  bool
	Content                     string
	Additions, Deletions, Hunks int

	before  []string
	changes []change
	// withheld holds the indexes into before of lines that must not be shown.
	withheld map[int]bool
}

// Prepare applies diff to base. Its errors, apart from those of Load, are refusals that name a line.
func Prepare(diff string, base Base) (*Result, error) {
	if base.Targets == nil { // which to the parser would mean any
		base.Targets = map[string]Operation{}
	}
	var noted repairs
	sections, err := parse(diff, base, &noted)
	if err != nil {
		return nil, err
	}
	result := &Result{}
	for _, section := range sections {
		original, err := base.Load(section.path)
		if err != nil {
			return nil, err
		}
		file, err := apply(section, original, &noted)
		if err != nil {
			return nil, err
		}
		result.Files = append(result.Files, file)
	}
	result.Repairs = noted.sentences()
	if !result.render() {
		last := sections[len(sections)-1]
		return nil, tooLarge(last.at(last.line), "the canonical patch is longer than %d bytes", MaxBytes)
	}
	return result, nil
}

// Touched reads only the structure of diff, and returns what it does to which paths.
func Touched(diff, prefix string) (map[string]Operation, error) {
	sections, err := parse(diff, Base{Prefix: prefix}, &repairs{})
	touched := map[string]Operation{}
	for _, section := range sections {
		touched[section.path] = section.operation
	}
	return touched, err
}

// A place is a line of the diff, and the file that it is about, if that is known yet.
type place struct {
	path string
	line int
}

func (p place) refuse(code, remedy, format string, args ...any) error {
	where := fmt.Sprintf("patch line %d", p.line)
	if p.path != "" {
		where = fmt.Sprintf("%.300s, %s", p.path, where)
	}
	reason, _ := redact.Text(where + ": " + fmt.Sprintf(format, args...))
	return refusal.BadInput(code, reason, remedy)
}

func malformed(at place, format string, args ...any) error {
	return at.refuse("patch-malformed", `send a unified diff: "--- a/PATH", "+++ b/PATH", then hunks that open with "@@ -1,3 +1,4 @@"`, format, args...)
}

func tooLarge(at place, format string, args ...any) error {
	return at.refuse("patch-too-large", "split the change into smaller proposals", format, args...)
}

func unsupported(at place, format string, args ...any) error {
	return at.refuse("patch-unsupported", "add, modify or delete regular UTF-8 text files only; write a rename as a delete and an add", format, args...)
}

func ambiguous(at place, format string, args ...any) error {
	return at.refuse("patch-ambiguous", "give the hunk its true line number, or more context, and change each line once", format, args...)
}

func misfit(at place, format string, args ...any) error {
	return at.refuse("patch-does-not-fit", "write the patch against the file as it is committed at the proposal's base revision", format, args...)
}

// repairs gathers the diff's lines by file and kind of repair, so that a habit is reported once.
type repairs []repair

type repair struct {
	path, what string
	lines      []string
}

func (r *repairs) note(at place, what string) {
	index := slices.IndexFunc(*r, func(known repair) bool { return known.path == at.path && known.what == what })
	if index < 0 {
		index, *r = len(*r), append(*r, repair{path: at.path, what: what})
	}
	(*r)[index].lines = append((*r)[index].lines, fmt.Sprint(at.line))
}

func (r repairs) sentences() (sentences []string) {
	const maxLinesNamed = 12
	for _, done := range r {
		lines := strings.Join(done.lines[:min(len(done.lines), maxLinesNamed)], ", ")
		if more := len(done.lines) - maxLinesNamed; more > 0 {
			lines += fmt.Sprintf(" and %d more", more)
		}
		sentences = append(sentences, strings.TrimPrefix(fmt.Sprintf("%s: %s (patch line %s)", done.path, done.what, lines), ": "))
	}
	return sentences
}
