package manifest

import (
	"cmp"
	"errors"
	"path"
	"regexp"
	"slices"
	"strings"

	"repoatlas/plugins/release-preflight/internal/checkout"
	"repoatlas/plugins/release-preflight/internal/version"
)

const privateClassifier = "Private :: Do Not Upload"

type pythonProject struct {
	Name                 string
	Version, License     any
	Dynamic, Classifiers []string
	PackageMode          *bool `toml:"package-mode"`
}

type pyproject struct {
	Project *pythonProject
	Tool    struct {
		Poetry     *pythonProject
		Setuptools struct {
			Dynamic struct{ Version map[string]any }
		}
		Hatch, PDM struct{ Version map[string]any }
		Flit       struct{ Module struct{ Name string } }
		UV         struct{ Workspace struct{ Members []string } }
	}
}

func parsePyproject(files *checkout.Files, m *Manifest, text string) error {
	var declared pyproject
	if err := decodeTOML(m.Path, text, &declared); err != nil {
		return err
	}
	m.Members = declared.Tool.UV.Workspace.Members
	if declared.Project == nil && declared.Tool.Poetry == nil && m.Members == nil {
		return errNoPackage
	}
	project, poetry := cmp.Or(declared.Project, declared.Tool.Poetry, &pythonProject{}), cmp.Or(declared.Tool.Poetry, &pythonProject{})
	m.Name = project.Name
	m.Private = slices.Contains(project.Classifiers, privateClassifier) || poetry.PackageMode != nil && !*poetry.PackageMode
	m.License = cmp.Or(first(stringsIn(project.License, "text")), classifiedLicense(project.Classifiers))
	if table, ok := project.License.(map[string]any); ok && first(stringsIn(table, "file")) != "" {
		m.LicenseFile = path.Join(m.Dir(), first(stringsIn(table, "file")))
	}
	// The field may hold the licence's whole text, whose first line names it if any does.
	m.License, _, _ = strings.Cut(strings.TrimSpace(m.License), "\n")

	static := project.Version
	if static == nil {
		static = poetry.Version
	}
	number, isText := static.(string)
	if static != nil && !isText {
		return errors.New("version must be a string")
	}
	if slices.Contains(project.Dynamic, "version") && number == "" {
		number = declared.dynamicVersion(files, m)
		m.Computed = number == ""
	}
	return m.setVersion(number, version.Valid)
}

func first(values []string) string { return cmp.Or(values...) }

func classifiedLicense(classifiers []string) string {
	var names []string
	for _, classifier := range classifiers {
		if name, ok := strings.CutPrefix(classifier, "License :: OSI Approved :: "); ok {
			names = append(names, name)
		}
	}
	return strings.Join(names, " OR ")
}

// dynamicVersion looks where the build back end would, if that is a literal in a file.
func (p pyproject) dynamicVersion(files *checkout.Files, m *Manifest) string {
	setuptools := p.Tool.Setuptools.Dynamic.Version
	if attribute := first(stringsIn(setuptools, "attr")); attribute != "" {
		return attributeValue(files, m.Dir(), attribute)
	}
	if file := first(slices.Concat(stringsIn(setuptools, "file"), stringsIn(p.Tool.Hatch.Version, "path"), stringsIn(p.Tool.PDM.Version, "path"))); file != "" {
		return versionInFile(files, path.Join(m.Dir(), file), "__version__|VERSION|version")
	}
	if p.Tool.Hatch.Version != nil || p.Tool.PDM.Version != nil {
		return "" // it comes from a tag
	}
	module := cmp.Or(p.Tool.Flit.Module.Name, strings.ReplaceAll(m.Name, "-", "_"))
	return attributeValue(files, m.Dir(), module+".__version__")
}

// attributeValue finds "package.module.NAME", also where the package imports it from a usual module.
func attributeValue(files *checkout.Files, dir, attribute string) string {
	name := strings.TrimPrefix(path.Ext(attribute), ".")
	module := strings.ReplaceAll(strings.TrimSuffix(attribute, "."+name), ".", "/")
	for _, base := range []string{".", "src", "lib", "python"} {
		for _, file := range []string{".py", "/__init__.py", "/__version__.py", "/_version.py", "/version.py", "/__about__.py"} {
			if found := versionInFile(files, path.Join(dir, base, module+file), regexp.QuoteMeta(name)); found != "" {
				return found
			}
		}
	}
	return ""
}

// versionInFile takes a file that is only a version, or a literal that is assigned to one of names.
func versionInFile(files *checkout.Files, file, names string) string {
	_, text, err := files.ReadAny(file)
	if err != nil {
		return ""
	}
	found := strings.TrimSpace(text)
	if match := regexp.MustCompile(`(?m)^(?:` + names + `)\b[^"'\n(]*=\s*["']([^"'\n]+)["']`).FindStringSubmatch(text); match != nil {
		found = match[1]
	}
	if found = version.Bare(found); !version.Valid(found) {
		return ""
	}
	return found
}

// parseSetup reads the literal settings of a setup.cfg or a setup.py.
func parseSetup(files *checkout.Files, m *Manifest, text string) error {
	isScript := strings.EqualFold(path.Ext(m.Path), ".py")
	value := `[ \t]*[=:][ \t]*(.*)`
	if isScript {
		value = `\s*=\s*["']([^"'\n]*)["']\s*[,)]`
		_, text, _ = strings.Cut(text, "setup(")
	} else {
		_, text, _ = strings.Cut(text, "[metadata]")
		text, _, _ = strings.Cut(text, "\n[")
	}
	setting := func(key string) string {
		match := regexp.MustCompile(`(?im)(?:^|,)\s*` + key + value).FindStringSubmatch(text)
		if match == nil {
			return ""
		}
		return strings.TrimSpace(match[1])
	}
	if m.Name = setting("name"); m.Name == "" {
		return errNoPackage
	}
	m.License, m.Private = setting("license"), strings.Contains(text, privateClassifier)
	number := setting("version")
	if attribute, ok := strings.CutPrefix(number, "attr:"); ok {
		number = attributeValue(files, m.Dir(), strings.TrimSpace(attribute))
	} else if file, ok := strings.CutPrefix(number, "file:"); ok {
		number = versionInFile(files, path.Join(m.Dir(), strings.TrimSpace(file)), "__version__")
	} else if number == "" {
		number = attributeValue(files, m.Dir(), strings.ReplaceAll(m.Name, "-", "_")+".__version__")
	}
	m.Computed = number == ""
	return m.setVersion(number, version.Valid)
}
