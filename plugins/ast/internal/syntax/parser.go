// Package syntax turns text into a tree that is cheap to walk from Go.
//
// A parse is bounded in memory, work and depth, and the bounds depend on the text alone.
package syntax

// // walk.h reads the structures of tree-sitter through types of its own.
// #cgo CFLAGS: -fno-strict-aliasing
// #include "flatten.h"
import "C"

import (
	"errors"
	"math"
	"unsafe"
)

const (
	// MaxDepth is the nesting below which a tree is cut off.
	MaxDepth = 1000

	maxMemory  = 256 << 20
	keptMemory = 8 << 20 // between parses

	// A unit of work is one allocation, or eight bytes scanned.
	workPerByte = 16
	leastWork   = 8 << 20
)

// Nowhere is the offset of something that did not occur.
const Nowhere = math.MaxUint32

// The errors of Parse. Their texts are causes, as the protocol reports them.
var (
	ErrStalled     = errors.New("parser-stalled")
	ErrOutOfMemory = errors.New("parser-out-of-memory")
)

func init() { C.arena_install() }

// A Parser parses one text at a time. The zero value is ready; Close it after use.
type Parser struct {
	arena *C.Arena
}

// A Tree is valid until its parser is used again.
type Tree struct {
	Text []byte
	// FirstError is the offset of the first syntax error.
	FirstError uint32
	// FirstExcessToken is the offset of the first token beyond the limit given to Parse.
	FirstExcessToken uint32
	// TooDeep reports that nodes below MaxDepth were left out.
	TooDeep bool

	grammar *Grammar
	nodes   []C.FlatNode
}

// Parse returns a tree even for broken text. It fails with ErrStalled or ErrOutOfMemory.
func (p *Parser) Parse(grammar *Grammar, text []byte, maxTokens uint32) (*Tree, error) {
	grammar.once.Do(grammar.prepare)
	exposed := text
	if grammar.Expose != nil {
		exposed = grammar.Expose(text)
	}
	tree, err := p.parse(grammar, exposed, maxTokens)
	if err != nil {
		return nil, err
	}
	if tree.FirstError != Nowhere {
		tree = p.mend(tree, maxTokens)
	}
	tree.Text = text
	return tree, nil
}

func (p *Parser) parse(grammar *Grammar, text []byte, maxTokens uint32) (*Tree, error) {
	if p.arena == nil {
		p.arena = C.arena_new(maxMemory)
	}
	if p.arena == nil || len(text) > maxMemory {
		return nil, ErrOutOfMemory
	}
	limits := C.FlatLimits{work: C.int64_t(leastWork + workPerByte*len(text)), depth: MaxDepth, tokens: C.uint32_t(maxTokens)}
	flat := C.flat_parse(p.arena, grammar.language, &grammar.treatments[0],
		(*C.char)(unsafe.Pointer(unsafe.SliceData(text))), C.uint32_t(len(text)), limits)
	switch flat.failure {
	case C.ARENA_OUT_OF_MEMORY:
		return nil, ErrOutOfMemory
	case C.ARENA_OUT_OF_WORK:
		return nil, ErrStalled
	}
	return &Tree{
		Text: text, FirstError: uint32(flat.first_error), FirstExcessToken: uint32(flat.first_excess_token),
		TooDeep: bool(flat.too_deep), grammar: grammar, nodes: unsafe.Slice(flat.nodes, flat.count),
	}, nil
}

// Release ends the life of the last tree, and returns what a large one took to the system.
func (p *Parser) Release() {
	if p.arena != nil {
		C.arena_trim(p.arena, keptMemory)
	}
}

// Close frees the parser's memory.
func (p *Parser) Close() {
	if p.arena != nil {
		C.arena_delete(p.arena)
		p.arena = nil
	}
}
