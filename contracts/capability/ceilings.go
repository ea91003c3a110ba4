package capability

// Plugins lists every plugin, in the order in which they are shown.
var Plugins = []Plugin{Reader, AST, GitLifecycle, Verifier, ReleasePreflight}

var gitReads = []Resource{Repository, Worktrees, GitConfig}

// ceilings is the most that each plugin may declare. The supervisor enforces the copy compiled
// into itself, whatever a plugin was built with.
var ceilings = map[Plugin][]Capability{
	Reader: {
		{Grant: Read, Reads: []Resource{Workspace, IgnoreFiles}},
		{Grant: None}, // when a host's file provider hands it the bytes
	},
	AST: {{Grant: None}},
	GitLifecycle: {
		{Grant: Inspect, Reads: gitReads, Runs: []Program{Git}},
		{Grant: Isolate, Reads: gitReads, Writes: []Resource{ObjectStore, WorktreeAdmin, Worktrees}, Runs: []Program{Git}},
		{Grant: Land, Reads: gitReads, Writes: []Resource{Checkout, GitFolder}, Runs: []Program{Git}},
	},
	Verifier: {
		// The workspace is writable only for a workspace-write recipe.
		{Grant: Recipe, Reads: []Resource{Tree, Toolchains}, Writes: []Resource{Scratch, Workspace}, Runs: []Program{RecipeCommand}},
		{Grant: Model},
	},
	ReleasePreflight: {{Grant: Inspect, Reads: []Resource{Repository, GitConfig}, Runs: []Program{Git}}},
}

// Ceilings returns the most that plugin may declare, one entry a grant. Callers must not change it.
func Ceilings(plugin Plugin) []Capability { return ceilings[plugin] }
