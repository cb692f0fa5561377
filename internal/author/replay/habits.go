package replay

import (
	"context"
	"slices"
	"strings"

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

	err error
}

// watcher plays one session through the answer gate alone, which follows its checks and edits.
// It has evidence of its own, so that the policy under trial neither helps nor hinders it.
type watcher struct {
	*machine
	run *transcriptRun
	// checking holds the calls whose results it waits for.
	checking map[string]bool
}

func (r *transcriptRun) watcherOf(session string) *watcher {
	if r.watchers[session] == nil {
		r.watchers[session] = &watcher{newMachine(r.policies), r, map[string]bool{}}
	}
	return r.watchers[session]
}

func (w *watcher) see(ctx context.Context, step *Step, e *event.Event) (now standing) {
	if !w.isWorthWatching(step.Input) {
		return now
	}
	in := *step.Input
	in.Settings.AnswerGate = "warn"
	in.Layers = []input.Layer{}
	in.Facts = []input.Fact{}
	p := past{bundle: w.parts.gates[family(answersGate)], layers: evaluator.Layers{}, fact: w.run.factsOf(e, &in, nil)}
	t, err := w.begin(ctx, &Step{Input: &in, Then: step.Then}, p)
	if err != nil {
		return standing{err: err}
	}
	out, err := t.evaluate(ctx, &in, t.known)
	if err == nil && (in.Event == event.Answer || hasCall(&in, mayPush)) {
		err = p.bundle.Eval(ctx, "gates."+answersGate, "standing", &in, &now)
	}
	if err != nil {
		return standing{err: err}
	}
	t.updates = slices.Concat(out.Updates, now.Updates)
	now.err = t.keep(ctx)
	return now
}

// isWorthWatching is a route: it may hold where the gate then finds nothing, but never the other way round.
func (w *watcher) isWorthWatching(in *input.Input) bool {
	switch {
	case in.Event == event.ToolAfter:
		defer delete(w.checking, in.Call)
		return w.checking[in.Call]
	case hasCall(in, mayCheck):
		w.checking[in.Call] = true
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
