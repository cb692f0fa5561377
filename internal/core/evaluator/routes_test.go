package evaluator_test

import (
	"encoding/json"
	"reflect"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/skillgate-dev/skillgate/internal/core"
	"github.com/skillgate-dev/skillgate/internal/core/evaluator"
	"github.com/skillgate-dev/skillgate/internal/dev/acceptance"
	"github.com/skillgate-dev/skillgate/internal/model/event"
	"github.com/skillgate-dev/skillgate/internal/store"
)

var unrouted = sync.OnceValues(func() (*evaluator.Bundle, error) {
	routed, err := evaluator.BuiltIn()
	if err != nil {
		return nil, err
	}
	return routed.Unrouted()
})

// comparing gives a function that decides on events, and fails the test where the gates without their probes and memos give anything else.
func comparing(t *testing.T, w *acceptance.World) func(event.Event) event.Decision {
	plain, err := unrouted()
	if err != nil {
		t.Fatal(err)
	}
	routed, _ := evaluator.BuiltIn()
	s, err := store.OpenMemory(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = s.Close() })
	engine, _ := core.New(s, time.Now)
	return func(e event.Event) event.Decision {
		outcome := engine.Decide(t.Context(), core.Request{Event: e, Environment: core.Environment{Variables: w.Variables}})
		got, gotErr := routed.Evaluate(t.Context(), outcome.Input, outcome.Layers)
		want, wantErr := plain.Evaluate(t.Context(), outcome.Input, outcome.Layers)
		if outcome.Failure == nil && (gotErr != nil || wantErr != nil || !reflect.DeepEqual(got, want)) {
			t.Errorf("%s %+v: with routes %s (%v), without %s (%v)", e.Event, e.Tool, encoded(got), gotErr, encoded(want), wantErr)
		}
		// The engine came to its decision in quick rounds, each with the memo of the one before.
		if wantErr == nil && outcome.Failure == nil && !slices.Equal(effects(outcome.Decision.Findings), effects(want.Findings)) {
			t.Errorf("%s %+v: in rounds %s, at once %s", e.Event, e.Tool, encoded(outcome.Decision), encoded(want))
		}
		return outcome.Decision
	}
}

func effects(findings []event.Finding) (all []string) {
	for _, finding := range findings {
		all = append(all, finding.Rule+" "+string(finding.Effect))
	}
	return all
}

func encoded(value any) []byte {
	text, _ := json.Marshal(value)
	return text
}

// A gate that gains a rule must gain the probe that leads to it. This test then fails on the rule's own cases.
func TestRoutesSkipOnlyIdleGates(t *testing.T) {
	checks, err := acceptance.LoadAgain("../../../testdata/acceptance")
	if err != nil {
		t.Fatal(err)
	}
	for _, check := range checks {
		t.Run(check.Name, func(t *testing.T) {
			t.Parallel()
			w := acceptance.NewWorld(t, check)
			w.Play(comparing(t, w))
		})
	}
}

func TestAPlainCallReachesNoGate(t *testing.T) {
	w := acceptance.NewWorld(t, acceptance.Check{Case: acceptance.Case{Policy: new(`{"version": 1, "rules": [{"id": "tested",
		"when": {"command": ["git push"], "finish": ["**"]}, "require": [{"passed": "make check", "unchanged": ["**"]}]}]}`)}})
	s, err := store.OpenMemory(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	engine, _ := core.New(s, time.Now)
	bundle, _ := evaluator.BuiltIn()
	engine.Decide(t.Context(), core.Request{Event: event.Event{Event: event.Prompt, Session: "s", Cwd: w.Project}})
	for command, want := range map[string][]string{"git status": nil, "ls -la | sort": nil, "git push": {"rules"}, "make check": {"rules"}} {
		e := event.Event{Event: event.ToolBefore, Session: "s", Cwd: w.Project, Tool: &event.Tool{Kind: event.KindShell, Command: command}}
		outcome := engine.Decide(t.Context(), core.Request{Event: e, DryRun: true})
		if got := bundle.Start(outcome.Input, outcome.Layers).Gates(); !slices.Equal(got, want) {
			t.Errorf("%s reaches %v, want %v", command, got, want)
		}
	}
}
