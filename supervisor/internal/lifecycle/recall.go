package lifecycle

import (
	"math"
	"slices"
	"time"

	"repoatlas/shared/refusal"
)

const (
	defaultLimit, maxLimit = 50, 100
	maxListedIntentBytes   = 200
)

// A Summary holds no path, digest, evidence, patch text or commit message. Nor does an Event or Guidance.
type Summary struct {
	Progress
	TargetCount          int           `json:"targetCount"`
	ConfirmedTargetCount int           `json:"confirmedTargetCount"`
	Patch                *DraftSummary `json:"patch,omitempty"`
	Commit               *DraftSummary `json:"commit,omitempty"`
	Landing              *DraftSummary `json:"landing,omitempty"`
}

// A DraftSummary has one of the three ids.
type DraftSummary struct {
	PatchID            string `json:"patchId,omitempty"`
	CommitID           string `json:"commitId,omitempty"`
	LandingID          string `json:"landingId,omitempty"`
	Status             string `json:"status"`
	ExecutionStatus    string `json:"executionStatus"`
	VerificationStatus string `json:"verificationStatus,omitempty"`
}

// An Event records one change of state.
type Event struct {
	EventID         string    `json:"eventId"`
	ProposalID      string    `json:"proposalId"`
	Phase           string    `json:"phase"`
	Status          string    `json:"status"`
	OperationStatus string    `json:"operationStatus"`
	ExecutionStatus Execution `json:"executionStatus"`
	Reason          string    `json:"reason"`
	CreatedAt       time.Time `json:"createdAt"`
	SessionOnly     bool      `json:"sessionOnly"`
}

// Guidance says what can be done with a proposal. It authorises nothing.
type Guidance struct {
	ProposalID           string   `json:"proposalId"`
	Proposal             Summary  `json:"proposal"`
	Recommendation       string   `json:"recommendation"`
	AllowedActions       []Action `json:"allowedActions"`
	ManualReviewRequired bool     `json:"manualReviewRequired"`
	Reason               string   `json:"reason"`
	SessionOnly          bool     `json:"sessionOnly"`
}

func (r *record) summary() Summary {
	drafted := func(summary DraftSummary, draft Draft) *DraftSummary {
		if summary.Status, summary.ExecutionStatus = draft.Status, draft.ExecutionStatus; draft.Status == "" {
			return nil
		}
		return &summary
	}
	summary := Summary{
		Progress: r.view().Progress, TargetCount: len(r.Targets), ConfirmedTargetCount: len(r.confirmedTargets()),
		Patch:   drafted(DraftSummary{PatchID: r.Patch.PatchID, VerificationStatus: r.Patch.VerificationStatus}, r.Patch.Draft),
		Commit:  drafted(DraftSummary{CommitID: r.Commit.CommitID}, r.Commit.Draft),
		Landing: drafted(DraftSummary{LandingID: r.Landing.LandingID}, r.Landing.Draft),
	}
	summary.Intent = clipHead(summary.Intent, maxListedIntentBytes)
	return summary
}

func recalled(reason string, err error) *Result {
	if err != nil {
		refused := refusal.From(err)
		return &Result{Status: statusBlocked, Reason: refused.Reason, Refusal: refused, SessionOnly: true}
	}
	return &Result{Status: statusAvailable, Reason: reason, SessionOnly: true}
}

// page returns the first of items, and counts them in result. After a refusal it reveals nothing.
func page[Item any](result *Result, items []Item, limit *float64) []Item {
	const envelopeBytes = 512
	count := defaultLimit
	if limit != nil && result.Refusal == nil {
		if count = int(*limit); *limit != math.Trunc(*limit) || *limit < 1 || *limit > maxLimit {
			*result = *recalled("", refusal.BadInput("limit-invalid", "limit is not a whole number from 1 to 100", "give one, or leave it out"))
		}
	}
	if result.Refusal != nil {
		result.Returned, result.Truncated = new(0), new(false)
		return []Item{}
	}
	shown := append([]Item{}, items[:min(len(items), count)]...)
	for limit == nil && encodedSize(shown) > maxResultBytes-envelopeBytes {
		shown, result.Omitted = shown[:len(shown)-1], "Older entries were left out to keep the result small. Give limit to get them."
	}
	result.Total, result.Returned, result.Truncated = new(len(items)), new(len(shown)), new(len(shown) < len(items))
	return shown
}

func (m *Manager) list(request Request) *Result {
	var summaries []Summary
	for _, r := range slices.Backward(m.records()) {
		summaries = append(summaries, r.summary())
	}
	result := recalled("this session's proposals, newest first", nil)
	proposals := page(result, summaries, request.Limit)
	result.Proposals = proposals
	return result
}

func (m *Manager) history(request Request) *Result {
	var events []Event
	found, err := m.find(proposalKey, request.ProposalID)
	if err == nil {
		events = slices.Clone(m.read(found).events)
	}
	result := recalled("the proposal's latest events, oldest first", err)
	slices.Reverse(events)
	events = page(result, events, request.Limit)
	slices.Reverse(events)
	result.Events = events
	return result
}

func (m *Manager) guide(request Request) *Result {
	found, err := m.find(proposalKey, request.ProposalID)
	if err != nil {
		return recalled("", err)
	}
	r := m.read(found)
	current := r.stateAt(m.now())
	guidance := &Guidance{ProposalID: r.ProposalID, Proposal: r.summary(), AllowedActions: current.advice(), Reason: current.sentence(), SessionOnly: true}
	switch {
	case len(guidance.AllowedActions) > 0:
		guidance.Recommendation = string(guidance.AllowedActions[0])
	case current.ended():
		guidance.Recommendation = "no-action"
	default:
		guidance.Recommendation, guidance.ManualReviewRequired = "manual-review-required", true
	}
	result := recalled(guidance.Reason, nil)
	result.Guidance = guidance
	return result
}
