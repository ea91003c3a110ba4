package research

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"repoatlas/shared/domain"
	"repoatlas/supervisor/internal/ledger"
)

// The kinds of report, each of which names the one before it. An id starts with its kind.
const (
	contractKind  = "contract"
	contextKind   = "context"
	programKind   = "program"
	recordingKind = "recording"
	checkKind     = "check"
)

const maxCheckRecordings = 8

// A Check offers a program, and recordings of it, as evidence. Nothing has been verified yet.
type Check struct {
	ProgramRef    Ref   `json:"programRef"`
	RecordingRefs []Ref `json:"recordingRefs"`
}

// A chain is a report with all that it rests on.
type chain struct {
	contractRef, contextRef, programRef, checkRef Ref

	contract      Contract
	context       Context
	program       Program
	recordingRefs []Ref
	recordings    []Recording
}

func kindOf(ref Ref) string { kind, _, _ := strings.Cut(ref.ID, "-"); return kind }

func (c *call) save(kind string, report any) (Ref, error) {
	return c.Ledger.SaveReport(c.ctx, kind, encode(report))
}

// load also returns the report's size.
func (c *call) load(ref Ref, kind string, report any) (int, error) {
	if kindOf(ref) != kind {
		return 0, badInput("report-kind", "give the id and sha256 that the matching action returned", "%.80q is not a %s report", ref.ID, kind)
	}
	body, err := c.Ledger.Report(c.ctx, ref)
	switch {
	case errors.Is(err, ledger.ErrNotFound):
		return 0, badInput("report-unknown", "make the report again, and use its id and sha256", "there is no report %.80q", ref.ID)
	case errors.Is(err, ledger.ErrCorrupt):
		return 0, blocked("report-altered", "give the sha256 that came with the id; if that is the one, the ledger was edited",
			"the report %s does not have that hash", ref.ID)
	case err != nil:
		return 0, err
	}
	return len(body), json.Unmarshal(body, report)
}

// chainFrom loads a report and those before it.
func (c *call) chainFrom(ref Ref, kind string) (reports *chain, err error) {
	reports = &chain{}
	switch kind {
	case checkKind:
		var check Check
		if _, err = c.load(ref, checkKind, &check); err == nil {
			err = c.addRecordings(reports, check.RecordingRefs)
		}
		if err != nil {
			return nil, err
		}
		reports.checkRef, ref = ref, check.ProgramRef
		fallthrough
	case programKind:
		if _, err = c.load(ref, programKind, &reports.program); err != nil {
			return nil, err
		}
		reports.programRef, ref = ref, reports.program.ContextRef
		fallthrough
	case contextKind:
		if _, err = c.load(ref, contextKind, &reports.context); err != nil {
			return nil, err
		}
		reports.contextRef, ref = ref, reports.context.ContractRef
	}
	reports.contractRef = ref
	_, err = c.load(ref, contractKind, &reports.contract)
	return reports, err
}

// addRecordings keeps one receipt's inputs within what one read may recheck.
func (c *call) addRecordings(reports *chain, refs []Ref) error {
	const maxBytes = maxReadBytes * 3 / 4
	steps, bytes := 0, 0
	for i, ref := range refs {
		var recording Recording
		size, err := c.load(ref, recordingKind, &recording)
		if err != nil {
			return err
		}
		steps, bytes = steps+len(recording.Records), bytes+size
		if i >= maxCheckRecordings || steps > maxReadSteps || bytes > maxBytes || slices.Contains(refs[:i], ref) {
			return badInput("recordings-too-many", "make a check of each part", "a check takes at most %d different recordings, of %s records and %d MiB in all",
				maxCheckRecordings, domain.Count(maxReadSteps), maxBytes>>20)
		}
		reports.recordingRefs, reports.recordings = append(reports.recordingRefs, ref), append(reports.recordings, recording)
	}
	return nil
}

func (c *call) functionCheck(request Request) (Reply, error) {
	reports, err := c.chainFrom(*request.ProgramRef, programKind)
	if err == nil {
		err = c.addRecordings(reports, request.RecordingRefs)
	}
	if err == nil {
		reports.checkRef, err = c.save(checkKind, Check{ProgramRef: reports.programRef, RecordingRefs: append([]Ref{}, request.RecordingRefs...)})
	}
	if err != nil {
		return Reply{}, err
	}
	latest := c.remember(func(r *recollection) { r.check = reports })
	reply := Reply{
		ID: reports.checkRef.ID, SHA256: reports.checkRef.SHA256,
		Next: &Request{Action: "research-update", Operation: "initialize", ProposalID: reports.contract.ProposalID},
	}
	// Go on with the task in hand if it is about this function.
	if t, err := c.task(latest.task); err == nil && t.candidate == reports.contract.Candidate && t.target == reports.contract.target() {
		reply.Next = t.advise(reports)
	}
	return reply, nil
}

// scopes says what each verifier could show from the reports.
func (reports *chain) scopes() (map[string]PropertyScope, error) {
	contract, candidate := reports.contract, reports.context.Candidate
	scopes := map[string]PropertyScope{}
	add := func(property string, subject Ref, covered ScopeDomain) {
		rule, _ := ruleFor(property)
		scopes[property] = PropertyScope{
			TargetSHA256: candidate.Files[candidate.Function.Path], SubjectRef: subject, ContractRef: reports.contractRef,
			EnvironmentDigest: rule.environment(), Domain: covered,
		}
	}
	if reports.checkRef == (Ref{}) {
		add(ContextProperty, reports.contextRef, ScopeDomain{Kind: "files", Cases: len(reports.context.Base.Files) + len(candidate.Files)})
		return scopes, nil
	}
	add(ModelProperty, reports.programRef, ScopeDomain{Kind: "model-inputs", Cases: contract.Cases, Parameters: contract.Domains, Outputs: contract.Outputs})
	if len(reports.recordings) == 0 {
		return scopes, nil
	}
	native, err := reports.nativeDomain()
	add(BindingProperty, reports.programRef, ScopeDomain{Kind: "recordings", Cases: len(reports.recordings), Recordings: reports.recordingRefs})
	add(ConformanceProperty, reports.programRef, native)
	return scopes, err
}

// nativeDomain is the recorded inputs that lie in the contract's domain. Each recording counts alone.
func (reports *chain) nativeDomain() (ScopeDomain, error) {
	const listBytes = 1024
	native := ScopeDomain{Kind: "native-inputs", Outputs: reports.contract.Outputs, Recordings: reports.recordingRefs}
	whole, err := domain.Parse(reports.contract.Domains)
	if err != nil {
		return native, err
	}
	locate := whole.Locator()
	for _, recording := range reports.recordings {
		seen := map[int]bool{}
		for _, record := range recording.Records {
			if index, inDomain := locate(record.Arguments); inDomain && !seen[index] {
				seen[index] = true
				native.Inputs = append(native.Inputs, whole.Describe(index))
			}
		}
	}
	if native.Cases = len(native.Inputs); len(fit(native.Inputs, listBytes)) < native.Cases {
		native.Inputs = nil
	}
	return native, nil
}
