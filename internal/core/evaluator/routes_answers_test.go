package evaluator_test

import (
	"slices"
	"testing"
	"time"

	"github.com/skillgate-dev/skillgate/internal/core"
	"github.com/skillgate-dev/skillgate/internal/core/evaluator"
	"github.com/skillgate-dev/skillgate/internal/dev/acceptance"
	"github.com/skillgate-dev/skillgate/internal/model/event"
	"github.com/skillgate-dev/skillgate/internal/store"
)

func TestTheClaimCheckAloneSeesOnlyWritesAndRuns(t *testing.T) {
	policy := `{"version": 2, "answers": {"mode": "warn", "checks": ["claim"]}}`
	w := acceptance.NewWorld(t, acceptance.Check{Case: acceptance.Case{Policy: &policy}})
	s, err := store.OpenMemory(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	engine, _ := core.New(s, time.Now)
	bundle, _ := evaluator.BuiltIn()
	// Whether the call, and its result, reach the gate.
	for command, want := range map[string][2]bool{
		"git status": {}, "cat a_test.go 2>/dev/null | sort": {}, "python a.py > /tmp/a.log": {},
		"echo 1 > a.go": {true, false}, "go test ./... | tail": {true, true},
	} {
		for i, name := range []event.Name{event.ToolBefore, event.ToolAfter} {
			e := event.Event{Event: name, Session: "s", Cwd: w.Project, Tool: &event.Tool{Kind: event.KindShell, Command: command}}
			outcome := engine.Decide(t.Context(), core.Request{Event: e})
			gates := bundle.Start(outcome.Input, outcome.Layers).Gates()
			if slices.Contains(gates, "answers") != want[i] {
				t.Errorf("%s of %s reaches %v", name, command, gates)
			}
		}
	}
}
