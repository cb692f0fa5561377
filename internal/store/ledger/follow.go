package ledger

import (
	"context"
	"errors"
	"time"

	"github.com/skillgate-dev/skillgate/internal/store"
)

const pollInterval = 200 * time.Millisecond

// Tail visits the last count rows that a filter selects, oldest first; all of them if count is 0.
// With follow it then visits new rows until the context ends.
func Tail(ctx context.Context, s *store.Store, f store.Filter, count int, follow bool, visit func(*store.Row) error) error {
	// The end is read first, so that no row can fall between the old ones and the new.
	end, err := lastKey(ctx, s, f)
	if err == nil && follow {
		err = settle(ctx, s, f)
	}
	if err != nil {
		return err
	}
	f.Before = end + 1
	if err := tail(ctx, s, f, count, visit); err != nil || !follow {
		return err
	}
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(pollInterval):
		}
		f.After = end
		end, err = lastKey(ctx, s, f)
		if err == nil && end > f.After {
			err = settle(ctx, s, f)
		}
		if err == nil {
			f.Before = end + 1
			err = s.Walk(ctx, f, visit)
		}
		if err != nil && ctx.Err() == nil {
			return err
		}
	}
}

func lastKey(ctx context.Context, s *store.Store, f store.Filter) (int64, error) {
	last, err := s.Newest(ctx, store.Filter{Session: f.Session}, 1)
	if len(last) == 0 {
		return 0, err
	}
	return f.Key(&last[0]), err
}

// settle waits until no row is still to come before one that has been read, as far as the server can tell.
func settle(ctx context.Context, s *store.Store, f store.Filter) error {
	// The rows of one session commit in their order.
	if f.Session != "" {
		return nil
	}
	if err := s.AwaitWriters(ctx); !errors.Is(err, store.ErrStandby) {
		return err
	}
	return nil
}

// tail pages back to the first of the rows, and then walks forward: memory does not grow with count.
func tail(ctx context.Context, s *store.Store, f store.Filter, count int, visit func(*store.Row) error) error {
	for back := f; count > 0; count -= store.PageRows {
		page, err := s.Newest(ctx, back, min(count, store.PageRows))
		if err != nil || (len(page) == 0 && back.Before == f.Before) {
			return err
		}
		if len(page) == 0 {
			break
		}
		back.Before = f.Key(&page[len(page)-1])
		f.After = back.Before - 1
	}
	return s.Walk(ctx, f, visit)
}
