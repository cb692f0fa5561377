package conformance

import (
	"bytes"
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/skillgate-dev/skillgate/internal/dev/pgtest"
	"github.com/skillgate-dev/skillgate/internal/serve/ui"
	"github.com/skillgate-dev/skillgate/internal/store"
	"github.com/skillgate-dev/skillgate/internal/store/ledger"
)

// siem takes rows by resuming an export.
type siem struct {
	cursor      string
	startedOver bool
}

// poll gives the sessions of the new rows, without skillgate's own.
func (r *siem) poll(ctx context.Context, s *store.Store) (sessions []string, err error) {
	after, err := ledger.ParseCursor(r.cursor)
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	r.startedOver, err = ledger.ExportAfter(ctx, s, store.Filter{}, after, &out)
	for text := range bytes.Lines(out.Bytes()) {
		var line struct{ Session, Event, Cursor string }
		if err := json.Unmarshal(text, &line); err != nil {
			return nil, err
		}
		r.cursor = line.Cursor
		if line.Event != ledger.EventPrune {
			sessions = append(sessions, line.Session)
		}
	}
	return sessions, err
}

func (r *siem) want(t *testing.T, s *store.Store, want ...string) {
	t.Helper()
	if got, err := r.poll(t.Context(), s); err != nil || !slices.Equal(got, want) {
		t.Fatalf("got %q (%v), want %q", got, err, want)
	}
}

func TestAnExportResumesAfterAPruneAndARestore(t *testing.T) {
	onEachBackend(t, func(t *testing.T, at site) {
		s, reader := at.open(t), &siem{}
		add := func(session string, moment int64) {
			row := newRow(session)
			row.Time = moment
			check(t, s.Commit(t.Context(), store.Commit{Row: row, Version: store.AnyVersion}))
		}
		prune := func() {
			_, err := ledger.Prune(t.Context(), s, 2000, time.UnixMilli(3000), nil)
			check(t, err)
		}
		add("a", 1000)
		reader.want(t, s, "a")
		reader.want(t, s)
		prune()
		add("b", 1000)
		reader.want(t, s, "b")
		// This removes the last row, whose position SQLite gives to the next.
		prune()
		add("c", 4000)
		reader.want(t, s, "c")
		if reader.startedOver {
			t.Error("it started over after a prune")
		}

		s = site{home: t.TempDir()}.open(t)
		for _, session := range []string{"d", "e", "f", "g", "h"} {
			add(session, 4000)
		}
		reader.want(t, s, "d", "e", "f", "g", "h")
		if !reader.startedOver {
			t.Error("it did not say that it started over")
		}
	})
}

// beginLateRow adds the ledger's one row again, as "late", and leaves the transaction open.
func (s site) beginLateRow(t *testing.T) *sql.Tx {
	slow, err := s.database(t).BeginTx(t.Context(), nil)
	check(t, err)
	_, err = slow.Exec(`CREATE TEMPORARY TABLE late AS SELECT * FROM ledger;
		UPDATE late SET position = nextval(pg_get_serial_sequence('ledger', 'position')), id = 'late', session = 'late';
		INSERT INTO ledger SELECT * FROM late`)
	check(t, err)
	return slow
}

func TestAnExportDoesNotPassARowThatCommitsLate(t *testing.T) {
	at, reader := postgresSite(t), &siem{}
	s := at.open(t)
	commit(t, s, "early")
	reader.want(t, s, "early")
	slow := at.beginLateRow(t)
	commit(t, s, "quick")
	time.AfterFunc(300*time.Millisecond, func() { _ = slow.Commit() })
	reader.want(t, s, "late", "quick")
}

func TestTheLivePageDoesNotPassARowThatCommitsLate(t *testing.T) {
	at := postgresSite(t)
	s := at.open(t)
	get := func(path string, into any) {
		response := httptest.NewRecorder()
		ui.Handler(s, "token").ServeHTTP(response, httptest.NewRequest("GET", "http://127.0.0.1:1/token/api/"+path, nil))
		check(t, json.NewDecoder(response.Body).Decode(into))
	}
	commit(t, s, "early")
	slow := at.beginLateRow(t)
	at.exec(t, "", `CREATE TEMPORARY TABLE quick AS SELECT ledger.* FROM ledger, generate_series(0, 200);
		UPDATE quick SET position = nextval(pg_get_serial_sequence('ledger', 'position')), id = gen_random_uuid(), session = gen_random_uuid(), effect = 'warn';
		INSERT INTO ledger SELECT * FROM quick`)
	var found struct {
		ledger.Hits
		Settled int64
	}
	var before, after string
	get("pulse", &before)
	get("decisions?effect=allow", &found)
	check(t, slow.Commit())
	get("pulse", &after)
	get(fmt.Sprint("decisions?effect=allow&after=", found.Settled), &found)
	if before == after || len(found.Lines) == 0 || found.Lines[0].Position != 2 || found.Settled != 203 {
		t.Errorf("the pulse went from %q to %q, and the search found %+v", before, after, found)
	}
}

func TestAStandbyExportsButDoesNotResume(t *testing.T) {
	team := newTeam(t)
	m := team.newMachine()
	team.run(m, 0, "off")
	team.run(m, 0, "audit", "ship")
	standby := pgtest.Shared(t).Standby(t, team.reader)
	team.want(team.run(m, 0, "audit", "export", "--copy", standby), `"action":"off"`)
	team.want(team.run(m, 0, "audit", "verify", "--copy", standby), "intact: 1 row")
	refusal := team.run(m, 1, "audit", "export", "--after", "", "--copy", standby)
	team.want(refusal, "is a standby", "point --copy at the primary server")
	if strings.Contains(refusal, `"cursor"`) {
		t.Errorf("it gave a cursor that may skip a row:\n%s", refusal)
	}
}
