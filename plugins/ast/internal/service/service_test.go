package service_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	"repoatlas/contracts/gen/astv1"
	"repoatlas/plugins/ast/internal/facts"
	"repoatlas/plugins/ast/internal/languages"
	"repoatlas/plugins/ast/internal/languages/golang"
	lt "repoatlas/plugins/ast/internal/languagetest"
	"repoatlas/plugins/ast/internal/syntax"
)

func TestPositionsCountAsEditorsDo(t *testing.T) {
	const text = "// é\r\n/* 😀 */ export function f(a) { return a }"
	d := lt.New(t, languages.All...).Update(lt.Files{"a.ts": text}).Parsed["a.ts"].Declarations[0]
	lt.Expect(t, []string{fmt.Sprint(d.Line, d.Column), text[d.Start:d.SignatureEnd], text[d.SignatureEnd:d.End]}, "2 26", "export function f(a) ", "{ return a }")
}

func TestLimitsKeepImportsFirst(t *testing.T) {
	files := lt.Files{"a.ts": "function f() {}\nfunction g() { f() }\nimport 'x'\nimport 'y'"}
	for cause, limits := range map[string]*astv1.Limits{"too-many-observations": {MaxObservationsPerFile: 3}, "too-many-tokens": {MaxTokensPerFile: 6}} {
		s := lt.New(t, languages.All...)
		s.Limits = limits
		s.Update(files)
		lt.Expect(t, slices.Concat([]string{s.Parsed["a.ts"].Cause}, s.Imports("a.ts"), s.Declarations("a.ts"), s.Calls("a.ts")),
			cause, "x -> external x", "y -> external y", "function f")
	}
}

func TestHostileFilesEndWithACause(t *testing.T) {
	nested := strings.Repeat("(", 10_000) + "1" + strings.Repeat(")", 10_000)
	s := lt.New(t, languages.All...).Update(lt.Files{
		"deep.ts": "import 'x'\nconst a = " + nested, "deep.py": "import x\na = " + nested, "deep.go": "package a\nvar a = " + nested,
		"open.js":  strings.Repeat("[", 10_000),
		"stall.js": strings.Repeat("/* ", 30_000),
		"line.js":  strings.Repeat("f('é');", 20_000),
		"empty.ts": "", "bytes.py": "import \xff\xfe\ndef \xc3(): pass",
	})
	s.ExpectSound()
	var got []string
	for _, name := range slices.Sorted(maps.Keys(s.Parsed)) {
		got = append(got, strings.TrimSpace(name+" "+s.Parsed[name].Cause))
	}
	lt.Expect(t, got, "bytes.py syntax-error", "deep.go too-deep", "deep.py too-deep", "deep.ts too-deep", "empty.ts", "line.js",
		"open.js syntax-error", "stall.js parser-stalled")
	lt.Expect(t, s.Imports("deep.ts"), "x -> external x")
}

func TestAbandonedNamesAreReported(t *testing.T) {
	files := lt.Files{
		"cycle/a.ts": "\nexport { f } from './b'", "cycle/b.ts": "export { f } from './a'", "cycle/user.ts": "\n\nimport { f } from './a'",
		"cycle/a.py": "from .b import f", "cycle/b.py": "from .a import f",
		"chain/500.ts": "export function f() {}",
		// These are sound, or fail for another reason.
		"star/a.ts": "export * from './b'\nexport function f() {}", "star/b.ts": "export * from './a'",
		"star/user.ts": "import { f, absent } from './b'\nf(); absent()", "own/__init__.py": "from . import compiled\ncompiled.f()",
	}
	for i := range 500 {
		files[fmt.Sprintf("chain/%d.ts", i)] = fmt.Sprintf("export { f } from './%d'", i+1)
	}
	var got []string
	for name, links := range lt.New(t, languages.All...).Update(files).Links {
		if links.FirstAbandonedLine > 0 && (!strings.HasPrefix(name, "chain/") || name == "chain/0.ts" || name == "chain/450.ts") {
			got = append(got, fmt.Sprint(name, ":", links.FirstAbandonedLine))
		}
	}
	slices.Sort(got)
	lt.Expect(t, got, "chain/0.ts:1", "cycle/a.py:1", "cycle/a.ts:2", "cycle/b.py:1", "cycle/b.ts:1", "cycle/user.ts:3")
}

func TestDenseStarsAreGivenUpAndAWideBarrelIsNot(t *testing.T) {
	const dense, wide = 170, 6000
	files, barrel, root, globs := lt.Files{"user.ts": "import { w5999 } from './barrel'\nw5999()"}, "", "", ""
	for i := range dense {
		root, globs = root+fmt.Sprintf("pub mod m%d;\n", i), globs+fmt.Sprintf("pub use crate::m%d::*;", i)
	}
	for i := range dense {
		files[fmt.Sprintf("src/m%d.rs", i)] = fmt.Sprintf("%s\npub mod k%d { pub fn g() {} } pub fn f%[2]d() { f%d() }", globs, i, (i+1)%dense)
	}
	for i := range wide {
		barrel += fmt.Sprintf("export * from './w/%d'\n", i)
		files[fmt.Sprintf("w/%d.ts", i)] = fmt.Sprintf("export function w%d() {}", i)
	}
	files["Cargo.toml"] = "[package]\nname = \"a\"\nedition = \"2021\""
	files["barrel.ts"], files["src/lib.rs"] = barrel, globs+"\nfn far() { k169::g() }\n"+root
	s := lt.New(t, languages.All...).Update(files)
	lt.Expect(t, s.Calls("user.ts"), "2 w/5999.ts#w5999")
	for name, want := range map[string]uint32{"user.ts": 0, "src/m0.rs": 2, "src/lib.rs": 2} {
		if got := s.Links[name].FirstAbandonedLine; got != want {
			t.Errorf("%s: gave up at line %d, want %d", name, got, want)
		}
	}
}

func TestAPanicFailsOneFile(t *testing.T) {
	faulty := *golang.Language
	faulty.Extract = func(root syntax.Node, b *facts.Builder) {
		golang.Language.Extract(root, b)
		if strings.Contains(string(root.Bytes()), "boom") {
			b.EnterFunction()
			panic("boom")
		}
	}
	files := lt.Files{"0.go": "package boom\nvar a = F"}
	for i := range 20 {
		files[fmt.Sprint("f", i, ".go")] = fmt.Sprint("package p\nfunc F() {} //", i)
	}
	s := lt.New(t, &faulty).Update(files)
	lt.Expect(t, []string{s.Parsed["0.go"].Cause}, "parser-panicked")
	for i := range 20 {
		lt.Expect(t, s.Declarations(fmt.Sprint("f", i, ".go")), "export function F")
	}
}

func TestOnlyChangedLinksAreSentAgain(t *testing.T) {
	files := lt.Files{"a.ts": "export function f() {}", "b.ts": "import { f } from './a'", "c.ts": "import './a'"}
	s := lt.New(t, languages.All...).Update(files)
	lt.Expect(t, s.Update(files).Sent)
	files["a.ts"] = "\nexport function f() { return 1 }"
	lt.Expect(t, s.Update(files).Sent)
	files["a.ts"] = "function first() {}\nexport function f() {}"
	lt.Expect(t, s.Update(files).Sent, "b.ts")
	delete(s.Links, "c.ts")
	lt.Expect(t, s.Update(files).Sent, "c.ts")
}

// versions holds what each file may be; "" is for absent.
var versions = map[string][]string{
	"tsconfig.json": {"", `{"extends": "./base.json"}`},
	"base.json":     {`{"compilerOptions": {"paths": {"@": ["a.ts"]}}}`, `{"compilerOptions": {"paths": {"@": ["b.ts"]}}}`},
	"a.ts":          {"", "export function f() {}", "\nexport function f() { g() }", "export class K { f() {} }\nexport function f(): K {}", "export * from './b'"},
	"b.ts":          {"export function f() {}\nexport function g() {}", "export { f as g } from './a'", "export * from './c'", "export const z = 1"},
	"c.ts":          {"export function f() {}", "export function g() {}", "export * from './a'"},
	"m.ts":          {"import { f, g } from '@'\nf().f(); g(); x.g()", "import * as b from './b'\nb.g(); b.f()"},
	"go.mod":        {"module m", "module n"},
	"p/a.go":        {"package p\ntype T struct{ U }\nfunc F() T", "package p\ntype T struct{}", "package q\nfunc F()", "package p\ntype U struct{}"},
	"p/b.go":        {"", "package p\nfunc (T) M() {}", "package p\nfunc F()", "package p\nfunc (U) M() {}", "package p"},
	"p/c.go":        {"package p\ntype U struct{}\nvar _ = F()", "package p\nfunc (T) M() {}", "package p"},
	"m.go":          {"package m\nimport \"m/p\"\nfunc f(t p.T) { p.F().M(); t.M() }"},
	"y/__init__.py": {"from .a import *", "def a(): pass", "x = 1"},
	"y/a.py":        {"def f(): pass", "def e(): pass\ndef f(): pass", "g = 1"},
	"m.py":          {"import y\ny.f(); y.a(); y.a.f()"},
}

func TestLinkingAgainEqualsLinkingAfresh(t *testing.T) {
	random, names, files := rand.New(rand.NewPCG(1, 1)), slices.Sorted(maps.Keys(versions)), lt.Files{}
	for _, name := range names {
		files[name] = versions[name][len(versions[name])-1]
	}
	s := lt.New(t, languages.All...)
	for step := range 400 {
		name := names[random.IntN(len(names))]
		if files[name] = versions[name][random.IntN(len(versions[name]))]; files[name] == "" {
			delete(files, name)
		}
		fresh := lt.New(t, languages.All...).Update(files)
		if !maps.EqualFunc(s.Update(files).Links, fresh.Links, func(a, b *astv1.FileLinks) bool { return proto.Equal(a, b) }) {
			t.Fatalf("step %d changed %s, giving %q\nagain:  %v\nafresh: %v", step, name, files, s.Links, fresh.Links)
		}
	}
}

func FuzzSources(f *testing.F) {
	for _, choices := range versions {
		f.Add(choices[len(choices)-1])
	}
	for _, seed := range []string{"import(", "export = ", "class { get", "x = import___\nlet a: typeof import('", "from . import (", "func (", "type T interface"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		lt.New(t, languages.All...).Update(lt.Files{"a.ts": text, "a.tsx": text, "a.js": text, "a.go": text, "a.py": text, "a.rs": text, "A.java": text}).ExpectSound()
	})
}
