package evaluator_test

import (
	"reflect"
	"testing"
	"time"

	"github.com/skillgate-dev/skillgate/internal/core"
	"github.com/skillgate-dev/skillgate/internal/core/evaluator"
	"github.com/skillgate-dev/skillgate/internal/dev/acceptance"
	"github.com/skillgate-dev/skillgate/internal/model/event"
	"github.com/skillgate-dev/skillgate/internal/store"
)

// A gate that gains a rule must gain the route feature that leads to it. This test then fails on the rule's own cases.
func TestRoutesSkipOnlyIdleGates(t *testing.T) {
	routed, err := evaluator.BuiltIn()
	if err != nil {
		t.Fatal(err)
	}
	plain, unknown, err := routed.Unrouted()
	if err != nil || unknown != nil {
		t.Fatalf("unknown features %q: %v", unknown, err)
	}
	checks, err := acceptance.Load("../../../testdata/acceptance")
	if err != nil {
		t.Fatal(err)
	}
	for _, check := range checks {
		t.Run(check.Name, func(t *testing.T) {
			t.Parallel()
			s, err := store.OpenMemory(t.Context())
			if err != nil {
				t.Fatal(err)
			}
			defer s.Close()
			engine, _ := core.New(s, time.Now)
			w := acceptance.NewWorld(t, check)
			w.Play(func(e event.Event) event.Decision {
				outcome := engine.Decide(t.Context(), core.Request{Event: e, Environment: core.Environment{Variables: w.Variables}})
				got, gotErr := routed.Evaluate(t.Context(), outcome.Input, outcome.Layers)
				want, wantErr := plain.Evaluate(t.Context(), outcome.Input, outcome.Layers)
				if outcome.Failure == nil && (gotErr != nil || wantErr != nil || !reflect.DeepEqual(got, want)) {
					t.Errorf("%s: with routes %+v (%v), without %+v (%v)", e.Event, got, gotErr, want, wantErr)
				}
				return outcome.Decision
			})
		})
	}
}
