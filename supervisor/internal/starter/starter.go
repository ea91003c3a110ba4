// Package starter suggests a first configuration. It only prints: the operator decides what to keep.
package starter

import (
	"encoding/json"
	"fmt"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"repoatlas/supervisor/internal/atlas"
	"repoatlas/supervisor/internal/config"
)

const recipeTimeoutMs = 600_000

// A Suggestion is a configuration's recipes, and how a host starts the server.
type Suggestion struct {
	Recipes    []Recipe          `json:"recipes"`
	MCPServers map[string]Server `json:"mcpServers"`
}

// A Recipe has the keys of the configuration.
type Recipe struct {
	ID          string   `json:"id"`
	Command     string   `json:"command"`
	Args        []string `json:"args"`
	SandboxMode string   `json:"sandboxMode"`
	TimeoutMs   int      `json:"timeoutMs"`
}

// A Server is an entry in a host's list of MCP servers.
type Server struct {
	Command string   `json:"command"`
	Args    []string `json:"args"`
}

// Suggest makes a read-only recipe of each command that tests, checks or builds.
func Suggest(commands []atlas.Command, workspace, program string) Suggestion {
	s := Suggestion{Recipes: []Recipe{}, MCPServers: map[string]Server{"repoatlas": {program, []string{"serve", "-C", workspace}}}}
	for _, purpose := range []atlas.Purpose{atlas.ToTest, atlas.ToCheck, atlas.ToBuild} {
		for _, command := range commands {
			if command.Purpose != purpose || !plainFolder.MatchString(command.Folder) {
				continue
			}
			argv, id := sandboxed(command, workspace), recipeID(command)
			if argv != nil && !slices.ContainsFunc(s.Recipes, func(r Recipe) bool { return r.ID == id }) {
				s.Recipes = append(s.Recipes, Recipe{id, argv[0], argv[1:], config.ReadOnly, recipeTimeoutMs})
			}
		}
	}
	return s
}

var (
	// A folder's name is the only repository text in a recipe, so it must not be able to pose as an option.
	plainFolder = regexp.MustCompile(`^(\.|\w[\w./-]{0,200})$`)
	idWord      = regexp.MustCompile(`[a-z0-9]+`)

	// folderFlags tell a tool where to work, since a verification always starts at the root.
	folderFlags = map[string]string{"go": "-C", "npm": "--prefix", "pnpm": "--dir", "yarn": "--cwd", "mvn": "-f", "gradle": "-p"}
)

// withoutRunner drops "uv run" and its like, which would want the network.
func withoutRunner(argv []string) []string {
	if len(argv) > 2 && slices.Contains([]string{"uv", "poetry", "pdm", "pipenv"}, argv[0]) {
		return argv[2:]
	}
	return argv
}

func recipeID(command atlas.Command) string {
	argv := withoutRunner(command.Argv)
	name := command.Folder + " " + argv[0]
	if argv[0] != "pytest" {
		name += " " + string(command.Purpose)
	}
	return strings.Join(idWord.FindAllString(strings.ToLower(name), -1), "-")
}

// sandboxed adapts a command to a run from the root with no network, or returns nil if it cannot.
func sandboxed(command atlas.Command, workspace string) []string {
	argv := withoutRunner(command.Argv)
	tool, args, folder := argv[0], slices.Clone(argv[1:]), command.Folder
	switch tool {
	case "./mvnw", "mvn":
		tool, args = "mvn", append(args, "--offline")
	case "./gradlew", "gradle":
		args = append(args, "--offline", "--no-daemon")
	case "pytest", "python":
		program := pythonTool(workspace, folder, tool)
		tool, args = program[0], append(program[1:], args...)
	}
	switch {
	case folder == ".":
	case argv[0] == "pytest":
		args = append(args, folder)
	case tool == "cargo":
		args = append(args, "--manifest-path", path.Join(folder, "Cargo.toml"))
	case tool == "bun":
		args = slices.Insert(args, 1, "--cwd", folder)
	case folderFlags[tool] != "":
		args = slices.Insert(args, 0, folderFlags[tool], folder)
	default:
		return nil
	}
	return append([]string{tool}, args...)
}

// pythonTool prefers a virtual environment's own program. It looks at names, and opens no file.
func pythonTool(workspace, folder, tool string) []string {
	if root, err := os.OpenRoot(workspace); err == nil {
		defer root.Close()
		for _, environment := range []string{path.Join(folder, ".venv"), ".venv", path.Join(folder, "venv"), "venv"} {
			// An environment that inherits the system's packages has no script for them.
			for _, argv := range [][]string{{tool}, {"python", "-m", tool}} {
				argv[0] = path.Join(environment, "bin", argv[0])
				if _, err := root.Lstat(argv[0]); err == nil {
					return argv
				}
			}
		}
	}
	if tool == "python" {
		return []string{"python3"}
	}
	return []string{tool}
}

// YAML is a configuration that loads as it is, with the host's entry in a comment.
func (s Suggestion) YAML() string {
	var out strings.Builder
	out.WriteString("# RepoAtlas configuration. Save it as ~/.config/repoatlas/config.yaml, or name it with --config.\n" +
		"# Keep it outside the repository: a recipe is a command that you allow to run there.\n\n" +
		"budget: standard\n\ncontrolledActions:\n")
	if len(s.Recipes) == 0 {
		out.WriteString("  # No test or build command was found. A recipe looks like this:\n" +
			"  #   - {id: test, command: make, args: [test]}\n  enabled: false\n  recipes: []\n")
	} else {
		out.WriteString("  # Suggested from the repository's manifests, and not yet tried. Each run is sandboxed,\n" +
			"  # has no network, and needs your approval.\n  enabled: true\n  recipes:\n")
	}
	for _, r := range s.Recipes {
		fmt.Fprintf(&out, "    - id: %s\n      command: %s\n      args: %s\n      sandboxMode: %s\n      timeoutMs: %d\n",
			r.ID, r.Command, inJSON(r.Args), r.SandboxMode, r.TimeoutMs)
	}
	fmt.Fprintf(&out, "\n# The entry for an MCP host. To let an agent verify, commit and land, add \"--goal\", \"TEXT\" to args.\n#\n#   %s\n",
		inJSON(map[string]any{"mcpServers": s.MCPServers}))
	return out.String()
}

// inJSON is one line, and valid YAML too.
func inJSON(value any) string {
	encoded, _ := json.Marshal(value) // strings always encode
	return string(encoded)
}
