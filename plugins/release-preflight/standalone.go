package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"repoatlas/contracts/capability"
	"repoatlas/contracts/version"
	"repoatlas/plugins/release-preflight/internal/checks"
	"repoatlas/shared/confine"
	"repoatlas/shared/gitlocate"
	"repoatlas/shared/readiness"
	"repoatlas/shared/refusal"
)

const usage = `Usage: repoatlas-release-preflight [--format json|text|github]

Says whether the repository in the current folder is ready for a release, and what blocks it.
It confines itself first, and never fetches, writes, tags or publishes.
An optional .release-preflight.yaml adds to what is checked.

Exit status: 0 ready, 1 blocked, 2 bad policy file or usage, 3 not fully confined.
`

// runAlone runs twice in one process: first to confine it, then, after the exec, to answer.
func runAlone(args []string) int {
	name, format := capability.ReleasePreflight.Binary(), readiness.JSON
	flags := flag.NewFlagSet(name, flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.Var(&format, "format", "")
	showVersion := flags.Bool("version", false, "")

	err := flags.Parse(args)
	switch {
	case errors.Is(err, flag.ErrHelp):
		fmt.Print(usage)
		return 0
	case err != nil:
		return fail(refusal.BadInput("bad-usage", err.Error(), "see `"+name+" --help`"))
	case flags.NArg() > 0:
		return fail(refusal.BadInput("bad-usage", "it takes no command or path", "run it in the repository's folder"))
	case *showVersion:
		fmt.Println(name, version.Number)
		return 0
	}

	report, err := answer(args)
	if err != nil {
		return fail(err)
	}
	if _, err := fmt.Print(report.Render(format)); err != nil {
		return fail(err)
	}
	if report.Status != readiness.Ready {
		return int(refusal.ExitNegative)
	}
	return 0
}

func answer(args []string) (readiness.Report, error) {
	granted, err := confined(args)
	if err != nil {
		return readiness.Report{}, err
	}
	reply, err := checks.Run(context.Background(), granted)
	if err != nil {
		return readiness.Report{}, err
	}
	return readiness.FromWire(reply)
}

// confined returns without an error only if the kernel refuses what no grant allows. The
// environment can claim that the first run has happened, but it cannot pass the probe.
func confined(args []string) (confine.Granted, error) {
	granted, err := confine.Current()
	if errors.Is(err, confine.ErrNotConfined) {
		return granted, confineSelf(args)
	}
	gaps := fmt.Sprint(err)
	if err == nil {
		probed := confine.Probe(granted)
		if probed.Level == capability.Full {
			return granted, nil
		}
		gaps = "it could " + strings.Join(probed.Gaps, ", ")
	}
	return granted, refusal.Unavailable("plugin-not-confined", "the process is not fully confined: "+gaps,
		"unset REPOATLAS_GRANTED, and use a Linux kernel with Landlock and seccomp enabled")
}

func confineSelf(args []string) error {
	self, err := os.Executable()
	if err != nil {
		return refusal.Unavailable(confine.CodeSandboxUnavailable, "the program cannot find itself: "+err.Error(), "mount /proc")
	}
	workspace, err := os.Getwd()
	if err == nil {
		workspace, err = filepath.EvalSymlinks(workspace)
	}
	if err != nil {
		return refusal.BadInput("workspace-invalid", "the current folder cannot be reached: "+err.Error(), "run it in the repository's folder")
	}
	return confine.Exec(confine.Request{
		Place: confine.Place{Workspace: workspace}, Capability: needs, Program: self, Args: args, Operator: gitlocate.CurrentOperator(),
	})
}

func fail(err error) int {
	refused := readiness.Inert(refusal.From(err))
	fmt.Fprintf(os.Stderr, "%s: %s\nRemedy: %s\n", capability.ReleasePreflight.Binary(), refused.Reason, refused.Remedy)
	return int(refused.Exit)
}
