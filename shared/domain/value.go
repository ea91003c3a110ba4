package domain

import (
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"strings"
)

// A Kind is the type of a value.
type Kind int

// The kinds.
const (
	Undefined Kind = iota
	Null
	Boolean
	Number
	BigInt
	String
	Array
	Object
)

// A Value is one argument. Values share their parts, so none may be changed.
type Value struct {
	Kind Kind
	// Text is the value's one spelling, a JavaScript expression. Equal values have equal Text.
	Text   string
	Number float64
	Units  []uint16 // a string, in UTF-16
	Items  []*Value // an array's elements, or an object's values
	Keys   []string
	Class  string // a typed array's constructor
}

// NumberText spells a number as JavaScript does, but keeps the sign of zero.
func NumberText(number float64) string {
	switch {
	case number == 0 && math.Signbit(number):
		return "-0"
	case math.IsNaN(number):
		return "NaN"
	case math.IsInf(number, 1):
		return "Infinity"
	case math.IsInf(number, -1):
		return "-Infinity"
	case isSafeInteger(number):
		return strconv.FormatInt(int64(number), 10)
	}
	text, _ := json.Marshal(number) // follows ECMAScript, and fails only for what is handled above
	return string(text)
}

// StringText spells a string in printable ASCII, so that lone surrogates survive.
func StringText(units []uint16) string {
	text := append(make([]byte, 0, len(units)+2), '"')
	for _, unit := range units {
		switch {
		case unit == '"' || unit == '\\':
			text = append(text, '\\', byte(unit))
		case unit == '\n':
			text = append(text, `\n`...)
		case unit < ' ' || unit > '~':
			text = fmt.Appendf(text, `\u%04x`, unit)
		default:
			text = append(text, byte(unit))
		}
	}
	return string(append(text, '"'))
}

// Texts spells each value.
func Texts(values []*Value) []string {
	texts := make([]string, len(values))
	for i, value := range values {
		texts[i] = value.Text
	}
	return texts
}

func isSafeInteger(number float64) bool {
	return number == math.Trunc(number) && math.Abs(number) < 1<<53
}

func numberValue(number float64) *Value {
	return &Value{Kind: Number, Number: number, Text: NumberText(number)}
}

func stringValue(units []uint16) *Value {
	return &Value{Kind: String, Units: units, Text: StringText(units)}
}

func arrayValue(class string, items []*Value) *Value {
	list := strings.Join(Texts(items), ", ")
	if class == "" {
		return &Value{Kind: Array, Items: items, Text: "[" + list + "]"}
	}
	return &Value{Kind: Array, Class: class, Items: items, Text: class + ".of(" + list + ")"}
}

func objectValue(keys []string, items []*Value) *Value {
	fields := make([]string, len(keys))
	for i, key := range keys {
		fields[i] = `"` + key + `": ` + items[i].Text
	}
	return &Value{Kind: Object, Keys: keys, Items: items, Text: "{" + strings.Join(fields, ", ") + "}"}
}

// typedArrays gives the least and the greatest element of each class.
var typedArrays = map[string][2]float64{
	"Int8Array": {math.MinInt8, math.MaxInt8}, "Uint8Array": {0, math.MaxUint8},
	"Int16Array": {math.MinInt16, math.MaxInt16}, "Uint16Array": {0, math.MaxUint16},
	"Int32Array": {math.MinInt32, math.MaxInt32}, "Uint32Array": {0, math.MaxUint32},
}
