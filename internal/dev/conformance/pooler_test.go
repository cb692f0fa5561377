package conformance

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/skillgate-dev/skillgate/internal/dev/pgtest"
)

func TestEnginesShareAPoolerInTransactionMode(t *testing.T) {
	const engines, calls = 4, 10
	server, dir := pgtest.Shared(t), t.TempDir()
	at := site{server.Pooled(t, server.NewDatabase(t), 2), t.TempDir()}
	var group sync.WaitGroup
	for i := range engines {
		e := at.neighbour(t).engine(t, atMost(1000))
		group.Go(func() {
			for range calls {
				if decision := e.Decide(t.Context(), shellCall(fmt.Sprint("s", i%2), dir, "git push")); summary(decision) != "allow" {
					t.Error(encode(decision))
				}
			}
		})
	}
	group.Wait()
	if rows := intactRows(t, at.open(t)); rows != engines*calls {
		t.Errorf("%d rows", rows)
	}
	at.url += "&search_path=other"
	if _, err := at.tryOpen(t.Context()); err == nil || !strings.Contains(err.Error(), "ALTER ROLE") {
		t.Errorf("a setting that the pooler refuses gave %v", err)
	}
}

func TestAStoreLeavesNothingOnAPoolersConnection(t *testing.T) {
	server := pgtest.Shared(t)
	direct := server.NewDatabase(t)
	check(t, pgtest.Exec(direct, `DO $$ BEGIN EXECUTE format('ALTER DATABASE %I SET synchronous_commit = off', current_database()); END $$`))
	at := site{server.Pooled(t, direct, 1), t.TempDir()}
	wantDecision(t, at.engine(t, "").Decide(t.Context(), shellCall("s", t.TempDir(), "ls")), "allow")
	at.url += "&default_query_exec_mode=simple_protocol"
	var left string
	check(t, at.database(t).QueryRow(`SELECT concat_ws(' ', current_setting('synchronous_commit'),
		current_setting('idle_in_transaction_session_timeout'), (SELECT count(*) FROM pg_prepared_statements))`).Scan(&left))
	if left != "off 0 0" {
		t.Errorf("the next client finds the settings and the count of prepared statements %q", left)
	}
}
