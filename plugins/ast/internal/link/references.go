package link

import (
	"strings"

	"repoatlas/contracts/gen/astv1"
	"repoatlas/plugins/ast/internal/facts"
)

// A referenceTable builds the References of one file after another.
type referenceTable struct {
	*astv1.References
	paths   map[*file]uint32
	targets map[target]uint32
}

// A target is a declaration's site, or a bare name.
type target struct {
	site
	unboundName string
}

func (b *binder) references(f *file) (_ *astv1.References, firstAbandonedLine uint32) {
	b.begin(f)
	table := &b.table
	table.begin(len(f.Facts.Uses))
	for _, use := range f.Facts.Uses {
		v := b.whole(b.meaning(use.Ref))
		if v.kind == unknown && b.abandoned && firstAbandonedLine == 0 {
			firstAbandonedLine = use.Line
		}
		switch {
		case v.kind == declaration && v.named:
			table.add(use, target{site: v.site})
			for _, variant := range b.variants[v.site] {
				if v.file != f {
					table.add(use, target{site: variant})
				}
			}
		case v.kind == unknown && use.Kind == facts.Called:
			if name := b.unboundName(use.Ref); name != "" {
				table.add(use, target{unboundName: name})
			}
		}
	}
	return table.References, firstAbandonedLine
}

// unboundName returns the name under which a call is left to be matched, if any declaration could
// be meant.
func (b *binder) unboundName(ref facts.Ref) string {
	expr := b.current.Facts.Exprs[ref]
	if expr.Op == facts.OpImported {
		expr.Name = b.current.Facts.Imports[expr.Of].Member
	}
	expr.Name, _, _ = strings.Cut(expr.Name, facts.Overload)
	b.reliesOn(expr.Name)
	count, declared := b.declared[expr.Name]
	if !declared || expr.Op == facts.OpMember && count.members == 0 && !b.current.Language.Dynamic {
		return ""
	}
	return expr.Name
}

func (t *referenceTable) begin(uses int) {
	// Clearing a map costs as much as the most that it ever held.
	if t.targets == nil || len(t.targets) > 256 {
		t.paths, t.targets = map[*file]uint32{}, map[target]uint32{}
	}
	clear(t.paths)
	clear(t.targets)
	t.References = &astv1.References{
		UseTargets: make([]uint32, 0, uses), UseLines: make([]uint32, 0, uses), UseColumns: make([]uint32, 0, uses),
		UseKinds: make([]astv1.UseKind, 0, uses),
	}
}

func (t *referenceTable) add(use facts.Use, to target) {
	if to.file != nil && int(to.expr().Of) >= to.file.Facts.Reported {
		return
	}
	index, known := t.targets[to]
	if !known {
		index = uint32(len(t.Targets))
		t.targets[to], t.Targets = index, append(t.Targets, t.describe(to))
	}
	t.UseTargets, t.UseKinds = append(t.UseTargets, index), append(t.UseKinds, astv1.UseKind(use.Kind))
	t.UseLines, t.UseColumns = append(t.UseLines, use.Line), append(t.UseColumns, use.Column)
}

func (t *referenceTable) describe(to target) *astv1.Target {
	if to.file == nil {
		return &astv1.Target{UnboundName: facts.Printable(to.unboundName)}
	}
	path, known := t.paths[to.file]
	if !known {
		path = uint32(len(t.Paths))
		t.paths[to.file], t.Paths = path, append(t.Paths, to.file.Path)
	}
	return &astv1.Target{Path: path, Declaration: uint32(to.expr().Of)}
}
