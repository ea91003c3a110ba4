package research

import (
	"encoding/json"
	"slices"

	"repoatlas/contracts/gen/modelv1"
	"repoatlas/supervisor/internal/ledger"
)

// SchemaVersion is that of contracts/schemas/verification-result-v2.schema.json.
const SchemaVersion = 2

// The results.
const (
	Pass        = "pass"
	Fail        = "fail"
	Unknown     = "unknown"
	Unsupported = "unsupported"
	Error       = "error"
)

// A Receipt says exactly what one run of one verifier showed. Its form is frozen.
type Receipt struct {
	SchemaVersion    int    `json:"schemaVersion"`
	RunID            string `json:"runId"`
	CreatedAt        string `json:"createdAt"`
	TaskID           string `json:"taskId"`
	TaskRevision     int    `json:"taskRevision"`
	ResearchRevision int    `json:"researchRevision"`
	ScopeDigest      string `json:"scopeDigest"`

	PropertyID    string           `json:"propertyId"`
	SubjectRef    Ref              `json:"subjectRef"`
	ContractRef   Ref              `json:"contractRef"`
	ObligationRef Ref              `json:"obligationRef"`
	ExperimentID  string           `json:"experimentId,omitempty"`
	Scope         PropertyScope    `json:"scope"`
	InputRefs     []Ref            `json:"inputRefs"`
	Verifier      VerifierIdentity `json:"verifier"`

	Result  string  `json:"result"`
	Outcome Outcome `json:"outcome"`
	Cleanup Cleanup `json:"cleanup"`

	// Coverage, counterexample and cleanup are inline, so these are always null.
	CoverageRef       *Ref `json:"coverageRef"`
	CounterexampleRef *Ref `json:"counterexampleRef"`
	CleanupReceiptRef *Ref `json:"cleanupReceiptRef"`

	Premises           []string `json:"premises"`
	Exclusions         []string `json:"exclusions"`
	SharedDependencies []string `json:"sharedDependencies"`
}

// A VerifierIdentity pins what gave a result.
type VerifierIdentity struct {
	ID            string `json:"id"`
	RulesDigest   string `json:"rulesDigest"`
	RuntimeDigest string `json:"runtimeDigest"`
}

// An Outcome explains a result.
type Outcome struct {
	Cause          string          `json:"cause,omitempty"`
	Detail         string          `json:"detail"`
	Coverage       Coverage        `json:"coverage"`
	Counterexample *Counterexample `json:"counterexample,omitempty"`
}

// Coverage counts cases of one kind, so model runs never add to native ones.
type Coverage struct {
	Kind    string `json:"kind"`
	Cases   int    `json:"cases"`
	Checked int    `json:"checked"`
	// Returned counts the checked calls that did not throw.
	Returned int `json:"returned"`
}

// A Counterexample sets the base beside the candidate, the model beside a recording, or what a report
// says beside what was found.
type Counterexample struct {
	Input    string `json:"input"`
	Expected string `json:"expected"`
	Actual   string `json:"actual"`
}

// Cleanup says whether the worker is known to have ended.
type Cleanup struct {
	Kind      string `json:"kind"`
	Confirmed bool   `json:"confirmed"`
}

// conclude takes a worker's word only where it is consistent with the scope.
func (r *Receipt) conclude(rule Rule, answer *modelv1.VerifyResponse) {
	covered := r.Scope.Domain
	r.Result, r.Outcome = answer.GetResult(), Outcome{
		Cause: clip(answer.GetCause(), maxNameBytes), Detail: clip(answer.GetDetail(), maxShownBytes),
		Coverage: Coverage{Kind: covered.Kind, Cases: covered.Cases, Checked: int(answer.GetChecked()), Returned: int(answer.GetReturned())},
	}
	for _, name := range answer.GetRuntime()[:min(len(answer.GetRuntime()), 4)] {
		r.SharedDependencies = append(r.SharedDependencies, clip(name, maxNameBytes))
	}
	makesCalls := rule.Property == ModelProperty || rule.Property == ConformanceProperty
	switch found := answer.GetCounterexample(); {
	case r.Result == Fail && found != nil:
		r.Outcome.Counterexample = &Counterexample{
			Input: clip(found.GetInput(), maxShownBytes), Expected: clip(found.GetExpected(), maxShownBytes), Actual: clip(found.GetActual(), maxShownBytes),
		}
	case !r.Cleanup.Confirmed:
		r.Result, r.Outcome.Cause, r.Outcome.Detail = Error, "cleanup-unconfirmed", "the worker is not known to have ended"
	case r.Result == Pass && r.Outcome.Coverage.Checked == covered.Cases && covered.Cases > 0 && (!makesCalls || answer.GetReturned() > 0):
		r.Outcome.Cause, r.Outcome.Detail = "", rule.Claim
	case !slices.Contains([]string{Unknown, Unsupported, Error}, r.Result) || r.Outcome.Cause == "":
		r.Result, r.Outcome.Cause, r.Outcome.Detail = Error, "plugin-misbehaved", "the verifier's answer does not fit the scope"
	}
}

// decode returns nil for a receipt of another schema version, which is history.
func decode(row ledger.Receipt) (receipt *Receipt, corrupt bool) {
	var header struct {
		SchemaVersion int `json:"schemaVersion"`
	}
	if row.Corrupt || json.Unmarshal(row.Body, &header) != nil {
		return nil, true
	}
	if header.SchemaVersion != SchemaVersion {
		return nil, false
	}
	if json.Unmarshal(row.Body, &receipt) != nil {
		return nil, true
	}
	return receipt, false
}
