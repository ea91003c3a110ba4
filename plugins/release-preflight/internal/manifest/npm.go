package manifest

import (
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"strings"

	"go.yaml.in/yaml/v3"

	"repoatlas/plugins/release-preflight/internal/checkout"
	"repoatlas/plugins/release-preflight/internal/version"
)

func parseNPM(files *checkout.Files, m *Manifest, text string) error {
	var declared struct {
		Name, Version                          string
		Private, License, Licenses, Workspaces any
	}
	if err := json.Unmarshal([]byte(text), &declared); err != nil {
		return locateJSON(m.Path, text, err)
	}
	m.Name, m.Private = declared.Name, declared.Private == true || declared.Private == "true"
	m.License = strings.Join(append(stringsIn(declared.License, "type"), stringsIn(declared.Licenses, "type")...), " OR ")
	if len(m.License) > len(seeLicense) && strings.EqualFold(m.License[:len(seeLicense)], seeLicense) {
		m.License, m.LicenseFile = "", path.Join(m.Dir(), m.License[len(seeLicense):])
	}
	m.Members = stringsIn(declared.Workspaces, "packages")

	var pnpm struct{ Packages []string }
	if _, text, err := files.ReadAny(path.Join(m.Dir(), "pnpm-workspace.yaml")); err == nil && yaml.Unmarshal([]byte(text), &pnpm) == nil {
		m.Members = append(m.Members, pnpm.Packages...)
	}
	if err := m.setVersion(declared.Version, version.Semantic); err != nil || m.Version != "" {
		return err
	}
	if _, text, err := files.ReadAny(path.Join(m.Dir(), "lerna.json")); err == nil && version.Semantic(jsonVersion(text)) {
		return m.setVersion(jsonVersion(text), version.Semantic)
	}
	return nil
}

const seeLicense = "SEE LICENSE IN "

// stringsIn flattens a value that may be a string, a list, or an object that holds either under key.
func stringsIn(value any, key string) []string {
	var found []string
	switch value := value.(type) {
	case string:
		found = append(found, value)
	case map[string]any:
		found = stringsIn(value[key], key)
	case []any:
		for _, item := range value {
			found = append(found, stringsIn(item, key)...)
		}
	}
	return found
}

func locateJSON(name, text string, err error) error {
	var offset int64
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		offset = syntax.Offset
	}
	if mistyped, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		offset, err = mistyped.Offset, fmt.Errorf("%s must be a string", strings.ToLower(mistyped.Field))
		if mistyped.Field == "" {
			err = errors.New("it must hold an object")
		}
	}
	return &Error{Path: name, Line: 1 + strings.Count(text[:min(int(offset), len(text))], "\n"), Err: err}
}

// jsonVersion stops at the top-level version, since a lock file runs on for megabytes.
func jsonVersion(text string) string {
	decoder := json.NewDecoder(strings.NewReader(text))
	if _, err := decoder.Token(); err != nil {
		return ""
	}
	for decoder.More() {
		var value json.RawMessage
		key, err := decoder.Token()
		if err != nil || decoder.Decode(&value) != nil {
			break
		}
		if name, _ := key.(string); strings.EqualFold(name, "version") {
			return version.Bare(strings.Trim(string(value), `"`))
		}
	}
	return ""
}
