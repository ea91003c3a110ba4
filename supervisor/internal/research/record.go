package research

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"repoatlas/contracts/gen/modelv1"
	"repoatlas/shared/domain"
	"repoatlas/supervisor/internal/gate"
	"repoatlas/supervisor/internal/recipe"
)

const (
	maxScratchFiles = 16
	maxScratchBytes = 16 << 20
	maxShownBytes   = 500
)

// A Recording is what the driver reported of native calls to a program's candidate.
type Recording struct {
	ProgramRef    Ref      `json:"programRef"`
	RecipeID      string   `json:"recipeId"`
	Complete      bool     `json:"complete"`
	Runtime       string   `json:"runtime"`
	ProgramSHA256 string   `json:"programSha256"`
	BodySHA256    string   `json:"bodySha256"`
	Files         Pins     `json:"files"`
	Records       []Record `json:"records"`
}

// A Record is one native call. Its result may be cut, and the hash is of all of it.
type Record struct {
	Arguments []string `json:"arguments"`
	Result    string   `json:"result"`
	SHA256    string   `json:"sha256"`
}

// A RecordingSummary says how the run went, with its first records.
type RecordingSummary struct {
	AuditID     string        `json:"auditId"`
	Status      recipe.Status `json:"status"`
	Reason      string        `json:"reason"`
	Stderr      string        `json:"stderr,omitempty"`
	Complete    bool          `json:"complete"`
	Runtime     string        `json:"runtime,omitempty"`
	Records     []Record      `json:"records"`
	RecordCount int           `json:"recordCount"`
}

// inputTexts takes an argument list as text, as a JSON array, or as the one argument.
func inputTexts(inputs []json.RawMessage) []string {
	texts := make([]string, len(inputs))
	for i, input := range inputs {
		if texts[i] = strings.TrimSpace(string(input)); strings.HasPrefix(texts[i], "[") {
			texts[i] = texts[i][1 : len(texts[i])-1]
		} else if strings.HasPrefix(texts[i], `"`) {
			_ = json.Unmarshal(input, &texts[i])
		}
	}
	return texts
}

func (c *call) record(request Request) (Reply, error) {
	if c.RecordWith == "" {
		return Reply{}, blocked("recording-not-configured", "the person sets research.recordWith to a read-only recipe whose command is node",
			"no recipe is configured for recording")
	}
	texts := inputTexts(request.Inputs)
	inputs, err := domain.ParseInputs(texts)
	if err != nil {
		return Reply{}, err
	}
	reports, err := c.chainFrom(*request.ProgramRef, programKind)
	if err != nil {
		return Reply{}, err
	}
	plan, err := c.planRecording(reports, texts)
	if err != nil {
		return Reply{}, err
	}
	auditID, err := c.Gate.Pass(c.ctx, gate.Request{
		Action: "record", Effect: plan.Effect(), Version: reports.programRef.SHA256,
		Question: fmt.Sprintf("Run %s from %s natively on %s, and record the results?\n\n%s",
			reports.contract.target(), reports.contract.Candidate, counted(len(inputs), "input"), plan.Description()),
	})
	if err != nil {
		return Reply{}, err
	}
	result, err := plan.Run(c.ctx)
	if err != nil {
		return Reply{}, err
	}
	recording, err := c.collect(reports, texts, inputs, result)
	if err != nil {
		return Reply{}, err
	}
	ref, err := c.save(recordingKind, recording)
	reply := Reply{ID: ref.ID, SHA256: ref.SHA256, Recording: &RecordingSummary{
		AuditID: auditID, Status: result.Status, Reason: result.Reason, Stderr: clip(result.Stderr, 4*maxShownBytes),
		Complete: recording.Complete, Runtime: recording.Runtime, Records: fit(recording.Records, 6000), RecordCount: len(recording.Records),
	}}
	if recording.Complete {
		reply.Next = &Request{Action: "function-check", ProgramRef: &reports.programRef, RecordingRefs: []Ref{ref}}
	}
	return reply, err
}

// planRecording names no worktree: the bundle is all that the driver loads.
func (c *call) planRecording(reports *chain, inputs []string) (*recipe.Plan, error) {
	subject, err := c.pinnedSubject(reports.contract, reports.contract.Tree, reports.context.Candidate)
	if err != nil {
		return nil, err
	}
	for _, source := range subject.GetSources() {
		if source.GetRedacted() {
			return nil, blocked("unsupported", "move the secret out of the file", "a secret was redacted in %s, so its real bytes are not known", source.GetPath())
		}
	}
	staged, err := build(c, func(ctx context.Context, w Worker) (*modelv1.StageResponse, error) {
		return w.Stage(ctx, &modelv1.StageRequest{Subject: subject, Inputs: inputs, Outputs: reports.contract.outputPositions()})
	})
	if err != nil {
		return nil, err
	}
	return c.Recipes.Prepare(c.ctx, recipe.Request{RecipeID: c.RecordWith, ReadOnly: true, Scratch: recipe.Scratch{
		Inputs: staged.GetFiles(), Argument: staged.GetDriver(), MaxFiles: maxScratchFiles, MaxBytes: maxScratchBytes,
	}})
}

func (c *call) collect(reports *chain, texts []string, inputs [][]*domain.Value, result recipe.Result) (Recording, error) {
	response, err := build(c, func(ctx context.Context, w Worker) (*modelv1.CollectResponse, error) {
		return w.Collect(ctx, &modelv1.CollectRequest{Path: reports.contract.Path, Inputs: texts, Files: result.Outputs})
	})
	found := response.GetRecording()
	if err == nil && (len(found.GetRecords()) > len(inputs) || len(found.GetFiles()) > 2*maxContextFiles) {
		err = misbehaved("more records than were asked for")
	}
	if err != nil {
		return Recording{}, err
	}
	recording := Recording{
		ProgramRef: reports.programRef, RecipeID: c.RecordWith, Files: Pins{}, Runtime: clip(found.GetRuntime(), maxNameBytes),
		ProgramSHA256: clip(found.GetProgramSha256(), maxNameBytes), BodySHA256: clip(found.GetBodySha256(), maxNameBytes),
		// A redaction changes a result, which would then pass for a counterexample.
		Complete: found.GetComplete() && result.Status == recipe.Success && !result.OutputsTruncated && !result.OutputsRedacted,
	}
	for _, file := range found.GetFiles() {
		recording.Files[clip(file.GetPath(), maxPathBytes)] = clip(file.GetSha256(), maxNameBytes)
	}
	for i, record := range found.GetRecords() {
		recording.Records = append(recording.Records,
			Record{Arguments: domain.Texts(inputs[i]), Result: clip(record.GetShown(), maxShownBytes), SHA256: clip(record.GetSha256(), maxNameBytes)})
	}
	return recording, nil
}

func (r Recording) proto() *modelv1.Recording {
	recording := &modelv1.Recording{Complete: r.Complete, ProgramSha256: r.ProgramSHA256, BodySha256: r.BodySHA256, Files: r.Files.proto()}
	for _, record := range r.Records {
		recording.Records = append(recording.Records, &modelv1.Record{Arguments: record.Arguments, Sha256: record.SHA256, Shown: record.Result})
	}
	return recording
}
