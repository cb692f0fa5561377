package conformance

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/skillgate-dev/skillgate/engine"
	"github.com/skillgate-dev/skillgate/internal/dev/pgtest"
)

func wantCause(t *testing.T, decision engine.Decision, cause string) {
	t.Helper()
	wantDecision(t, decision, "deny engine.error")
	if reason := decision.Findings[0].Reason; !strings.Contains(reason, cause) || !strings.Contains(reason, "store postgres://") || strings.Contains(reason, pgtest.Password) {
		t.Errorf("the reason is %q; want the store and %q, and no password", reason, cause)
	}
}

func TestACrashOfPostgresUnderLoadLosesNoAcknowledgedDecision(t *testing.T) {
	const sessions, crashes, between = 8, 2, 100
	at, dir, server := postgresSite(t), t.TempDir(), pgtest.Shared(t)
	// With this setting a commit would be acknowledged before it is written, unless the store overrides it.
	at.url += "&synchronous_commit=off"
	e := at.engine(t, atMost(1_000_000))
	var allowed atomic.Int64
	acknowledged := make([][]string, sessions)
	load, stop := context.WithTimeout(t.Context(), 5*time.Minute)
	var group sync.WaitGroup
	defer group.Wait()
	defer stop()
	for i := range sessions {
		group.Go(func() {
			for load.Err() == nil {
				switch decision := e.Decide(context.Background(), shellCall(fmt.Sprint("s", i), dir, "git push")); summary(decision) {
				case "allow":
					acknowledged[i] = append(acknowledged[i], decision.ID)
					allowed.Add(1)
				case "deny engine.error":
					time.Sleep(10 * time.Millisecond)
				default:
					t.Error(encode(decision))
				}
			}
		})
	}
	awaitProgress := func() {
		for goal := allowed.Load() + between; allowed.Load() < goal; time.Sleep(time.Millisecond) {
			check(t, load.Err())
		}
	}
	for range crashes {
		awaitProgress()
		check(t, server.Crash())
		during := e.Decide(t.Context(), shellCall("s0", dir, "git push"))
		check(t, server.Start())
		wantCause(t, during, "the database is away")
	}
	awaitProgress()
	stop()
	group.Wait()
	s := at.open(t)
	for _, ids := range acknowledged {
		for _, id := range ids {
			if row, err := s.Row(t.Context(), id); row == nil || row.Effect != "allow" {
				t.Fatalf("the acknowledged decision %s is lost (%v)", id, err)
			}
		}
	}
	t.Logf("%d acknowledged, %d rows", allowed.Load(), intactRows(t, s))
}

func TestTheFirstCallAfterARestartSucceeds(t *testing.T) {
	at, dir, server := postgresSite(t), t.TempDir(), pgtest.Shared(t)
	reader, writer := at.engine(t, ""), at.open(t)
	var group sync.WaitGroup
	for i := range 8 {
		group.Go(func() { reader.Decide(t.Context(), shellCall(fmt.Sprint("s", i), dir, "ls")) })
	}
	group.Wait()
	commit(t, writer, "w")
	check(t, server.Crash())
	check(t, server.Start())
	wantDecision(t, reader.Decide(t.Context(), shellCall("s0", dir, "ls")), "allow")
	commit(t, writer, "w")
}

func TestADatabaseThatDoesNotAnswerIsNamedAsTheCause(t *testing.T) {
	at, dir := postgresSite(t), t.TempDir()
	e := at.engine(t, "")
	wantDecision(t, e.Decide(t.Context(), shellCall("s", dir, "ls")), "allow")
	lock, err := at.database(t).Begin()
	check(t, err)
	_, err = lock.Exec(`LOCK TABLE sessions`)
	check(t, err)
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Second)
	defer cancel()
	during := e.Decide(ctx, shellCall("s", dir, "ls"))
	check(t, lock.Rollback())
	wantCause(t, during, "did not answer in time")
	wantDecision(t, e.Decide(t.Context(), shellCall("s", dir, "ls")), "allow")
}

func TestARestoredBackupGoesOnWhereItWas(t *testing.T) {
	at, dir := postgresSite(t), t.TempDir()
	wantDecision(t, at.engine(t, atMost(1)).Decide(t.Context(), shellCall("s", dir, "git push")), "allow")
	at.url = pgtest.Shared(t).Restored(t, at.url)
	wantDecision(t, at.engine(t, atMost(1)).Decide(t.Context(), shellCall("s", dir, "git push")), "deny rule.few")
	if rows := intactRows(t, at.open(t)); rows != 2 {
		t.Errorf("%d rows", rows)
	}
}
