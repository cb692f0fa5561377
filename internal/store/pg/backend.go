// Package pg is the connection to PostgreSQL. It leaves nothing on a connection from one transaction to the next,
// so a pooler may hand each transaction to another one.
package pg

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"github.com/jackc/pgx/v5/stdlib"

	"github.com/skillgate-dev/skillgate/internal/store"
)

const (
	maxConnections = 16
	// idleConnection is short because a fleet has more machines than a server has connections.
	idleConnection = 10 * time.Second
)

// Use is what differs between the things that a database can be used for.
type Use struct {
	// Ledger is the table that holds the ledger's rows.
	Ledger string
	// Setting is where the user gave the URL.
	Setting string
	// IfDenied, IfAway and IfEmpty say what to do when the role lacks a right, the server cannot be reached, or the schema is missing.
	IfDenied, IfAway, IfEmpty string
}

// Shared is the use of a store on which engines decide.
var Shared = Use{
	Ledger: "ledger", Setting: "SKILLGATE_STORE",
	IfDenied: "grant this user the right to create and write skillgate's tables; a copy that machines ship to is read with --copy instead",
	IfAway:   "send the call again once it is back",
	IfEmpty:  "create the schema that search_path names",
}

// Backend is a store.Backend.
type Backend struct {
	db       *sql.DB
	location string
	use      Use
}

// Connect checks a postgres:// URL. The first statement makes the first connection. No error holds the URL's password.
func Connect(url string, use Use) (*Backend, error) {
	config, err := parseURL(url)
	if err != nil {
		return nil, err
	}
	db := stdlib.OpenDB(*config)
	db.SetMaxOpenConns(maxConnections)
	db.SetMaxIdleConns(maxConnections)
	db.SetConnMaxIdleTime(idleConnection)
	return &Backend{db: db, location: location(config), use: use}, nil
}

// Write is always durable: the database may restart while the machines that it has answered go on.
func (b *Backend) Write(ctx context.Context, _ bool, work func(store.Querier) error) error {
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

func (b *Backend) Read(ctx context.Context, work func(store.Querier) error) error {
	return inTime(ctx, func(ctx context.Context) error { return work(pool{ctx, b.db}) })
}

func (b *Backend) LockRow() string  { return " FOR UPDATE" }
func (b *Backend) Location() string { return b.location }
func (b *Backend) Close() error     { return b.db.Close() }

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

// Scan reads the one row of a query, outside a transaction.
func (b *Backend) Scan(ctx context.Context, query string, args []any, into ...any) error {
	return b.Read(ctx, func(q store.Querier) error {
		_, err := store.One(ctx, q, query, args, into...)
		return err
	})
}
