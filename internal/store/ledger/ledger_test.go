package ledger_test

import (
	"database/sql"
	"fmt"
	"path/filepath"
	"testing"
	"time"

	"github.com/skillgate-dev/skillgate/internal/store"
	"github.com/skillgate-dev/skillgate/internal/store/ledger"
)

const day = 24 * time.Hour

var now = time.Date(2026, 6, 1, 12, 0, 0, 0, time.UTC)

// book is a store on disk, and a second connection to it for whoever edits it by hand.
type book struct {
	*store.Store
	t    testing.TB
	db   *sql.DB
	rows int
	// lastTime is that of a bulk book's last row.
	lastTime int64
}

func newBook(t testing.TB) *book {
	dir := t.TempDir()
	s, err := store.OpenSQLite(t.Context(), dir)
	must(t, err)
	db, err := sql.Open("sqlite", filepath.Join(dir, store.FileName))
	must(t, err)
	t.Cleanup(func() { _, _ = db.Close(), s.Close() })
	return &book{Store: s, t: t, db: db}
}

func must(t testing.TB, err error) {
	if t.Helper(); err != nil {
		t.Fatal(err)
	}
}

func (b *book) commit(session string, age time.Duration, c store.Commit) {
	b.rows++
	if c.Row == nil {
		c.Row = &store.Row{Effect: "allow"}
	}
	c.Row.ID, c.Row.Session, c.Row.Time, c.Row.Event = fmt.Sprint("id", b.rows), session, now.Add(-age).UnixMilli(), "prompt"
	c.Row.Body, c.Version = fmt.Appendf(nil, `{"input":{},"n":%d}`, b.rows), store.AnyVersion
	must(b.t, b.Commit(b.t.Context(), c))
}

func (b *book) add(session string, age time.Duration, count int) {
	for range count {
		b.commit(session, age, store.Commit{})
	}
}

func (b *book) edit(statements string, args ...any) {
	_, err := b.db.Exec(statements, args...)
	must(b.t, err)
}

func (b *book) count(from string) (count int) {
	must(b.t, b.db.QueryRow(`SELECT count(*) FROM `+from).Scan(&count))
	return count
}

func (b *book) verify() *ledger.Verdict {
	verdict, err := ledger.Verify(b.t.Context(), b.Store)
	must(b.t, err)
	return verdict
}

func (b *book) prune(age time.Duration) ledger.Pruned {
	done, err := ledger.Prune(b.t.Context(), b.Store, now.Add(-age).UnixMilli(), now, nil)
	must(b.t, err)
	return done
}
