package model

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"repoatlas/contracts/gen/modelv1"
	"repoatlas/plugins/verifier/internal/model/language"
	"repoatlas/shared/domain"
	"repoatlas/shared/refusal"
)

type verdict = modelv1.VerifyResponse

// A run is one use of a verifier.
type run struct {
	*modelv1.VerifyRequest
	language language.Language
	domain   domain.Domain
	watch    *watch
}

var verifiers = map[string]func(*run) (*verdict, error){
	"vm-context-audit-v1":     (*run).auditContext,
	"vm-recorded-source-v1":   (*run).bindRecordings,
	"vm-finite-model-v1":      (*run).compareModels,
	"vm-recorded-function-v1": (*run).compareRecordings,
}

func (service) Verify(ctx context.Context, request *modelv1.VerifyRequest) (*modelv1.VerifyResponse, error) {
	verifier := verifiers[request.GetVerifier()]
	if verifier == nil {
		return nil, refusal.BadInput("verifier-unknown", fmt.Sprintf("there is no verifier %.80q", request.GetVerifier()), "name a registered one")
	}
	r := &run{VerifyRequest: request}
	var err error
	if r.language, err = languageOf(request.GetCandidate().GetSubject().GetPath()); err != nil {
		return nil, err
	}
	if r.domain, err = domain.Parse(request.GetDomains()); err != nil {
		return nil, err
	}
	r.watch = &watch{domain: r.domain}
	answer, err := r.watch.over(ctx, time.Duration(request.GetTimeoutMs())*time.Millisecond, func() (*verdict, error) {
		if err := r.refuseRedactions(); err != nil {
			return nil, err
		}
		return verifier(r)
	})
	if stop, stopped := errors.AsType[*language.Stop](err); stopped {
		answer, err = stoppedBy(stop, &verdict{Checked: r.watch.checked.Load()}), nil
	}
	if err != nil {
		return nil, err
	}
	answer.Runtime = r.language.Runtime()
	return answer, nil
}

func stoppedBy(stop *language.Stop, so *verdict) *verdict {
	so.Result, so.Cause, so.Detail = stop.Result, stop.Cause, shown(stop.Detail)
	return so
}

func (r *run) sides() [2]*modelv1.Side { return [2]*modelv1.Side{r.GetBase(), r.GetCandidate()} }

const (
	base = iota
	candidate
)

var sideNames = [2]string{"the base", "the candidate"}

// about makes a sentence of a stop.
func about(side int, err error, where string) error {
	stop, stopped := errors.AsType[*language.Stop](err)
	if !stopped {
		return err
	}
	placed := *stop
	placed.Detail = sideNames[side] + " " + stop.Detail
	if where != "" {
		placed.Detail += ", on " + where
	}
	return &placed
}

func (r *run) refuseRedactions() error {
	for i, side := range r.sides() {
		for _, source := range side.GetSubject().GetSources() {
			needed := slices.ContainsFunc(side.GetContext().GetFiles(), func(file *modelv1.FileHash) bool { return file.GetPath() == source.GetPath() })
			if source.GetRedacted() && needed {
				return about(i, language.Refuse("redacted", "needs %s, where a secret was redacted, so its real bytes are not known", source.GetPath()), "")
			}
		}
	}
	return nil
}

func (r *run) auditContext() (*verdict, error) {
	answer := &verdict{Result: language.Pass}
	for i, side := range r.sides() {
		fault, err := r.language.Audit(side.GetSubject(), side.GetContext())
		if wanted, more := errors.AsType[language.Wanted](err); more {
			*[]*[]string{&answer.WantedBase, &answer.WantedCandidate}[i] = wanted
		} else if err != nil {
			return nil, about(i, err, "")
		}
		if fault != nil {
			return &verdict{Result: language.Fail, Cause: "context-differs", Detail: sideNames[i] + "'s context does not follow from its files", Counterexample: fault}, nil
		}
		answer.Checked += uint32(len(side.GetContext().GetFiles()))
	}
	return answer, nil
}

// program rebuilds what a report pinned.
func (r *run) program(side int) (language.Program, error) {
	pinned := r.sides()[side]
	program, err := r.language.Build(pinned.GetSubject())
	if err == nil && program.SHA256() != pinned.GetProgramSha256() {
		err = &language.Stop{Result: language.Error, Cause: "program-differs", Detail: "no longer bundles to the program that was pinned"}
	}
	return program, about(side, err, "")
}

// differ shows two results from where they part.
func differ(input, expected, actual string) *modelv1.Counterexample {
	common := 0
	for common < min(len(expected), len(actual)) && expected[common] == actual[common] {
		common++
	}
	return &modelv1.Counterexample{Input: shown(input), Expected: shownFrom(expected, common), Actual: shownFrom(actual, common)}
}

// A tally turns the cases of a run into its result.
type tally struct {
	verdict
	doubt *language.Stop
}

func (t *tally) agree(seen language.Observation) {
	if t.Checked++; !seen.Threw {
		t.Returned++
	}
}

// note reports whether the run must end. After a mere doubt a counterexample may still be found.
func (t *tally) note(err error) (fatal bool) {
	stop, stopped := errors.AsType[*language.Stop](err)
	if !stopped {
		stop = &language.Stop{Result: language.Error, Cause: "engine-fault", Detail: err.Error(), Fatal: true}
	}
	if t.doubt == nil || stop.Fatal {
		t.doubt = stop
	}
	return stop.Fatal
}

func (t *tally) fail(detail string, counterexample *modelv1.Counterexample) *verdict {
	t.Result, t.Cause, t.Detail, t.Counterexample = language.Fail, "results-differ", detail, counterexample
	return &t.verdict
}

func (t *tally) result() *verdict {
	switch {
	case t.doubt != nil:
		return stoppedBy(t.doubt, &t.verdict)
	case t.Checked == 0:
		return stoppedBy(language.Doubt("nothing-in-domain", "no recorded input lies in the domain"), &t.verdict)
	case t.Returned == 0:
		return stoppedBy(language.Doubt("always-throws", "the function throws on every input, so agreement shows nothing"), &t.verdict)
	}
	t.Result = language.Pass
	return &t.verdict
}
