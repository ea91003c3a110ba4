package cli

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"repoatlas/supervisor/internal/session"
	"repoatlas/supervisor/internal/starter"
)

func (a *app) initCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "init",
		Short:   "Print a configuration with recipes suggested from the workspace, and the MCP entry for a host",
		Example: "  mkdir -p ~/.config/repoatlas && repoatlas init > ~/.config/repoatlas/config.yaml",
		Args:    cobra.NoArgs,
		RunE: a.withSession(func(ctx context.Context, s *session.Session, _ []string) error {
			drawn, err := drawAtlas(ctx, s, nil)
			if err != nil {
				return err
			}
			if err := ctx.Err(); err != nil {
				return err
			}
			program, err := os.Executable()
			if err != nil {
				return err
			}
			suggestion := starter.Suggest(drawn.Commands, s.Workspace, program)
			return a.print(suggestion, suggestion.YAML())
		}),
	}
}
