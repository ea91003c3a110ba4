package link

import "repoatlas/plugins/ast/internal/facts"

// Modules that all re-export each other make each search cost the square of their number, so the
// `export *` statements that are followed count against a name's steps, and against its file.
const (
	starsPerStep    = 64
	maxStarsPerFile = 2_000_000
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
	if len(f.stars) == 0 {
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
	if b.queued == nil {
		b.queued = make([]bool, len(b.files))
	}
	b.queue, b.queued[f.index] = append(b.queue[:0], f), true
	defer func() {
		for _, f := range b.queue {
			b.queued[f.index] = false
		}
	}()
	for i := 0; i < len(b.queue); i++ {
		f := b.queue[i]
		if own := f.Facts.MembersNamed(facts.ThisModule, name); len(own) > 0 {
			search.sites = append(search.sites, site{f, own[0].Value})
			continue
		}
		for _, next := range f.stars {
			if search.stars++; search.stars/starsPerStep > maxSteps {
				return reexportSearch{stars: search.stars}
			}
			switch {
			case next.module == nil:
				search.sites = append(search.sites, site{f, -next.ref})
			case !b.queued[next.module.index]:
				b.queue, b.queued[next.module.index] = append(b.queue, next.module), true
			}
		}
	}
	search.sites = search.sites[:min(len(search.sites), maxSteps)]
	return search
}

// A star is one `export *`, or another base of a module.
type star struct {
	ref facts.Ref
	// module is nil unless the base is plainly a file of the repository.
	module *file
}

// findStars needs the file's resolutions.
func (f *file) findStars(among *listing) (stars []star) {
	for _, base := range f.Facts.MembersNamed(facts.ThisModule, facts.Base) {
		found := star{ref: base.Value}
		if expr := f.Facts.Exprs[base.Value]; expr.Op == facts.OpImported {
			to := &f.resolutions[expr.Of]
			if v := among.moduleValue(f, to.Module); v.kind == module && len(to.Path) == 0 {
				found.module = v.file
			}
		}
		stars = append(stars, found)
	}
	return stars
}
