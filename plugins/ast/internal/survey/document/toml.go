package document

import (
	"errors"

	"github.com/pelletier/go-toml/v2/unstable"
)

// TOML gives an array of tables as a list under its key.
func TOML(text []byte) (*Node, error) {
	if tooManyBrackets(text) {
		return nil, errTooComplex
	}
	var parser unstable.Parser
	parser.Reset(text)
	root := &Node{Line: 1}
	reader := tomlReader{lines: LinesOf(text), named: map[tomlKey]*Node{}}
	for table := root; reader.err == nil && parser.NextExpression(); {
		switch expression := parser.Expression(); expression.Kind {
		case unstable.Table:
			table = reader.descend(root, expression, 0)
		case unstable.ArrayTable:
			list := reader.descend(root, expression, 0)
			table = list.add("", reader.line)
		case unstable.KeyValue:
			reader.fill(reader.descend(table, expression, 0), expression.Value(), 0)
		}
	}
	if parser.Error() != nil {
		broken := &SyntaxError{Format: "TOML"}
		// The highlight is a slice of the text, so its capacity tells where it starts.
		if failure, ok := errors.AsType[*unstable.ParserError](parser.Error()); ok && failure.Highlight != nil {
			broken.Line = reader.lines.At(cap(text) - cap(failure.Highlight))
		}
		return nil, broken
	}
	return root, reader.err
}

type tomlKey struct {
	parent *Node
	name   string
}

type tomlReader struct {
	lines Lines
	named map[tomlKey]*Node
	line  int // of the latest key or string
	left  budget
	err   error
}

func (r *tomlReader) take(depth int) bool {
	if r.err == nil {
		r.err = r.left.take(depth)
	}
	return r.err == nil
}

// descend follows a dotted key, making what is missing. Below an array of tables it means the last one.
func (r *tomlReader) descend(node *Node, keyed *unstable.Node, depth int) *Node {
	for parts := keyed.Key(); parts.Next() && r.take(depth); depth++ {
		if last := len(node.children) - 1; last >= 0 && node.children[last].Key == "" {
			node = node.children[last]
		}
		r.line = r.lines.At(int(parts.Node().Raw.Offset))
		key := tomlKey{node, string(parts.Node().Data)}
		if r.named[key] == nil {
			r.named[key] = node.add(key.name, r.line)
		}
		node = r.named[key]
	}
	return node
}

func (r *tomlReader) fill(node *Node, value *unstable.Node, depth int) {
	if value.Kind != unstable.Array && value.Kind != unstable.InlineTable {
		node.text = string(value.Data)
		return
	}
	for items := value.Children(); items.Next() && r.take(depth); {
		item := items.Node()
		if item.Kind == unstable.KeyValue {
			r.fill(r.descend(node, item, depth), item.Value(), depth+1)
			continue
		}
		if item.Kind == unstable.String {
			r.line = r.lines.At(int(item.Raw.Offset))
		}
		r.fill(node.add("", r.line), item, depth+1)
	}
}
