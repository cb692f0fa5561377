package replay

import (
	"fmt"
	"strconv"
	"testing"

	"github.com/skillgate-dev/skillgate/internal/model/event"
	"github.com/skillgate-dev/skillgate/internal/model/input"
)

func TestTheEarliestErrorIsReported(t *testing.T) {
	var batch []*moment
	for i := range 100 {
		fail := func() (*Step, *past, error) { return nil, nil, fmt.Errorf("row %d", i) }
		batch = append(batch, &moment{machine: newMachine(nil), session: strconv.Itoa(i), prepare: fail})
	}
	if err := playBatch(t.Context(), batch); err == nil || err.Error() != "row 0" {
		t.Errorf("got %v", err)
	}
}

func TestAScoutsFailureIsPlayedAgainInItsTurn(t *testing.T) {
	for rule, want := range map[string]bool{"rule.tested": true, "engine.error": false} {
		m := newMachine(nil)
		step := &Step{Input: &input.Input{Event: event.Prompt, Session: "s"}, Now: event.Decision{Findings: []event.Finding{{Rule: rule}}}}
		scouted, err := m.scout("s").begin(t.Context(), step, past{})
		if err != nil {
			t.Fatal(err)
		}
		if got, err := m.adopt(t.Context(), scouted); got != want || err != nil {
			t.Errorf("with %s, it is adopted: %v (%v)", rule, got, err)
		}
	}
}
