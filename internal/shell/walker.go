package shell

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/skillgate-dev/skillgate/internal/base/settings"
)

const (
	// Past this many steps a loop or function body is no longer walked once for each use.
	unrollBudget = 4000
	maxSteps     = 50 * MaxCalls
	// maxGuards bounds Call.After, which would otherwise grow with the square of a chain's length.
	maxGuards = 32
)

// walker gathers an Analysis. Its methods return the calls whose success follows from that of the piece they walked.
type walker struct {
	// printedBy holds the command substitutions so far, for messages.
	printedBy []substitution
	result    Analysis
	calls     []*Call
	seq       int
	steps     int
	depth     int
	branches  int
	err       error
	// spent is the cost so far, and heldBytes the size of the files' texts that are known.
	spent, heldBytes int
	scriptFiles      map[string]*scriptFile
	// texts holds the runs of long inline texts, by language and text.
	texts map[[2]string]*repeats
	// widenedSteps counts those in walks of functions that stand for many calls.
	widenedSteps int
	// fallible holds what can make the last statement fail: its calls, and nil for anything else.
	fallible []*Call
	// mayExit says that an earlier statement may have ended the line with a failure.
	mayExit bool
	// told is the status of the command just walked, where that tells more than the calls that it implies.
	told *status
	// substituted are the calls that the last substitution implies.
	substituted []*Call
	// misread says that the parser's tree is not the shell's, so that no status can be followed. zsh has no PIPESTATUS.
	misread, isZsh bool
	home           string
	// scripts counts those that were looked up.
	scripts int
	// entered holds the scripts being walked, against recursion.
	entered map[string]bool
	// folders holds those that the line creates.
	folders map[string]bool
	// fates holds the files whose text the line has changed since it was last known.
	fates map[string]fate
	// effects counts those of code that were followed, and editedBytes the text that edits were worked out on.
	effects, editedBytes int

	// line is the request's command, and typedValues remembers whether it spells a value out.
	line        string
	typedValues map[string]bool

	variables settings.Variables
	// definedAliases are those of git's that the line defines.
	definedAliases map[string]string
	// unawaited are the jobs that were started with &.
	unawaited []backgroundJob
	// follows looks into recipes. inTask is true inside one, and tasksDone holds the tasks that its runner has run.
	follows, inTask bool
	tasksDone       map[string][]*Call
}

// scope is the place of a piece of the line. Its state is shared with whatever runs in the same shell.
type scope struct {
	*state
	stdin stream
	// stdout collects what the piece prints; nil when that goes to the agent.
	stdout *stream
	after  []int
	// failed is a status that is known to be no zero here.
	failed    *status
	branch    string
	skippable bool
	script    string
	guessed   bool
	// sourced is true in a file that a shell reads into itself.
	sourced bool
	// perhaps is true in a part of a Python script that may never run.
	perhaps bool
	// jobBranch is the branch of the innermost statement that was started with &.
	jobBranch string
	// shell is the Seq of the call that started this shell; 0 for the line's own.
	shell int
	// nested is true inside a script, a substitution or another shell, whose failures are not the line's own.
	nested     bool
	powerShell bool
}

func newWalker(home string) *walker {
	return &walker{
		home:    home,
		entered: map[string]bool{}, folders: map[string]bool{}, definedAliases: map[string]string{}, tasksDone: map[string][]*Call{},
		typedValues: map[string]bool{}, texts: map[[2]string]*repeats{},
		fates: map[string]fate{}, scriptFiles: map[string]*scriptFile{},
		result: Analysis{Contents: map[string]string{}, Drafts: map[string]string{}, HasRunTimeParts: map[string]bool{}, fileTexts: map[string]bool{}},
	}
}

func (at *scope) copy() *scope {
	inner := *at
	return &inner
}

// subshell gives a scope whose changes of state do not last.
func (at *scope) subshell() *scope {
	inner := at.copy()
	inner.state = at.clone()
	return inner
}

// optional gives the scope of a part that may not run, or may run later. Its changes of state do not last.
func (w *walker) optional(at *scope) *scope {
	inner := at.subshell()
	inner.skippable = true
	w.branches++
	inner.branch += strconv.Itoa(w.branches) + "/"
	return inner
}

func (at *scope) guardedBy(calls []*Call) *scope {
	inner := at.copy()
	inner.after = slices.Clone(at.after)
	for _, call := range calls {
		inner.after = append(inner.after, call.Seq)
	}
	inner.after = inner.after[max(0, len(inner.after)-maxGuards):]
	return inner
}

// enter reports whether the walk may go one level deeper; if so, leave must follow.
func (w *walker) enter() bool {
	w.steps++
	switch {
	case w.depth >= MaxNesting:
		w.refuse("it nests deeper than %d levels", MaxNesting)
	case len(w.calls) > MaxCalls || w.steps > maxSteps:
		w.refuse("it makes more than %d calls", MaxCalls)
	}
	if w.err != nil {
		return false
	}
	w.depth++
	return true
}

func (w *walker) leave() { w.depth-- }

func (w *walker) refuse(format string, args ...any) {
	if w.err == nil {
		w.err = fmt.Errorf("%w: %s", ErrLimit, fmt.Sprintf(format, args...))
	}
}

func (w *walker) nextSeq() int {
	w.seq++
	return w.seq
}

func (w *walker) mayFail(call *Call, at *scope) {
	if !at.nested {
		w.fallible = append(w.fallible, call)
	}
}

// obstruct records why the line's success says nothing about these calls.
func obstruct(calls []*Call, why string) {
	for _, call := range calls {
		if call.Obstacle == "" {
			call.Obstacle = why
		}
	}
}

// overlap says that the calls from index first on may run in any order.
func (w *walker) overlap(first int) {
	for _, call := range w.calls[first:] {
		if call.Seq < w.seq {
			call.Horizon = max(call.Horizon, w.seq)
		}
	}
}

func (w *walker) markDecisive(implied []*Call) {
	if len(w.fallible) == 1 && slices.Contains(implied, w.fallible[0]) {
		w.fallible[0].Decisive = true
	}
}

// runCode handles the text of a run-code tool.
func (w *walker) runCode(language, source string, at *scope) {
	w.calls = append(w.calls, &Call{Seq: w.nextSeq(), Program: language, Text: language, Args: []string{}, Cwd: at.cwd, MayWrite: true})
	if known := programs().find(language); known != nil {
		language = known.language
	} else if slices.Contains([]string{"js", "typescript", "ts"}, language) {
		language = "javascript"
	}
	w.runSource(cmp.Or(language, "other"), source, "", at)
}
