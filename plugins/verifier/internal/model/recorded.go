package model

import (
	"fmt"
	"slices"
	"strings"

	"repoatlas/contracts/gen/modelv1"
	"repoatlas/plugins/verifier/internal/model/language"
)

func (r *run) bindRecordings() (*verdict, error) {
	program, err := r.program(candidate)
	if err != nil {
		return nil, err
	}
	fault, err := r.unbound(program)
	if fault != nil {
		return &verdict{Result: language.Fail, Cause: "source-differs", Detail: "a recording is of other source", Counterexample: fault}, nil
	}
	return &verdict{Result: language.Pass, Checked: uint32(len(r.GetRecordings()))}, err
}

// unbound returns the first way in which a recording is not of the candidate's context.
func (r *run) unbound(program language.Program) (*modelv1.Counterexample, error) {
	if len(r.GetRecordings()) == 0 {
		return nil, language.Doubt("recording-missing", "there is no recording")
	}
	body, err := program.BodySHA256()
	if err != nil {
		return nil, about(candidate, err, "")
	}
	for i, recording := range r.GetRecordings() {
		if !recording.GetComplete() {
			return nil, language.Doubt("recording-incomplete", "recording %d lacks records or its end marker", i+1)
		}
		for _, part := range []struct{ name, expected, actual string }{
			{"files", listFiles(r.GetCandidate().GetContext().GetFiles()), listFiles(recording.GetFiles())},
			{"function", body, recording.GetBodySha256()},
			{"program", program.SHA256(), recording.GetProgramSha256()},
		} {
			if part.expected != part.actual {
				return differ(fmt.Sprintf("the %s of recording %d", part.name, i+1), part.expected, part.actual), nil
			}
		}
	}
	return nil, nil
}

func listFiles(files []*modelv1.FileHash) string {
	var listed []string
	for _, file := range files {
		listed = append(listed, file.GetPath()+" "+file.GetSha256())
	}
	slices.Sort(listed)
	return strings.Join(listed, ", ")
}

func (r *run) compareRecordings() (*verdict, error) {
	program, err := r.program(candidate)
	if err != nil {
		return nil, err
	}
	if fault, err := r.unbound(program); err != nil {
		return nil, err
	} else if fault != nil {
		return nil, language.Doubt("source-differs", "%s is not this context's, so its results show nothing", fault.GetInput())
	}

	model, locate := &machine{run: r, side: candidate, program: program}, r.domain.Locator()
	var cases tally
	for _, recording := range r.GetRecordings() {
		covered := map[int]bool{}
		for _, record := range recording.GetRecords() {
			index, inDomain := locate(record.GetArguments())
			if !inDomain {
				continue
			}
			switch modelled := model.observe(index); {
			case modelled.err != nil:
				if cases.note(modelled.err) {
					return cases.result(), nil
				}
			case language.Digest(modelled.seen.Text) != record.GetSha256():
				return cases.fail("the model and the recording differ", &modelv1.Counterexample{
					Input: shown(r.domain.Describe(index)), Expected: shown(modelled.seen.Text), Actual: record.GetShown(),
				}), nil
			case !covered[index]:
				covered[index] = true
				cases.agree(modelled.seen)
			}
		}
	}
	return cases.result(), nil
}
