package ledger_test

import (
	"flag"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"runtime"
	"runtime/metrics"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/skillgate-dev/skillgate/internal/core"
	"github.com/skillgate-dev/skillgate/internal/model/event"
	"github.com/skillgate-dev/skillgate/internal/serve/ui"
	"github.com/skillgate-dev/skillgate/internal/store"
	"github.com/skillgate-dev/skillgate/internal/store/ledger"
)

const (
	rowsPerSession = 40
	deniedEvery    = 10
	// rareProject has the first ten rows.
	rareProject = "/rare"
)

// bulkBook repeats the row of one real decision, in sessions of equal length, with true chains.
func bulkBook(b *testing.B, rows int) *book {
	sample := newBook(b)
	engine, err := core.New(sample.Store, time.Now)
	must(b, err)
	call := event.Event{Event: event.ToolBefore, Session: "s", Cwd: b.TempDir(), Tool: &event.Tool{Kind: event.KindShell, Name: "Bash", Command: "git status"}}
	row, err := sample.Row(b.Context(), engine.Decide(b.Context(), core.Request{Event: call}).Decision.ID)
	must(b, err)
	var stored []byte
	must(b, sample.db.QueryRow(`SELECT body FROM ledger`).Scan(&stored))

	book := newBook(b)
	book.db.SetMaxOpenConns(1)
	book.edit(`PRAGMA synchronous = OFF; PRAGMA cache_size = -200000`)
	insert, err := book.db.Prepare(`INSERT INTO ledger (id, session, seq, time, project, host, event, effect, rules, body, previous, hash) VALUES (?,?,?,?,?,?,?,?,?,?,?,?)`)
	must(b, err)
	defer insert.Close()
	usual := row.Project
	for session := range rows / rowsPerSession {
		if session%500 == 0 {
			book.edit(map[bool]string{true: `BEGIN`, false: `COMMIT; BEGIN`}[session == 0])
		}
		row.Session, row.Hash = fmt.Sprintf("%08x", uint32(session)*2654435761), ""
		for row.Seq = 1; row.Seq <= rowsPerSession; row.Seq++ {
			row.Time++
			row.Project = usual
			if session == 0 && row.Seq <= 10 {
				row.Project = rareProject
			}
			if row.ID, row.Previous, row.Effect, row.Rules = fmt.Sprint(row.Time), row.Hash, "allow", ""; row.Seq%deniedEvery == 0 {
				row.Effect, row.Rules = "deny", " rule.tested "
			}
			row.Hash = row.ComputeHash()
			_, err := insert.Exec(row.ID, row.Session, row.Seq, row.Time, row.Project, row.Host, row.Event, row.Effect, row.Rules, stored, row.Previous, row.Hash)
			must(b, err)
		}
		book.edit(`INSERT INTO sessions (session, project, host, version, seq, hash, first_time, last_time, machine) VALUES ($1, $2, '', 0, $3, $4, $5, $5, '')`,
			row.Session, row.Project, rowsPerSession, row.Hash, row.Time)
	}
	book.edit(`COMMIT; PRAGMA wal_checkpoint(TRUNCATE)`)
	must(b, book.db.Close())
	book.lastTime = row.Time
	return book
}

// peakHeap gives the most live heap, in MB, that any collection found during work.
func peakHeap(work func()) (peak float64) {
	runtime.GC()
	done := make(chan struct{})
	var sampler sync.WaitGroup
	sampler.Go(func() {
		for sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}; ; {
			metrics.Read(sample)
			peak = max(peak, float64(sample[0].Value.Uint64())/1e6)
			select {
			case <-done:
				return
			case <-time.After(time.Millisecond):
			}
		}
	})
	work()
	close(done)
	sampler.Wait()
	return peak
}

var largeRows = flag.Int("rows", 1_000_000, "the size of BenchmarkScale's large ledger")

// BenchmarkScale compares a large ledger with one of a thousand decisions. Run it with -benchtime 1x.
func BenchmarkScale(b *testing.B) {
	small, large := bulkBook(b, 1000), bulkBook(b, *largeRows)
	logPage := func(f store.Filter) func(*book) {
		return func(book *book) {
			must(b, ledger.Tail(b.Context(), book.Store, f, 50, false, func(row *store.Row) error { ledger.LineOf(row); return nil }))
		}
	}
	pageAPI := func(route, want string) func(*book) {
		return func(book *book) {
			response := httptest.NewRecorder()
			ui.Handler(book.Store, "t").ServeHTTP(response, httptest.NewRequest(http.MethodGet, "http://localhost/t/api/"+route, http.NoBody))
			if !strings.Contains(response.Body.String(), want) {
				b.Fatal(response.Body)
			}
		}
	}
	for name, firstPage := range map[string]func(*book){
		"log": logPage(store.Filter{}), "log-denied": logPage(store.Filter{Effect: "deny"}), "log-session": logPage(store.Filter{Session: "00000000"}),
		"log-since": func(book *book) { logPage(store.Filter{Since: book.lastTime - 9})(book) }, "log-project": logPage(store.Filter{Project: rareProject}),
		"ui": pageAPI("sessions", `"deny":4`), "ui-choices": pageAPI("choices", "rule.tested"), "ui-pulse": pageAPI("pulse", `"`),
		"ui-search": pageAPI("decisions?q=status", "git status"), "ui-search-miss": pageAPI("decisions?q=absent", `"lines":[]`),
		"ui-switches": pageAPI("decisions?effect=control", `"lines":[]`),
	} {
		b.Run(name, func(b *testing.B) {
			// Taking turns lets a busy machine slow both alike.
			const runs = 201
			var times [2][runs]float64
			for i := range runs {
				for size, book := range []*book{small, large} {
					start := time.Now()
					firstPage(book)
					times[size][i] = float64(time.Since(start).Microseconds())
				}
			}
			slices.Sort(times[0][:])
			slices.Sort(times[1][:])
			b.ReportMetric(times[0][runs/2], "µs-small")
			b.ReportMetric(times[1][runs/2], "µs-large")
			b.ReportMetric(times[1][runs/2]/times[0][runs/2], "ratio")
		})
	}
	for name, whole := range map[string]func(*book){
		"export": func(book *book) { must(b, ledger.Export(b.Context(), book.Store, store.Filter{}, io.Discard)) },
		"verify": func(book *book) {
			if verdict := book.verify(); !verdict.Intact {
				b.Fatal(verdict.First)
			}
		},
	} {
		b.Run(name, func(b *testing.B) {
			b.ReportMetric(peakHeap(func() { whole(small) }), "heap-MB-small")
			b.ReportMetric(peakHeap(func() { whole(large) }), "heap-MB-large")
		})
	}
}
