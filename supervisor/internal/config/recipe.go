package config

import (
	"fmt"
	"regexp"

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
		seen[recipe.ID] = true
	}
}
