package syntax

import "iter"

// A Node is a place in a tree. A search that finds nothing returns a node that does not exist,
// on which every method is safe, so that searches can be chained. The zero Node does not exist.
type Node struct {
	tree  *Tree
	index uint32
}

// Root returns the node that spans the text.
func (t *Tree) Root() Node { return Node{t, 1} }

// Exists reports whether the search that gave n found something.
func (n Node) Exists() bool { return n.index != 0 }

func (n Node) symbol() *symbol { return &n.tree.grammar.symbols[n.tree.nodes[n.index].symbol] }

func (n Node) after() uint32 {
	if !n.Exists() {
		return 0
	}
	return uint32(n.tree.nodes[n.index].after)
}

// Kind is the grammar's name for the node, or a token's own text.
func (n Node) Kind() string {
	if !n.Exists() {
		return ""
	}
	return n.symbol().name
}

// IsToken reports whether n is a keyword, an operator or a comment.
func (n Node) IsToken() bool { return n.Exists() && n.symbol().isToken }

// Role is the name of the field that n fills in its parent, if any.
func (n Node) Role() string {
	if !n.Exists() {
		return ""
	}
	return n.tree.grammar.fields[n.tree.nodes[n.index].field]
}

// Start is the offset of the node's first byte.
func (n Node) Start() uint32 {
	if !n.Exists() {
		return 0
	}
	return uint32(n.tree.nodes[n.index].start)
}

// End is the offset after the node's last byte.
func (n Node) End() uint32 {
	if !n.Exists() {
		return 0
	}
	return uint32(n.tree.nodes[n.index].end)
}

// Bytes returns the node's text without copying it.
func (n Node) Bytes() []byte {
	if !n.Exists() {
		return nil
	}
	return n.tree.Text[n.Start():n.End()]
}

// Is reports whether the node's text is text.
func (n Node) Is(text string) bool { return string(n.Bytes()) == text }

// Parent returns the node that holds n.
func (n Node) Parent() Node {
	if !n.Exists() {
		return Node{}
	}
	return Node{n.tree, uint32(n.tree.nodes[n.index].parent)}
}

// Parts yields the children and the tokens among them. Brackets and separators are not kept.
func (n Node) Parts() iter.Seq[Node] {
	return func(yield func(Node) bool) {
		for index, end := n.index+1, n.after(); index < end; index = uint32(n.tree.nodes[index].after) {
			if !yield(Node{n.tree, index}) {
				return
			}
		}
	}
}

// Children yields the children that are not tokens.
func (n Node) Children() iter.Seq[Node] {
	return func(yield func(Node) bool) {
		for part := range n.Parts() {
			if !part.symbol().isToken && !yield(part) {
				return
			}
		}
	}
}

// First returns the first child.
func (n Node) First() Node {
	for child := range n.Children() {
		return child
	}
	return Node{}
}

// Next returns the part of the parent that follows n, which may be a token.
func (n Node) Next() Node {
	if n.after() >= n.Parent().after() {
		return Node{}
	}
	return Node{n.tree, n.after()}
}

// Field returns the first part that fills the named field.
func (n Node) Field(name string) Node {
	for part := range n.Parts() {
		if part.Role() == name {
			return part
		}
	}
	return Node{}
}

// Child returns the first child of a kind.
func (n Node) Child(kind string) Node {
	for child := range n.Children() {
		if child.symbol().name == kind {
			return child
		}
	}
	return Node{}
}

// HasToken reports whether a keyword or operator stands directly in n.
func (n Node) HasToken(text string) bool {
	for part := range n.Parts() {
		if symbol := part.symbol(); symbol.isToken && symbol.name == text {
			return true
		}
	}
	return false
}

// StartsLine reports whether n stands in the first column.
func (n Node) StartsLine() bool {
	return n.Exists() && (n.Start() == 0 || n.tree.Text[n.Start()-1] == '\n')
}
