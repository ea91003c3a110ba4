//go:build !linux

package launch

import (
	"os/exec"

	"repoatlas/shared/confine"
)

func startTiedToUs(*exec.Cmd, bool) error { return confine.Supported() }

func awaitExit(int) {}

func killGroup(int) {}
