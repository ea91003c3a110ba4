package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strings"

	"golang.org/x/term"

	"repoatlas/supervisor/internal/progress"
	"repoatlas/supervisor/internal/safetext"
)

// print writes value with --json, and otherwise text, made safe for a terminal.
func (a *app) print(value any, text string) error {
	if !a.json {
		_, err := fmt.Println(safetext.Block(strings.TrimRight(text, "\n")))
		return err
	}
	encoded, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return err
	}
	// JSON leaves C1 and direction controls raw, and Block spells them as JSON escapes.
	_, err = fmt.Println(safetext.Block(string(encoded)))
	return err
}

// showProgress draws progress on standard error if that is a terminal. Call erase before printing.
func showProgress(ctx context.Context) (_ context.Context, erase func()) {
	if !term.IsTerminal(int(os.Stderr.Fd())) {
		return ctx, func() {}
	}
	const clearLine = "\r\x1b[K"
	return progress.With(ctx, func(message string, done, total int) {
		fmt.Fprint(os.Stderr, clearLine, safetext.Line(progress.Describe(message, done, total)))
	}), func() { fmt.Fprint(os.Stderr, clearLine) }
}
