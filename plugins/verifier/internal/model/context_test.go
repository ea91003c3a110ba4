package model_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"repoatlas/contracts/gen/modelv1"
	"repoatlas/shared/refusal"
)

// In each tree the function returns x + 7 when its files are loaded whole.
var ordinaryCode = []struct {
	name, target, needs string
	tree                files
}{
	{"not exported", "a.ts#f", "a.ts", files{"a.ts": "function f(x: number) { return x + 7 }\nexport const other = 1"}},
	{"plain script", "a.js#f", "a.js", files{"a.js": "#!/usr/bin/env node\nfunction f(x) { return x + 7 }\nconsole.log(f(+process.argv[2]))"}},
	{"arrow", "a.tsx#f", "a.tsx", files{"a.tsx": "const n = 7, view = <p/>\nexport const f = <T,>(x: number): number => x + n"}},
	{"anonymous default", "a.mjs#default", "a.mjs", files{"a.mjs": "export default (x) => x + 7"}},
	{"named default", "a.ts#f", "a.ts", files{"a.ts": "export default function f(x) { return x + 7 }"}},
	{"renamed export", "a.ts#f", "a.ts", files{"a.ts": "const g = (x) => x + 7\nconst f = () => 0\nexport { g as f, f as h }"}},
	{"static method", "a.ts#M.f", "a.ts", files{"a.ts": "export class M { static n = 7; static f(x) { return x + this.n } }"}},
	{"object method", "a.ts#m.f", "a.ts", files{"a.ts": "export const m = { n: 7, f(x) { return x + this.n } }"}},
	{"wrapped", "a.ts#f", "a.ts", files{"a.ts": "const plus = (n) => (x) => x + n\nexport const f = plus(7)"}},
	{"exports.f", "a.cjs#f", "a.cjs", files{"a.cjs": `'use strict'
const fs = require('fs'), n = 7
exports.home = process.env.HOME
exports.f = function (x) { return x + exports.seven() }
exports.seven = () => n
if (require.main === module) console.log(exports.f(1), fs)`}},
	{"module.exports = function", "a.js#f", "a.js", files{"a.js": "module.exports = function f(x) { return x + 7 }"}},
	{"CommonJS local", "a.js#f", "a.js", files{"a.js": "const f = (x) => x + 7\nmodule.exports = require('http').createServer(f)"}},
	{"CommonJS helper", "a.js#f", "a.js lib/b.js", files{
		"a.js":      "const { seven } = require('./lib/b')\nconst b = require('./lib/b')\nfunction f(x) { return x + seven() + b.zero }\nmodule.exports = { f }\nconsole.log(f(1))",
		"lib/b.js":  "const { readFileSync } = require('fs')\nconst config = readFileSync('x')\nmodule.exports = { config, zero: 0, seven() { return 7 }, db: require('./db') }",
		"lib/db.js": "module.exports = connect()",
	}},
	{"CommonJS from a module", "a.ts#f", "a.ts b.cjs c.js", files{
		"a.ts": "import b from './b.cjs'\nimport { four } from './c'\nexport const f = (x) => x + b() + four", "b.cjs": "module.exports = () => 3", "c.js": "exports.four = 4; exports.pid = process.pid",
	}},
	{"module from CommonJS", "a.cjs#f", "a.cjs b.mjs", files{"a.cjs": "const b = require('./b.mjs')\nexports.f = (x) => x + b.n[0]", "b.mjs": "export const n = [7]"}},
	{"UMD", "a.js#f", "a.js b.js", files{
		"a.js": "const b = require('./b')\nexports.f = (x) => x + b.n", "b.js": "(function (m) { m.exports = { n: 7 } })(module)",
	}},
	{"outside world", "src/a.ts#f", "src/a.ts src/b.ts", files{
		"src/a.ts": `import fs from 'node:fs'
import './style.css'
import type { T } from './types'
import { seven, log } from './b.js'
import { broken } from './broken'
const started = Date.now(), config = await fs.promises.readFile(import.meta.dirname)
const TABLE = [0, 7]
export function f(x: T) { return x + seven * TABLE[0] + TABLE[1] }
log(f(1), started, config, broken)
class Server extends fs.Stream {}
new Server().on('x', f)`,
		"src/b.ts": "export const seven = 7\nexport const log = console.log.bind(console)\nprocess.on('exit', log)", "src/types.ts": "export type T = number", "src/broken.ts": "{{{",
	}},
	{"barrels", "a.ts#f", "a.ts lib/index.ts lib/math/index.ts lib/math/seven.ts", files{
		"a.ts": "import * as lib from './lib'\nexport const f = (x) => x + lib.seven()", "lib/index.ts": "export * from './io'\nexport * from './math'",
		"lib/io.ts": "import 'fs'\nexport const out = process.stdout", "lib/math/index.ts": "import { s } from './seven'\nexport { s as seven }", "lib/math/seven.ts": "export const s = () => 7",
	}},
	{"re-exported", "a.ts#f", "a.ts b.ts", files{"a.ts": "export { g as f } from './b'", "b.ts": "export function g(x) { return x + 7 }"}},
	{"enum and JSON", "a.ts#f", "a.ts e.ts n.json", files{
		"a.ts": "import { E } from './e'\nimport n from './n.json'\nexport const f = (x) => x + E.Three + n.four", "e.ts": "export enum E { Three = 3 }", "n.json": `{"four": 4}`,
	}},
	{"cycle and shadowing", "a.ts#f", "a.ts b.ts", files{
		"a.ts": "import { g } from './b'\nexport const n = 7\nexport function f(x) { return g(x) }", "b.ts": "import { n } from './a'\nconst x = 0\nexport const g = (y) => y + n + x",
	}},
	{"filled table", "a.ts#f", "a.ts", files{"a.ts": "const t: number[] = []\nfor (let i = 0; i < 8; i++) t.push(i)\nconsole.log('ready')\nexport const f = (x) => x + (t[7] ?? 0)"}},
	{"setter", "a.ts#f", "a.ts", files{"a.ts": "let n = 0\nfunction set(m) { n = m }\nconst init = () => set(7)\n;(() => init())()\nexport const f = (x) => x + n"}},
	{"alias", "a.ts#f", "a.ts", files{"a.ts": "const o = { in: { n: 0 } }\nconst { in: alias } = o\nalias.n = 7\nexport const f = (x) => x + o.in.n"}},
	{"property of a function", "a.ts#f", "a.ts", files{"a.ts": "export function f(x) { return x + (f.n ?? 0) }\nObject.assign(f, { n: 7 })"}},
	{"filled by another file", "a.ts#f", "a.ts fill.ts t.ts", files{
		"a.ts": "import { t } from './t'\nimport './fill'\nexport const f = (x) => x + (t.get('n') ?? 0)", "t.ts": "export const t = new Map()", "fill.ts": "import { t } from './t'\nt.set('n', 7)",
	}},
	{"filled by another CommonJS file", "a.js#f", "a.js fill.js t.js", files{
		"a.js": "const t = require('./t')\nrequire('./fill')\nexports.f = (x) => x + (t.n ?? 0)", "t.js": "module.exports = { m: 1 }", "fill.js": "require('./t').n = 7",
	}},
	{"patched built-in", "a.ts#f", "a.ts patch.ts", files{"a.ts": "import './patch'\nexport const f = (x) => x + Math.abs(0)", "patch.ts": "Math.abs = () => 7\nError.stackTraceLimit = +process.env.N"}},
}

func TestOrdinaryCodeIsSupported(t *testing.T) {
	p := start(t)
	reference := p.pin("f.ts#f", one("return x + 7"))
	for _, c := range ordinaryCode {
		t.Run(c.name, func(t *testing.T) {
			p.TB = t
			side := p.pin(c.target, c.tree)
			if got := strings.Join(pathsOf(side.GetContext()), " "); got != c.needs {
				t.Errorf("it needs %s, want %s", got, c.needs)
			}
			expect(t, "model", p.verify(&modelv1.VerifyRequest{Base: reference, Candidate: side, Domains: []string{"x=0..3"}}), "pass :")
			expect(t, "audit", p.audit(side, c.tree), "pass :")
		})
	}
}

func TestWhatTheOutsideWorldDecidesIsUnsupported(t *testing.T) {
	p := start(t)
	for text, want := range map[string]string{
		"import { N } from 'pkg'\nexport const f = (x) => N ? 1 : 0":                           `the import "pkg"`,
		"import { N } from './gone'\nexport const f = (x) => typeof N":                         `the import "./gone"`,
		"const on = process.env.ON, both = on && 1\nexport const f = (x) => both":              "reads process (through both)",
		"let n = 0\nif (process.env.N) n = 1\nexport const f = (x) => n":                       "reads process, which is outside the model as its file loads",
		"import fill from 'pkg'\nconst t = [0]\nconst done = fill(t)\nexport const f = x => t": `the import "pkg"`,
		"const seed = Math.random()\nexport const f = (x) => seed < 2":                         "randomness",
		"const { Map } = require('pkg')\nexport const f = (x) => new Map().size":               `the import "pkg"`,
	} {
		expect(t, text, p.compare(files{"f.ts": text}, files{"f.ts": text}, "x=0"), "unsupported", want)
	}
}

func TestAContextGivesSpansAndParameters(t *testing.T) {
	context, err := start(t).derive("a.ts#f", files{
		"a.ts": "import { g } from './b'\n\n/** Doc. */\nexport function f(\n  x: number, { y }: any, z = 1, ...more: any[]\n) {\n  return g(x)\n}\n",
		"b.ts": "const x = [\n  1,\n]\nexport const g = (n) =>\n  n + x[0]\n",
	})
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, d := range context.GetDeclarations() {
		got = append(got, fmt.Sprintf("%s %s:%d-%d", d.GetName(), d.GetPath(), d.GetFirstLine(), d.GetLastLine()))
	}
	for _, parameter := range context.GetParameters() {
		got = append(got, fmt.Sprint(parameter.GetName(), "/", parameter.GetOptional()))
	}
	if want := []string{"f a.ts:4-8", "x b.ts:1-3", "g b.ts:4-5", "x/false", "/false", "z/true", "...more/true"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestWhatIsNotAFunctionIsBadInput(t *testing.T) {
	p := start(t)
	tree := files{"a.ts": "export const n = 1\nexport class C {}\nfunction outer() { function inner() {} }", "b.ts": "let x = ;", "c.js": "exports.a = 1", "d.py": ""}
	for target, code := range map[string]string{
		"a.ts#nope": "function-missing", "a.ts#n": "function-missing", "a.ts#C": "function-missing", "a.ts#C.m": "function-missing",
		"a.ts#inner": "function-missing", "a.ts#parseInt": "function-missing", "a.ts#default": "function-missing", "a.ts#n;x()": "function-missing",
		"c.js#b": "function-missing", "b.ts#f": "source-invalid", "d.py#f": "language-unsupported",
	} {
		if _, err := p.derive(target, tree); err == nil || refusal.From(err).Code != code || refusal.From(err).Exit != refusal.ExitBadInput {
			t.Errorf("%s: got %v, want %s", target, err, code)
		}
	}
}

func TestTheAuditFindsAForgedContext(t *testing.T) {
	p := start(t)
	tree := files{"a.ts": "import { g } from './b'\nimport './c'\nexport const f = (x) => g(x)\n", "b.ts": "export const g = (x) => x", "c.ts": "export const h = () => 1"}
	other := p.pin("c.ts#h", tree).GetContext()
	for want, forge := range map[string]func(*modelv1.Context){
		"missing parent": func(c *modelv1.Context) { c.Files, c.Declarations = c.GetFiles()[:1], c.GetDeclarations()[:1] },
		"surplus parent": func(c *modelv1.Context) { c.Files = append(c.Files, other.GetFiles()...) },
		"has the hash":   func(c *modelv1.Context) { c.Files[1].Sha256 = other.GetFiles()[0].GetSha256() },
		"does not name":  func(c *modelv1.Context) { c.Declarations[0].FirstLine, c.Declarations[0].LastLine = 4, 4 },
	} {
		side := p.pin("a.ts#f", tree)
		forge(side.GetContext())
		expect(t, want, p.audit(side, tree), "fail context-differs", want)
	}
}
