package recipe

import (
	"crypto/rand"
	"strings"
	"testing"
	"unicode/utf8"
)

func keep(limit int, env map[string]string, chunks ...string) output {
	t := newTail(limit, env)
	for _, chunk := range chunks {
		_, _ = t.Write([]byte(chunk))
	}
	return t.finish()
}

func TestNoCutShowsPartOfASecret(t *testing.T) {
	body := rand.Text() + "a1" + strings.ToLower(rand.Text())[:8]
	keyLine := (body + body)[:64] + "\n"
	for _, secret := range []string{
		"ghp" + "_" + body,
		"ghp" + "_\x1b[1m" + body + "\x1b[0m",
		"-----BEGIN " + "PRIVATE KEY-----\n" + strings.Repeat(keyLine, 50),
	} {
		for limit := 1; limit < 200; limit += 7 {
			got := keep(limit, nil, strings.Repeat("noise\n", limit%2*50_000), secret[:6], secret[6:], " end")
			if strings.Contains(got.text, body[24:32]) || got.secrets == 0 || len(got.text) > limit || !strings.HasSuffix(got.text, "d") {
				t.Fatalf("with %d bytes: %+v", limit, got)
			}
		}
	}
}

func TestOutputIsBoundedPlainText(t *testing.T) {
	if got := keep(100, nil, "\x1b[31mred\x1b[0m\r\n\xff\x07"); got != (output{text: "red\n\ufffd\ufffd"}) {
		t.Errorf("got %+v", got)
	}
	long := newTail(100, nil)
	for range 10_000 {
		_, _ = long.Write([]byte(strings.Repeat("語", 100)))
	}
	if got := long.finish(); cap(long.window) > 1<<20 || !got.truncated || !utf8.ValidString(got.text) || len(got.text) != 99 {
		t.Errorf("held %d bytes, and gave %+v", cap(long.window), got)
	}
}

func TestTheRecipesOwnSecretsAreRedacted(t *testing.T) {
	value := rand.Text()
	got := keep(100, map[string]string{"API_TOKEN": value, "MODE": "test"}, "test with "+value)
	if got.text != "test with [REDACTED_SECRET]" || got.secrets != 1 {
		t.Errorf("got %+v", got)
	}
}
