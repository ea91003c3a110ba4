package golang

import (
	"path"
	"strings"

	"golang.org/x/mod/modfile"

	"repoatlas/plugins/ast/internal/language"
)

// A goModule is one go.mod.
type goModule struct {
	path, folder string
	requires     map[string]bool
	// replaced maps a module path to its folder, or to "" if it was replaced by no listed folder.
	replaced map[string]string
}

// A goWork is one go.work.
type goWork struct {
	uses     map[string]bool // folders
	replaced map[string]string
}

// directives returns the tokens of each directive, with blocks spread out. It reads the syntax alone,
// so a directive from a later Go does no harm.
func directives(workspace *language.Workspace, file string) (all [][]string) {
	text, ok := workspace.Manifest(file)
	if !ok {
		return nil
	}
	parsed, err := modfile.ParseLax(file, text, nil)
	if err != nil {
		// A mistake on one line should not cost the module its name.
		if name := modfile.ModulePath(text); name != "" {
			all = [][]string{{"module", name}}
		}
		workspace.Problem(file, err.Error())
		return all
	}
	for _, statement := range parsed.Syntax.Stmt {
		switch statement := statement.(type) {
		case *modfile.Line:
			all = append(all, statement.Token)
		case *modfile.LineBlock:
			for _, line := range statement.Line {
				all = append(all, append([]string{statement.Token[0]}, line.Token...))
			}
		}
	}
	return all
}

func unquoted(token string) string { return strings.Trim(token, "\"`") }

func readModule(workspace *language.Workspace, file string) *goModule {
	m := &goModule{folder: language.Dir(file), requires: map[string]bool{}, replaced: map[string]string{}}
	for _, tokens := range directives(workspace, file) {
		if len(tokens) < 2 {
			continue
		}
		switch tokens[0] {
		case "module":
			m.path = unquoted(tokens[1])
		case "require":
			m.requires[unquoted(tokens[1])] = true
		case "replace":
			m.replaced[unquoted(tokens[1])] = replacement(m.folder, tokens)
		}
	}
	return m
}

func readWork(workspace *language.Workspace, file string) *goWork {
	folder, w := language.Dir(file), &goWork{uses: map[string]bool{}, replaced: map[string]string{}}
	for _, tokens := range directives(workspace, file) {
		if len(tokens) < 2 {
			continue
		}
		switch tokens[0] {
		case "use":
			w.uses[path.Join(folder, unquoted(tokens[1]))] = true
		case "replace":
			w.replaced[unquoted(tokens[1])] = replacement(folder, tokens)
		}
	}
	return w
}

func replacement(folder string, tokens []string) string {
	target := unquoted(tokens[len(tokens)-1])
	if !modfile.IsDirectoryPath(target) || path.IsAbs(target) {
		return ""
	}
	if target = path.Join(folder, target); language.Escapes(target) {
		return ""
	}
	return target
}
