package starter

import (
	"strings"
	"testing"

	"repoatlas/shared/plugintest"
	"repoatlas/supervisor/internal/atlas"
	"repoatlas/supervisor/internal/config"
)

func TestSuggestionsLoadAsTheyAre(t *testing.T) {
	workspace := plugintest.Folder(t, map[string]string{"api/.venv/bin/pytest": "", "lib/.venv/bin/python": ""})
	for _, c := range []struct{ folder, command, want string }{
		{".", "go test ./...", "go-test: go test ./..."},
		{"svc/Api", "go test ./...", "svc-api-go-test: go -C svc/Api test ./..."},
		{"web", "npm test", "web-npm-test: npm --prefix web test"},
		{"web", "bun run test", "web-bun-test: bun run --cwd web test"},
		{"core", "cargo test", "core-cargo-test: cargo test --manifest-path core/Cargo.toml"},
		{".", "./mvnw test", "mvnw-test: mvn test --offline"},
		{".", "pytest", "pytest: pytest"},
		{"api", "uv run pytest", "api-pytest: api/.venv/bin/pytest api"},
		{"lib", "pytest", "lib-pytest: lib/.venv/bin/python -m pytest lib"},
		{".", "python manage.py test", "python-test: python3 manage.py test"},
		{"--script-shell=x", "npm test", ""},
		{"a\n    - id: x", "npm test", ""},
		{"site", "deno task test", ""},
	} {
		commands := []atlas.Command{
			{Purpose: atlas.ToTest, Argv: strings.Fields(c.command), Folder: c.folder},
			{Purpose: atlas.ToRun, Argv: []string{"make", "run"}, Folder: "."},
		}
		text := Suggest(commands, workspace, "/opt/new\nline/repoatlas").YAML()
		loaded, err := config.Load(plugintest.Folder(t, map[string]string{"c.yaml": text})+"/c.yaml", "")
		if err != nil {
			t.Fatalf("%v in:\n%s", err, text)
		}
		got := ""
		for _, recipe := range loaded.ControlledActions.Recipes {
			got += recipe.ID + ": " + strings.Join(append([]string{recipe.Command}, recipe.Args...), " ")
		}
		if got != c.want || loaded.ControlledActions.Enabled != (got != "") {
			t.Errorf("%s in %q: got %q, want %q", c.command, c.folder, got, c.want)
		}
	}
}
