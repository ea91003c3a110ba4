// Package cli is the repoatlas command. Each subcommand parses, delegates and prints.
package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"syscall"

	"github.com/hashicorp/go-hclog"
	"github.com/oklog/run"
	"github.com/spf13/cobra"

	"repoatlas/contracts/version"
	"repoatlas/shared/refusal"
	"repoatlas/supervisor/internal/config"
	"repoatlas/supervisor/internal/plugins"
	"repoatlas/supervisor/internal/safetext"
	"repoatlas/supervisor/internal/session"
)

// app holds the flags that every command takes.
type app struct {
	dir        string
	configFile string
	budget     string
	json       bool

	started bool // the arguments were accepted
}

// commands has one line for each subcommand.
func (a *app) commands() []*cobra.Command {
	return []*cobra.Command{
		a.analyzeCommand(),
		a.searchCommand(),
		a.impactCommand(),
		a.lookupCommand(),
		a.mapCommand(),
		a.changeCommand(),
		a.proveCommand(),
		a.serveCommand(),
		a.preflightCommand(),
		a.initCommand(),
		a.doctorCommand(),
	}
}

// An exitError ends a command that has already printed its answer.
type exitError refusal.Exit

func (s exitError) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// Main runs the command line and returns its exit status.
func Main(args []string) int {
	a := &app{}
	root := a.rootCommand()
	root.SetArgs(args)

	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	var err error
	var group run.Group
	group.Add(func() error { err = root.ExecuteContext(ctx); return nil }, func(error) { cancel() })
	group.Add(run.SignalHandler(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP))
	_ = group.Run() // after a signal it is still the command that says how it ended
	return a.report(err)
}

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:              "repoatlas",
		Short:            "Map a repository that you do not wholly trust, and change it in one guarded way",
		Version:          version.Number,
		SilenceErrors:    true,
		SilenceUsage:     true,
		PersistentPreRun: func(*cobra.Command, []string) { a.started = true },
	}
	root.SetVersionTemplate("repoatlas {{.Version}}\n")
	flags := root.PersistentFlags()
	flags.StringVarP(&a.dir, "directory", "C", ".", "the workspace `DIR`")
	flags.StringVar(&a.configFile, "config", "", "the configuration `FILE` (default $XDG_CONFIG_HOME/repoatlas/config.yaml)")
	flags.StringVar(&a.budget, "budget", "", "the budget `PROFILE`: standard or strict")
	flags.BoolVar(&a.json, "json", false, "print JSON")
	_ = root.MarkPersistentFlagDirname("directory")
	_ = root.RegisterFlagCompletionFunc("budget",
		cobra.FixedCompletions([]string{config.BudgetStandard, config.BudgetStrict}, cobra.ShellCompDirectiveNoFileComp))
	root.AddCommand(a.commands()...)
	return root
}

func (a *app) report(err error) int {
	if err == nil {
		return 0
	}
	if status, ok := errors.AsType[exitError](err); ok {
		return int(status)
	}
	refused := refusal.From(err)
	if !a.started {
		refused = refusal.BadInput("bad-usage", err.Error(), "see `repoatlas --help`")
	}
	fmt.Fprintln(os.Stderr, "repoatlas:", safetext.Block(refused.Reason))
	if refused.Remedy != "" {
		fmt.Fprintln(os.Stderr, "Remedy:", safetext.Block(refused.Remedy))
	}
	return int(refused.Exit)
}

// openSession opens the workspace that -C names. The caller must Close it.
func (a *app) openSession() (*session.Session, error) {
	loaded, err := config.Load(a.configFile, a.budget)
	if err != nil {
		return nil, err
	}
	return open(session.Options{Dir: a.dir, Config: loaded})
}

// open completes options with what is the same for every session of this process.
func open(options session.Options) (_ *session.Session, err error) {
	if options.BinDir, err = plugins.BinDir(); err != nil {
		return nil, err
	}
	options.Logger = hclog.New(&hclog.LoggerOptions{
		Name: "repoatlas", Output: os.Stderr, Level: hclog.LevelFromString(cmp.Or(os.Getenv("REPOATLAS_LOG"), "off")),
	})
	return session.Open(options)
}

// withSession makes a command's body of a function that needs a session.
func (a *app) withSession(body func(ctx context.Context, s *session.Session, args []string) error) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, args []string) error {
		s, err := a.openSession()
		if err != nil {
			return err
		}
		defer s.Close()
		return body(command.Context(), s, args)
	}
}
