package ledger

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/store"
)

// Cursor marks the last row that a reader has had. The zero value stands before the first.
// A position alone would not do: after a prune or a restore, it can be another row's.
type Cursor struct {
	Position int64 `json:"position"`
	Time     int64 `json:"time"`
	// Hash is the row's, or the start of it.
	Hash string `json:"hash"`
}

// CursorAt marks a row.
func CursorAt(row *store.Row) Cursor { return Cursor{row.Position, row.Time, row.Hash} }

func (c Cursor) String() string { return fmt.Sprintf("%d.%d.%.16s", c.Position, c.Time, c.Hash) }

// ParseCursor reads what String wrote, a bare position, or nothing.
func ParseCursor(text string) (c Cursor, err error) {
	text = strings.Trim(text, "\uFEFF\" \t\r\n")
	if text == "" {
		return c, nil
	}
	c.Position, err = strconv.ParseInt(text, 10, 64)
	if err != nil {
		_, err = fmt.Sscanf(text+"\n", "%d.%d.%s\n", &c.Position, &c.Time, &c.Hash)
	}
	if err != nil || c.Position < 0 {
		return c, fmt.Errorf(`%q is no cursor; give the "cursor" of the last line that was exported`, text)
	}
	return c, nil
}

// holds reports whether the marked row is still in its place. A bare position is taken on trust.
func (c Cursor) holds(ctx context.Context, s *store.Store) (bool, error) {
	if c.Hash == "" {
		return true, nil
	}
	found, err := s.Oldest(ctx, store.Filter{After: c.Position - 1, Before: c.Position + 1}, 1)
	return len(found) == 1 && strings.HasPrefix(found[0].Hash, c.Hash), err
}
