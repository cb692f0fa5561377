package conformance

import (
	"bytes"
	"context"
	"encoding/json"
	"slices"
	"testing"
	"time"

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

func TestAnExportDoesNotPassARowThatCommitsLate(t *testing.T) {
	at, reader := postgresSite(t), &siem{}
	s := at.open(t)
	commit(t, s, "early")
	reader.want(t, s, "early")
	slow, err := at.database(t).Begin()
	check(t, err)
	_, err = slow.Exec(`CREATE TEMPORARY TABLE late AS SELECT * FROM ledger;
		UPDATE late SET position = nextval(pg_get_serial_sequence('ledger', 'position')), id = 'late', session = 'late';
		INSERT INTO ledger SELECT * FROM late`)
	check(t, err)
	commit(t, s, "quick")
	time.AfterFunc(300*time.Millisecond, func() { _ = slow.Commit() })
	reader.want(t, s, "late", "quick")
}
