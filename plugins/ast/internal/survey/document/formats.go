package document

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
	"go.yaml.in/yaml/v3"
)

// tooManyBrackets guards the parsers that recurse before we see their tree.
func tooManyBrackets(text []byte) bool {
	return bytes.Count(text, []byte("["))+bytes.Count(text, []byte("{")) > maxNodes
}

// JSON accepts comments and trailing commas.
func JSON(text []byte) (*Node, error) {
	if tooManyBrackets(text) {
		return nil, errTooComplex
	}
	value, err := hujson.Parse(text)
	if err != nil {
		broken := &SyntaxError{Format: "JSON"}
		_, _ = fmt.Sscanf(err.Error(), "hujson: line %d", &broken.Line)
		return nil, broken
	}
	root := &Node{Line: 1}
	return root, fillJSON(root, value, LinesOf(text), &budget{}, 0)
}

func fillJSON(node *Node, value hujson.Value, lines Lines, left *budget, depth int) error {
	err := left.take(depth)
	switch value := value.Value.(type) {
	case hujson.Literal:
		if value.Kind() != 'n' {
			node.text = literal(value)
		}
	case *hujson.Array:
		for i := 0; err == nil && i < len(value.Elements); i++ {
			item := value.Elements[i]
			err = fillJSON(node.add("", lines.At(item.StartOffset)), item, lines, left, depth+1)
		}
	case *hujson.Object:
		for i := 0; err == nil && i < len(value.Members); i++ {
			member := value.Members[i]
			key, _ := member.Name.Value.(hujson.Literal)
			err = fillJSON(node.add(literal(key), lines.At(member.Name.StartOffset)), member.Value, lines, left, depth+1)
		}
	}
	return err
}

func literal(value hujson.Literal) string {
	if len(value) >= 2 && value[0] == '"' && bytes.IndexByte(value, '\\') < 0 {
		return string(value[1 : len(value)-1])
	}
	return value.String()
}

// YAML reads the first document, and expands no alias.
func YAML(text []byte) (*Node, error) {
	if tooManyBrackets(text) {
		return nil, errTooComplex
	}
	var parsed yaml.Node
	if err := yaml.Unmarshal(text, &parsed); err != nil {
		broken := &SyntaxError{Format: "YAML"}
		_, _ = fmt.Sscanf(err.Error(), "yaml: line %d", &broken.Line)
		return nil, broken
	}
	root := &Node{Line: 1}
	if len(parsed.Content) == 0 {
		return root, nil
	}
	return root, fillYAML(root, parsed.Content[0], &budget{}, 0)
}

func fillYAML(node *Node, value *yaml.Node, left *budget, depth int) error {
	err := left.take(depth)
	switch value.Kind {
	case yaml.ScalarNode:
		node.text = value.Value
	case yaml.SequenceNode:
		for i := 0; err == nil && i < len(value.Content); i++ {
			err = fillYAML(node.add("", value.Content[i].Line), value.Content[i], left, depth+1)
		}
	case yaml.MappingNode:
		for i := 0; err == nil && i+1 < len(value.Content); i += 2 {
			key := value.Content[i]
			err = fillYAML(node.add(key.Value, key.Line), value.Content[i+1], left, depth+1)
		}
	}
	return err
}

// XML returns a node whose child is the root element. Attributes are left out.
func XML(text []byte) (*Node, error) {
	decoder := xml.NewDecoder(bytes.NewReader(text))
	decoder.Entity = xml.HTMLEntity
	// The text is UTF-8 by now, whatever its declaration says.
	decoder.CharsetReader = func(_ string, input io.Reader) (io.Reader, error) { return input, nil }
	open, left := []*Node{{Line: 1}}, &budget{}
	for {
		token, err := decoder.Token()
		line, _ := decoder.InputPos()
		if errors.Is(err, io.EOF) {
			return open[0], nil
		}
		if err != nil {
			return nil, &SyntaxError{Format: "XML", Line: line}
		}
		current := open[len(open)-1]
		switch token := token.(type) {
		case xml.StartElement:
			if err := left.take(len(open)); err != nil {
				return nil, err
			}
			open = append(open, current.add(token.Name.Local, line))
		case xml.EndElement:
			open = open[:len(open)-1]
		case xml.CharData:
			if current.text == "" {
				current.text = string(bytes.TrimSpace(token))
			}
		}
	}
}

// INI reads sections of keys. The indented lines below a key are its children.
func INI(text []byte) (*Node, error) {
	root, left := &Node{Line: 1}, &budget{}
	section, key := root, root
	for i, line := range slices.Collect(strings.Lines(string(text))) {
		trimmed := strings.TrimSpace(line)
		if trimmed == "" || trimmed[0] == '#' || trimmed[0] == ';' {
			continue
		}
		if err := left.take(0); err != nil {
			return nil, err
		}
		switch line[0] {
		case ' ', '\t':
			key.add("", i+1).text = trimmed
		case '[':
			section = root.add(strings.Trim(trimmed, "[]"), i+1)
		default:
			name, value, _ := strings.Cut(trimmed, "=")
			key = section.add(strings.TrimSpace(name), i+1)
			key.text = strings.TrimSpace(value)
		}
	}
	return root, nil
}
