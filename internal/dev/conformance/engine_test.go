package conformance

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"strings"
	"sync"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/skillgate-dev/skillgate/engine"
)

func wantTally(t *testing.T, decisions []engine.Decision, want map[string]int) {
	t.Helper()
	tally := map[string]int{}
	for _, decision := range decisions {
		tally[summary(decision)]++
	}
	if !maps.Equal(tally, want) {
		t.Errorf("got %v, want %v", tally, want)
	}
}

func TestTwoEnginesOnOneSessionKeepItsLimitAndChain(t *testing.T) {
	onEachBackend(t, func(t *testing.T, at site) {
		const limit, calls = 7, 32
		engines, dir := []*engine.Engine{at.engine(t, atMost(limit)), at.neighbour(t).engine(t, atMost(limit))}, t.TempDir()
		decisions := make([]engine.Decision, calls)
		var group sync.WaitGroup
		for i := range calls {
			group.Go(func() { decisions[i] = engines[i%2].Decide(t.Context(), shellCall("s", dir, "git push")) })
		}
		group.Wait()
		wantTally(t, decisions, map[string]int{"allow": limit, "deny rule.few": calls - limit})
		if rows := intactRows(t, at.open(t)); rows != calls {
			t.Errorf("%d rows", rows)
		}
	})
}

func TestManyProcessesOnOneSessionOfANewStore(t *testing.T) {
	onEachBackend(t, func(t *testing.T, at site) {
		const limit, processes, each = 25, 6, 10
		project, outputs := newProject(t, atMost(limit)), make([]bytes.Buffer, processes)
		var group errgroup.Group
		for i := range processes {
			events := ""
			for range each - 1 {
				events += encode(shellCall("s", project, "git push"))
			}
			command := at.neighbour(t).command(t, project, "decide")
			command.Stdin, command.Stdout = strings.NewReader(events+encode(shellCall("s", project, "ls"))), &outputs[i]
			group.Go(command.Run)
		}
		if err := group.Wait(); err != nil {
			t.Fatal(err, outputs[0].String())
		}
		var decisions []engine.Decision
		for _, output := range outputs {
			for line := range bytes.Lines(output.Bytes()) {
				decisions = append(decisions, engine.Decision{})
				check(t, json.Unmarshal(line, &decisions[len(decisions)-1]))
			}
		}
		wantTally(t, decisions, map[string]int{"allow": limit + processes, "deny rule.few": processes*(each-1) - limit})
		if rows := intactRows(t, at.open(t)); rows != processes*each {
			t.Errorf("%d rows", rows)
		}
	})
}

func TestAResultWhoseRowIsNotWrittenGainsNoEvidence(t *testing.T) {
	onEachBackend(t, func(t *testing.T, at site) {
		e, dir := at.engine(t, `{"version": 1, "rules": [{"id": "tested", "when": {"command": ["git push"]}, "require": [{"passed": "make test"}]}]}`), t.TempDir()
		runCheck := func() engine.Decision {
			call := shellCall("s", dir, "make test")
			wantDecision(t, e.Decide(t.Context(), call), "allow")
			call.Event, call.Result = "tool.after", &engine.Result{OK: new(true)}
			return e.Decide(t.Context(), call)
		}
		at.exec(t, `CREATE TRIGGER broken BEFORE INSERT ON ledger WHEN new.event = 'tool.after' BEGIN SELECT RAISE(ABORT, 'broken'); END`,
			`ALTER TABLE ledger ADD CONSTRAINT broken CHECK (event <> 'tool.after')`)
		wantDecision(t, runCheck(), "warn engine.error")
		at.exec(t, `DROP TRIGGER broken`, `ALTER TABLE ledger DROP CONSTRAINT broken`)
		wantDecision(t, e.Decide(t.Context(), shellCall("s", dir, "git push")), "deny rule.tested")
		wantDecision(t, runCheck(), "allow")
		wantDecision(t, e.Decide(t.Context(), shellCall("s", dir, "git push")), "allow")
		intactRows(t, at.open(t))
	})
}

func TestSessionsThatStartTogetherAllGetDecisions(t *testing.T) {
	onEachBackend(t, func(t *testing.T, at site) {
		const sessions = 40
		e, dir := at.engine(t, atMost(1)), t.TempDir()
		decisions := make([]engine.Decision, sessions)
		var group sync.WaitGroup
		for i := range sessions {
			group.Go(func() { decisions[i] = e.Decide(t.Context(), shellCall(fmt.Sprint("s", i), dir, "git push")) })
		}
		group.Wait()
		wantTally(t, decisions, map[string]int{"allow": sessions})
	})
}
