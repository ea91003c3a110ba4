package domain

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
)

const (
	maxParameters = 16
	maxNameBytes  = 64
	maxSetBytes   = 1024
	maxDepth      = 8
	maxLength     = 4096
	// maxWork bounds the memory of one set: the bytes of every value spelled, and a charge for each.
	maxWork      = 64 << 20
	valueCharge  = 128
	partCharge   = 10
	maxWordBytes = 100
)

type parser struct {
	scanner
	depth, work int
}

func parseSet(text string) (values []*Value, compact string, err error) {
	if len(text) > maxSetBytes {
		return nil, "", fmt.Errorf("is longer than %s bytes", Count(maxSetBytes))
	}
	p := &parser{scanner: scanner{rest: text}}
	values = p.union(slices.Concat(p.list()...))
	if p.peek(""); p.rest != "" {
		p.expected("a comma or the end")
	}
	return values, p.compact.String(), p.err
}

// list reads sets with commas between them.
func (p *parser) list() [][]*Value {
	sets := [][]*Value{p.alternatives()}
	for p.take(",") {
		sets = append(sets, p.alternatives())
	}
	return sets
}

func (p *parser) alternatives() []*Value {
	if p.depth++; p.depth > maxDepth {
		p.failf("is nested more than %d deep", maxDepth)
		return nil
	}
	defer func() { p.depth-- }()
	values := p.term()
	for p.take("|") {
		values = append(values, p.term()...)
	}
	return p.union(values)
}

func (p *parser) union(values []*Value) []*Value {
	seen := make(map[string]bool, len(values))
	values = slices.DeleteFunc(values, func(value *Value) bool {
		repeated := seen[value.Text]
		seen[value.Text] = true
		return repeated
	})
	if !p.fits(float64(len(values))) {
		return nil
	}
	return values
}

func (p *parser) fits(size float64) bool {
	if size > MaxCases {
		p.fail(tooLargeError(size))
	}
	return p.err == nil
}

// afford is asked before a value is made of parts.
func (p *parser) afford(parts ...*Value) bool {
	p.work += valueCharge
	for _, part := range parts {
		p.work += len(part.Text) + partCharge
	}
	if p.work > maxWork {
		p.fail(errors.New("holds values that are too large to enumerate"))
	}
	return p.err == nil
}

func (p *parser) term() []*Value {
	switch {
	case p.atString():
		return []*Value{stringValue(p.quoted())}
	case p.take("["):
		return p.arrays("")
	case p.take("{"):
		return p.objects()
	}
	word := p.word()
	if _, typed := typedArrays[word]; typed {
		p.need("[")
		return p.arrays(word)
	}
	yes, no := &Value{Kind: Boolean, Text: "true", Number: 1}, &Value{Kind: Boolean, Text: "false"}
	switch word {
	case "":
		p.expected("a value")
		return nil
	case "string":
		return p.strings()
	case "bool", "boolean":
		return []*Value{no, yes}
	case "true":
		return []*Value{yes}
	case "false":
		return []*Value{no}
	case "null":
		return []*Value{{Kind: Null, Text: word}}
	case "undefined":
		return []*Value{{Kind: Undefined, Text: word}}
	}
	first := p.number(word)
	if p.take("..") {
		return p.integers(first, p.number(p.word()))
	}
	return []*Value{first}
}

func (p *parser) number(word string) *Value {
	if special, ok := map[string]float64{"NaN": math.NaN(), "Infinity": math.Inf(1), "-Infinity": math.Inf(-1)}[word]; ok {
		return numberValue(special)
	}
	if word == "" {
		p.expected("a number")
	}
	digits, isBig := strings.CutSuffix(word, "n")
	unsigned := strings.TrimLeft(digits, "+-")
	base := 10 // so that 010 is ten
	if len(unsigned) > 1 && strings.ContainsRune("xob", rune(unsigned[1])) {
		base = 0
	}
	whole, isWhole := new(big.Int).SetString(digits, base)
	switch {
	case len(word) > maxWordBytes:
	case isWhole && isBig:
		return &Value{Kind: BigInt, Text: whole.String() + "n"}
	case isWhole && base == 0:
		number, _ := whole.Float64()
		return numberValue(number)
	case strings.Trim(word, "0123456789.eE+-") == "":
		if number, err := strconv.ParseFloat(word, 64); err == nil {
			return numberValue(number)
		}
	}
	p.failf("has %.20q, which is not a value (a string needs quotes that the shell leaves in place)", word)
	return numberValue(0)
}

func (p *parser) integers(first, last *Value) []*Value {
	from, fromOK := new(big.Int).SetString(strings.TrimSuffix(first.Text, "n"), 10)
	to, toOK := new(big.Int).SetString(strings.TrimSuffix(last.Text, "n"), 10)
	switch {
	case !fromOK || !toOK || first.Kind != last.Kind || !isSafeInteger(first.Number) || !isSafeInteger(last.Number):
		p.failf("has the range %s..%s, whose ends are not both safe integers or both BigInts", first.Text, last.Text)
		return nil
	case from.Cmp(to) > 0:
		p.failf("has the empty range %s..%s", first.Text, last.Text)
		return nil
	}
	span, _ := new(big.Int).Sub(to, from).Float64()
	var values []*Value
	for i := int64(0); float64(i) <= span && p.fits(span+1) && p.afford(); i++ {
		if first.Kind == BigInt {
			values = append(values, &Value{Kind: BigInt, Text: new(big.Int).Add(from, big.NewInt(i)).String() + "n"})
		} else {
			values = append(values, numberValue(float64(from.Int64()+i)))
		}
	}
	return values
}

// arrays reads [A, B], with one set a position, or [ELEMENTS; LENGTHS].
func (p *parser) arrays(class string) []*Value {
	var sets [][]*Value
	if !p.peek("]") {
		sets = p.list()
	}
	if bounds, typed := typedArrays[class]; typed {
		for _, element := range slices.Concat(sets...) {
			if element.Kind != Number || element.Text == "-0" || !isSafeInteger(element.Number) || element.Number < bounds[0] || element.Number > bounds[1] {
				p.failf("has %.20s, which does not fit in a %s", element.Text, class)
			}
		}
	}
	build := func(items []*Value) *Value { return arrayValue(class, items) }
	if p.take(";") {
		return p.sequences(p.union(slices.Concat(sets...)), build)
	}
	p.need("]")
	return p.product(sets, build)
}

// strings reads string["ALPHABET"; LENGTHS].
func (p *parser) strings() []*Value {
	p.need("[")
	var alphabet []*Value
	for units := p.quoted(); len(units) > 0; {
		size := 1
		if len(units) > 1 && utf16.DecodeRune(rune(units[0]), rune(units[1])) > math.MaxUint16 {
			size = 2
		}
		alphabet, units = append(alphabet, stringValue(units[:size])), units[size:]
	}
	if len(alphabet) == 0 {
		p.failf("has an empty alphabet")
	}
	p.need(";")
	return p.sequences(p.union(alphabet), func(characters []*Value) *Value {
		var units []uint16
		for _, character := range characters {
			units = append(units, character.Units...)
		}
		return stringValue(units)
	})
}

// sequences reads the lengths and the closing bracket.
func (p *parser) sequences(elements []*Value, build func([]*Value) *Value) []*Value {
	lengths := p.union(slices.Concat(p.list()...))
	p.need("]")
	size := 0.0
	for _, length := range lengths {
		if length.Kind != Number || !isSafeInteger(length.Number) || length.Number < 0 || length.Number > maxLength {
			p.failf("has the length %.20s, which is not a whole number from 0 to %s", length.Text, Count(maxLength))
		}
		size += math.Pow(float64(len(elements)), length.Number)
	}
	var values []*Value
	for _, length := range lengths {
		if p.fits(size) {
			values = append(values, p.product(slices.Repeat([][]*Value{elements}, int(length.Number)), build)...)
		}
	}
	return values
}

func (p *parser) objects() []*Value {
	var keys []string
	var sets [][]*Value
	for more := !p.peek("}"); more; more = p.take(",") {
		keys = append(keys, p.key(keys))
		p.need(":")
		sets = append(sets, p.alternatives())
	}
	p.need("}")
	return p.product(sets, func(items []*Value) *Value { return objectValue(keys, items) })
}

func (p *parser) key(earlier []string) string {
	var key string
	if p.atString() {
		key = string(utf16.Decode(p.quoted()))
	} else if key = p.word(); key == "" {
		p.expected("a key")
	}
	// In a literal __proto__ would set the prototype.
	if StringText(utf16.Encode([]rune(key))) != `"`+key+`"` || key == "__proto__" || slices.Contains(earlier, key) {
		p.failf("has the key %.20q, which is repeated, reserved or not plain ASCII", key)
	}
	return key
}

func (p *parser) product(sets [][]*Value, build func([]*Value) *Value) []*Value {
	positions, size := make(Domain, len(sets)), 1.0
	for i, set := range sets {
		positions[i].Values = set
		size *= float64(len(set))
	}
	var values []*Value
	for i := 0; float64(i) < size && p.fits(size); i++ {
		if items := positions.Input(i); p.afford(items...) {
			values = append(values, build(items))
		}
	}
	return values
}
