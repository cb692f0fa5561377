package store

import "context"

// LastSeen gives the time of a host's latest event in any agent's session, in milliseconds since 1970; 0 if there is none.
func (s *Store) LastSeen(ctx context.Context, host string) (at int64, err error) {
	err = s.readOne(ctx, `SELECT time FROM ledger WHERE host = $1 AND session NOT LIKE 'skillgate:%' ORDER BY position DESC LIMIT 1`, []any{host}, &at)
	return at, err
}
