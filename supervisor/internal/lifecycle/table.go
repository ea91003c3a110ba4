package lifecycle

import "slices"

// An Action is one call of repo_atlas_change_proposal.
type Action string

// The actions.
const (
	Prepare        Action = "prepare"
	Confirm        Action = "confirm"
	Reject         Action = "reject"
	Release        Action = "release"
	Discard        Action = "discard"
	PreparePatch   Action = "prepare-patch"
	ConfirmPatch   Action = "confirm-patch"
	RejectPatch    Action = "reject-patch"
	VerifyPatch    Action = "verify-patch"
	PrepareCommit  Action = "prepare-commit"
	ConfirmCommit  Action = "confirm-commit"
	RejectCommit   Action = "reject-commit"
	PrepareLanding Action = "prepare-landing"
	ConfirmLanding Action = "confirm-landing"
	RejectLanding  Action = "reject-landing"

	ReviewPatch     Action = "review-patch"
	ExportPatch     Action = "export-patch"
	Inspect         Action = "inspect"
	InspectLive     Action = "inspect-live"
	InspectLanding  Action = "inspect-landing"
	InspectRelease  Action = "inspect-release"
	InspectRecovery Action = "inspect-recovery"
	List            Action = "list"
	History         Action = "history"
)

// A state is named by a fixed phrase that finishes "the proposal ...", which is safe to show anywhere.
type state string

const (
	proposed        state = "awaits confirmation"
	proposalExpired state = "has expired unconfirmed, and can be prepared again"
	isolated        state = "has a worktree and awaits a patch"
	patchDrafted    state = "has a patch that awaits confirmation"
	patchExpired    state = "has a patch draft that has expired"
	applied         state = "has an applied patch that awaits verification"
	verified        state = "has a verified patch and awaits a commit message"
	failed          state = "has an applied patch that failed its verification, which is final"
	unjudged        state = "has an applied patch whose verification ran without a verdict, which is final"
	commitDrafted   state = "has a commit that awaits confirmation"
	commitExpired   state = "has a commit draft that has expired"
	committed       state = "has a commit that is not landed, which a release would orphan"
	landingDrafted  state = "has a landing that awaits confirmation; a release would orphan its commit"
	landingExpired  state = "has a landing draft that has expired; a release would orphan its commit"
	landed          state = "has landed"
	rejected        state = "was rejected"
	released        state = "was released"
	inDoubt         state = "began a step whose outcome is unknown; everything is kept for a person to review"
)

// expiry says what a state becomes when its draft has waited too long.
var expiry = map[state]state{
	proposed: proposalExpired, patchDrafted: patchExpired, commitDrafted: commitExpired, landingDrafted: landingExpired,
}

type move struct {
	from state
	on   Action
	to   state
	// advised moves are offered by guidance and `next`, the first of a state before the others.
	advised bool
}

const advised, tolerated = true, false

// moves lists every legal move. Anything absent is refused. Besides these, a verification that ran
// may end in failed or unjudged, and any mutation that began may end inDoubt.
var moves = []move{
	{proposed, Confirm, isolated, advised},
	{proposed, Reject, rejected, advised},
	{proposalExpired, Reject, rejected, advised},

	{isolated, PreparePatch, patchDrafted, advised},
	{isolated, Release, released, advised},
	{patchDrafted, ConfirmPatch, applied, advised},
	{patchDrafted, RejectPatch, isolated, advised},
	{patchDrafted, Release, released, advised},
	{patchExpired, PreparePatch, patchDrafted, advised},
	{patchExpired, RejectPatch, isolated, advised},
	{patchExpired, Release, released, advised},

	{applied, VerifyPatch, verified, advised},
	{applied, Discard, released, advised},
	{failed, Discard, released, advised},
	{unjudged, Discard, released, tolerated},

	{verified, PrepareCommit, commitDrafted, advised},
	{verified, Discard, released, advised},
	{commitDrafted, ConfirmCommit, committed, advised},
	{commitDrafted, RejectCommit, verified, advised},
	{commitDrafted, Discard, released, advised},
	{commitExpired, PrepareCommit, commitDrafted, advised},
	{commitExpired, RejectCommit, verified, advised},
	{commitExpired, Discard, released, advised},

	// These succeed only once a person has undone the patch by hand.
	{applied, Release, released, tolerated},
	{failed, Release, released, tolerated},
	{unjudged, Release, released, tolerated},
	{verified, Release, released, tolerated},
	{commitDrafted, Release, released, tolerated},
	{commitExpired, Release, released, tolerated},

	{committed, PrepareLanding, landingDrafted, advised},
	{committed, Release, released, advised},
	{landingDrafted, ConfirmLanding, landed, advised},
	{landingDrafted, RejectLanding, committed, advised},
	{landingDrafted, Release, released, advised},
	{landingExpired, PrepareLanding, landingDrafted, advised},
	{landingExpired, RejectLanding, committed, advised},
	{landingExpired, Release, released, advised},
	{landed, Release, released, advised},
}

func (s state) after(action Action) (state, bool) {
	index := slices.IndexFunc(moves, func(m move) bool { return m.from == s && m.on == action })
	if index < 0 {
		return s, false
	}
	return moves[index].to, true
}

func (s state) advice() []Action {
	actions := []Action{}
	for _, m := range moves {
		if m.from == s && m.advised {
			actions = append(actions, m.on)
		}
	}
	return actions
}

func (s state) ended() bool { return s == rejected || s == released }

func (s state) sentence() string { return "the proposal " + string(s) }
