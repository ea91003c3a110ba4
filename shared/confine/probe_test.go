package confine_test

import (
	"slices"
	"testing"

	"repoatlas/contracts/capability"
	"repoatlas/shared/confine"
)

func TestProbeSeesThatThisProcessIsNotConfined(t *testing.T) {
	report := confine.Probe(confine.Granted{})
	if report.Level == capability.Full {
		t.Fatal("an unconfined process reports full enforcement")
	}
	for _, gap := range []string{"read outside the grant", "open a network socket", "change a mode"} {
		if !slices.Contains(report.Gaps, gap) {
			t.Errorf("%q is not among %q", gap, report.Gaps)
		}
	}
}
