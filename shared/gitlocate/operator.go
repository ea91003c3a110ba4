package gitlocate

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"repoatlas/shared/refusal"
)

const maxConfigFiles = 64

// An Operator is the little of the user's environment that locating needs.
type Operator struct {
	Home       string `json:"home,omitempty"`
	ConfigHome string `json:"configHome,omitempty"` // XDG_CONFIG_HOME
	Path       string `json:"path,omitempty"`
}

// CurrentOperator reads this process's environment.
func CurrentOperator() Operator {
	return Operator{Home: os.Getenv("HOME"), ConfigHome: os.Getenv("XDG_CONFIG_HOME"), Path: os.Getenv("PATH")}
}

// LookPath finds a program on the operator's PATH, passing over relative entries and anything
// inside untrusted, so that a repository cannot supply the program.
func (o Operator) LookPath(name, untrusted string) (string, bool) {
	for _, dir := range filepath.SplitList(o.Path) {
		found := filepath.Join(dir, name)
		info, err := os.Stat(found)
		if !filepath.IsAbs(dir) || err != nil || !info.Mode().IsRegular() || info.Mode()&0o111 == 0 {
			continue
		}
		if !Within(untrusted, resolve("/", dir)) && !Within(untrusted, resolve("/", found)) {
			return found, true
		}
	}
	return "", false
}

// Within reports whether path is root or lies below it. Both must be clean and absolute.
func Within(root, path string) bool {
	return root != "" && (path == root || strings.HasPrefix(path, strings.TrimSuffix(root, "/")+"/"))
}

// GitPrograms returns the system's git, and then the copies through which it runs its own subcommands.
func (o Operator) GitPrograms(untrusted string) ([]string, error) {
	git, ok := o.LookPath("git", untrusted)
	if !ok {
		return nil, refusal.Unavailable("git-missing", "git is not on PATH", "install Git 2.36 or later")
	}
	programs := []string{resolve("/", git)}
	prefix := filepath.Dir(filepath.Dir(programs[0]))
	for _, dir := range []string{"lib", "libexec", "lib64"} {
		if helper := resolve(prefix, dir+"/git-core/git"); helper != "" {
			programs = append(programs, helper)
		}
	}
	return programs, nil
}

// UserConfig is what the system's and the user's own Git configuration refer to.
type UserConfig struct {
	// Files are the configuration, attribute and ignore files that exist.
	Files []string
	// Places are where those were looked for.
	Places []string
	// ExcludesFile is the user's global ignore file, if there is one.
	ExcludesFile string
}

// GitConfig follows includes from the system's and the user's configuration. A repository's own
// includes are not followed: they would let it name any file.
func (o Operator) GitConfig(systemFiles ...string) UserConfig {
	xdg := filepath.Join(cmp.Or(o.ConfigHome, filepath.Join(o.Home, ".config")), "git")
	queue := slices.Concat(systemFiles, []string{"/etc/gitconfig", filepath.Join(xdg, "config"), filepath.Join(o.Home, ".gitconfig")})
	excludes := filepath.Join(xdg, "ignore")
	named := []string{excludes, filepath.Join(xdg, "attributes"), "/etc/gitattributes"}

	for i := 0; i < len(queue) && i < maxConfigFiles; i++ {
		parsed := readConfig(queue[i])
		for _, include := range slices.Concat(parsed["include.path"], parsed["includeif.*.path"]) {
			if file := o.expand(filepath.Dir(queue[i]), include); !slices.Contains(queue, file) {
				queue = append(queue, file)
			}
		}
		for _, file := range parsed["core.excludesfile"] {
			excludes = o.expand("", file)
			named = append(named, excludes)
		}
		named = append(named, o.expand("", parsed.last("core.attributesfile")))
	}

	found := UserConfig{Places: slices.DeleteFunc(append(queue, named...), func(file string) bool { return !filepath.IsAbs(file) })}
	found.Files = slices.DeleteFunc(slices.Clone(found.Places), func(file string) bool { return !isFile(file) })
	if isFile(excludes) {
		found.ExcludesFile = excludes
	}
	return found
}

func (o Operator) expand(base, path string) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		return filepath.Join(o.Home, rest)
	}
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(base, path)
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return filepath.IsAbs(path) && err == nil && info.Mode().IsRegular()
}
