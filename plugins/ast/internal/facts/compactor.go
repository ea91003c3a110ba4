package facts

import "slices"

// maxChain bounds how many steps an expression may be built from.
const maxChain = 200

// A compactor copies drafts into a file's expressions, each distinct one once.
type compactor struct {
	drafts           []draft
	texts            []string
	declarationIndex []Ref

	exprs    []Expr
	kept     []Ref // by draft: its Ref plus one, or 0
	distinct map[draft]Ref
	depth    int
}

func (c *compactor) reset(b *Builder) {
	c.drafts, c.texts = b.drafts, b.names.texts
	c.exprs = append(c.exprs[:0], Expr{Op: OpUnknown}, Expr{Op: OpForeign}, Expr{Op: OpThisModule})
	c.kept = slices.Grow(c.kept[:0], len(b.drafts))[:len(b.drafts)]
	clear(c.kept)
	// Clearing a map costs as much as the most that it ever held.
	if c.distinct == nil || len(c.distinct) > 2048 {
		c.distinct = map[draft]Ref{}
	}
	clear(c.distinct)
}

func (c *compactor) keep(ref Ref) Ref {
	if ref < fixedRefs {
		return ref
	}
	if c.kept[ref] == 0 && c.depth < maxChain {
		c.kept[ref] = Unknown + 1 // what a definition that depends on itself finds
		c.depth++
		c.kept[ref] = c.copyOf(c.drafts[ref]) + 1
		c.depth--
	}
	return max(c.kept[ref]-1, Unknown)
}

func (c *compactor) copyOf(d draft) Ref {
	switch d.op {
	case opBound:
		return c.keep(d.of)
	case OpGlobal:
		d.of = Unknown
	case OpDeclared:
		d.of = c.declarationIndex[d.of]
	case OpImported:
	case OpMember, OpCollection, OpReturning:
		d.of = c.keep(d.of)
	default:
		if d.of = c.keep(d.of); d.of == Unknown || d.op == OpCopy && c.exprs[d.of].Op == OpCopy {
			return d.of
		}
	}
	ref, known := c.distinct[d]
	if !known {
		ref = Ref(len(c.exprs))
		c.exprs, c.distinct[d] = append(c.exprs, Expr{d.op, d.of, c.texts[d.name]}), ref
	}
	return ref
}

// mayBind reports whether linking could make anything of a use. Most name a local variable.
func (c *compactor) mayBind(use Use) bool {
	d := c.drafts[use.Ref]
	for steps := 0; (d.op == opBound || d.op == OpAsType) && steps < maxChain; steps++ {
		d = c.drafts[d.of]
	}
	switch d.op {
	case OpDeclared, OpImported, OpGlobal:
		return true
	case OpMember:
		owner := c.keep(d.of)
		return owner != Foreign && (owner != Unknown || use.Kind == Called)
	}
	return false
}
