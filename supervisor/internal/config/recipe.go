package config

import (
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// ControlledActions holds the only commands that RepoAtlas will ever run.
type ControlledActions struct {
	Enabled bool     `yaml:"enabled"`
	Recipes []Recipe `yaml:"recipes"`
}

// A Recipe is one fixed command. A caller chooses only its id.
type Recipe struct {
	ID             string            `yaml:"id"`
	Command        string            `yaml:"command"`
	Args           []string          `yaml:"args"`
	SandboxMode    string            `yaml:"sandboxMode"`
	TimeoutMs      int64             `yaml:"timeoutMs"`
	MaxOutputBytes int64             `yaml:"maxOutputBytes"`
	Enabled        bool              `yaml:"enabled"`
	Env            map[string]string `yaml:"env,omitempty"`
	ReadPaths      []string          `yaml:"readPaths,omitempty"`
}

// The words that sandboxMode takes.
const (
	ReadOnly       = "read-only"
	WorkspaceWrite = "workspace-write"
)

// UnmarshalYAML fills in what a recipe leaves out.
func (r *Recipe) UnmarshalYAML(node *yaml.Node) error {
	type plain Recipe
	*r = Recipe{SandboxMode: ReadOnly, TimeoutMs: 300_000, MaxOutputBytes: 8192, Enabled: true}
	return node.Decode((*plain)(r))
}

var kebabCase = regexp.MustCompile(`^[a-z0-9]+(-[a-z0-9]+)*$`)

func (c ControlledActions) validate(check *checker) {
	seen := map[string]bool{}
	for i, recipe := range c.Recipes {
		key := func(name string) string { return fmt.Sprintf("controlledActions.recipes[%d].%s", i, name) }
		check.that(kebabCase.MatchString(recipe.ID), key("id"), "must be kebab-case, such as go-test")
		check.that(!seen[recipe.ID], key("id"), "is already used by another recipe")
		check.that(recipe.Command != "", key("command"), "is required")
		check.oneOf(recipe.SandboxMode, key("sandboxMode"), ReadOnly, WorkspaceWrite)
		check.between(recipe.TimeoutMs, key("timeoutMs"), 1, 24*60*60*1000)
		check.between(recipe.MaxOutputBytes, key("maxOutputBytes"), 1, 16<<20)
		recipe.validateText(check, key)
		seen[recipe.ID] = true
	}
}

var variableName = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)

// validateText refuses what no process could be given. Whether the command exists, and whether it
// is a shell, is judged at each call, so that one bad recipe does not stop the rest.
func (r Recipe) validateText(check *checker, key func(string) string) {
	const maxBytes = 32 << 10
	words := slices.Concat([]string{r.Command}, r.Args, r.ReadPaths)
	for _, name := range slices.Sorted(maps.Keys(r.Env)) {
		check.that(variableName.MatchString(name), key("env."+name), "must be a name of letters, digits and _")
		words = append(words, name, r.Env[name])
	}
	for i, path := range r.ReadPaths {
		usable := strings.HasPrefix(path, "~/") || filepath.IsAbs(path) || filepath.IsLocal(path) && path[0] != '~' && path[0] != '$'
		check.that(usable, key(fmt.Sprintf("readPaths[%d]", i)), "must be absolute, begin with ~/, or lie inside the workspace")
	}
	text := strings.Join(words, " ")
	check.that(!strings.ContainsRune(text, 0), key("id"), "names a recipe that holds a NUL character")
	check.that(len(text) <= maxBytes, key("id"), fmt.Sprintf("names a recipe whose words are longer than %d bytes together", maxBytes))
}
