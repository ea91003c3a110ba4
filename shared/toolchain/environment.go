package toolchain

import (
	"os"
	"strings"
)

// inherited are the variables that say where toolchains are and how they build. None holds a secret.
var inherited = strings.Fields(`
	PATH HOME TMPDIR USER LOGNAME LANG LC_ALL LC_CTYPE TZ XDG_CACHE_HOME XDG_CONFIG_HOME XDG_DATA_HOME
	GOROOT GOPATH GOMODCACHE GOCACHE GOENV GOFLAGS GOTOOLCHAIN GOEXPERIMENT GOAMD64 GOARM64
	CGO_ENABLED CGO_CFLAGS CGO_CPPFLAGS CGO_CXXFLAGS CGO_LDFLAGS CC CXX
	CARGO_HOME CARGO_TARGET_DIR CARGO_INCREMENTAL RUSTUP_HOME RUSTUP_TOOLCHAIN RUSTFLAGS
	PYENV_ROOT PYENV_VERSION ASDF_DIR ASDF_DATA_DIR MISE_DATA_DIR VOLTA_HOME COREPACK_HOME UV_PYTHON_INSTALL_DIR
	JAVA_HOME GRADLE_USER_HOME`)

// offline makes a tool that would reach for the network say so at once, and not retry.
var offline = map[string]string{
	"GOPROXY":                    "off",
	"CARGO_NET_OFFLINE":          "true",
	"RUSTUP_AUTO_INSTALL":        "0",
	"UV_OFFLINE":                 "1",
	"npm_config_update_notifier": "false",
}

// Environment returns the part of this process's environment that a recipe inherits.
func Environment() map[string]string {
	env := map[string]string{}
	for _, name := range inherited {
		if value := os.Getenv(name); value != "" {
			env[name] = value
		}
	}
	return env
}
