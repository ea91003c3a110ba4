package link

import (
	"repoatlas/plugins/ast/internal/facts"
	"repoatlas/plugins/ast/internal/language"
)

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
