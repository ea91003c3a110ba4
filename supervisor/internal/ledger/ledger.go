// Package ledger is the one durable store: an SQLite file of rows that never change.
//
// It knows nothing of what the rows mean. Each carries a hash of all its columns, so a row that was
// altered comes back marked and is never passed off as sound. Several processes may share a file.
package ledger

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"sync"

	_ "modernc.org/sqlite" // the driver

	"repoatlas/shared/gitlocate"
	"repoatlas/shared/refusal"
	"repoatlas/supervisor/internal/config"
)

// Format is the version of the tables. It is kept in SQLite's user_version.
const Format = 1

// Errors that a caller can act on.
var (
	ErrNotFound = errors.New("no such row")
	ErrCorrupt  = errors.New("a row does not match its hash")
	ErrConflict = errors.New("the task has another revision")
)

const tables = `
CREATE TABLE reports (id TEXT PRIMARY KEY, body BLOB NOT NULL) STRICT;
CREATE TABLE tasks (id TEXT PRIMARY KEY, proposal TEXT NOT NULL, revision INTEGER NOT NULL, receipts INTEGER NOT NULL) STRICT;
CREATE INDEX tasks_by_proposal ON tasks (proposal);
CREATE TABLE entries (task TEXT, revision INTEGER, body BLOB NOT NULL, seal TEXT NOT NULL, PRIMARY KEY (task, revision)) STRICT;
CREATE TABLE receipts (id TEXT PRIMARY KEY, task TEXT NOT NULL, sequence INTEGER NOT NULL, refutes TEXT NOT NULL,
	body BLOB NOT NULL, seal TEXT NOT NULL, UNIQUE (task, sequence)) STRICT;
CREATE INDEX receipts_by_refutes ON receipts (refutes);`

// A Ledger touches its file only when it is used, and creates it only to write.
type Ledger struct {
	path string
	err  error // why there can be no file

	mu sync.Mutex
	db *sql.DB
}

// At returns the ledger in a file.
func At(path string) *Ledger { return &Ledger{path: path} }

// For returns the ledger of a workspace's checkout, in the user's state folder.
func For(workspace string) *Ledger {
	owner, _ := gitlocate.Checkout(workspace)
	l := At(config.StatePath(fmt.Sprintf("ledger-%.24s.sqlite", Digest([]byte(owner)))))
	if l.path == "" || gitlocate.Within(workspace, resolved(l.path)) {
		l.err = refusal.BadInput("ledger-unavailable", "there is no state folder outside the workspace for the research ledger",
			"set XDG_STATE_HOME to a writable folder outside the repository")
	}
	return l
}

// resolved follows the links in the part of a path that exists.
func resolved(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	if path == filepath.Dir(path) {
		return path
	}
	return filepath.Join(resolved(filepath.Dir(path)), filepath.Base(path))
}

// Close releases the file.
func (l *Ledger) Close() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.db != nil {
		_ = l.db.Close()
		l.db = nil
	}
}

func (l *Ledger) open(create bool) (*sql.DB, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.db != nil || l.err != nil {
		return l.db, l.err
	}
	if _, err := os.Stat(l.path); errors.Is(err, fs.ErrNotExist) {
		if !create {
			return nil, ErrNotFound
		}
		if err := l.create(); err != nil {
			return nil, err
		}
	}
	// With a rollback journal, unlike a write-ahead log, a reader leaves no trace on the disk.
	address := url.URL{Scheme: "file", Path: l.path, RawQuery: "mode=rw&_txlock=immediate&_pragma=busy_timeout(60000)&_pragma=synchronous(EXTRA)"}
	db, err := sql.Open("sqlite", address.String())
	if err == nil {
		db.SetMaxOpenConns(1)
		l.db = db
	}
	return db, err
}

// create sets the mode, which SQLite copies to its journal.
func (l *Ledger) create() error {
	if err := os.MkdirAll(filepath.Dir(l.path), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(l.path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	if err != nil {
		return err
	}
	return file.Close()
}

func (l *Ledger) read(ctx context.Context, body func(*sql.Tx) error) error {
	return l.explain(l.transact(ctx, false, body))
}

func (l *Ledger) write(ctx context.Context, body func(*sql.Tx) error) error {
	return l.explain(l.transact(ctx, true, body))
}

// transact checks the format each time, since a newer program may share the file.
func (l *Ledger) transact(ctx context.Context, writes bool, body func(*sql.Tx) error) error {
	db, err := l.open(writes)
	if err != nil {
		return err
	}
	tx, err := db.BeginTx(ctx, &sql.TxOptions{ReadOnly: !writes})
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	var format int
	if err := tx.QueryRow("PRAGMA user_version").Scan(&format); err != nil {
		return err
	}
	switch {
	case format > Format:
		return refusal.Blocked("ledger-newer",
			fmt.Sprintf("the research ledger %s has format %d, and this RepoAtlas knows only format %d; it was left untouched", l.path, format, Format),
			"upgrade RepoAtlas, or set XDG_STATE_HOME to another folder")
	case format < Format && !writes:
		return ErrNotFound
	case format < Format:
		if _, err := tx.Exec(schema()); err != nil {
			return err
		}
	}
	if err := body(tx); err != nil {
		return err
	}
	return tx.Commit()
}

func schema() string {
	text := tables
	for _, table := range []string{"reports", "entries", "receipts"} {
		for _, change := range []string{"UPDATE", "DELETE"} {
			text += fmt.Sprintf("\nCREATE TRIGGER no_%[2]s_%[1]s BEFORE %[2]s ON %[1]s BEGIN SELECT RAISE(ABORT, '%[1]s never change'); END;", table, change)
		}
	}
	return fmt.Sprintf("%s\nPRAGMA user_version = %d;", text, Format)
}

func (l *Ledger) explain(err error) error {
	if errors.Is(err, sql.ErrNoRows) {
		return ErrNotFound
	}
	for _, own := range []error{nil, ErrNotFound, ErrCorrupt, ErrConflict, context.Canceled, context.DeadlineExceeded} {
		if errors.Is(err, own) {
			return err
		}
	}
	if _, refused := errors.AsType[*refusal.Error](err); refused {
		return err
	}
	return refusal.Blocked("ledger-unavailable", fmt.Sprintf("the research ledger %s cannot be used: %v", l.path, err),
		"make room or mend its permissions; if the file is damaged, move it aside to start a new one")
}

// Digest is the SHA-256 of body, in hexadecimal.
func Digest(body []byte) string {
	sum := sha256.Sum256(body)
	return hex.EncodeToString(sum[:])
}

func seal(body []byte, columns ...any) string {
	return Digest(fmt.Appendf(nil, "%#v\n%s", columns, body))
}
