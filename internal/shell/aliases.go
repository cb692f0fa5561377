package shell

import (
	"cmp"
	_ "embed"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/skillgate-dev/skillgate/internal/base/git"
	"github.com/skillgate-dev/skillgate/internal/base/paths"
)

var (
	//go:embed git_commands.txt
	gitCommandsText string
	// gitCommands are git's own, which no alias can replace.
	gitCommands = sync.OnceValue(func() []string { return strings.Fields(gitCommandsText) })
)

// inheritedSettings is the variable that holds the -c options which git hands down to a shell alias.
const inheritedSettings = "git -c"

// gitAlias gives what the sub-command of a call of git stands for, and its position among the words.
func (w *walker) gitAlias(c *invocation) (value string, position int, isAlias bool) {
	if c.Git == nil || c.Git.Command == "" {
		return "", 0, false
	}
	name := strings.ToLower(c.Git.Command)
	if slices.Contains(gitCommands(), c.Git.Command) || w.entered["alias "+name] {
		return "", 0, false
	}
	value, isAlias = w.definedAliases[name]
	if !isAlias {
		value, isAlias = git.Aliases(c.Cwd, w.variables)[name]
	}
	for _, setting := range w.commandSettings(c) {
		key, given, _ := strings.Cut(setting.text, "=")
		if strings.EqualFold(key, "alias."+name) {
			value, isAlias = given, true
		}
	}
	return value, len(c.Git.Options) + 1, isAlias
}

// runAlias walks what an alias stands for, in place of the call.
func (w *walker) runAlias(c *invocation, value string, position int) []*Call {
	mark := "alias " + strings.ToLower(c.Git.Command)
	w.entered[mark] = true
	defer delete(w.entered, mark)
	c.isWrapper, c.MayWrite = true, false
	defer func() { c.Last = w.seq }()
	arguments := c.words[position+1:]
	text, isShell := strings.CutPrefix(value, "!")
	if !isShell {
		return w.run(slices.Concat(c.words[:position], w.splitWords(word{text: value}, c.at), arguments), c.env, c.at)
	}
	inner := c.newShell()
	if top, found := paths.FindUp(c.Cwd, ".git"); found {
		inner.cwd = top
	}
	inner.set(inheritedSettings, w.commandSettings(c)...)
	inner.set(positional, arguments...)
	if len(arguments) > 0 {
		text += ` "$@"`
	}
	first := len(w.calls)
	w.mayFail(c.Call, c.at)
	w.bash(text, inner)
	obstruct(w.calls[first:], "it runs inside an alias")
	return nil
}

// noteAlias remembers one that the line itself defines.
func (w *walker) noteAlias(c *invocation) {
	if c.Git == nil || c.Git.Command != "config" || len(c.Operands) < 3 {
		return
	}
	last := len(c.Operands) - 1
	if name, isAlias := strings.CutPrefix(strings.ToLower(c.Operands[last-1]), "alias."); isAlias {
		w.definedAliases[name] = c.Operands[last]
	}
}

// commandSettings gives those of the call's variables and options as key=value, the strongest last.
func (w *walker) commandSettings(c *invocation) (settings []word) {
	count, _ := strconv.Atoi(w.variable(c, "GIT_CONFIG_COUNT").text) // Git refuses to run with anything but a number.
	for i := range min(count, maxFields) {
		value := w.variable(c, "GIT_CONFIG_VALUE_"+strconv.Itoa(i))
		value.text = w.variable(c, "GIT_CONFIG_KEY_"+strconv.Itoa(i)).text + "=" + value.text
		settings = append(settings, value)
	}
	settings = slices.Concat(settings, c.at.variables[inheritedSettings], c.byRole[roleSetting])
	for _, setting := range c.byRole[roleSettingFrom] {
		key, name, _ := strings.Cut(setting.text, "=")
		value := w.variable(c, name)
		settings = append(settings, word{text: key + "=" + cmp.Or(value.text, "$"+name), dynamic: value.dynamic || value.text == ""})
	}
	return settings
}

// variable gives what a call finds in its environment, as far as that is known.
func (w *walker) variable(c *invocation, name string) word {
	for _, assigned := range slices.Backward(c.env) {
		if assigned.name == name {
			return assigned.value
		}
	}
	if value, known := c.at.variables[name]; known {
		return joinWords(value)
	}
	return word{text: w.variables[name]}
}
