package checkout

import (
	"slices"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"
)

// A Relation says how HEAD stands to another commit.
type Relation int

// The relations.
const (
	Undetermined Relation = iota // the history at hand does not join them
	Ahead
	Behind
	Diverged
)

type side uint8

const (
	ours side = 1 << iota
	theirs
)

type visit struct {
	name    plumbing.Hash
	when    time.Time
	parents []plumbing.Hash
}

// A walk goes back from two commits at once, newest first, noting which side reaches what.
type walk struct {
	history    *History
	reached    map[plumbing.Hash]side
	queue      []visit // oldest first
	incomplete bool
}

// Relate compares HEAD with a different commit. It reads at most limit commits.
func (h *History) Relate(other plumbing.Hash, limit int) Relation {
	w := &walk{history: h, reached: map[plumbing.Hash]side{}}
	w.reach(h.Head, ours)
	w.reach(other, theirs)
	for ; limit > 0; limit-- {
		switch {
		case w.reached[other]&ours != 0:
			return Ahead
		case w.reached[h.Head]&theirs != 0:
			return Behind
		case !slices.ContainsFunc(w.queue, func(v visit) bool { return w.reached[v.name] != ours|theirs }):
			if w.incomplete {
				return Undetermined
			}
			return Diverged
		}
		next := w.queue[len(w.queue)-1]
		w.queue = w.queue[:len(w.queue)-1]
		if h.Shallow[next.name] {
			w.incomplete = true
			continue
		}
		for _, parent := range next.parents {
			w.reach(parent, w.reached[next.name])
		}
	}
	return Undetermined
}

func (w *walk) reach(name plumbing.Hash, from side) {
	if w.reached[name]&from == from {
		return
	}
	w.reached[name] |= from
	var commit object.Commit
	found, err := w.history.objects.get(name)
	if err != nil || commit.Decode(found) != nil {
		w.incomplete = true
		return
	}
	index, _ := slices.BinarySearchFunc(w.queue, commit.Committer.When, func(v visit, when time.Time) int { return v.when.Compare(when) })
	w.queue = slices.Insert(w.queue, index, visit{name, commit.Committer.When, commit.ParentHashes})
}
