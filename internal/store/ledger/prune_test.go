package ledger_test

import (
	"testing"
	"time"

	"github.com/skillgate-dev/skillgate/internal/base/settings"
	"github.com/skillgate-dev/skillgate/internal/core"
	"github.com/skillgate-dev/skillgate/internal/model/event"
	"github.com/skillgate-dev/skillgate/internal/store"
	"github.com/skillgate-dev/skillgate/internal/store/ledger"
)

func TestPruneKeepsTheChainsAndAnOlderCheckpointSound(t *testing.T) {
	b := newBook(t)
	b.add("dead", 200*day, 1100)
	b.add("long", 200*day, 600)
	b.add("long", day, 3)
	b.add("new", day, 2)
	checkpoint := b.checkpoint()
	cutoff := ledger.RetentionCutoff(nil, now)
	rounds := 0
	for ; b.count("ledger") > 7 && rounds < 20; rounds++ {
		_, err := ledger.Prune(t.Context(), b.Store, cutoff, now, func() bool { return false })
		must(t, err)
		if got := first(b.compare(checkpoint)); got != "intact" {
			t.Fatalf("after %d rounds: %s", rounds+1, got)
		}
	}
	// The last old row of "long", five new ones, and the record of the prune.
	if v := b.compare(checkpoint); rounds < 4 || v.Rows != 7 || v.Sessions != 3 || v.Expired != 1 || v.PrunedBefore != cutoff {
		t.Errorf("%d rounds: %+v", rounds, v)
	}
	b.edit(`DELETE FROM ledger WHERE session = 'long' AND seq = 600`)
	if got := first(b.verify()); got != "removed long:1" {
		t.Errorf("without the last old row: %s", got)
	}
}

func TestPruneKeepsWhatLiveEvidenceNames(t *testing.T) {
	b := newBook(t)
	blob := func(kind, text string) store.Blob { return store.Blob{Kind: kind, Content: []byte(text)} }
	naming := func(session, text string) store.Change {
		return store.Change{Address: store.Address{Session: session, Name: text}, Body: []byte(`{"s":{"k":"` + store.Digest([]byte(text)) + `"}}`)}
	}
	b.commit("dead", 200*day, store.Commit{
		Blobs:   []store.Blob{blob("layer", "last good"), blob("layer", "replaced"), blob("layer", "shared"), blob("tree", "proved"), blob("tree", "baseline")},
		Changes: []store.Change{naming("", "last good"), naming("", "proved"), naming("dead", "baseline")},
	})
	b.commit("long", 200*day, store.Commit{Blobs: []store.Blob{blob("layer", "still named by rows"), blob("tree", "old tree")}})
	b.add("long", 199*day, 1)
	b.commit("long", day, store.Commit{Blobs: []store.Blob{blob("layer", "shared")}})
	if done := b.prune(90 * day); done.Rows != 2 || done.Sessions != 1 || done.Blobs != 3 || b.count("evidence") != 2 {
		t.Errorf("%+v, and %d documents", done, b.count("evidence"))
	}
	for text, want := range map[string]bool{
		"last good": true, "proved": true, "shared": true, "still named by rows": true, "replaced": false, "baseline": false, "old tree": false,
	} {
		if kept, err := b.HasBlob(t.Context(), store.Digest([]byte(text))); kept != want || err != nil {
			t.Errorf("%s: kept is %v (%v)", text, kept, err)
		}
	}
	b.edit(`DELETE FROM evidence WHERE name = 'proved'`)
	if done := b.prune(90 * day); done.Blobs != 1 {
		t.Errorf("once the proof has gone: %+v", done)
	}
	if _, err := ledger.Prune(t.Context(), b.Store, now.UnixMilli()+1, now, nil); err == nil {
		t.Error("a cutoff in the future was taken")
	}
}

func TestRetentionRunsWhenASessionStarts(t *testing.T) {
	for days, wantLeft := range map[string]int{"": 1, "7": 0, "365": 2, "0": 2, "a month": 2, "1e300": 2} {
		b := newBook(t)
		b.add("old", 100*day, 1)
		b.add("old but less", 10*day, 1)
		engine, err := core.New(b.Store, func() time.Time { return now })
		must(t, err)
		engine.Decide(t.Context(), core.Request{
			Event:       event.Event{Event: event.SessionStart, Session: "new", Cwd: t.TempDir()},
			Environment: core.Environment{Variables: settings.Variables{"SKILLGATE_RETENTION_DAYS": days}},
		})
		if left := b.count(`ledger WHERE session LIKE 'old%'`); left != wantLeft || !b.verify().Intact {
			t.Errorf("%q days left %d old rows, want %d: %s", days, left, wantLeft, first(b.verify()))
		}
	}
}
