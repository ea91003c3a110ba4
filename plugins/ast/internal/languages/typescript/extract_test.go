package typescript_test

import (
	"fmt"
	"testing"

	"repoatlas/contracts/gen/astv1"
	"repoatlas/plugins/ast/internal/languages/typescript"
	lt "repoatlas/plugins/ast/internal/languagetest"
)

func analyze(t *testing.T, files lt.Files) *lt.Session {
	t.Helper()
	return lt.Analyze(t, typescript.Language, files)
}

func TestImportForms(t *testing.T) {
	file := analyze(t, lt.Files{"m.ts": `/// <reference path="env.d.ts" />
import 'a'
import type { B } from 'b'
export * from 'c'
export type * from 'd'
import e = require('e')
type F = import('f').F
const g = await import(` + "`g`" + `)
function later() { require('h'); import(name) }
// import 'no'
const s = "import 'no'"
`}).Parsed["m.ts"]
	var got []string
	for _, i := range file.Imports {
		got = append(got, fmt.Sprint(i.Line, " ", i.Specifier, " ", i.Reexport, i.TypeOnly, i.Deferred))
	}
	lt.Expect(t, got, "1 env.d.ts false true false", "2 a false false false", "3 b false true false", "4 c true false false",
		"5 d true true false", "6 e false false false", "7 f false true false", "8 g false false true", "9 h false false true")
	lt.Expect(t, []string{fmt.Sprint(file.ComputedImportLines)}, "[9]")
}

func TestSyntaxThatTheGrammarsLack(t *testing.T) {
	for name, source := range map[string]string{
		"star.ts":       "export type * as n from 'a'",
		"typeof.ts":     "const m = await original<typeof import('a')>()",
		"generic.ts":    "let x: import('a').Box<string>[]",
		"options.ts":    "let x: import('a', { with: { mode: 'import' } }).Box<string>",
		"variance.ts":   "import 'a'\ninterface V<in A, out B, in out C> {}",
		"signatures.ts": "import 'a'\ninterface S {\n  (): void\n  // note\n  <T>(t: T): T\n  in2?: string\n  abstract: boolean\n}",
		"attributes.js": "export { default } from 'a' with { type: 'json' }",
		"using.ts":      "import 'a'\nfunction f(using: string) { g({ using }, using); using r = open(using as X); this.using = using\n}",
		"defer.ts":      "import defer * as n from 'a'",
		"text.tsx":      "import 'a'\nconst a = <a href=\"?a=1&b=2\">this & that</a>",
		"nul.js":        "import 'a'\nconst s = '\x00'",
		"flow.js":       "// @flow\nimport type { A } from 'a'\nexport function f(a: ?A, b: {| c: string |}): A {}",
	} {
		s := analyze(t, lt.Files{name: source})
		lt.Expect(t, s.Imports(name), "a -> external a")
		if cause := s.Parsed[name].Cause; cause != "" && name != "flow.js" {
			t.Errorf("%s: %s", name, cause)
		}
	}
}

func TestBrokenFilesKeepTheRest(t *testing.T) {
	for _, damage := range []string{"function ( {{{", "const x = [(", "class {{ @", "if (a) { call(", "<<<<<<< HEAD", "let s = 'open", "}}})"} {
		s := analyze(t, lt.Files{"m.ts": "import 'a'\nexport function before() {}\n" + damage + "\nimport { b } from 'b'\nexport function after() { before() }\nexport class C {}\n"})
		lt.Expect(t, s.Imports("m.ts"), "a -> external a", "b -> external b")
		declared := s.Declarations("m.ts")
		lt.Expect(t, append(declared[:1:1], declared[max(len(declared)-2, 0):]...), "export function before", "export function after", "export class C")
		if file := s.Parsed["m.ts"]; file.State != astv1.ParseState_PARSE_STATE_RECOVERED || file.FirstErrorLine == 0 {
			t.Errorf("%q: %v at line %d", damage, file.State, file.FirstErrorLine)
		}
	}
	s := analyze(t, lt.Files{"m.ts": "export function broken(a, {{{ require('a') \n"})
	lt.Expect(t, s.Declarations("m.ts"), "export function broken")
}

func TestCodeInATemplateOfABrokenFileIsText(t *testing.T) {
	s := analyze(t, lt.Files{"m.ts": "test(() => {\n  let a = = 1\n  run(`\nimport 'no'\nexport function no() {}\n`)\n})\n"})
	lt.Expect(t, append(s.Imports("m.ts"), s.Declarations("m.ts")...))
}

func TestDeclarations(t *testing.T) {
	s := analyze(t, lt.Files{"m.ts": `export function over(a: string): void
export function over(a: any) { const inner = () => {}, plain = 1 }
const listed = 1, { part } = make()
export { listed }
export default class Shop { private hide() {}; open = () => {}; count = 0 }
export interface Shape { area(): number }
type Alias = string
export enum Color { Red }
export namespace Tools { export function run() {} }
export const api = { get() {}, put: () => {}, size: 1 }
declare function ambient(): void
`})
	lt.Expect(t, s.Declarations("m.ts"), "export function over", "local function inner", "export constant listed", "constant part",
		"export class Shop", "method Shop.hide", "export method Shop.open", "export interface Shape", "export method Shape.area",
		"type Alias", "export enum Color", "export module Tools", "export function Tools.run",
		"export constant api", "export method api.get", "export method api.put", "function ambient")
}

func TestCallsFollowImports(t *testing.T) {
	s := analyze(t, lt.Files{
		"a.ts":     "export function f() {}\nexport default function d() {}\nexport const View = () => null",
		"other.ts": "export function f() {}",
		"index.ts": "export * from './loop'\nexport { f as renamed, default } from './a'\nexport * as space from './a'",
		"loop.ts":  "export * from './index'\nexport * from './a'",
		"clash.ts": "export * from './a'\nexport * from './other'",
		"m.tsx": `import main, { f, renamed, space, View } from './index'
import * as other from './other'; import * as clash from './clash'; import lib from 'lib'
f(); renamed(); space.f(); main()
other.f()
function shadowed(f) { f(); { renamed(); var renamed } }
async function late() { const { f } = await import('./other'); f() }
import('./a').then((m) => m.f())
const page = <View><div /></View>
lib.f(); clash.f(); unknown.f()
async function both() { const [a, { f }] = await Promise.all([import('./a'), import('./other')]); a.f(); f() }`,
	})
	lt.Expect(t, s.Calls("m.tsx"), "3 a.ts#f", "3 a.ts#f", "3 a.ts#f", "3 a.ts#d", "4 other.ts#f", "6 other.ts#f", "7 a.ts#f", "8 a.ts#View", "9 ?f", "9 ?f",
		"10 a.ts#f", "10 other.ts#f")
}

func TestCommonJS(t *testing.T) {
	s := analyze(t, lt.Files{
		"whole.js":  "module.exports = function main() {}\nmodule.exports.extra = () => {}",
		"object.js": "function a() {}\nmodule.exports = { a, b() {}, ...require('./parts') }",
		"parts.js":  "exports.c = void 0\nexports.c = function () {}",
		"proto.js":  "function T() {}\nT.prototype.run = function () {}\nmodule.exports = T",
		"m.js": `const main = require('./whole'), { a, b: bee } = require('./object'), T = require('./proto')
main(); main.extra(); a(); bee(); require('./object').c(); new T().run()`,
		"m.mjs": "import main from './whole.js'\nimport parts from './parts.js'\nmain(); parts.c()",
	})
	lt.Expect(t, s.Calls("m.js"), "2 whole.js#main", "2 whole.js#extra", "2 object.js#a", "2 object.js#b", "2 parts.js#c", "2 proto.js#T", "2 proto.js#T.run")
	lt.Expect(t, s.Calls("m.mjs"), "3 whole.js#main", "3 parts.js#c")
}

func TestMethodsOfEvidentReceivers(t *testing.T) {
	s := analyze(t, lt.Files{
		"a.ts": `export class Base { run() {} }
export class Job extends Base { stop() {} }
export declare function load(): Promise<Job[]>
export const Both = 1
export interface Both { run(): void }`,
		"m.ts": `import { Job, Both, load } from './a'
class Mine extends Job {
  constructor(private job: Job | undefined) { this.made = new Job() }
  stop() { this.stop(); super.stop(); this.job?.run(); this.made.stop() }
}
async function f(both: Both, any, text: string) {
  for (const job of await load()) job.stop()
  both.run(); any.run(); text.run()
}`,
	})
	lt.Expect(t, s.Calls("m.ts"), "3 a.ts#Job", "4 m.ts#Mine.stop", "4 a.ts#Job.stop", "4 a.ts#Base.run", "4 a.ts#Job.stop",
		"7 a.ts#load", "7 a.ts#Job.stop", "8 a.ts#Both.run", "8 ?run")
}

func TestCyclesEnd(t *testing.T) {
	s := analyze(t, lt.Files{
		"a.ts": "export { f } from './b'\nimport { B } from './b'\nexport class A extends B {}\nconst x = y.z, y = x.z\nx.f()",
		"b.ts": "export { f } from './a'\nimport { A, f } from './a'\nexport class B extends A {}\nf(); new B().f()",
		"c.ts": "function f() {}",
	})
	lt.Expect(t, s.Calls("b.ts"), "4 ?f", "4 b.ts#B", "4 ?f")
}
