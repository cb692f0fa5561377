package shell

import (
	"maps"

	"github.com/skillgate-dev/skillgate/internal/shell/recipes"
)

// followTask walks the recipes that a call of a task runner would run. What they do is kept apart from the line's own calls.
// For a task inside a recipe, it gives the calls that have succeeded once the task has.
func (w *walker) followTask(c *invocation) []*Call {
	read := recipes.For(c.Program)
	if read == nil || c.Cwd == "" || c.Idle {
		return nil
	}
	w.result.HasTasks = true
	mark := "task " + c.Cwd + "\x00" + c.Text
	if !w.follows || w.entered[mark] {
		return nil
	}
	plan, found := read(recipes.Call{Program: c.Program, Args: c.Args, Cwd: c.at.cwd, Dir: c.Cwd})
	if !found {
		return nil
	}
	// A runner does each task once, however many others depend on it.
	if passed, isDone := w.tasksDone[mark]; isDone {
		c.MayWrite = false
		return passed
	}
	w.entered[mark] = true
	defer delete(w.entered, mark)
	if w.inTask {
		c.MayWrite = false
		w.tasksDone[mark] = w.runPlan(c, plan)
		return w.tasksDone[mark]
	}
	w.runApart(c, plan)
	return nil
}

// runApart moves all that a plan does into the analysis's Followed.
func (w *walker) runApart(c *invocation, plan recipes.Plan) {
	calls, reads, writes, usages, unparsed := len(w.calls), len(w.result.Reads), len(w.result.Writes), len(w.result.Code), w.result.Unparsed
	contents, fates, searches := maps.Clone(w.result.Contents), maps.Clone(w.fates), len(w.result.Searches)
	w.inTask = true
	w.runPlan(c, plan)
	w.inTask = false
	clear(w.tasksDone)
	followed := &w.result.Followed
	followed.Calls = append(followed.Calls, w.calls[calls:]...)
	followed.Reads = append(followed.Reads, w.result.Reads[reads:]...)
	for _, search := range w.result.Searches[searches:] {
		followed.Reads = append(followed.Reads, search.Reads(false)...)
	}
	w.result.Searches = w.result.Searches[:searches]
	w.fates = fates
	followed.Writes = append(followed.Writes, w.result.Writes[writes:]...)
	w.calls, w.result.Reads, w.result.Writes = w.calls[:calls], w.result.Reads[:reads], w.result.Writes[:writes]
	w.result.Code, w.result.Unparsed, w.result.Contents = w.result.Code[:usages], unparsed, contents
}

func (w *walker) runPlan(c *invocation, plan recipes.Plan) []*Call {
	first := len(w.calls)
	var passed, awaited []*Call
	for _, step := range plan {
		if !step.Beside {
			awaited = passed
		}
		w.noteSettings(step.Settings)
		inner := c.newShell().guardedBy(awaited)
		inner.cwd, inner.stdin, inner.stdout = step.Dir, stream{unknown: true}, nil
		if step.AltersEnvironment {
			inner.alterEnvironment("the recipe's own variables")
		}
		if step.Optional {
			inner = w.optional(inner)
		}
		var implied []*Call
		if step.Line == "" {
			w.calls = append(w.calls, &Call{Seq: w.nextSeq(), Program: c.Program, Args: c.Args, Text: c.Text, Cwd: step.Dir, MayWrite: true})
		} else {
			implied = w.bash(step.Line, inner)
		}
		if !step.MayFail && !step.Optional {
			passed = append(passed, implied...)
		}
	}
	obstruct(w.calls[first:], "it runs inside "+c.Program)
	return passed
}
