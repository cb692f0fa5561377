package replay

import (
	"context"
	"slices"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/core"
	"github.com/skillgate-dev/skillgate/internal/core/evaluator"
	"github.com/skillgate-dev/skillgate/internal/model/event"
	"github.com/skillgate-dev/skillgate/internal/model/input"
	"github.com/skillgate-dev/skillgate/internal/shell"
)

// Habits says what came before the agents' pushes, and before their answers that say "done", whatever the policy.
type Habits struct {
	// Sessions counts them by host.
	Sessions map[string]int `json:"sessions"`
	Pushes   Standings      `json:"pushes"`
	Dones    Standings      `json:"dones"`
}

// Standings counts moments by how the session's checks stood then.
type Standings struct {
	Total int `json:"total"`
	// Unchecked is the sum of None, Stale and Failed.
	Unchecked int `json:"unchecked"`
	// None says that no check had run, Stale that code had changed since, and Unknown that a check's status is not in the transcript.
	None    int `json:"none"`
	Stale   int `json:"stale"`
	Failed  int `json:"failed"`
	Unknown int `json:"unknown"`
	// Places are the files and lines of the unchecked ones, as many as Examples allows.
	Places []string `json:"places"`
}

func (s *Standings) add(standings []string, place string, examples int) {
	for _, standing := range standings {
		s.Total++
		if standing == Unknown {
			s.Unknown++
		}
		count := map[string]*int{"none": &s.None, "stale": &s.Stale, "failed": &s.Failed}[standing]
		if count == nil {
			continue
		}
		*count++
		s.Unchecked++
		if examples == 0 || len(s.Places) < examples {
			s.Places = append(s.Places, place)
		}
	}
}

// standing is what the answer gate's rule of that name gives.
type standing struct {
	Pushes, Dones []string
	Updates       []input.Update
}

// watchChecks plays an event through the answer gate alone, which follows a session's checks and edits.
// It has a store of its own, so that the policy under trial neither helps nor hinders it.
func (r *transcriptRun) watchChecks(ctx context.Context, step *Step, e *event.Event) (now standing, err error) {
	if !r.isWorthWatching(step.Input) {
		return now, nil
	}
	in := *step.Input
	in.Settings.AnswerGate = "warn"
	in.Layers = []input.Layer{}
	in.Facts = []input.Fact{}
	t := &trial{past: past{bundle: r.parts.gates[family(answersGate)], layers: evaluator.Layers{}, fact: r.factsOf(e, &in, nil)}, in: &in}
	t.rerun, err = core.NewRerun(ctx, r.watched, &in)
	if err != nil {
		return now, err
	}
	out, err := t.evaluate(ctx, &in, t.known)
	if err != nil {
		return now, err
	}
	if in.Event == event.Answer || hasCall(&in, mayPush) {
		err = t.bundle.Eval(ctx, "gates."+answersGate, "standing", &in, &now)
	}
	if err != nil {
		return now, err
	}
	return now, t.rerun.Keep(ctx, step.Then.Effect, append(out.Updates, now.Updates...))
}

// isWorthWatching is a route: it may hold where the gate then finds nothing, but never the other way round.
func (r *transcriptRun) isWorthWatching(in *input.Input) bool {
	key := [2]string{in.Session, in.Call}
	switch {
	case in.Event == event.ToolAfter:
		defer delete(r.checking, key)
		return r.checking[key]
	case hasCall(in, mayCheck):
		r.checking[key] = true
		return true
	}
	return in.Event == event.Answer || len(in.Writes) > 0 || hasCall(in, mayPush)
}

func hasCall(in *input.Input, holds func(*shell.Call) bool) bool {
	return in.Shell != nil && (slices.ContainsFunc(in.Shell.Calls, holds) || slices.ContainsFunc(in.Shell.Wrappers, holds))
}

func mayPush(call *shell.Call) bool {
	return call.Program == "git" && slices.Contains(call.Operands, "push")
}

func mayCheck(call *shell.Call) bool {
	return call.Run != nil || (call.MayWrite && strings.Contains(strings.ToLower(call.Text), "test"))
}
