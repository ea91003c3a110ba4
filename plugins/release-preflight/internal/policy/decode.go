package policy

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"sort"
	"strings"

	"go.yaml.in/yaml/v3"
)

const (
	maxBytes     = 64 << 10
	maxListItems = 200
)

type node = yaml.Node

// A reader stores one value of the policy.
type reader func(*node)

// A decoder keeps the first mistake, so that readers need not pass errors along.
type decoder struct {
	dir         string
	checklistAt *node
	err         error
}

// parseYAML returns nil for a file that says nothing.
func parseYAML(text string) (*node, error) {
	if len(text) > maxBytes {
		return nil, &Error{1, fmt.Sprintf("the file is larger than %d KiB", maxBytes>>10)}
	}
	documents, problem := decodeAll(text)
	if problem != "" {
		return nil, &Error{lineOf(problem, text), problem}
	}
	switch len(documents) {
	case 0:
		return nil, nil
	case 1:
		return documents[0].Content[0], nil
	default:
		return nil, &Error{documents[1].Line, "a second YAML document begins here"}
	}
}

// decodeAll leaves out empty documents.
func decodeAll(text string) (documents []*node, problem string) {
	for stream := yaml.NewDecoder(strings.NewReader(text)); ; {
		document := new(node)
		if err := stream.Decode(document); errors.Is(err, io.EOF) {
			return documents, ""
		} else if err != nil {
			return nil, errorPrefix.ReplaceAllString(err.Error(), "")
		}
		if !isNull(document.Content[0]) {
			documents = append(documents, document)
		}
	}
}

var errorPrefix = regexp.MustCompile(`^yaml: (line \d+: )?`)

// lineOf finds the first line with which a problem appears. The library gives no line for some
// problems, and for others that of the enclosing block.
func lineOf(problem, text string) int {
	lines := strings.SplitAfter(text, "\n")
	return 1 + sort.Search(len(lines)-1, func(i int) bool {
		_, found := decodeAll(strings.Join(lines[:i+1], ""))
		return found == problem
	})
}

func isNull(n *node) bool { return n.Kind == yaml.ScalarNode && n.ShortTag() == "!!null" }

func (d *decoder) fail(n *node, problem string) {
	if d.err == nil {
		d.err = &Error{n.Line, problem}
	}
}

func resolved(n *node) *node {
	if n.Kind == yaml.AliasNode {
		return n.Alias
	}
	return n
}

func (d *decoder) pairs(n *node, each func(key, value *node)) {
	if n = resolved(n); isNull(n) {
		return
	}
	if n.Kind != yaml.MappingNode || len(n.Content) > 2*maxListItems {
		d.fail(n, fmt.Sprintf("expected at most %d lines of the form `key: value`", maxListItems))
		return
	}
	for i := 0; i < len(n.Content); i += 2 {
		each(n.Content[i], n.Content[i+1])
	}
}

// list also takes a single value for a list of one.
func (d *decoder) list(n *node, item func(*string) reader) []string {
	items := []*node{n}
	if n = resolved(n); n.Kind == yaml.SequenceNode || isNull(n) {
		items = n.Content
	}
	if len(items) > maxListItems {
		d.fail(n, fmt.Sprintf("a list has at most %d items", maxListItems))
		return nil
	}
	values := make([]string, len(items))
	for i := range items {
		item(&values[i])(items[i])
	}
	return values
}

// scalar gives the text as written, so that 1.10 does not become a number.
func (d *decoder) scalar(n *node) string {
	if n = resolved(n); n.Kind != yaml.ScalarNode {
		d.fail(n, "expected a single value; put text that holds a colon or begins with a bracket in quotes")
	}
	if isNull(n) {
		return ""
	}
	return strings.TrimSpace(n.Value)
}

func (d *decoder) text(into *string) reader {
	return func(n *node) {
		if *into = d.scalar(n); *into == "" {
			d.fail(n, "the value is empty; put text that begins with # in quotes")
		}
	}
}

func (d *decoder) flag(into *bool) reader {
	return func(n *node) {
		switch strings.ToLower(d.scalar(n)) {
		case "true", "yes", "on":
			*into = true
		case "false", "no", "off":
		default:
			d.fail(n, "expected true or false")
		}
	}
}
