package postgres

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"github.com/skillgate-dev/skillgate/internal/store"
)

type backend struct {
	db       *sql.DB
	location string
}

// Write is always durable: the database may restart while the machines that it has answered go on.
func (b *backend) Write(ctx context.Context, _ bool, work func(store.Querier) error) error {
	return inTime(ctx, func(ctx context.Context) error {
		tx, err := reconnecting(ctx, func() (*transaction, error) { return begin(ctx, b.db) })
		if err != nil {
			return err
		}
		defer tx.end()
		if err = work(tx); err == nil {
			err = tx.commit()
		}
		if sqlState(err) == deadlockDetected || isUnlinkedRow(err) {
			return store.ErrConflict
		}
		return err
	})
}

func (b *backend) Read(ctx context.Context, work func(store.Querier) error) error {
	return inTime(ctx, func(ctx context.Context) error { return work(pool{ctx, b.db}) })
}

func (b *backend) LockRow() string  { return " FOR UPDATE" }
func (b *backend) Location() string { return b.location }
func (b *backend) Close() error     { return b.db.Close() }

// inTime stops work early enough that the database, not the caller's deadline, is the reported cause.
func inTime(ctx context.Context, work func(context.Context) error) error {
	deadline, has := ctx.Deadline()
	if !has || ctx.Err() != nil {
		return work(ctx)
	}
	ctx, cancel := context.WithDeadline(ctx, deadline.Add(-time.Until(deadline)/5))
	defer cancel()
	err := work(ctx)
	if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return errSilent
	}
	return err
}

// pool is the database outside a transaction. Its context ends no later than the caller's.
type pool struct {
	ctx context.Context
	db  *sql.DB
}

func (p pool) ExecContext(_ context.Context, query string, args ...any) (sql.Result, error) {
	return p.db.ExecContext(p.ctx, query, args...)
}

func (p pool) QueryContext(_ context.Context, query string, args ...any) (*sql.Rows, error) {
	return reconnecting(p.ctx, func() (*sql.Rows, error) { return p.db.QueryContext(p.ctx, query, args...) })
}

// reconnecting repeats a harmless first step, since after a restart of the server every idle connection fails once.
func reconnecting[T any](ctx context.Context, step func() (T, error)) (T, error) {
	for tries := 0; ; tries++ {
		value, err := step()
		if !isLostConnection(err) || tries == maxConnections || ctx.Err() != nil {
			return value, err
		}
	}
}
