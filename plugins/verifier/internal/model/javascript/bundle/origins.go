package bundle

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dop251/goja/ast"
	"github.com/go-sourcemap/sourcemap"

	"repoatlas/contracts/gen/modelv1"
)

// origins leads from the linked script back to lines and names in the sources.
type origins struct {
	text       string
	lineStarts []int
	mappings   *sourcemap.Consumer
}

func newOrigins(text string, sourceMap []byte) (*origins, error) {
	o := &origins{text: text}
	start := 0
	for line := range strings.Lines(text) {
		o.lineStarts = append(o.lineStarts, start)
		start += len(line)
	}
	var err error
	o.mappings, err = sourcemap.Parse("", sourceMap)
	return o, err
}

func (o *origins) at(offset int) (file, name string, line int) {
	index, exact := slices.BinarySearch(o.lineStarts, offset)
	if !exact {
		index--
	}
	// The line that parse puts first makes the index one-based.
	file, name, line, _, _ = o.mappings.Source(index, offset-o.lineStarts[index])
	return strings.TrimPrefix(file, sourceSpace+":"), name, line
}

// name undoes the linker's renaming.
func (o *origins) name(node ast.Node) string {
	linked := nameOf(node)
	if linked == "" {
		return ""
	}
	_, original, _ := o.at(offsetOf(node))
	return cmp.Or(original, linked)
}

func (o *origins) declaration(u *unit) *modelv1.Declaration {
	declaration := &modelv1.Declaration{Name: plainName(firstOf(u.declares)), Path: u.file}
	include := func(offset int) {
		if file, _, line := o.at(offset); file == u.file && line > 0 {
			declaration.FirstLine = min(cmp.Or(declaration.FirstLine, uint32(line)), uint32(line))
			declaration.LastLine = max(declaration.LastLine, uint32(line))
		}
	}
	named := len(u.declares) == 0
	walk(u.node, func(node ast.Node, _ ancestors) {
		switch node := node.(type) {
		case *ast.Identifier:
			if !named && nameOf(node) == declaration.GetName() {
				declaration.Name, named = o.name(node), true
			}
			include(offsetOf(node))
		case *ast.StringLiteral, *ast.NumberLiteral, *ast.RegExpLiteral, *ast.TemplateLiteral, *ast.ArrowFunctionLiteral:
			include(offsetOf(node))
		case *ast.BlockStatement:
			include(int(node.RightBrace) - 1)
		case *ast.ObjectLiteral:
			include(int(node.RightBrace) - 1)
		case *ast.ArrayLiteral:
			include(int(node.RightBracket) - 1)
		case *ast.ClassLiteral:
			include(int(node.RightBrace) - 1)
		}
	})
	return declaration
}
