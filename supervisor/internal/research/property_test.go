package research_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"repoatlas/supervisor/internal/research"
)

// A caller tries every call in any order, and keeps its own account of what was truly shown.
type caller struct {
	*world
	domain, verifier string
	added            []request // every call that made an obligation
	runsSeen         []seenRun
	closures         *int
}

type seenRun struct {
	research.Receipt
	id, workspace, verifier string
	corrupted               bool
}

// try makes a call that may well be refused, and notes any receipt.
func (c *caller) try(r request) research.Reply {
	workspace := c.workspace
	reply, err := c.Do(c.Context(), r)
	if err != nil {
		return reply
	}
	if reply.Position != nil {
		c.id = reply.ResearchID
	}
	if r.PropertyScope != nil {
		c.added = append(c.added, r)
	}
	if r.Action == "research-verify" {
		run := seenRun{id: reply.ID, workspace: workspace, verifier: c.verifier}
		c.must(json.Unmarshal(reply.Receipt, &run.Receipt))
		c.runsSeen = append(c.runsSeen, run)
	}
	return reply
}

func (c *caller) tryHints(next *request) {
	for c.result = research.Pass; next != nil; {
		next = c.try(*next).Next
	}
}

func (c *caller) declare() {
	c.tryHints(&request{Action: "declare-contract", Path: "f.ts", Function: "f", Domains: []string{c.domain}})
}

func (c *caller) anyRow(t *rapid.T) research.ObligationView {
	rows := c.audit().Obligations
	if len(rows) == 0 {
		t.Skip()
	}
	return rows[len(rows)-1-rapid.IntRange(0, len(rows)-1).Draw(t, "age")]
}

func (c *caller) verifyAny(t *rapid.T) {
	row := c.anyRow(t)
	c.result = rapid.SampledFrom([]string{research.Pass, research.Fail, research.Pass, research.Unknown, research.Error}).Draw(t, "result")
	run := c.write(request{Action: "research-verify", ObligationID: row.ID, EvidenceID: row.Scope[len("evidence:"):]})
	if rapid.Bool().Draw(t, "keep it from being linked") {
		plan := c.write(request{Operation: "add-experiment", ObligationID: run.ObligationID, EvidenceID: run.EvidenceID, Budget: &research.Budget{TimeoutMs: 1}})
		c.during = func() { c.try(plan) }
	}
	c.try(run)
	c.during = nil
}

func (c *caller) actions() map[string]func(*rapid.T) {
	anyRun := func(t *rapid.T) *seenRun {
		return &c.runsSeen[len(c.runsSeen)-1-rapid.IntRange(0, len(c.runsSeen)-1).Draw(t, "age")]
	}
	return map[string]func(*rapid.T){
		"verify": c.verifyAny, "verify again": c.verifyAny, "verify once more": c.verifyAny,
		"follow hints": func(*rapid.T) { c.tryHints(c.audit().Next) },
		"link": func(t *rapid.T) {
			c.try(c.write(request{Action: "research-link-verification", ReceiptID: anyRun(t).id}))
		},
		"add or revise": func(t *rapid.T) {
			again := c.added[len(c.added)-1-rapid.IntRange(0, len(c.added)-1).Draw(t, "age")]
			again.Operation, again.ObligationID, again.Dependencies = "add-obligation", "", nil
			if rapid.Bool().Draw(t, "revise") {
				again.Operation, again.ObligationID = "revise-obligation", c.anyRow(t).ID
			}
			c.tryHints(new(c.write(again)))
		},
		"change the domain": func(t *rapid.T) {
			c.domain = rapid.SampledFrom([]string{"x=0..9", "x=0..1"}).Draw(t, "domain")
			c.declare()
		},
		"edit":         func(t *rapid.T) { c.workspace = rapid.SampledFrom([]string{"first", "second"}).Draw(t, "text") },
		"start afresh": func(*rapid.T) { c.restart(); c.declare() },
		"upgrade": func(t *rapid.T) {
			c.verifier = rapid.SampledFrom([]string{"version 1", "version 2"}).Draw(t, "verifier")
			c.install(c.verifier)
			c.restart()
		},
		"corrupt": func(t *rapid.T) {
			run := anyRun(t)
			run.corrupted = true
			c.tamper(rapid.SampledFrom([]string{
				`UPDATE receipts SET body = CAST(replace(CAST(body AS TEXT), '"fail"', '"pass"') || ' ' AS BLOB) WHERE id = ?`,
				"UPDATE receipts SET refutes = 'nothing' WHERE id = ?", "DELETE FROM receipts WHERE id = ?",
			}).Draw(t, "how"), run.id)
		},
		"": func(*rapid.T) { c.check(c.get()); c.check(c.audit()) },
	}
}

func (c *caller) check(read research.Reply) {
	isCurrent := func(run seenRun) bool { return run.workspace == c.workspace && run.verifier == c.verifier }
	for _, row := range read.Obligations {
		if row.Status != closed {
			continue
		}
		at := slices.IndexFunc(c.runsSeen, func(run seenRun) bool {
			return run.Result == research.Pass && run.TaskID == c.id && run.ObligationRef.ID == row.ID && isCurrent(run) && !run.corrupted
		})
		if at < 0 {
			c.Fatalf("%s is closed without a current pass:\n%s", row.ID, read.Text())
		}
		*c.closures++
		for _, run := range c.runsSeen {
			sameClaim := run.PropertyID == row.Property && fmt.Sprint(run.Scope) == fmt.Sprint(c.runsSeen[at].Scope)
			// Whoever can edit the ledger can also remove it, so only a task's own receipts are counted after that.
			if run.Result == research.Fail && sameClaim && isCurrent(run) && (run.TaskID == c.id || !run.corrupted) {
				c.Fatalf("%s is closed despite the counterexample %s:\n%s", row.ID, run.id, read.Text())
			}
		}
	}
}

func TestNoOrderOfCallsClosesWithoutAPassOrHidesACounterexample(t *testing.T) {
	t.Parallel()
	closures := 0
	rapid.Check(t, func(t *rapid.T) {
		c := &caller{world: newWorld(t), domain: "x=0..9", verifier: "version 1", closures: &closures}
		c.declare()
		t.Repeat(c.actions())
	})
	if closures == 0 {
		t.Error("nothing was ever closed, so nothing was tested")
	}
}
