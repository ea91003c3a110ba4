package cli

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"repoatlas/shared/refusal"
	"repoatlas/supervisor/internal/gate"
	"repoatlas/supervisor/internal/gitops"
	"repoatlas/supervisor/internal/lifecycle"
	"repoatlas/supervisor/internal/recipe"
	"repoatlas/supervisor/internal/safetext"
	"repoatlas/supervisor/internal/session"
)

// A walk takes one person through one change. Running the command is what arms its Goal.
type walk struct {
	session                      *session.Session
	patchFile, recipeID, message string

	diff    string
	screen  *os.File
	answers *bufio.Reader
}

func (a *app) changeCommand() *cobra.Command {
	w := &walk{}
	command := &cobra.Command{
		Use:     "change --patch FILE --recipe ID -m MESSAGE",
		Short:   "Verify a patch in the sandbox, commit it and fast-forward to it, asking before each",
		Example: `  repoatlas change --patch ../fix.diff --recipe go-test -m "Close the file on every path"`,
		Args:    cobra.NoArgs,
		RunE: a.withSession(func(ctx context.Context, s *session.Session, _ []string) error {
			w.session, w.screen, w.answers = s, os.Stderr, bufio.NewReader(os.Stdin)
			if !a.json && term.IsTerminal(int(os.Stdout.Fd())) {
				w.screen = os.Stdout
			}
			first, err := w.begin(ctx)
			if err != nil {
				return err
			}
			return a.printChange(w.follow(ctx, first))
		}),
	}
	flags := command.Flags()
	flags.StringVar(&w.patchFile, "patch", "", "the unified diff in `FILE`, against HEAD; keep it outside the checkout, which must be clean")
	flags.StringVar(&w.recipeID, "recipe", "", "verify with the configured read-only recipe `ID`")
	flags.StringVarP(&w.message, "message", "m", "", "the commit `MESSAGE`")
	return command
}

// begin makes every refusal that it can before anything is created.
func (w *walk) begin(ctx context.Context) (*lifecycle.Request, error) {
	if w.patchFile == "" || w.recipeID == "" || strings.TrimSpace(w.message) == "" {
		return nil, refusal.BadInput("bad-usage", "change needs --patch, --recipe and -m", "see `repoatlas change --help`")
	}
	message, err := lifecycle.CleanMessage(w.message)
	if err != nil {
		return nil, err
	}
	if w.diff, err = readPatch(w.patchFile); err != nil {
		return nil, refusal.BadInput("patch-unreadable", "the patch cannot be read: "+err.Error(), "give the path of a unified diff with --patch")
	}
	if _, err := w.session.Recipes.Prepare(ctx, recipe.Request{RecipeID: w.recipeID, ReadOnly: true}); err != nil {
		return nil, err
	}
	targets, err := w.session.Git.DiscoverTargets(ctx, w.diff)
	if err != nil {
		return nil, err
	}
	if !term.IsTerminal(int(os.Stdin.Fd())) || !term.IsTerminal(int(w.screen.Fd())) {
		return nil, refusal.Blocked(gate.CodeCannotAsk, "change asks for approval on a terminal, and there is none, so nothing was done",
			"run it in a terminal; answers cannot be piped in")
	}

	ctx, erase := showProgress(ctx)
	analysis, err := w.session.Analysis.Analyze(ctx, nil)
	erase()
	if err != nil {
		return nil, err
	}
	request := &lifecycle.Request{Action: lifecycle.Prepare, SessionID: analysis.SessionID, Intent: message}
	for _, target := range targets {
		request.Targets = append(request.Targets, lifecycle.TargetRequest{RelativePath: target.RelativePath, Operation: target.Operation})
	}
	return request, nil
}

func readPatch(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, gitops.MaxPatchBytes))
	return string(text), err
}

// follow takes each next step, until there is none or one is refused.
func (w *walk) follow(ctx context.Context, request *lifecycle.Request) (result *lifecycle.Result) {
	for ; request != nil; request = result.Next {
		request.PatchText, request.VerificationRecipeID, request.CommitMessage = w.diff, w.recipeID, w.message
		if request.Action == lifecycle.ConfirmPatch {
			export := *request
			export.Action = lifecycle.ExportPatch
			w.showPatch(w.do(ctx, export))
		}
		result = w.do(ctx, *request)
		w.showVerification(result.Verification)
		if result.Refusal != nil {
			break
		}
	}
	return result
}

func (w *walk) do(ctx context.Context, request lifecycle.Request) (result *lifecycle.Result) {
	ask := func(question string) bool { return w.ask(ctx, question) }
	err := w.session.Gate.Converse(ctx, "repoatlas change", ask, func(ctx context.Context) (err error) {
		ctx, erase := showProgress(ctx)
		defer erase()
		result, err = w.session.Changes.Do(ctx, request)
		return err
	})
	if err != nil {
		return lifecycle.Refused(err)
	}
	return result
}

func (w *walk) ask(ctx context.Context, question string) bool {
	fmt.Fprintf(w.screen, "\n%s\n\nAllow this once? [y/N] ", safetext.Block(question))
	answered := make(chan string, 1)
	go func() {
		line, _ := w.answers.ReadString('\n')
		answered <- line
	}()
	var line string
	select {
	case line = <-answered:
	case <-ctx.Done():
	}
	if !strings.HasSuffix(line, "\n") {
		fmt.Fprintln(w.screen)
		return false
	}
	answer := strings.ToLower(strings.TrimSpace(line))
	return answer == "y" || answer == "yes"
}

func (w *walk) showPatch(exported *lifecycle.Result) {
	if exported.PatchExport == nil {
		return
	}
	colours := map[byte]string{'+': "32", '-': "31", '@': "36", 'd': "1"}
	for line := range strings.Lines(exported.PatchExport.PatchText) {
		shown := safetext.Block(strings.TrimSuffix(line, "\n"))
		if colour := colours[line[0]]; colour != "" && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb" {
			shown = "\x1b[" + colour + "m" + shown + "\x1b[m"
		}
		fmt.Fprintln(w.screen, shown)
	}
	fmt.Fprintln(w.screen)
	proposal := exported.Proposal
	w.showEach("Repaired: ", proposal.Patch.Repairs)
	w.showEach("Risk: ", proposal.Risks)
	w.showEach("Note: ", proposal.Limitations)
	w.showEach("Note: ", proposal.Patch.Limitations)
}

func (w *walk) showEach(label string, lines []string) {
	for _, line := range lines {
		fmt.Fprintln(w.screen, label+safetext.Line(line))
	}
}

// showVerification sets the recipe's output off, so that it cannot pose as a question.
func (w *walk) showVerification(verification lifecycle.Verification) {
	if verification.OutputTruncated {
		fmt.Fprintln(w.screen, "| …")
	}
	for _, stream := range []string{verification.Stdout, verification.Stderr} {
		for line := range strings.Lines(stream) {
			fmt.Fprintln(w.screen, "| "+safetext.Block(strings.TrimRight(line, "\r\n")))
		}
	}
}

func (a *app) printChange(result *lifecycle.Result) error {
	var lines []string
	if p := result.Proposal; p != nil {
		if p.SourceLanded {
			lines = append(lines, fmt.Sprintf("Landed %.12s on %s. Nothing was pushed.", p.Landing.LandedRevision, p.Landing.Branch))
		} else if p.CommitCreated {
			lines = append(lines, fmt.Sprintf("The commit is %s (%s).", p.Commit.Revision, p.ExecutionStatus.Landing))
		}
		if p.Worktree != nil && result.Refusal != nil {
			lines = append(lines, "The worktree was kept. To remove it:", "  "+gitops.RemovalCommand(p.RepositoryRoot, p.Worktree.Path))
		}
	}
	value := struct {
		OK bool `json:"ok"`
		*lifecycle.Result
		Code string `json:"code,omitempty"`
	}{OK: result.Refusal == nil, Result: result}
	status := error(nil)
	if refused := result.Refusal; refused != nil {
		reason := refused.Reason
		if refused.Code == gate.CodeDeclined {
			reason = "you did not approve, so the change stops here and your checkout is as it was"
		}
		fmt.Fprintln(os.Stderr, "repoatlas:", safetext.Block(reason))
		// The remedies speak of further calls, and this session is about to end.
		if refused.Code != gate.CodeDeclined && !strings.HasPrefix(refused.Code, "verification-") {
			fmt.Fprintln(os.Stderr, "Remedy:", safetext.Block(refused.Remedy))
		}
		value.Code, status = refused.Code, exitError(refused.Exit)
	}
	if err := a.print(value, "\n"+strings.Join(lines, "\n")); err != nil {
		return err
	}
	return status
}
