package main

import (
	"bytes"
	"context"
	"encoding/json"
	"os/exec"
)

func (o options) typeScriptTruth(ctx context.Context, dir string, files []string) (known truth, err error) {
	request, err := json.Marshal(map[string]any{"root": dir, "files": files, "methods": o.methods})
	if err != nil {
		return known, err
	}
	command := exec.CommandContext(ctx, "node", "--max-old-space-size=8192", o.script)
	command.Stdin = bytes.NewReader(request)
	err = runForJSON(command, &known)
	return known, err
}
