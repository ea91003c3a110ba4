package syntax

// #include "flatten.h"
import "C"

import (
	"slices"
	"strings"
	"sync"
	"unsafe"

	sitter "github.com/smacker/go-tree-sitter"
)

// Error is the kind of a node that holds text which the grammar could not place.
const Error = "ERROR"

// A Grammar says how to parse one dialect. Use it through a pointer.
type Grammar struct {
	// Load is the GetLanguage function of a go-tree-sitter grammar.
	Load func() *sitter.Language
	// Childless lists kinds whose insides are of no interest, such as strings.
	Childless []string
	// Starters are the words that begin a top-level statement. Around a syntax error, parsing
	// starts afresh at each line that begins with one.
	Starters []string
	// Expose, if set, returns what is parsed in place of any text: one of the same length, in which
	// the grammar can see more, such as the inside of a macro. It must not change its argument.
	Expose func(text []byte) []byte
	// Rewrite, if set, is given a copy of a text in which the grammar found errors. It overwrites
	// syntax that the grammar lacks with syntax that it knows. Nodes still show the original text.
	Rewrite func(text []byte)

	once       sync.Once
	language   unsafe.Pointer
	symbols    []symbol // by FlatNode.symbol
	treatments []C.uint8_t
	fields     [256]string
}

type symbol struct {
	name string
	// isToken is set for keywords, operators and comments, which Children leaves out.
	isToken bool
	// isText is set where a line that looks like code is none.
	isText bool
}

var punctuation = []string{"(", ")", "{", "}", "[", "]", ",", ";", ".", ":", `"`, "'", "`", "${", "=>"}

func (g *Grammar) prepare() {
	loaded := g.Load()
	// A sitter.Language is nothing but the C pointer, for which it has no accessor.
	g.language = *(*unsafe.Pointer)(unsafe.Pointer(loaded))
	g.symbols, g.treatments = []symbol{{name: Error}}, []C.uint8_t{C.SYMBOL_KEPT}
	for id := range sitter.Symbol(loaded.SymbolCount()) {
		name, named := loaded.SymbolName(id), loaded.SymbolType(id) == sitter.SymbolTypeRegular
		comment := named && strings.HasSuffix(name, "comment")
		treatment := C.uint8_t(C.SYMBOL_KEPT)
		switch {
		case !named && slices.Contains(punctuation, name):
			treatment = C.SYMBOL_DROPPED
		case !named || comment || slices.Contains(g.Childless, name):
			treatment = C.SYMBOL_CHILDLESS
		}
		text := comment || named && (strings.Contains(name, "string") || strings.Contains(name, "text"))
		g.symbols = append(g.symbols, symbol{name: name, isToken: !named || comment, isText: text})
		g.treatments = append(g.treatments, treatment)
	}
	for id := range C.uint16_t(C.ts_language_field_count(g.language)) {
		g.fields[id+1] = C.GoString(C.ts_language_field_name_for_id(g.language, id+1))
	}
}
