package fleet

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/skillgate-dev/skillgate/internal/dev/pgtest"
	"github.com/skillgate-dev/skillgate/internal/model/input"
	"github.com/skillgate-dev/skillgate/internal/store"
	"github.com/skillgate-dev/skillgate/internal/store/ledger"
)

func TestMachinesWithOneSessionIDKeepTheirOwnChains(t *testing.T) {
	team := newTeam(t)
	machines := []machine{newMachine(t), newMachine(t)}
	for range 2 {
		for _, m := range machines {
			m.add("s", 1, 2)
			m.add("skillgate:control", 1)
			m.add("s@1", 1)
			team.ship(m, 4)
		}
	}
	team.wantIntact(16, 6)
	if others, err := team.open(team.reader).Namesakes(t.Context(), "skillgate:control"); err != nil || len(others) != 2 || others[0].Machine == others[1].Machine {
		t.Errorf("%+v, %v", others, err)
	}
}

func TestClonesShipTheirImagesRowsOnce(t *testing.T) {
	for name, imageHasShipped := range map[string]bool{"with the image's key": true, "with keys of their own": false} {
		t.Run(name, func(t *testing.T) {
			team, original := newTeam(t), newMachine(t)
			if imageHasShipped {
				team.ship(original, 0)
			}
			original.add("skillgate:control", 1, 2, 3)
			var group errgroup.Group
			for range 3 {
				clone := openMachine(t, original.image())
				clone.add("skillgate:control", 4, 5)
				for range 2 {
					group.Go(func() error {
						_, err := Ship(t.Context(), clone.Store, team.sender, nil)
						return err
					})
				}
			}
			check(t, group.Wait())
			team.wantIntact(9, 3)
		})
	}
}

func TestAStoreThatWentBackLosesAndRepeatsNothing(t *testing.T) {
	team, m := newTeam(t), newMachine(t)
	m.add("s", 1, 2)
	team.ship(m, 2)
	m.add("s", 3)
	backup := m.image()
	m.add("s", 4, 5)
	team.ship(m, 3)

	restored := openMachine(t, backup)
	restored.add("s", 6)
	team.ship(restored, 1)
	movedAside := newMachine(t)
	movedAside.add("s", 7)
	team.ship(movedAside, 1)
	team.wantIntact(7, 3)

	var checkpoint bytes.Buffer
	reader, verdict := team.open(team.reader), team.verdict()
	check(t, ledger.WriteCheckpoint(t.Context(), reader.Store, time.Now(), &checkpoint))
	check(t, verdict.Compare(t.Context(), reader.Store, &checkpoint, 0))
	if !verdict.Intact || verdict.Compared != 3 {
		t.Errorf("against a checkpoint: %+v", verdict)
	}
}

func TestACopyThatWentBackIsFilledAgain(t *testing.T) {
	team, m := newTeam(t), newMachine(t)
	m.add("early", 1)
	m.add("late", 2, 3)
	team.ship(m, 3)
	check(t, pgtest.Exec(team.admin, `DELETE FROM skillgate_copy.rows WHERE chain = 'late'; DELETE FROM skillgate_copy.chains WHERE name = 'late'`))
	team.ship(m, 2)
	team.wantIntact(3, 2)
}

func TestTextThatPostgresRefusesArrivesWhole(t *testing.T) {
	team, m := newTeam(t), newMachine(t)
	var long strings.Builder
	for range 400 {
		long.WriteString(rand.Text())
	}
	var written []*store.Row
	for _, text := range []string{"a\x00b", "caf\xe9", "\uFFFF00", long.String(), long.String() + "2", "'; --", ""} {
		for range 2 {
			row := newRow(text, 1)
			row.ID, row.Project, row.Host, row.Rules = row.ID+text, text, text, text
			row.Body = []byte(`{"bundle":"\u0000","text":"` + text + `"}`)
			written = append(written, m.commit(row))
		}
	}
	large := newRow("large", 1)
	large.Body = bytes.Repeat([]byte("x"), batchBytes+1)
	written = append(written, m.commit(large))
	team.ship(m, 15)
	team.ship(m, 0)
	team.wantIntact(15, 8)
	rows, err := team.open(team.reader).Oldest(t.Context(), store.Filter{}, len(written))
	check(t, err)
	for i, want := range written {
		want.Position = rows[i].Position
		if !reflect.DeepEqual(rows[i].AsWritten(), want) {
			t.Errorf("row %d came back as another", i)
		}
	}
}

func TestAChangedLedgerStaysChangedInTheCopy(t *testing.T) {
	for change, want := range map[string]string{
		`DELETE FROM ledger WHERE seq = 1`:                ledger.Removed,
		`DELETE FROM ledger WHERE seq = 2`:                ledger.Removed,
		`UPDATE ledger SET effect = 'deny' WHERE seq = 2`: ledger.Edited,
		`UPDATE ledger SET seq = 'x' WHERE seq = 2`:       ledger.Reordered,
	} {
		team, m := newTeam(t), newMachine(t)
		m.add("s", 1, 2, 3)
		m.exec(change)
		_, err := Ship(t.Context(), m.Store, team.sender, nil)
		check(t, err)
		if v := team.verdict(); v.Intact || v.First.Kind != want {
			t.Errorf("%s gave %v", change, v.First)
		}
	}
}

func TestEachRoleCanDoOnlyItsPart(t *testing.T) {
	team, m := newTeam(t), newMachine(t)
	m.add("s", 1)
	team.ship(m, 1)
	refused := func(what string, err error) {
		if err == nil || !strings.Contains(err.Error(), "42501") {
			t.Errorf("%s gave %v", what, err)
		}
	}
	for _, table := range []string{"rows", "chains", "blobs", "senders", "state"} {
		refused("reading "+table, pgtest.Exec(team.sender, "SELECT FROM skillgate_copy."+table))
		for _, statement := range []string{"DELETE FROM %s", "TRUNCATE %s", "INSERT INTO %s DEFAULT VALUES", "BEGIN; LOCK %s", "DROP TABLE %s"} {
			statement = fmt.Sprintf(statement, "skillgate_copy."+table)
			refused(statement, pgtest.Exec(team.sender, statement))
			refused(statement, pgtest.Exec(team.reader, statement))
		}
	}
	_, err := Ship(t.Context(), m.Store, team.reader, nil)
	refused("shipping as the reader", err)
	_, err = team.open(team.reader).Prune(t.Context(), 5, time.Now(), false)
	refused("pruning as the reader", err)
	team.wantIntact(1, 1)
}

func TestASenderCannotTakeTheNextPlaceInAnothersChain(t *testing.T) {
	team, honest, other := newTeam(t), newMachine(t), newMachine(t)
	head := honest.commit(newRow("s", 1))
	team.ship(honest, 1)
	next := honest.commit(newRow("s", 2))
	// It has the place, the id and the hash of the row that is still to come.
	other.add("s", 1)
	other.exec(fmt.Sprintf(`UPDATE ledger SET id = '%s', seq = 2, previous = '%s', hash = '%s'`, next.ID, head.Hash, next.Hash))
	other.commit(ledger.PruneRow(1000, time.Now()))
	team.ship(other, 2)
	team.ship(honest, 1)
	rows, err := team.open(team.reader).SessionRows(t.Context(), "s", 0, 10)
	if err != nil || len(rows) != 2 || rows[1].ComputeHash() != next.Hash {
		t.Errorf("the chain has %+v (%v)", rows, err)
	}
	if v := team.verdict(); v.Faults != 1 || v.First.Session == "s" || v.PrunedBefore != 0 {
		t.Errorf("%+v, with the fault %v", v, v.First)
	}
}

func TestRetentionKeepsWhatIsNotShipped(t *testing.T) {
	team, m := newTeam(t), newMachine(t)
	prune := func(wantRemoved int64) {
		t.Helper()
		if done, err := ledger.Prune(t.Context(), m.Store, 100, time.UnixMilli(200), nil); err != nil || done.Rows != wantRemoved {
			t.Fatalf("%+v, %v", done, err)
		}
	}
	m.add("a", 1, 2)
	if _, err := Ship(t.Context(), m.Store, strings.Replace(team.sender, "/database", "/absent", 1), nil); err == nil {
		t.Fatal("it shipped to nowhere")
	}
	prune(0)
	team.ship(m, 2)
	m.add("b", 3, 4)
	prune(2)
	team.ship(m, 3)
	prune(2)
	team.ship(m, 1)
	// The last row goes, and the next one gets its position.
	m.add("c", 5)
	team.ship(m, 1)
	prune(1)
	m.add("c", 6)
	prune(0)
	team.ship(m, 1)
	team.wantIntact(8, 5)
}

func TestAStoreThatWasPrunedBeforeItsFirstShipmentVerifies(t *testing.T) {
	team, m := newTeam(t), newMachine(t)
	m.add("s", 1, 2, 3, 150)
	_, err := ledger.Prune(t.Context(), m.Store, 100, time.UnixMilli(200), nil)
	check(t, err)
	team.ship(m, 3)
	team.wantIntact(3, 2)
}

func TestPruningTheCopy(t *testing.T) {
	team, m := newTeam(t), newMachine(t)
	naming := func(session string, time int64, policy string) {
		row := newRow(session, time)
		row.Body = fmt.Appendf(nil, `{"bundle":%q}`, store.Digest([]byte(policy)))
		m.commit(row, store.Blob{Kind: "bundle", Content: []byte(policy)})
	}
	naming("long", 1, "kept")
	m.add("long", 2, 150)
	receipt := newRow("pipeline", 1)
	receipt.Event, receipt.Body = "tool.after", []byte(`{"records":[{"stage":"compliance-result","artifacts":[{}]}]}`)
	m.commit(receipt)
	m.add("idle", 1)
	naming("idle", 2, "dropped")
	team.ship(m, 6)
	admin := team.open(team.admin)
	done, err := admin.Prune(t.Context(), 100, time.UnixMilli(200), false)
	if want := (ledger.Pruned{Before: 100, Rows: 3, Sessions: 1, Blobs: 1}); err != nil || done != want {
		t.Errorf("%+v, %v", done, err)
	}
	team.wantIntact(4, 3)
	team.ship(m, 0)

	// A session that has gone from the copy goes on, and brings its last old row back.
	m.add("idle", 160)
	team.ship(m, 2)
	team.wantIntact(6, 4)
	_, err = admin.Prune(t.Context(), 101, time.UnixMilli(200), true)
	check(t, err)
	team.wantIntact(6, 3)
}

func TestReleasesShareACopy(t *testing.T) {
	team, m := newTeam(t), newMachine(t)
	check(t, SetUp(t.Context(), team.admin, testRoles))
	check(t, pgtest.Exec(team.admin, `UPDATE skillgate_copy.state SET layout = 2; ALTER TABLE skillgate_copy.rows ADD later text`))
	if err := SetUp(t.Context(), team.admin, testRoles); err == nil || !strings.Contains(err.Error(), "newer skillgate") {
		t.Errorf("an older release's setup gave %v", err)
	}
	newer := newRow("newer", 1)
	newer.Seq, newer.Rules, newer.Body = 1, " rule.x ", []byte(`{"decision":{"findings":"of another form"}}`)
	newer.Hash = newer.ComputeHash()
	b := &batch{kinds: map[string]string{}}
	b.add(newer)
	rows := strings.Replace(asJSON(b.rows), `{`, `{"later":[1],`, 1)
	check(t, pgtest.Exec(team.sender, `SELECT skillgate_copy.receive('{"key":"k","host":"h","user":"u","version":"v9","later":1}', '`+rows+`', '[]')`))
	m.add("s", 1)
	team.ship(m, 1)
	team.wantIntact(2, 2)
	metrics, err := team.open(team.reader).Metrics(t.Context(), time.UnixMilli(0), time.Now())
	if err != nil || metrics.Decisions["allow"] != 2 || !slices.ContainsFunc(metrics.Machines, func(m Machine) bool { return m.Version == "v9" }) {
		t.Errorf("%+v, %v", metrics, err)
	}
}

func TestAMachineWithoutNewRowsReportsItsRevisions(t *testing.T) {
	team, m := newTeam(t), newMachine(t)
	for _, revision := range []string{"41", "42"} {
		_, err := Ship(t.Context(), m.Store, team.sender, []input.Layer{{Name: "system", Revision: revision}, {Name: "user"}})
		check(t, err)
	}
	metrics, err := team.open(team.reader).Metrics(t.Context(), time.Now(), time.Now())
	check(t, err)
	var text strings.Builder
	check(t, metrics.WritePrometheus(&text))
	want := fmt.Sprintf(`skillgate_fleet_machines{system_revision="42",user_revision="",version=%q} 1`, ledger.ThisProcess().Version)
	if len(metrics.Machines) != 1 || !strings.Contains(text.String(), want) {
		t.Error(text.String())
	}
}

func TestShippingAndReadingThroughAPooler(t *testing.T) {
	team, server := newTeam(t), pgtest.Shared(t)
	team.sender, team.reader = server.Pooled(t, team.sender, 1), server.Pooled(t, team.reader, 1)
	for range 2 {
		m := newMachine(t)
		m.add("s", 1, 2)
		team.ship(m, 2)
		team.ship(m, 0)
	}
	team.wantIntact(4, 2)
	var exported bytes.Buffer
	_, err := ledger.ExportAfter(t.Context(), team.open(team.reader).Store, store.Filter{}, ledger.Cursor{Position: 3}, &exported)
	var last struct{ Session, Sender string }
	if err = errors.Join(err, json.Unmarshal(exported.Bytes(), &last)); err != nil || last.Session != "s" || last.Sender == "" {
		t.Errorf("%s (%v)", &exported, err)
	}
}

func TestADatabaseThatIsNoCopySaysSo(t *testing.T) {
	url := pgtest.Shared(t).NewStore(t)
	_, readErr := Open(t.Context(), url)
	_, shipErr := Ship(t.Context(), newMachine(t).Store, url, nil)
	for _, err := range []error{readErr, shipErr} {
		if err == nil || !strings.Contains(err.Error(), "audit setup") || strings.Contains(err.Error(), pgtest.Password) {
			t.Error(err)
		}
	}
}

// BenchmarkShip sends a backlog of rows that are the size of an ordinary decision, in sessions of 40.
func BenchmarkShip(b *testing.B) {
	team, m := newTeam(b), newMachine(b)
	for i := range b.N {
		row := newRow(fmt.Sprint("s", i/40), int64(i))
		row.Body = []byte(`{"text":"` + strings.Repeat(rand.Text(), 50) + `"}`)
		m.commit(row)
	}
	b.ResetTimer()
	team.ship(m, int64(b.N))
	b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "rows/s")
}
