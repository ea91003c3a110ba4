// Package document parses JSON, TOML, YAML, XML and INI into one kind of tree that remembers lines.
package document

import (
	"fmt"
	"sort"
)

// A Node is a scalar, a list or a mapping. A nil Node is empty, so look-ups can be chained.
type Node struct {
	// Key is the node's name in its mapping, and empty in a list.
	Key      string
	Line     int
	text     string
	children []*Node
}

// Get follows keys, taking the first child of each name.
func (n *Node) Get(keys ...string) *Node {
	for _, key := range keys {
		var found *Node
		for _, child := range n.Children() {
			if child.Key == key {
				found = child
				break
			}
		}
		n = found
	}
	return n
}

// Children are a list's items or a mapping's values, in the order written.
func (n *Node) Children() []*Node {
	if n == nil {
		return nil
	}
	return n.children
}

// Text is a scalar's value.
func (n *Node) Text() string {
	if n == nil {
		return ""
	}
	return n.text
}

// Find returns every descendant with a key.
func (n *Node) Find(key string) []*Node {
	var found []*Node
	for _, child := range n.Children() {
		if child.Key == key {
			found = append(found, child)
		}
		found = append(found, child.Find(key)...)
	}
	return found
}

func (n *Node) add(key string, line int) *Node {
	child := &Node{Key: key, Line: line}
	n.children = append(n.children, child)
	return child
}

// A SyntaxError says where a document stops making sense. It quotes none of it.
type SyntaxError struct {
	Format string
	// Line is 0 if it is not known.
	Line int
}

func (e *SyntaxError) Error() string { return fmt.Sprintf("not valid %s", e.Format) }

const (
	// maxNodes bounds the memory and the look-ups that one document can cost.
	maxNodes = 20_000
	maxDepth = 64
)

var errTooComplex = fmt.Errorf("more than %d values, or nested deeper than %d", maxNodes, maxDepth)

// Lines turns byte offsets into one-based line numbers.
type Lines []int

// LinesOf indexes a text.
func LinesOf(text []byte) Lines {
	starts := Lines{0}
	for i, b := range text {
		if b == '\n' {
			starts = append(starts, i+1)
		}
	}
	return starts
}

// At is the line that holds an offset.
func (l Lines) At(offset int) int { return sort.SearchInts(l, offset+1) }

// A budget is what a parser may still build.
type budget struct{ spent int }

func (b *budget) take(depth int) error {
	if b.spent++; b.spent > maxNodes || depth > maxDepth {
		return errTooComplex
	}
	return nil
}
