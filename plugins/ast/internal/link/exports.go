package link

import "repoatlas/plugins/ast/internal/facts"

// Modules that all re-export each other make each search cost the square of their number, so the
// `export *` statements that are followed count against a name's steps, and against its file.
const (
	starsPerStep    = 64
	maxStarsPerFile = 20_000_000
	// maxSitesKept keeps the searches that are remembered small.
	maxSitesKept = 16
)

// A reexportSearch holds each export of one name. A negative ref is a base that is no plain module,
// of which the name may be a member.
type reexportSearch struct {
	sites []site
	stars int // how many were followed
}

func (b *binder) export(f *file, name string) (v value, found bool) {
	if own := f.Facts.MembersNamed(facts.ThisModule, name); len(own) > 0 {
		return b.evaluate(site{f, own[0].Value}), true
	}
	b.reliesOn(facts.Base)
	if len(f.Facts.MembersNamed(facts.ThisModule, facts.Base)) == 0 {
		return value{}, false
	}
	var choice agreement
	for _, at := range b.reexportsOf(f, name) {
		if at.ref < 0 {
			choice.add(b.member(b.evaluate(site{at.file, -at.ref}), name))
		} else {
			choice.add(b.evaluate(at))
		}
	}
	return choice.result(), choice.chosen.kind != unknown
}

// reexportsOf charges the current file once for a search, whether or not an earlier file caused it,
// so that no result depends on the order of work.
func (b *binder) reexportsOf(f *file, name string) []site {
	key := memberName{site{file: f}, name}
	if sites, paid := b.paidFor[key]; paid {
		return sites
	}
	if b.starsLeft < 0 {
		b.spend(maxSteps + 1)
		return nil
	}
	search, searched := b.reexports[key]
	if !searched {
		if search = b.searchReexports(f, name); len(search.sites) <= maxSitesKept {
			b.reexports[key] = search
		}
	}
	if b.starsLeft -= search.stars; !b.spend(search.stars / starsPerStep) {
		return nil
	}
	if len(search.sites) <= maxSitesKept {
		b.paidFor[key] = search.sites
	}
	return search.sites
}

// searchReexports follows `export *` from f, until that would take more than all of a name's steps.
// Nothing is evaluated, so the answer holds for whichever file asks.
func (b *binder) searchReexports(f *file, name string) (search reexportSearch) {
	queue, seen := []*file{f}, map[*file]bool{f: true}
	for i := 0; i < len(queue); i++ {
		f := queue[i]
		if own := f.Facts.MembersNamed(facts.ThisModule, name); len(own) > 0 {
			search.sites = append(search.sites, site{f, own[0].Value})
			continue
		}
		for _, base := range f.Facts.MembersNamed(facts.ThisModule, facts.Base) {
			if search.stars++; search.stars/starsPerStep > maxSteps {
				return reexportSearch{stars: search.stars}
			}
			switch next := b.plainModule(site{f, base.Value}); {
			case next == nil:
				search.sites = append(search.sites, site{f, -base.Value})
			case !seen[next]:
				queue, seen[next] = append(queue, next), true
			}
		}
	}
	search.sites = search.sites[:min(len(search.sites), maxSteps)]
	return search
}

func (b *binder) plainModule(at site) *file {
	if expr := at.expr(); expr.Op == facts.OpImported && len(at.file.resolutions[expr.Of].Path) == 0 {
		if v := b.moduleValue(at.file, at.file.resolutions[expr.Of].Module); v.kind == module {
			return v.file
		}
	}
	return nil
}
