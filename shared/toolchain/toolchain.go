// Package toolchain finds the compilers, interpreters and caches that a recipe may see, without
// running any of them.
//
// What it returns becomes a grant, so it starts only from the operator's environment and recipe. It
// follows no link that lies in the repository, and reads no file there.
package toolchain

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"repoatlas/shared/gitlocate"
)

// A Kit gathers what one recipe needs from outside its tree. Its paths are canonical.
type Kit struct {
	// Shown are the files and folders to be read and executed.
	Shown []string
	// Links maps each link on the way to those to its text, so that the operator's spelling works too.
	Links map[string]string
	// Downloads are caches that cannot be filled again without a network, and BuildCaches can.
	Downloads, BuildCaches []string
	// Credentials must stay unreadable even if a folder above them is shown. They need not exist.
	Credentials []string
	// Settings are files to be written in place of the operator's own, which may hold a token.
	Settings map[string][]byte
	// Env is the recipe's whole environment.
	Env map[string]string
	// ExternalTarget says that Cargo builds into one of BuildCaches.
	ExternalTarget bool

	home, untrusted string
	path            []string
	plain, visited  map[string]bool
}

// Locate finds the toolchains on the PATH of env, which is Environment plus the recipe's own.
// untrusted is the repository's root.
func Locate(env map[string]string, untrusted string) *Kit {
	k := &Kit{Links: map[string]string{}, Settings: map[string][]byte{}, Env: maps.Clone(env), untrusted: untrusted,
		plain: map[string]bool{}, visited: map[string]bool{}}
	k.home, _ = k.Resolve(env["HOME"])
	for _, dir := range filepath.SplitList(env["PATH"]) {
		if resolved, trusted := k.Resolve(dir); trusted {
			k.path = append(k.path, dir)
			k.showProgramFolder(resolved)
		}
	}
	k.Env["PATH"] = strings.Join(k.path, string(filepath.ListSeparator))
	for _, name := range commonTools {
		if program, found := k.lookPath(name); found {
			k.showInstallation(program)
		}
	}
	k.locateGo()
	k.locateRust()
	k.locateOthers()
	for name, value := range offline {
		k.setDefault(name, value)
	}
	return k
}

const maxLinks = 40

// Resolve returns the canonical form of an absolute path, whose end need not exist, and records the
// links on the way. The path is not trusted if the way leads through the repository.
func (k *Kit) Resolve(path string) (resolved string, trusted bool) {
	if !filepath.IsAbs(path) {
		return "", false
	}
	resolved, rest := "/", strings.Split(path, "/")
	for followed := 0; len(rest) > 0; {
		next := filepath.Join(resolved, rest[0])
		rest = rest[1:]
		if gitlocate.Within(k.untrusted, next) || followed > maxLinks {
			return "", false
		}
		text, isLink := k.readLink(next)
		if !isLink {
			resolved = next
			continue
		}
		followed++
		if rest = slices.Concat(strings.Split(text, "/"), rest); filepath.IsAbs(text) {
			resolved = "/"
		}
	}
	return resolved, true
}

// readLink records a link, and remembers what is none: most paths share their first folders.
func (k *Kit) readLink(path string) (text string, isLink bool) {
	if text, isLink = k.Links[path]; isLink || k.plain[path] {
		return text, isLink
	}
	text, err := os.Readlink(path)
	if err != nil {
		k.plain[path] = true
		return "", false
	}
	k.Links[path] = text
	return text, true
}

// Show adds a file or folder, and reports whether it exists outside the repository.
func (k *Kit) Show(path string) bool {
	resolved, trusted := k.Resolve(path)
	if !trusted || !exists(resolved) {
		return false
	}
	if !slices.Contains(k.Shown, resolved) {
		k.Shown = append(k.Shown, resolved)
		k.Credentials = append(k.Credentials, glob(resolved, installedCredentials...)...)
	}
	return true
}

// addCache passes over a folder that holds more than a cache would, such as the home folder.
func (k *Kit) addCache(list *[]string, path string) {
	if resolved, trusted := k.Resolve(path); trusted && !k.isShared(resolved) {
		*list = append(*list, resolved)
	}
}

func (k *Kit) addSettings(path string, content []byte) {
	if resolved, trusted := k.Resolve(path); trusted {
		k.Settings[resolved] = content
	}
}

// inHome is "" if there is no home folder to trust, and so is every path made from it.
func (k *Kit) inHome(rel string) string { return below(k.home, rel) }

func below(dir, rel string) string {
	if dir == "" {
		return ""
	}
	return filepath.Join(dir, rel)
}

func (k *Kit) setDefault(name, value string) {
	if _, set := k.Env[name]; !set {
		k.Env[name] = value
	}
}

func (k *Kit) lookPath(name string) (string, bool) {
	return gitlocate.Operator{Path: k.Env["PATH"]}.LookPath(name, k.untrusted)
}

// read gives nothing for a file that the repository could have written.
func (k *Kit) read(path string) []byte {
	resolved, trusted := k.Resolve(path)
	if info, err := os.Stat(resolved); !trusted || err != nil || !info.Mode().IsRegular() {
		return nil
	}
	content, _ := os.ReadFile(resolved)
	return content
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

var globSyntax = strings.NewReplacer(`\`, `\\`, `*`, `\*`, `?`, `\?`, `[`, `\[`)

func glob(dir string, patterns ...string) []string {
	var found []string
	for _, pattern := range patterns {
		matches, _ := filepath.Glob(filepath.Join(globSyntax.Replace(dir), pattern))
		found = append(found, matches...)
	}
	return found
}
