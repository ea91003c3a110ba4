package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"repoatlas/shared/readiness"
	"repoatlas/shared/refusal"
	"repoatlas/supervisor/internal/preflight"
	"repoatlas/supervisor/internal/session"
)

func (a *app) preflightCommand() *cobra.Command {
	format := readiness.JSON
	command := &cobra.Command{
		Use:   "preflight",
		Short: "Say whether the repository is ready for a release, and what blocks it; changes nothing",
		Args:  cobra.NoArgs,
		RunE: a.withSession(func(ctx context.Context, s *session.Session, _ []string) error {
			report, err := preflight.Run(ctx, s.Plugins)
			if err != nil {
				return err
			}
			if a.json {
				format = readiness.JSON
			}
			if _, err := fmt.Print(report.Render(format)); err != nil || report.Status == readiness.Ready {
				return err
			}
			return exitError(refusal.ExitNegative)
		}),
	}
	command.Flags().Var(&format, "format", "text is for people, github for workflow annotations")
	_ = command.RegisterFlagCompletionFunc("format", cobra.FixedCompletions(readiness.Formats, cobra.ShellCompDirectiveNoFileComp))
	return command
}
