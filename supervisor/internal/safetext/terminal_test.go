package safetext

import "testing"

func TestControlsAreSpelledOut(t *testing.T) {
	const hostile = "a\x1b[2J\u009b\u202e\r\n\t订单\xff"
	if got, want := Block(hostile), `a\u001b[2J\u009b\u202e\u000d`+"\n\t订单\uFFFD"; got != want {
		t.Errorf("Block: %q, want %q", got, want)
	}
	if got, want := Line("a\nb"), `a\u000ab`; got != want {
		t.Errorf("Line: %q, want %q", got, want)
	}
}
