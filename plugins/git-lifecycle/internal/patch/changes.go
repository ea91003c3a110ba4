package patch

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/sergi/go-diff/diffmatchpatch"

	"repoatlas/shared/redact"
)

// A change replaces before[at:at+removed]. No two changes of a file touch.
type change struct {
	at, removed int
	added       []row
	// to is the index of its first added line in the patched file.
	to int
}

// changesBetween compares the original with the result, between the lines that were carried over.
func changesBetween(before []string, rows []row) (changes []change) {
	from, to := 0, 0
	for i := 0; i <= len(rows); i++ {
		origin := len(before)
		if i < len(rows) {
			if origin = rows[i].origin; origin < 0 || rows[i].text != before[origin] {
				continue
			}
		}
		if origin > from || i > to {
			changes = append(changes, narrow(before[from:origin], rows[to:i], from, to)...)
		}
		from, to = origin+1, i+1
	}
	return changes
}

// narrow leaves out the lines that a diff removes only to add them again.
func narrow(removed []string, added []row, at, to int) (changes []change) {
	const firstSymbol = 0x10000 // clear of the surrogates, which the library would mangle
	symbols := map[string]rune{}
	symbolOf := func(line string) rune {
		symbols[line] = cmp.Or(symbols[line], rune(firstSymbol+len(symbols)))
		return symbols[line]
	}
	var left, right []rune
	for _, line := range removed {
		left = append(left, symbolOf(line))
	}
	for _, r := range added {
		right = append(right, symbolOf(r.text))
	}

	inChange := false
	for _, step := range diffmatchpatch.New().DiffMainRunes(left, right, false) {
		lines := utf8.RuneCountInString(step.Text)
		if lines == 0 {
			continue
		}
		if step.Type == diffmatchpatch.DiffEqual {
			at, to, added, inChange = at+lines, to+lines, added[lines:], false
			continue
		}
		if !inChange {
			changes, inChange = append(changes, change{at: at, to: to}), true
		}
		current := &changes[len(changes)-1]
		if step.Type == diffmatchpatch.DiffDelete {
			current.removed, at = current.removed+lines, at+lines
		} else {
			current.added, added, to = append(current.added, added[:lines]...), added[lines:], to+lines
		}
	}
	return changes
}

// screen refuses a changed line that could not be shown for review, and withholds any other such line.
// Whole files are searched, since a secret is often known only by the lines around it.
func (a *application) screen(file *File, rows []row) error {
	secretBefore, secretAfter := secretLines(a.path, a.original.Content), secretLines(a.path, file.Content)
	for _, c := range file.changes {
		for i := c.at; i < c.at+c.removed; i++ {
			if err := screenLine(a.at(a.lineThatRemoves(i)), "removes", i, a.before[i], secretBefore[i]); err != nil {
				return err
			}
		}
		for i, added := range c.added {
			if err := screenLine(a.at(cmp.Or(added.line, a.line)), "adds", c.to+i, added.text, secretAfter[c.to+i]); err != nil {
				return err
			}
		}
	}
	file.withheld = secretBefore
	for i := range secretAfter {
		if rows[i].origin >= 0 {
			file.withheld[rows[i].origin] = true
		}
	}
	return nil
}

func (a *application) lineThatRemoves(index int) int {
	after, _ := slices.BinarySearchFunc(a.splices, index+1, func(s splice, target int) int { return s.at - target })
	if after == 0 {
		return a.line
	}
	return a.splices[after-1].line + min(index-a.splices[after-1].at, a.splices[after-1].removed)
}

func screenLine(at place, verb string, index int, text string, secret bool) error {
	switch {
	case secret:
		return at.refuse("patch-holds-secret", "leave that line as it is, or have the value read from the environment; a person must change a secret by hand",
			"the patch %s line %d of the file, which holds what looks like a secret", verb, index+1)
	case !utf8.ValidString(text):
		return unsupported(at, "the patch %s line %d of the file, which is not UTF-8", verb, index+1)
	}
	return nil
}

// secretLines holds indexes of lines.
func secretLines(path, text string) map[int]bool {
	lines, line, counted := map[int]bool{}, 0, 0
	for _, span := range redact.Find(path, []byte(text)) {
		line, counted = line+strings.Count(text[counted:span.Start], "\n"), span.Start
		lines[line] = true
	}
	return lines
}
