package syntax

// #include "flatten.h"
import "C"

import (
	"bytes"
	"slices"
)

// maxStalledPieces bounds what a file can cost whose every piece stalls the parser.
const maxStalledPieces = 2

// mend returns the best tree that can be had of a text in which the grammar found errors.
func (p *Parser) mend(tree *Tree, maxTokens uint32) *Tree {
	tree.nodes = slices.Clone(tree.nodes) // the next parse reuses the arena
	if rewrite := tree.grammar.Rewrite; rewrite != nil {
		text := slices.Clone(tree.Text)
		if rewrite(text); !bytes.Equal(text, tree.Text) {
			retried, err := p.parse(tree.grammar, text, maxTokens)
			if err == nil && retried.FirstError == Nowhere {
				return retried
			}
			if err == nil && retried.unplacedBytes() <= tree.unplacedBytes() {
				tree, retried.nodes = retried, slices.Clone(retried.nodes)
			}
		}
	}
	p.isolateErrors(tree)
	return tree
}

// unplacedBytes is how much of the text lies in error nodes.
func (t *Tree) unplacedBytes() (total uint32) {
	for index := uint32(1); int(index) < len(t.nodes); index++ {
		if node := (Node{t, index}); node.Kind() == Error {
			total, index = total+node.End()-node.Start(), node.after()-1
		}
	}
	return total
}

// isolateErrors keeps a syntax error from swallowing the statements after it: each damaged stretch
// of the top level is cut where a statement seems to start, and the pieces are parsed alone.
func (p *Parser) isolateErrors(tree *Tree) {
	mended := slices.Clone(tree.nodes[:2])
	stalls := 0
	for _, stretch := range tree.stretches() {
		cuts := tree.cuts(stretch)
		if len(cuts) == 2 {
			mended = graft(mended, tree.nodes, stretch.first, stretch.after, 0)
			continue
		}
		for i := 1; i < len(cuts) && stalls < maxStalledPieces; i++ {
			piece, err := p.parse(tree.grammar, tree.Text[cuts[i-1]:cuts[i]], Nowhere)
			if err != nil {
				stalls++
				continue
			}
			first := uint32(2)
			if piece.Root().Kind() == Error {
				first = 1
			}
			mended = graft(mended, piece.nodes, first, uint32(len(piece.nodes)), cuts[i-1])
		}
	}
	mended[1].after = C.uint32_t(len(mended))
	tree.nodes = mended
}

// A stretch is a run of top-level nodes that are all sound, or all damaged.
type stretch struct {
	first, after uint32 // nodes
	start, end   uint32 // offsets
	damaged      bool
}

func (n Node) hasError() bool { return n.tree.nodes[n.index].flags&C.FLAG_HAS_ERROR != 0 }

func (t *Tree) stretches() []stretch {
	var all []stretch
	for part := range t.Root().Parts() {
		// What follows an error in mid-line only happens to parse.
		continues := len(all) > 0 && all[len(all)-1].damaged && !part.StartsLine()
		damaged := part.hasError() || continues || t.Root().Kind() == Error
		if len(all) == 0 || all[len(all)-1].damaged != damaged {
			all = append(all, stretch{first: part.index, start: part.Start(), damaged: damaged})
		}
		last := &all[len(all)-1]
		last.after, last.end = part.after(), part.End()
	}
	if len(all) == 1 && all[0].damaged {
		all[0].start, all[0].end = 0, uint32(len(t.Text)) // with the brackets at either end
	}
	return all
}

// cuts returns the stretch's start, the offsets at which to cut it, and its end.
func (t *Tree) cuts(s stretch) []uint32 {
	cuts := []uint32{s.start}
	passed, textEnd := s.first, uint32(0)
	for offset := s.start; s.damaged; {
		length := bytes.IndexByte(t.Text[offset:s.end], '\n')
		if length < 0 {
			break
		}
		offset += uint32(length) + 1
		for ; passed < s.after && uint32(t.nodes[passed].start) < offset; passed++ {
			if node := (Node{t, passed}); node.symbol().isText && !node.hasError() {
				textEnd = max(textEnd, node.End())
			}
		}
		if offset >= textEnd && t.grammar.startsStatement(t.Text[offset:s.end]) {
			cuts = append(cuts, offset)
		}
	}
	return append(cuts, s.end)
}

func (g *Grammar) startsStatement(text []byte) bool {
	return slices.ContainsFunc(g.Starters, func(word string) bool {
		return len(text) > len(word) && string(text[:len(word)]) == word && text[len(word)] == ' '
	})
}

// graft appends the sibling subtrees in from[first:after] to the root of to.
func graft(to, from []C.FlatNode, first, after, offset uint32) []C.FlatNode {
	shift := C.uint32_t(uint32(len(to)) - first)
	for _, node := range from[first:after] {
		node.start += C.uint32_t(offset)
		node.end += C.uint32_t(offset)
		node.after += shift
		if uint32(node.parent) < first {
			node.parent = 1
		} else {
			node.parent += shift
		}
		to = append(to, node)
	}
	return to
}
