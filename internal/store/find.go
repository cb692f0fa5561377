package store

import (
	"bytes"
	"cmp"
	"context"
	"database/sql"
	"math"
	"strconv"
	"strings"
)

// PageRows is how many rows a long read holds in memory, and the database's connection for, at a time.
const PageRows = 200

// The conditions of the partial indexes. A query must repeat one word for word to use it.
const (
	hasFindings = `rules <> ''`
	hasReceipt  = `event = 'tool.after' AND body LIKE '%"stage":"compliance-result"%'`
)

// Filter selects ledger rows. A field left at its zero value selects all.
type Filter struct {
	Session, Project, Event, Effect string
	// Rule is a rule's id, or the start of one followed by "*". A policy's rule may go without its "rule.".
	Rule string
	// Since is the first time selected and Until the first that is not, in milliseconds since 1970.
	Since, Until int64
	// Machine is a host name, or the whole name of a machine, in a store that has several.
	Machine string
	// Mentions is text that the body must hold.
	Mentions           string
	Findings, Receipts bool
	// After and Before bound the rows' Key.
	After, Before int64
}

// Key orders the rows that a filter selects: within one session it is Seq, otherwise Position.
func (f Filter) Key(row *Row) int64 {
	if f.Session != "" {
		return row.Seq
	}
	return row.Position
}

var likeEscaper = strings.NewReplacer(`!`, `!!`, `%`, `!%`, `_`, `!_`)

func (f Filter) clause(direction string, limit int) (string, []any) {
	conditions, args := []string{"1 = 1"}, []any{}
	where := func(applies bool, condition string, values ...any) {
		if applies {
			args = append(args, values...)
			conditions = append(conditions, strings.ReplaceAll(condition, "?", "$"+strconv.Itoa(len(args))))
		}
	}
	key := "position"
	if f.Session != "" {
		key = "seq"
	}
	rule := likeEscaper.Replace(f.Rule) + " "
	if start, isPrefix := strings.CutSuffix(f.Rule, "*"); isPrefix {
		rule = likeEscaper.Replace(start)
	}
	needsFindings := f.Findings || f.Rule != "" || (f.Effect != "" && f.Effect != "allow")
	// These have indexes with fewer rows than a project has.
	isNarrow := needsFindings || f.Receipts || f.Session != ""
	where(f.Session != "", "session = ?", f.Session)
	where(f.After != 0, key+" > ?", f.After)
	where(f.Before != 0, key+" < ?", f.Before)
	where(f.Project != "" && !isNarrow, "project = ?", f.Project)
	where(f.Project != "" && isNarrow, "project || '' = ?", f.Project)
	where(f.Machine != "", "session IN (SELECT session FROM sessions WHERE machine || '/' LIKE ? ESCAPE '!')", likeEscaper.Replace(f.Machine)+"/%")
	where(f.Event != "", "event = ?", f.Event)
	where(f.Effect != "", "effect = ?", f.Effect)
	// The sum keeps SQLite from the index on time, whose rows it would have to sort.
	where(f.Since != 0, "time + 0 >= ?", f.Since)
	where(f.Until != 0, "time + 0 < ?", f.Until)
	where(needsFindings, hasFindings)
	where(f.Receipts, hasReceipt)
	where(f.Rule != "", "(rules LIKE '% ' || ? ESCAPE '!' OR rules LIKE '% rule.' || ? ESCAPE '!')", rule+"%")
	return "WHERE " + strings.Join(conditions, " AND ") + " ORDER BY " + key + direction + " LIMIT $" + strconv.Itoa(len(args)+1), append(args, limit)
}

// Newest gives the last rows that a filter selects, newest first.
func (s *Store) Newest(ctx context.Context, f Filter, limit int) ([]Row, error) {
	f, err := s.withinTimes(ctx, f)
	if err != nil {
		return nil, err
	}
	return s.find(ctx, f, newestFirst, limit)
}

// Oldest gives the first rows that a filter selects, oldest first.
func (s *Store) Oldest(ctx context.Context, f Filter, limit int) ([]Row, error) {
	f, err := s.withinTimes(ctx, f)
	if err != nil {
		return nil, err
	}
	return s.find(ctx, f, oldestFirst, limit)
}

const oldestFirst, newestFirst = "", " DESC"

func (s *Store) find(ctx context.Context, f Filter, direction string, limit int) (found []Row, _ error) {
	if f.Mentions == "" {
		clause, args := f.clause(direction, limit)
		return s.rows(ctx, clause, args...)
	}
	// SQL cannot look into a compressed body.
	const pageRows = 32
	for ctx.Err() == nil {
		clause, args := f.clause(direction, pageRows)
		page, err := s.rows(ctx, clause, args...)
		for _, row := range page {
			if len(found) < limit && bytes.Contains(row.Body, []byte(f.Mentions)) {
				found = append(found, row)
			}
		}
		if err != nil || len(page) < pageRows || len(found) == limit {
			return found, err
		}
		if last := f.Key(&page[pageRows-1]); direction == newestFirst {
			f.Before = last
		} else {
			f.After = last
		}
	}
	return nil, ctx.Err()
}

// withinTimes bounds a filter's positions by the index on time, so that a span with few rows is found without reading the others.
func (s *Store) withinTimes(ctx context.Context, f Filter) (Filter, error) {
	isBounded := f.Until == 0 && (f.Since == 0 || f.After != 0)
	if isBounded || f.Session != "" || (!s.IsLocal() && !s.isCopy) {
		return f, nil
	}
	var first, last sql.NullInt64
	err := s.readOne(ctx, `SELECT min(position + 0), max(position + 0) FROM ledger WHERE time >= $1 AND time < $2`,
		[]any{f.Since, cmp.Or(f.Until, math.MaxInt64)}, &first, &last)
	if !first.Valid {
		f.Before = math.MinInt64
		return f, err
	}
	f.After = max(f.After, first.Int64-1)
	f.Before = min(cmp.Or(f.Before, math.MaxInt64), last.Int64+1)
	return f, err
}

// Walk visits the rows that a filter selects, oldest first, a page at a time. visit may use the store.
func (s *Store) Walk(ctx context.Context, f Filter, visit func(*Row) error) error {
	f, err := s.withinTimes(ctx, f)
	if err != nil {
		return err
	}
	for {
		page, err := s.find(ctx, f, oldestFirst, PageRows)
		for i := 0; i < len(page) && err == nil; i++ {
			f.After, err = f.Key(&page[i]), visit(&page[i])
		}
		if err != nil || len(page) < PageRows {
			return err
		}
		if err := ctx.Err(); err != nil {
			return err
		}
	}
}

// Stray finds the first row whose session is not listed; nil if there is none.
func (s *Store) Stray(ctx context.Context) (*Row, error) {
	return first(s.rows(ctx, `WHERE session IN (SELECT session FROM ledger EXCEPT SELECT session FROM sessions) ORDER BY position LIMIT 1`))
}

func first[T any](found []T, err error) (*T, error) {
	if err != nil || len(found) == 0 {
		return nil, err
	}
	return &found[0], nil
}

// WalkBlobs visits the stored blobs, one at a time.
func (s *Store) WalkBlobs(ctx context.Context, visit func(digest string, blob Blob) error) error {
	for digest := ""; ; {
		var blob Blob
		found := false
		err := s.readEach(ctx, `SELECT digest, kind, body FROM blobs WHERE digest > $1 ORDER BY digest LIMIT 1`, []any{digest}, func(rows *sql.Rows) error {
			found = true
			return rows.Scan(&digest, &blob.Kind, &blob.Content)
		})
		if err != nil || !found {
			return err
		}
		if err := visit(digest, blob); err != nil {
			return err
		}
	}
}
