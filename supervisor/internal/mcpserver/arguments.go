package mcpserver

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"repoatlas/shared/refusal"
	"repoatlas/supervisor/internal/nearest"
)

const maxComplaintBytes = 400

// argumentsFor returns the schema of In, and a decoder that refuses whatever does not fit it.
func argumentsFor[In any](refine func(*jsonschema.Schema)) (*jsonschema.Schema, func(json.RawMessage) (In, error)) {
	schema, err := jsonschema.For[In](nil)
	if err != nil {
		panic(err)
	}
	dropNullTypes(schema)
	if refine != nil {
		refine(schema)
	}
	resolved, err := schema.Resolve(nil)
	if err != nil {
		panic(err)
	}
	names := slices.Sorted(maps.Keys(schema.Properties))

	return schema, func(raw json.RawMessage) (in In, err error) {
		var arguments map[string]any
		if len(raw) == 0 {
			raw = json.RawMessage("{}")
		}
		if err := json.Unmarshal(raw, &arguments); err != nil {
			return in, badArguments("the arguments are not a JSON object", names)
		}
		for _, name := range slices.Sorted(maps.Keys(arguments)) {
			if schema.Properties[name] == nil {
				return in, unknownArgument(name, names)
			}
		}
		// Models write null for an argument that they mean to leave out.
		given := map[string]any{}
		for name, value := range arguments {
			if value != nil {
				given[name] = value
			}
		}
		if err := resolved.Validate(given); err != nil {
			return in, badArguments(strings.TrimPrefix(err.Error(), "validating root: "), names)
		}
		if err := json.Unmarshal(raw, &in); err != nil {
			return in, badArguments(err.Error(), names)
		}
		return in, nil
	}
}

// dropNullTypes turns ["null", "array"] into "array": many hosts take one type only.
func dropNullTypes(schema *jsonschema.Schema) {
	if schema == nil {
		return
	}
	if len(schema.Types) == 2 && schema.Types[0] == "null" {
		schema.Type, schema.Types = schema.Types[1], nil
	}
	dropNullTypes(schema.Items)
	for _, property := range schema.Properties {
		dropNullTypes(property)
	}
}

// oneOf restricts a string to words.
func oneOf[Word ~string](schema *jsonschema.Schema, words ...Word) {
	for _, word := range words {
		schema.Enum = append(schema.Enum, string(word))
	}
}

// between restricts a number.
func between(schema *jsonschema.Schema, least, most float64) {
	schema.Minimum, schema.Maximum = &least, &most
}

func unknownArgument(name string, names []string) error {
	complaint := fmt.Sprintf("%q is not an argument of this tool", name)
	if len(names) > 0 {
		complaint += fmt.Sprintf(" (the nearest is %q)", nearest.Word(name, names))
	}
	return badArguments(complaint, names)
}

func badArguments(complaint string, names []string) error {
	if len(complaint) > maxComplaintBytes { // it may quote a huge value
		half := maxComplaintBytes / 2
		complaint = strings.ToValidUTF8(complaint[:half]+"…"+complaint[len(complaint)-half:], "")
	}
	remedy := "call again with no arguments"
	if len(names) > 0 {
		remedy = "call again with arguments that fit the tool's schema: " + strings.Join(names, ", ")
	}
	return refusal.BadInput("invalid-arguments", complaint, remedy)
}
