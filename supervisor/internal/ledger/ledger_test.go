package ledger_test

import (
	"bufio"
	"bytes"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"repoatlas/shared/plugintest"
	"repoatlas/shared/refusal"
	"repoatlas/supervisor/internal/ledger"
)

const writerVariable = "LEDGER_TEST_WRITER"

func TestMain(m *testing.M) {
	if path := os.Getenv(writerVariable); path != "" {
		writeForever(path)
	}
	os.Exit(m.Run())
}

// writeForever prints each receipt's id once it is committed.
func writeForever(path string) {
	l, ctx := ledger.At(path), context.Background()
	pause, _ := time.ParseDuration(os.Args[1])
	for n := 0; ; n++ {
		ref, err := l.SaveReceipt(ctx, "task", "", fmt.Appendf(nil, "%d %d %5000d", os.Getpid(), time.Now().UnixNano(), n))
		if err != nil {
			panic(err)
		}
		fmt.Println(ref.ID)
		time.Sleep(pause)
	}
}

func newTask(t *testing.T) (*ledger.Ledger, string) {
	// A kill leaves the kernel's cache as it is, so waiting for a disk would show nothing more.
	dir, err := os.MkdirTemp("/dev/shm", "ledger")
	if err != nil {
		dir = t.TempDir()
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	path := filepath.Join(dir, "odd ?#% name", "ledger.sqlite")
	l := ledger.At(path)
	t.Cleanup(l.Close)
	must(t, l.CreateTask(t.Context(), "task", "proposal", []byte("first")))
	return l, path
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// edit runs statements as somebody with the sqlite3 program could.
func edit(path, statements string) error {
	db, err := sql.Open("sqlite", "file:"+strings.NewReplacer("%", "%25", "?", "%3f", "#", "%23").Replace(path))
	if err == nil {
		defer db.Close()
		_, err = db.Exec(statements)
	}
	return err
}

type writer struct {
	command *exec.Cmd
	lines   *bufio.Scanner
}

func startWriter(t *testing.T, path, pause string) writer {
	command := exec.CommandContext(t.Context(), os.Args[0], pause)
	command.Env, command.Stderr = append(os.Environ(), writerVariable+"="+path), os.Stderr
	out, err := command.StdoutPipe()
	must(t, err)
	must(t, command.Start())
	return writer{command, bufio.NewScanner(out)}
}

// drain returns the ids that the writer has yet to report, once it has been killed.
func (w writer) drain() (ids []string) {
	for w.lines.Scan() {
		ids = append(ids, w.lines.Text())
	}
	_ = w.command.Wait()
	return ids
}

func TestKillsLoseNoCommittedReceipt(t *testing.T) {
	l, path := newTask(t)
	steady, fromSteady := startWriter(t, path, "5ms"), make(chan []string)
	go func() { fromSteady <- steady.drain() }()

	var committed []string
	delays, interrupted := rand.New(rand.NewPCG(1, 1)), 0
	for range 200 {
		victim := startWriter(t, path, "0") // it does nothing but write
		if !victim.lines.Scan() {
			t.Fatal("a writer could not use the ledger that the last kill left")
		}
		committed = append(committed, victim.lines.Text())
		time.Sleep(time.Duration(delays.IntN(2000)) * time.Microsecond)
		must(t, victim.command.Process.Kill())
		committed = append(committed, victim.drain()...)
		if _, err := os.Stat(path + "-journal"); err == nil {
			interrupted++
		}
	}
	must(t, steady.command.Process.Kill())
	beside := <-fromSteady
	if len(beside) == 0 || steady.command.ProcessState.Exited() || interrupted == 0 {
		t.Fatalf("the other writer committed %d receipts and ended with %v; %d kills left a journal", len(beside), steady.command.ProcessState, interrupted)
	}

	task, err := l.Task(t.Context(), "task")
	must(t, err)
	stored := map[string]bool{}
	for sequence := range task.Receipts {
		receipt, err := l.NthReceipt(t.Context(), "task", sequence+1)
		if must(t, err); receipt.Corrupt {
			t.Fatalf("receipt %d is half-written or missing", sequence+1)
		}
		stored[receipt.ID] = true
	}
	for _, id := range append(committed, beside...) {
		if !stored[id] {
			t.Fatalf("%s was committed and is lost", id)
		}
	}
	t.Logf("%d and %d receipts; a journal was open after %d of the kills", len(committed), len(beside), interrupted)
}

func TestANewerFormatIsLeftUntouched(t *testing.T) {
	l, path := newTask(t)
	must(t, edit(path, fmt.Sprint("PRAGMA user_version = ", ledger.Format+1)))
	before, _ := os.ReadFile(path)
	for _, opened := range []*ledger.Ledger{l, ledger.At(path)} {
		_, readErr := opened.Task(t.Context(), "task")
		_, writeErr := opened.SaveReport(t.Context(), "contract", []byte("{}"))
		for _, err := range []error{readErr, writeErr} {
			if err == nil || refusal.From(err).Code != "ledger-newer" || !strings.Contains(err.Error(), "upgrade RepoAtlas") {
				t.Errorf("got %v", err)
			}
		}
		opened.Close()
	}
	after, _ := os.ReadFile(path)
	if beside, _ := os.ReadDir(filepath.Dir(path)); !bytes.Equal(before, after) || len(beside) != 1 {
		t.Errorf("the file changed, or is not alone: %v", beside)
	}
}

func TestOnlyAWriteCreatesTheFile(t *testing.T) {
	state := t.TempDir()
	t.Setenv("XDG_STATE_HOME", state)
	l := ledger.For("/some/workspace")
	defer l.Close()
	if _, err := l.Task(t.Context(), "task"); !errors.Is(err, ledger.ErrNotFound) {
		t.Errorf("a read gave %v", err)
	}
	if made, _ := os.ReadDir(state); len(made) > 0 {
		t.Fatalf("a read made %v", made)
	}
	must(t, l.CreateTask(t.Context(), "task", "", []byte("first")))
	made, _ := filepath.Glob(filepath.Join(state, "repoatlas", "*"))
	if info, err := os.Stat(made[0]); err != nil || len(made) != 1 || info.Mode().Perm() != 0o600 {
		t.Errorf("a write made %v: %v", made, info)
	}
	inside, _ := filepath.EvalSymlinks(state)
	if err := ledger.For(inside).CreateTask(t.Context(), "task", "", []byte("first")); err == nil {
		t.Error("a ledger was made inside the workspace")
	}
}

func TestARepositoryHasOneLedger(t *testing.T) {
	root := plugintest.Repository(t, map[string]string{"sub/a": ""})
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	whole, part := ledger.For(root), ledger.For(filepath.Join(root, "sub"))
	defer whole.Close()
	defer part.Close()
	must(t, part.CreateTask(t.Context(), "task", "", []byte("first")))
	_, err := whole.Task(t.Context(), "task")
	must(t, err)
}

func TestAnEntryNeedsTheCurrentRevision(t *testing.T) {
	l, path := newTask(t)
	other := ledger.At(path)
	defer other.Close()
	must(t, other.Append(t.Context(), "task", 1, []byte("second")))
	if err := l.Append(t.Context(), "task", 1, []byte("rival")); !errors.Is(err, ledger.ErrConflict) {
		t.Errorf("got %v, want a conflict", err)
	}
	if task, err := l.Task(t.Context(), "task"); err != nil || string(bytes.Join(task.Entries, []byte(" "))) != "first second" {
		t.Errorf("the journal is %q: %v", task.Entries, err)
	}
}

func TestAlteredRowsAreNoticed(t *testing.T) {
	const unguard = "DROP TRIGGER no_update_receipts; DROP TRIGGER no_delete_receipts; DROP TRIGGER no_update_entries; DROP TRIGGER no_delete_entries;"
	for _, statement := range []string{
		"UPDATE receipts SET body = x'00'", "UPDATE receipts SET refutes = ''", "UPDATE receipts SET task = 'other'", "DELETE FROM receipts",
		"UPDATE entries SET body = x'00'", "DELETE FROM entries",
	} {
		l, path := newTask(t)
		_, err := l.SaveReceipt(t.Context(), "task", "claim", []byte("body"))
		must(t, err)
		if edit(path, statement) == nil {
			t.Errorf("%s was allowed", statement)
		}
		must(t, edit(path, unguard+statement))
		_, err = l.Task(t.Context(), "task")
		if receipt, _ := l.NthReceipt(t.Context(), "task", 1); !receipt.Corrupt && !errors.Is(err, ledger.ErrCorrupt) {
			t.Errorf("%s went unnoticed", statement)
		}
	}
}
