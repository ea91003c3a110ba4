package lifecycle

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func TestEveryPathToALandingPassesEveryGate(t *testing.T) {
	reaches := func(without Action) bool {
		seen := []state{proposed}
		for i := 0; i < len(seen); i++ {
			for _, m := range moves {
				if (m.from == seen[i] || m.from == expiry[seen[i]]) && m.on != without && !slices.Contains(seen, m.to) {
					seen = append(seen, m.to)
				}
			}
		}
		return slices.Contains(seen, landed)
	}
	for _, needed := range []Action{Confirm, ConfirmPatch, VerifyPatch, ConfirmCommit, ConfirmLanding} {
		if reaches(needed) || !reaches("") {
			t.Errorf("a change can land without %s, or not at all", needed)
		}
	}
	for _, m := range moves {
		if h, _ := handlerOf(m.on); h.phase == "" || m.from == inDoubt || m.from.ended() || (m.from == failed || m.from == unjudged) && m.to != released {
			t.Errorf("%+v must not be a move", m)
		}
	}
}

func TestAnySequenceKeepsTheInvariants(t *testing.T) {
	reached := map[state]bool{}
	rapid.Check(t, func(t *rapid.T) {
		w := newWorld()
		w.call(filled(Request{Action: Prepare}))
		attempt := func(choose func(*rapid.T, record) Action) func(*rapid.T) {
			return func(t *rapid.T) {
				before := w.records()
				index := len(before) - 1 - min(len(before)-1, rapid.SampledFrom([]int{0, 0, 0, 0, 1}).Draw(t, "age"))
				w.attempt(t, before, index, choose(t, before[index]))
				reached[w.records()[index].stateAt(w.now)] = true
			}
		}
		usual := attempt(func(_ *rapid.T, r record) Action { return append(r.stateAt(w.now).advice(), Prepare)[0] })
		t.Repeat(map[string]func(*rapid.T){
			"usual 1": usual, "usual 2": usual, "usual 3": usual,
			"any": attempt(func(t *rapid.T, _ record) Action { return rapid.SampledFrom(Actions()).Draw(t, "action") }),
			"":    w.checkInvariants,
		})
	})
	for _, m := range moves {
		if !reached[m.from] || !reached[inDoubt] {
			t.Errorf("no sequence reached %q", m.from)
		}
	}
}

func rarely(t *rapid.T, label string) bool { return rapid.IntRange(0, 15).Draw(t, label) == 7 }

// attempt makes one call under drawn conditions, and checks what must hold of any call.
func (w *world) attempt(t *rapid.T, before []record, index int, action Action) {
	r := before[index]
	request := Request{Action: action, ProposalID: r.ProposalID}
	h, acts := handlerOf(action)
	if acts {
		request = *r.requestFor(action)
	}
	request = filled(request)
	request.PatchText += fmt.Sprint(len(w.deeds), w.now)
	wrongDigest := h.needsDigest && rarely(t, "wrong digest")
	if wrongDigest {
		_, digest := h.by.given(&request)
		*digest = r.Patch.ConfirmationDigest + "0"
	}
	w.ending, w.tampered, w.during = smoothly, rarely(t, "tampered"), func() {}
	if rapid.IntRange(0, 5).Draw(t, "mishap") == 3 {
		w.ending = rapid.SampledFrom([]string{refusing, failing, doubtfully, interrupted}).Draw(t, "ending")
	}
	if action == VerifyPatch && rarely(t, "tampered meanwhile") {
		w.during = func() { w.tampered = true }
	}
	dawdle := func(label string) {
		if rarely(t, label) {
			w.now = w.now.Add(draftLife)
		}
	}
	w.answer = func() bool { dawdle("slow answer"); return !rarely(t, "declined") }
	dawdle("late call")
	deeds, questions := len(w.deeds), len(w.questions)

	result := w.call(request)
	after := w.records()[index]
	_, legal := r.stateAt(w.now).after(action)
	changed := after.state != r.state
	if mayAct := legal && !wrongDigest; !mayAct && (len(w.deeds) > deeds || after.version() != r.version() || h.phase != "" && result.Refusal == nil) {
		t.Fatalf("%s had an effect when the proposal %s", action, r.stateAt(w.now))
	}
	if added := len(after.events) - len(r.events); added > 1 || (added == 1) != (changed || h.phase != "" && result.Refusal == nil) {
		t.Fatalf("%s added %d events; the state changed: %v", action, added, changed)
	}
	if after.orphanWarned = r.orphanWarned; after.version() == r.version() && !reflect.DeepEqual(after, r) {
		t.Fatalf("%s changed the record without an event", action)
	}
	gated := slices.Contains([]Action{VerifyPatch, ConfirmCommit, ConfirmLanding, Discard}, action)
	if asked := len(w.questions) - questions; asked > 1 || asked == 1 && (!gated || wrongDigest) {
		t.Fatalf("%s asked %d questions", action, asked)
	}
	for i, other := range w.records()[:len(before)] {
		if i != index && (other.version() != before[i].version() || other.Progress != before[i].Progress) {
			t.Fatalf("%s changed another proposal", action)
		}
	}
	shown, _ := json.Marshal([]any{result.Proposals, result.Events, result.Guidance, result.LiveInspection, result.LandingAssessment, result.ReleaseAssessment})
	if leak := privateText.Find(shown); leak != nil {
		t.Fatalf("%s shows %q in %s", action, leak, shown)
	}
	if whole, _ := json.Marshal(result); action != ExportPatch && bytes.Contains(whole, []byte(`"private diff`)) {
		t.Fatalf("%s returned patch text", action)
	}
}

var privateText = regexp.MustCompile(`private|[0-9a-f]{64}`)

// checkInvariants compares each record with what was really done.
func (w *world) checkInvariants(t *rapid.T) {
	for _, r := range w.records() {
		if r.Worktree == nil {
			continue
		}
		did := func(what string) []deed { return w.did(what, r.Worktree.Path) }
		said := r.view().ExecutionStatus
		for what, claims := range map[string][3]string{
			"apply": {said.Patch, patchApplied, patchNotApplied}, "commit": {said.Commit, commitCreated, commitNotCreated},
			"land": {said.Landing, landingCompleted, landingNotPerformed},
		} {
			done := did(what)
			if len(done) > 1 || claims[0] == claims[1] && len(done) == 0 || claims[0] == claims[2] && len(done) == 1 {
				t.Fatalf("it says %s after %v", claims[0], done)
			}
			if unknown := claims[0] != claims[1] && claims[0] != claims[2]; unknown && (r.state != inDoubt || len(did("release"))+len(did("discard")) > 0) {
				t.Fatalf("%s was cleaned up or left behind", claims[0])
			}
			if len(done) == 1 && done[0].tree != r.Patch.Tree {
				t.Fatalf("%s took %s, not the reviewed %s", what, done[0].tree, r.Patch.Tree)
			}
		}
		runs := did("run")
		passed := len(runs) == 1 && runs[0].tree == "success" && r.Patch.VerificationStatus == verificationPassed
		if len(runs) > 1 || len(did("commit")) > 0 && !passed || len(did("land")) > len(did("commit")) || len(did("discard")) > 0 && len(did("commit")) > 0 {
			t.Fatalf("steps were taken out of order: %v", w.deeds)
		}
		if slices.ContainsFunc(slices.Concat(runs, did("commit"), did("land"), did("discard")), func(d deed) bool { return !d.approved }) {
			t.Fatalf("something was done unapproved: %v", w.deeds)
		}
		if !slices.IsSortedFunc(r.events, func(a, b Event) int { return int(a.CreatedAt.Sub(b.CreatedAt) / time.Second) }) {
			t.Fatal("the events are out of order")
		}
	}
}
