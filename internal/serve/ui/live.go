package ui

import (
	"context"
	"errors"
	"net/url"
	"time"

	"github.com/skillgate-dev/skillgate/internal/store"
)

// writersWait keeps a transaction that hangs from holding up the page.
const writersWait = time.Second

// pulse tells the page when to ask again. It also changes when a slow writer ends, however far back its rows fall.
func (a api) pulse(ctx context.Context, _ url.Values) (string, error) {
	pulse, err := a.store.Pulse(ctx)
	if _, known := a.awaitWriters(ctx); !known {
		pulse += "+"
	}
	return pulse, err
}

// awaitWriters says how far behind the last row that was read another may still turn up, as one can on PostgreSQL.
// A standby cannot tell, so there it allows for one batch.
func (a api) awaitWriters(ctx context.Context) (behind int64, known bool) {
	ctx, cancel := context.WithTimeout(ctx, writersWait)
	defer cancel()
	err := a.store.AwaitWriters(ctx)
	if errors.Is(err, store.ErrStandby) {
		return store.PageRows, true
	}
	return 0, err == nil
}
