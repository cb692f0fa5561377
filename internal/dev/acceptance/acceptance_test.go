package acceptance_test

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/skillgate-dev/skillgate/internal/core"
	"github.com/skillgate-dev/skillgate/internal/dev/acceptance"
	"github.com/skillgate-dev/skillgate/internal/hosts/pluginlog"
	"github.com/skillgate-dev/skillgate/internal/model/event"
	"github.com/skillgate-dev/skillgate/internal/store"
	"github.com/skillgate-dev/skillgate/schema"
)

func forEachCheck(t *testing.T, load func(string) ([]acceptance.Check, error), play func(*testing.T, *acceptance.World)) {
	checks, err := load("../../../testdata/acceptance")
	if err != nil || len(checks) == 0 {
		t.Fatalf("%d checks: %v", len(checks), err)
	}
	for _, check := range checks {
		t.Run(check.Name, func(t *testing.T) {
			t.Parallel()
			play(t, acceptance.NewWorld(t, check))
		})
	}
}

func newEngine(t *testing.T, s *store.Store, err error) *core.Engine {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
	engine, err := core.New(s, time.Now, pluginlog.Claims)
	if err != nil {
		t.Fatal(err)
	}
	return engine
}

// TestWarm also holds every event, input and decision to its published schema.
func TestWarm(t *testing.T) {
	forEachCheck(t, acceptance.Load, func(t *testing.T, w *acceptance.World) {
		s, err := store.OpenMemory(t.Context())
		engine := newEngine(t, s, err)
		defer s.Close()
		w.Play(func(e event.Event) event.Decision {
			outcome := engine.Decide(t.Context(), core.Request{Event: e, Environment: core.Environment{Variables: w.Variables}})
			for name, value := range map[schema.Name]any{schema.Event: e, schema.Input: outcome.Input, schema.Decision: outcome.Decision} {
				encoded, _ := json.Marshal(value)
				if err := schema.Validate(name, encoded); err != nil {
					t.Errorf("%s: %v", name, err)
				}
			}
			return outcome.Decision
		})
	})
}

// TestCold opens a new engine for each event, so that only the store on disk carries state.
func TestCold(t *testing.T) {
	forEachCheck(t, acceptance.LoadAgain, func(t *testing.T, w *acceptance.World) {
		w.Play(func(e event.Event) event.Decision {
			s, err := store.OpenSQLite(t.Context(), w.Variables.StateDir())
			engine := newEngine(t, s, err)
			defer s.Close()
			return engine.Decide(t.Context(), core.Request{Event: e, Environment: core.Environment{Variables: w.Variables}}).Decision
		})
	})
}
