package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"repoatlas/shared/refusal"
	"repoatlas/supervisor/internal/atlas"
	"repoatlas/supervisor/internal/export"
	"repoatlas/supervisor/internal/render"
	"repoatlas/supervisor/internal/safetext"
	"repoatlas/supervisor/internal/session"
)

var (
	reportFormats = []string{"markdown", "json", "mermaid", "html"}
	reportIntents = []string{string(render.Onboarding), string(render.Architecture)}
)

type analyzeOptions struct {
	format, intent, export string
	exporting              bool
	scope                  []string
}

func (a *app) analyzeCommand() *cobra.Command {
	var options analyzeOptions
	command := &cobra.Command{
		Use:   "analyze [DIR]",
		Short: "Print a report of a repository: what it is, where it starts and what to read first",
		Example: "  repoatlas analyze ~/src/project\n" +
			"  repoatlas analyze --format html > atlas.html\n" +
			"  repoatlas analyze --scope packages/server --export atlas",
		Args:    cobra.MaximumNArgs(1),
		PreRunE: func(command *cobra.Command, args []string) error { return a.settleAnalyze(command, args, &options) },
		RunE: a.withSession(func(ctx context.Context, s *session.Session, _ []string) error {
			return runAnalyze(ctx, s, options)
		}),
	}
	flags := command.Flags()
	flags.StringVar(&options.format, "format", reportFormats[0], "the `FORMAT`: "+strings.Join(reportFormats, ", "))
	flags.StringVar(&options.intent, "intent", reportIntents[0], "the `INTENT`: onboarding leads with the reading order, architecture with the graph")
	flags.StringArrayVar(&options.scope, "scope", nil, "analyse only this `PATH` of the workspace; may be repeated")
	flags.StringVar(&options.export, "export", "", "also create report.md, graph.mmd and atlas.json in this `SUBDIR` of the workspace")
	_ = command.RegisterFlagCompletionFunc("format", cobra.FixedCompletions(reportFormats, cobra.ShellCompDirectiveNoFileComp))
	_ = command.RegisterFlagCompletionFunc("intent", cobra.FixedCompletions(reportIntents, cobra.ShellCompDirectiveNoFileComp))
	return command
}

func (a *app) settleAnalyze(command *cobra.Command, args []string, options *analyzeOptions) error {
	flags := command.Flags()
	switch {
	case len(args) == 1 && flags.Changed("directory"):
		return refusal.BadInput("bad-usage", "the folder is named twice", "give DIR or -C DIR, not both")
	case !slices.Contains(reportFormats, options.format):
		return refusal.BadInput("bad-usage", fmt.Sprintf("--format %q is not a format", options.format), "use "+strings.Join(reportFormats, ", "))
	case !slices.Contains(reportIntents, options.intent):
		return refusal.BadInput("bad-usage", fmt.Sprintf("--intent %q is not an intent", options.intent), "use "+strings.Join(reportIntents, " or "))
	case a.json && flags.Changed("format") && options.format != "json":
		return refusal.BadInput("bad-usage", "--json and --format "+options.format+" ask for different outputs", "drop one of them")
	}
	if len(args) == 1 {
		a.dir = args[0]
	}
	if a.json {
		options.format = "json"
	}
	options.exporting = flags.Changed("export")
	return nil
}

func runAnalyze(ctx context.Context, s *session.Session, options analyzeOptions) (err error) {
	var target *export.Target
	if options.exporting {
		if target, err = export.Check(s.Workspace, s.Config, options.export); err != nil {
			return err
		}
	}
	drawn, err := drawAtlas(ctx, s, options.scope)
	if err != nil {
		return err
	}
	interrupted := drawn.Snapshot.Coverage.Interrupted || ctx.Err() != nil
	if target != nil && !interrupted {
		if err := target.Write(drawn, render.Lead(options.intent)); err != nil {
			return err
		}
		defer fmt.Fprintln(os.Stderr, "Exported", safetext.Line(strings.Join(target.Files(), ", ")))
	}
	if err := writeAtlas(os.Stdout, drawn, options); err != nil || !interrupted {
		return err
	}
	return refusal.Blocked("interrupted", "the analysis was interrupted, so the report is partial and nothing was exported", "run it again")
}

func drawAtlas(ctx context.Context, s *session.Session, scope []string) (*atlas.Atlas, error) {
	ctx, erase := showProgress(ctx)
	defer erase()
	snap, err := s.Analysis.Analyze(ctx, scope)
	if err != nil {
		return nil, err
	}
	return s.Atlas.Draw(ctx, snap)
}

func writeAtlas(out io.Writer, drawn *atlas.Atlas, options analyzeOptions) (err error) {
	switch options.format {
	case "json":
		err = render.JSON(out, drawn)
	case "html":
		err = render.HTML(out, drawn)
	case "mermaid":
		_, err = io.WriteString(out, render.Mermaid(drawn))
	default:
		_, err = io.WriteString(out, render.Markdown(drawn, render.Lead(options.intent)))
	}
	return err
}
