package shell

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/shell/checks"
	"github.com/skillgate-dev/skillgate/internal/shell/recipes"
)

// Run is a call as the run of a check.
type Run struct {
	checks.Run
	// Stands is the one command that a script stands for, and then what that stands for in turn.
	Stands []checks.Run `json:"stands,omitempty"`
	// Words are the call's, quoted as in its Text.
	Words []string `json:"words,omitempty"`
	// Argv and Cwd are what its program starts with.
	Argv []string `json:"argv,omitempty"`
	Cwd  string   `json:"cwd,omitempty"`
	// Altered says why it may not do what its words say, and Hidden why the line's success does not imply its own.
	// Unlike the call's Obstacle, they leave variables and virtual environments to Env and Venv.
	Altered string `json:"altered,omitempty"`
	Hidden  string `json:"hidden,omitempty"`
	// Guards lists the calls that run only if it has succeeded, where their After leaves it out for the same reason.
	Guards []int `json:"guards,omitempty"`
}

// maxScripts bounds how many scripts of one line are looked up.
const maxScripts = 16

// readRun describes a call by the table of checks. Of a launcher and its tool, only the launcher's call has the run.
func (w *walker) readRun(c *invocation, inner []*Call) {
	command := checks.Command{Env: slices.Concat(c.at.exports, c.Env), Cwd: c.at.cwd, Home: w.home, Venv: c.at.venv}
	command.Words = checkWords(c.words)
	if c.at.powerShell && !strings.ContainsAny(c.words[0].text, `/\`) {
		command.Words[0].Text = strings.ToLower(c.words[0].text)
	}
	read := checks.Read(command)
	stands := w.lookInto(read, c)
	if stands != nil {
		read.StandFor(stands, command.Words)
	}
	c.run = &Run{Run: *read, Stands: stands, Cwd: c.at.cwd}
	if len(read.Kinds) > 0 {
		w.spendOnInput(c.run)
	} else {
		w.spendOnInput(read.Env)
	}
	isOfTable := read.IsScript || (len(read.Kinds) > 0 && !strings.HasPrefix(read.Tool, "./"))
	for _, call := range inner {
		if call.run != nil && (isOfTable || call.run.Tool == read.Tool) {
			call.run = nil
		}
	}
}

func checkWords(words []word) []checks.Word {
	converted := make([]checks.Word, len(words))
	for i, each := range words {
		converted[i] = checks.Word{Text: each.text, Dynamic: each.dynamic}
	}
	return converted
}

// lookInto notes whether a script may write. If it is one run of a tool of the table and nothing else, it gives that run.
func (w *walker) lookInto(script *checks.Run, c *invocation) []checks.Run {
	if !script.IsScript || c.at.cwd == "" || w.scripts == maxScripts {
		return nil
	}
	w.scripts++
	words := texts(c.words[script.Own:])
	call := recipes.Call{Program: programName(words[0]), Args: words[1:], Cwd: c.at.cwd, Dir: script.Dir}
	if name, isPackages := strings.CutPrefix(script.Tool, "script "); isPackages {
		call.Program, call.Args = "npm", slices.Concat([]string{"run", name, "--"}, texts(c.words[script.Rest(len(c.words)):]))
	}
	read := recipes.For(call.Program)
	if read == nil {
		return nil
	}
	plan, found := read(call)
	if len(plan) > 1 && programName(words[0]) == "node" {
		script.Skips("node --run")
	}
	if !found || len(plan) > maxScripts {
		return nil
	}
	apart := newWalker(w.home)
	apart.scripts, apart.spent, apart.result.fileTexts = w.scripts, w.spent, w.result.fileTexts
	var implied []*Call
	for _, step := range plan {
		w.noteSettings(step.Settings)
		implied = apart.bash(step.Line, &scope{state: newState(step.Dir, w.home)})
	}
	w.scripts = apart.scripts
	script.Writes = apart.mayHaveWritten() || slices.ContainsFunc(plan, func(step recipes.Step) bool { return step.Line == "" })
	if len(plan) != 1 || plan[0] != (recipes.Step{Line: plan[0].Line, Dir: plan[0].Dir, Settings: plan[0].Settings}) {
		return nil
	}
	if _, err := singleCall(plan[0].Line); err != nil || len(implied) != 1 || implied[0].run == nil || len(implied[0].run.Kinds) == 0 {
		return nil
	}
	return append([]checks.Run{implied[0].run.Run}, implied[0].run.Stands...)
}

// mayHaveWritten takes tests and linters not to write.
func (w *walker) mayHaveWritten() bool {
	harmlessUntil := 0
	for _, call := range w.calls {
		if call.run != nil && len(call.run.Kinds) > 0 && !call.run.Writes {
			harmlessUntil = max(harmlessUntil, call.Seq, call.Last)
		}
		if call.MayWrite && call.Seq > harmlessUntil {
			return true
		}
	}
	return len(w.result.Writes) > 0 || w.err != nil
}

// venvOf gives the virtual environment that a call activates.
func (w *walker) venvOf(c *invocation) string {
	script := c.words[0]
	if len(c.words) == 2 && (script.text == "source" || script.text == ".") {
		script = c.words[1]
	} else if !c.at.powerShell || len(c.words) > 1 {
		return ""
	}
	name := strings.ToLower(path.Base(paths.Slashes(script.text)))
	if script.dynamic || c.at.cwd == "" || (name != "activate" && name != "activate.ps1") {
		return ""
	}
	if venv := paths.Dir(paths.Dir(paths.Join(c.at.cwd, script.text))); checks.IsVenv(venv) {
		return venv
	}
	return ""
}

// activate walks an activation for what it does to files. Of what it does to the shell, only a function that no such script defines matters.
func (w *walker) activate(c *invocation, venv string) {
	at := c.at
	c.at = at.subshell()
	c.in = c.at
	w.runInner(c)
	for _, name := range slices.Sorted(maps.Keys(c.at.functions)) {
		if at.functions[name] != c.at.functions[name] && name != "deactivate" && name != "pydoc" {
			at.alter("the function " + name)
		}
	}
	c.at, c.in = at, at
	at.venv, at.exported = venv, true
}

// finishRuns is given the calls whose success follows from the line's, which is known only at its end.
func (w *walker) finishRuns(implied []*Call) {
	for _, call := range implied {
		if !w.misread {
			call.Obstacle = ""
		}
	}
	all := slices.Concat(w.calls, w.result.Followed.Calls)
	influenced := map[int]*Call{}
	for _, call := range all {
		if call.run != nil {
			call.run.Altered, call.run.Hidden = call.altered, call.Obstacle
		}
		if call.run != nil && len(call.run.Kinds) > 0 {
			call.showRun()
		}
		if call.influence != "" {
			influenced[call.Seq] = call
			call.Obstacle = cmp.Or(call.Obstacle, call.influence+comesBefore)
		}
		if len(influenced) > 0 {
			call.moveGuards(influenced)
		}
	}
}

func (c *Call) moveGuards(influenced map[int]*Call) {
	c.After = slices.DeleteFunc(slices.Clone(c.After), func(seq int) bool {
		guard := influenced[seq]
		if guard != nil && guard.run != nil {
			guard.run.Guards = append(guard.run.Guards, c.Seq)
		}
		return guard != nil
	})
}

func (c *Call) showRun() {
	c.Run = c.run
	c.Run.Argv = texts(c.spelling[c.run.Start:])
	c.Run.Words = make([]string, len(c.spelling))
	for i := range c.spelling {
		c.Run.Words[i] = quote(c.spelling[i : i+1])
	}
}

// ShowRuns gives a Run also to the calls that a policy names as checks, whatever their programs are.
func (a *Analysis) ShowRuns(isNamed func(tool, text string) bool) {
	all := slices.Concat(a.Calls, a.Wrappers, a.Followed.Calls)
	slices.SortFunc(all, func(a, b *Call) int { return a.Seq - b.Seq })
	launchedUntil := 0
	for _, call := range all {
		if call.Run == nil && call.spelling == nil && call.Seq > launchedUntil && call.Obstacle != onlyWraps {
			call.rereadRun()
		}
		if call.Run == nil && call.run != nil && isNamed(call.run.Tool, call.Text) {
			call.showRun()
		}
		if call.Run != nil {
			launchedUntil = max(launchedUntil, call.Last)
		}
	}
}

// rereadRun reads the run of a call that comes from a ledger, which has it only if a policy of that time named it.
func (c *Call) rereadRun() {
	words, err := plainWords(c.Text)
	if err != nil {
		return
	}
	read := checks.Read(checks.Command{Words: checkWords(words), Env: c.Env, Cwd: c.Cwd})
	c.run, c.spelling = &Run{Run: *read, Cwd: c.Cwd, Hidden: c.Obstacle}, words
	if strings.HasSuffix(c.Obstacle, comesBefore) {
		c.run.Altered = c.Obstacle
	}
}

// readCheck gives the one call of a command, as it would be in a folder.
func readCheck(source, dir, home string) *Call {
	implied := newWalker(home).bash(withSlashes(source), &scope{state: newState(dir, home)})
	if len(implied) != 1 || implied[0].run == nil {
		return nil
	}
	return implied[0]
}

// StandsFor gives the Stands of a command in a folder.
func StandsFor(source, dir, home string) []checks.Run {
	if call := readCheck(source, dir, home); call != nil {
		return call.run.Stands
	}
	return nil
}
