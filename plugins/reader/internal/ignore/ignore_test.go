package ignore

import (
	"path"
	"strings"
	"testing"
)

// Agreement with the real Git is tested on the whole plugin.
func FuzzIgnored(f *testing.F) {
	for _, rules := range []string{"*.log\n!a.log", "a/**/b/", `[[:alpha:]\]-a]\`, "[!", "[[:", `**\/`, "/", "[a-\\", strings.Repeat("*a", 40) + "?b", strings.Repeat("**/a/", 30) + "b*"} {
		f.Add(rules, strings.Repeat("a", 60))
		f.Add(rules, strings.Repeat("a/", 60)+"a.log")
	}
	f.Fuzz(func(t *testing.T, text, name string) {
		if name = strings.TrimPrefix(path.Clean("/"+name), "/"); name == "" {
			return
		}
		var none *Rules
		var m Matcher
		rules, _ := none.With("", []byte(text))
		m.Ignored(rules, name, true)
		if bound := int64(4 * (len(text) + 2) * (len(name) + 2)); m.Steps > bound {
			t.Errorf("%d steps, which is more than %d", m.Steps, bound)
		}
		if overridden, _ := rules.With("", []byte("!*")); m.Ignored(overridden, name, false) {
			t.Error("a later file did not override an earlier one")
		}
	})
}
