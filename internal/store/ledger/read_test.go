package ledger_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/skillgate-dev/skillgate/internal/store"
	"github.com/skillgate-dev/skillgate/internal/store/ledger"
)

func TestTailFilters(t *testing.T) {
	b := newBook(t)
	b.commit("a", 3*day, store.Commit{Row: &store.Row{Project: "/p", Effect: "deny", Rules: " rule.a_b  action.pin "}})
	b.commit("b", 2*day, store.Commit{Row: &store.Row{Project: "/q", Effect: "warn", Rules: " rule.aXb "}})
	b.commit("a", day, store.Commit{Row: &store.Row{Project: "/p", Effect: "allow"}})
	for want, filters := range map[string][]store.Filter{
		"id1 id2 id3": {{}},
		"id1 id3":     {{Session: "a"}, {Project: "/p"}},
		"id1 id2":     {{Rule: "rule.*"}, {Until: now.Add(-day).UnixMilli()}},
		"id1":         {{Rule: "rule.a_b"}, {Rule: "action.pin"}, {Effect: "deny", Session: "a"}},
		"id3":         {{Effect: "allow"}, {Since: now.Add(-day).UnixMilli()}},
		"":            {{Rule: "rule.a"}, {Rule: "%"}, {Session: "a' OR '1'='1"}},
	} {
		for _, f := range filters {
			var ids []string
			must(t, ledger.Tail(t.Context(), b.Store, f, 50, false, func(row *store.Row) error { ids = append(ids, row.ID); return nil }))
			if got := strings.Join(ids, " "); got != want {
				t.Errorf("%+v: got %q, want %q", f, got, want)
			}
		}
	}
}

func TestTailCountsAcrossPagesAndFollows(t *testing.T) {
	b := newBook(t)
	b.add("a", 0, 450)
	for count, wantFirst := range map[int]int64{1: 450, 200: 251, 401: 50, 1000: 1, 0: 1} {
		var seqs []int64
		ctx, stop := context.WithTimeout(t.Context(), time.Minute)
		follow := count == 401
		must(t, ledger.Tail(ctx, b.Store, store.Filter{Session: "a"}, count, follow, func(row *store.Row) error {
			// Each row that is followed brings on the next, so that they come in different polls.
			if seqs = append(seqs, row.Seq); follow && row.Seq == 453 {
				stop()
			} else if follow && row.Seq >= 450 {
				b.add("a", 0, 1)
			}
			return nil
		}))
		stop()
		last := int64(b.count("ledger"))
		if seqs[0] != wantFirst || int64(len(seqs)) != last-wantFirst+1 || !slices.IsSorted(seqs) {
			t.Errorf("the last %d: %d rows from %d, of %d", count, len(seqs), seqs[0], last)
		}
		b.edit(`DELETE FROM ledger WHERE seq > 450; UPDATE sessions SET seq = 450`)
	}
}

func TestAnExportedRowHashesAsItWasStored(t *testing.T) {
	b := twoSessions(t)
	var out bytes.Buffer
	must(t, ledger.Export(t.Context(), b.Store, store.Filter{}, &out))
	count := 0
	for line := range bytes.Lines(out.Bytes()) {
		var exported struct {
			store.Row
			Body json.RawMessage
		}
		must(t, json.Unmarshal(line, &exported))
		if count, exported.Row.Body = count+1, exported.Body; exported.ComputeHash() != exported.Hash {
			t.Errorf("%s", line)
		}
	}
	if count != 10 {
		t.Errorf("%d lines", count)
	}
}

// A clock that jumps leaves rows out of the order of their times.
func TestFiltersFindWhatAScanWould(t *testing.T) {
	b := newBook(t)
	random := rand.New(rand.NewPCG(1, 2))
	for i := range 500 {
		age := time.Duration(500-i) * time.Hour
		if i%40 == 0 {
			age = time.Duration(random.IntN(500)) * time.Hour
		}
		b.commit(fmt.Sprint("s", i/50), age, store.Commit{Row: &store.Row{Project: fmt.Sprint("/p", random.IntN(3)), Effect: "allow"}})
	}
	all, err := b.Oldest(t.Context(), store.Filter{}, 1000)
	must(t, err)
	someTime := func() int64 {
		return int64(random.IntN(2)) * now.Add(-time.Duration(random.IntN(600)-50)*time.Hour).UnixMilli()
	}
	for range 60 {
		f := store.Filter{Since: someTime(), Until: someTime(), Project: []string{"", "/p1"}[random.IntN(2)], Mentions: []string{"", "7}"}[random.IntN(2)]}
		var want, got []string
		for _, row := range all {
			isInTime := row.Time >= f.Since && (f.Until == 0 || row.Time < f.Until)
			if isInTime && strings.HasPrefix(row.Project, f.Project) && strings.Contains(string(row.Body), f.Mentions) {
				want = append(want, row.ID)
			}
		}
		count := []int{5, 300}[random.IntN(2)]
		must(t, ledger.Tail(t.Context(), b.Store, f, count, false, func(row *store.Row) error { got = append(got, row.ID); return nil }))
		if want = want[max(0, len(want)-count):]; !slices.Equal(got, want) {
			t.Errorf("the last %d of %+v: got %v, want %v", count, f, got, want)
		}
	}
}
