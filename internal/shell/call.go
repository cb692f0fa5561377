package shell

import (
	"path"
	"slices"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
)

type assignment struct {
	name  string
	value word
}

// invocation is a call while it is being worked out.
type invocation struct {
	*Call
	*arguments
	words []word
	env   []assignment
	// at is the shell's scope; in is the same with the folder that the program's own options chose.
	at, in *scope
}

// programName drops the folder and a Windows extension from the first word of a call.
func programName(text string) string {
	name := path.Base(paths.Slashes(text))
	if len(name) > 1 && text[0] == '=' {
		name = strings.TrimPrefix(name, "=") // zsh writes the program's whole path for it.
	}
	if extension := strings.ToLower(path.Ext(name)); extension == ".exe" || extension == ".cmd" || extension == ".bat" {
		return strings.ToLower(strings.TrimSuffix(name, path.Ext(name)))
	}
	return name
}

// ProgramName gives what a call of this word has as its Program.
func ProgramName(word string) string { return programName(word) }

// IsInterpreter reports whether a program runs the script that it is given.
func IsInterpreter(word string) bool { return findRow(programName(word), false).language != "" }

func findRow(name string, powerShell bool) *program {
	if powerShell {
		if row := cmdlets()[strings.ToLower(name)]; row != nil {
			return row
		}
		if row := programs().find(strings.ToLower(name)); row != nil {
			return row
		}
	}
	if row := programs().find(name); row != nil {
		return row
	}
	return unknownProgram
}

const (
	comesBefore = " comes before it and may change what it does"
	onlyWraps   = "it only wraps another call"
)

// run records the call that words make, and all that it runs in turn.
func (w *walker) run(words []word, env []assignment, at *scope) []*Call {
	if len(words) == 0 || !w.spendOnCall(words) || !w.enter() {
		return nil
	}
	defer w.leave()
	c := w.describe(words, env, at)
	if !w.spendOnInput(c.Call) {
		return nil
	}
	c.spelling = words
	c.AfterExport, c.influence = at.exported, at.influence()
	w.calls = append(w.calls, c.Call)
	first := len(w.calls)
	var implied []*Call
	switch {
	case at.altered != "":
		c.altered = at.altered + comesBefore
		c.Obstacle = c.altered
	case at.cwdUnsure:
		c.Obstacle = "its folder is only known at run time"
	default:
		implied = []*Call{c.Call}
	}
	if value, position, isAlias := w.gitAlias(c); isAlias {
		obstruct(implied, "it is an alias")
		return w.runAlias(c, value, position)
	}
	w.noteAlias(c)
	if c.onlyLooksUp() {
		w.mayFail(c.Call, at)
		w.readRun(c, nil)
		return implied
	}
	c.Message = w.message(c)
	w.spendOnInput(c.Message)
	w.touchFiles(c)
	w.print(c)
	if c.isTransparent() {
		c.isWrapper = true
		obstruct(implied, onlyWraps)
		if c.has(traitHands) {
			return w.handOver(c)
		}
		return w.run(c.byRole[roleCommand], env, at)
	}
	if !c.has(traitInfallible) {
		w.mayFail(c.Call, at)
	}
	venv := w.venvOf(c)
	if venv != "" {
		w.activate(c, venv)
	} else {
		w.runInner(c)
		w.readRun(c, w.calls[first:])
	}
	implied = append(implied, w.followTask(c)...)
	w.followJobs(c, w.calls[first:])
	if w.seq > c.Seq {
		c.Last = w.seq
	}
	if venv == "" {
		w.changeState(c)
	}
	return implied
}

// maxNameBytes is the longest name of a file.
const maxNameBytes = 255

func (w *walker) describe(words []word, env []assignment, at *scope) *invocation {
	name := programName(words[0].text)
	if len(name) > maxNameBytes || words[0].glob != "" && name != "[" || words[0].dynamic && (strings.ContainsAny(name, "$`)}") || !strings.Contains(words[0].text, "/")) {
		name = ""
	}
	a := readCall(name, at.powerShell, words[1:])
	c := &invocation{arguments: a, words: words, env: env, at: at, in: at}
	a.idle = a.idle && c.isInstalled()
	for _, dir := range a.byRole[roleDir] {
		c.in = c.in.subshell()
		c.in.cwd = w.folder(dir, c.in)
	}
	c.Call = &Call{
		Seq: w.nextSeq(), Program: name, Args: texts(words[1:]), Text: quote(words), Cwd: c.in.cwd, Script: at.script,
		Operands: texts(a.operands), Values: a.values, Dynamic: a.dynamic, Doubtful: a.doubtful,
		MayWrap: a.has(traitWraps), MayWrite: c.mayWrite(), Idle: a.idle, Guessed: at.guessed, After: at.after, Branch: at.branch, Skippable: at.skippable,
	}
	if family := withoutVersion(name); family != name && programs()[family] != nil {
		c.Family = family
	}
	if script := a.byRole[roleScript]; len(script) > 0 && !a.has(traitInline) && !script[0].dynamic {
		c.Runs = programName(script[0].text)
		// A pattern names a script from the folder, and agents like to spell the whole path out.
		if rel, isBelow := paths.Rel(c.Cwd, script[0].text); isBelow && c.Cwd != "" && len(c.Operands) > a.subcommands {
			c.Operands[a.subcommands] = rel
		}
	}
	for _, assigned := range env {
		c.Env = append(c.Env, assigned.name+"="+assigned.value.text)
		if found, known := a.option("$" + assigned.name); known && !a.row.has(traitFoldCase) {
			a.byRole[found.role] = append(a.byRole[found.role], assigned.value)
		}
	}
	if strings.EqualFold(name, "git") {
		c.Git = w.gitCall(words[1:], at)
	}
	for _, repository := range a.byRole[roleRepository] {
		c.Cwd = w.folder(repository, c.in)
	}
	w.setMeaning(c)
	return c
}

func (c *invocation) mayWrite() bool {
	onlyBranches := c.has(traitBranch) && len(c.operands) == c.subcommands
	return c.has(traitWrites) && !onlyBranches && !c.onlyLooksUp()
}

// isTransparent is narrow: "timeout --help x" succeeds without running x, and ./timeout may be anything.
func (c *invocation) isTransparent() bool {
	dir, _ := path.Split(c.words[0].text)
	return c.has(traitTransparent) && !c.hasUnknownOption && len(c.byRole[roleCommand]) > 0 &&
		slices.Contains([]string{"", "/bin/", "/usr/bin/"}, dir)
}

// changeState applies what a built-in does to the shell.
func (w *walker) changeState(c *invocation) {
	at := c.at
	switch {
	case c.has(traitChdir):
		w.changeFolder(c)
	case c.Program == "set":
		setOptions(c.words[1:], at)
	case c.Program == "shift":
		at.forget(positional)
	case c.Program == "exit" && isFailure(c.Args):
		w.mayExit = true
	case c.has(traitAlters) || c.Program == "":
		at.alter("`" + c.words[0].text + "`")
		for _, name := range slices.Concat(c.Operands, c.Values) {
			at.forget(name)
		}
	}
	switch {
	case (c.Program == "setopt" || c.Program == "unsetopt") && slices.ContainsFunc(c.Operands, isGlobDots):
		at.dotglob = c.Program == "setopt"
	case c.Program == "unset":
		for _, name := range c.Operands {
			at.takeFromEnvironment(name)
		}
	case c.Program == "shopt" && slices.Contains(c.Operands, "dotglob"):
		at.dotglob = slices.Contains(c.Flags, "-s")
	case c.Program == "read" && at.stdin.found != nil && len(c.Operands) > 0:
		name := c.Operands[len(c.Operands)-1]
		at.set(name, word{text: "$" + name, dynamic: true, origin: new(at.stdin)})
	}
}

func isFailure(exitArguments []string) bool {
	return len(exitArguments) == 1 && len(exitArguments[0]) <= 2 && strings.Trim(exitArguments[0], "0123456789") == "" && strings.Trim(exitArguments[0], "0") != ""
}

func (w *walker) changeFolder(c *invocation) {
	at, name := c.at, strings.ToLower(c.Program)
	target := w.expandTilde("~", at)
	switch {
	case strings.HasPrefix(name, "pop"):
		target = ""
		if len(at.pushed) > 0 {
			target, at.pushed = at.pushed[len(at.pushed)-1], at.pushed[:len(at.pushed)-1]
		}
	case len(c.operands) == 0 && paths.IsAbs(target):
	case len(c.operands) != 1:
		target = ""
	case c.operands[0].text == "-":
		target = at.previousCwd
	default:
		target = w.folder(c.operands[0], at)
	}
	if strings.HasPrefix(name, "push") {
		at.pushed = append(slices.Clone(at.pushed), at.cwd)
	}
	isAbsolute := len(c.operands) == 1 && paths.IsAbs(c.operands[0].text)
	at.cwdUnsure = (at.cwdUnsure && !isAbsolute) || target == "" || !paths.IsDir(target)
	w.noteMove(c, target, isAbsolute)
	at.previousCwd, at.cwd = at.cwd, target
	if at.cwdUnsure {
		w.mayFail(nil, at)
	}
}

// harmlessOptions do not change whether a command runs, or what it gets.
var harmlessOptions = []string{"e", "u", "x", "v", "E", "errexit", "nounset", "xtrace", "verbose", "errtrace", "pipefail"}

func setOptions(words []word, at *scope) {
	for len(words) > 0 {
		text := words[0].text
		if text == "--" || text == "" || (text[0] != '-' && text[0] != '+') {
			if text == "--" {
				words = words[1:]
			}
			at.set(positional, words...)
			at.alter("`set`")
			return
		}
		words = words[1:]
		for _, letter := range text[1:] {
			name := string(letter)
			if letter == 'o' && len(words) > 0 {
				name, words = words[0].text, words[1:]
			}
			switch {
			case name == "pipefail":
				at.pipefail = text[0] == '-'
			case name == "a" || name == "allexport":
				at.exportsAll = text[0] == '-'
				at.alter("`set`")
			case name == "e" || name == "errexit":
				at.errexit = text[0] == '-'
			case !slices.Contains(harmlessOptions, name):
				at.alter("`set`")
			}
		}
	}
}
