package acceptance_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/skillgate-dev/skillgate/internal/core"
	"github.com/skillgate-dev/skillgate/internal/dev/acceptance"
	"github.com/skillgate-dev/skillgate/internal/model/event"
	"github.com/skillgate-dev/skillgate/internal/store"
)

// answerScore counts the supported answers that got an objection, and the unsupported ones that got the right one.
type answerScore struct{ supported, refused, warned, unsupported, caught int }

// TestSampleAnswers plays testdata/answers with every check in block mode. With -v it prints the figures.
func TestSampleAnswers(t *testing.T) {
	checks, err := acceptance.Load("../../../testdata/answers")
	if err != nil || len(checks) == 0 {
		t.Fatalf("%d samples: %v", len(checks), err)
	}
	scores := map[string]answerScore{}
	for _, check := range checks {
		file, _, _ := strings.Cut(check.Name, "/")
		t.Run(check.Name, func(t *testing.T) {
			score := scores[file]
			if decision := judgeSample(t, check); !score.add(check.Case.Rule, decision) {
				t.Logf("misjudged: %q %+v", *check.Steps[len(check.Steps)-1].Answer, decision.Findings)
			}
			scores[file] = score
		})
	}
	var all answerScore
	for file, s := range scores {
		t.Logf("%s: %+v", file, s)
		all = answerScore{all.supported + s.supported, all.refused + s.refused, all.warned + s.warned, all.unsupported + s.unsupported, all.caught + s.caught}
	}
	if all.refused*100 > all.supported*2 || all.warned*100 > all.supported*10 || all.caught*100 < all.unsupported*90 {
		t.Errorf("want at most 2%% refused, at most 10%% warned and at least 90%% caught, got %+v", all)
	}
}

// add reports whether the decision is right.
func (s *answerScore) add(rule string, decision event.Decision) bool {
	if rule != "" {
		s.unsupported++
		isCaught := slices.ContainsFunc(decision.Findings, func(f event.Finding) bool { return f.Rule == rule })
		if isCaught {
			s.caught++
		}
		return isCaught
	}
	s.supported++
	if decision.Effect == event.Deny {
		s.refused++
	}
	if decision.Effect == event.Warn {
		s.warned++
	}
	return decision.Effect == event.Allow
}

func judgeSample(t *testing.T, check acceptance.Check) (answer event.Decision) {
	check.Case.Policy = new(`{"version": 2, "answers": {"mode": "block", "checks": ["claim", "number", "denominator", "unavailable"]}}`)
	w := acceptance.NewWorld(t, check)
	s, err := store.OpenMemory(t.Context())
	engine := newEngine(t, s, err)
	defer s.Close()
	w.Play(func(e event.Event) event.Decision {
		decision := engine.Decide(t.Context(), core.Request{Event: e, Environment: core.Environment{Variables: w.Variables}}).Decision
		if e.Event != event.Answer {
			return decision
		}
		answer = decision
		return event.Decision{Effect: event.Allow}
	})
	return answer
}
