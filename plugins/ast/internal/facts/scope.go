package facts

import (
	"slices"

	"repoatlas/plugins/ast/internal/syntax"
)

// Names are bound when their scope closes, so one pass over the tree serves languages in which a
// use may come before its declaration.

type nameID int32

// A nameTable interns names across the files of one Builder.
type nameTable struct {
	ids   map[string]nameID
	texts []string
	// waiting holds, for each name, its latest draft that is not yet bound. That draft's operand
	// is the one before it.
	waiting []Ref
}

// maxNames is the size at which the table is dropped between two files.
const maxNames = 1 << 16

func newNameTable() nameTable {
	return nameTable{ids: map[string]nameID{"": 0}, texts: []string{""}, waiting: []Ref{Unknown}}
}

func (t *nameTable) id(text []byte) nameID {
	id, known := t.ids[string(text)]
	if !known {
		id = nameID(len(t.texts))
		t.texts, t.waiting = append(t.texts, string(text)), append(t.waiting, Unknown)
		t.ids[t.texts[id]] = id
	}
	return id
}

type binding struct {
	name        nameID
	value, from Ref
}

type scope struct {
	from             Ref
	function         bool
	ordered, hoisted []binding
}

// Text returns the node's text, interned.
func (b *Builder) Text(n syntax.Node) string {
	id := b.names.id(n.Bytes())
	return b.names.texts[id]
}

// Name is what an identifier means in the current scope.
func (b *Builder) Name(identifier syntax.Node) Ref {
	id := b.names.id(identifier.Bytes())
	ref := b.add(OpGlobal, b.names.waiting[id], id)
	b.names.waiting[id] = ref
	return ref
}

// EnterBlock opens a scope, which Leave closes.
func (b *Builder) EnterBlock() { b.enter(false) }

// EnterFunction opens the scope of a function, which Leave closes.
func (b *Builder) EnterFunction() { b.enter(true) }

func (b *Builder) enter(function bool) {
	b.scopes = slices.Grow(b.scopes, 1)[:len(b.scopes)+1]
	s := b.innermost()
	*s = scope{Ref(len(b.drafts)), function, s.ordered[:0], s.hoisted[:0]}
	if function {
		b.functions++
	}
}

func (b *Builder) innermost() *scope { return &b.scopes[len(b.scopes)-1] }

// InFunction reports whether a function's scope is open.
func (b *Builder) InFunction() bool { return b.functions > 0 }

// AtTop reports whether only the file's scope is open.
func (b *Builder) AtTop() bool { return len(b.scopes) == 1 }

// Bind gives a name a meaning from here to the end of the current scope.
func (b *Builder) Bind(name syntax.Node, value Ref) {
	s := b.innermost()
	s.ordered = append(s.ordered, binding{b.names.id(name.Bytes()), value, Ref(len(b.drafts))})
}

// Hoist gives a name a meaning in the whole of the current scope. Bind and an earlier Hoist prevail.
func (b *Builder) Hoist(name syntax.Node, value Ref) { b.hoist(b.innermost(), name, value) }

// HoistToFunction is Hoist in the innermost function's scope, or else the file's.
func (b *Builder) HoistToFunction(name syntax.Node, value Ref) {
	depth := len(b.scopes) - 1
	for depth > 0 && !b.scopes[depth].function {
		depth--
	}
	b.hoist(&b.scopes[depth], name, value)
}

func (b *Builder) hoist(s *scope, name syntax.Node, value Ref) {
	s.hoisted = append(s.hoisted, binding{b.names.id(name.Bytes()), value, s.from})
}

// Leave closes the current scope.
func (b *Builder) Leave() {
	s := b.innermost()
	for _, bound := range slices.Backward(s.ordered) {
		b.capture(bound)
	}
	for _, bound := range s.hoisted {
		b.capture(bound)
	}
	if s.function {
		b.functions--
	}
	b.scopes = b.scopes[:len(b.scopes)-1]
}

func (b *Builder) capture(bound binding) {
	waiting := &b.names.waiting[bound.name]
	for *waiting >= bound.from {
		name := &b.drafts[*waiting]
		*waiting = name.of
		*name = draft{op: opBound, of: bound.value}
	}
}
