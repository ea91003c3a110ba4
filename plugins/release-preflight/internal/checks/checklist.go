package checks

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
)

var boxLine = regexp.MustCompile(`^\s*(?:[-*+]|\d+[.)])\s+\[([ xX]?)\]\s+(.*)`)

type box struct {
	text   string
	line   int
	ticked bool
}

// boxesIn joins the indented lines that continue an item.
func boxesIn(text string) []box {
	var boxes []box
	open := false
	for i, line := range strings.Split(text, "\n") {
		if match := boxLine.FindStringSubmatch(line); match != nil {
			boxes, open = append(boxes, box{strings.TrimSpace(match[2]), i + 1, strings.EqualFold(match[1], "x")}), true
		} else if open = open && strings.TrimSpace(line) != "" && strings.ContainsRune(" \t", rune(line[0])); open {
			last := &boxes[len(boxes)-1]
			last.text += " " + strings.TrimSpace(line)
			open = len(last.text) < 1024
		}
	}
	return boxes
}

func (b box) matches(phrase string) bool {
	return phrase != "" && strings.Contains(folded(b.text), folded(phrase))
}

func (r *run) checkChecklist() {
	d, ok := r.checkNamed("release-checklist", "release-checklist-missing", r.policy.Documents.ReleaseChecklist)
	if !ok {
		return
	}
	boxes, asked := boxesIn(d.text), r.policy.Checklist
	others := slices.Clone(boxes)
	for _, named := range []struct{ id, blocker, phrase string }{
		{"harness-smoke", "harness-smoke-pending", asked.HarnessSmoke},
		{"readme-recheck", "readme-recheck-pending", asked.ReadmeRecheck},
		{"copyright-holder", "copyright-holder-unconfirmed", asked.CopyrightHolder},
	} {
		if named.phrase != "" {
			r.checkBoxes(named.id, named.blocker, d.path, matching(boxes, []string{named.phrase}))
			others = slices.DeleteFunc(others, func(b box) bool { return b.matches(named.phrase) })
		}
	}
	if asked.Items != nil {
		others = matching(boxes, asked.Items)
	}
	if len(others) > 0 {
		r.checkBoxes("checklist-items", "checklist-item-pending", d.path, others)
	}
}

// matching makes an unticked box of a phrase that no box has, so that deleting an item does not clear it.
func matching(boxes []box, phrases []string) []box {
	var found []box
	for _, phrase := range phrases {
		before := len(found)
		for _, b := range boxes {
			if b.matches(phrase) {
				found = append(found, b)
			}
		}
		if len(found) == before {
			found = append(found, box{text: phrase + " (no such box)"})
		}
	}
	return found
}

func (r *run) checkBoxes(id, blocker, file string, boxes []box) {
	pending := slices.DeleteFunc(boxes, func(b box) bool { return b.ticked })
	if len(pending) == 0 {
		r.pass(id, "ticked in "+file)
		return
	}
	var texts []string
	for _, b := range pending {
		texts = append(texts, b.text)
	}
	c := r.block(id, blocker, "not ticked: "+some(texts, "; "), fmt.Sprintf("do it, then write it as `- [x] …` in %s", file))
	c.Path, c.Line = file, uint32(pending[0].line)
}

// checkOpenSpec takes a missing changes folder for an empty one, which Git cannot hold.
func (r *run) checkOpenSpec() {
	const id = "openspec"
	root, ok := r.files.Find("openspec")
	if !ok {
		return
	}
	changes := path.Join(root, "changes")
	entries, err := r.files.List(changes)
	if _, exists := r.files.Find(changes); err != nil && (exists || !errors.Is(err, fs.ErrNotExist)) {
		r.block(id, "openspec-state-unavailable", changes+" cannot be listed: "+err.Error(), "make it a readable folder inside the repository")
		return
	}
	var active []string
	for _, entry := range entries {
		if entry.IsDir && !strings.EqualFold(entry.Name, "archive") {
			active = append(active, entry.Name)
		}
	}
	if len(active) == 0 {
		r.pass(id, "no change is active")
		return
	}
	r.block(id, "active-openspec-change", "still active: "+some(active, ", "), "finish each change and run `openspec archive`, or remove it")
}
