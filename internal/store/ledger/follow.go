package ledger

import (
	"context"
	"maps"
	"time"

	"github.com/skillgate-dev/skillgate/internal/store"
)

const (
	pollInterval = 200 * time.Millisecond
	// On PostgreSQL a row can commit after one with a later position, so each poll goes back this many polls.
	overlapPolls = 10
)

// Tail visits the last count rows that a filter selects, oldest first; all of them if count is 0.
// With follow it then visits new rows until the context ends.
func Tail(ctx context.Context, s *store.Store, f store.Filter, count int, follow bool, visit func(*store.Row) error) error {
	// The end is read first, so that no row can fall between the old ones and the new.
	end, err := lastKey(ctx, s, f)
	if err != nil {
		return err
	}
	old := f
	old.Before = end + 1
	if err := tail(ctx, s, old, count, visit); err != nil || !follow {
		return err
	}
	ends, seen := []int64{end}, map[int64]bool{}
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(pollInterval):
		}
		end, err = lastKey(ctx, s, f)
		if err == nil {
			f.After = ends[0]
			maps.DeleteFunc(seen, func(key int64, _ bool) bool { return key <= f.After })
			err = s.Walk(ctx, f, func(row *store.Row) error {
				if seen[f.Key(row)] {
					return nil
				}
				seen[f.Key(row)] = true
				return visit(row)
			})
		}
		if err != nil && ctx.Err() == nil {
			return err
		}
		ends = append(ends[max(0, len(ends)-overlapPolls):], end)
	}
}

func lastKey(ctx context.Context, s *store.Store, f store.Filter) (int64, error) {
	last, err := s.Newest(ctx, store.Filter{Session: f.Session}, 1)
	if len(last) == 0 {
		return 0, err
	}
	return f.Key(&last[0]), err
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
