package sandbox

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

var (
	dependencyNames = strings.Fields(`node_modules bower_components .pnpm-store .venv .tox .nox .eggs .pixi __pypackages__ __pycache__`)
	// Yarn installs into files, a library's Cargo.lock is often ignored, and an editable install may write a version.
	dependencyFiles = strings.Fields(`.pnp.cjs .pnp.js .pnp.loader.mjs .pnp.data.json Cargo.lock _version.py`)
	// besideManifest maps a name that is also an ordinary word to the files that give it this meaning.
	besideManifest = map[string][]string{
		"target": {"Cargo.toml"},
		"vendor": {"go.mod", "go.work", "Cargo.toml", "composer.json", "Gemfile"},
		".yarn":  {"package.json"},
	}
)

// IsDependency reports whether an untracked path holds what a package manager or compiler put there.
// The answer only ever shows a part of the checkout itself.
func IsDependency(path string, mode fs.FileMode) bool {
	dir, name := filepath.Split(path)
	switch parent := filepath.Base(dir); {
	case parent == "node_modules" || parent == ".yarn": // of which a part is tracked
		return true
	case mode.IsRegular():
		return slices.Contains(dependencyFiles, name)
	case slices.Contains(dependencyNames, name) || strings.HasSuffix(name, ".egg-info"):
		return true
	case slices.ContainsFunc(besideManifest[name], func(manifest string) bool { return exists(dir + manifest) }):
		return true
	case mode&fs.ModeSymlink != 0:
		return name == "venv"
	default:
		return mode.IsDir() && (exists(path+"/pyvenv.cfg") || exists(path+"/conda-meta"))
	}
}

// isBuildCache is true of the dependency folders that a run can do without.
func isBuildCache(name string) bool { return name == "target" || name == "__pycache__" }

func isReadable(dir string) bool {
	opened, err := os.Open(dir)
	if err != nil {
		return false
	}
	defer opened.Close()
	return true
}
