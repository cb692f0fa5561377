// Package store keeps evidence, blobs and the hash-chained ledger in a SQL database. It knows no gate.
// The statements here are the ones that SQLite and PostgreSQL share; a Backend supplies the rest.
package store

import (
	"context"
	"database/sql"
	"errors"
	"path"
	"strings"
	"sync"
	"sync/atomic"
)

// Backend is what differs between databases.
type Backend interface {
	// Write runs work in one transaction, and commits unless work fails. With durable, the commit is on disk when it returns.
	// The error of a statement may come from a later one, or from Write itself.
	Write(ctx context.Context, durable bool, work func(Querier) error) error
	// Read runs work outside a transaction. Work may run again if it fails before its first row.
	Read(ctx context.Context, work func(Querier) error) error
	// LockRow is the clause that makes a SELECT in Write hold its row until the commit.
	LockRow() string
	// Explain adds the store's place and the way out to an error of the database.
	Explain(err error) error
	// Location names the store for people, without credentials.
	Location() string
	Close() error
}

// Querier runs statements whose parameters are written $1, $2 and so on.
type Querier interface {
	ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error)
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

// Store is safe for concurrent use, and many processes may have the same one open.
type Store struct {
	backend Backend
	// machine is empty for a store that only one machine uses.
	machine  string
	isCopy   bool
	failures atomic.Uint64
	closing  sync.Once
}

// New makes a store of a database whose tables are ready.
func New(backend Backend) *Store { return &Store{backend: backend} }

// NewShared is New for a database that several machines use. machine names this one.
func NewShared(backend Backend, machine string) *Store {
	return &Store{backend: backend, machine: machine}
}

// Machine is part of the key of whatever is true on this machine only, such as a fact about a path.
func (s *Store) Machine() string { return s.machine }

// AcrossHosts starts the name of a document that belongs to all hosts with the same state folder, as the nodes of a cluster have.
const AcrossHosts = "cluster/"

// onMachine gives the place where a document is kept. One that outlives sessions belongs to this machine.
func (s *Store) onMachine(at Address) Address {
	if at.Session != "" || s.machine == "" {
		return at
	}
	owner := s.machine
	if strings.HasPrefix(at.Name, AcrossHosts) {
		owner = path.Base(owner)
	}
	at.Session = "skillgate:machine:" + owner
	return at
}

// Ping reports whether the store can be read.
func (s *Store) Ping(ctx context.Context) error {
	return s.readOne(ctx, `SELECT seq FROM sessions LIMIT 1`, nil, new(int64))
}

// Failures counts the operations that have failed since the store was opened.
func (s *Store) Failures() uint64 { return s.failures.Load() }

// Location names the store for people.
func (s *Store) Location() string { return s.backend.Location() }

// Close releases the database. Later calls do nothing.
func (s *Store) Close() (err error) {
	s.closing.Do(func() { err = s.backend.Close() })
	return err
}

func (s *Store) explain(err error) error {
	if err == nil || errors.Is(err, ErrConflict) {
		return err
	}
	s.failures.Add(1)
	return s.backend.Explain(err)
}

// readEach is each, outside a transaction.
func (s *Store) readEach(ctx context.Context, query string, args []any, scan func(*sql.Rows) error) error {
	return s.explain(s.backend.Read(ctx, func(q Querier) error { return each(ctx, q, query, args, scan) }))
}

// readOne scans the row of a query that has at most one, outside a transaction.
func (s *Store) readOne(ctx context.Context, query string, args []any, into ...any) error {
	return s.readEach(ctx, query, args, func(rows *sql.Rows) error { return rows.Scan(into...) })
}

// each calls scan for every row of a query.
func each(ctx context.Context, q Querier, query string, args []any, scan func(*sql.Rows) error) error {
	rows, err := q.QueryContext(ctx, query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := scan(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}

// one scans the row of a query that has at most one, and reports whether there was one.
func one(ctx context.Context, q Querier, query string, args []any, into ...any) (found bool, err error) {
	err = each(ctx, q, query, args, func(rows *sql.Rows) error {
		found = true
		return rows.Scan(into...)
	})
	return found, err
}
