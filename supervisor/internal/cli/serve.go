package cli

import (
	"context"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"repoatlas/supervisor/internal/mcpserver"
	"repoatlas/supervisor/internal/session"
)

func (a *app) serveCommand() *cobra.Command {
	var options mcpserver.Options
	command := &cobra.Command{
		Use:   "serve",
		Short: "Serve MCP on standard input and output; one process is one session",
		Args:  cobra.NoArgs,
		RunE: a.withSession(func(ctx context.Context, s *session.Session, _ []string) error {
			options.Goal = strings.TrimSpace(options.Goal)
			return mcpserver.Serve(ctx, s, options, os.Stdin, os.Stdout)
		}),
	}
	command.Flags().StringVar(&options.Goal, "goal", "", "arm a Goal with this `TEXT`; without one no recipe runs and nothing is committed")
	return command
}
