package cli

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"repoatlas/contracts/capability"
	"repoatlas/contracts/version"
	"repoatlas/shared/confine"
	"repoatlas/shared/refusal"
	"repoatlas/supervisor/internal/gitops"
	"repoatlas/supervisor/internal/session"
)

type checkup struct {
	OK      bool         `json:"ok"`
	Version string       `json:"version"`
	Grants  []grantCheck `json:"grants"`
	// Worktrees were left by sessions that have ended. They are no fault.
	Worktrees []gitops.Leftover `json:"worktrees"`
}

type grantCheck struct {
	Plugin capability.Plugin `json:"plugin"`
	capability.Capability
	Version     string `json:"version,omitempty"`
	Enforcement string `json:"enforcement"`
	LandlockABI int    `json:"landlockAbi,omitempty"`
	Reason      string `json:"reason,omitempty"`
	Remedy      string `json:"remedy,omitempty"`
}

func (a *app) doctorCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "doctor",
		Short: "Show each plugin's version, grant and enforcement, and a remedy for whatever is short",
		Args:  cobra.NoArgs,
		RunE: a.withSession(func(ctx context.Context, s *session.Session, _ []string) error {
			found := examine(ctx, s)
			if err := a.print(found, found.text()); err != nil || found.OK {
				return err
			}
			return exitError(refusal.ExitUnavailable)
		}),
	}
}

func examine(ctx context.Context, s *session.Session) checkup {
	found := checkup{OK: true, Version: version.Number, Worktrees: gitops.Leftovers()}
	for _, plugin := range capability.Plugins {
		for _, ceiling := range capability.Ceilings(plugin) {
			found.Grants = append(found.Grants, grantCheck{Plugin: plugin, Capability: ceiling})
		}
	}
	var checks sync.WaitGroup
	for i := range found.Grants {
		checks.Go(func() { found.Grants[i].probe(ctx, s) })
	}
	checks.Wait()
	for _, check := range found.Grants {
		found.OK = found.OK && check.Enforcement == capability.Full
	}
	return found
}

func (c *grantCheck) probe(ctx context.Context, s *session.Session) {
	process, err := s.Plugins.Start(ctx, c.Plugin, c.Grant, confine.Place{Rehearsal: true})
	if err != nil {
		refused := refusal.From(err)
		c.Enforcement, c.Reason, c.Remedy = "refused", refused.Reason, refused.Remedy
		return
	}
	defer process.Stop()
	c.Capability, c.Version, c.Enforcement, c.LandlockABI = process.Declared, process.Version, capability.Full, process.LandlockABI
}

func (c checkup) text() string {
	var out, problems strings.Builder
	table := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "PLUGIN\tVERSION\tGRANT\tENFORCEMENT\tMAY")
	for _, check := range c.Grants {
		enforcement := check.Enforcement
		if check.Reason == "" {
			enforcement += fmt.Sprintf(" (Landlock %d)", check.LandlockABI)
		} else {
			fmt.Fprintf(&problems, "\n%s, %s grant: %s\nRemedy: %s\n", check.Plugin, check.Grant, check.Reason, check.Remedy)
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\n", check.Plugin, check.Version, check.Grant, enforcement, check.Capability)
	}
	_ = table.Flush()
	if len(c.Worktrees) > 0 {
		problems.WriteString("\nWorktrees left by ended sessions. Each command removes one, with whatever it holds:\n")
	}
	for _, left := range c.Worktrees {
		fmt.Fprintf(&problems, "  %s\n", left.Command)
	}
	return fmt.Sprintf("repoatlas %s\n\n%s%s", c.Version, out.String(), problems.String())
}
