package config

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"reflect"
	"strings"

	"go.yaml.in/yaml/v3"

	"repoatlas/shared/refusal"
)

const codeInvalid = "config-invalid"

// Load reads the named file, or the default one if that exists. A budget given on the command line
// replaces the file's profile; limits that the file sets one by one still hold.
func Load(named, budget string) (Config, error) {
	path := cmp.Or(named, DefaultPath())
	text, err := os.ReadFile(path)
	if err != nil && (named != "" || !errors.Is(err, fs.ErrNotExist)) {
		return Config{}, refusal.BadInput(codeInvalid, fmt.Sprintf("the configuration cannot be read: %v", err),
			"name an existing file with --config; `repoatlas init` prints one")
	}
	return Parse(path, text, budget)
}

// Parse is Load for text that the operator keeps elsewhere. origin names that place in a refusal.
func Parse(origin string, text []byte, budget string) (Config, error) {
	if _, known := profiles[budget]; budget != "" && !known {
		return Config{}, refusal.BadInput("bad-usage", fmt.Sprintf("--budget %q is not a profile", budget), "use standard or strict")
	}
	config, problems := parse(text, budget)
	if len(problems) > 0 {
		return Config{}, refusal.BadInput(codeInvalid, origin+": "+strings.Join(problems, "; "), "correct it and run again")
	}
	return config, nil
}

// pastingMistakes names what copying from a page brings along, which the YAML parser describes badly.
func pastingMistakes(text []byte) (found []string) {
	for i, line := range bytes.Split(text, []byte("\n")) {
		switch {
		case len(found) > 0:
		case bytes.ContainsRune(line, '\u00a0'):
			found = append(found, fmt.Sprintf("line %d has a no-break space; retype it as a space", i+1))
		case bytes.HasPrefix(line, []byte("```")):
			found = append(found, fmt.Sprintf("line %d is a Markdown fence; remove it", i+1))
		}
	}
	return found
}

func parse(text []byte, budget string) (Config, []string) {
	var document, surplus yaml.Node
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	if err := decoder.Decode(&document); err != nil && !errors.Is(err, io.EOF) {
		return Config{}, append([]string{strings.TrimPrefix(err.Error(), "yaml: ")}, pastingMistakes(text)...)
	}
	if decoder.Decode(&surplus) == nil && surplus.Content[0].Tag != "!!null" {
		return Config{}, []string{fmt.Sprintf("line %d: a second document would be ignored; remove the ---", surplus.Line)}
	}

	config := Default()
	check := &checker{lines: map[string]int{}}
	decode := func() {
		if document.IsZero() || len(check.problems) > 0 {
			return
		}
		if err := document.Decode(&config); err != nil {
			check.problems = append(check.problems, strings.Join(strings.Fields(strings.TrimPrefix(err.Error(), "yaml: ")), " "))
		}
	}
	if !document.IsZero() {
		check.shape(document.Content[0], reflect.TypeFor[Config](), "")
	}
	decode()
	check.oneOf(config.Budget, "budget", BudgetStandard, BudgetStrict)

	// The profile is known only now. Decode again, so that single limits override it.
	profile := cmp.Or(budget, config.Budget)
	config.Limits = profiles[profile]
	decode()
	config.Budget = profile
	if len(check.problems) == 0 {
		config.validate(check)
	}
	return config, check.problems
}
