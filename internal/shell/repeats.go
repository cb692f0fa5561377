package shell

import "slices"

// Past these costs, a script is no longer walked once for each run.
const (
	maxRewalkedBytes = 32 * 40 << 10
	maxRewalkedCalls = 2000
)

// widenedRun stands for many runs of a script. It knows only what they have in common.
type widenedRun struct {
	at    *scope
	calls []*Call
}

// runRepeatedly walks a script, unless an earlier walk stands for this run too.
func (w *walker) runRepeatedly(c *invocation, script *scriptFile, language string, at *scope) {
	first := len(w.calls)
	// A sourced script changes the shell, and what a recipe runs is kept apart from the line.
	isCostly := (script.walkedBytes > maxRewalkedBytes || script.calls > maxRewalkedCalls) && !c.has(traitSameShell) && !w.inTask
	if !isCostly {
		w.walkScript(c, script, language, at)
		if script.walkedBytes > 0 {
			script.calls += len(w.calls) - first
		}
		script.walkedBytes += len(script.text) + 1
		return
	}
	earlier := script.widened[at.cwd]
	if earlier != nil && earlier.covers(at) {
		for _, call := range earlier.calls {
			call.Horizon = w.seq
		}
		c.standForUnseen(at)
		return
	}
	if script.widened == nil {
		script.widened = map[string]*widenedRun{}
	}
	run := &widenedRun{at: at.subshell()}
	script.widened[at.cwd] = run
	w.walkScript(c, script, language, at)
	run.calls = slices.Clone(w.calls[first:])
}

// covers reports whether the run assumed nothing that is not so in a scope. If it did, the scope is left with what the two share.
func (r *widenedRun) covers(at *scope) bool {
	at.merge(r.at.state)
	at.after = slices.DeleteFunc(slices.Clone(at.after), func(seq int) bool { return !slices.Contains(r.at.after, seq) })
	at.skippable, at.guessed = at.skippable && r.at.skippable, at.guessed && r.at.guessed
	if at.stdin.text != r.at.stdin.text || !slices.Equal(at.stdin.files, r.at.stdin.files) {
		at.stdin = stream{unknown: true}
	}
	return len(at.variables) == len(r.at.variables) && len(at.after) == len(r.at.after) && at.skippable == r.at.skippable &&
		at.guessed == r.at.guessed && at.stdin.text == r.at.stdin.text && len(at.stdin.files) == len(r.at.stdin.files)
}
