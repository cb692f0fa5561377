package store

import (
	"context"
	"errors"
	"slices"
)

// ErrConflict says that the session's documents changed since they were loaded: load them and decide again.
var ErrConflict = errors.New("the session's evidence changed meanwhile")

// AnyVersion commits whatever has happened to the session's documents.
const AnyVersion = -1

// Commit is everything that one decision stores. All of it is stored, or none.
type Commit struct {
	// Row gets its Seq, Previous and Hash from the store.
	Row *Row
	// Version and Head are those of the Snapshot on which the decision rests. Head may be left out.
	Version int64
	Head    Head
	Changes []Change
	Blobs   []Blob
	// Durable waits until the commit is on disk.
	Durable bool
}

// Commit appends a row to its session's chain and applies its changes, or returns ErrConflict.
func (s *Store) Commit(ctx context.Context, c Commit) error {
	body := s.packed(c.Row.Body)
	// Over a network, going by the head that was loaded saves a round trip. Only if it has moved is it read again.
	if c.Head.Seq > 0 && !s.IsLocal() {
		c.Row.Seq, c.Row.Previous = c.Head.Seq, c.Head.Hash
		err := s.backend.Write(ctx, c.Durable, func(q Querier) error { return s.extend(ctx, q, c, body, c.Version) })
		if !errors.Is(err, ErrConflict) {
			return s.explain(err)
		}
	}
	return s.explain(s.backend.Write(ctx, c.Durable, func(q Querier) error {
		version, err := s.lockSession(ctx, q, c.Row)
		if err != nil {
			return err
		}
		if c.Version != AnyVersion && c.Version != version {
			return ErrConflict
		}
		return s.extend(ctx, q, c, body, version)
	}))
}

// extend writes a commit whose row is linked to the head of its chain.
func (s *Store) extend(ctx context.Context, q Querier, c Commit, body any, version int64) error {
	row := c.Row
	row.Seq++
	row.Hash = row.ComputeHash()
	if err := row.insert(ctx, q, body, s.backend.LockRow()); err != nil {
		return err
	}
	for _, change := range c.Changes {
		change.Address = s.onMachine(change.Address)
		if err := change.apply(ctx, q); err != nil {
			return err
		}
	}
	for _, blob := range c.Blobs {
		if blob.Digest == "" {
			blob.Digest = Digest(blob.Content)
		}
		if err := blob.put(ctx, q); err != nil {
			return err
		}
		if err := blob.noteUse(ctx, q, row); err != nil {
			return err
		}
	}
	if slices.ContainsFunc(c.Changes, func(change Change) bool { return change.Session == row.Session }) {
		version++
	}
	_, err := q.ExecContext(ctx, `UPDATE sessions SET version = $2, seq = $3, hash = $4, last_time = $5 WHERE session = $1`,
		row.Session, version, row.Seq, row.Hash, row.Time)
	return err
}

// lockSession holds the session's row, creating it if need be, and links row to the head of its chain.
func (s *Store) lockSession(ctx context.Context, q Querier, row *Row) (version int64, err error) {
	head := `SELECT version, seq, hash FROM sessions WHERE session = $1` + s.backend.LockRow()
	found, err := one(ctx, q, head, []any{row.Session}, &version, &row.Seq, &row.Previous)
	if found || err != nil {
		return version, err
	}
	_, err = q.ExecContext(ctx, `INSERT INTO sessions (session, project, host, version, seq, hash, first_time, last_time, machine)
		VALUES ($1, $2, $3, 0, 0, '', $4, $4, $5) ON CONFLICT (session) DO NOTHING`, row.Session, row.Project, row.Host, row.Time, s.machine)
	if err == nil {
		_, err = one(ctx, q, head, []any{row.Session}, &version, &row.Seq, &row.Previous)
	}
	return version, err
}
