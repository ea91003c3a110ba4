package lifecycle

import (
	"time"

	"repoatlas/shared/refusal"
	"repoatlas/supervisor/internal/gitops"
)

// A Request holds the arguments of any action. Roots, revisions and strategies are never among them.
type Request struct {
	Action Action `json:"action" jsonschema:"the step to take; each result's next names the usual one"`

	SessionID   string          `json:"sessionId,omitempty" jsonschema:"prepare: the report's sessionId from repo_atlas_analyze"`
	Intent      string          `json:"intent,omitempty" jsonschema:"prepare: what the change is for"`
	Targets     []TargetRequest `json:"targets,omitempty" jsonschema:"prepare: every file that the patch may touch, at most 32"`
	EvidenceIDs []string        `json:"evidenceIds,omitempty" jsonschema:"prepare: evidence from this session that supports the change, at most 64"`

	ProposalID         string `json:"proposalId,omitempty" jsonschema:"for every action that takes no patchId, commitId or landingId, except prepare and list"`
	ConfirmationDigest string `json:"confirmationDigest,omitempty" jsonschema:"confirm: the proposal's confirmationDigest"`

	PatchText               string `json:"patchText,omitempty" jsonschema:"prepare-patch: a unified diff against the base commit, with workspace-relative paths, at most 128 KiB"`
	PatchID                 string `json:"patchId,omitempty" jsonschema:"review-patch, export-patch, confirm-patch, reject-patch, verify-patch"`
	PatchConfirmationDigest string `json:"patchConfirmationDigest,omitempty" jsonschema:"export-patch, confirm-patch, verify-patch: the patch's confirmationDigest"`
	VerificationRecipeID    string `json:"verificationRecipeId,omitempty" jsonschema:"verify-patch: the id of a configured read-only recipe"`

	CommitMessage            string `json:"commitMessage,omitempty" jsonschema:"prepare-commit: the whole message, at most 4,096 bytes"`
	CommitID                 string `json:"commitId,omitempty" jsonschema:"confirm-commit, reject-commit"`
	CommitConfirmationDigest string `json:"commitConfirmationDigest,omitempty" jsonschema:"confirm-commit: the commit's confirmationDigest"`

	ResearchID                string `json:"researchId,omitempty" jsonschema:"prepare-landing, optional: land only if every obligation of this research task is closed"`
	LandingID                 string `json:"landingId,omitempty" jsonschema:"confirm-landing, reject-landing"`
	LandingConfirmationDigest string `json:"landingConfirmationDigest,omitempty" jsonschema:"confirm-landing: the landing's confirmationDigest"`

	Limit *float64 `json:"limit,omitempty" jsonschema:"list, history: a whole number from 1 to 100; the default is 50"`
}

// A TargetRequest declares one file.
type TargetRequest struct {
	RelativePath string           `json:"relativePath" jsonschema:"workspace-relative, with /"`
	Operation    gitops.Operation `json:"operation"`
	Rationale    string           `json:"rationale,omitempty"`
}

// A Result answers any action. Status describes the proposal, and Refusal the call.
type Result struct {
	Status          string    `json:"status"`
	OperationStatus string    `json:"operationStatus,omitempty"`
	Reason          string    `json:"reason"`
	Proposal        *Proposal `json:"proposal,omitempty"`
	// AuditID names the gate's decision, for an action that needs one.
	AuditID string `json:"auditId,omitempty"`
	// Omitted says what was cut to keep the result small.
	Omitted string `json:"omitted,omitempty"`

	Verification Verification `json:"verification,omitzero"`
	PatchExport  *PatchExport `json:"patchExport,omitempty"`
	Commit       Commit       `json:"commit,omitzero"`
	Landing      Landing      `json:"landing,omitzero"`

	LiveInspection    *LiveInspection    `json:"liveInspection,omitempty"`
	LandingAssessment *LandingAssessment `json:"landingAssessment,omitempty"`
	ReleaseAssessment *ReleaseAssessment `json:"releaseAssessment,omitempty"`

	SessionOnly bool      `json:"sessionOnly,omitempty"`
	Proposals   []Summary `json:"proposals,omitzero"`
	Events      []Event   `json:"events,omitzero"`
	Guidance    *Guidance `json:"guidance,omitempty"`
	Total       *int      `json:"total,omitempty"`
	Returned    *int      `json:"returned,omitempty"`
	Truncated   *bool     `json:"truncated,omitempty"`

	Refusal *refusal.Error `json:"-"`
	// Next is the usual next call, without the text that only the caller can supply.
	Next *Request `json:"-"`
}

// Statuses of a proposal or a draft.
const (
	statusAwaiting    = "awaiting-confirmation"
	statusConfirmed   = "confirmed"
	statusRejected    = "rejected"
	statusBlocked     = "blocked"
	statusInterrupted = "interrupted"
	statusReleased    = "released"
	statusAvailable   = "available"
)

// Execution statuses.
const (
	patchNotApplied     = "patch-not-applied"
	patchApplied        = "patch-applied"
	patchUnknown        = "patch-application-unknown"
	commitNotCreated    = "commit-not-created"
	commitCreated       = "commit-created"
	commitUnknown       = "commit-creation-unknown"
	landingNotPerformed = "landing-not-performed"
	landingCompleted    = "landing-completed"
	landingUnknown      = "landing-creation-unknown"
	pushNotPerformed    = "push-not-performed"
)

// Execution says what was really done.
type Execution struct {
	Patch   string `json:"patch"`
	Commit  string `json:"commit"`
	Landing string `json:"landing"`
	Push    string `json:"push"`
}

// Progress is what a proposal and its summary have in common. A flag is set only for what was proved.
type Progress struct {
	ProposalID      string    `json:"proposalId"`
	Intent          string    `json:"intent"`
	Status          string    `json:"status"`
	OperationStatus string    `json:"operationStatus"`
	CreatedAt       time.Time `json:"createdAt"`
	ExpiresAt       time.Time `json:"expiresAt"`
	ExecutionStatus Execution `json:"executionStatus"`
	PatchApplied    bool      `json:"patchApplied"`
	CommitCreated   bool      `json:"commitCreated"`
	SourceLanded    bool      `json:"sourceLanded"`
	PushPerformed   bool      `json:"pushPerformed"`
}

// A Proposal is one change, with its latest drafts.
type Proposal struct {
	Progress
	SessionID          string           `json:"sessionId"`
	WorkspaceRoot      string           `json:"workspaceRoot"`
	RepositoryRoot     string           `json:"repositoryRoot"`
	BaseRevision       string           `json:"baseRevision"`
	Targets            []Target         `json:"targets"`
	EvidenceIDs        []string         `json:"evidenceIds"`
	Limitations        []string         `json:"limitations"`
	Risks              []string         `json:"risks"`
	ConfirmationDigest string           `json:"confirmationDigest"`
	Worktree           *gitops.Worktree `json:"worktree,omitempty"`
	Patch              Patch            `json:"patch,omitzero"`
	Commit             Commit           `json:"commit,omitzero"`
	Landing            Landing          `json:"landing,omitzero"`
}

// A Target may be patched only if its status is confirmed.
type Target struct {
	gitops.Target
	Rationale string `json:"rationale"`
	Status    string `json:"status"`
	Reason    string `json:"reason,omitempty"`
}

// A Draft is what a patch, a commit and a landing have in common.
type Draft struct {
	ConfirmationDigest string    `json:"confirmationDigest"`
	Status             string    `json:"status"`
	CreatedAt          time.Time `json:"createdAt"`
	ExpiresAt          time.Time `json:"expiresAt"`
	ExecutionStatus    string    `json:"executionStatus"`
}

// A Patch describes a canonical patch without its text.
type Patch struct {
	PatchID string `json:"patchId"`
	Draft
	// Tree is the id of the tree that it makes.
	Tree               string         `json:"tree"`
	Summary            gitops.Summary `json:"summary"`
	Repairs            []string       `json:"repairs"`
	Limitations        []string       `json:"limitations"`
	VerificationStatus string         `json:"verificationStatus"`
	Verification       Verification   `json:"verification,omitzero"`
}

// A Verification is one attempt to run a recipe on a patch.
type Verification struct {
	VerificationID     string    `json:"verificationId"`
	AuditID            string    `json:"auditId"`
	RecipeID           string    `json:"recipeId"`
	Status             string    `json:"status"`
	Reason             string    `json:"reason"`
	WorktreeIdentity   string    `json:"worktreeIdentity"`
	Stdout             string    `json:"stdout"`
	Stderr             string    `json:"stderr"`
	OutputTruncated    bool      `json:"outputTruncated"`
	Redacted           bool      `json:"redacted"`
	RedactedMatchCount int       `json:"redactedMatchCount"`
	ExitCode           *int      `json:"exitCode,omitempty"`
	Signal             string    `json:"signal,omitempty"`
	Notes              []string  `json:"notes,omitempty"`
	CreatedAt          time.Time `json:"createdAt"`
}

// A Commit is made in the worktree.
type Commit struct {
	CommitID string `json:"commitId"`
	Draft
	Message         string `json:"message"`
	ApprovalAuditID string `json:"approvalAuditId,omitempty"`
	Revision        string `json:"revision,omitempty"`
}

// A Landing fast-forwards the user's branch to that commit.
type Landing struct {
	LandingID string `json:"landingId"`
	Draft
	SourcePath      string `json:"sourcePath"`
	SourceRevision  string `json:"sourceRevision"`
	CommitRevision  string `json:"commitRevision"`
	Branch          string `json:"branch"`
	ResearchID      string `json:"researchId,omitempty"`
	ApprovalAuditID string `json:"approvalAuditId,omitempty"`
	LandedRevision  string `json:"landedRevision,omitempty"`
}

// A PatchExport is the only object that holds patch text.
type PatchExport struct {
	PatchID            string         `json:"patchId"`
	ProposalID         string         `json:"proposalId"`
	ConfirmationDigest string         `json:"confirmationDigest"`
	PatchText          string         `json:"patchText"`
	Summary            gitops.Summary `json:"summary"`
	SessionOnly        bool           `json:"sessionOnly"`
	ExportedAt         time.Time      `json:"exportedAt"`
}
