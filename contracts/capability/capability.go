// Package capability is the vocabulary in which plugins declare what they need, and the one table
// of the most that each may be given. It is kept apart from the protocols so that
// repoatlas-confine starts without loading gRPC.
package capability

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// A Plugin is named as its binary is, without the "repoatlas-" prefix.
type Plugin string

// The plugins.
const (
	Reader           Plugin = "reader"
	AST              Plugin = "ast"
	GitLifecycle     Plugin = "git-lifecycle"
	Verifier         Plugin = "verifier"
	ReleasePreflight Plugin = "release-preflight"
)

// Binary is the plugin's file name.
func (p Plugin) Binary() string { return "repoatlas-" + string(p) }

// A Grant names one of the ways in which a plugin may be started.
type Grant string

// The grants.
const (
	Read    Grant = "read"
	None    Grant = "none"
	Inspect Grant = "inspect"
	Isolate Grant = "isolate"
	Land    Grant = "land"
	Recipe  Grant = "recipe"
	Model   Grant = "model"
)

// A Resource is a kind of place. repoatlas-confine turns it into paths before each start.
type Resource string

// The resources.
const (
	Workspace     Resource = "workspace"
	IgnoreFiles   Resource = "git-ignore-files"
	Repository    Resource = "repository" // the checkout, its Git folders and alternates
	GitConfig     Resource = "git-configuration"
	Worktrees     Resource = "session-worktrees"
	ObjectStore   Resource = "object-store"
	WorktreeAdmin Resource = "worktree-records" // <common dir>/worktrees
	Checkout      Resource = "checkout"
	GitFolder     Resource = "git-folder"
	Tree          Resource = "tree"
	Toolchains    Resource = "toolchains"
	Scratch       Resource = "scratch"
)

// A Program is something that a plugin may execute.
type Program string

// The programs.
const (
	Git           Program = "git"
	RecipeCommand Program = "recipe"
)

// A Capability is what one process may do. The zero value allows nothing.
type Capability struct {
	Grant  Grant      `json:"grant"`
	Reads  []Resource `json:"reads,omitempty"`
	Writes []Resource `json:"writes,omitempty"`
	Runs   []Program  `json:"runs,omitempty"`
}

// String says in words what c allows.
func (c Capability) String() string {
	parts := slices.Concat(phrase("read", c.Reads), phrase("write", c.Writes), phrase("run", c.Runs))
	return cmp.Or(strings.Join(parts, "; "), "nothing")
}

func phrase[T ~string](verb string, objects []T) []string {
	if len(objects) == 0 {
		return nil
	}
	text := verb
	for _, object := range objects {
		text += " " + string(object) + ","
	}
	return []string{strings.TrimSuffix(text, ",")}
}

// Beyond lists what c asks for that limit does not allow.
func (c Capability) Beyond(limit Capability) []string {
	return slices.Concat(
		surplus("read", c.Reads, limit.Reads),
		surplus("write", c.Writes, limit.Writes),
		surplus("run", c.Runs, limit.Runs),
	)
}

func surplus[T ~string](verb string, asked, allowed []T) []string {
	var found []string
	for _, item := range asked {
		if !slices.Contains(allowed, item) {
			found = append(found, fmt.Sprintf("%s %q", verb, item))
		}
	}
	return found
}

// Find returns the capability in list that belongs to grant.
func Find(list []Capability, grant Grant) (Capability, bool) {
	index := slices.IndexFunc(list, func(c Capability) bool { return c.Grant == grant })
	if index < 0 {
		return Capability{}, false
	}
	return list[index], true
}

// Enforcement levels. Anything but Full is refused.
const (
	Full       = "full"
	Partial    = "partial"
	Unenforced = "none"
)
