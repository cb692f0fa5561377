package store

import "context"

// Apply changes evidence without a ledger row. It is for the scratch store of a replay.
func (s *Store) Apply(ctx context.Context, session string, changes []Change) error {
	if len(changes) == 0 {
		return nil
	}
	return s.explain(s.backend.Write(ctx, false, func(q Querier) error {
		// Documents are loaded through their session.
		_, err := s.lockSession(ctx, q, &Row{Session: session})
		for i := 0; i < len(changes) && err == nil; i++ {
			err = changes[i].apply(ctx, q)
		}
		return err
	}))
}
