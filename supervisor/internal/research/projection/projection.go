// Package projection works out each obligation's status from what a read found.
//
// It is a pure function. No status is stored anywhere, so there is none for a caller to set.
package projection

import "slices"

// MaxObligations bounds one task's rows, superseded ones included.
const MaxObligations = 64

// A Status is where an obligation stands.
type Status string

// The statuses.
const (
	Superseded Status = "superseded"
	Stale      Status = "stale"
	Contested  Status = "contested"
	Blocked    Status = "blocked"
	Closed     Status = "closed-in-scope"
	Open       Status = "open"
)

// A Validity says whether a receipt still speaks of today's facts.
type Validity string

// The validities.
const (
	Current    Validity = "current"
	Outdated   Validity = "stale"
	Unverified Validity = "unverified"
)

// An Obligation depends only on earlier ones.
type Obligation struct {
	ID, Supersedes string
	Dependencies   []string
	// Claim identifies the property with its exact scope.
	Claim string
	// Outdated means that it was made under an older contract or candidate.
	Outdated bool
}

// A Receipt that is neither a pass nor a counterexample decides nothing.
type Receipt struct {
	ID, Obligation, Claim string
	Pass, Counterexample  bool
	Validity              Validity
	Linked                bool
}

// A Verdict gives the reason for a status, and the receipt behind it if there is one.
type Verdict struct {
	Status          Status
	Reason, Receipt string
}

// Project returns one verdict for each obligation. complete says that no receipt went unread.
func Project(obligations []Obligation, receipts []Receipt, complete bool) []Verdict {
	statuses := map[string]Status{}
	verdicts := make([]Verdict, len(obligations))
	for i, obligation := range obligations {
		replaced := slices.ContainsFunc(obligations, func(other Obligation) bool { return other.Supersedes == obligation.ID })
		verdicts[i] = judge(obligation, replaced, receipts, statuses, complete && len(obligations) <= MaxObligations)
		statuses[obligation.ID] = verdicts[i].Status
	}
	return verdicts
}

func judge(o Obligation, replaced bool, receipts []Receipt, earlier map[string]Status, complete bool) Verdict {
	find := func(matches func(Receipt) bool) string {
		if at := slices.IndexFunc(receipts, func(r Receipt) bool { return r.Claim == o.Claim && matches(r) }); at >= 0 {
			return receipts[at].ID
		}
		return ""
	}
	dependency := func(matches func(Status) bool) bool {
		return slices.ContainsFunc(o.Dependencies, func(id string) bool { return matches(earlier[id]) })
	}
	// A counterexample belongs to the claim, whoever asked for it; a pass only to its own obligation.
	counterexample := find(func(r Receipt) bool { return r.Counterexample && r.Validity == Current })
	unchecked := find(func(r Receipt) bool { return r.Counterexample && r.Validity == Unverified })
	pass := find(func(r Receipt) bool { return r.Pass && r.Validity == Current && r.Linked && r.Obligation == o.ID })
	stale := find(func(r Receipt) bool { return r.Validity == Outdated && r.Obligation == o.ID })

	switch {
	case replaced:
		return Verdict{Superseded, "a revision replaced it", ""}
	case o.Outdated:
		return Verdict{Stale, "it was made under an older contract or candidate", ""}
	case counterexample != "":
		return Verdict{Contested, "there is a current counterexample", counterexample}
	case pass == "" && stale != "":
		return Verdict{Stale, "its receipt is stale", stale}
	case dependency(func(s Status) bool { return s == Stale || s == Superseded }):
		return Verdict{Stale, "a dependency is stale or superseded", pass}
	case dependency(func(s Status) bool { return s != Closed }):
		return Verdict{Blocked, "a dependency is not closed", pass}
	case pass == "":
		return Verdict{Open, "it has no current, linked pass", ""}
	case unchecked != "":
		return Verdict{Open, "a counterexample can no longer be checked", unchecked}
	case !complete:
		return Verdict{Open, "it has a current pass, but not every receipt was read", pass}
	}
	return Verdict{Closed, "it has a current pass", pass}
}
