package version

import (
	"cmp"
	"testing"
)

func TestVersionsAreOrdered(t *testing.T) {
	rising := [][]string{
		{"0.9"}, {"1.0.0.dev1", "1.0.0-dev.1"}, {"1.0a1", "1.0.0-alpha.1"}, {"1.0rc2", "1.0.0-RC.2"}, {"1.0.0-rc.10"},
		{"1.0", "1.0.0", "1.0.0+build.5", "1.0.0.Final"}, {"1.0.post1"}, {"1.2.0"}, {"1.10.0"}, {"2026.03.01", "2026.3.1"},
	}
	for i, left := range rising {
		for j, right := range rising {
			for _, a := range left {
				for _, b := range right {
					if !Valid(a) || cmp.Compare(Compare(a, b), 0) != cmp.Compare(i, j) {
						t.Errorf("Valid(%s) = %v, Compare with %s = %d", a, Valid(a), b, Compare(a, b))
					}
				}
			}
		}
	}
}
