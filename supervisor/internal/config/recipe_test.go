package config

import (
	"strings"
	"testing"
)

func TestARecipeThatNoProcessCouldBeGivenIsRefused(t *testing.T) {
	for fields, want := range map[string]string{
		`env: {"A=B": x}`:                                 "env.A=B must be a name",
		`readPaths: [../other]`:                           "readPaths[0] must be absolute",
		`readPaths: [$HOME/data]`:                         "readPaths[0] must be absolute",
		`args: ["a\0"]`:                                   "holds a NUL",
		`args: [` + strings.Repeat("x", 40_000) + `]`:     "longer than",
		`env: {CI: 1}, readPaths: [~/data, /opt/x, dist]`: "",
	} {
		_, problems := parse([]byte("controlledActions: {recipes: [{id: a, command: go, "+fields+"}]}"), "")
		if got := strings.Join(problems, "; "); !strings.Contains(got, want) || (got == "") != (want == "") {
			t.Errorf("%.40s: got %q, want %q", fields, got, want)
		}
	}
}
