package store

import "context"

// Backlog sums up the rows after some position.
type Backlog struct {
	Rows int64
	// Last is the highest position among them, and Oldest the earliest time.
	Last, Oldest int64
}

// Backlog reads every row that it counts.
func (s *Store) Backlog(ctx context.Context, after int64) (b Backlog, err error) {
	// The sum keeps SQLite from an index on time, which would lead it through the rows before the position.
	err = s.readOne(ctx, `SELECT count(*), coalesce(max(position), 0), coalesce(min(time + 0), 0) FROM ledger WHERE position > $1`,
		[]any{after}, &b.Rows, &b.Last, (*storedInt)(&b.Oldest))
	return b, err
}
