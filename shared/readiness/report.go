// Package readiness is the answer of a release preflight, and its three formats. The standalone
// binary and the supervisor both print through it, so they cannot differ.
package readiness

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"repoatlas/contracts/gen/preflightv1"
)

// The statuses of a report and of a check.
const (
	Ready   = "ready"
	Pass    = "pass"
	Blocked = "blocked"
)

// With these, the largest report stays under 24,000 bytes of JSON.
const (
	maxChecks      = 24
	maxNameBytes   = 120
	maxDetailBytes = 380
	maxRemedyBytes = 260
)

// A Report describes one moment, and authorises nothing.
type Report struct {
	Status           string   `json:"status"`
	Revision         string   `json:"revision,omitempty"`
	Branch           string   `json:"branch,omitempty"`
	CandidateVersion string   `json:"candidateVersion,omitempty"`
	Checks           []Check  `json:"checks"`
	Blockers         []string `json:"blockers"`

	// These are always false: the grant allows none of them.
	TagCreated       bool `json:"tagCreated"`
	ReleaseCreated   bool `json:"releaseCreated"`
	PublishPerformed bool `json:"publishPerformed"`
	NetworkAccessed  bool `json:"networkAccessed"`
}

// A Check is one question and its answer. A blocked one always has a remedy.
type Check struct {
	ID      string `json:"id"`
	Status  string `json:"status"`
	Blocker string `json:"blocker,omitempty"`
	Detail  string `json:"detail,omitempty"`
	Remedy  string `json:"remedy,omitempty"`
	Path    string `json:"path,omitempty"`
	Line    uint32 `json:"line,omitempty"`
}

// FromWire checks a plugin's reply, and makes its text bounded and inert.
func FromWire(reply *preflightv1.InspectResponse) (Report, error) {
	if count := len(reply.GetChecks()); count == 0 || count > maxChecks {
		return Report{}, fmt.Errorf("it has %d checks", count)
	}
	if revision := reply.GetRevision(); len(revision) > 64 || strings.Trim(revision, "0123456789abcdef") != "" {
		return Report{}, errors.New("its revision is not an object name")
	}
	report := Report{
		Status: Ready, Revision: reply.GetRevision(), Blockers: []string{},
		Branch: inert(reply.GetBranch(), maxNameBytes), CandidateVersion: inert(reply.GetCandidateVersion(), maxNameBytes),
	}
	for _, sent := range reply.GetChecks() {
		check, err := checkFromWire(sent)
		if err != nil {
			return Report{}, err
		}
		report.Checks = append(report.Checks, check)
		if check.Status == Blocked && !slices.Contains(report.Blockers, check.Blocker) {
			report.Status, report.Blockers = Blocked, append(report.Blockers, check.Blocker)
		}
	}
	return report, nil
}

func checkFromWire(sent *preflightv1.Check) (Check, error) {
	check := Check{
		ID: sent.GetId(), Status: Pass, Blocker: sent.GetBlocker(),
		Detail: inert(sent.GetDetail(), maxDetailBytes), Remedy: inert(sent.GetRemedy(), maxRemedyBytes),
	}
	if !isCode(check.ID) {
		return Check{}, errors.New("a check has no proper id")
	}
	if check.Blocker != "" {
		if !isCode(check.Blocker) || check.Remedy == "" {
			return Check{}, fmt.Errorf("the %s check has no proper blocker and remedy", check.ID)
		}
		check.Status = Blocked
	}
	// A path that had to be altered would point at the wrong file.
	if path := sent.GetPath(); fs.ValidPath(path) && inert(path, maxNameBytes) == path {
		check.Path, check.Line = path, sent.GetLine()
	}
	return check, nil
}

func isCode(word string) bool {
	return word != "" && len(word) <= 40 && strings.Trim(word, "abcdefghijklmnopqrstuvwxyz-") == ""
}

// CI runners obey these anywhere in a line. They obey "::" only at its start, where repository
// text never stands.
var loggingCommands = strings.NewReplacer("##[", "## [", "##vso[", "## vso[", "##teamcity[", "## teamcity[")

// inert returns one printable line that takes at most limit bytes in JSON.
func inert(text string, limit int) string {
	var line strings.Builder
	size := 0
	for _, r := range loggingCommands.Replace(text) {
		switch {
		case unicode.IsSpace(r):
			r = ' '
		case !unicode.IsPrint(r):
			r = unicode.ReplacementChar
		}
		if size += encodedSize(r); size > limit-len("…") {
			return line.String() + "…"
		}
		line.WriteRune(r)
	}
	return line.String()
}

func encodedSize(r rune) int {
	switch r {
	case '<', '>', '&':
		return len(`\u003c`)
	case '"', '\\':
		return 2
	default:
		return utf8.RuneLen(r)
	}
}
