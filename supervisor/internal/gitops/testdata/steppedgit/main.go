// Command steppedgit stands on PATH as git. Before and after each command that matters it waits at a
// pipe in the Git folder, through which a test says what goes wrong. It runs under the plugin's grant.
package main

import (
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

var lookups = []string{"config", "var", "ls-files", "diff-index", "diff-tree", "diff-files", "check-attr", "check-ignore"}

func main() {
	self, _ := exec.LookPath(os.Args[0])
	git := filepath.Join(filepath.Dir(filepath.Dir(self)), "lib", "git-core", "git")
	commonDir, _, inWorktree := strings.Cut(os.Getenv("GIT_DIR"), "/worktrees/")
	if inWorktree {
		lookups = append(lookups, "status")
	}
	if _, err := os.Stat(commonDir + "/before"); err != nil || commonDir == "" || slices.Contains(lookups, os.Args[3]) {
		panic(syscall.Exec(git, os.Args, os.Environ()))
	}

	status := obey(commonDir + "/before")
	if status == 0 {
		command := exec.Command(git, os.Args[1:]...)
		command.Args[0], command.Stdin, command.Stdout, command.Stderr = "git", os.Stdin, os.Stdout, os.Stderr
		_ = command.Run()
		status = command.ProcessState.ExitCode()
	}
	os.Exit(max(status, obey(commonDir+"/after")))
}

func obey(pipe string) (status int) {
	order, _ := os.ReadFile(pipe)
	switch word, bytes, _ := strings.Cut(string(order), " "); word {
	case "fail":
		fmt.Fprintln(os.Stderr, "fatal: made to fail")
		return 128
	case "kill":
		_ = syscall.Kill(os.Getppid(), syscall.SIGKILL)
		os.Exit(1)
	case "room": // real Git meets real write errors, as on a disk with so little left
		var limit uint64
		_, _ = fmt.Sscan(bytes, &limit)
		signal.Ignore(syscall.SIGXFSZ)
		_ = syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: limit, Max: limit})
	}
	return 0
}
