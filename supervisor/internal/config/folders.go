package config

import (
	"os"
	"path/filepath"
)

// DefaultPath is where the configuration is looked for when none is named, or "" without a home folder.
func DefaultPath() string { return userPath("XDG_CONFIG_HOME", ".config", "config.yaml") }

// StatePath is where something that outlasts a session is kept, or "" without a home folder.
func StatePath(name string) string { return userPath("XDG_STATE_HOME", ".local/state", name) }

func userPath(variable, belowHome, name string) string {
	base := os.Getenv(variable)
	if !filepath.IsAbs(base) {
		base = filepath.Join(os.Getenv("HOME"), belowHome)
	}
	if !filepath.IsAbs(base) {
		return "" // a relative path would lead into the workspace
	}
	return filepath.Join(base, "repoatlas", name)
}
