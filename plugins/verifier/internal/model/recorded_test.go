package model_test

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"repoatlas/contracts/gen/modelv1"
)

// record runs the driver under the real Node.js. tamper may change what it wrote.
func (p *plugin) record(side *modelv1.Side, tamper func(map[string][]byte), inputs ...string) *modelv1.Recording {
	p.Helper()
	if _, err := exec.LookPath("node"); err != nil {
		p.Skip("recording needs Node.js")
	}
	staged, err := p.Stage(p.Context(), &modelv1.StageRequest{Subject: side.GetSubject(), Inputs: inputs, Outputs: []uint32{0}})
	p.must(err)
	scratch := p.TempDir()
	for name, content := range staged.GetFiles() {
		p.must(os.WriteFile(filepath.Join(scratch, name), content, 0o600))
	}
	if output, err := exec.Command("node", filepath.Join(scratch, staged.GetDriver())).CombinedOutput(); err != nil {
		p.Fatalf("%v: %s", err, output)
	}
	written := map[string][]byte{}
	for _, name := range staged.GetResults() {
		written[name], _ = os.ReadFile(filepath.Join(scratch, name))
	}
	if tamper != nil {
		tamper(written)
	}
	collected, err := p.Collect(p.Context(), &modelv1.CollectRequest{Path: "f.ts", Inputs: inputs, Files: written})
	p.must(err)
	return collected.GetRecording()
}

func (p *plugin) check(side *modelv1.Side, recording *modelv1.Recording, domain string) (binding, conformance *modelv1.VerifyResponse) {
	p.Helper()
	verify := func(verifier string) *modelv1.VerifyResponse {
		return p.verify(&modelv1.VerifyRequest{
			Verifier: verifier, Base: side, Candidate: side, Domains: []string{domain}, Outputs: []uint32{0}, Recordings: []*modelv1.Recording{recording},
		})
	}
	return verify("vm-recorded-source-v1"), verify("vm-recorded-function-v1")
}

func TestTheDriverAndTheModelSpellValuesAlike(t *testing.T) {
	p := start(t)
	side := p.pin("f.ts#f", one(`
		class Own extends Error { code = 1 }
		if (x === 0) throw new Own("é", { cause: -0 })
		const loop: any = [, NaN]; loop.push({ loop }); loop.extra = 2n ** 64n
		return [x, loop, 1e21, 1e-7, 0.1 + 0.2, "\ud800\n\t\"\\]~\x7f", undefined, null, true, new Map([[1, new Set([2])]]), /a"/g,
			Float64Array.of(-0), Object.create(null), { b: 1, 2: 2, é: 3 }, Object.defineProperty({}, "h", { value: 1 }), "ab".match(/b/)]`))
	domain := `0,1n,"a😀",[1,{a:-0}],Uint8Array[255]`
	binding, conformance := p.check(side, p.record(side, nil, "0", "1n", `"a😀"`, "[1, {a: -0}]", "Uint8Array[255]"), "x="+domain)
	expect(t, "binding", binding, "pass :")
	if expect(t, "conformance", conformance, "pass :"); conformance.GetChecked() != 5 {
		t.Errorf("%d inputs were checked, want 5", conformance.GetChecked())
	}
}

func TestOnlyAWholeRecordingOfThisSourceCounts(t *testing.T) {
	p := start(t)
	side := p.pin("f.ts#f", one("return x"))
	replace := func(file, old, with string) func(map[string][]byte) {
		return func(written map[string][]byte) {
			written[file] = bytes.Replace(written[file], []byte(old), []byte(with), 1)
		}
	}
	for name, c := range map[string]struct {
		recording            *modelv1.Recording
		binding, conformance string
	}{
		"other source":       {p.record(p.pin("f.ts#f", one("return +x")), nil, "0..1"), "fail source-differs", "unknown source-differs"},
		"other function":     {p.record(side, replace("end.json", `"body":"`, `"body":"0`), "0..1"), "the function of recording 1", "unknown source-differs"},
		"no end marker":      {p.record(side, replace("end.json", "{", ""), "0..1"), "unknown recording-incomplete", "unknown recording-incomplete"},
		"a record is lost":   {p.record(side, replace("records.jsonl", `"number":1`, `"number":2`), "0..1"), "unknown recording-incomplete", "unknown"},
		"another result":     {p.record(side, replace("records.jsonl", `"value":"1"`, `"value":"2"`), "0..1"), "pass :", "x=1 | returns 1 and leaves 1 | returns 2"},
		"outside the domain": {p.record(side, nil, "256"), "pass :", "unknown nothing-in-domain"},
	} {
		binding, conformance := p.check(side, c.recording, "x=0..255")
		expect(t, name, binding, c.binding)
		expect(t, name, conformance, c.conformance)
	}
}

func TestTheModelAgreesWithNodeWhereEnginesCouldPart(t *testing.T) {
	p := start(t)
	const texts, numbers = `"","aB","é","ß😀","\ud800"," 1e3\n","YQ","0x1f"`, `0,-0,0.5,-2.5,1.005,255,1e21,-1e-7,4294967297,NaN`
	for _, c := range [][2]string{
		{`return x.match(/\p{Lu}|\p{Ll}+|\p{Emoji_Presentation}|\p{Script=Latin}/gu)`, texts},
		{`return [x.toUpperCase(), x.normalize("NFD"), x.trim(), +x, parseInt(x), parseFloat(x), [...x], x.split(/(?<=a)|\b/), x.padStart(4, "ab")]`, texts},
		{`return [new TextEncoder().encode(x), atob("YQ"), atob(" /w== "), btoa(escape(x)), JSON.stringify(x)]`, texts},
		{`return [x.toFixed(2), x.toPrecision(3), (x | 0).toString(36), x.toExponential(), Math.round(x), Math.fround(x), Math.sign(x), x % 2, x >>> 1, ~x, x * 0]`, numbers},
		{`return [(-2) ** x, 0.5 ** x, 10 ** Math.abs(x), (-0) ** x, 1 ** (x / 0), 0 * x, x % -1, -x, 0 / x]`, `-3..3`},
	} {
		side := p.pin("f.ts#f", one(c[0]))
		_, conformance := p.check(side, p.record(side, nil, strings.ReplaceAll(c[1], ",", "|")), "x="+c[1])
		expect(t, c[0], conformance, "pass :")
	}
}
