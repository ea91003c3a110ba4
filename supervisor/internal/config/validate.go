package config

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"repoatlas/supervisor/internal/nearest"
)

// A checker gathers every mistake in a file, each with its key and line.
type checker struct {
	lines    map[string]int
	problems []string
}

func (c *checker) that(holds bool, key, complaint string) {
	if holds {
		return
	}
	line, found := c.lines[key]
	if dot := strings.LastIndexByte(key, '.'); !found && dot >= 0 {
		line = c.lines[key[:dot]]
	}
	c.problems = append(c.problems, fmt.Sprintf("line %d: %s %s", line, cmp.Or(key, "the file"), complaint))
}

func (c *checker) oneOf(value, key string, words ...string) {
	c.that(slices.Contains(words, value), key, fmt.Sprintf("is %q, but must be %s", value, strings.Join(words, " or ")))
}

func (c *checker) between(value int64, key string, least, most int64) {
	c.that(least <= value && value <= most, key, fmt.Sprintf("is %d, but must be from %d to %d", value, least, most))
}

// shape compares a node with the Go type that it will fill, so that a mistake is named by its key.
func (c *checker) shape(node *yaml.Node, want reflect.Type, key string) {
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	c.lines[key] = cmp.Or(c.lines[key], node.Line)
	if node.Tag == "!!null" {
		return
	}
	switch want.Kind() {
	case reflect.Struct, reflect.Map:
		c.that(node.Kind == yaml.MappingNode, key, "must be a mapping of keys to values")
		if node.Kind == yaml.MappingNode {
			c.mapping(node, want, key)
		}
	case reflect.Slice:
		c.that(node.Kind == yaml.SequenceNode, key, "must be a list, such as [a, b]")
		for i := 0; node.Kind == yaml.SequenceNode && i < len(node.Content); i++ {
			item := fmt.Sprintf("%s[%d]", key, i)
			c.shape(node.Content[i], want.Elem(), item)
			c.that(node.Content[i].Tag != "!!null", item, "is empty; remove it, or quote it if it is text")
		}
	case reflect.Bool:
		c.that(node.Decode(new(bool)) == nil, key, fmt.Sprintf("is %q, but must be true or false", node.Value))
	case reflect.Int64:
		c.that(node.Tag == "!!int" && node.Decode(new(int64)) == nil, key,
			fmt.Sprintf("is %q, but must be a whole number, without quotes, separators or a unit", node.Value))
	default:
		c.that(node.Kind == yaml.ScalarNode, key, "must be a single value")
	}
}

func (c *checker) mapping(node *yaml.Node, want reflect.Type, parent string) {
	for pair := range slices.Chunk(node.Content, 2) {
		name, value := pair[0], pair[1]
		if name.Tag == "!!merge" {
			continue
		}
		key := strings.TrimPrefix(parent+"."+name.Value, ".")
		c.lines[key] = name.Line
		if want.Kind() == reflect.Map {
			c.shape(value, want.Elem(), key)
			continue
		}
		fields := fieldTypes(want)
		if field, known := fields[name.Value]; known {
			c.shape(value, field, key)
		} else {
			c.that(false, key, "is not a known key; the nearest is "+nearest.Word(name.Value, slices.Sorted(maps.Keys(fields))))
		}
	}
}

func fieldTypes(structure reflect.Type) map[string]reflect.Type {
	types := map[string]reflect.Type{}
	for _, field := range reflect.VisibleFields(structure) {
		if name, _, _ := strings.Cut(field.Tag.Get("yaml"), ","); name != "" {
			types[name] = field.Type
		}
	}
	return types
}

func (c Config) validate(check *checker) {
	const mostFiles, mostFileBytes = 1_000_000, 32 << 20 // a file and a file list each cross in one message
	check.between(c.MaxCandidateFiles, "maxCandidateFiles", 1, mostFiles)
	check.between(c.MaxFileBytes, "maxFileBytes", 1, mostFileBytes)
	check.between(c.MaxTotalBytes, "maxTotalBytes", 1, 1<<40)
	check.between(c.MaxActions, "maxActions", 1, 1<<30)
	check.between(c.MaxAstFiles, "maxAstFiles", 1, mostFiles)
	check.between(c.MaxAstTokensPerFile, "maxAstTokensPerFile", 1, 1<<30)
	check.between(c.MaxAstObservationsPerFile, "maxAstObservationsPerFile", 1, 1<<30)
	check.between(c.MaxAstObservationTextBytes, "maxAstObservationTextBytes", 1, 1<<20)

	check.that(c.WorkspaceRoot == "" || filepath.IsAbs(c.WorkspaceRoot), "workspaceRoot", "must be an absolute path")
	check.oneOf(c.CacheValidation, "cacheValidation", ValidateMetadata, ValidateContent)
	check.oneOf(c.ReaderMode, "readerMode", ReaderAuto, ReaderLocal, ReaderHarness)
	check.between(c.Symbols.TimeoutMs, "symbols.timeoutMs", 1, 15_000)
	check.between(c.Symbols.MaxResults, "symbols.maxResults", 1, 100)
	checkPatterns(check, "excludeDirs", c.ExcludeDirs)
	checkPatterns(check, "sensitiveFilePatterns", c.SensitiveFilePatterns)

	c.ControlledActions.validate(check)
	recordable := slices.ContainsFunc(c.ControlledActions.Recipes, func(r Recipe) bool {
		return r.ID == c.Research.RecordWith && r.SandboxMode == ReadOnly
	})
	check.that(c.Research.RecordWith == "" || recordable, "research.recordWith", "must be the id of a read-only recipe")
}

// checkPatterns refuses a pattern that would silently match nothing.
func checkPatterns(check *checker, key string, patterns []string) {
	for i, pattern := range patterns {
		_, err := path.Match(pattern, "")
		usable := err == nil && strings.TrimSpace(pattern) != "" && !strings.Contains(pattern, `\`) &&
			!slices.Contains(strings.Split(pattern, "/"), "..")
		check.that(usable, fmt.Sprintf("%s[%d]", key, i),
			fmt.Sprintf("is %q, but must be a name or pattern inside the workspace, written with /", pattern))
	}
}
