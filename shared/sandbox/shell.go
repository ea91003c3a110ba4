package sandbox

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"repoatlas/shared/refusal"
)

var (
	shells = strings.Fields(`sh bash rbash dash ash hush zsh ksh mksh pdksh oksh lksh posh yash csh tcsh fish nu elvish xonsh
		osh ysh rc pwsh powershell cmd`)
	// shellStarters hand their argument to a shell.
	shellStarters = strings.Fields(`su runuser sg newgrp script watch parallel nix-shell eval`)
	// wrappers run another program that their arguments name.
	wrappers = strings.Fields(`env nice nohup timeout time stdbuf setsid xargs find sudo doas pkexec chroot unshare nsenter
		setpriv prlimit setarch linux32 linux64 ionice chrt taskset flock fakeroot strace ltrace valgrind command exec
		busybox toybox tini dumb-init unbuffer xvfb-run dbus-run-session systemd-run bwrap firejail ccache cross-env dotenv
		npx npm pnpm pnpx yarn bun bunx uv uvx poetry pipenv pdm hatch conda mamba micromamba pixi bundle
		pyenv rbenv nodenv asdf mise direnv volta fnm rustup nix`)
	// shellOptions make a wrapper start a shell that no argument names.
	shellOptions = map[string][]string{
		"sudo": {"-s", "-i", "--shell", "--login"}, "doas": {"-s"}, "flock": {"-c", "--command"},
		"npx": {"-c", "--call"}, "npm": {"-c", "--call"}, "pnpm": {"-c", "--shell-mode"}, "mise": {"-c", "--command"},
	}
)

// RefuseShell returns a refusal if program is a shell, or a wrapper that args would make start one.
// A shell's arguments are a program of their own, which an approval question cannot show plainly.
// A script that a shell interprets, such as a version manager's shim, is no shell.
func RefuseShell(program string, args []string) error {
	name := programName(program)
	found := slices.Contains(shells, name) || slices.Contains(shellStarters, name)
	if slices.Contains(wrappers, name) || strings.HasPrefix(name, "ld-") || name == "ld.so" {
		found = wrapsShell(name, strings.Fields(strings.Join(args, " ")))
	}
	if !found {
		return nil
	}
	return refusal.BadInput("recipe-is-shell", fmt.Sprintf("the recipe's command %q is a shell, or starts one", program),
		"name the program itself, with its arguments in args and its variables in env; put several steps in a script or a make target")
}

// wrapsShell does not know each wrapper's options, so any word that could name a shell counts.
func wrapsShell(wrapper string, words []string) bool {
	ownOptions := true // in `npx jest -c x`, the option is jest's
	for _, word := range words {
		option, _, _ := strings.Cut(word, "=")
		if ownOptions && slices.Contains(shellOptions[wrapper], option) {
			return true
		}
		ownOptions = ownOptions && (word[0] == '-' && word != "--" || word == "exec" || word == "x") || wrapper == "flock"
		if _, split, found := strings.Cut(strings.Replace(word, "--split-string=", "-S", 1), "S"); found && word[0] == '-' {
			word = split // env -Sbash
		}
		word = strings.Trim(word, `"'`)
		if strings.Contains(word, "/") && !filepath.IsAbs(word) && filepath.Base(filepath.Dir(word)) != "bin" {
			continue // a folder such as tests/sh
		}
		name := programName(word)
		if slices.Contains(shells, name) && !ordinaryWords[word] || slices.Contains(shellStarters, name) && slices.Contains(launchers, wrapper) {
			return true
		}
		if slices.Contains(wrappers, name) && name != "exec" {
			wrapper, ownOptions = name, true
		}
	}
	return false
}

var (
	// `npm run watch` names a script of the package, but `env watch` names the program.
	launchers     = wrappers[:slices.Index(wrappers, "npx")]
	ordinaryWords = map[string]bool{"cmd": true, "rc": true}
)

// programName drops the folder, and what a distribution adds to a name: bash-5.2, ksh93, zsh-static.
func programName(program string) string {
	name := strings.TrimSuffix(strings.ToLower(filepath.Base(program)), ".exe")
	if bare := strings.TrimRight(strings.TrimSuffix(name, "-static"), "0123456789.-"); slices.Contains(shells, bare) {
		return bare
	}
	return name
}
