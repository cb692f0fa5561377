package pg

import (
	"context"
	"database/sql"
	"database/sql/driver"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"
)

// transaction holds writes back until something depends on them, and then sends them together. So a decision's
// writes and its COMMIT take one round trip, and a write's error may come from a later call.
// Its statements run under its own context, which ends no later than the caller's.
type transaction struct {
	ctx  context.Context
	conn *sql.Conn
	held *pgx.Batch
}

// beginning makes the commit wait for the disk, and keeps a machine that vanishes in mid-commit from holding its locks.
// Both settings end with the transaction.
const beginning = `BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL idle_in_transaction_session_timeout = '10s';
	SELECT set_config('synchronous_commit', 'on', true) WHERE current_setting('synchronous_commit') = 'off'`

func begin(ctx context.Context, db *sql.DB) (*transaction, error) {
	conn, err := db.Conn(ctx)
	if err != nil {
		return nil, err
	}
	t := &transaction{ctx, conn, &pgx.Batch{}}
	if _, err := conn.ExecContext(ctx, beginning); err != nil {
		t.end()
		return nil, err
	}
	return t, nil
}

func (t *transaction) ExecContext(_ context.Context, query string, args ...any) (sql.Result, error) {
	if len(args) == 0 {
		// It may be several statements, which a batch cannot take.
		if err := t.flush(); err != nil {
			return nil, err
		}
		return t.conn.ExecContext(t.ctx, query)
	}
	result := &heldResult{transaction: t}
	t.held.Queue(query, args...).Exec(func(tag pgconn.CommandTag) error {
		result.tag = tag
		return nil
	})
	return result, nil
}

func (t *transaction) QueryContext(_ context.Context, query string, args ...any) (*sql.Rows, error) {
	if err := t.flush(); err != nil {
		return nil, err
	}
	return t.conn.QueryContext(t.ctx, query, args...)
}

func (t *transaction) flush() error {
	if t.held.Len() == 0 {
		return nil
	}
	batch := t.held
	t.held = &pgx.Batch{}
	return t.conn.Raw(func(conn any) error { return conn.(*stdlib.Conn).Conn().SendBatch(t.ctx, batch).Close() })
}

func (t *transaction) commit() error {
	t.held.Queue(`COMMIT`).Exec(func(tag pgconn.CommandTag) error {
		// After an error that the work passed over, the server answers a COMMIT with a rollback and no error.
		if tag.String() != "COMMIT" {
			return pgx.ErrTxCommitRollback
		}
		return nil
	})
	return t.flush()
}

// end rolls back what was not committed. A connection on which that fails does not go back to the pool.
func (t *transaction) end() {
	_ = t.conn.Raw(func(raw any) error {
		const idle = 'I'
		conn := raw.(*stdlib.Conn).Conn()
		if conn.PgConn().TxStatus() != idle {
			_, _ = conn.Exec(t.ctx, `ROLLBACK`) // The status says whether it worked.
		}
		if conn.IsClosed() || conn.PgConn().TxStatus() != idle {
			return driver.ErrBadConn
		}
		return nil
	})
	_ = t.conn.Close() // A bad one is closed already.
}

type heldResult struct {
	transaction *transaction
	tag         pgconn.CommandTag
}

func (r *heldResult) RowsAffected() (int64, error) {
	err := r.transaction.flush()
	return r.tag.RowsAffected(), err
}

func (r *heldResult) LastInsertId() (int64, error) { return driver.ResultNoRows.LastInsertId() }
