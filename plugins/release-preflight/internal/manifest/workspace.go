package manifest

import (
	"path"
	"slices"
	"strings"

	"repoatlas/plugins/release-preflight/internal/checkout"
	"repoatlas/plugins/release-preflight/internal/version"
)

const maxMembers = 1000

// Published returns the packages of a workspace that have a version and are not private. With a
// name, it looks only in folders of that name. A pattern with ** is followed one folder deep.
func (m Manifest) Published(files *checkout.Files, name string) []Manifest {
	var dirs []string
	for _, pattern := range m.Members {
		dirs = append(dirs, expand(files, m.Dir(), pattern)...)
	}
	dirs = slices.DeleteFunc(dirs, func(dir string) bool { return name != "" && !strings.EqualFold(path.Base(dir), name) })
	slices.Sort(dirs)
	dirs = slices.Compact(dirs)

	var members []Manifest
	for _, dir := range dirs[:min(len(dirs), maxMembers)] {
		member, err := Read(files, path.Join(dir, path.Base(m.Path)))
		if err == nil && member.Version != "" && !member.Private && !m.excludes(dir) {
			members = append(members, member)
		}
	}
	return members
}

func (m Manifest) excludes(dir string) bool {
	return slices.ContainsFunc(m.Members, func(pattern string) bool {
		excluded, negated := strings.CutPrefix(pattern, "!")
		matched, _ := path.Match(path.Join(m.Dir(), excluded), dir)
		return negated && matched
	})
}

func expand(files *checkout.Files, base, pattern string) []string {
	dirs := []string{base}
	for part := range strings.SplitSeq(path.Clean(pattern), "/") {
		var deeper []string
		for _, dir := range dirs[:min(len(dirs), maxMembers)] {
			entries, _ := files.List(dir)
			for _, entry := range entries {
				if matched, _ := path.Match(part, entry.Name); matched && entry.IsDir {
					deeper = append(deeper, path.Join(dir, entry.Name))
				}
			}
		}
		dirs = deeper
	}
	return dirs
}

// Locked returns the package's version as its lock file records it, or "" if none does.
func (m Manifest) Locked(files *checkout.Files) (lockFile, locked string) {
	switch strings.ToLower(path.Base(m.Path)) {
	case "package.json":
		lockFile, text, _ := files.ReadAny(path.Join(m.Dir(), "package-lock.json"))
		return lockFile, jsonVersion(text)
	case "cargo.toml":
		lockFile, text, _ := files.ReadAny(path.Join(m.Dir(), "Cargo.lock"))
		// Cargo writes every entry alike. One with a source is another release of the same crate.
		for _, entry := range strings.Split(text, "[[package]]\nname = \""+m.Name+"\"\nversion = \"")[1:] {
			if locked, rest, _ := strings.Cut(entry, "\"\n"); !strings.HasPrefix(rest, "source") {
				return lockFile, locked
			}
		}
	}
	return "", ""
}

// Mentioned returns the versions that any file gives: a manifest's own, a JSON file's top-level
// one, and otherwise all that its text mentions.
func Mentioned(files *checkout.Files, name string) ([]string, error) {
	if Is(name) {
		m, err := Read(files, name)
		return version.All(m.Version), err
	}
	found, text, err := files.ReadAny(name)
	if err != nil {
		return nil, &Error{Path: found, Err: err}
	}
	if own := jsonVersion(text); strings.EqualFold(path.Ext(name), ".json") && own != "" {
		return []string{own}, nil
	}
	return version.All(text), nil
}
