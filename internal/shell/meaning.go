package shell

import (
	"path"
	"slices"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/shell/options"
)

// Meaning is what a call's operands come to, where they can be spelled in other ways.
type Meaning struct {
	// Skip counts the operands up to the program that this is about, when an unknown program may be wrapping it.
	Skip int `json:"skip,omitempty"`
	// Command holds the operands whose order matters, each in its usual spelling.
	Command []string `json:"command,omitempty"`
	// Targets are the paths or refs that follow in any order, in all their usual spellings.
	Targets []string `json:"targets,omitempty"`
	// Open holds the known start of each target that only a run would tell.
	Open []string `json:"open,omitempty"`

	// flags are the options that the operands imply.
	flags []string
}

// unorderedRoles are those of operands that are all treated alike.
var unorderedRoles = []role{roleDelete, roleTrash, roleWrite, roleMkdir}

// setMeaning sets what patterns see of a call beside its words.
func (w *walker) setMeaning(c *invocation) {
	meaning := meaningOf(c.arguments, c.in)
	c.Flags = c.spellings(meaning.flags)
	if inner, skip := c.wrappedArguments(); inner != nil {
		meaning = meaningOf(inner, c.in)
		meaning.Skip = skip
		c.Flags = distinct(append(c.Flags, inner.spellings(meaning.flags)...))
	}
	if len(meaning.Open) > 0 || !slices.Equal(slices.Concat(meaning.Command, meaning.Targets), c.Operands) || len(meaning.Targets) > 1 {
		c.Meaning = &meaning
	}
	c.Variables = w.listVariables(c)
	if c.at.powerShell {
		c.Aliases = aliasesOf(c.Program)
	}
	if c.Git != nil {
		for _, setting := range w.commandSettings(c) {
			c.Settings = append(c.Settings, usualSetting(setting))
		}
	}
}

func aliasesOf(program string) []string {
	cmdlet := options.Cmdlet(program)
	if cmdlet == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(cmdlet.Names), func(name string) bool { return strings.EqualFold(name, program) })
}

// wrappedArguments reads what an unknown program may be running as that program would.
func (c *invocation) wrappedArguments() (inner *arguments, skip int) {
	if !c.MayWrap || len(c.operands) == 0 {
		return nil, 0
	}
	if c.Program == "" && options.Program("git").Sub(c.operands[0].text) != nil {
		return readCall("git", false, c.words[1:]), 0
	}
	for i, operand := range c.operands {
		name := programName(operand.text)
		if options.Program(name) != nil {
			position := slices.Index(c.words[1:], operand) + 1
			return readCall(name, false, c.words[position+1:]), i + 1
		}
	}
	return nil, 0
}

func meaningOf(a *arguments, at *scope) Meaning {
	m := Meaning{Command: slices.Clone(a.path)}
	operands := a.operands[len(a.path):]
	if a.pastDashes {
		m.flags = []string{dashes}
	}
	switch {
	case a.name == "git" && len(a.path) > 0 && m.readGit(a, operands, at):
	case len(a.row.first)+len(a.row.last) == 0 && slices.Contains(unorderedRoles, a.row.rest) && a.subcommands == 0:
		for _, operand := range a.byRole[a.row.rest] {
			m.Targets = append(m.Targets, pathSpellings(operand, at)...)
		}
	default:
		for _, operand := range operands {
			m.Command = append(m.Command, usualPath(operand, at))
		}
	}
	m.Targets = distinct(m.Targets)
	return m
}

// cleanPath gives one spelling to ./a, a/ and a//b/.., and leaves what may be no path.
func cleanPath(text string) string {
	if !strings.Contains(text, "/") || strings.Contains(text, "://") || strings.HasPrefix(text, "//") && len(text) > 2 {
		return text
	}
	return path.Clean(text)
}

// usualPath is relative for a path in the call's folder.
func usualPath(operand word, at *scope) string {
	if operand.dynamic || len(operand.text) > maxPathBytes {
		return operand.text
	}
	text := operand.text
	if at.powerShell || paths.HasDrive(at.cwd) {
		text = paths.Slashes(text)
	}
	if at.cwd != "" && (paths.IsAbs(text) || strings.HasPrefix(text, "../")) {
		if rel, isBelow := paths.Rel(at.cwd, paths.Join(at.cwd, text)); isBelow {
			return rel
		}
	}
	return cleanPath(text)
}

func pathSpellings(operand word, at *scope) []string {
	usual := usualPath(operand, at)
	if operand.dynamic || at.cwd == "" || usual == "" || len(usual) > maxPathBytes {
		return []string{usual}
	}
	return []string{usual, paths.Join(at.cwd, usual)}
}
