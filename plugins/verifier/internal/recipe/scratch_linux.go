package recipe

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"repoatlas/contracts/gen/verifierv1"
	"repoatlas/shared/redact"
	"repoatlas/shared/sandbox"
)

func writeScratch(inputs []*verifierv1.ScratchFile) error {
	for _, input := range inputs {
		name := input.GetName()
		if !filepath.IsLocal(name) || name != filepath.Base(name) {
			return fmt.Errorf("the input %q is not a plain file name", name)
		}
		if err := os.WriteFile(filepath.Join(sandbox.ScratchDir, name), input.GetContent(), 0o644); err != nil {
			return err
		}
	}
	return nil
}

func isInput(request *verifierv1.RunRequest, name string) bool {
	return slices.ContainsFunc(request.GetInputs(), func(input *verifierv1.ScratchFile) bool { return input.GetName() == name })
}

// collectScratch returns whole regular files, in the order of their names, for as long as they fit.
func collectScratch(request *verifierv1.RunRequest, response *verifierv1.RunResponse) {
	if request.GetMaxScratchFiles() == 0 {
		return
	}
	children, err := os.ReadDir(sandbox.ScratchDir)
	response.OutputsTruncated = err != nil
	room := request.GetMaxScratchBytes()
	for _, child := range children {
		if isInput(request, child.Name()) || !child.Type().IsRegular() {
			continue
		}
		info, err := child.Info()
		if err != nil || info.Size() > room || int64(len(response.Outputs)) == request.GetMaxScratchFiles() {
			response.OutputsTruncated = true
			return
		}
		raw, err := os.ReadFile(filepath.Join(sandbox.ScratchDir, child.Name()))
		content, secrets := redact.Text(string(raw))
		if room -= int64(len(content)); err != nil || room < 0 {
			response.OutputsTruncated = true
			return
		}
		response.OutputsRedactedMatchCount += int64(secrets)
		response.Outputs = append(response.Outputs, &verifierv1.ScratchFile{Name: validText(child.Name()), Content: []byte(content)})
	}
}
