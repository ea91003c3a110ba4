package domain_test

import (
	"slices"
	"strings"
	"testing"

	"repoatlas/shared/domain"
	"repoatlas/shared/refusal"
)

var spellings = map[string]string{
	`x=-2..1`:                        `-2; -1; 0; 1`,
	` x = 0 .. 2 , 1, -0 `:           `0; 1; 2; -0`,
	`x=NaN,-Infinity,.5,1e21,010`:    `NaN; -Infinity; 0.5; 1e+21; 10`,
	`x=0xfe..0xff`:                   `254; 255`,
	`x=18446744073709551615n,0n..1n`: `18446744073709551615n; 0n; 1n`,
	`x=bool,null,undefined`:          `false; true; null; undefined`,
	`x="a,b",'é\n',"\ud800"`:         `"a,b"; "\u00e9\n"; "\ud800"`,
	`x=[0,1;0..1]`:                   `[]; [0]; [1]`,
	`x=[0..1,"a"],[]`:                `[0, "a"]; [1, "a"]; []`,
	`x=Uint8Array[254..255;1]`:       `Uint8Array.of(254); Uint8Array.of(255)`,
	`x=string["a😀a";1]`:              `"a"; "\ud83d\ude00"`,
	`x={a:0|1,"b c":[]}`:             `{"a": 0, "b c": []}; {"a": 1, "b c": []}`,
}

var mistakes = map[string]string{
	`x`: `does not start`, `=1`: `does not start`, `x=`: `ends where a value`, `x=1..`: `ends where a number`,
	`x=5..1`: `empty range`, `x=0.5..3`: `safe integers`, `x=0..3n`: `safe integers`, `x=0..1e300`: `safe integers`,
	`x=up,down`: `needs quotes`, `x=inf`: `not a value`, `x="a`: `closing quote`, `x="\q"`: `an escape`, `x=1 2`: `a comma`,
	`x=[1;-1]`: `the length`, `x=[1;2`: `"]"`, `x=Uint8Array[256;1]`: `does not fit`, `x=string["";1]`: `empty alphabet`,
	`x={a:1,a:2}`: `repeated`, `x={__proto__:1}`: `reserved`, `x=[[[[[[[[[1]]]]]]]]]`: `nested`,
	`x=[[[0;4096];4096];4096]`: `too large to enumerate`,
	`x=0..65536`:               `holds 65,537 inputs, and the cap is 65,536`, `x=[0..255;4096]`: `more than 10^15`,
}

func TestValuesHaveOneSpelling(t *testing.T) {
	for text, want := range spellings {
		parsed, err := domain.Parse([]string{text})
		if err != nil {
			t.Errorf("%s: %v", text, err)
		} else if got := strings.Join(domain.Texts(parsed[0].Values), "; "); got != want {
			t.Errorf("%s holds %s, want %s", text, got, want)
		}
	}
}

func TestMistakesAreNamed(t *testing.T) {
	for text, want := range mistakes {
		_, err := domain.Parse([]string{text})
		if err == nil || !strings.Contains(err.Error(), want) || refusal.From(err).Exit != refusal.ExitBadInput {
			t.Errorf("%s: got %v, want bad input that says %q", text, err, want)
		}
	}
}

func TestTheCapIsOnTheProduct(t *testing.T) {
	full, err := domain.Parse([]string{"x=-128..127", "hi=0..255"})
	if err != nil || full.Size() != domain.MaxCases || full.Describe(257) != "x=-127, hi=1" {
		t.Fatalf("a domain at the cap: %v", err)
	}
	if _, err := domain.Parse([]string{"x=-128..128", "hi=0..255"}); err == nil || refusal.From(err).Code != "domain-too-large" {
		t.Errorf("a domain past the cap: %v", err)
	}
}

func FuzzParse(f *testing.F) {
	for text := range spellings {
		f.Add(text)
	}
	for text := range mistakes {
		f.Add(text)
	}
	f.Add("0=0. ..1")
	f.Add("x=0. ..1e1")
	f.Fuzz(func(t *testing.T, text string) {
		parsed, err := domain.Parse([]string{text})
		if err != nil {
			if refusal.From(err).Exit != refusal.ExitBadInput {
				t.Fatalf("not a refusal: %v", err)
			}
			return
		}
		again, err := domain.Parse(parsed.Strings())
		if err != nil || !slices.Equal(domain.Texts(again[0].Values), domain.Texts(parsed[0].Values)) {
			t.Fatalf("%q does not read back: %v", parsed.Strings(), err)
		}
		if parsed.Size() == 0 || parsed.Size() > domain.MaxCases {
			t.Fatalf("it holds %d inputs", parsed.Size())
		}
		locate := parsed.Locator()
		for i := range parsed.Size() {
			if at, found := locate(domain.Texts(parsed.Input(i))); !found || at != i {
				t.Fatalf("input %d is found at %d", i, at)
			}
		}
	})
}
