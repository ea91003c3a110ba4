// Package confine turns a capability into kernel rules, and then executes a plugin under them.
//
// The rules are applied before the plugin's first instruction, so confinement does not rest on its
// good will. There is no best-effort mode: Exec enforces the whole grant or runs nothing.
// The mechanism is behind two functions, Exec and Probe, with one implementation a platform.
package confine

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"repoatlas/contracts/capability"
	"repoatlas/shared/gitlocate"
	"repoatlas/shared/refusal"
	"repoatlas/shared/sandbox"
)

const (
	// Binary is the program that applies a Request.
	Binary = "repoatlas-confine"
	// RequestVariable carries a Request to that program. Arguments would show it to other users.
	RequestVariable = "REPOATLAS_CONFINE"
	// StatusFD is where that program writes a refusal. It closes unwritten once the plugin runs.
	StatusFD = 3
	// CodeSandboxUnavailable is the refusal code for a grant that this machine cannot enforce.
	CodeSandboxUnavailable = "sandbox-unavailable"

	grantedVariable = "REPOATLAS_GRANTED"
)

// A Place says where a capability's resources are. Paths are canonical and absolute.
type Place struct {
	Workspace string `json:"workspace,omitempty"`
	// Worktrees is the private folder that holds one session's worktrees.
	Worktrees string `json:"worktrees,omitempty"`
	// Recipe is what the recipe grant runs. A rehearsal may leave it out.
	Recipe *sandbox.Spec `json:"recipe,omitempty"`
	// Rehearsal shows whether a grant can be enforced without giving it: nothing becomes writable.
	Rehearsal bool `json:"rehearsal,omitempty"`
	// MaxLandlockABI makes a newer kernel act as an older one, for tests. A grant that then cannot
	// be enforced is refused, as it would be there.
	MaxLandlockABI int `json:"maxLandlockAbi,omitempty"`
}

// A Request asks for one program to be run under one capability.
type Request struct {
	Place
	Capability capability.Capability `json:"capability"`
	Program    string                `json:"program"`
	Args       []string              `json:"args,omitempty"`
	Env        []string              `json:"env,omitempty"`
	SocketDir  string                `json:"socketDir,omitempty"`
	Operator   gitlocate.Operator    `json:"operator"`
	// Toolchains is the part of the operator's environment that the recipe grant is located from.
	Toolchains map[string]string `json:"toolchains,omitempty"`
	// Command stands alone, in a request that the verifier makes from inside its sandbox.
	Command *Command `json:"command,omitempty"`
}

// Granted tells a confined program what it was given, since it cannot look for itself.
type Granted struct {
	Place
	Capability  capability.Capability `json:"capability"`
	LandlockABI int                   `json:"landlockAbi"`

	// Repository is nil, and RepositoryRefusal says why, where the workspace has no usable one.
	Repository        *gitlocate.Repository `json:"repository,omitempty"`
	RepositoryRefusal *refusal.Error        `json:"repositoryRefusal,omitempty"`
	// IgnoreFiles are absolute, lowest precedence first. One named .gitignore applies to its own
	// folder, any other to the repository's root.
	IgnoreFiles []string `json:"ignoreFiles,omitempty"`
	// Basis is set with IgnoreFiles, for a plugin that outlives changes to them.
	Basis Basis `json:"basis,omitempty"`
	// Git is the program to run, and Operator lets it find the user's configuration.
	Git      string             `json:"git,omitempty"`
	Operator gitlocate.Operator `json:"operator"`
	// Layout is set under the recipe grant.
	Layout *sandbox.Layout `json:"layout,omitempty"`
}

// ErrNotConfined is returned by Current in a process that Exec did not start.
var ErrNotConfined = errors.New("this process was not started through " + Binary)

// Current returns what this process was told that it has. Only Probe shows what is enforced.
func Current() (Granted, error) {
	var granted Granted
	text, ok := os.LookupEnv(grantedVariable)
	if !ok {
		return granted, ErrNotConfined
	}
	if err := json.Unmarshal([]byte(text), &granted); err != nil {
		return granted, fmt.Errorf("reading %s: %w", grantedVariable, err)
	}
	return granted, nil
}

// A Report is the outcome of trying forbidden acts.
type Report struct {
	Level string   // capability.Full, Partial or Unenforced
	Gaps  []string // the acts that were not refused
}

func unenforceable(reason, remedy string) error {
	return refusal.Unavailable(CodeSandboxUnavailable, reason, remedy)
}
