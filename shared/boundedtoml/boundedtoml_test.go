package boundedtoml

import (
	"errors"
	"strings"
	"testing"
)

func TestOnlyAManifestOfOrdinarySizeIsDecoded(t *testing.T) {
	var manifest struct{ Name string }
	if err := Decode([]byte("\ufeffname = 'a'\n"), &manifest); err != nil || manifest.Name != "a" {
		t.Errorf("got %+v, %v", manifest, err)
	}
	for _, hostile := range []string{"a=" + strings.Repeat("[", maxEntries), strings.Repeat("a.", maxDots+1) + "a=1"} {
		if err := Decode([]byte(hostile), &manifest); !errors.Is(err, ErrTooManyEntries) {
			t.Errorf("%.10s… gave %v", hostile, err)
		}
	}
}
