package readiness

import (
	"encoding/json"
	"strings"
	"testing"

	"repoatlas/contracts/gen/preflightv1"
)

func replyOf(checks ...*preflightv1.Check) *preflightv1.InspectResponse {
	return &preflightv1.InspectResponse{Checks: checks}
}

func TestAReplyThatBreaksTheContractIsRefused(t *testing.T) {
	for name, reply := range map[string]*preflightv1.InspectResponse{
		"no checks":    replyOf(),
		"too many":     replyOf(make([]*preflightv1.Check, maxChecks+1)...),
		"bad id":       replyOf(&preflightv1.Check{Id: "a\n::b"}),
		"bad blocker":  replyOf(&preflightv1.Check{Id: "a", Blocker: "b::c", Remedy: "d"}),
		"no remedy":    replyOf(&preflightv1.Check{Id: "a", Blocker: "b"}),
		"bad revision": {Revision: "main", Checks: []*preflightv1.Check{{Id: "a"}}},
	} {
		if _, err := FromWire(reply); err == nil {
			t.Errorf("%s was accepted", name)
		}
	}
}

func TestTheLargestReportIsBounded(t *testing.T) {
	long, code := strings.Repeat("<\"é", 5000), strings.Repeat("a", 39)
	reply := &preflightv1.InspectResponse{Branch: long, CandidateVersion: long}
	for i := range maxChecks {
		reply.Checks = append(reply.Checks, &preflightv1.Check{
			Id: code, Blocker: code + string(rune('a'+i)), Detail: long, Remedy: long, Path: strings.Repeat("p", maxNameBytes-3), Line: 1 << 30,
		})
	}
	report, err := FromWire(reply)
	if encoded, _ := json.Marshal(report); err != nil || len(encoded) >= 24_000 || len(report.Render(Text)) >= 24_000 {
		t.Errorf("%d bytes, %v", len(encoded), err)
	}
}

func TestAnnotationsPointAtTheFile(t *testing.T) {
	report, _ := FromWire(replyOf(
		&preflightv1.Check{Id: "fine"},
		&preflightv1.Check{Id: "notes", Blocker: "notes-pending", Detail: "100%\nsure", Remedy: "write", Path: "a,b:c.md", Line: 3},
		&preflightv1.Check{Id: "tag", Detail: "unsure", Remedy: "fetch", Path: "../outside"},
	))
	want := "::error title=notes-pending,file=a%2Cb%3Ac.md,line=3::100%25 sure%0ARemedy: write\n" +
		"::warning title=tag::unsure%0ARemedy: fetch\n::notice title=release-preflight::blocked: version unknown\n"
	if got := report.Render(GitHub); got != want {
		t.Errorf("got\n%s", got)
	}
}
