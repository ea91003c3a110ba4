package cli

import (
	"context"
	"regexp"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"repoatlas/supervisor/internal/query"
	"repoatlas/supervisor/internal/session"
	"repoatlas/supervisor/internal/snapshot"
)

// ask answers one query on a fresh analysis.
func ask[In query.Request, Out query.Answer](
	ctx context.Context, a *app, s *session.Session, request In, answer func(*snapshot.Snapshot, In) (Out, error),
) error {
	if err := request.Check(); err != nil {
		return err
	}
	watched, erase := showProgress(ctx)
	taken, err := s.Analysis.Analyze(watched, nil)
	erase()
	if err != nil {
		return err
	}
	if taken.Coverage.Interrupted {
		return ctx.Err()
	}
	result, err := answer(taken, request)
	if err != nil {
		return err
	}
	return a.print(query.Wrap(result), result.Text())
}

func pageFlags(command *cobra.Command, limit, offset *int, fallback int) {
	command.Flags().IntVar(limit, "limit", fallback, "show at most `N` entries")
	command.Flags().IntVar(offset, "offset", 0, "skip the first `N` entries")
}

func (a *app) searchCommand() *cobra.Command {
	var request query.SearchRequest
	command := &cobra.Command{
		Use:   "search QUERY",
		Short: "Find a name, some words, a literal text or a path; definitions come first",
		Args:  cobra.MinimumNArgs(1),
		RunE: a.withSession(func(ctx context.Context, s *session.Session, args []string) error {
			request.Query = strings.Join(args, " ")
			return ask(ctx, a, s, request, query.Search)
		}),
	}
	command.Flags().StringVar(&request.Path, "path", "", "search only this file or folder `PATH`")
	pageFlags(command, &request.Limit, &request.Offset, query.DefaultSearchLimit)
	return command
}

func (a *app) impactCommand() *cobra.Command {
	var request query.ImpactRequest
	var since string
	command := &cobra.Command{
		Use:   "impact [PATH...]",
		Short: "List the tests to run and the files that depend on some files or folders",
		RunE: a.withSession(func(ctx context.Context, s *session.Session, args []string) error {
			request.Targets, request.FromGit = args, since != ""
			if request.FromGit {
				changed, err := s.Git.ChangedSince(ctx, since)
				if err != nil {
					return err
				}
				request.Targets = append(request.Targets, changed...)
			}
			return ask(ctx, a, s, request, query.Impact)
		}),
	}
	command.Flags().StringVar(&since, "since", "", "take as targets the files that differ from the Git revision `REV`")
	command.Flags().IntVar(&request.MaxDepth, "max-depth", 0, "follow at most `N` imports (default: no limit)")
	pageFlags(command, &request.Limit, &request.Offset, query.DefaultImpactLimit)
	return command
}

func (a *app) lookupCommand() *cobra.Command {
	var request query.LookupRequest
	command := &cobra.Command{
		Use:   "lookup NAME|PATH[:LINE]|EVIDENCE-ID",
		Short: "Show a name's definitions and references, a file's outline and importers, or evidence in context",
		Args:  cobra.ExactArgs(1),
		RunE: a.withSession(func(ctx context.Context, s *session.Session, args []string) error {
			request.Name = args[0]
			return ask(ctx, a, s, request, lookupWord)
		}),
	}
	command.Flags().StringVar(&request.Path, "path", "", "pick the definition in this file or folder `PATH`")
	command.Flags().IntVar(&request.Line, "line", 0, "with --path, pick the definition on this `LINE`")
	pageFlags(command, &request.Limit, &request.Offset, query.DefaultLookupLimit)
	return command
}

var pathAndLine = regexp.MustCompile(`^(.+):([1-9]\d{0,8})$`)

// lookupWord works out what the one word in request.Name is. A file wins over a name, and a name over a folder.
func lookupWord(s *snapshot.Snapshot, request query.LookupRequest) (query.Answer, error) {
	word, asPath := request.Name, query.LookupRequest{Path: request.Name, Limit: request.Limit, Offset: request.Offset}
	if parts := pathAndLine.FindStringSubmatch(word); parts != nil && s.File(word) == nil {
		asPath.Path = parts[1]
		asPath.Line, _ = strconv.Atoi(parts[2])
	}
	switch {
	case request.Path != "":
	case s.File(asPath.Path) != nil:
		return query.Lookup(s, asPath)
	case strings.HasPrefix(word, "ev-") && len(s.Under(word)) == 0:
		return query.Lookup(s, query.LookupRequest{EvidenceID: word})
	}
	answer, err := query.Lookup(s, request)
	if named, ok := answer.(*query.NameResult); ok && named.TotalDefinitions == 0 && request.Path == "" && looksLikePath(s, asPath.Path) {
		return query.Lookup(s, asPath)
	}
	return answer, err
}

func looksLikePath(s *snapshot.Snapshot, word string) bool {
	if strings.Contains(word, "/") || word == ".." || len(s.Under(word)) > 0 {
		return true
	}
	dot := strings.LastIndexByte(word, '.')
	for _, file := range s.Files {
		if dot >= 0 && strings.HasSuffix(file.Path, word[dot:]) {
			return true
		}
	}
	return false
}

func (a *app) mapCommand() *cobra.Command {
	var request query.MapRequest
	command := &cobra.Command{
		Use:   "map",
		Short: "Show the most central files and their signatures, within a token budget",
		Args:  cobra.NoArgs,
		RunE: a.withSession(func(ctx context.Context, s *session.Session, _ []string) error {
			return ask(ctx, a, s, request, query.Map)
		}),
	}
	command.Flags().IntVar(&request.Tokens, "tokens", query.DefaultMapTokens, "the budget, in `N` tokens")
	command.Flags().StringArrayVar(&request.Focus, "focus", nil, "lean towards this file, folder or declared `NAME`; may be repeated")
	return command
}
