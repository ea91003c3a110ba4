// Package sandbox plans and builds the root file system in which a recipe runs.
package sandbox

// A Spec is the operator's recipe, and where to run it. Nothing in it comes from the repository.
type Spec struct {
	Command   string            `json:"command"`
	Args      []string          `json:"args,omitempty"`
	Env       map[string]string `json:"env,omitempty"`
	ReadPaths []string          `json:"readPaths,omitempty"`
	// Writable lets writes reach the workspace itself.
	Writable bool `json:"writable,omitempty"`
	// Worktree is shown in place of the checkout, if it is set.
	Worktree string `json:"worktree,omitempty"`
	// Folder is where the command starts, relative to the workspace.
	Folder            string   `json:"folder,omitempty"`
	SensitivePatterns []string `json:"sensitivePatterns,omitempty"`
}

// CodeNotStarted is the refusal code for a command that could not be executed, so that nothing ran.
const CodeNotStarted = "recipe-not-started"
