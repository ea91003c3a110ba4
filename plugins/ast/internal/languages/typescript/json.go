package typescript

import (
	"bytes"
	"errors"
	"iter"
	"math"

	"github.com/tailscale/hujson"

	"repoatlas/plugins/ast/internal/language"
)

// A jsonValue is JSON with comments and trailing commas. Objects keep their order, which decides
// between conditions. Asking for what is absent, or of another type, gives an empty answer.
type jsonValue struct{ value hujson.ValueTrimmed }

// maxBrackets keeps the recursion of the JSON parser within some tens of megabytes of stack.
const maxBrackets = 20_000

func readJSON(workspace *language.Workspace, file string) jsonValue {
	text, ok := workspace.Manifest(file)
	if text = bytes.TrimPrefix(text, []byte("\ufeff")); !ok || len(bytes.TrimSpace(text)) == 0 {
		return jsonValue{}
	}
	parsed, err := parseJSON(text)
	if err != nil {
		workspace.Problem(file, err.Error())
	}
	return parsed
}

func parseJSON(text []byte) (jsonValue, error) {
	if bytes.Count(text, []byte("["))+bytes.Count(text, []byte("{")) > maxBrackets {
		return jsonValue{}, errors.New("it has too many objects and arrays")
	}
	// A comment on the last line needs its line end.
	parsed, err := hujson.Parse(append(text[:len(text):len(text)], '\n'))
	if err != nil {
		return jsonValue{}, errors.New("it is not valid JSON: " + positionOf(err))
	}
	return jsonValue{parsed.Value}, nil
}

// positionOf keeps the place of a mistake, and drops the text that the message quotes.
func positionOf(err error) string {
	position, _, _ := bytes.Cut(bytes.TrimPrefix([]byte(err.Error()), []byte("hujson: ")), []byte(":"))
	return string(position)
}

func (v jsonValue) exists() bool { return v.value != nil }

func (v jsonValue) isNull() bool { return v.exists() && v.value.Kind() == 'n' }

func (v jsonValue) isObject() bool { return v.exists() && v.value.Kind() == '{' }

func (v jsonValue) text() string {
	literal, ok := v.value.(hujson.Literal)
	switch {
	case !ok || literal.Kind() != '"':
		return ""
	case bytes.IndexByte(literal, '\\') < 0:
		return string(literal[1 : len(literal)-1])
	}
	return literal.String()
}

func (v jsonValue) members() iter.Seq2[string, jsonValue] {
	return func(yield func(string, jsonValue) bool) {
		object, _ := v.value.(*hujson.Object)
		for i := 0; object != nil && i < len(object.Members); i++ {
			if !yield(jsonValue{object.Members[i].Name.Value}.text(), jsonValue{object.Members[i].Value.Value}) {
				return
			}
		}
	}
}

// get returns the last member of a name, as JSON.parse keeps it.
func (v jsonValue) get(name string) (found jsonValue) {
	for key, member := range v.members() {
		if key == name {
			found = member
		}
	}
	return found
}

func (v jsonValue) elements() []jsonValue {
	var elements []jsonValue
	if array, ok := v.value.(*hujson.Array); ok {
		for _, element := range array.Elements {
			elements = append(elements, jsonValue{element.Value})
		}
	}
	return elements
}

// texts returns the strings of an array, or the one string that v is.
func (v jsonValue) texts() []string { return v.firstTexts(math.MaxInt) }

func (v jsonValue) firstTexts(most int) []string {
	if text := v.text(); text != "" {
		return []string{text}
	}
	var texts []string
	array, _ := v.value.(*hujson.Array)
	for i := 0; array != nil && i < min(len(array.Elements), most); i++ {
		texts = append(texts, jsonValue{array.Elements[i].Value}.text())
	}
	return texts
}
