package pg

import (
	"context"
	"fmt"
	"time"

	"github.com/skillgate-dev/skillgate/internal/store"
)

// writerPatience is longer than the server lets a machine that vanished in mid-commit keep its transaction.
const writerPatience = time.Minute

// An INSERT takes this lock before it draws a position, and keeps it until its rows are visible. Every role may read pg_locks.
const writers = `SELECT pg_is_in_recovery(), coalesce(string_agg(virtualtransaction, ' '), ''), coalesce(min(pid), 0) FROM pg_locks
	WHERE mode = 'RowExclusiveLock' AND relation = to_regclass($1::text)
	AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
	AND ($2::text = '' OR virtualtransaction = ANY (string_to_array($2, ' ')))`

// AwaitWriters is that of store.Store.
func (b *Backend) AwaitWriters(ctx context.Context) error {
	open := ""
	for giveUp := time.Now().Add(writerPatience); ; time.Sleep(20 * time.Millisecond) {
		var standby bool
		var process int
		err := b.Scan(ctx, writers, []any{b.use.Ledger, open}, &standby, &open, &process)
		switch {
		case standby:
			return store.ErrStandby
		case err != nil || open == "":
			return err
		case time.Now().After(giveUp):
			return fmt.Errorf("a transaction has been writing rows for over a minute; end it with SELECT pg_terminate_backend(%d)", process)
		}
	}
}
