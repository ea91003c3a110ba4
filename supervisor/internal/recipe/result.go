package recipe

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"repoatlas/contracts/capability"
	"repoatlas/contracts/gen/verifierv1"
	"repoatlas/shared/confine"
	"repoatlas/shared/refusal"
	"repoatlas/shared/sandbox"
	"repoatlas/supervisor/internal/safetext"
)

// A Status says how a run ended, or why there was none.
type Status string

// The statuses.
const (
	Success            Status = "success"
	Failed             Status = "failed"
	TimedOut           Status = "timed-out"
	Cancelled          Status = "cancelled"
	Denied             Status = "denied"
	SandboxUnavailable Status = "sandbox-unavailable"
)

const maxSamplePaths, maxPathBytes = 20, 4096

const cancelledReason = "the run was cancelled, and all that it started was ended"

// StatusOf names an error of Prepare, Run or the gate: Denied, SandboxUnavailable or Cancelled.
func StatusOf(err error) Status {
	refused := refusal.From(err)
	switch {
	case refused.Code == refusal.From(context.Canceled).Code:
		return Cancelled
	case refused.Exit == refusal.ExitUnavailable || refused.Code == confine.CodeSandboxUnavailable:
		return SandboxUnavailable
	default:
		return Denied
	}
}

// A Result describes one run. A run on a worktree that changed a tracked file is Failed whatever
// its exit code, since it tested other bytes than those that would land.
type Result struct {
	Status             Status   `json:"status"`
	RecipeID           string   `json:"recipeId"`
	Reason             string   `json:"reason"`
	Cwd                string   `json:"cwd,omitempty"`
	Stdout             string   `json:"stdout"`
	Stderr             string   `json:"stderr"`
	OutputTruncated    bool     `json:"outputTruncated"`
	Redacted           bool     `json:"redacted"`
	RedactedMatchCount int      `json:"redactedMatchCount"`
	ExitCode           *int     `json:"exitCode,omitempty"`
	Signal             string   `json:"signal,omitempty"`
	Sandbox            *Sandbox `json:"sandbox,omitempty"`
	DurationMs         int64    `json:"durationMs,omitempty"`
	// ChangedFiles are the first tracked files that the run changed in its overlay, relative to the
	// repository's root. Reason names some of them too.
	ChangedFiles     []string `json:"changedFiles,omitempty"`
	ChangedFileCount int      `json:"changedFileCount,omitempty"`
	// Notes are sentences on what the run could not see: LFS content, submodules, sensitive files.
	Notes []string `json:"notes,omitempty"`

	// Outputs are the files that the run left in its scratch folder, apart from the inputs.
	Outputs map[string][]byte `json:"-"`
	// OutputsTruncated says that some were left out, and OutputsRedacted that some held a secret.
	OutputsTruncated bool `json:"-"`
	OutputsRedacted  bool `json:"-"`
}

// Sandbox says how a run was confined.
type Sandbox struct {
	Mode        string `json:"mode"`
	Enforcement string `json:"enforcement"`
}

func (p *Plan) unfinished(status Status, reason string) Result {
	return Result{Status: status, RecipeID: p.Recipe.ID, Reason: reason, Cwd: p.Cwd,
		Sandbox: &Sandbox{Mode: p.Recipe.SandboxMode, Enforcement: capability.Full}}
}

func (p *Plan) judge(response *verifierv1.RunResponse, cancelled bool) Result {
	if err := p.check(response); err != nil {
		return p.unfinished(Failed, refusal.From(err).Reason)
	}
	result := p.unfinished(p.verdict(response))
	if cancelled {
		result.Status, result.Reason = Cancelled, cancelledReason
	}
	result.Stdout, result.Stderr, result.OutputTruncated = response.GetStdout(), response.GetStderr(), response.GetOutputTruncated()
	result.RedactedMatchCount = int(response.GetRedactedMatchCount())
	result.Redacted, result.Signal, result.DurationMs = result.RedactedMatchCount > 0, response.GetSignal(), response.GetDurationMs()
	if result.Signal == "" {
		result.ExitCode = new(int(response.GetExitCode()))
	}
	result.ChangedFiles, result.ChangedFileCount = response.GetChangedFiles().GetPaths(), int(response.GetChangedFiles().GetTotal())
	result.Notes = notes(response)

	result.Outputs = map[string][]byte{}
	for _, file := range response.GetOutputs() {
		result.Outputs[file.GetName()] = file.GetContent()
	}
	result.OutputsTruncated, result.OutputsRedacted = response.GetOutputsTruncated(), response.GetOutputsRedactedMatchCount() > 0
	return result
}

func (p *Plan) verdict(response *verifierv1.RunResponse) (Status, string) {
	changed := response.GetChangedFiles()
	switch {
	case response.GetTimedOut():
		return TimedOut, fmt.Sprintf("the recipe was still running after %s, and was ended with all that it started", p.timeout())
	case response.GetSignal() != "":
		return Failed, "the recipe was ended by " + response.GetSignal()
	case response.GetExitCode() != 0:
		return Failed, fmt.Sprintf("the recipe exited with %d", response.GetExitCode())
	case changed.GetTotal() == 0:
		return Success, "the recipe exited with 0"
	case p.request.Worktree != "":
		return Failed, "the recipe exited with 0 but changed tracked files, or wrote them more than once, so it may have tested other bytes than the patch's: " + listed(changed)
	default:
		return Success, "the recipe exited with 0; its changes to tracked files were thrown away: " + listed(changed)
	}
}

func notes(response *verifierv1.RunResponse) []string {
	var found []string
	add := func(what string, sample *verifierv1.PathSample) {
		if sample.GetTotal() > 0 {
			found = append(found, what+": "+listed(sample))
		}
	}
	add("The tree holds Git LFS pointers in place of the files' content", response.GetLfsPointers())
	add("The tree holds submodules that are empty", response.GetEmptySubmodules())
	add("Untracked sensitive files were kept from the recipe", response.GetHiddenFiles())
	add("The recipe made Git folders, which were renamed to "+sandbox.DisabledGitName+"*", response.GetDisabledGitFolders())
	return found
}

func listed(sample *verifierv1.PathSample) string {
	shown := sample.GetPaths()[:min(len(sample.GetPaths()), 3)]
	text := safetext.Line(strings.Join(shown, ", "))
	if more := int(sample.GetTotal()) - len(shown); more > 0 {
		text += fmt.Sprintf(" and %d more", more)
	}
	return text
}

func (p *Plan) check(response *verifierv1.RunResponse) error {
	var problems []error
	expect := func(holds bool, what string) {
		if !holds {
			problems = append(problems, malformed(what))
		}
	}
	expect(response.GetEnd() != nil && len(response.GetSignal()) <= 16, "an exit status")
	expect(int64(max(len(response.GetStdout()), len(response.GetStderr()))) <= p.Recipe.MaxOutputBytes, "an amount of output")
	for _, sample := range []*verifierv1.PathSample{
		response.GetChangedFiles(), response.GetLfsPointers(), response.GetEmptySubmodules(), response.GetHiddenFiles(),
		response.GetDisabledGitFolders(),
	} {
		paths := sample.GetPaths()
		expect(int64(len(paths)) <= min(maxSamplePaths, sample.GetTotal()) && !slices.ContainsFunc(paths, func(path string) bool {
			return !filepath.IsLocal(path) || len(path) > maxPathBytes
		}), "a list of paths")
	}
	var size int64
	for _, file := range response.GetOutputs() {
		size += int64(len(file.GetContent()))
		expect(filepath.IsLocal(file.GetName()) && filepath.Base(file.GetName()) == file.GetName(), "a file name")
	}
	expect(int64(len(response.GetOutputs())) <= p.request.Scratch.MaxFiles && size <= p.request.Scratch.MaxBytes, "an amount of files")
	return errors.Join(problems...)
}
