package shell

import (
	"cmp"
	"os"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// The ways in which a call may outlast its line.
const (
	detachedByShell   = "background"
	detachedByProgram = "submitted"
)

// backgroundJob is a statement that a shell has not waited for.
type backgroundJob struct {
	calls []*Call
	// shell and branch say where it was started.
	shell  int
	branch string
}

// background notes that the calls from index first on were started with &.
func (w *walker) background(first int, at *scope) {
	job := backgroundJob{shell: at.shell, branch: at.branch}
	for _, call := range w.calls[first:] {
		if call.Detached == "" {
			call.Detached = detachedByShell
			job.calls = append(job.calls, call)
		}
	}
	w.unawaited = append(w.unawaited, job)
}

// followJobs notes what a call means for the lifetime of others. inner are those that it runs.
func (w *walker) followJobs(c *invocation, inner []*Call) {
	switch {
	case c.has(traitReaps):
		w.reap(c)
	case c.has(traitDetaches) && !c.waits():
		c.Detached = detachedByProgram
		for _, call := range inner {
			call.Detached = detachedByProgram
		}
	}
}

func (c *invocation) waits() bool { return c.has(traitWaits) || c.setsAny(c.row.waitsWith) }

// setsAny reports whether the call has one of a list of option:value, in two words or in one.
func (c *invocation) setsAny(list string) bool {
	for setting := range strings.SplitSeq(list, ",") {
		name, value, isSetting := strings.Cut(setting, ":")
		for i, arg := range c.Args {
			if c.has(traitFoldCase) {
				arg = strings.ToLower(arg)
			}
			if isSetting && (arg == name+value || (i > 0 && c.Args[i-1] == name && arg == value)) {
				return true
			}
		}
	}
	return false
}

// languageOfScript goes by the first line of a job's script, as a scheduler does. An interpreter takes any file for its own.
func (w *walker) languageOfScript(c *invocation, file File) string {
	if !c.has(traitDetaches) {
		return c.row.language
	}
	if line, has := strings.CutPrefix(w.head(file.Path), "#!"); has {
		return cmp.Or(languageOfShebang(line), "other")
	}
	return c.row.language
}

// reap ends the jobs of the same shell, the latest first. A wait inside another of its background jobs is not theirs.
func (w *walker) reap(c *invocation) {
	left := len(w.unawaited)
	switch {
	// This signal only asks whether a job is alive.
	case slices.Contains(c.Args, "-0"):
		return
	case slices.Equal(c.Operands, []string{"$!"}):
		left = 1
	}
	for i := len(w.unawaited) - 1; i >= 0 && left > 0; i-- {
		job := w.unawaited[i]
		if job.shell != c.at.shell || (c.at.jobBranch != "" && !strings.HasPrefix(job.branch, c.at.jobBranch)) {
			continue
		}
		for _, call := range job.calls {
			call.Detached = ""
		}
		w.unawaited = slices.Delete(w.unawaited, i, i+1)
		left--
	}
}

// handOver walks what `skillgate run` is given. A single word with a space in it is a whole command.
func (w *walker) handOver(c *invocation) (implied []*Call) {
	words, first := c.byRole[roleCommand], len(w.calls)
	c.Hands = &Handover{Words: texts(words), Dynamic: slices.ContainsFunc(words, func(each word) bool { return each.dynamic })}
	if len(words) == 1 && strings.Contains(words[0].text, " ") && !w.namesFile(words[0], c.at) {
		implied = w.bash(words[0].text, c.newShell())
	} else {
		env, command := cutAssignments(slices.Clone(c.env), words)
		implied = w.run(command, env, c.at)
	}
	for _, call := range w.calls[first:] {
		call.Handed = true
	}
	c.Last = w.seq
	return implied
}

// Handover is the command that a call of `skillgate run` is given.
type Handover struct {
	Words []string `json:"words"`
	// Dynamic says that some of it is only known at run time.
	Dynamic bool `json:"dynamic,omitempty"`
}

var plainCommand = regexp.MustCompile(`^[\w ./,:=+@%-]*$`)

// LiteralWords gives the words that a program gets from a command; nil if the command needs a shell for more than its quotes.
func LiteralWords(command string) (words []string) {
	if plainCommand.MatchString(command) {
		return strings.Fields(command)
	}
	for _, each := range (&bashWalker{newWalker(""), command}).words(plainArguments(command), &scope{state: newState("", "")}) {
		if each.dynamic || each.glob != "" {
			return nil
		}
		words = append(words, each.text)
	}
	return words
}

// GlobbedWords is LiteralWords for a command that may have globs. They are filled in from dir, or kept if that is "".
func GlobbedWords(command, dir string) []string {
	// The library cannot expand <(…), and does not bound what braces make.
	if strings.ContainsAny(command, "({") {
		return nil
	}
	config := &expand.Config{Env: expand.ListEnviron("PWD=" + dir)}
	if dir != "" {
		config.ReadDir2 = os.ReadDir
	}
	words, _ := expand.Fields(config, plainArguments(command)...) // On an error there are none.
	return words
}

// plainArguments gives nil unless a command is one call, without variables or redirects.
func plainArguments(command string) []*syntax.Word {
	statements, err := parse(command)
	call, callErr := singleCall(command)
	if err != nil || callErr != nil || len(statements[0].Redirs) > 0 || len(call.Assigns) > 0 || strings.ContainsAny(command, "$`~") {
		return nil
	}
	return call.Args
}
