package facts

import (
	"cmp"
	"slices"

	"repoatlas/plugins/ast/internal/syntax"
)

// Finish returns the file's facts. Of imports, declarations and calls, in that order of
// preference, at most maxObservations are reported.
func (b *Builder) Finish(maxObservations int) *File {
	for len(b.scopes) > 0 {
		b.Leave()
	}
	for _, d := range b.drafts {
		b.names.waiting[d.name] = Unknown
	}
	file := b.file
	b.compact(&file)
	b.limit(&file, maxObservations)
	b.locate(&file)
	b.tree, b.main = nil, syntax.Node{}
	return &file
}

func byOffset(a, b Position) int { return cmp.Compare(a.Column, b.Column) }

// compact gives the file lists of its own, in order, and only the expressions that they need.
// Those that other files can reach come first, so that editing a body renumbers none of them.
func (b *Builder) compact(file *File) {
	c := &b.compactor
	c.reset(b)
	file.Imports = slices.Clone(file.Imports)
	file.Declarations, c.declarationIndex = sortDeclarations(file.Declarations)
	for i := range file.Declarations {
		d := &file.Declarations[i]
		d.Value, d.TypeTwin = c.keep(d.Value), c.keep(d.TypeTwin)
	}
	file.Members = slices.Clone(file.Members)
	for i := range file.Members {
		m := &file.Members[i]
		m.Owner, m.Value = c.keep(m.Owner), c.keep(m.Value)
		if owned := c.exprs[m.Value]; m.Owner == ThisModule && owned.Op == OpDeclared && b.exportsByMember {
			file.Declarations[owned.Of].Exported = true
		}
	}
	slices.SortStableFunc(file.Members, compareMembers)
	for i, opened := range file.Opened {
		file.Opened[i] = c.keep(opened)
	}
	file.surface = len(c.exprs)

	uses := file.Uses[:0]
	for _, use := range file.Uses {
		if c.mayBind(use) {
			use.Ref = c.keep(use.Ref)
			uses = append(uses, use)
		}
	}
	slices.SortStableFunc(uses, func(a, b Use) int { return byOffset(a.Position, b.Position) })
	file.Uses, file.Exprs = slices.Clone(uses), slices.Clone(c.exprs)
}

// sortDeclarations also returns the new index of each.
func sortDeclarations(declarations []Declaration) ([]Declaration, []Ref) {
	order := make([]int, len(declarations))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return byOffset(declarations[a].Position, declarations[b].Position) })
	sorted, indexes := make([]Declaration, len(order)), make([]Ref, len(order))
	for to, from := range order {
		sorted[to], indexes[from] = declarations[from], Ref(to)
	}
	return sorted, indexes
}

func (b *Builder) limit(file *File, room int) {
	cutoff := b.tree.FirstExcessToken
	if b.tree.TooDeep {
		file.Exhausted = "too-deep"
	} else if cutoff != syntax.Nowhere {
		file.Exhausted = "too-many-tokens"
	}
	full := false
	admit := func() bool {
		room--
		full = room < 0
		return !full
	}
	for i := range file.Imports {
		if imported := &file.Imports[i]; !imported.Silent && !imported.Implied && !admit() {
			imported.Silent = true
		}
	}
	for file.Reported < len(file.Declarations) && file.Declarations[file.Reported].Column < cutoff && admit() {
		file.Reported++
	}
	for i, use := range file.Uses {
		if full || use.Column >= cutoff || use.Kind == Called && !admit() {
			file.Uses = slices.Clone(file.Uses[:i])
			break
		}
	}
	if full {
		file.Exhausted = cmp.Or(file.Exhausted, "too-many-observations")
	}
}

// locate turns offsets into lines and columns.
func (b *Builder) locate(file *File) {
	place := locator{text: b.tree.Text}
	imports := make([]*Position, len(file.Imports))
	for i := range imports {
		imports[i] = &file.Imports[i].Position
	}
	slices.SortFunc(imports, func(a, b *Position) int { return byOffset(*a, *b) })
	for _, position := range imports {
		*position = place.at(position.Column)
	}
	for i := range file.Declarations {
		file.Declarations[i].Position = place.at(file.Declarations[i].Column)
	}
	for i := range file.Uses {
		file.Uses[i].Position = place.at(file.Uses[i].Column)
	}
	slices.Sort(b.computedImports)
	for _, offset := range b.computedImports {
		file.ComputedImportLines = append(file.ComputedImportLines, place.at(offset).Line)
	}
	file.ComputedImportLines = slices.Compact(file.ComputedImportLines)
	if b.main.Exists() {
		file.MainLine = place.at(b.main.Start()).Line
	}
	if b.tree.FirstError != syntax.Nowhere {
		file.FirstErrorLine = place.at(b.tree.FirstError).Line
	}
}
