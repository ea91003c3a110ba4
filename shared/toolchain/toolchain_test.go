package toolchain_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"repoatlas/shared/plugintest"
	"repoatlas/shared/toolchain"
)

// machine makes executable files below a new root. A name of the form "link -> text" is a link.
func machine(t *testing.T, names ...string) string {
	t.Helper()
	root := plugintest.Folder(t, nil)
	for _, name := range names {
		name, text, isLink := strings.Cut(name, " -> ")
		plugintest.Write(t, root, map[string]string{name: ""})
		err := os.Chmod(root+"/"+name, 0o755)
		if isLink {
			_ = os.Remove(root + "/" + name)
			err = os.Symlink(root+"/"+text, root+"/"+name)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return root
}

func TestOnlyWhatAToolchainNeedsIsShown(t *testing.T) {
	for name, c := range map[string]struct{ files, path, want string }{
		"own scripts":   {"me/bin/x, me/lib/private", "me/bin", "me/bin"},
		"home on PATH":  {"me/x", "me", ""},
		"pip --user":    {"me/.local/bin/x, me/.local/lib/y, me/.local/share/private", "me/.local/bin", "me/.local/bin me/.local/lib"},
		"nvm":           {"me/.nvm/v/bin/node, me/.nvm/v/lib/y, me/.nvm/v/etc/npmrc", "me/.nvm/v/bin", "me/.nvm/v/bin me/.nvm/v/bin/node me/.nvm/v/lib"},
		"GOPATH":        {"me/go/bin/x, me/go/src/private", "me/go/bin", "me/go/bin"},
		"linked Go":     {"me/bin/go -> me/sdk/bin/go, me/sdk/bin/go, me/sdk/pkg/tool/x", "me/bin", "me/bin me/sdk me/sdk/bin me/sdk/bin/go"},
		"linked diary":  {"me/bin/notes -> me/diary/bin/x, me/diary/bin/x", "me/bin", "me/bin"},
		"other's rust":  {"you/.cargo/bin/rustup, you/.rustup/toolchains/x", "you/.cargo/bin", "you/.cargo/bin you/.rustup/toolchains"},
		"uv's Python":   {"me/.local/share/uv/python/x, me/.local/share/uv/credentials", "none", "me/.local/share/uv/python"},
		"repository's":  {"me/repo/bin -> me/private, me/private/x", "me/repo/bin", ""},
		"by repository": {"me/tools -> me/repo/bin, me/repo/bin -> me/private, me/private/x", "me/tools", ""},
	} {
		t.Run(name, func(t *testing.T) {
			root := machine(t, strings.Split(c.files, ", ")...)
			kit := toolchain.Locate(map[string]string{"HOME": root + "/me", "PATH": root + "/" + c.path}, root+"/me/repo")
			if got := strings.ReplaceAll(strings.Join(slices.Sorted(slices.Values(kit.Shown)), " "), root+"/", ""); got != c.want {
				t.Errorf("shown %q, want %q", got, c.want)
			}
		})
	}
}

func TestSettingsAreKeptWithoutTheirSecrets(t *testing.T) {
	home := plugintest.Folder(t, map[string]string{
		".config/go/env": "GOPROXY=https://me:hidden@example.invalid\nGOMODCACHE=/var/modules\n",
		".cargo/config.toml": `build.rustflags = ["-Dwarnings"]
			registry.token = "hidden"
			env.KEY = "hidden"
			registries.own = { index = "sparse+https://me:hidden@example.invalid/", token = "hidden" }`,
	})
	kit := toolchain.Locate(map[string]string{"HOME": home}, "/repository")
	cargo := string(kit.Settings[home+"/.cargo/config.toml"])
	if strings.Contains(cargo, "hidden") || !strings.Contains(cargo, "-Dwarnings") || !strings.Contains(cargo, "sparse+https://example.invalid/") {
		t.Errorf("Cargo gets:\n%s", cargo)
	}
	if kit.Env["GOPROXY"] != "off" || !slices.Contains(kit.Downloads, "/var/modules") {
		t.Errorf("Go gets %v and %v", kit.Env, kit.Downloads)
	}
}
