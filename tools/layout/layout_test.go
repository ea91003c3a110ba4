// Package layout holds the tests of the monorepo's own rules.
package layout

import (
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

const root = "../.."

// eachImport visits every import of the product's own source, tests aside.
func eachImport(t *testing.T, visit func(file, imported string)) {
	t.Helper()
	visited := 0
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if path != root && entry.IsDir() && (entry.Name()[0] == '.' || entry.Name() == "node_modules" || entry.Name() == "testdata") {
			return fs.SkipDir
		}
		if !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return nil
		}
		parsed, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		for _, spec := range parsed.Imports {
			imported, _ := strconv.Unquote(spec.Path.Value)
			visit(strings.TrimPrefix(filepath.ToSlash(path), root+"/"), imported)
			visited++
		}
		return nil
	})
	if err != nil || visited == 0 {
		t.Fatalf("%d imports read: %v", visited, err)
	}
}

func moduleOf(path string) string {
	parts := strings.Split(path, "/")
	if parts[0] == "plugins" {
		return parts[0] + "/" + parts[1]
	}
	return parts[0]
}

func TestImportsRunOneWay(t *testing.T) {
	eachImport(t, func(file, imported string) {
		path, ours := strings.CutPrefix(imported, "repoatlas/")
		if !ours {
			return
		}
		from := moduleOf(file)
		allowed := []string{from, "contracts", "shared"}
		if from == "contracts" {
			allowed = allowed[:1]
		}
		if !slices.Contains(allowed, moduleOf(path)) {
			t.Errorf("%s imports %s", file, imported)
		}
	})
}

func TestEachModuleKeepsToItsJob(t *testing.T) {
	eachImport(t, func(file, imported string) {
		module := moduleOf(file)
		switch {
		case module == "tools":
		case strings.Contains(imported, "modelcontextprotocol") && module != "supervisor":
			t.Errorf("%s knows MCP, which only the supervisor may", file)
		case imported == "C" && module != "plugins/ast":
			t.Errorf("%s uses cgo, which only the AST plugin may", file)
		case imported == "os/exec" && module == "supervisor":
			t.Errorf("%s can start a program; the supervisor starts only plugins, through launch", file)
		case imported == "net/http":
			t.Errorf("%s imports net/http, though the product opens no connection", file)
		}
	})
}
