package store

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/hex"
	"strconv"
)

// Row is one decision in the ledger.
type Row struct {
	// Position orders the rows of all sessions. The store assigns it, and it is not hashed.
	Position int64
	ID       string
	Session  string
	// Seq counts the session's rows from 1.
	Seq int64
	// Time is in milliseconds since 1970.
	Time    int64
	Project string
	Host    string
	Event   string
	Effect  string
	// Rules lists the ids of the findings, each between two spaces.
	Rules string
	// Body is the JSON of the input, the decision, the digests and the records.
	Body []byte
	// Previous is the Hash of the session's row before this one.
	Previous string
	Hash     string
	// Shipment is set in a copy.
	Shipment Shipment
}

// ComputeHash is the SHA-256 of the row's fields, each written as its length, a colon and its bytes.
func (r *Row) ComputeHash() string {
	r = r.AsWritten()
	var fields []byte
	for _, field := range []string{
		r.Previous, r.ID, r.Session, strconv.FormatInt(r.Seq, 10), strconv.FormatInt(r.Time, 10),
		r.Project, r.Host, r.Event, r.Effect, r.Rules, string(r.Body),
	} {
		fields = append(append(strconv.AppendInt(fields, int64(len(field)), 10), ':'), field...)
	}
	sum := sha256.Sum256(fields)
	return hex.EncodeToString(sum[:])
}

const rowColumns = `id, session, seq, time, project, host, event, effect, rules, body, previous, hash`

// insert locks the session. If Previous is not its head by then, that column is NULL, and the database refuses the row.
func (r *Row) insert(ctx context.Context, q Querier, body any, lock string) error {
	_, err := q.ExecContext(ctx, `INSERT INTO ledger (`+rowColumns+`) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10,
		(SELECT hash FROM sessions WHERE session = $2 AND hash = $11`+lock+`), $12)`,
		r.ID, r.Session, r.Seq, r.Time, r.Project, r.Host, r.Event, r.Effect, r.Rules, body, r.Previous, r.Hash)
	return err
}

// storedInt reads anything but an integer as -1. SQLite lets any value into a column, and verification must name that row.
type storedInt int64

func (n *storedInt) Scan(value any) error {
	if integer, is := value.(int64); is {
		*n = storedInt(integer)
	} else {
		*n = -1
	}
	return nil
}

// rows reads the ledger rows that a clause such as "WHERE id = $1" selects.
func (s *Store) rows(ctx context.Context, clause string, args ...any) ([]Row, error) {
	var found []Row
	err := s.readEach(ctx, `SELECT position, `+rowColumns+s.shipmentColumns()+` FROM ledger `+clause, args, func(rows *sql.Rows) error {
		var r Row
		err := rows.Scan(&r.Position, &r.ID, &r.Session, (*storedInt)(&r.Seq), (*storedInt)(&r.Time), &r.Project, &r.Host, &r.Event, &r.Effect, &r.Rules, &r.Body, &r.Previous, &r.Hash,
			&r.Shipment.Session, &r.Shipment.Sender)
		r.Body = unpacked(r.Body)
		found = append(found, r)
		return err
	})
	return found, err
}

// Row finds a decision by its id; nil if there is none. In a copy, where machines may repeat an id, it is the first that arrived.
func (s *Store) Row(ctx context.Context, id string) (*Row, error) {
	return first(s.rows(ctx, `WHERE id = $1 ORDER BY position + 0`, id))
}

// SessionRows reads at most limit of a session's rows, from the one after seq.
func (s *Store) SessionRows(ctx context.Context, session string, seq int64, limit int) ([]Row, error) {
	return s.rows(ctx, `WHERE session = $1 AND seq > $2 ORDER BY seq LIMIT $3`, session, seq, limit)
}

// LatestSession names the session that was last active in a project on this machine; "" if there is none.
func (s *Store) LatestSession(ctx context.Context, project string) (string, error) {
	var session string
	err := s.readOne(ctx,
		`SELECT session FROM sessions WHERE project = $1 AND machine = $2 AND session NOT LIKE 'skillgate:%' ORDER BY last_time DESC LIMIT 1`,
		[]any{project, s.machine}, &session)
	return session, err
}

// LastSeen gives the time of a host's latest event in any agent's session, in milliseconds since 1970; 0 if there is none.
func (s *Store) LastSeen(ctx context.Context, host string) (at int64, err error) {
	err = s.readOne(ctx, `SELECT time FROM ledger WHERE host = $1 AND session NOT LIKE 'skillgate:%' ORDER BY position DESC LIMIT 1`, []any{host}, &at)
	return at, err
}
