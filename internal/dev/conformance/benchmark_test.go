package conformance

import (
	"crypto/rand"
	"errors"
	"fmt"
	"sync/atomic"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/skillgate-dev/skillgate/engine"
	"github.com/skillgate-dev/skillgate/internal/store"
)

// BenchmarkSessions gives decisions per second through the whole engine, and beside it the rate of plain single-row
// inserts of a row's body into the same database. The stores take turns, so that both meet the same load on the machine.
func BenchmarkSessions(b *testing.B) {
	for _, sessions := range []int{1, 16, 64} {
		for _, kind := range []struct {
			name string
			run  func(*testing.B, site, int)
		}{{"decisions", benchmarkDecisions}, {"inserts", benchmarkInserts}} {
			for _, backend := range backends {
				b.Run(fmt.Sprintf("%d/%s/%s", sessions, kind.name, backend.name), func(b *testing.B) {
					at := backend.newSite(b)
					if at.url != "" {
						at.url += "&default_query_exec_mode=cache_statement"
					}
					kind.run(b, at, sessions)
				})
			}
		}
	}
}

// ordinaryCall reports one half of a shell call that no rule objects to: an even step starts it, and an odd one ends it.
func ordinaryCall(b *testing.B, e *engine.Engine, dir string, session, step int) error {
	event := shellCall(fmt.Sprint("session-", session), dir, "git status --short && ls -la src")
	if event.Call = fmt.Sprint("call-", step/2); step%2 == 1 {
		event.Event, event.Result = engine.ToolAfter, &engine.Result{OK: new(true), Output: " M main.go"}
	}
	if decision := e.Decide(b.Context(), event); decision.Effect != engine.Allow {
		return errors.New(encode(decision))
	}
	return nil
}

func benchmarkDecisions(b *testing.B, at site, sessions int) {
	e, dir := at.engine(b, testedPolicy), b.TempDir()
	var before int64
	measure(b, "decisions/s", sessions, func(session, step int) error { return ordinaryCall(b, e, dir, session, step) }, func() { before = at.bytes(b) })
	b.ReportMetric(float64(at.bytes(b)-before)/float64(b.N), "disk-B/decision")
}

func benchmarkInserts(b *testing.B, at site, sessions int) {
	check(b, ordinaryCall(b, at.engine(b, testedPolicy), b.TempDir(), 0, 0))
	rows, err := at.open(b).Newest(b.Context(), store.Filter{}, 1)
	check(b, err)
	// The connections and their durability are the store's.
	db, connections := at.database(b), 16
	if at.url == "" {
		connections = 1
		_, err = db.Exec(`PRAGMA synchronous = NORMAL`)
		check(b, err)
	}
	db.SetMaxOpenConns(connections)
	db.SetMaxIdleConns(connections)
	_, err = db.Exec(`CREATE TABLE plain (id TEXT, body TEXT)`)
	check(b, err)
	insert, err := db.Prepare(`INSERT INTO plain VALUES ($1, $2)`)
	check(b, err)
	defer insert.Close()
	measure(b, "inserts/s", sessions, func(int, int) error {
		_, err := insert.Exec(rand.Text(), string(rows[0].Body))
		return err
	}, func() {})
}

// measure shares b.N steps among the sessions, after a first few of each that are not timed.
func measure(b *testing.B, unit string, sessions int, do func(session, step int) error, warmed func()) {
	steps := make([]int, sessions)
	run := func(more func(session int) bool) {
		var group errgroup.Group
		for session := range sessions {
			group.Go(func() (err error) {
				for ; err == nil && more(session); steps[session]++ {
					err = do(session, steps[session])
				}
				return err
			})
		}
		check(b, group.Wait())
	}
	run(func(session int) bool { return steps[session] < 2 })
	warmed()
	var taken atomic.Int64
	b.ResetTimer()
	run(func(int) bool { return taken.Add(1) <= int64(b.N) })
	b.StopTimer()
	b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), unit)
	b.ReportMetric(0, "ns/op")
}

// bytes is the size of the store's tables and indexes, without its write-ahead log.
func (s site) bytes(b *testing.B) (size int64) {
	query := `SELECT page_count * page_size FROM pragma_page_count, pragma_page_size`
	if s.url != "" {
		query = `SELECT CAST(sum(pg_total_relation_size(oid)) AS BIGINT) FROM pg_class WHERE relkind = 'r' AND relnamespace = CAST(current_schema AS regnamespace)`
	}
	check(b, s.database(b).QueryRow(query).Scan(&size))
	return size
}
