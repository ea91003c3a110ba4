package e2e

import (
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"repoatlas/shared/plugintest"
)

// changeOnTerminal runs a command on a real pseudo-terminal at which typed has been typed.
func (u *user) changeOnTerminal(typed string, args ...string) (screen string, exit int) {
	u.t.Helper()
	check := func(err error) {
		if u.t.Helper(); err != nil {
			u.t.Fatal(err)
		}
	}
	keyboard, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	check(err)
	defer keyboard.Close()
	check(unix.IoctlSetPointerInt(int(keyboard.Fd()), unix.TIOCSPTLCK, 0))
	number, err := unix.IoctlGetUint32(int(keyboard.Fd()), unix.TIOCGPTN)
	check(err)
	terminal, err := os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0)
	check(err)

	command := u.command(args...)
	command.Stdin, command.Stdout, command.Stderr = terminal, terminal, terminal
	check(command.Start())
	check(terminal.Close())
	_, err = keyboard.WriteString(typed)
	check(err)
	shown, _ := io.ReadAll(keyboard) // it ends in an error once the command has
	_ = command.Wait()
	return string(shown), command.ProcessState.ExitCode()
}

func TestChangeOnATerminal(t *testing.T) {
	t.Parallel()
	u, root := changeUser(t)
	patches := plugintest.Folder(t, map[string]string{
		"good": changeDiff("two\x1b[2J"), "failing": changeDiff("three"), "misfit": strings.Replace(changeDiff("two"), "one", "other", 1),
	})
	args := func(patch string) []string {
		return []string{"change", "-C", root, "--patch", patches + "/" + patch, "--recipe", "has-two", "-m", "Count on"}
	}
	if piped := u.run(args("good")...); piped.exit != 1 || !strings.Contains(piped.stderr, "terminal") {
		t.Errorf("without a terminal: %+v", piped)
	}
	for _, c := range []struct {
		patch, typed, says string
		exit, worktrees    int
	}{
		{"misfit", "", "a.ts, patch line 4", 2, 0},
		{"failing", "y\n", "did not pass", 1, 1},
		{"good", "y\nyes\n\n", "landing-not-performed", 1, 2},
		{"good", "y\ny\ny\n", `+// two\u001b[2J`, 0, 2},
	} {
		mustShowChange(t, root, "one", "")
		screen, exit := u.changeOnTerminal(c.typed, args(c.patch)...)
		worktrees := strings.Count(plugintest.Git(t, root, "worktree", "list"), "\n")
		if exit != c.exit || worktrees != c.worktrees || !strings.Contains(screen, c.says) || strings.Contains(screen, "\x1b[2J") {
			t.Errorf("%+v: exit %d with %d worktrees:\n%s", c, exit, worktrees, screen)
		}
	}
	mustShowChange(t, root, "two\x1b[2J", "")
}
