package fleet

import (
	"crypto/rand"
	"database/sql"
	"os"
	"path/filepath"
	"testing"

	"github.com/skillgate-dev/skillgate/internal/dev/pgtest"
	"github.com/skillgate-dev/skillgate/internal/store"
	"github.com/skillgate-dev/skillgate/internal/store/ledger"
)

func TestMain(m *testing.M) {
	defer pgtest.StopShared()
	m.Run()
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// team has a copy, and the URLs of its three roles.
type team struct {
	testing.TB
	admin, sender, reader string
}

var testRoles = Roles{Senders: []string{"sender"}, Readers: []string{"reader"}}

func newTeam(t testing.TB) team {
	admin := pgtest.Shared(t).NewDatabase(t)
	check(t, SetUp(t.Context(), admin, testRoles))
	return team{t, admin, pgtest.As(t, admin, "sender"), pgtest.As(t, admin, "reader")}
}

func (t team) open(url string) *Copy {
	t.Helper()
	opened, err := Open(t.Context(), url)
	check(t, err)
	t.Cleanup(func() { check(t, opened.Close()) })
	return opened
}

func (t team) ship(m machine, wantNew int64) {
	t.Helper()
	done, err := Ship(t.Context(), m.Store, t.sender, nil)
	if err != nil || done.Rows != wantNew {
		t.Fatalf("shipped %d new rows (%v), want %d", done.Rows, err, wantNew)
	}
}

func (t team) verdict() *ledger.Verdict {
	t.Helper()
	verdict, err := ledger.Verify(t.Context(), t.open(t.reader).Store)
	check(t, err)
	return verdict
}

func (t team) wantIntact(rows, chains int64) {
	t.Helper()
	if v := t.verdict(); !v.Intact || v.Rows != rows || v.Sessions != chains {
		t.Fatalf("%d rows in %d chains, with the fault %v; want %d in %d", v.Rows, v.Sessions, v.First, rows, chains)
	}
}

type machine struct {
	*store.Store
	t   testing.TB
	dir string
}

func openMachine(t testing.TB, dir string) machine {
	s, err := store.OpenSQLite(t.Context(), dir)
	check(t, err)
	t.Cleanup(func() { check(t, s.Close()) })
	return machine{s, t, dir}
}

func newMachine(t testing.TB) machine { return openMachine(t, t.TempDir()) }

// image copies the state folder as it is now.
func (m machine) image() string {
	dir := m.t.TempDir()
	m.exec(`VACUUM INTO '` + filepath.Join(dir, store.FileName) + `'`)
	if key, err := os.ReadFile(filepath.Join(m.dir, keyFile)); err == nil {
		check(m.t, os.WriteFile(filepath.Join(dir, keyFile), key, 0o600))
	}
	return dir
}

// exec goes round the store.
func (m machine) exec(statement string) {
	m.t.Helper()
	db, err := sql.Open("sqlite", m.Location())
	check(m.t, err)
	defer db.Close()
	_, err = db.Exec(statement)
	check(m.t, err)
}

func (m machine) commit(row *store.Row, blobs ...store.Blob) *store.Row {
	m.t.Helper()
	check(m.t, m.Commit(m.t.Context(), store.Commit{Row: row, Version: store.AnyVersion, Blobs: blobs}))
	return row
}

func newRow(session string, time int64) *store.Row {
	return &store.Row{ID: rand.Text(), Session: session, Time: time, Project: "/project", Event: "tool.before", Effect: "allow", Body: []byte(`{}`)}
}

// add commits a row at each of the times.
func (m machine) add(session string, times ...int64) {
	m.t.Helper()
	for _, time := range times {
		m.commit(newRow(session, time))
	}
}
