// Package policy reads .release-preflight.yaml. The file is data: nothing in it is run, and it can
// name no file outside the repository.
package policy

import (
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
)

// Names are the file names that a policy may have.
var Names = []string{".release-preflight.yaml", ".release-preflight.yml"}

// A Policy holds paths from the repository's root. The zero value asks for the defaults.
type Policy struct {
	Branch   string
	Manifest string
	License  string
	// TagPrefix is nil where any usual prefix counts.
	TagPrefix    *string
	Documents    Documents
	RequiredText []Phrases
	Checklist    Checklist
	VersionFiles []string
	Tags         []Tag
	SourceFirst  bool
}

// Documents says where each document is.
type Documents struct {
	Readme, License, Changelog, Notice, Support, ReleaseProcess, ReleaseChecklist string
}

// Phrases must all stand in one file.
type Phrases struct {
	Path    string
	Phrases []string
}

// A Checklist names boxes that must be ticked, each by a part of its text.
type Checklist struct {
	HarnessSmoke, ReadmeRecheck, CopyrightHolder string
	// Items is nil where every other box must be ticked.
	Items []string
}

// A Tag must go on pointing at one commit, whose name may be abbreviated.
type Tag struct{ Name, Commit string }

// An Error is a mistake at one line.
type Error struct {
	Line    int
	Problem string
}

func (e *Error) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Problem) }

// Parse reads a policy that stands in dir, to which its paths are relative.
func Parse(text, dir string) (Policy, error) {
	var p Policy
	document, err := parseYAML(text)
	if err != nil || document == nil {
		return p, err
	}
	d := &decoder{dir: dir}
	d.fields(document, map[string]reader{
		"branch":       d.text(&p.Branch),
		"manifest":     d.path(&p.Manifest),
		"license":      d.text(&p.License),
		"tagPrefix":    func(n *node) { p.TagPrefix = new(d.scalar(n)) },
		"documents":    func(n *node) { d.documents(n, &p.Documents) },
		"requiredText": func(n *node) { p.RequiredText = d.requiredText(n) },
		"checklist":    func(n *node) { d.checklist(n, &p.Checklist) },
		"versionFiles": func(n *node) { p.VersionFiles = d.list(n, d.path) },
		"tags":         func(n *node) { p.Tags = d.tags(n) },
		"sourceFirst":  d.flag(&p.SourceFirst),
	})
	if d.checklistAt != nil && p.Documents.ReleaseChecklist == "" {
		d.fail(d.checklistAt, "checklist needs documents.releaseChecklist, the file that holds the boxes")
	}
	return p, d.err
}

func (d *decoder) documents(n *node, into *Documents) {
	d.fields(n, map[string]reader{
		"readme": d.path(&into.Readme), "license": d.path(&into.License), "changelog": d.path(&into.Changelog),
		"notice": d.path(&into.Notice), "support": d.path(&into.Support),
		"releaseProcess": d.path(&into.ReleaseProcess), "releaseChecklist": d.path(&into.ReleaseChecklist),
	})
}

func (d *decoder) checklist(n *node, into *Checklist) {
	d.checklistAt = n
	d.fields(n, map[string]reader{
		"harnessSmoke": d.text(&into.HarnessSmoke), "readmeRecheck": d.text(&into.ReadmeRecheck),
		"copyrightHolder": d.text(&into.CopyrightHolder), "items": func(n *node) { into.Items = d.list(n, d.text) },
	})
}

func (d *decoder) requiredText(n *node) (required []Phrases) {
	d.pairs(n, func(key, value *node) {
		file := Phrases{Phrases: d.list(value, d.text)}
		d.path(&file.Path)(key)
		required = append(required, file)
	})
	return required
}

func (d *decoder) tags(n *node) (tags []Tag) {
	d.pairs(n, func(key, value *node) {
		tag := Tag{d.scalar(key), strings.ToLower(d.scalar(value))}
		if len(tag.Commit) < 7 || len(tag.Commit) > 40 || strings.Trim(tag.Commit, "0123456789abcdef") != "" {
			d.fail(value, "a tag's value must be 7 to 40 hex digits of its commit")
		}
		tags = append(tags, tag)
	})
	return tags
}

// fields reads a mapping whose keys may be written in any letter case, with or without - and _.
func (d *decoder) fields(n *node, readers map[string]reader) {
	known := slices.Sorted(maps.Keys(readers))
	seen := map[string]bool{}
	d.pairs(n, func(key, value *node) {
		spelled := strings.NewReplacer("-", "", "_", "", "licence", "license").Replace(strings.ToLower(key.Value))
		index := slices.IndexFunc(known, func(name string) bool { return strings.ToLower(name) == spelled })
		switch {
		case index < 0:
			d.fail(key, fmt.Sprintf("unknown key %q; the keys here are %s", key.Value, strings.Join(known, ", ")))
		case seen[spelled]:
			d.fail(key, known[index]+" is given twice")
		default:
			seen[spelled] = true
			readers[known[index]](value)
		}
	})
}

func (d *decoder) path(into *string) reader {
	return func(n *node) {
		d.text(into)(n)
		written := strings.ReplaceAll(*into, `\`, "/")
		*into = path.Join(d.dir, written)
		if path.IsAbs(written) || !fs.ValidPath(*into) || slices.Contains(strings.Split(strings.ToLower(*into), "/"), ".git") {
			d.fail(n, fmt.Sprintf("%q is not a relative path inside the checkout", written))
		}
	}
}
