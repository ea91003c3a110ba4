package link

import (
	"slices"

	"repoatlas/contracts/gen/astv1"
	"repoatlas/plugins/ast/internal/facts"
	"repoatlas/plugins/ast/internal/language"
)

// maxSteps bounds the search for the meaning of one name, and so ends every cycle.
const maxSteps = 400

type valueKind uint8

const (
	unknown     valueKind = iota
	foreign               // outside the repository
	module                // site.file
	unit                  // the unit, as seen from site.file
	declaration           // the one at site
	function              // site is an OpReturning
	collection            // site is an OpCollection
)

// A value is what an expression means.
type value struct {
	kind valueKind
	// named is set if the expression names the declaration, and is not merely of its type.
	named bool
	site
	unit string
}

func (v value) declaration() *facts.Declaration { return &v.file.Facts.Declarations[v.expr().Of] }

func (v value) operand() site { return site{v.file, v.expr().Of} }

func (v value) copied() value {
	v.named = false
	return v
}

type progress uint8

const (
	untouched progress = iota
	begun
	finished
)

// A binder evaluates the expressions of one file at a time.
type binder struct {
	*tables
	current  *file
	meanings []value // of the current file's expressions
	progress []progress
	steps    int
	// abroad counts the other files' expressions that are being evaluated.
	abroad int
	// abandoned is set if the search for the latest meaning met a cycle of imports, or a limit.
	abandoned bool

	// These are the current file's.
	searches  map[memberName]value
	paidFor   map[memberName][]site
	starsLeft int
	relied    reliance

	reexports map[memberName]reexportSearch
	queue     []*file
	queued    []bool // by file
	table     referenceTable
	encoded   []byte
}

func newBinder(t *tables) *binder {
	return &binder{tables: t, reexports: map[memberName]reexportSearch{}}
}

func (b *binder) begin(f *file) {
	count := len(f.Facts.Exprs)
	b.current, b.meanings, b.progress = f, slices.Grow(b.meanings[:0], count)[:count], slices.Grow(b.progress[:0], count)[:count]
	clear(b.progress)
	b.searches, b.paidFor, b.starsLeft = map[memberName]value{}, map[memberName][]site{}, maxStarsPerFile
	b.relied, b.abroad = b.relied[:0], 0
}

// meaning evaluates an expression of the current file.
func (b *binder) meaning(ref facts.Ref) value {
	b.steps, b.abandoned = maxSteps, false
	return b.evaluate(site{b.current, ref})
}

func (b *binder) step() bool { return b.spend(1) }

func (b *binder) spend(steps int) bool {
	if b.steps -= steps; b.steps < 0 {
		b.abandoned = true
	}
	return b.steps >= 0
}

func (b *binder) evaluate(at site) value {
	if at.file != b.current {
		b.reliesOn(at.file.Path)
		b.abroad++
		v := b.compute(at)
		b.abroad--
		return v
	}
	switch b.progress[at.ref] {
	case untouched:
		b.progress[at.ref], b.meanings[at.ref] = begun, value{}
		b.meanings[at.ref] = b.compute(at)
		b.progress[at.ref] = finished
	case begun: // a package that imports its own member, as Python's do, is no cycle
		b.abandoned = b.abandoned || b.abroad > 0 && at.isImport()
	case finished:
	}
	return b.meanings[at.ref]
}

func (b *binder) compute(at site) value {
	if !b.step() {
		return value{}
	}
	expr := at.expr()
	switch expr.Op {
	case facts.OpUnknown:
		return value{}
	case facts.OpForeign:
		return value{kind: foreign}
	case facts.OpThisModule:
		return value{kind: module, site: site{file: at.file}}
	case facts.OpDeclared:
		return value{kind: declaration, named: true, site: at}
	case facts.OpImported:
		return b.imported(at.file, &at.file.resolutions[expr.Of])
	case facts.OpGlobal:
		return b.global(at.file, expr.Name)
	case facts.OpReturning:
		return value{kind: function, site: at}
	case facts.OpCollection:
		return value{kind: collection, site: at}
	}
	return b.apply(expr, b.evaluate(site{at.file, expr.Of}))
}

func (b *binder) apply(expr *facts.Expr, operand value) value {
	switch expr.Op {
	case facts.OpMember:
		return b.member(operand, expr.Name)
	case facts.OpAsType:
		if operand = b.whole(operand); operand.kind == declaration && operand.declaration().TypeTwin != facts.Unknown {
			return b.evaluate(site{operand.file, operand.declaration().TypeTwin})
		}
		return operand
	case facts.OpResult:
		if operand = b.whole(operand); operand.named && operand.declaration().Kind.IsType() {
			return operand.copied()
		}
		return b.unwrap(operand, function)
	case facts.OpElement:
		return b.unwrap(operand, collection)
	}
	return operand.copied()
}

// unwrap returns what a function gives or a collection holds, looking through declarations.
func (b *binder) unwrap(v value, kind valueKind) value {
	for v.kind == declaration && b.step() {
		v = b.evaluate(site{v.file, v.declaration().Value})
	}
	if v.kind != kind {
		return value{}
	}
	return b.evaluate(v.operand()).copied()
}

// whole returns what a module stands for as a value, and any other value as it is.
func (b *binder) whole(v value) value {
	for v.kind == module && b.step() {
		b.reliesOn(v.file.Path)
		members := v.file.Facts.MembersNamed(facts.ThisModule, facts.Whole)
		if len(members) != 1 {
			break
		}
		v = b.evaluate(site{v.file, members[0].Value})
	}
	return v
}

func (b *binder) imported(from *file, resolution *language.Resolution) value {
	if resolution.Kind == astv1.LinkKind_LINK_KIND_EXTERNAL || resolution.Kind == astv1.LinkKind_LINK_KIND_STANDARD {
		return value{kind: foreign}
	}
	b.abandoned = b.abandoned || resolution.CutShort
	v := b.moduleValue(from, resolution.Module)
	for _, name := range resolution.Path {
		v = b.member(v, name)
	}
	return v
}

func (l *listing) moduleValue(from *file, m language.Module) value {
	if m.Unit != "" {
		return value{kind: unit, site: site{file: from}, unit: m.Unit}
	}
	if f := l.byPath[m.File]; f != nil && f.Facts != nil {
		return value{kind: module, site: site{file: f}}
	}
	return value{}
}

// global finds a name that the file does not bind itself.
func (b *binder) global(f *file, name string) value {
	b.reliesOn(name)
	for i := range f.resolutions {
		if f.resolutions[i].Name == name {
			return b.imported(f, &f.resolutions[i])
		}
	}
	if at, found := b.units[unitName{f.unit, name}]; found {
		return b.evaluate(at)
	}
	if v := b.openedMember(f, name); v.kind != unknown || !f.Language.Predeclared[name] {
		return v
	}
	return value{kind: foreign}
}

// openedMember finds a name in what the file has opened, which may itself be named by a global.
func (b *binder) openedMember(f *file, name string) value {
	if len(f.Facts.Opened) == 0 {
		return value{}
	}
	return b.searchOnce(memberName{site{file: f}, name}, func() value {
		var choice agreement
		for _, opened := range f.Facts.Opened {
			choice.add(b.member(b.evaluate(site{f, opened}), name))
		}
		return choice.result()
	})
}

// searchOnce keeps a cycle, or a base that is inherited along many paths, from using up the steps.
// A name means nothing while its own search is under way.
func (b *binder) searchOnce(key memberName, search func() value) value {
	v, searched := b.searches[key]
	if searched {
		return v
	}
	b.searches[key] = value{}
	if v = search(); b.steps < 0 {
		delete(b.searches, key)
	} else {
		b.searches[key] = v
	}
	return v
}
