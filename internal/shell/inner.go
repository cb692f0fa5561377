package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/skillgate-dev/skillgate/internal/shell/recipes"
)

// runInner walks whatever a call runs: a wrapped call, shell text, a script, or code.
func (w *walker) runInner(c *invocation) {
	if c.has(traitSameShell) {
		defer c.at.lend(c.env)()
	}
	if script := c.byRole[roleScript]; len(script) > 0 && c.setsAny(c.row.commandWith) {
		c.byRole[roleCommand] = script
	}
	first := len(w.calls)
	switch {
	case c.has(traitFind):
		w.find(c)
	case c.has(traitLists):
		w.listItems(c)
	case len(c.byRole[roleLine]) > 0:
		for _, line := range c.byRole[roleLine] {
			w.runText(c, line, c.newShell())
		}
	case len(c.byRole[roleCommand])+len(c.byRole[roleSplit]) > 0:
		w.runWrapped(c)
	case len(c.byRole[roleModule]) > 0:
		w.runModule(c)
	case len(c.byRole[roleLines]) > 0 && c.row.language == languageCmd:
		w.runText(c, cmdLine(c.byRole[roleLines]), c.newShell())
	case len(c.byRole[roleLines]) > 0:
		w.runText(c, joinWords(c.byRole[roleLines]), c.newShell())
	case len(c.byRole[roleCode]) > 0, c.row.language != "" && !c.has(traitNoStdin):
		w.interpret(c)
	case c.row == unknownProgram, recipes.For(c.Program) != nil:
		w.runExecutable(c)
	}
	if c.MayWrap && len(w.calls) == first {
		w.guessWrapped(c)
	}
	obstruct(w.calls[first:], "it runs inside "+c.Program)
}

// child is the scope of a call that this one starts.
func (c *invocation) child() *scope {
	inner := c.in.copy()
	if !c.has(traitSameShell) {
		inner = c.in.subshell()
		inner.alter("`" + c.Program + "`")
		c.handDown(inner.state)
	}
	for name := range strings.SplitSeq(c.row.folderIn, ",") {
		if name != "" && c.at.cwd != "" {
			inner.set(name, word{text: c.at.cwd})
		}
	}
	inner.nested = true
	return inner
}

// newShell is the scope of shell text that this call runs. Variables of the outer shell count as exported.
func (c *invocation) newShell() *scope {
	inner := c.child()
	if !c.has(traitSameShell) {
		inner.altered, inner.pipefail, inner.errexit = c.at.altered, slices.Contains(c.Values, "pipefail"), false
		inner.forget(positional)
		inner.shell = c.Seq
	}
	for _, assigned := range c.env {
		inner.set(assigned.name, assigned.value)
		inner.alterEnvironment("setting " + assigned.name)
	}
	return inner
}

func (w *walker) runWrapped(c *invocation) {
	c.isWrapper = true
	words, env, inner := c.byRole[roleCommand], c.passedOn(), c.child()
	for _, joined := range c.byRole[roleSplit] {
		words = append(w.splitWords(joined, inner), words...)
	}
	if c.has(traitAssigns) {
		env, words = cutAssignments(env, words)
	}
	if len(words) == 0 {
		c.isWrapper = false
		return
	}
	if c.has(traitJoins) && strings.Contains(words[0].text, " ") {
		w.runText(c, words[0], c.newShell())
		return
	}
	if version := strings.LastIndexByte(words[0].text, '@'); c.has(traitPackages) && version > 0 {
		words = append([]word{{text: words[0].text[:version]}}, words[1:]...)
	}
	if c.has(traitAppends) {
		words, inner.stdin = w.withInput(words, c), stream{unknown: true}
	}
	w.run(words, env, inner)
}

// cutAssignments moves the NAME=value words at the start of a command to its environment.
func cutAssignments(env []assignment, words []word) ([]assignment, []word) {
	for len(words) > 0 {
		name, value, is := strings.Cut(words[0].text, "=")
		if !is || !syntax.ValidName(name) {
			break
		}
		env, words = append(slices.Clone(env), assignment{name, word{text: value, dynamic: words[0].dynamic}}), words[1:]
	}
	return env, words
}

// withInput puts the words that xargs reads into its command. If they are known, so are the paths that they name.
func (w *walker) withInput(words []word, c *invocation) []word {
	stdin := c.at.stdin
	if stdin.isKnown() && len(stdin.text) <= maxPathBytes && !strings.ContainsAny(stdin.text, `'"\`) && strings.TrimSpace(stdin.text) != "" {
		stdin.found = &search{}
		for field := range strings.FieldsSeq(stdin.text) {
			stdin.found.places = append(stdin.found.places, w.locate(word{text: field}, c.in)...)
		}
	}
	input := word{text: "{}", dynamic: true, origin: &stdin}
	if placeholders := c.byRole[rolePlaceholder]; len(placeholders) > 0 {
		input.text = placeholders[0].text
	} else if !c.has(traitReplaces) && (!c.has(traitJoins) || !slices.Contains(texts(words), "{}")) {
		return append(slices.Clone(words), input)
	}
	return replacePlaceholder(words, input)
}

func replacePlaceholder(words []word, placeholder word) []word {
	words = slices.Clone(words)
	for i, w := range words {
		if w.text == placeholder.text {
			words[i] = placeholder
		} else if strings.Contains(w.text, placeholder.text) {
			words[i].dynamic = true
		}
	}
	return words
}

func (w *walker) splitWords(joined word, at *scope) []word {
	if statements, err := w.parse(joined.text); err == nil && len(statements) == 1 {
		if call, is := statements[0].Cmd.(*syntax.CallExpr); is {
			return (&bashWalker{w, joined.text}).words(call.Args, at)
		}
	}
	return []word{{text: joined.text, dynamic: true}}
}

// runText walks shell text that a call was given as an argument.
func (w *walker) runText(c *invocation, text word, inner *scope) {
	c.isWrapper = !c.MayWrite && !c.has(traitNoStdin)
	if text.origin != nil && !text.origin.unknown {
		w.runStream(c, *text.origin, inner)
		return
	}
	w.runSourceRepeatedly(c, text.text, inner)
}

// runSource walks text in a language; origin is the script that holds it.
func (w *walker) runSource(language, source, origin string, inner *scope) {
	switch language {
	case "", languageShell:
		w.bash(source, inner)
	case languagePowerShell:
		w.powerShell(source, inner)
	case languageCmd:
		w.cmd(source, inner)
	default:
		w.runProgramText(language, source, origin, inner)
	}
}
