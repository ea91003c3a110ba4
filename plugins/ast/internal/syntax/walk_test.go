package syntax

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	sitter "github.com/smacker/go-tree-sitter"
	"github.com/smacker/go-tree-sitter/golang"
	"github.com/smacker/go-tree-sitter/java"
	"github.com/smacker/go-tree-sitter/javascript"
	"github.com/smacker/go-tree-sitter/python"
	"github.com/smacker/go-tree-sitter/rust"
	"github.com/smacker/go-tree-sitter/typescript/tsx"
	"github.com/smacker/go-tree-sitter/typescript/typescript"
)

const placeFormat = "%s%s %s %d-%d error=%t"

// Every grammar gets every text, so most of the trees are full of errors.
func TestWalkAgreesWithTreeSittersCursor(t *testing.T) {
	ownSource, err := os.ReadFile("grammar.go")
	if err != nil {
		t.Fatal(err)
	}
	texts := []string{
		"", " \n", string(ownSource),
		"import a, {b as c} from 'x'\nexport class A<T> extends B { /* é */ m(p = 1, ...q) { return <i k={p}>{`${q}`}</i> } }\nf(1",
		"@d\ndef f(a, *b):\n    # c\n    if a not in b:\n        return [x for x in b]\n",
		"use a::{b, c as d};\n/// doc\nimpl<T> A for B<T> { fn f(&self) -> u8 { m!(1); self.0 } }",
		"package a; class A<T> extends B { @C int f(int... p) { return p[0] } }",
		"\ufeffa = 'é𝄞' # \xff\xc3\n\tb\r\n" + strings.Repeat("if é:\n  𝄞x = 1 /* ü */\n", 40) + "\xf0\x9d",
		"x = " + strings.Repeat("[", 300) + strings.Repeat(" ", 300) + strings.Repeat("y", 300) + strings.Repeat("]", 300),
	}
	var parser Parser
	defer parser.Close()
	for g, load := range []func() *sitter.Language{
		golang.GetLanguage, java.GetLanguage, javascript.GetLanguage, python.GetLanguage, rust.GetLanguage, tsx.GetLanguage, typescript.GetLanguage,
	} {
		grammar := &Grammar{Load: load}
		grammar.prepare()
		clear(grammar.treatments) // keep every node
		for i, text := range texts {
			root, err := sitter.ParseCtx(context.Background(), []byte(text), load())
			if err != nil {
				t.Fatal(err)
			}
			want := cursorPlaces(nil, sitter.NewTreeCursor(root), "")
			tree, err := parser.parse(grammar, []byte(text), Nowhere)
			if err != nil {
				t.Fatal(err)
			}
			if got := walkedPlaces(nil, tree.Root(), ""); !slices.Equal(got, want) {
				t.Fatalf("grammar %d, text %d:\n got %q\nwant %q", g, i, got, want)
			}
		}
	}
}

func cursorPlaces(places []string, cursor *sitter.TreeCursor, indent string) []string {
	n := cursor.CurrentNode()
	places = append(places, fmt.Sprintf(placeFormat, indent, cursor.CurrentFieldName(), n.Type(), n.StartByte(), n.EndByte(), n.HasError()))
	if cursor.GoToFirstChild() {
		for more := true; more; more = cursor.GoToNextSibling() {
			places = cursorPlaces(places, cursor, indent+" ")
		}
		cursor.GoToParent()
	}
	return places
}

func walkedPlaces(places []string, n Node, indent string) []string {
	places = append(places, fmt.Sprintf(placeFormat, indent, n.Role(), n.Kind(), n.Start(), n.End(), n.hasError()))
	for part := range n.Parts() {
		places = walkedPlaces(places, part, indent+" ")
	}
	return places
}
