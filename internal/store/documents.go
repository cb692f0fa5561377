package store

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/hex"
	"strconv"
	"strings"
)

// Address locates an evidence document. One whose Session is empty outlives every session.
type Address struct{ Session, Name string }

// Snapshot is some of a session's documents as they stood at one moment.
type Snapshot struct {
	// Version counts the commits that changed the session's documents.
	Version   int64
	Head      Head
	Documents map[string][]byte
}

// Head is the last row of a session's chain.
type Head struct {
	Seq  int64
	Hash string
}

// Load reads the named documents of a session, and its version, in one statement.
func (s *Store) Load(ctx context.Context, session string, names ...string) (Snapshot, error) {
	args := []any{session}
	marks := make([]string, len(names))
	for i, name := range names {
		args = append(args, name)
		marks[i] = "$" + strconv.Itoa(len(args))
	}
	query := `SELECT s.version, s.seq, s.hash, e.name, e.body FROM sessions s
		LEFT JOIN evidence e ON e.session = s.session AND e.name IN (` + strings.Join(marks, ",") + `) WHERE s.session = $1`
	snapshot := Snapshot{Documents: map[string][]byte{}}
	err := s.readEach(ctx, query, args, func(rows *sql.Rows) error {
		var name sql.NullString
		var body []byte
		err := rows.Scan(&snapshot.Version, &snapshot.Head.Seq, &snapshot.Head.Hash, &name, &body)
		if name.Valid {
			snapshot.Documents[name.String] = body
		}
		return err
	})
	return snapshot, err
}

// Document reads one document; nil if there is none.
func (s *Store) Document(ctx context.Context, at Address) ([]byte, error) {
	at = s.onMachine(at)
	var body []byte
	err := s.readOne(ctx, `SELECT body FROM evidence WHERE session = $1 AND name = $2`, []any{at.Session, at.Name}, &body)
	return body, err
}

// Documents reads all of a session's documents, by name.
func (s *Store) Documents(ctx context.Context, session string) (map[string][]byte, error) {
	documents := map[string][]byte{}
	err := s.readEach(ctx, `SELECT name, body FROM evidence WHERE session = $1`, []any{session}, func(rows *sql.Rows) error {
		var name string
		var body []byte
		err := rows.Scan(&name, &body)
		documents[name] = body
		return err
	})
	return documents, err
}

// Put replaces a document that outlives sessions.
func (s *Store) Put(ctx context.Context, at Address, body []byte) error {
	return s.explain(s.backend.Write(ctx, false, func(q Querier) error { return Change{Address: s.onMachine(at), Body: body}.apply(ctx, q) }))
}

// Remove deletes a document that outlives sessions.
func (s *Store) Remove(ctx context.Context, at Address) error { return s.Put(ctx, at, nil) }

// Change replaces a document, or removes it when Body is nil.
// With Prefix it removes every document whose name starts with Name.
type Change struct {
	Address
	Body   []byte
	Prefix bool
}

func (c Change) apply(ctx context.Context, q Querier) (err error) {
	switch {
	case c.Prefix:
		_, err = q.ExecContext(ctx, `DELETE FROM evidence WHERE session = $1 AND substr(name, 1, length($2)) = $2`, c.Session, c.Name)
	case c.Body == nil:
		_, err = q.ExecContext(ctx, `DELETE FROM evidence WHERE session = $1 AND name = $2`, c.Session, c.Name)
	default:
		_, err = q.ExecContext(ctx, `INSERT INTO evidence (session, name, body) VALUES ($1, $2, $3)
			ON CONFLICT (session, name) DO UPDATE SET body = excluded.body`, c.Session, c.Name, string(c.Body))
	}
	return err
}

// Digest is the name of a blob: its SHA-256 in hex.
func Digest(content []byte) string {
	sum := sha256.Sum256(content)
	return hex.EncodeToString(sum[:])
}

// Blob reads content that was stored by its digest; nil if there is none.
func (s *Store) Blob(ctx context.Context, digest string) ([]byte, error) {
	var body []byte
	err := s.readOne(ctx, `SELECT body FROM blobs WHERE digest = $1`, []any{digest}, &body)
	return body, err
}

// Blob is content that is stored once, however many rows refer to it.
type Blob struct {
	// Kind says what it is, such as "layer", for whoever clears the store out.
	Kind    string
	Content []byte
	// Digest is that of Content, if the caller has it at hand.
	Digest string
}

func (b Blob) put(ctx context.Context, q Querier) error {
	_, err := q.ExecContext(ctx, `INSERT INTO blobs (digest, kind, body) VALUES ($1, $2, $3) ON CONFLICT (digest) DO NOTHING`,
		b.Digest, b.Kind, b.Content)
	return err
}
