package store

import (
	"context"
	"database/sql"
	"regexp"
	"slices"
	"sync"
)

// trimRows is how many rows one transaction removes, so that no decision waits long for it.
const trimRows = 500

// IsLocal reports whether the store is one user's SQLite database.
func (s *Store) IsLocal() bool {
	_, is := s.backend.(*sqliteBackend)
	return is
}

// noteUse keeps a blob for as long as the session of the row.
func (b Blob) noteUse(ctx context.Context, q Querier, row *Row) error {
	_, err := q.ExecContext(ctx, `INSERT INTO blob_uses (digest, session, seq) VALUES ($1, $2, $3)
		ON CONFLICT (session, digest) DO UPDATE SET seq = excluded.seq`, b.Digest, row.Session, row.Seq)
	return err
}

// KeptForReceipts is the FirstTime of a session that retention has finished with.
const KeptForReceipts = 0

// StartedBefore gives a session that has rows to prune; nil if there is none.
func (s *Store) StartedBefore(ctx context.Context, cutoff int64) (*Session, error) {
	return first(s.sessions(ctx, `WHERE first_time < $1 AND first_time <> 0 ORDER BY first_time LIMIT 1`, cutoff))
}

// Trim removes some of a session's rows from before the cutoff; call it until StartedBefore no longer gives the session.
// A session that goes on keeps its last old row, whose hashed time shows that what is missing was old too.
// One that ended before the cutoff goes whole, with its evidence.
// One with an action's receipt keeps every row from its first action on, since only an unbroken chain verifies.
func (s *Store) Trim(ctx context.Context, session string, cutoff int64) (removed int64, gone bool, err error) {
	t := trim{session: session, cutoff: cutoff, sparesReceipts: true}
	err = s.backend.Write(ctx, false, func(q Querier) error { return t.step(ctx, q, s.backend.LockRow()) })
	return t.removed, t.gone, s.explain(err)
}

// TrimReceipts is Trim, to its end, for a session whose receipts are to go too.
func (s *Store) TrimReceipts(ctx context.Context, session string, cutoff int64) (removed int64, gone bool, err error) {
	for t := (trim{more: true}); t.more && err == nil; {
		t = trim{session: session, cutoff: cutoff}
		err = s.backend.Write(ctx, false, func(q Querier) error { return t.step(ctx, q, s.backend.LockRow()) })
		removed += t.removed
		gone = t.gone
	}
	return removed, gone, s.explain(err)
}

// HasActionReceipt is a condition on a row. A result of a check or of a call for help has neither an action nor artifacts.
const (
	HasActionReceipt = hasReceipt + ` AND (body LIKE '%"accepted":true,"action":{%' OR body LIKE '%"artifacts":[{%')`
	isOfAction       = `(body LIKE '%"stage":"compliance-preflight"%' OR (` + HasActionReceipt + `))`
)

// trim is one transaction's work on a session.
type trim struct {
	session        string
	cutoff         int64
	sparesReceipts bool

	removed    int64
	gone, more bool
}

type oldRow struct {
	seq, time  int64
	isOfAction bool
}

func (t *trim) step(ctx context.Context, q Querier, lock string) error {
	var last, lastTime int64
	found, err := one(ctx, q, `SELECT seq, last_time FROM sessions WHERE session = $1`+lock, []any{t.session}, &last, &lastTime)
	if err != nil || !found {
		return err
	}
	rows, err := t.oldestRows(ctx, q)
	if err != nil {
		return err
	}
	var keep int64
	for _, row := range rows {
		if row.time >= t.cutoff && lastTime >= t.cutoff {
			return t.finish(ctx, q, keep, row.time)
		}
		keep = row.seq
		if row.isOfAction {
			return t.finish(ctx, q, keep, KeptForReceipts)
		}
	}
	t.more = len(rows) == trimRows
	t.gone = !t.more && lastTime < t.cutoff
	if !t.more && !t.gone {
		return t.finish(ctx, q, keep, lastTime)
	}
	if t.gone {
		keep = max(keep, last) + 1
	}
	t.removed, err = removeBefore(ctx, q, t.session, keep, t.gone)
	return err
}

// oldestRows marks the rows of actions only if they are to be spared.
func (t *trim) oldestRows(ctx context.Context, q Querier) (rows []oldRow, err error) {
	query := `SELECT seq, time, ` + isOfAction + ` FROM ledger WHERE session = $1 ORDER BY seq LIMIT $2`
	err = each(ctx, q, query, []any{t.session, trimRows}, func(found *sql.Rows) error {
		var row oldRow
		err := found.Scan(&row.seq, &row.time, &row.isOfAction)
		rows = append(rows, row)
		return err
	})
	spares := false
	if err == nil && t.sparesReceipts && slices.ContainsFunc(rows, func(row oldRow) bool { return row.isOfAction }) {
		spares, err = one(ctx, q, `SELECT seq FROM ledger WHERE session = $1 AND `+HasActionReceipt+` LIMIT 1`, []any{t.session}, new(int64))
	}
	for i := range rows {
		rows[i].isOfAction = rows[i].isOfAction && spares
	}
	return rows, err
}

func (t *trim) finish(ctx context.Context, q Querier, keep, firstTime int64) (err error) {
	t.removed, err = removeBefore(ctx, q, t.session, keep, false)
	if err != nil {
		return err
	}
	_, err = q.ExecContext(ctx, `UPDATE sessions SET first_time = $2 WHERE session = $1`, t.session, firstTime)
	return err
}

func removeBefore(ctx context.Context, q Querier, session string, seq int64, whole bool) (int64, error) {
	uses := ` FROM blob_uses WHERE session = $1 AND seq < $2`
	if !whole {
		// Later rows name a layer or a bundle without storing it again.
		uses += ` AND NOT EXISTS (SELECT 1 FROM blobs WHERE blobs.digest = blob_uses.digest AND kind IN ('layer', 'bundle'))`
	}
	for _, statement := range []string{
		`INSERT INTO blob_uses (digest, session, seq) SELECT digest, '', 0` + uses + ` ON CONFLICT (session, digest) DO NOTHING`,
		`DELETE` + uses,
	} {
		if _, err := q.ExecContext(ctx, statement, session, seq); err != nil {
			return 0, err
		}
	}
	if whole {
		for _, table := range []string{"evidence", "sessions"} {
			if _, err := q.ExecContext(ctx, `DELETE FROM `+table+` WHERE session = $1`, session); err != nil {
				return 0, err
			}
		}
	}
	return affected(q.ExecContext(ctx, `DELETE FROM ledger WHERE session = $1 AND seq < $2`, session, seq))
}

func affected(result sql.Result, err error) (int64, error) {
	if err != nil {
		return 0, err
	}
	return result.RowsAffected()
}

var digestPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[0-9a-f]{64}`) })

const usedByNoSession = `NOT EXISTS (SELECT 1 FROM blob_uses other WHERE other.digest = released.digest AND other.session <> '')`

// SweepBlobs removes the blobs that only pruned rows stored and that no evidence names.
func (s *Store) SweepBlobs(ctx context.Context) (removed int64, err error) {
	unused := map[string]bool{}
	err = s.readEach(ctx, `SELECT digest FROM blob_uses released WHERE session = '' AND `+usedByNoSession, nil, func(rows *sql.Rows) error {
		var digest string
		err := rows.Scan(&digest)
		unused[digest] = true
		return err
	})
	if err == nil {
		err = s.dropNamed(ctx, unused)
	}
	for digest := range unused {
		if err != nil {
			break
		}
		err = s.explain(s.backend.Write(ctx, false, func(q Querier) error {
			// A session may have stored it again meanwhile.
			count, err := affected(q.ExecContext(ctx, `DELETE FROM blobs AS released WHERE digest = $1 AND `+usedByNoSession, digest))
			removed += count
			if err == nil {
				_, err = q.ExecContext(ctx, `DELETE FROM blob_uses WHERE session = '' AND digest = $1`, digest)
			}
			return err
		}))
	}
	return removed, err
}

// dropNamed takes the digests that some evidence document holds out of a set.
func (s *Store) dropNamed(ctx context.Context, digests map[string]bool) error {
	const query = `SELECT session, name, body FROM evidence WHERE (session, name) > ($1, $2) ORDER BY session, name LIMIT $3`
	var at Address
	for count := PageRows; count == PageRows && len(digests) > 0; {
		count = 0
		err := s.readEach(ctx, query, []any{at.Session, at.Name, PageRows}, func(rows *sql.Rows) error {
			var body string
			count++
			err := rows.Scan(&at.Session, &at.Name, &body)
			for _, digest := range digestPattern().FindAllString(body, -1) {
				delete(digests, digest)
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}
