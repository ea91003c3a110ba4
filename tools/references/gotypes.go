package main

import (
	"errors"
	"go/ast"
	"go/build"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
)

// A goChecker type-checks the repository's own packages, with their tests, for this platform.
// Nothing is downloaded: what comes from other modules has no type.
type goChecker struct {
	positions *token.FileSet
	// library holds each package's files by import path; a package of external tests has its own path.
	library  map[string][]*ast.File
	imported map[string]*types.Package
}

func goTruth(dir string, files []string, methods bool) (known truth) {
	c := &goChecker{positions: token.NewFileSet(), library: map[string][]*ast.File{}, imported: map[string]*types.Package{}}
	functions := map[token.Pos]*function{}
	for _, file := range files {
		parsed := c.parse(dir, file)
		if parsed == nil {
			continue
		}
		known.Files = append(known.Files, file)
		for _, declaration := range parsed.Decls {
			if d, ok := declaration.(*ast.FuncDecl); ok && d.Name.IsExported() && (d.Recv != nil) == methods && !isTest(file) {
				functions[d.Name.Pos()] = &function{place: c.placeOf(d.Name), Name: d.Name.Name}
				known.Functions = append(known.Functions, functions[d.Name.Pos()])
			}
		}
	}
	for importPath, files := range c.library {
		info := &types.Info{Uses: map[*ast.Ident]types.Object{}}
		c.check(importPath, files, info)
		for name, object := range info.Uses {
			if f := functions[object.Pos()]; f != nil {
				f.References = append(f.References, c.placeOf(name))
			}
		}
	}
	return known
}

func isTest(file string) bool { return strings.HasSuffix(file, "_test.go") }

func (c *goChecker) placeOf(name *ast.Ident) place {
	position := c.positions.PositionFor(name.Pos(), false)
	return place{position.Filename, position.Line}
}

// parse returns nil for a file that is not built.
func (c *goChecker) parse(dir, file string) *ast.File {
	folder := path.Dir(file)
	built, _ := build.Default.MatchFile(filepath.Join(dir, folder), path.Base(file))
	text, err := os.ReadFile(filepath.Join(dir, file))
	if !built || err != nil || strings.Contains(file, "testdata/") {
		return nil
	}
	parsed, err := parser.ParseFile(c.positions, file, text, parser.SkipObjectResolution)
	if err != nil {
		return nil
	}
	importPath := importPathOf(dir, folder)
	if isTest(file) && strings.HasSuffix(parsed.Name.Name, "_test") {
		importPath += " tests"
	}
	c.library[importPath] = append(c.library[importPath], parsed)
	return parsed
}

func importPathOf(dir, folder string) string {
	if text, err := os.ReadFile(filepath.Join(dir, folder, "go.mod")); err == nil {
		return modfile.ModulePath(text)
	}
	if folder == "." {
		return "."
	}
	return path.Join(importPathOf(dir, path.Dir(folder)), path.Base(folder))
}

func (c *goChecker) check(importPath string, files []*ast.File, info *types.Info) *types.Package {
	config := types.Config{Importer: c, Error: func(error) {}, IgnoreFuncBodies: info == nil}
	checked, _ := config.Check(importPath, c.positions, files, info)
	return checked
}

// Import implements types.Importer.
func (c *goChecker) Import(importPath string) (*types.Package, error) {
	if _, begun := c.imported[importPath]; !begun && c.library[importPath] != nil {
		c.imported[importPath] = nil
		files := slices.DeleteFunc(slices.Clone(c.library[importPath]), func(file *ast.File) bool { return isTest(c.placeOf(file.Name).Path) })
		c.imported[importPath] = c.check(importPath, files, nil)
	}
	if c.imported[importPath] == nil {
		return nil, errors.New("not in the repository")
	}
	return c.imported[importPath], nil
}
