package link

import (
	"repoatlas/plugins/ast/internal/facts"
	"repoatlas/plugins/ast/internal/language"
)

// maxReexporters bounds how many modules are searched for one name behind `export *`.
const maxReexporters = 5000

// An agreement picks the one value inside the repository that several candidates lead to.
type agreement struct {
	chosen   value
	conflict bool
}

func (a *agreement) add(v value) {
	switch {
	case v.kind == unknown || v.kind == foreign:
	case a.chosen.kind == unknown:
		a.chosen = v
	case a.chosen != v:
		a.conflict = true
	}
}

func (a *agreement) result() value {
	if a.conflict {
		return value{}
	}
	return a.chosen
}

func (b *binder) member(owner value, name string) value {
	if !b.step() {
		return value{}
	}
	b.reliesOn(name)
	switch owner.kind {
	case foreign, collection:
		return value{kind: foreign}
	case declaration:
		return b.declarationMember(owner, name)
	case module:
		if v, found := b.export(owner.file, name); found {
			return v
		}
		return b.submodule(owner.file, language.Module{File: owner.file.Path}, name)
	case unit:
		if at, found := b.units[unitName{owner.unit, name}]; found {
			return b.evaluate(at)
		}
		return b.submodule(owner.file, language.Module{Unit: owner.unit}, name)
	}
	return value{}
}

func (b *binder) submodule(from *file, parent language.Module, name string) value {
	if submodules, ok := from.resolver.(language.Submodules); ok {
		return b.moduleValue(from, submodules.Submodule(parent, name))
	}
	return value{}
}

func (b *binder) declarationMember(owner value, name string) value {
	if own := owner.file.Facts.MembersNamed(owner.ref, name); len(own) > 0 {
		return b.evaluate(site{owner.file, own[0].Value})
	}
	if attached := b.attached[memberName{owner.site, name}]; len(attached) > 0 {
		return b.evaluate(attached[0])
	}
	return b.searchOnce(memberName{owner.site, name}, func() value { return b.inherited(owner, name) })
}

// inherited is the member of the first base that has it. A foreign base may have any member.
func (b *binder) inherited(owner value, name string) value {
	b.reliesOn(facts.Base)
	var fallback value
	inherits := func(base site) bool {
		v := b.member(b.evaluate(base), name)
		if v.kind != unknown {
			fallback = v
		}
		return v.kind != unknown && v.kind != foreign || b.steps < 0
	}
	for _, base := range owner.file.Facts.MembersNamed(owner.ref, facts.Base) {
		if inherits(site{owner.file, base.Value}) {
			return fallback
		}
	}
	for _, base := range b.attached[memberName{owner.site, facts.Base}] {
		if inherits(base) {
			return fallback
		}
	}
	inherits(site{owner.file, owner.declaration().Value})
	return fallback
}

func (b *binder) export(f *file, name string) (v value, found bool) {
	if own := f.Facts.MembersNamed(facts.ThisModule, name); len(own) > 0 {
		return b.evaluate(site{f, own[0].Value}), true
	}
	b.reliesOn(facts.Base)
	if len(f.Facts.MembersNamed(facts.ThisModule, facts.Base)) == 0 {
		return value{}, false
	}
	key := memberName{site{file: f}, name}
	search, searched := b.reexports[key]
	if !searched {
		search = b.searchReexports(f, name)
		b.reexports[key] = search
	}
	b.abandoned = b.abandoned || search.cutShort
	var choice agreement
	for _, at := range search.sites {
		if at.ref < 0 {
			choice.add(b.member(b.evaluate(site{at.file, -at.ref}), name))
		} else {
			choice.add(b.evaluate(at))
		}
	}
	return choice.result(), choice.chosen.kind != unknown
}

// A reexportSearch holds each export of one name. A negative ref is a base that is no plain module,
// of which the name may be a member.
type reexportSearch struct {
	sites    []site
	cutShort bool
}

// searchReexports follows `export *` from f. Nothing is evaluated, so the answer holds for whichever
// file asks.
func (b *binder) searchReexports(f *file, name string) reexportSearch {
	var sites []site
	queue, seen := []*file{f}, map[*file]bool{f: true}
	for i := 0; i < len(queue) && i < maxReexporters; i++ {
		f := queue[i]
		if own := f.Facts.MembersNamed(facts.ThisModule, name); len(own) > 0 {
			sites = append(sites, site{f, own[0].Value})
			continue
		}
		for _, base := range f.Facts.MembersNamed(facts.ThisModule, facts.Base) {
			switch next := b.plainModule(site{f, base.Value}); {
			case next == nil:
				sites = append(sites, site{f, -base.Value})
			case !seen[next]:
				queue, seen[next] = append(queue, next), true
			}
		}
	}
	return reexportSearch{sites[:min(len(sites), maxSteps)], len(queue) > maxReexporters}
}

func (b *binder) plainModule(at site) *file {
	if expr := at.expr(); expr.Op == facts.OpImported && len(at.file.resolutions[expr.Of].Path) == 0 {
		if v := b.moduleValue(at.file, at.file.resolutions[expr.Of].Module); v.kind == module {
			return v.file
		}
	}
	return nil
}
