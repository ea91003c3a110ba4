package research

import (
	"encoding/json"

	"repoatlas/shared/refusal"
	"repoatlas/supervisor/internal/research/projection"
)

// What one read, or one page of an audit, may recheck.
const (
	maxReadReceipts   = 8
	maxReadReports    = 64
	maxReadBytes      = 8 << 20
	maxReadRecordings = 48
	maxReadSteps      = 50_000
)

type cost struct{ receipts, reports, bytes, recordings, steps int }

func (c cost) isOverBudget() bool {
	return c.receipts > maxReadReceipts || c.reports > maxReadReports || c.bytes > maxReadBytes ||
		c.recordings > maxReadRecordings || c.steps > maxReadSteps
}

// A checker works out receipts' validity for one task. It runs no verifier, and writes nothing.
type checker struct {
	*call
	task *task

	runtime    string
	runtimeErr error
	spent      cost
	// inputs remembers what is wrong with each report read so far, if anything.
	inputs map[Ref]flaw
}

type flaw struct {
	validity projection.Validity
	reason   string
}

func stale(reason string) flaw { return flaw{projection.Outdated, reason} }

func unreadable(err error) flaw { return flaw{projection.Unverified, refusal.From(err).Reason} }

func (c *call) newChecker(t *task) *checker {
	k := &checker{call: c, task: t, inputs: map[Ref]flaw{}}
	if t.receipts > 0 || len(t.obligations) > 0 {
		k.runtime, k.runtimeErr = c.identity.check()
	}
	return k
}

// turnPage starts a new budget, and lets go of what the last one read.
func (k *checker) turnPage() {
	k.spent = cost{}
	clear(k.inputs)
	clear(k.pinned)
}

func (k *checker) validity(receipt *Receipt) (projection.Validity, string) {
	if found := k.flawOf(receipt); found != (flaw{}) {
		return found.validity, clip(found.reason, maxNameBytes)
	}
	return projection.Current, ""
}

func (k *checker) flawOf(receipt *Receipt) flaw {
	if receipt == nil {
		return flaw{projection.Unverified, "it has another schema version, and is kept as history"}
	}
	switch rule, _ := ruleFor(receipt.PropertyID); {
	case receipt.Verifier.ID != rule.Verifier || receipt.Verifier.RulesDigest != rule.digest():
		return stale("the verifier's rules have changed")
	case receipt.ContractRef != k.task.contract:
		return stale("the task has another contract")
	case k.runtimeErr != nil && refusal.From(k.runtimeErr).Code != codeVerifierSwapped:
		return unreadable(k.runtimeErr)
	case receipt.Verifier.RuntimeDigest != k.runtime:
		return stale("the verifier's binary has changed")
	}
	var worst flaw
	for _, ref := range receipt.InputRefs {
		if kindOf(ref) == recordingKind {
			k.spent.recordings++
		}
		found, checked := k.inputs[ref]
		if !checked && !k.spent.isOverBudget() {
			found = k.checkInput(ref)
			k.inputs[ref] = found
		}
		if worst == (flaw{}) || found.validity == projection.Outdated {
			worst = found
		}
	}
	if worst == (flaw{}) && !receipt.Cleanup.Confirmed {
		return flaw{projection.Unverified, "the worker is not known to have ended"}
	}
	return worst
}

func (k *checker) checkInput(ref Ref) flaw {
	var body json.RawMessage
	size, err := k.load(ref, kindOf(ref), &body)
	k.spent.reports++
	k.spent.bytes += size
	if err != nil {
		return unreadable(err)
	}
	switch kindOf(ref) {
	case recordingKind:
		var recording struct{ Records []struct{} }
		_ = json.Unmarshal(body, &recording)
		k.spent.steps += len(recording.Records)
	case contextKind:
		var sides Context
		_ = json.Unmarshal(body, &sides)
		return k.checkSources(sides)
	}
	return flaw{}
}

func (k *checker) checkSources(sides Context) flaw {
	var contract Contract
	if _, err := k.load(sides.ContractRef, contractKind, &contract); err != nil {
		return unreadable(err)
	}
	for _, side := range []struct {
		version string
		pins    Pins
	}{{contract.Tree, sides.Candidate.Files}, {contract.BaseRevision, sides.Base.Files}} {
		now, err := k.repin(side.version, side.pins)
		if err != nil {
			return unreadable(err)
		}
		if changed := firstChange(side.pins, now); changed != "" && now[changed] == "" {
			return flaw{projection.Unverified, changed + " can no longer be read"}
		} else if changed != "" {
			return stale(changed + " has changed")
		}
	}
	return flaw{}
}
