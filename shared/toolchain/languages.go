package toolchain

import (
	"cmp"
	"maps"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

func (k *Kit) cacheHome() string { return cmp.Or(k.Env["XDG_CACHE_HOME"], k.inHome(".cache")) }
func (k *Kit) dataHome() string  { return cmp.Or(k.Env["XDG_DATA_HOME"], k.inHome(".local/share")) }
func (k *Kit) configHome() string {
	return cmp.Or(k.Env["XDG_CONFIG_HOME"], k.inHome(".config"))
}

// besidePath returns the first folder that holds mark, and whose bin is on PATH. It finds the
// caches of a toolchain that was installed under another home folder.
func (k *Kit) besidePath(mark string) string {
	for _, dir := range k.path {
		if prefix := filepath.Dir(filepath.Clean(dir)); exists(filepath.Join(prefix, mark)) {
			return prefix
		}
	}
	return ""
}

func (k *Kit) locateGo() {
	// The file of `go env -w` is not shown: a proxy's address in it may hold a password.
	for line := range strings.Lines(string(k.read(cmp.Or(k.Env["GOENV"], below(k.configHome(), "go/env"))))) {
		if name, value, _ := strings.Cut(strings.TrimSpace(line), "="); slices.Contains(inherited, name) {
			k.setDefault(name, value)
		}
	}
	delete(k.Env, "GOENV")
	k.addSettings(below(k.configHome(), "go/telemetry/mode"), []byte("off\n"))
	k.showHome("GOROOT")

	gopath, _, _ := strings.Cut(cmp.Or(k.Env["GOPATH"], k.inHome("go")), ":")
	modules := cmp.Or(k.Env["GOMODCACHE"], below(gopath, "pkg/mod"))
	if other := k.besidePath("pkg/mod"); other != "" && !exists(modules) && k.Env["GOMODCACHE"]+k.Env["GOPATH"] == "" {
		modules = filepath.Join(other, "pkg/mod")
		k.Env["GOMODCACHE"] = modules
	}
	k.addCache(&k.Downloads, modules)
	k.addCache(&k.Downloads, below(gopath, "pkg/sumdb"))
	k.addCache(&k.BuildCaches, cmp.Or(k.Env["GOCACHE"], below(k.cacheHome(), "go-build")))
}

func (k *Kit) locateRust() {
	installed := k.besidePath("bin/rustup")
	settle := func(variable, usual, beside string) string {
		if k.Env[variable] == "" && !exists(usual) && exists(beside) {
			k.Env[variable] = beside
		}
		return cmp.Or(k.Env[variable], usual)
	}
	if rustup := settle("RUSTUP_HOME", k.inHome(".rustup"), below(installed, "../.rustup")); k.Show(below(rustup, "toolchains")) {
		k.addSettings(below(rustup, "settings.toml"), k.read(below(rustup, "settings.toml")))
	}
	if filepath.Base(installed) != ".cargo" {
		installed = ""
	}
	cargo := settle("CARGO_HOME", k.inHome(".cargo"), installed)
	k.addCache(&k.Downloads, below(cargo, "registry"))
	k.addCache(&k.Downloads, below(cargo, "git"))
	k.addCredentials(cargo, "credentials", "credentials.toml")

	target := k.Env["CARGO_TARGET_DIR"]
	for _, name := range []string{"config", "config.toml"} {
		target = cmp.Or(target, k.copyCargoSettings(below(cargo, name)))
	}
	if filepath.IsAbs(target) {
		k.addCache(&k.BuildCaches, target)
		k.ExternalTarget = true
	}
}

// copyCargoSettings keeps the tables that decide what is built from which source, since a build with
// other settings could not use the cache.
func (k *Kit) copyCargoSettings(path string) (targetDir string) {
	text := k.read(path)
	if text == nil {
		return ""
	}
	var settings map[string]any
	_ = toml.Unmarshal(text, &settings)
	kept := strings.Fields("alias build target profile source registries patch resolver unstable")
	maps.DeleteFunc(settings, func(table string, _ any) bool { return !slices.Contains(kept, table) })
	dropSecrets(settings)

	build, _ := settings["build"].(map[string]any)
	delete(build, "rustc-wrapper") // a caching server is out of reach
	sources, _ := settings["source"].(map[string]any)
	for _, source := range sources {
		fields, _ := source.(map[string]any)
		for _, key := range []string{"directory", "local-registry"} {
			if dir, ok := fields[key].(string); ok {
				k.Show(dir)
			}
		}
	}
	copied, _ := toml.Marshal(settings)
	k.addSettings(path, copied)
	targetDir, _ = build["target-dir"].(string)
	return targetDir
}

func dropSecrets(table map[string]any) {
	for key, value := range table {
		switch value := value.(type) {
		case map[string]any:
			dropSecrets(value)
		case string:
			if address, err := url.Parse(value); err == nil && address.User != nil && !strings.Contains(address.Scheme, "ssh") {
				address.User = nil
				table[key] = address.String()
			}
		}
		if key == "token" || strings.HasPrefix(key, "secret-key") || key == "credential-provider" {
			delete(table, key)
		}
	}
}

func (k *Kit) locateOthers() {
	// A virtual environment in the repository names its interpreter, but must not be believed. So the
	// places where managers keep interpreters are shown whether or not one is on PATH.
	for _, store := range []string{
		below(cmp.Or(k.Env["PYENV_ROOT"], k.inHome(".pyenv")), "versions"),
		cmp.Or(k.Env["UV_PYTHON_INSTALL_DIR"], below(k.dataHome(), "uv/python")),
		below(cmp.Or(k.Env["MISE_DATA_DIR"], below(k.dataHome(), "mise")), "installs"),
		below(cmp.Or(k.Env["ASDF_DATA_DIR"], k.inHome(".asdf")), "installs"),
		k.inHome(".rye/py"), k.inHome(".tool-versions"),
	} {
		if resolved, trusted := k.Resolve(store); trusted && k.Show(store) {
			k.Credentials = append(k.Credentials, glob(resolved, "*/pip.conf", "*/*/etc/npmrc")...)
		}
	}
	k.copyMiseTools()
	k.showHome("JAVA_HOME")

	gradle := cmp.Or(k.Env["GRADLE_USER_HOME"], k.inHome(".gradle"))
	for _, cache := range []string{
		cmp.Or(k.Env["COREPACK_HOME"], below(k.cacheHome(), "node/corepack")), k.inHome(".yarn/berry/cache"),
		below(k.cacheHome(), "pypoetry/virtualenvs"),
		k.inHome(".m2/repository"), k.inHome(".m2/wrapper"), below(gradle, "caches"), below(gradle, "wrapper"),
	} {
		k.addCache(&k.Downloads, cache)
	}
	k.addCredentials(gradle, "gradle.properties")
	k.addCredentials(k.home, ".m2/settings.xml", ".m2/settings-security.xml", ".gem/credentials", ".docker/config.json", ".condarc")
	k.addCredentials(k.configHome(), "go/env", "pip/pip.conf", "uv/uv.toml", "pypoetry/auth.toml", "gh/hosts.yml", "git/credentials")
	k.addCredentials("/usr", "etc/npmrc", "local/etc/npmrc", "local/etc/pip.conf", "local/etc/gitconfig", "local/var")
}

// copyMiseTools keeps the choice of versions, and not the variables that stand beside it.
func (k *Kit) copyMiseTools() {
	var settings struct {
		Tools map[string]any `toml:"tools"`
	}
	path := below(k.configHome(), "mise/config.toml")
	if toml.Unmarshal(k.read(path), &settings) == nil && len(settings.Tools) > 0 {
		copied, _ := toml.Marshal(settings)
		k.addSettings(path, copied)
	}
}

// showHome shows the installation that a variable such as JAVA_HOME names.
func (k *Kit) showHome(variable string) {
	if bin, trusted := k.Resolve(below(k.Env[variable], "bin")); trusted {
		k.showProgramFolder(bin)
	}
}

func (k *Kit) addCredentials(dir string, names ...string) {
	for _, name := range names {
		if resolved, trusted := k.Resolve(below(dir, name)); trusted {
			k.Credentials = append(k.Credentials, resolved)
		}
	}
}
