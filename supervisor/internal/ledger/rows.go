package ledger

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
)

// A Ref names a report or a receipt, and pins its bytes.
type Ref struct {
	ID     string `json:"id"`
	SHA256 string `json:"sha256"`
}

// RefOf derives the id from the content, so storing the same thing twice makes one row.
func RefOf(kind string, body []byte) Ref {
	digest := Digest(body)
	return Ref{ID: fmt.Sprintf("%s-%.24s", kind, digest), SHA256: digest}
}

// SaveReport stores a report, unless it is there already.
func (l *Ledger) SaveReport(ctx context.Context, kind string, body []byte) (Ref, error) {
	ref := RefOf(kind, body)
	return ref, l.write(ctx, func(tx *sql.Tx) error {
		_, err := tx.Exec("INSERT OR IGNORE INTO reports VALUES (?, ?)", ref.ID, body)
		return err
	})
}

// Report returns the bytes that ref pins, ErrNotFound or ErrCorrupt.
func (l *Ledger) Report(ctx context.Context, ref Ref) (body []byte, err error) {
	err = l.read(ctx, func(tx *sql.Tx) error {
		return tx.QueryRow("SELECT body FROM reports WHERE id = ?", ref.ID).Scan(&body)
	})
	if err == nil && Digest(body) != ref.SHA256 {
		return nil, ErrCorrupt
	}
	return body, err
}

// A Task is a journal, and a count of the receipts that were saved beside it.
type Task struct {
	// Entries are oldest first. Their number is the task's revision.
	Entries  [][]byte
	Receipts int
}

// CreateTask starts a journal at revision 1. proposal may be empty.
func (l *Ledger) CreateTask(ctx context.Context, id, proposal string, first []byte) error {
	return l.write(ctx, func(tx *sql.Tx) error {
		if _, err := tx.Exec("INSERT INTO tasks VALUES (?, ?, 0, 0)", id, proposal); err != nil {
			return err
		}
		return appendEntry(tx, id, 0, first)
	})
}

// Append adds an entry if the task still has the expected revision, and otherwise returns ErrConflict.
func (l *Ledger) Append(ctx context.Context, task string, expected int, entry []byte) error {
	return l.write(ctx, func(tx *sql.Tx) error { return appendEntry(tx, task, expected, entry) })
}

func appendEntry(tx *sql.Tx, task string, expected int, entry []byte) error {
	var revision int
	err := tx.QueryRow("UPDATE tasks SET revision = revision + 1 WHERE id = ? AND revision = ? RETURNING revision", task, expected).Scan(&revision)
	if errors.Is(err, sql.ErrNoRows) {
		return ErrConflict
	}
	if err == nil {
		_, err = tx.Exec("INSERT INTO entries VALUES (?, ?, ?, ?)", task, revision, entry, seal(entry, task, revision))
	}
	return err
}

// Task returns a whole journal, ErrNotFound or ErrCorrupt.
func (l *Ledger) Task(ctx context.Context, id string) (task Task, err error) {
	err = l.read(ctx, func(tx *sql.Tx) error {
		var revision, counted, last int
		if err := tx.QueryRow("SELECT revision, receipts, (SELECT coalesce(max(sequence), 0) FROM receipts WHERE task = ?1) FROM tasks WHERE id = ?1", id).
			Scan(&revision, &counted, &last); err != nil {
			return err
		}
		task.Receipts = max(counted, last)
		err := eachRow(tx, func(rows *sql.Rows) error {
			var body []byte
			var sealed string
			if rows.Scan(&body, &sealed) != nil || sealed != seal(body, id, len(task.Entries)+1) {
				return ErrCorrupt
			}
			task.Entries = append(task.Entries, body)
			return nil
		}, "SELECT body, seal FROM entries WHERE task = ? ORDER BY revision", id)
		if err == nil && (len(task.Entries) != revision || revision == 0) {
			return ErrCorrupt
		}
		return err
	})
	return task, err
}

// TasksOn lists a proposal's tasks, oldest first.
func (l *Ledger) TasksOn(ctx context.Context, proposal string) (ids []string, err error) {
	err = l.read(ctx, func(tx *sql.Tx) error {
		return eachRow(tx, func(rows *sql.Rows) error {
			ids = append(ids, "")
			return rows.Scan(&ids[len(ids)-1])
		}, "SELECT id FROM tasks WHERE proposal = ? ORDER BY rowid", proposal)
	})
	if errors.Is(err, ErrNotFound) {
		return nil, nil
	}
	return ids, err
}

// A Receipt is one stored result.
type Receipt struct {
	ID, Task string
	Sequence int
	// Refutes names the claim to which this is a counterexample. It is empty for any other result.
	Refutes string
	Body    []byte
	// Corrupt marks a row that was altered or removed. Nothing else in it can be trusted.
	Corrupt bool
}

func (r Receipt) seal() string { return seal(r.Body, r.ID, r.Task, r.Sequence, r.Refutes) }

// SaveReceipt stores a result whatever the task's revision, so that none is ever lost to a conflict.
func (l *Ledger) SaveReceipt(ctx context.Context, task, refutes string, body []byte) (Ref, error) {
	ref := RefOf("receipt", body)
	r := Receipt{ID: ref.ID, Task: task, Refutes: refutes, Body: body}
	return ref, l.write(ctx, func(tx *sql.Tx) error {
		err := tx.QueryRow("UPDATE tasks SET receipts = receipts + 1 WHERE id = ? RETURNING receipts", task).Scan(&r.Sequence)
		if err == nil {
			_, err = tx.Exec("INSERT INTO receipts VALUES (?, ?, ?, ?, ?, ?)", r.ID, r.Task, r.Sequence, r.Refutes, r.Body, r.seal())
		}
		return err
	})
}

// Receipt returns one by its id, or ErrNotFound.
func (l *Ledger) Receipt(ctx context.Context, id string) (Receipt, error) {
	return l.receipt(ctx, "id = ?", id)
}

// NthReceipt returns one of a task's, counted from 1. One that is missing comes back corrupt.
func (l *Ledger) NthReceipt(ctx context.Context, task string, sequence int) (Receipt, error) {
	found, err := l.receipt(ctx, "task = ? AND sequence = ?", task, sequence)
	if errors.Is(err, ErrNotFound) {
		return Receipt{Task: task, Sequence: sequence, Corrupt: true}, nil
	}
	return found, err
}

// Refutation returns one of the counterexamples to a claim that other tasks found, newest first and
// counted from 0, or ErrNotFound.
func (l *Ledger) Refutation(ctx context.Context, claim, besidesTask string, nth int) (Receipt, error) {
	return l.receipt(ctx, "refutes = ? AND task != ? ORDER BY rowid DESC LIMIT 1 OFFSET ?", claim, besidesTask, nth)
}

func (l *Ledger) receipt(ctx context.Context, condition string, arguments ...any) (r Receipt, err error) {
	var sealed string
	err = l.read(ctx, func(tx *sql.Tx) error {
		return tx.QueryRow("SELECT id, task, sequence, refutes, body, seal FROM receipts WHERE "+condition, arguments...).
			Scan(&r.ID, &r.Task, &r.Sequence, &r.Refutes, &r.Body, &sealed)
	})
	r.Corrupt = sealed != r.seal() || r.ID != RefOf("receipt", r.Body).ID
	return r, err
}

func eachRow(tx *sql.Tx, take func(*sql.Rows) error, query string, arguments ...any) error {
	rows, err := tx.Query(query, arguments...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := take(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}
