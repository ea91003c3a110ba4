package query

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"repoatlas/supervisor/internal/nearest"
	"repoatlas/supervisor/internal/snapshot"
)

const (
	maxSuggestions = 3
	// Comparing costs the product of the lengths, so only the ends of long words are compared.
	maxComparedBytes = 64
)

// closest keeps the best few candidates by distance, and of equals the first.
type closest struct{ best []suggestion }

type suggestion struct {
	text     string
	distance int
}

// wants reports whether a candidate that is at least this far could still be kept.
func (c *closest) wants(distance int) bool {
	return len(c.best) < maxSuggestions || distance < c.best[maxSuggestions-1].distance
}

func (c *closest) offer(text string, distance int) {
	if c.wants(distance) && !slices.ContainsFunc(c.best, func(s suggestion) bool { return s.text == text }) {
		c.best = append(c.best, suggestion{text, distance})
		slices.SortStableFunc(c.best, func(a, b suggestion) int { return cmp.Compare(a.distance, b.distance) })
		c.best = first(c.best, maxSuggestions)
	}
}

// texts leaves out those that are much worse than the best.
func (c *closest) texts() []string {
	texts := []string{}
	for _, s := range c.best {
		if s.distance <= 2*c.best[0].distance+2 {
			texts = append(texts, shown(s.text))
		}
	}
	return texts
}

func compared(word string) string { return strings.ToLower(word[max(len(word)-maxComparedBytes, 0):]) }

func lengthGap(a, b string) int { return max(len(a)-len(b), len(b)-len(a)) }

// nearestPaths weighs a slip in the name above a wrong folder. It also suggests folders.
func nearestPaths(s *snapshot.Snapshot, unknown string) []string {
	const nameWeight, mostForFolder = 3, 8
	wantedFolder, wantedName := path.Split(unknown)
	wantedFolder, wantedName = compared(wantedFolder), compared(wantedName)
	var found closest
	offer := func(candidate string) {
		folder, name := path.Split(candidate)
		if name = compared(name); path.Ext(wantedName) == "" {
			name = strings.TrimSuffix(name, path.Ext(name))
		}
		if !found.wants(nameWeight * lengthGap(name, wantedName)) {
			return
		}
		distance := nameWeight * nearest.Distance(name, wantedName)
		if folder = compared(folder); found.wants(distance) && folder != wantedFolder {
			if strings.HasSuffix(folder, "/"+wantedFolder) {
				distance++
			} else {
				distance += min(nearest.Distance(folder, wantedFolder), mostForFolder)
			}
		}
		found.offer(candidate, distance)
	}
	lastFolder := "."
	for _, file := range s.Files {
		offer(file.Path)
		if folder := file.Dir(); folder != lastFolder && folder != "." && path.Ext(wantedName) == "" {
			offer(folder)
			lastFolder = folder
		}
	}
	return found.texts()
}

// nearestNames suggests only names that could be a slip of the pen, or of the qualifier.
func nearestNames(s *snapshot.Snapshot, unknown string) []string {
	wanted := compared(unknown)
	most := min((len(wanted)+1)/3, 3)
	var found closest
	for _, file := range s.Files {
		for i := range file.Declarations {
			d := &file.Declarations[i]
			if gap := lengthGap(d.Name, unknown); gap > most || !found.wants(gap) || missingLetters(wanted, d.Name) > most {
				continue
			}
			if distance := nearest.Distance(compared(d.Name), wanted); distance <= most {
				found.offer(shownName(d.QualifiedName()), distance)
			}
		}
	}
	return found.texts()
}

// missingLetters counts the bytes of a that b lacks, in either case. It is a cheap floor of their distance.
func missingLetters(a, b string) (missing int) {
	var present uint32
	for i := range len(b) {
		present |= 1 << (b[i] & 31)
	}
	for i := range len(a) {
		missing += int(^present >> (a[i] & 31) & 1)
	}
	return missing
}
