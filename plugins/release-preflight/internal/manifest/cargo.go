package manifest

import (
	"errors"
	"fmt"
	"path"

	"github.com/pelletier/go-toml/v2"

	"repoatlas/plugins/release-preflight/internal/checkout"
	"repoatlas/plugins/release-preflight/internal/version"
	"repoatlas/shared/boundedtoml"
)

// Any field but the name may be {workspace = true}.
type cargoPackage struct {
	Name                      string
	Version, License, Publish any
	LicenseFile               any `toml:"license-file"`
}

type cargoFile struct {
	Package   *cargoPackage
	Workspace *struct {
		Members []string
		Package cargoPackage
	}
}

func parseCargo(files *checkout.Files, m *Manifest, text string) error {
	var declared cargoFile
	if err := decodeTOML(m.Path, text, &declared); err != nil {
		return err
	}
	own := declared.Package
	if declared.Workspace != nil {
		m.Members = declared.Workspace.Members
		if own == nil {
			own = &declared.Workspace.Package
		}
	}
	if own == nil {
		return errors.New("it has neither [package] nor [workspace]")
	}
	shared, sharedDir := cargoWorkspace(files, m.Dir(), declared)

	m.Name = own.Name
	m.License, _ = inherited(own.License, shared.License).(string)
	if file, ok := own.LicenseFile.(string); ok {
		m.LicenseFile = path.Join(m.Dir(), file)
	} else if file, ok := inherited(own.LicenseFile, shared.LicenseFile).(string); ok {
		m.LicenseFile = path.Join(sharedDir, file)
	}
	publish := inherited(own.Publish, shared.Publish)
	registries, isList := publish.([]any)
	m.Private = own.Version == nil || publish == false || isList && len(registries) == 0

	number, isText := inherited(own.Version, shared.Version).(string)
	if own.Version != nil && !isText {
		return errors.New("version must be a string, or be inherited from a [workspace.package] that has one")
	}
	return m.setVersion(number, version.Semantic)
}

func inherited(own, shared any) any {
	if _, fromWorkspace := own.(map[string]any); fromWorkspace {
		return shared
	}
	return own
}

// cargoWorkspace returns the nearest [workspace.package], and its folder.
func cargoWorkspace(files *checkout.Files, dir string, declared cargoFile) (cargoPackage, string) {
	for declared.Workspace == nil {
		if dir == "." {
			return cargoPackage{}, dir
		}
		dir, declared = path.Dir(dir), cargoFile{}
		if name, text, err := files.ReadAny(path.Join(dir, "Cargo.toml")); err == nil {
			_ = decodeTOML(name, text, &declared) // a broken one passes nothing on
		}
	}
	return declared.Workspace.Package, dir
}

func decodeTOML(name, text string, into any) error {
	err := boundedtoml.Decode([]byte(text), into)
	if located, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := located.Position()
		return &Error{Path: name, Line: line, Err: err}
	}
	if err != nil {
		return fmt.Errorf("it cannot be read as TOML: %w", err)
	}
	return nil
}
