// Package evidence opens the store in which an engine keeps each session's evidence and the ledger of its decisions.
package evidence

import (
	"context"

	"github.com/skillgate-dev/skillgate/internal/store"
)

// Store holds evidence and the ledger. Several engines may share one, and several processes one folder.
type Store store.Store

// Open opens the SQLite store in dir, creating both if need be, private to the user.
func Open(ctx context.Context, dir string) (*Store, error) {
	opened, err := store.OpenSQLite(ctx, dir)
	return (*Store)(opened), err
}

// OpenMemory opens a store that lasts until it is closed.
func OpenMemory(ctx context.Context) (*Store, error) {
	opened, err := store.OpenMemory(ctx)
	return (*Store)(opened), err
}

// Close releases the store. An engine that still uses it denies from then on.
func (s *Store) Close() error { return (*store.Store)(s).Close() }
