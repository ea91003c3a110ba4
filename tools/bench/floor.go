//go:build linux && cgo

package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	sitter "github.com/smacker/go-tree-sitter"
	"github.com/smacker/go-tree-sitter/golang"
	"github.com/smacker/go-tree-sitter/java"
	"github.com/smacker/go-tree-sitter/javascript"
	"github.com/smacker/go-tree-sitter/python"
	"github.com/smacker/go-tree-sitter/rust"
	"github.com/smacker/go-tree-sitter/typescript/tsx"
	"github.com/smacker/go-tree-sitter/typescript/typescript"
	"golang.org/x/sys/unix"
)

type language struct {
	extensions string
	grammar    func() *sitter.Language
	// declaration is a line that declares something, with a %d in its name.
	declaration string
}

// The grammars must be those that the AST plugin uses for each extension.
var languages = []language{
	{".go", golang.GetLanguage, "func benchEdit%d() {}"},
	{".ts .mts .cts", typescript.GetLanguage, "export function benchEdit%d() {}"},
	{".tsx", tsx.GetLanguage, "export function benchEdit%d() {}"},
	{".js .jsx .mjs .cjs", javascript.GetLanguage, "function benchEdit%d() {}"},
	{".py .pyi", python.GetLanguage, "def bench_edit_%d(): pass"},
	{".rs", rust.GetLanguage, "fn bench_edit_%d() {}"},
	{".java", java.GetLanguage, "class BenchEdit%d {}"},
}

type source struct {
	path     string
	text     []byte
	language *language
}

func readSources(dir string, paths []string) ([]source, error) {
	byExtension := map[string]*language{}
	for i, l := range languages {
		for _, extension := range strings.Fields(l.extensions) {
			byExtension[extension] = &languages[i]
		}
	}
	sources := make([]source, len(paths))
	for i, path := range paths {
		text, err := os.ReadFile(filepath.Join(dir, path))
		if err != nil {
			return nil, err
		}
		sources[i] = source{path, text, byExtension[strings.ToLower(filepath.Ext(path))]}
		if sources[i].language == nil {
			return nil, fmt.Errorf("the floor has no grammar for %s; add it in tools/bench/floor.go", path)
		}
	}
	return sources, nil
}

// parseAll is the floor: one thread parses text that is already in memory, and frees each tree.
func parseAll(ctx context.Context, sources []source) (sample, error) {
	runtime.GC() // so that no collection of ours runs beside it
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	parsers := map[*language]*sitter.Parser{}
	for i := range languages {
		parser := sitter.NewParser()
		defer parser.Close()
		parser.SetLanguage(languages[i].grammar())
		parsers[&languages[i]] = parser
	}

	cpu, start := cpuOf(unix.RUSAGE_THREAD), time.Now()
	for _, s := range sources {
		// A context that can be cancelled would cost a goroutine for each file.
		tree, err := parsers[s.language].ParseCtx(context.Background(), nil, s.text)
		if err != nil {
			return sample{}, fmt.Errorf("parsing %s: %w", s.path, err)
		}
		tree.Close()
		if ctx.Err() != nil {
			return sample{}, ctx.Err()
		}
	}
	return sample{cpu: cpuOf(unix.RUSAGE_THREAD) - cpu, wall: time.Since(start)}, nil
}
