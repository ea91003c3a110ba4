package projection

import "testing"

func TestEachLineOfTheTable(t *testing.T) {
	passFor := func(id string) Receipt {
		return Receipt{ID: "pass", Obligation: id, Claim: id, Pass: true, Validity: Current, Linked: true}
	}
	with := func(r Receipt, change func(*Receipt)) Receipt { change(&r); return r }
	pass, dependencyPass := passFor("o"), passFor("d")
	stalePass := with(pass, func(r *Receipt) { r.Validity = Outdated })
	counterexample := Receipt{ID: "fail", Obligation: "another", Claim: "o", Counterexample: true, Validity: Current}
	unknown := with(pass, func(r *Receipt) { r.Pass = false })

	o, d := Obligation{ID: "o", Claim: "o"}, Obligation{ID: "d", Claim: "d"}
	outdated, dependant := Obligation{ID: "o", Claim: "o", Outdated: true}, Obligation{ID: "o", Claim: "o", Dependencies: []string{"d"}}
	type rows = []Obligation
	for _, c := range []struct {
		name        string
		obligations rows
		receipts    []Receipt
		incomplete  bool
		want        Status
	}{
		{"replaced", rows{outdated, {ID: "new", Supersedes: "o"}}, []Receipt{pass, counterexample}, false, Superseded},
		{"older contract or candidate", rows{outdated}, []Receipt{pass, counterexample}, false, Stale},
		{"counterexample among passes", rows{d, dependant}, []Receipt{pass, counterexample, pass}, true, Contested},
		{"stale receipt and no pass", rows{d, dependant}, []Receipt{stalePass}, false, Stale},
		{"stale dependency", rows{{ID: "d", Outdated: true}, dependant}, []Receipt{pass}, false, Stale},
		{"superseded dependency", rows{d, {ID: "e", Claim: "e", Supersedes: "d"}, dependant}, []Receipt{pass, dependencyPass, passFor("e")}, false, Stale},
		{"open dependency", rows{d, dependant}, []Receipt{pass}, false, Blocked},
		{"forward dependency", rows{dependant, d}, []Receipt{pass, dependencyPass}, false, Blocked},
		{"current pass", rows{d, dependant}, []Receipt{pass, dependencyPass}, false, Closed},
		{"pass beside a stale and an unknown receipt", rows{o}, []Receipt{unknown, stalePass, pass}, false, Closed},
		{"counterexample to another claim", rows{o}, []Receipt{with(counterexample, func(r *Receipt) { r.Claim = "d" }), pass}, false, Closed},
		{"no receipt", rows{o}, nil, false, Open},
		{"unknown", rows{o}, []Receipt{unknown}, false, Open},
		{"incomplete read", rows{o}, []Receipt{pass}, true, Open},
		{"pass not linked", rows{o}, []Receipt{with(pass, func(r *Receipt) { r.Linked = false })}, false, Open},
		{"pass unverified", rows{o}, []Receipt{with(pass, func(r *Receipt) { r.Validity = Unverified })}, false, Open},
		{"pass for another scope", rows{o}, []Receipt{with(pass, func(r *Receipt) { r.Claim = "d" })}, false, Open},
		{"pass for another obligation", rows{o}, []Receipt{with(pass, func(r *Receipt) { r.Obligation = "d" })}, false, Open},
		{"counterexample unverified", rows{o}, []Receipt{pass, with(counterexample, func(r *Receipt) { r.Validity = Unverified })}, false, Open},
	} {
		for i, verdict := range Project(c.obligations, c.receipts, !c.incomplete) {
			if c.obligations[i].ID == "o" && verdict.Status != c.want {
				t.Errorf("%s: got %s (%s), want %s", c.name, verdict.Status, verdict.Reason, c.want)
			}
		}
	}
}
