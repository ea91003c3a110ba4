// Package model serves the four registered verifiers under the model grant, which opens no file and
// starts no program. It never runs native code: a recording reaches it as data.
package model

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"google.golang.org/grpc"

	"repoatlas/contracts/capability"
	"repoatlas/contracts/gen/modelv1"
	"repoatlas/plugins/verifier/internal/model/javascript"
	"repoatlas/plugins/verifier/internal/model/language"
	"repoatlas/shared/confine"
	"repoatlas/shared/domain"
	"repoatlas/shared/redact"
	"repoatlas/shared/refusal"
)

const maxShownBytes = 400

var languages = []language.Language{javascript.Language{}}

type service struct {
	modelv1.UnimplementedModelServiceServer
}

// Register adds the service if the process runs under the model grant.
func Register(server grpc.ServiceRegistrar, granted confine.Granted) {
	if granted.Capability.Grant == capability.Model {
		limitMemory()
		modelv1.RegisterModelServiceServer(server, service{})
	}
}

func languageOf(path string) (language.Language, error) {
	for _, candidate := range languages {
		if candidate.Handles(path) {
			return candidate, nil
		}
	}
	return nil, refusal.BadInput("language-unsupported", path+" is in a language that the model does not cover", "name a TypeScript or JavaScript file")
}

// explain turns a stop outside any run into a refusal.
func explain(err error) error {
	if stop, stopped := errors.AsType[*language.Stop](err); stopped {
		return refusal.Blocked("unsupported", "the function "+shown(stop.Detail), "check it with tests instead")
	}
	return err
}

func (service) Derive(_ context.Context, request *modelv1.DeriveRequest) (*modelv1.DeriveResponse, error) {
	spoken, err := languageOf(request.GetSubject().GetPath())
	if err != nil {
		return nil, err
	}
	derived, err := spoken.Derive(request.GetSubject())
	if wanted, more := errors.AsType[language.Wanted](err); more {
		return &modelv1.DeriveResponse{Wanted: wanted}, nil
	}
	return &modelv1.DeriveResponse{Context: derived}, explain(err)
}

func build(subject *modelv1.Subject) (language.Program, error) {
	spoken, err := languageOf(subject.GetPath())
	if err != nil {
		return nil, err
	}
	return spoken.Build(subject)
}

func (service) Build(_ context.Context, request *modelv1.BuildRequest) (*modelv1.BuildResponse, error) {
	program, err := build(request.GetSubject())
	if err != nil {
		return nil, explain(err)
	}
	return &modelv1.BuildResponse{ProgramSha256: program.SHA256()}, nil
}

func (service) Stage(_ context.Context, request *modelv1.StageRequest) (*modelv1.StageResponse, error) {
	inputs, err := domain.ParseInputs(request.GetInputs())
	if err != nil {
		return nil, err
	}
	program, err := build(request.GetSubject())
	if err != nil {
		return nil, explain(err)
	}
	return program.Stage(inputs, request.GetOutputs()), nil
}

func (service) Collect(_ context.Context, request *modelv1.CollectRequest) (*modelv1.CollectResponse, error) {
	inputs, err := domain.ParseInputs(request.GetInputs())
	if err != nil {
		return nil, err
	}
	spoken, err := languageOf(request.GetPath())
	if err != nil {
		return nil, err
	}
	native := spoken.Collect(request.GetFiles(), inputs)
	// The recorded code chose every word of this, so none is stored at length.
	recording := &modelv1.Recording{
		Complete: native.Complete, Runtime: shown(native.Runtime), ProgramSha256: asDigest(native.ProgramSHA256), BodySha256: asDigest(native.BodySHA256),
	}
	const maxFiles = 1024
	for _, file := range native.Files[:min(len(native.Files), maxFiles)] {
		recording.Files = append(recording.Files, &modelv1.FileHash{Path: shown(file.GetPath()), Sha256: asDigest(file.GetSha256())})
	}
	for i, seen := range native.Observations {
		recording.Records = append(recording.Records, &modelv1.Record{Arguments: domain.Texts(inputs[i]), Sha256: language.Digest(seen.Text), Shown: shown(seen.Text)})
	}
	return &modelv1.CollectResponse{Recording: recording}, nil
}

func asDigest(text string) string {
	if len(text) != 64 || strings.Trim(text, "0123456789abcdef") != "" {
		return ""
	}
	return text
}

// shown makes what the code computed fit to be stored.
func shown(text string) string { return shownFrom(text, 0) }

// shownFrom is shown for text whose interest starts at an offset.
func shownFrom(text string, offset int) string {
	text, _ = redact.Text(strings.ToValidUTF8(text, "\uFFFD"))
	if len(text) <= maxShownBytes {
		return text
	}
	start := max(0, min(offset-maxShownBytes/4, len(text)-maxShownBytes))
	part := strings.ToValidUTF8(text[start:start+maxShownBytes], "")
	return fmt.Sprintf("%s… (bytes %d-%d of %d)", part, start+1, start+maxShownBytes, len(text))
}
