// Package domain parses and enumerates the finite sets of arguments that a proof ranges over.
//
// The supervisor uses it to refuse a bad domain and to name a scope, and the verifier to run one,
// so the two cannot disagree about what a domain holds.
package domain

import (
	"fmt"
	"slices"
	"strings"

	"repoatlas/shared/refusal"
)

// MaxCases is the most inputs that a domain may hold.
const MaxCases = 65_536

// Syntax says in one sentence how a domain is written.
const Syntax = `write NAME=VALUES, such as x=-128..127, mode="up","down",null, on=bool, ` +
	`xs=[0..3;0..4] (elements; lengths), s=string["ab ";0..5] or p={x:0..9,y:0|1}`

// A Parameter is the set of values of one argument.
type Parameter struct {
	Name string
	// Set is the values as written, without optional spaces.
	Set    string
	Values []*Value
}

func (p Parameter) String() string { return p.Name + "=" + p.Set }

// A Domain is every combination of its parameters' values. The last parameter varies fastest.
type Domain []Parameter

// Parse reads one NAME=VALUES for each parameter. The error is a *refusal.Error.
func Parse(texts []string) (Domain, error) {
	if len(texts) > maxParameters {
		return nil, malformed(fmt.Sprintf("%d domains were given, and the most is %d", len(texts), maxParameters))
	}
	var parsed Domain
	for _, text := range texts {
		name, set, found := strings.Cut(text, "=")
		name = strings.TrimSpace(name)
		if !found || name == "" || len(name) > maxNameBytes || strings.ContainsFunc(name, func(r rune) bool { return !isWordRune(r) }) {
			return nil, malformed(fmt.Sprintf("the domain %.80q does not start with a parameter's name and \"=\"", text))
		}
		if slices.ContainsFunc(parsed, func(p Parameter) bool { return p.Name == name }) {
			return nil, malformed(fmt.Sprintf("the parameter %s has two domains", name))
		}
		values, compact, err := parseSet(set)
		if err != nil {
			return nil, explain(fmt.Sprintf("the domain %.80q", text), err)
		}
		parsed = append(parsed, Parameter{Name: name, Set: compact, Values: values})
	}
	size := 1.0
	for _, parameter := range parsed {
		size *= float64(len(parameter.Values))
	}
	if size > MaxCases {
		return nil, explain("the domain", tooLargeError(size))
	}
	return parsed, nil
}

// MaxInputs is the most calls that one recording may hold.
const MaxInputs = 10_000

// ParseInputs reads argument lists, such as `3, [1, 2]`. A range gives one list for each value.
func ParseInputs(texts []string) (inputs [][]*Value, err error) {
	const maxBytes = 1 << 20
	bytes := 0
	for _, text := range texts {
		tuples, _, err := parseSet("[" + text + "]")
		if err != nil {
			return nil, explain(fmt.Sprintf("the input %.80q", text), err)
		}
		for _, tuple := range tuples {
			inputs, bytes = append(inputs, tuple.Items), bytes+len(tuple.Text)
		}
		if len(inputs) > MaxInputs || bytes > maxBytes {
			return nil, refusal.BadInput("inputs-too-many",
				fmt.Sprintf("a recording holds at most %s inputs, of 1 MiB in all", Count(MaxInputs)), "record them in several parts")
		}
	}
	return inputs, nil
}

// Size is the number of inputs.
func (d Domain) Size() int {
	size := 1
	for _, parameter := range d {
		size *= len(parameter.Values)
	}
	return size
}

// Input returns the arguments of one input.
func (d Domain) Input(index int) []*Value {
	arguments := make([]*Value, len(d))
	for i, parameter := range slices.Backward(d) {
		arguments[i] = parameter.Values[index%len(parameter.Values)]
		index /= len(parameter.Values)
	}
	return arguments
}

// Describe spells one input with its parameters' names.
func (d Domain) Describe(index int) string {
	if len(d) == 0 {
		return "no arguments"
	}
	parts := Texts(d.Input(index))
	for i := range parts {
		parts[i] = d[i].Name + "=" + parts[i]
	}
	return strings.Join(parts, ", ")
}

// Locator returns a function that finds the input whose arguments are spelled so.
func (d Domain) Locator() func(arguments []string) (index int, found bool) {
	positions := make([]map[string]int, len(d))
	for i, parameter := range d {
		positions[i] = make(map[string]int, len(parameter.Values))
		for position, value := range parameter.Values {
			positions[i][value.Text] = position
		}
	}
	return func(arguments []string) (index int, found bool) {
		if len(arguments) != len(d) {
			return 0, false
		}
		for i, argument := range arguments {
			position, found := positions[i][argument]
			if !found {
				return 0, false
			}
			index = index*len(d[i].Values) + position
		}
		return index, true
	}
}

// Strings spells each parameter, in a form that Parse reads back.
func (d Domain) Strings() []string {
	texts := make([]string, len(d))
	for i, parameter := range d {
		texts[i] = parameter.String()
	}
	return texts
}

type tooLargeError float64

func (size tooLargeError) Error() string {
	count := "more than 10^15"
	if size < 1e15 {
		count = Count(int64(size))
	}
	return fmt.Sprintf("holds %s inputs, and the cap is %s", count, Count(MaxCases))
}

// Count spells a number with its thousands apart.
func Count[N int | int64](n N) string {
	if n < 1000 {
		return fmt.Sprint(n)
	}
	return fmt.Sprintf("%s,%03d", Count(n/1000), n%1000)
}

func explain(what string, err error) error {
	if _, ok := err.(tooLargeError); ok {
		return refusal.BadInput("domain-too-large", what+" "+err.Error(), "narrow a range, or prove it in several parts")
	}
	return malformed(what + " " + err.Error())
}

func malformed(reason string) error { return refusal.BadInput("domain-malformed", reason, Syntax) }
