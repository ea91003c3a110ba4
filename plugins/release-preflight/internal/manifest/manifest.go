// Package manifest reads a package's name, version and licence from the files of npm, Cargo and
// Python. It runs nothing: a version that only a build would compute is left open.
package manifest

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"repoatlas/plugins/release-preflight/internal/checkout"
	"repoatlas/plugins/release-preflight/internal/version"
)

// A Manifest describes one package, or the root of a workspace.
type Manifest struct {
	Path    string
	Name    string
	Version string
	// Computed is set where the version is left to the build or to the release tool.
	Computed bool
	License  string
	// LicenseFile is set where the manifest names its licence document.
	LicenseFile string
	// Private packages are refused by their registry.
	Private bool
	// Members are the patterns of a workspace's packages, relative to its folder.
	Members []string
}

// An Error says what is wrong with one manifest.
type Error struct {
	Path string
	Line int
	Err  error
}

func (e *Error) Error() string {
	if e.Line > 0 {
		return fmt.Sprintf("%s, line %d: %v", e.Path, e.Line, e.Err)
	}
	return fmt.Sprintf("%s: %v", e.Path, e.Err)
}

type format struct {
	file  string
	parse func(files *checkout.Files, m *Manifest, text string) error
	// HowToKeepPrivate finishes "set …".
	howToKeepPrivate string
}

// Python comes before Cargo, which it may use for an extension, and npm last, since any project may
// use it for its tools.
var formats = []format{
	{"pyproject.toml", parsePyproject, `the classifier "Private :: Do Not Upload"`},
	{"setup.cfg", parseSetup, `the classifier "Private :: Do Not Upload"`},
	{"setup.py", parseSetup, `the classifier "Private :: Do Not Upload"`},
	{"Cargo.toml", parseCargo, "publish = false"},
	{"package.json", parseNPM, `"private": true`},
}

// errNoPackage marks a file that only configures tools.
var errNoPackage = errors.New("it describes no package")

func formatOf(name string) (format, bool) {
	index := slices.IndexFunc(formats, func(f format) bool { return strings.EqualFold(f.file, path.Base(name)) })
	if index < 0 {
		return format{}, false
	}
	return formats[index], true
}

// Is reports whether name is that of a manifest.
func Is(name string) bool {
	_, ok := formatOf(name)
	return ok
}

// HowToKeepPrivate names the setting that keeps the package out of its registry.
func (m Manifest) HowToKeepPrivate() string {
	f, _ := formatOf(m.Path)
	return f.howToKeepPrivate
}

// Dir is the package's folder.
func (m Manifest) Dir() string { return path.Dir(m.Path) }

// Read reads one manifest. Its error is an *Error.
func Read(files *checkout.Files, name string) (Manifest, error) {
	f, ok := formatOf(name)
	if !ok {
		return Manifest{}, &Error{Path: name, Err: errors.New("it is not a package.json, Cargo.toml, pyproject.toml, setup.cfg or setup.py")}
	}
	found, text, err := files.ReadAny(name)
	m := Manifest{Path: found}
	if err == nil {
		err = f.parse(files, &m, text)
	}
	if located, ok := errors.AsType[*Error](err); ok {
		return m, located
	}
	if err != nil {
		return m, &Error{Path: found, Err: err}
	}
	return m, nil
}

// In reads the manifests of one folder, the likeliest to be the release's first.
func In(files *checkout.Files, dir string) ([]Manifest, error) {
	var found []Manifest
	for _, f := range formats {
		m, err := Read(files, path.Join(dir, f.file))
		if located, ok := errors.AsType[*Error](err); ok && (errors.Is(located.Err, fs.ErrNotExist) || errors.Is(located.Err, errNoPackage)) {
			continue
		}
		if err != nil {
			return nil, err
		}
		found = append(found, m)
	}
	slices.SortStableFunc(found, func(a, b Manifest) int { return b.rank() - a.rank() })
	return found, nil
}

func (m Manifest) rank() int {
	rank := 0
	if m.Version != "" || m.Computed {
		rank += 2
		if !m.Private {
			rank += 2
		}
	}
	if m.Version != "" || len(m.Members) > 0 {
		rank++
	}
	return rank
}

// setVersion takes the values that release tools leave in a manifest, such as 0.0.0-development, for no version.
func (m *Manifest) setVersion(text string, valid func(string) bool) error {
	text = version.Bare(strings.TrimSpace(text))
	switch {
	case text == "0.0.0" || strings.HasPrefix(text, "0.0.0-"):
		m.Computed = true
	case text != "" && !valid(text):
		return fmt.Errorf("%q is not a valid version", text)
	default:
		m.Version = text
	}
	return nil
}

// ShortName is the name without npm's scope, and without what marks the root of a monorepo.
func (m Manifest) ShortName() string {
	name := strings.ToLower(path.Base(m.Name))
	for _, suffix := range []string{"-monorepo", "-root", "-workspace"} {
		name = strings.TrimSuffix(name, suffix)
	}
	return name
}
