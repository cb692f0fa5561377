package store

import (
	"context"
	"errors"
)

// ErrStandby says that AwaitWriters cannot see the writers.
var ErrStandby = errors.New("this server is a standby, which cannot tell whether an earlier row is still to come")

// manyWriters is a Backend on which a row can commit after one with a later position.
type manyWriters interface {
	AwaitWriters(ctx context.Context) error
}

// AwaitWriters returns when the transactions that are writing rows now have ended.
// After that, no row can turn up before one that was read earlier.
func (s *Store) AwaitWriters(ctx context.Context) error {
	if backend, is := s.backend.(manyWriters); is {
		return s.explain(backend.AwaitWriters(ctx))
	}
	return nil
}
