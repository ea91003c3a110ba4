package golang_test

import (
	"testing"

	"repoatlas/contracts/gen/astv1"
	"repoatlas/plugins/ast/internal/languages/golang"
	lt "repoatlas/plugins/ast/internal/languagetest"
)

func TestImportsFollowModules(t *testing.T) {
	s := lt.Analyze(t, golang.Language, lt.Files{
		"go.work":  "go 1.22\nuse (\n\t./a\n\t./b\n)\n",
		"a/go.mod": "module x.test/a\nrequire (\n\tx.test/pinned v1.0.0\n\tgithub.com/p/q v1.0.0\n)\nreplace x.test/other => ../c\nfuture directive\n",
		"a/m.go": `package main
import (
	"log"
	"x.test/a/log"
	q "x.test/b/v2/p"
	_ "x.test/other"
	"x.test/a/nested/n"
	"x.test/pinned"
	"github.com/p/q/r"
	"x.test/a/gone"
)`,
		"a/log/l.go": "package log", "b/go.mod": "module x.test/b/v2", "b/p/p.go": "package p",
		"c/go.mod": "module x.test/c", "c/c.go": "package c",
		"a/nested/go.mod": "module x.test/unrelated", "a/nested/n/n.go": "package n",
		"pinned/go.mod": "module x.test/pinned", "pinned/p.go": "package pinned",
	})
	lt.Expect(t, s.Imports("a/m.go"), "log -> standard log", "x.test/a/log -> a/log", "x.test/b/v2/p -> b/p", "x.test/other -> c",
		"x.test/a/nested/n -> unresolved", "x.test/pinned -> external x.test/pinned", "github.com/p/q/r -> external github.com/p/q",
		"x.test/a/gone -> unresolved")
	lt.Expect(t, s.Problems)
}

func TestTwoModulesOfOneNameAreNotGuessedBetween(t *testing.T) {
	s := lt.Analyze(t, golang.Language, lt.Files{
		"a/go.mod": "module a", "a/a.go": "package a\nimport \"twin\"",
		"b/go.mod": "module twin", "b/b.go": "package twin", "c/go.mod": "module twin", "c/c.go": "package twin",
	})
	lt.Expect(t, []string{s.Links["a/a.go"].Imports[0].Reason}, "ambiguous: could be any of b, c")
}

func TestDeclarations(t *testing.T) {
	s := lt.Analyze(t, golang.Language, lt.Files{"m.go": `package main
type Box[T any] struct{ v T }
type reader interface{ Read() }
type ID = string
const A, b = 1, 2
var _ = 0
func (b *Box[T]) Get() T { type inner int; return b.v }
func main() {}
`})
	lt.Expect(t, s.Declarations("m.go"), "export struct Box", "interface reader", "export method reader.Read", "export type ID",
		"export constant A", "constant b", "export method Box.Get", "local type inner", "function main")
	if file := s.Parsed["m.go"]; file.MainLine != 8 || file.PackageName != "main" {
		t.Errorf("main is at line %d of package %q", file.MainLine, file.PackageName)
	}
}

func TestCallsAreBound(t *testing.T) {
	s := lt.Analyze(t, golang.Language, lt.Files{
		"go.mod":        "module m",
		"go-lib/a.go":   "package store\ntype Base struct{}\ntype DB struct{ Base; Rows []*Row }\ntype Row struct{}\nfunc Open() (*DB, error)\nfunc Map[T any](T)",
		"go-lib/b.go":   "package store\nfunc (Base) Close() {}\nfunc (r *Row) Scan() {}",
		"dot/dot.go":    "package dot\nfunc Dotted() {}",
		"sys_linux.go":  "package m\nfunc sys() {}",
		"sys_darwin.go": "package m\nfunc sys() {}",
		"m.go": `package m
import ("m/go-lib"; . "m/dot"; "os")
func f(row *store.Row, anything any) {
	db, _ := store.Open()
	db.Close()
	for _, r := range db.Rows { r.Scan() }
	row.Scan()
	Dotted()
	sys()
	os.Open()
	store.Map[int](1)
	switch v := anything.(type) { case store.Row: v.Scan() }
	Dotted := func() { Dotted() }
	Dotted()
	os.Stdin.Stat().Close()
}`,
	})
	lt.Expect(t, s.Calls("m.go"), "4 go-lib/a.go#Open", "5 go-lib/b.go#Base.Close", "6 go-lib/b.go#Row.Scan", "7 go-lib/b.go#Row.Scan",
		"8 dot/dot.go#Dotted", "9 sys_darwin.go#sys", "9 sys_linux.go#sys", "11 go-lib/a.go#Map", "12 go-lib/b.go#Row.Scan",
		"13 dot/dot.go#Dotted", "15 ?Close")
}

func TestFieldKeysAreNoUses(t *testing.T) {
	s := lt.Analyze(t, golang.Language, lt.Files{"m.go": `package m
const Key = 1
var a = struct{ Key int }{Key: 2}
var b = map[int]int{Key: 2}
`})
	lt.Expect(t, s.Uses("m.go", astv1.UseKind_USE_KIND_MENTION), "4 m.go#Key")
}

func TestBrokenFileKeepsTheRest(t *testing.T) {
	s := lt.Analyze(t, golang.Language, lt.Files{"m.go": "package m\nimport \"os\"\nfunc Broken( {{{\n\tif {\nfunc Sound() {}\ntype T struct{}\n"})
	lt.Expect(t, s.Imports("m.go"), "os -> standard os")
	lt.Expect(t, s.Declarations("m.go"), "export function Broken", "export function Sound", "export struct T")
}

func FuzzManifests(f *testing.F) {
	for _, seed := range []string{"module m\nreplace x => ../../..\n", "use (\n", "module \"m\nrequire (\nx\n)", "replace (\n=>\n)", "module /\nuse /"} {
		f.Add(seed, "m/a")
	}
	f.Fuzz(func(t *testing.T, manifest, specifier string) {
		lt.Analyze(t, golang.Language, lt.Files{"go.mod": manifest, "go.work": manifest, "a/a.go": "package a\nimport `" + specifier + "`"}).ExpectSound()
	})
}
