package shell

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/shell/checks"
	"github.com/skillgate-dev/skillgate/internal/shell/options"
)

// Pattern is a policy's description of calls, in the terms of Call.
type Pattern struct {
	Source  string `json:"source"`
	Program string `json:"program"`
	// Subcommands must start the call's operands.
	Subcommands []string `json:"subcommands"`
	// Flags must all be among the call's.
	Flags []string `json:"flags"`
	// Words come after a flag in the pattern; each must be an operand or an option's value.
	Words []string `json:"words"`
	// Idle says that the pattern is itself about a dry run or a call for help.
	Idle bool `json:"idle,omitempty"`
	// Dashes says that the call must have a --, or name paths as if it had.
	Dashes bool `json:"dashes,omitempty"`
	// Variables must be in the call's environment, as NAME=value. The value * is any.
	Variables []string `json:"variables,omitempty"`
	// Means is a second form that a call may match. It is left out where it says no more than the first.
	Means *Means `json:"means,omitempty"`
}

// ParsePattern reads a pattern such as "git push --force".
func ParsePattern(source string) (Pattern, error) {
	words, err := plainWords(withSlashes(source))
	if err != nil {
		return Pattern{}, err
	}
	a := readCall(programName(words[0].text), false, words[1:])
	leading := slices.IndexFunc(words[1:], func(w word) bool { return strings.HasPrefix(w.text, "-") })
	if leading < 0 {
		leading = len(a.operands)
	}
	leading = min(max(leading, a.subcommands), len(a.operands))
	pattern := writtenPattern(a, leading)
	pattern.Source = source
	pattern.Dashes = asksForDashes(a)
	pattern.Variables = plainAssignments(withSlashes(source))
	if isAboutCmdlet(a) {
		a = readCall(a.name, true, words[1:])
	}
	means := meansOf(a, min(max(leading, len(a.path)), len(a.operands)))
	if means.addsTo(pattern) {
		pattern.Means = &means
	}
	return pattern, nil
}

func writtenPattern(a *arguments, leading int) Pattern {
	operands := texts(a.operands)
	for i, operand := range operands {
		operands[i] = strings.TrimPrefix(operand, "./")
	}
	var flags []string
	for _, flag := range a.given {
		flags = append(flags, flag.written)
	}
	return Pattern{
		Program: a.name, Subcommands: operands[:leading:leading], Flags: withoutClusters(flags),
		Words: append(operands[leading:], a.values...), Idle: a.idle,
	}
}

// isAboutCmdlet tells "rm -Recurse" from "rm -rf": a name that a Unix program has too needs three letters of a parameter.
func isAboutCmdlet(a *arguments) bool {
	cmdlet := options.Cmdlet(a.name)
	if cmdlet == nil {
		return false
	}
	return a.row == unknownProgram || slices.ContainsFunc(a.given, func(flag givenFlag) bool {
		name, _, _ := strings.Cut(flag.written, ":")
		_, isParameter := cmdlet.Find(name)
		return isParameter && len(name) > 3 && name[1] != '-'
	})
}

// asksForDashes is false where the -- only keeps the pattern's own operands from being options.
func asksForDashes(a *arguments) bool {
	tellsPaths := a.name == "git" && len(a.path) > 0 && (a.path[0] == "checkout" || a.path[0] == "reset")
	return a.pastDashes && (a.beforeDashes == len(a.operands) || tellsPaths)
}

func plainWords(source string) ([]word, error) {
	call, err := singleCall(source)
	if err != nil {
		return nil, err
	}
	words := (&bashWalker{newWalker(""), source}).words(call.Args, &scope{state: newState("", "")})
	if len(words) == 0 {
		return nil, errors.New("it names no program")
	}
	return words, nil
}

func plainAssignments(source string) (assignments []string) {
	call, err := singleCall(source)
	if err != nil {
		return nil
	}
	for _, assign := range call.Assigns {
		value := (&bashWalker{newWalker(""), source}).joined(assign.Value, &scope{state: newState("", "")})
		assignments = append(assignments, assign.Name.Value+"="+value.text)
	}
	return assignments
}

func singleCall(source string) (*syntax.CallExpr, error) {
	statements, err := parse(source)
	if err != nil {
		return nil, fmt.Errorf("it does not parse as a command: %w", err)
	}
	if len(statements) == 1 && !statements[0].Background && !statements[0].Negated {
		if call, is := statements[0].Cmd.(*syntax.CallExpr); is {
			return call, nil
		}
	}
	return nil, errors.New("it must be one command, without &&, ; or a pipe")
}

// Check is a command that a policy wants to have passed, in the terms of Call.
type Check struct {
	Source string   `json:"source"`
	Text   string   `json:"text"`
	Env    []string `json:"env"`
	// Run stays out of the JSON, by which a proof is named: a pass must outlast a change of the table.
	Run *checks.Run `json:"-"`
	// Typed is the Text of a call that keeps the backslashes of Source, if that has a Windows path.
	Typed string `json:"-"`
}

// ParseCheck reads a command such as "CI=1 npm test". Transparent wrappers are peeled off, as they are from a call.
func ParseCheck(source, home string) (Check, error) {
	if _, err := singleCall(withSlashes(source)); err != nil {
		return Check{}, err
	}
	call := readCheck(source, "", home)
	if call == nil {
		return Check{}, errors.New("it names no program")
	}
	return Check{Source: source, Text: call.Text, Env: append([]string{}, call.Env...), Run: &call.run.Run, Typed: typedText(source, home)}, nil
}

// ScriptOf gives the local script that a check runs, as it is written; "" if there is none.
func ScriptOf(source string) string {
	call := readCheck(source, "", "")
	switch {
	case call == nil:
		return ""
	case call.Runs != "" && len(call.Operands) > 0:
		return paths.Slashes(call.Operands[0])
	case strings.ContainsAny(call.spelling[0].text, `/\`):
		return paths.Slashes(call.spelling[0].text)
	}
	return ""
}

// Line writes assignments (NAME=value) and words as the shell line that runs them.
func Line(assignments, words []string) string {
	var parts []string
	for _, assignment := range assignments {
		name, value, _ := strings.Cut(assignment, "=")
		parts = append(parts, name+"="+quote([]word{{text: value}}))
	}
	for _, text := range words {
		parts = append(parts, "'"+strings.ReplaceAll(text, "'", `'\''`)+"'")
	}
	return strings.Join(parts, " ")
}

// IsKnownProgram reports whether the pattern's program has a row, runs no other program and has no other name.
func (p Pattern) IsKnownProgram() bool {
	row := programs().find(p.Program)
	return row != nil && row.language == "" && !row.has(traitWraps) && !slices.ContainsFunc(row.first, role.takesRest)
}

// MaySpellOutText reports whether a call that fits the pattern may show what it leaves in a file.
func (p Pattern) MaySpellOutText() bool {
	row := findRow(p.Program, true)
	for _, name := range p.Subcommands {
		row = cmp.Or(row.subs[name], row)
	}
	traits := slices.Clone(row.traits)
	for _, o := range row.options {
		traits = append(traits, o.trait)
	}
	prints := slices.ContainsFunc(traits, func(t trait) bool {
		return t == traitEchoes || t == traitFormats || t == traitPasses || t == traitInPlace
	})
	isFileTool := slices.ContainsFunc(append(slices.Concat(row.first, row.last), row.rest), func(r role) bool {
		return r == roleWrite || r == roleDelete || r == roleDest || r == roleContent
	})
	return prints || isFileTool || row.language != "" || p.Program == "patch" || slices.Contains(p.Subcommands, "apply")
}
