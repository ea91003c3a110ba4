package link

import (
	"sync"

	"repoatlas/plugins/ast/internal/facts"
)

// A site is an expression of some file.
type site struct {
	file *file
	ref  facts.Ref
}

func (s site) expr() *facts.Expr { return &s.file.Facts.Exprs[s.ref] }

// isImport is true of an import, and of a member taken straight from one.
func (s site) isImport() bool {
	expr := s.expr()
	return expr.Op == facts.OpImported || expr.Op == facts.OpMember && s.file.Facts.Exprs[expr.Of].Op == facts.OpImported
}

type unitName struct{ unit, name string }

type memberName struct {
	owner site
	name  string
}

// tables hold what is spread over several files.
type tables struct {
	*listing
	units map[unitName]site
	// attached holds the members that a declaration was given by name, as Go's methods are.
	attached map[memberName][]site
	// variants lists the other declarations of one name in one unit or type: one a platform, say.
	variants map[site][]site
	declared declaredNames
}

// maxVariants bounds how many declarations one use is bound to.
const maxVariants = 16

// newTables counts the declared names too, unless it is given them.
func newTables(listing *listing, sources []*file, declared declaredNames) *tables {
	unitMembers := 0
	for _, f := range sources {
		if f.unit != "" {
			unitMembers += f.Facts.Reported
		}
	}
	// Many declarations are members, so half their number is room enough.
	t := &tables{listing: listing, units: make(map[unitName]site, unitMembers/2), variants: map[site][]site{}, declared: declared}
	var declaring sync.WaitGroup
	if declared == nil {
		declaring.Go(func() { t.declared = newDeclaredNames(sources) })
	}
	for _, f := range sources {
		if f.unit != "" {
			t.addToUnit(f)
		}
	}
	declaring.Wait()
	t.attached = t.findAttached(sources)
	return t
}

func (t *tables) addToUnit(f *file) {
	for _, member := range f.Facts.Members {
		if member.Owner != facts.ThisModule || member.Name == facts.Base {
			continue
		}
		key, here := unitName{f.unit, member.Name}, site{f, member.Value}
		if first, taken := t.units[key]; taken {
			t.addVariant(first, here)
		} else {
			t.units[key] = here
		}
	}
}

func (t *tables) addVariant(first, other site) {
	if other.file != first.file && other.expr().Op == facts.OpDeclared && len(t.variants[first]) < maxVariants-1 {
		t.variants[first] = append(t.variants[first], other)
	}
}

func (t *tables) findAttached(sources []*file) map[memberName][]site {
	attached := map[memberName][]site{}
	b := newBinder(t)
	for _, f := range sources {
		b.begin(f)
		for _, member := range f.Facts.Members {
			if member.Owner == facts.ThisModule || f.Facts.Exprs[member.Owner].Op == facts.OpDeclared {
				continue
			}
			if owner := b.meaning(member.Owner); owner.kind == declaration {
				key, here := memberName{owner.site, member.Name}, site{f, member.Value}
				if earlier := attached[key]; len(earlier) > 0 && member.Name != facts.Base {
					t.addVariant(earlier[0], here)
				}
				attached[key] = append(attached[key], here)
			}
		}
		f.ownersRelyOn = b.reliance()
	}
	return attached
}
