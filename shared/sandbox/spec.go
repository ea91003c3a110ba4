// Package sandbox plans and builds the root file system in which a recipe runs.
//
// NewPlan only looks, and lists everything that the root will hold. Build then makes that root inside
// fresh namespaces, wholly in memory, so that nothing is left to tidy up however the run ends.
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

// Refusal codes.
const (
	CodeCommandMissing = "recipe-command-missing"
	// CodeNotStarted is for a command that could not be executed, so that nothing ran.
	CodeNotStarted = "recipe-not-started"
)

// DisabledGitName begins the new name of a .git that a recipe made in the workspace.
const DisabledGitName = ".git-disabled-"

// Places inside the root.
const (
	// ScratchDir is where a run finds its input files, and leaves its output files.
	ScratchDir = "/run/repoatlas/scratch"
	// GitDir is a read-only view of the repository's history, without its configuration or hooks.
	GitDir = "/run/repoatlas/git"

	// PrivateDir is the verifier's. The recipe can open nothing in it.
	PrivateDir    = "/.repoatlas"
	SocketDir     = PrivateDir + "/socket"
	ConfineFile   = PrivateDir + "/repoatlas-confine"
	VerifierFile  = PrivateDir + "/repoatlas-verifier"
	InventoryFile = PrivateDir + "/inventory"
	// UngrantedFile is readable by its mode and by no rule, so that a probe can see Landlock at work.
	UngrantedFile = PrivateDir + "/ungranted"
)

// A Layout tells the verifier about the root that it runs in.
type Layout struct {
	// Tree is where the checkout, or the worktree in its place, is mounted.
	Tree string `json:"tree"`
	// Program is absolute. It is yet to be shown that it exists.
	Program string   `json:"program,omitempty"`
	Env     []string `json:"env,omitempty"`
	// Readable and Writable are what the recipe may open, at and below each path.
	Readable []string `json:"readable"`
	Writable []string `json:"writable"`
	// BaseFD is a read-only view of the tree below its overlay. It has no path inside the root.
	BaseFD int `json:"baseFd"`
}

// An Inventory lists files of the tree by their paths below its root.
type Inventory struct {
	Tracked []string
	// PointerSized are the tracked files that are about as long as a Git LFS pointer.
	PointerSized []string
	Submodules   []string
	// Hidden are the untracked sensitive files and folders.
	Hidden []string
}
