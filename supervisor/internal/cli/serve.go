package cli

import (
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"repoatlas/contracts/harness"
	"repoatlas/shared/refusal"
	"repoatlas/supervisor/internal/config"
	"repoatlas/supervisor/internal/mcpserver"
	"repoatlas/supervisor/internal/session"
)

type serveFlags struct {
	goal, host string
	// These two are the bundle's to pass.
	provider  string
	catalogue bool
}

func (a *app) serveCommand() *cobra.Command {
	var flags serveFlags
	command := &cobra.Command{
		Use:   "serve",
		Short: "Serve MCP on standard input and output; one process is one session",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			s, err := a.sessionToServe(flags)
			if err != nil {
				return err
			}
			defer s.Close()
			options := mcpserver.Options{Goal: strings.TrimSpace(flags.goal), Harness: flags.host != ""}
			return mcpserver.Serve(command.Context(), s, options, os.Stdin, os.Stdout)
		},
	}
	command.Flags().StringVar(&flags.goal, "goal", "", "arm a Goal with this `TEXT`; without one no recipe runs and nothing is committed")
	command.Flags().StringVar(&flags.host, "host", "", "`harness` when started by the DeepSeek Harness bundle")
	command.Flags().StringVar(&flags.provider, "provider", string(harness.NoProvider), "what the host's file service is")
	command.Flags().BoolVar(&flags.catalogue, "catalogue", false, "have no workspace; for listing the tools")
	_ = command.Flags().MarkHidden("provider")
	_ = command.Flags().MarkHidden("catalogue")
	return command
}

func (a *app) sessionToServe(flags serveFlags) (*session.Session, error) {
	if flags.host == "" {
		return a.openSession()
	}
	options := session.Options{Dir: a.dir, Provider: harness.Provider(flags.provider)}
	known := slices.Contains([]harness.Provider{harness.NoProvider, harness.LocalProvider, harness.OtherProvider}, options.Provider)
	if flags.host != "harness" || flags.goal != "" || !known {
		return nil, refusal.BadInput("bad-usage", "--host takes only the word harness, where the Goal is the agent's own",
			"for any other MCP host, leave --host out")
	}

	var err error
	if inline, ok := os.LookupEnv(harness.ConfigVariable); ok {
		options.Config, err = config.Parse("the bundle's configuration", []byte(inline), a.budget)
	} else {
		options.Config, err = config.Load(a.configFile, a.budget)
	}
	if err != nil {
		return nil, err
	}
	if flags.catalogue {
		// A folder on no disk, so that a call could reach nothing.
		options.Dir, options.Provider = "/no-workspace", harness.OtherProvider
		options.Config.WorkspaceRoot, options.Config.ReaderMode = "", config.ReaderHarness
	}
	return open(options)
}
