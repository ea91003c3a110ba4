package config

import (
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"repoatlas/shared/plugintest"
	"repoatlas/shared/refusal"
)

const sample = `budget: strict
maxAstFiles: 500
excludeDirs: [generated]
controlledActions:
  enabled: true
  recipes:
    - id: go-test
      command: go
      args: [test, -count, 1, ./...]
`

func load(t *testing.T, text, budget string) (Config, error) {
	return Load(plugintest.Folder(t, map[string]string{"config.yaml": text})+"/config.yaml", budget)
}

func TestSingleLimitsOverrideTheProfile(t *testing.T) {
	for budget, wantFiles := range map[string]int64{"": 5_000, BudgetStandard: 200_000} {
		config, err := load(t, sample, budget)
		if err != nil || config.MaxAstFiles != 500 || config.MaxCandidateFiles != wantFiles {
			t.Errorf("--budget %q: %+v, %v", budget, config.Limits, err)
		}
	}
}

func TestRecipeDefaults(t *testing.T) {
	config, err := load(t, sample, "")
	if err != nil {
		t.Fatal(err)
	}
	recipe := config.ControlledActions.Recipes[0]
	if recipe.SandboxMode != ReadOnly || !recipe.Enabled || !reflect.DeepEqual(recipe.Args, []string{"test", "-count", "1", "./..."}) {
		t.Errorf("got %+v", recipe)
	}
}

func TestFileReadsAlikeHoweverItWasSaved(t *testing.T) {
	want, _ := load(t, sample, "")
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(sample)
	for name, text := range map[string]string{
		"BOM": "\ufeff" + sample, "CRLF": strings.ReplaceAll(sample, "\n", "\r\n"), "UTF-16": utf16,
		"markers": "---\n" + sample + "---\n",
	} {
		if got, err := load(t, text, ""); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: %+v, %v", name, got, err)
		}
	}
}

func TestNoFileIsNeeded(t *testing.T) {
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	if got, err := Load("", ""); err != nil || !reflect.DeepEqual(got, Default()) {
		t.Errorf("got %+v, %v", got, err)
	}
	if _, err := Load("/absent/config.yaml", ""); !strings.Contains(refusal.From(err).Reason, "/absent/config.yaml") {
		t.Errorf("a named file that is missing gave %v", err)
	}
}

func TestRelativeConfigHomeIsNotReadFromTheWorkspace(t *testing.T) {
	t.Setenv("XDG_CONFIG_HOME", ".")
	t.Setenv("HOME", "")
	if path := DefaultPath(); path != "" {
		t.Errorf("got %q", path)
	}
}

func TestMistakesAreNamedWithTheirLine(t *testing.T) {
	for text, want := range map[string]string{
		"\nmaxFileByte: 1":              "line 2: maxFileByte is not a known key; the nearest is maxFileBytes",
		"symbols:\n  timeout_ms: 1":     "line 2: symbols.timeout_ms is not a known key; the nearest is timeoutMs",
		"symbols:\n  timeoutMs: 15001":  "line 2: symbols.timeoutMs is 15001, but must be from 1 to 15000",
		"maxFileBytes: 1 MiB":           `maxFileBytes is "1 MiB", but must be a whole number`,
		"maxAstFiles: 1.500":            `maxAstFiles is "1.500", but must be a whole number`,
		"budget: lavish":                `budget is "lavish", but must be standard or strict`,
		"excludeDirs: dist":             "excludeDirs must be a list",
		`excludeDirs: ['a\b']`:          "excludeDirs[0]",
		"respectGitIgnore: maybe":       "must be true or false",
		"workspaceRoot: src":            "must be an absolute path",
		"budget: strict\nbudget: other": "already defined",
		"budget: strict\n---\na: b":     "a second document",
		"a: 1\nb:\u00a02\nc: 3":         "line 2 has a no-break space",
		"```yaml\na: 1\n```":            "line 1 is a Markdown fence",
		"a: [":                          "line 1",
		"just words":                    "the file must be a mapping",
		"research: {recordWith: node}":  "research.recordWith must be the id of a read-only recipe",
		"controlledActions:\n  recipes:\n    - id: Go_Test\n      command: go": "line 3: controlledActions.recipes[0].id must be kebab-case",
		"controlledActions:\n  recipes:\n    - id: a":                          "line 3: controlledActions.recipes[0].command is required",
	} {
		_, err := load(t, text, "")
		if refused := refusal.From(err); refused.Exit != refusal.ExitBadInput || !strings.Contains(refused.Reason, want) {
			t.Errorf("%q gave %v, want %s", text, err, want)
		}
	}
}
