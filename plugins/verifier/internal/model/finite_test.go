package model_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/dop251/goja"

	"repoatlas/contracts/capability"
	"repoatlas/contracts/gen/modelv1"
	"repoatlas/shared/plugintest"
)

func (p *plugin) compare(before, after files, domains ...string) *modelv1.VerifyResponse {
	p.Helper()
	return p.verify(&modelv1.VerifyRequest{Base: p.pin("f.ts#f", before), Candidate: p.pin("f.ts#f", after), Domains: domains})
}

func TestValuesAreComparedWithTheirTags(t *testing.T) {
	p := start(t)
	for _, c := range [][3]string{
		{`0`, `-0`, `returns 0 | returns -0`},
		{`NaN`, `null`, `returns NaN | returns null`},
		{`undefined`, `null`, `returns undefined | returns null`},
		{`1n`, `1`, `returns 1n | returns 1`},
		{`"1"`, `1`, `returns "1" | returns 1`},
		{`"\ud800"`, `"\ud801"`, `"\ud800" | returns "\ud801"`},
		{`[, 1]`, `[undefined, 1]`, `[<hole>, 1] | returns [undefined, 1]`},
		{`{a: undefined}`, `{}`, `{"a": undefined} | returns {}`},
		{`{a: 1, b: 2}`, `{b: 2, a: 1}`, `returns {"b": 2, "a": 1}`},
		{`{a: [0]}`, `{a: [-0]}`, `{"a": [-0]}`},
		{`Object.create(null)`, `{}`, `<no prototype> {}`},
		{`Object.defineProperty({}, "a", {value: 1})`, `{a: 1}`, `{<hidden> "a": 1}`},
		{`new Map([[1, 0]])`, `new Map([[1, -0]])`, `new Map([[1, -0]])`},
		{`new Set([1])`, `new Set([2])`, `new Set([2])`},
		{`Uint8Array.of(1)`, `Int8Array.of(1)`, `Uint8Array.of(1) | returns Int8Array.of(1)`},
		{`/a/g`, `/a/i`, `RegExp("a", "i")`},
		{`Object.assign([], {n: 1})`, `[]`, `[] with {"n": 1}`},
		{`"a".repeat(999) + "b"`, `"a".repeat(999) + "c"`, `aac"… (bytes`},
		{`(() => { throw new RangeError("a") })()`, `(() => { throw new TypeError("a") })()`, `throws TypeError("TypeError", "a")`},
		{`(() => { throw 1 })()`, `1`, `throws 1 | returns 1`},
	} {
		expect(t, c[0], p.compare(one("return "+c[0]), one("return "+c[1]), "x=0"), "fail results-differ", c[2])
	}
}

func TestRightRewritesPass(t *testing.T) {
	p := start(t)
	for _, c := range [][3]string{
		{`return x * 2`, `return x + x`, `x=-3..3,-0,NaN,0.1`},
		{`return 2 ** x`, `return Math.pow(2, x)`, `x=-1074..-1070,-5..5,1023`},
		{`return x ** 2n`, `return x * x`, `x=-3n..3n`},
		{`return Math.sqrt(x * x)`, `return Math.abs(x)`, `x=-9..9`},
		{`if (x < 0) throw new RangeError("no"); return x`, `if (x >= 0) return x; throw RangeError("no")`, `x=-2..2`},
		{`try { if (x) throw 1; return 0 } catch (e) { return e }`, `return x`, `x=0,1`},
		{`try { return JSON.parse(x) } catch { return null }`, `return x === "1" ? 1 : null`, `x="1","{"`},
		{`try { return decodeURIComponent(x) } catch { return x }`, `return x`, `x="a","%"`},
		{`return [...x].sort((a, b) => -(a - b))`, `return x.toSorted((a, b) => b - a)`, `x=[0|-0|1|undefined;0..4]`},
		{`return [2, 1, NaN, 0].sort((a, b) => a - b)`, `return [0, 1, 2, NaN]`, `x=0`},
		{`try { x.sort(() => { throw 1 }) } catch (e) { return e }`, `return 1`, `x=[0;2]`},
		{`const e = new Error("a"); Error.captureStackTrace(e); return e`, `return Error("a")`, `x=0`},
		{`return globalThis.Math.abs(x) + +(f instanceof Function)`, `return x + 1`, `x=0..2`},
		{`return x instanceof Date`, `return false`, `x=1,{}`},
		{`const o: any = {}; o.o = o; return o`, `const p: any = {o: 1}; return p.o = p`, `x=0`},
		{`return x > 9 ? process.pid : x`, `return x`, `x=0..9`},
		{`return [...x].reverse().join("")`, `return x.split("").reverse().join("")`, `x=string["ab";0..3]`},
	} {
		expect(t, c[0], p.compare(one(c[0]), one(c[1]), c[2]), "pass :")
	}
}

func TestOutputMemoryIsCompared(t *testing.T) {
	p := start(t)
	request := &modelv1.VerifyRequest{
		Base: p.pin("f.ts#f", one(`return [...x].sort()[0]`)), Candidate: p.pin("f.ts#f", one(`return x.sort()[0]`)),
		Domains: []string{"x=Uint8Array[0..1;2]"},
	}
	expect(t, "without outputs", p.verify(request), "pass")
	request.Outputs = []uint32{0}
	expect(t, "with outputs", p.verify(request), "x=Uint8Array.of(1, 0) | returns 0 and leaves Uint8Array.of(1, 0) | returns 0 and leaves Uint8Array.of(0, 1)")
}

// Each body stands on both sides, so that a model that noticed nothing would pass.
func TestNothingPassesVacuously(t *testing.T) {
	p := start(t)
	for body, want := range map[string]string{
		`return process.env.A`:                                      "unsupported unknown-global: the base reads process",
		`try { return process.pid } catch { return 0 }`:             "unsupported unknown-global",
		`try { process.pid } finally { return 0 }`:                  "unsupported unknown-global",
		`return typeof window`:                                      "reads window",
		`return "process" in globalThis`:                            "reads process",
		`return Function("return this")().process`:                  "unsupported eval",
		`return (() => {}).constructor("return 2 ** 0.5")()`:        "unsupported eval",
		`return Object.hasOwn(globalThis, "process")`:               "reads process",
		`return Object.keys(globalThis).length`:                     "lists the globals",
		`return /(.)/.test(x) && RegExp.$1`:                         "reads RegExp.$1",
		`return String(f)`:                                          "reads a function's text",
		`return require("node:fs")`:                                 `unsupported bare-import: the base uses the import "node:fs"`,
		`return import.meta.url`:                                    "import.meta",
		`(async () => process.pid)().catch(() => {}); return 0`:     "unsupported unknown-global",
		`return Date.now() > 0`:                                     "unsupported clock",
		`return new Date(0).getHours() > 99`:                        "unsupported clock",
		`return globalThis["Da" + "te".slice(0)]().length`:          "unsupported clock",
		`return performance.now()`:                                  "unsupported clock",
		`return Math.random() < 2`:                                  "unsupported randomness",
		`return Math.tan(x)`:                                        "unsupported inexact-math",
		`return Math[["t", "an"].join("")](x)`:                      "unsupported inexact-math",
		`return 2 ** (x / 2)`:                                       "unsupported inexact-math",
		`return Math.pow(10, 23 + x)`:                               "unsupported inexact-math",
		`return x.toLocaleString()`:                                 "unsupported locale",
		`return "a".localeCompare("b")`:                             "unsupported locale",
		`return btoa("€")`:                                          "unknown engine-error",
		`return new TextEncoder().encoding`:                         "unsupported",
		`return (x / 3).toString(36)`:                               "unsupported inexact-math",
		`return eval("x")`:                                          "unsupported eval",
		`return () => x`:                                            "unsupported incomparable",
		`return Promise.resolve(x)`:                                 "unsupported incomparable",
		`return [x].values()`:                                       "unsupported incomparable",
		`return new (class { #a = x })()`:                           "unsupported incomparable",
		`return new Proxy({}, {})`:                                  "unsupported incomparable",
		`return {[Symbol.iterator]: x}`:                             "unsupported incomparable",
		`return new Array(2 ** 31)`:                                 "unsupported incomparable",
		`return {get a() { throw 1 }}`:                              "unsupported incomparable",
		`return "[REDACTED_SECRET]"`:                                "unsupported redacted",
		`throw new Error("no")`:                                     "unknown always-throws",
		`return x ? x : x.a.b`:                                      "unknown engine-error: the base makes the engine raise TypeError",
		`try { return [x].noSuchMethod() } catch { return 0 }`:      "unknown engine-error: the base catches",
		`try { JSON.parse("{") } catch (e) { return e.message }`:    "unknown engine-error",
		`try { return f(x) } catch { return 0 }`:                    "unknown stack-exhausted",
		`return (f as any).calls = ((f as any).calls ?? 0) + 1`:     "unknown hidden-state",
		`(Array.prototype as any).seen ??= x; return [].seen === x`: "unknown hidden-state",
	} {
		expect(t, body, p.compare(one(body), one(body), "x=0..2"), want)
	}
}

func TestADoubtDoesNotHideACounterexample(t *testing.T) {
	expect(t, "null first", start(t).compare(one(`return x.length`), one(`return x.length + 1`), `x=null,"a"`), `fail`, `x="a"`)
}

func TestRunawayCodeIsStopped(t *testing.T) {
	for body, want := range map[string]string{
		`while (x === 2) {} return x`:                                     "unknown timed-out",
		`return /^(a+)+(?=b)$/.test("a".repeat(60))`:                      "unknown timed-out",
		`const all = []; for (;;) all.push(new ArrayBuffer(1 << 24)) `:    "unknown memory-exhausted: the candidate uses more than 512 MiB",
		`try { return "a".repeat(2 ** 29 + 2 ** 28) } catch { return 0 }`: "",
	} {
		p := start(t)
		request := &modelv1.VerifyRequest{Base: p.pin("f.ts#f", one("return x")), Candidate: p.pin("f.ts#f", one(body)), Domains: []string{"x=2"}}
		if want == "" {
			request.Base = request.GetCandidate()
			if reply := p.verify(request); reply.GetResult() == "pass" {
				t.Errorf("%s passed", body)
			}
			continue
		}
		if strings.Contains(want, "timed-out") {
			request.TimeoutMs = 300
		}
		expect(t, body, p.verify(request), want)
		p.process.Stop()
	}
}

// BenchmarkAgainstBareGoja reports the whole command's wall time over that of a loop that only makes a
// realm for each input and side, and calls the function. Use -benchtime 1x on an idle machine.
func BenchmarkAgainstBareGoja(b *testing.B) {
	sides := []string{
		"function f(x, hi) { if (x < 0) return 0; return x > hi ? hi : x }",
		"function f(x, hi) { return Math.max(0, Math.min(x, hi)) }",
	}
	plugintest.Build(b, capability.Verifier, capability.Reader, capability.GitLifecycle)
	bin := plugintest.BuildBinary(b, "repoatlas", "supervisor/cmd/repoatlas")
	root := plugintest.Repository(b, files{"f.ts": "export " + sides[0]})
	plugintest.Write(b, root, files{"f.ts": "export " + sides[1]})
	var bare, whole time.Duration
	for b.Loop() {
		began := time.Now()
		for _, side := range sides {
			program := goja.MustCompile("", "("+side+")", true)
			for input := range 1 << 16 {
				vm := goja.New()
				value, _ := vm.RunProgram(program)
				call, _ := goja.AssertFunction(value)
				if _, err := call(goja.Undefined(), vm.ToValue(input>>8-128), vm.ToValue(input&255)); err != nil {
					b.Fatal(err)
				}
			}
		}
		bare += time.Since(began)

		prove := exec.CommandContext(b.Context(), filepath.Join(bin, "repoatlas"), "prove", "f.ts#f", "-d", "x=-128..127", "-d", "hi=0..255")
		prove.Dir, prove.Env = root, append(os.Environ(), "XDG_STATE_HOME="+b.TempDir())
		began = time.Now()
		if output, err := prove.CombinedOutput(); err != nil {
			b.Fatalf("%v: %s", err, output)
		}
		whole += time.Since(began)
	}
	b.ReportMetric(whole.Seconds()/bare.Seconds(), "x-bare")
	b.ReportMetric(whole.Seconds()/float64(b.N), "prove-s")
	b.ReportMetric(bare.Seconds()/float64(b.N), "bare-s")
}
