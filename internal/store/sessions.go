package store

import (
	"context"
	"database/sql"
	"fmt"
	"math"
)

// Session is the head of one chain.
type Session struct {
	ID      string `json:"session"`
	Project string `json:"project"`
	Host    string `json:"host"`
	// Machine is set in a store that several share.
	Machine string `json:"machine,omitempty"`
	// Seq and Hash are those of the last row.
	Seq  int64  `json:"seq"`
	Hash string `json:"hash"`
	// FirstTime and LastTime are in milliseconds since 1970. Pruning moves FirstTime on.
	FirstTime int64 `json:"firstTime"`
	LastTime  int64 `json:"lastTime"`
}

func (s *Store) sessions(ctx context.Context, clause string, args ...any) ([]Session, error) {
	var found []Session
	err := s.readEach(ctx, `SELECT session, project, host, machine, seq, hash, first_time, last_time FROM sessions `+clause, args, func(rows *sql.Rows) error {
		var h Session
		err := rows.Scan(&h.ID, &h.Project, &h.Host, &h.Machine, (*storedInt)(&h.Seq), &h.Hash, (*storedInt)(&h.FirstTime), (*storedInt)(&h.LastTime))
		found = append(found, h)
		return err
	})
	return found, err
}

// Session finds a session; nil if there is none.
func (s *Store) Session(ctx context.Context, id string) (*Session, error) {
	return first(s.sessions(ctx, `WHERE session = $1`, id))
}

// CompleteSession gives the one session whose id holds part; part itself if it is an id, or if there is none yet.
func (s *Store) CompleteSession(ctx context.Context, part string) (string, error) {
	if exact, err := s.Session(ctx, part); exact != nil || err != nil {
		return part, err
	}
	found, err := s.sessions(ctx, `WHERE session LIKE $1 ESCAPE '!' ORDER BY session LIMIT 2`, "%"+likeEscaper.Replace(part)+"%")
	switch len(found) {
	case 0:
		return part, err
	case 1:
		return found[0].ID, err
	}
	return "", fmt.Errorf("%q fits more than one session, such as %s and %s; give more of the id", part, found[0].ID, found[1].ID)
}

// NewestSessions gives the agents' sessions that were active last, before the given one if that is not nil. project may be empty.
func (s *Store) NewestSessions(ctx context.Context, project string, before *Session, limit int) ([]Session, error) {
	if before == nil {
		before = &Session{LastTime: math.MaxInt64}
	}
	return s.sessions(ctx, `WHERE (last_time, session) < ($1, $2) AND session NOT LIKE 'skillgate:%' AND ($3 = '' OR project = $3)
		ORDER BY last_time DESC, session DESC LIMIT $4`, before.LastTime, before.ID, project, limit)
}

// WalkSessions visits every session, a page at a time. visit may use the store.
func (s *Store) WalkSessions(ctx context.Context, visit func(Session) error) error {
	for after := ""; ; {
		page, err := s.sessions(ctx, `WHERE session > $1 ORDER BY session LIMIT $2`, after, PageRows)
		for i := 0; i < len(page) && err == nil; i++ {
			after, err = page[i].ID, visit(page[i])
		}
		if err != nil || len(page) < PageRows {
			return err
		}
	}
}

// FindingsByEffect counts a session's decisions that have findings.
func (s *Store) FindingsByEffect(ctx context.Context, session string) (map[string]int, error) {
	counts := map[string]int{}
	query := `SELECT effect, count(*) FROM ledger WHERE session = $1 AND ` + hasFindings + ` GROUP BY effect`
	return counts, s.readEach(ctx, query, []any{session}, func(rows *sql.Rows) error {
		var effect string
		var count int
		err := rows.Scan(&effect, &count)
		counts[effect] = count
		return err
	})
}
