package research

import (
	"encoding/json"

	"repoatlas/supervisor/internal/ledger"
	"repoatlas/supervisor/internal/research/projection"
)

// A Ref names a report or a receipt.
type Ref = ledger.Ref

// A Request is one call. Each action refuses the arguments that it does not take.
type Request struct {
	Action    string `json:"action"`
	Operation string `json:"operation,omitempty" jsonschema:"research-update"`

	Path       string    `json:"path,omitempty" jsonschema:"prove, declare-contract: a TypeScript or JavaScript file"`
	Function   string    `json:"function,omitempty" jsonschema:"a top-level function, exported or not; default; or OWNER.METHOD"`
	Domains    []string  `json:"domains,omitempty" jsonschema:"one NAME=VALUES for each parameter: x=-128..127, mode=\"up\",null, on=bool, xs=[0..3;0..4] (elements; lengths), s=string[\"ab \";0..5], p={x:0..9,y:0|1}. At most 65,536 combinations"`
	Outputs    *[]string `json:"outputs,omitempty" jsonschema:"parameters whose contents after the call are compared too; the default is every array and object"`
	ProposalID string    `json:"proposalId,omitempty" jsonschema:"prove, declare-contract, initialize: the candidate is this proposal's applied patch, and not the workspace"`
	Base       string    `json:"base,omitempty" jsonschema:"prove, declare-contract: the revision to compare the workspace with; the default is HEAD"`

	ContractRef   *Ref              `json:"contract_ref,omitempty" jsonschema:"context, set-contract"`
	ContextRef    *Ref              `json:"context_ref,omitempty" jsonschema:"program"`
	ProgramRef    *Ref              `json:"program_ref,omitempty" jsonschema:"record, function-check"`
	Inputs        []json.RawMessage `json:"inputs,omitempty" jsonschema:"record, and optionally prove: one item a native call, as an array of arguments or as text such as \"3, [1, 2]\" or \"18446744073709551615n\"; \"0..9\" makes ten"`
	RecordingRefs []Ref             `json:"recording_refs,omitempty" jsonschema:"function-check"`
	ReportRef     *Ref              `json:"report_ref,omitempty" jsonschema:"link-vm-context: a context; link-verifier-evidence: a function-check"`

	ResearchID               string `json:"researchId,omitempty" jsonschema:"the task; the default is the one that this session initialised last"`
	ExpectedTaskRevision     int    `json:"expected_task_revision,omitempty" jsonschema:"every write but initialize: the latest taskRevision"`
	ExpectedResearchRevision int    `json:"expected_research_revision,omitempty" jsonschema:"every write but initialize: the latest researchRevision"`
	ScopeDigest              string `json:"scope_digest,omitempty" jsonschema:"every write but initialize: the latest scopeDigest"`

	Property      string         `json:"property,omitempty" jsonschema:"add-obligation, revise-obligation"`
	Verifier      string         `json:"verifier,omitempty" jsonschema:"the property's verifier"`
	Scope         string         `json:"scope,omitempty" jsonschema:"evidence:<id>"`
	Dependencies  []string       `json:"dependencies,omitempty" jsonschema:"ids of earlier obligations"`
	PropertyScope *PropertyScope `json:"propertyScope,omitempty" jsonschema:"exactly as the link gave it in propertyScopes"`

	EvidenceID   string  `json:"evidence_id,omitempty" jsonschema:"research-verify, experiments"`
	ObligationID string  `json:"obligation_id,omitempty" jsonschema:"research-verify, experiments, revise-obligation"`
	ExperimentID string  `json:"experiment_id,omitempty" jsonschema:"revise-experiment, and optionally research-verify"`
	Budget       *Budget `json:"budget,omitempty" jsonschema:"experiments, and optionally prove"`
	ReceiptID    string  `json:"receipt_id,omitempty" jsonschema:"research-verification, research-link-verification"`
	Offset       int     `json:"offset,omitempty" jsonschema:"research-get, research-audit: obligations to pass over"`
}

// A Budget bounds one run.
type Budget struct {
	TimeoutMs int `json:"timeoutMs" jsonschema:"1 to 600,000; without a budget, 120,000"`
}

// A PropertyScope is exactly what an obligation claims, and a receipt shows.
type PropertyScope struct {
	TargetSHA256      string      `json:"targetSha256"`
	SubjectRef        Ref         `json:"subjectRef"`
	ContractRef       Ref         `json:"contractRef"`
	EnvironmentDigest string      `json:"environmentDigest"`
	Domain            ScopeDomain `json:"domain"`
}

// A ScopeDomain says what is covered: files, model inputs, recordings or native inputs.
type ScopeDomain struct {
	Kind       string   `json:"kind"`
	Cases      int      `json:"cases"`
	Parameters []string `json:"parameters,omitempty"`
	Outputs    []string `json:"outputs,omitempty"`
	Recordings []Ref    `json:"recordings,omitempty"`
	// Inputs spells the native inputs out if they are few. The recordings pin them either way.
	Inputs []string `json:"inputs,omitempty"`
}

// A Reply has the fields that its action gives.
type Reply struct {
	// ID and SHA256 are those of the report or the row that the call made.
	ID     string `json:"id,omitempty"`
	SHA256 string `json:"sha256,omitempty"`
	*Position

	Contract       *Contract                `json:"contract,omitempty"`
	Context        *ContextSummary          `json:"context,omitempty"`
	Recording      *RecordingSummary        `json:"recording,omitempty"`
	PropertyScopes map[string]PropertyScope `json:"propertyScopes,omitempty"`

	*Verification
	*Projection
	Proof *Proof `json:"proof,omitempty"`

	// Next is the natural next call, or nil.
	Next *Request `json:"-"`
	// baseName is the base as the caller named it.
	baseName string
}

// A Position is what the next write must name.
type Position struct {
	ResearchID       string `json:"researchId"`
	TaskRevision     int    `json:"taskRevision"`
	ResearchRevision int    `json:"researchRevision"`
	ScopeDigest      string `json:"scopeDigest"`
	// CandidateMoved means that writes wait for acknowledge-context.
	CandidateMoved bool `json:"candidateMoved,omitempty"`
}

// A Verification is one receipt, with today's view of it.
type Verification struct {
	ReceiptRef     Ref                 `json:"receiptRef"`
	Receipt        json.RawMessage     `json:"receipt"`
	ReportSaved    bool                `json:"reportSaved"`
	Linked         bool                `json:"linked"`
	Validity       projection.Validity `json:"validity"`
	ValidityReason string              `json:"validityReason,omitempty"`

	receipt *Receipt // nil for one of another schema version
}

// A Projection is where a task stands.
type Projection struct {
	// Assessment is "complete" or "unverified".
	Assessment string `json:"assessment"`
	// Closed means complete, with at least one obligation, and every live one closed.
	Closed       bool                      `json:"closed"`
	Diagnostics  []string                  `json:"diagnostics"`
	OmittedOlder int                       `json:"omittedOlder"`
	Totals       map[projection.Status]int `json:"totals"`
	Obligations  []ObligationView          `json:"obligations"`
	// NextOffset is set when more obligations follow than fit.
	NextOffset int `json:"nextOffset,omitempty"`
	// Receipts lists counterexamples first and then the newest, as far as they fit.
	Receipts     []ReceiptView `json:"receipts"`
	ReceiptCount int           `json:"receiptCount"`
}

// An ObligationView is one row of a projection.
type ObligationView struct {
	ID           string            `json:"id"`
	Property     string            `json:"property"`
	Scope        string            `json:"scope"`
	Covers       string            `json:"covers"`
	Dependencies []string          `json:"dependencies"`
	Supersedes   string            `json:"supersedes,omitempty"`
	Status       projection.Status `json:"status"`
	Reason       string            `json:"reason"`
	ReceiptID    string            `json:"receiptId,omitempty"`
}

// A ReceiptView is a receipt in brief.
type ReceiptView struct {
	ID             string              `json:"id"`
	ObligationID   string              `json:"obligationId,omitempty"`
	Result         string              `json:"result,omitempty"`
	Cause          string              `json:"cause,omitempty"`
	Counterexample *Counterexample     `json:"counterexample,omitempty"`
	Linked         bool                `json:"linked"`
	Validity       projection.Validity `json:"validity"`
	ValidityReason string              `json:"validityReason,omitempty"`
}

func digestOf(value any) string { return ledger.Digest(encode(value)) }

// encode is for this package's own types, none of which can fail.
func encode(value any) []byte {
	encoded, _ := json.Marshal(value)
	return encoded
}

// fit returns as many items as encode within a number of bytes.
func fit[T any](items []T, bytes int) []T {
	for i, item := range items {
		if bytes -= len(encode(item)) + 1; bytes < 0 {
			return items[:i]
		}
	}
	return append([]T{}, items...)
}
