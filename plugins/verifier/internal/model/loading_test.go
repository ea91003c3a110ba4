package model_test

import "testing"

// In Node.js each of these makes the expression 2.
func TestTopLevelCodeThatReachesTheFunctionIsKept(t *testing.T) {
	p := start(t)
	for top, expression := range map[string]string{
		`const T = [1]; T.map((v, i, all) => { all[i] = 2 })`:                       `T[0]`,
		`const T = {k: 1, get() { this.k = 2 }}; T.get()`:                           `T.k`,
		`const T = new Map(); T.set(1, [1]); T.get(1).push(1)`:                      `T.get(1).length`,
		`const T = new Uint8Array(1); new DataView(T.buffer).setUint8(0, 2)`:        `T[0]`,
		`let k = 1; const o = {get a() { k = 2 }}; const {a} = o`:                   `k`,
		`let k = 1; const o = {valueOf() { k = 2 }}; const n = +o`:                  `k`,
		`function g() {} function set(o) { o.k = 2 } set(g)`:                        `g.k`,
		`class A { static init() { this.k = 2 } } A.init()`:                         `A.k`,
		`class A { m() { return 1 } } const p = A.prototype; p.m = () => 2`:         `new A().m()`,
		`class A { static one() { return 1 } static two() { return A.one() + 1 } }`: `A.two()`,
		`const R = /a/g; R.test("ba")`:                                              `R.lastIndex`,
		`const M = Math; M.k = 2`:                                                   `Math.k`,
		`const p = String.prototype; p.k = 2`:                                       `"".k`,
		`function extend(c) { c.prototype.k = 2 } extend(String)`:                   `"".k`,
		`Object.getPrototypeOf([]).k = 2`:                                           `[].k`,
		`Array.prototype.toJSON = () => 2`:                                          `+JSON.stringify([])`,
		`const R = /a/g, T = {a: 1}; console.log(f(Object.keys(T)))`:                `"a".replace(R, T.a) * 2`,
		`class A { m() { return 2 } } console.log(new A() instanceof A, f)`:         `new A().m()`,
	} {
		before := files{"f.ts": top + "\nexport function f(x) { return " + expression + " }"}
		expect(t, top, p.compare(before, one("return 2"), "x=0"), "pass :")
	}
}

func TestAFileThatCannotLoadNeverPasses(t *testing.T) {
	p := start(t)
	for top, want := range map[string]string{`throw new Error("no")`: "unknown load-failed", `eval("k = 2")`: "unsupported eval"} {
		after := files{"f.ts": "let k = 1; " + top + "\nexport function f(x) { return k }"}
		expect(t, top, p.compare(one("return 1"), after, "x=0"), want)
	}
}
