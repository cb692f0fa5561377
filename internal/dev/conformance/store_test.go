package conformance

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/skillgate-dev/skillgate/internal/store"
	"github.com/skillgate-dev/skillgate/internal/store/ledger"
)

func TestRowsComeBackAsWrittenAndChained(t *testing.T) {
	onEachBackend(t, func(t *testing.T, at site) {
		s := at.open(t)
		const session = `会话'"; --%_\`
		first, second := newRow(session), newRow(session)
		second.Body = []byte(`{"z": 1.0,  "a": "\u0000 😀 ` + strings.Repeat("x", 3<<20) + `"}`)
		for _, row := range []*store.Row{first, second} {
			check(t, s.Commit(t.Context(), store.Commit{Row: row, Durable: true}))
		}
		check(t, s.Close())
		rows, err := at.open(t).Oldest(t.Context(), store.Filter{Session: session}, 10)
		check(t, err)
		if len(rows) != 2 || rows[0].Position >= rows[1].Position {
			t.Fatalf("got %d rows, or got them out of order", len(rows))
		}
		first.Position, second.Position = rows[0].Position, rows[1].Position
		if !reflect.DeepEqual(rows, []store.Row{*first, *second}) {
			t.Error("the rows changed in the store")
		}
		if first.Seq != 1 || first.Previous != "" || second.Seq != 2 || second.Previous != first.Hash || second.Hash != rows[1].ComputeHash() {
			t.Error("the rows are not a chain")
		}
	})
}

func TestDocuments(t *testing.T) {
	onEachBackend(t, func(t *testing.T, at site) {
		s := at.open(t)
		commit(t, s, "s", set("s", "é_/a", "1"), set("s", "é_/b", "2"), set("s", "éx/a", "3"), set("s", "É_/a", "4"), set("s", "gone", "5"), set("", "é_/a", "6"))
		commit(t, s, "other", set("other", "é_/a", "7"))
		commit(t, s, "s", store.Change{Address: store.Address{Session: "s", Name: "é_/"}, Prefix: true},
			store.Change{Address: store.Address{Session: "s", Name: "gone"}}, set("s", "éx/a", "8"))
		snapshot, err := s.Load(t.Context(), "s", "é_/a", "é_/b", "éx/a", "É_/a", "gone")
		check(t, err)
		want := store.Snapshot{Version: 2, Head: store.Head{Seq: 2, Hash: snapshot.Head.Hash}, Documents: map[string][]byte{"éx/a": []byte("8"), "É_/a": []byte("4")}}
		if !reflect.DeepEqual(snapshot, want) {
			t.Errorf("got %q, want %q", snapshot.Documents, want.Documents)
		}
		wantDocument(t, s, "", "é_/a", "6")
		wantDocument(t, s, "other", "é_/a", "7")
	})
}

func TestBlobsKeepEveryByte(t *testing.T) {
	onEachBackend(t, func(t *testing.T, at site) {
		s, content := at.open(t), []byte("\x00\xff\\x00'")
		for _, session := range []string{"a", "b"} {
			check(t, s.Commit(t.Context(), store.Commit{Row: newRow(session), Blobs: []store.Blob{{Kind: "tree", Content: content}}}))
		}
		for digest, want := range map[string][]byte{store.Digest(content): content, store.Digest(nil): nil} {
			got, err := s.Blob(t.Context(), digest)
			if err != nil || !bytes.Equal(got, want) {
				t.Errorf("got %q, %v; want %q", got, err, want)
			}
		}
	})
}

func TestACommitThatFailsStoresNothing(t *testing.T) {
	onEachBackend(t, func(t *testing.T, at site) {
		s, taken := at.open(t), newRow("s")
		check(t, s.Commit(t.Context(), store.Commit{Row: taken, Changes: []store.Change{set("s", "doc", "old")}}))
		repeated := newRow("s")
		repeated.ID = taken.ID
		cancelled, cancel := context.WithCancel(t.Context())
		cancel()
		blob := store.Blob{Kind: "tree", Content: []byte("new")}
		try := func(ctx context.Context, row *store.Row, version int64) error {
			return s.Commit(ctx, store.Commit{Row: row, Version: version, Changes: []store.Change{set("s", "doc", "new"), set("", "doc", "new")}, Blobs: []store.Blob{blob}})
		}
		if err := try(t.Context(), newRow("s"), 0); !errors.Is(err, store.ErrConflict) || s.Failures() != 0 {
			t.Errorf("a stale version gave %v and %d failures", err, s.Failures())
		}
		if err := try(t.Context(), repeated, 1); err == nil || !strings.Contains(err.Error(), s.Location()) || s.Failures() != 1 {
			t.Errorf("a repeated id gave %v and %d failures", err, s.Failures())
		}
		if err := try(cancelled, newRow("s"), 1); !errors.Is(err, context.Canceled) {
			t.Errorf("a cancelled commit gave %v", err)
		}
		wantDocument(t, s, "s", "doc", "old")
		wantDocument(t, s, "", "doc", "")
		if content, _ := s.Blob(t.Context(), store.Digest(blob.Content)); content != nil || intactRows(t, s) != 1 {
			t.Error("a blob or a row was left behind")
		}
		check(t, try(t.Context(), newRow("s"), 1))
	})
}

func TestACommitFollowsAHeadThatHasMoved(t *testing.T) {
	onEachBackend(t, func(t *testing.T, at site) {
		s := at.open(t)
		commit(t, s, "s", set("s", "doc", "old"))
		loaded, err := s.Load(t.Context(), "s", "doc")
		check(t, err)
		try := func(changes ...store.Change) error {
			return s.Commit(t.Context(), store.Commit{Row: newRow("s"), Version: loaded.Version, Head: loaded.Head, Changes: changes})
		}
		check(t, try())
		check(t, try(set("s", "doc", "new")))
		if err := try(set("s", "doc", "lost")); !errors.Is(err, store.ErrConflict) || s.Failures() != 0 || intactRows(t, s) != 3 {
			t.Errorf("a stale version gave %v and %d failures", err, s.Failures())
		}
		wantDocument(t, s, "s", "doc", "new")
	})
}

func TestConcurrentWritersLoseNoUpdate(t *testing.T) {
	onEachBackend(t, func(t *testing.T, at site) {
		const writers, each = 6, 10
		stores := []*store.Store{at.open(t), at.neighbour(t).open(t)}
		var group errgroup.Group
		for i := range writers {
			group.Go(func() error {
				for done, s := 0, stores[i%2]; done < each; {
					snapshot, err := s.Load(t.Context(), "s", "tally")
					if err == nil {
						changes := []store.Change{set("s", "tally", string(snapshot.Documents["tally"])+"|")}
						err = s.Commit(t.Context(), store.Commit{Row: newRow("s"), Version: snapshot.Version, Changes: changes})
					}
					if err == nil {
						done++
					} else if !errors.Is(err, store.ErrConflict) {
						return err
					}
				}
				return nil
			})
		}
		check(t, group.Wait())
		wantDocument(t, stores[0], "s", "tally", strings.Repeat("|", writers*each))
		if rows := intactRows(t, stores[0]); rows != writers*each {
			t.Errorf("%d rows", rows)
		}
	})
}

func TestManyOpenANewStoreAtOnce(t *testing.T) {
	onEachBackend(t, func(t *testing.T, at site) {
		const openers = 12
		var group errgroup.Group
		for range openers {
			group.Go(func() error {
				s, err := at.tryOpen(t.Context())
				if err != nil {
					return err
				}
				return errors.Join(s.Commit(t.Context(), store.Commit{Row: newRow("s")}), s.Close())
			})
		}
		check(t, group.Wait())
		if rows := intactRows(t, at.open(t)); rows != openers {
			t.Errorf("%d rows", rows)
		}
	})
}

func TestANewerFormatIsRefusedAndLeftAlone(t *testing.T) {
	if len(store.Formats()) != store.FormatVersion {
		t.Fatal("FormatVersion is not the number of migrations")
	}
	onEachBackend(t, func(t *testing.T, at site) {
		setVersion := func(ahead int) {
			at.exec(t, fmt.Sprint("PRAGMA user_version = ", store.FormatVersion+ahead),
				fmt.Sprint("UPDATE skillgate_format SET version = ", len(store.SharedFormats())+ahead))
		}
		commit(t, at.open(t), "s")
		setVersion(1)
		if _, err := at.tryOpen(t.Context()); err == nil || !strings.Contains(err.Error(), "upgrade skillgate") {
			t.Fatalf("got %v", err)
		}
		if setVersion(0); intactRows(t, at.open(t)) != 1 {
			t.Error("the row is gone")
		}
	})
}

func TestAClosedStoreFails(t *testing.T) {
	onEachBackend(t, func(t *testing.T, at site) {
		s := at.open(t)
		check(t, errors.Join(s.Ping(t.Context()), s.Close()))
		if s.Ping(t.Context()) == nil || s.Commit(t.Context(), store.Commit{Row: newRow("s")}) == nil {
			t.Error("it still works")
		}
	})
}

func TestLedgerQueries(t *testing.T) {
	onEachBackend(t, func(t *testing.T, at site) {
		s := at.open(t)
		for i, row := range []store.Row{
			{ID: "a", Session: "B", Project: "/p", Effect: "allow", Event: "prompt"},
			{ID: "b", Session: "a", Project: "/p", Effect: "deny", Rules: " rule.a_b ", Body: []byte(`"100%"`)},
			{ID: "c", Session: "a", Project: "/p", Effect: "deny", Rules: " rule.axb  help.first ", Body: []byte(`"1000"`)},
			{ID: "d", Session: "long-name", Project: "/q", Effect: "allow", Event: "tool.after", Body: []byte(`{"stage":"compliance-result"}`)},
		} {
			row.Time = 1<<40 + int64(i)
			check(t, s.Commit(t.Context(), store.Commit{Row: &row}))
		}
		for filter, want := range map[store.Filter]string{
			{}: "dcba", {Session: "a", After: 1}: "c", {Project: "/q"}: "d", {Event: "prompt"}: "a", {Effect: "deny"}: "cb", {Rule: "rule.a_b"}: "b",
			{Rule: "axb"}: "c", {Rule: "first"}: "",
			{Rule: "rule.*"}: "cb", {Since: 1<<40 + 1, Until: 1<<40 + 3}: "cb", {Mentions: "0%"}: "b", {Receipts: true}: "d", {Findings: true}: "cb",
		} {
			rows, err := s.Newest(t.Context(), filter, 10)
			got := ""
			for _, row := range rows {
				got += row.ID
			}
			if got != want || err != nil {
				t.Errorf("%+v gave %q, %v; want %q", filter, got, err, want)
			}
		}
		var sessions []string
		check(t, s.WalkSessions(t.Context(), func(head store.Session) error { sessions = append(sessions, head.ID); return nil }))
		newest, newestErr := s.NewestSessions(t.Context(), "", nil, 1)
		completed, completeErr := s.CompleteSession(t.Context(), "ng-n")
		latest, latestErr := s.LatestSession(t.Context(), "/p")
		counts, countErr := s.FindingsByEffect(t.Context(), "a")
		check(t, errors.Join(newestErr, completeErr, latestErr, countErr))
		if !slices.Equal(sessions, []string{"B", "a", "long-name"}) || newest[0].ID != "long-name" || completed != "long-name" || latest != "a" || counts["deny"] != 2 {
			t.Errorf("got %v, %v, %q, %q, %v", sessions, newest, completed, latest, counts)
		}
		projects, projectsErr := s.RecentProjects(t.Context())
		rules, rulesErr := s.RecentRules(t.Context())
		pulse, pulseErr := s.Pulse(t.Context())
		inProject, inProjectErr := s.NewestSessions(t.Context(), "/p", &newest[0], 9)
		check(t, errors.Join(projectsErr, rulesErr, pulseErr, inProjectErr))
		if !slices.Contains(projects, "/p") || len(rules) == 0 || pulse == "0" || len(inProject) == 0 || inProject[0].ID != "a" {
			t.Errorf("got %v, %v, %q, %v", projects, rules, pulse, inProject)
		}
	})
}

func TestPruningLeavesAnIntactLedger(t *testing.T) {
	onEachBackend(t, func(t *testing.T, at site) {
		s := at.open(t)
		const cutoff = 1 << 40
		for i, session := range []string{"old", "going", "going", "going"} {
			row := newRow(session)
			row.Time = cutoff - 3 + int64(i)
			check(t, s.Commit(t.Context(), store.Commit{
				Row: row, Version: store.AnyVersion, Changes: []store.Change{set(session, "doc", "kept")}, Blobs: []store.Blob{{Kind: "layer", Content: []byte(session)}},
			}))
		}
		done, err := ledger.Prune(t.Context(), s, cutoff, time.UnixMilli(cutoff+1), nil)
		if want := (ledger.Pruned{Before: cutoff, Rows: 2, Sessions: 1, Blobs: 1}); done != want || err != nil {
			t.Errorf("got %+v, %v; want %+v", done, err, want)
		}
		wantDocument(t, s, "old", "doc", "")
		wantDocument(t, s, "going", "doc", "kept")
		intactRows(t, s)
	})
}
