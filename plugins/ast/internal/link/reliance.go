package link

import (
	"hash/maphash"
	"slices"

	"repoatlas/plugins/ast/internal/facts"
)

// A reliance lists what an evaluation looked at: the paths of the files whose expressions it read,
// and the names that it looked up. They are hashed, as a collision costs only a needless rebinding.
type reliance []uint32

var relianceSeed = maphash.MakeSeed()

func keyOf(pathOrName string) uint32 { return uint32(maphash.String(relianceSeed, pathOrName)) }

func (b *binder) reliesOn(pathOrName string) { b.relied = append(b.relied, keyOf(pathOrName)) }

// reliance returns what was looked at since begin.
func (b *binder) reliance() reliance {
	slices.Sort(b.relied)
	return slices.Clone(slices.Compact(b.relied))
}

// changes holds the keys of whatever may mean something else than it did.
type changes map[uint32]bool

// add notes everything that another file could find in one version of a file.
func (c changes) add(path string, version *facts.File) {
	c[keyOf(path)] = true
	for i := range version.Declarations {
		c[keyOf(version.Declarations[i].Name)] = true
	}
	for _, member := range version.Members {
		// The bases of a type are reached only through its declaration, and so through the path.
		if member.Name != facts.Base || version.Exprs[member.Owner].Op != facts.OpDeclared {
			c[keyOf(member.Name)] = true
		}
	}
}

func (c changes) upset(r reliance) bool {
	return slices.ContainsFunc(r, func(key uint32) bool { return c[key] })
}

// markStale forgets the digest of each file whose references the changes can have reached.
func (c changes) markStale(sources []*file) {
	// A member that is attached by name moves when that name comes to mean another type.
	moved := changes{}
	for _, f := range sources {
		if c.upset(f.ownersRelyOn) {
			moved.add(f.Path, f.Facts)
		}
	}
	for _, f := range sources {
		if c.upset(f.usesRelyOn) || moved.upset(f.usesRelyOn) {
			f.digest = 0
		}
	}
}
