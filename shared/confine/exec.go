//go:build linux && (amd64 || arm64)

package confine

import (
	"encoding/json"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"

	"repoatlas/contracts/capability"
	"repoatlas/shared/refusal"
	"repoatlas/shared/sandbox"
)

// Supported reports whether this platform has a back end at all.
func Supported() error { return nil }

// Exec replaces this process with the requested program, confined. It returns only on failure,
// always with a refusal, and the caller must then exit: its thread may be partly restricted.
//
// Rules bind the calling thread, which exec makes the only one. Call it on the main thread, the
// only one that carries the parent-death signal.
func Exec(request Request) error {
	runtime.LockOSThread()
	if request.Command != nil {
		return execRecipe(*request.Command)
	}

	abi, err := landlockABI(request)
	if err != nil {
		return err
	}
	rules, granted, err := locate(request)
	if err != nil {
		return err
	}
	granted.LandlockABI = abi
	encoded, err := json.Marshal(granted)
	if err != nil {
		return refusal.From(err)
	}
	// The plugin cannot read its cgroup, from which the runtime would take this number.
	env := slices.Concat(request.Env, raceEnv, []string{
		grantedVariable + "=" + string(encoded),
		"GOMAXPROCS=" + strconv.Itoa(runtime.GOMAXPROCS(0)),
	})

	setTimersFor(request.Capability.Grant)
	if err := restrict(abi, rules, filterFor(request, abi)); err != nil {
		return err
	}
	if granted.Layout != nil {
		if _, err := unix.FcntlInt(uintptr(granted.Layout.BaseFD), unix.F_SETFD, 0); err != nil {
			return refusal.From(err)
		}
		request.Program = sandbox.VerifierFile
	}
	err = syscall.Exec(request.Program, append([]string{request.Program}, request.Args...), env)
	return refusal.Unavailable("plugin-broken", fmt.Sprintf("%s cannot be executed: %v", request.Program, err),
		"reinstall RepoAtlas, on a file system that allows execution")
}

func filterFor(request Request, abi int) *filter {
	if request.Capability.Grant == capability.Recipe {
		return recipeFilter(request.Recipe != nil && request.Recipe.Writable)
	}
	filtered := request.Capability
	if request.Rehearsal {
		filtered.Writes = nil
	}
	return pluginFilter(filtered, abi, os.Getpid())
}

// restrict binds the calling thread, and the program that it goes on to execute.
func restrict(abi int, rules []rule, calls *filter) error {
	// A descriptor that somebody left open would be a way around every rule on paths.
	if err := unix.CloseRange(3, ^uint(0)>>32, unix.CLOSE_RANGE_CLOEXEC); err != nil {
		return unenforceable(fmt.Sprintf("inherited descriptors cannot be closed: %v", err), kernelRemedy)
	}
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return unenforceable(fmt.Sprintf("no_new_privs cannot be set: %v", err), kernelRemedy)
	}
	if err := restrictPaths(abi, rules); err != nil {
		return unenforceable(fmt.Sprintf("Landlock refused the rules: %v", err), kernelRemedy)
	}
	if err := loadFilter(calls); err != nil {
		return unenforceable(fmt.Sprintf("the seccomp filter cannot be loaded: %v", err),
			"use a kernel built with CONFIG_SECCOMP_FILTER")
	}
	return nil
}
