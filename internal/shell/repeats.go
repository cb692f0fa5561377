package shell

import (
	"maps"
	"slices"
)

// Past these costs, a script, a function or a text is no longer walked once for each run.
const (
	maxRewalkedBytes = 32 * 40 << 10
	maxRewalkedCalls = 2000
)

const maxWidenedSteps = 25_000

// repeats are the runs of one script, function or text.
type repeats struct {
	// walkedBytes and calls add up what they have cost. Once that is too much, widened has the last run in each folder.
	walkedBytes, calls int
	widened            map[string]*widenedRun
	lastCalls          int
}

// widenedRun stands for many runs. It knows only what they have in common.
type widenedRun struct {
	at    *scope
	calls []*Call
	// end is the state that it leaves, and scripts what the line had then written into those that it runs.
	end     *state
	scripts map[string]string
}

// rerun is one run of some source text.
type rerun struct {
	size int
	// isSameShell says that the shell keeps what the run changes.
	isSameShell bool
	walk        func(*scope)
}

func (r *repeats) isCostly() bool {
	return r.walkedBytes > maxRewalkedBytes || r.calls > maxRewalkedCalls
}

// runRepeatedly walks what a call runs, unless an earlier walk stands for this run too.
func (w *walker) runRepeatedly(c *invocation, r *repeats, size int, at *scope, walk func(*scope)) {
	run := rerun{size, c.has(traitSameShell), walk}
	// What a recipe runs is kept apart from the line.
	if !r.isCostly() || w.inTask {
		w.walkExactly(r, run, at)
	} else if !w.walkWidened(r, run, at) {
		c.standForUnseen(at)
	}
}

// runSourceRepeatedly walks a text that a call was given, as eval is.
func (w *walker) runSourceRepeatedly(c *invocation, text string, at *scope) {
	const shortest = 1 << 10
	walk := func(at *scope) { w.runSource(c.row.language, text, "", at) }
	if len(text) < shortest {
		walk(at)
		return
	}
	key := [2]string{c.row.language, text}
	if w.texts[key] == nil {
		w.texts[key] = &repeats{}
	}
	w.runRepeatedly(c, w.texts[key], len(text), at, walk)
}

// callRepeatedly reports whether it has walked the function's body.
func (w *walker) callRepeatedly(f *function, at *scope) bool {
	run := rerun{len(f.text()), true, func(at *scope) { w.function(f, at) }}
	if !f.walked || w.steps <= unrollBudget && (!f.isCostly() || w.inTask) {
		w.walkExactly(&f.repeats, run, at)
		return true
	}
	// Functions that call each other, as those of a sourced library do, could otherwise use up the limits.
	hasRoom := w.widenedSteps <= maxWidenedSteps && len(w.calls)+f.lastCalls <= scriptCalls && w.spent <= scriptCost/2
	if w.inTask || !hasRoom || !f.isTyped && w.steps > unrollBudget {
		return false
	}
	steps, widened := w.steps, w.widenedSteps
	isWalked := w.walkWidened(&f.repeats, run, at)
	w.widenedSteps = widened + w.steps - steps
	return isWalked
}

func (w *walker) walkExactly(r *repeats, run rerun, at *scope) {
	first := len(w.calls)
	run.walk(at)
	if r.lastCalls = len(w.calls) - first; r.walkedBytes > 0 {
		r.calls += r.lastCalls
	}
	r.walkedBytes += run.size + 1
}

// walkWidened reports false if an earlier walk stands for this run.
func (w *walker) walkWidened(r *repeats, run rerun, at *scope) bool {
	shared, earlier := at.subshell(), r.widened[at.cwd]
	isCovered := earlier != nil && earlier.covers(shared, run.isSameShell) && maps.Equal(earlier.scripts, w.writtenScripts())
	if isCovered {
		for _, call := range earlier.calls {
			call.Horizon = w.seq
		}
	} else {
		if r.widened == nil {
			r.widened = map[string]*widenedRun{}
		}
		first := len(w.calls)
		earlier = &widenedRun{at: shared.subshell()}
		run.walk(shared)
		earlier.calls, earlier.end, earlier.scripts = slices.Clone(w.calls[first:]), shared.state, w.writtenScripts()
		r.widened[at.cwd] = earlier
	}
	if run.isSameShell {
		earlier.applyTo(at.state)
	}
	return !isCovered
}

func (w *walker) writtenScripts() map[string]string {
	written := map[string]string{}
	for path := range w.scriptFiles {
		if text, is := w.result.Contents[path]; is {
			written[path] = text
		}
	}
	return written
}

// covers reports whether the run assumed nothing that is not so in a scope. The scope is left with what the two share.
func (r *widenedRun) covers(at *scope, isSameShell bool) bool {
	before := at.clone()
	at.merge(r.at.state)
	if isSameShell {
		at.markDiffering(before, r.at.state)
	}
	if at.previousCwd != r.at.previousCwd || !slices.Equal(at.pushed, r.at.pushed) {
		at.previousCwd, at.pushed = "", nil
	}
	at.after = slices.DeleteFunc(slices.Clone(at.after), func(seq int) bool { return !slices.Contains(r.at.after, seq) })
	at.skippable, at.guessed = at.skippable && r.at.skippable, at.guessed && r.at.guessed
	if at.stdin.text != r.at.stdin.text || !slices.Equal(at.stdin.files, r.at.stdin.files) {
		at.stdin = stream{unknown: true}
	}
	return at.standsIn(r.at.state) && len(at.after) == len(r.at.after) && at.skippable == r.at.skippable &&
		at.guessed == r.at.guessed && at.stdin.text == r.at.stdin.text && len(at.stdin.files) == len(r.at.stdin.files)
}

// standsIn reports whether text does the same in two states.
func (s *state) standsIn(other *state) bool {
	isMissing := func(a assignment) bool { return !slices.Contains(other.environment, a) }
	return maps.EqualFunc(s.variables, other.variables, slices.Equal) &&
		maps.EqualFunc(s.functions, other.functions, func(a, b *function) bool { return a == b || a.text() == b.text() }) &&
		!slices.ContainsFunc(s.environment, isMissing) && slices.Equal(s.pushed, other.pushed) && s.previousCwd == other.previousCwd &&
		s.dotglob == other.dotglob && s.exportsAll == other.exportsAll && s.cwdUnsure == other.cwdUnsure
}

// markDiffering gives a run-time value to each variable that a merge has dropped, so that a walk shows whether it changes the variable.
func (s *state) markDiffering(a, b *state) {
	for _, merged := range []*state{a, b} {
		for name := range merged.variables {
			if _, isShared := s.variables[name]; !isShared && name != positional && len(a.variables[name]) <= 1 && len(b.variables[name]) <= 1 {
				s.set(name, word{text: "$" + name, dynamic: true})
			}
		}
	}
}

// applyTo changes a shell as the run does. A variable that the run leaves alone keeps the value that it has in that shell.
func (r *widenedRun) applyTo(s *state) {
	before := *s
	*s = *r.end.clone()
	s.reached, s.ended, s.last, s.stages = before.reached, before.ended, &status{}, nil
	s.alter(before.altered)
	s.mergeEnvironment(&before)
	for name, value := range r.at.variables {
		if end, isKnown := r.end.variables[name]; isKnown && slices.Equal(value, end) {
			if own, isOwn := before.variables[name]; isOwn {
				s.set(name, own...)
			} else {
				s.forget(name)
			}
		}
	}
}
