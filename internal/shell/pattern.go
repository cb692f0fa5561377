package shell

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/skillgate-dev/skillgate/internal/shell/checks"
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
}

// ParsePattern reads a pattern such as "git push --force".
func ParsePattern(source string) (Pattern, error) {
	words, err := plainWords(source)
	if err != nil {
		return Pattern{}, err
	}
	name := programName(words[0].text)
	a := readArguments(findRow(name, false), words[1:])
	leading := slices.IndexFunc(words[1:], func(w word) bool { return strings.HasPrefix(w.text, "-") })
	if leading < 0 {
		leading = len(a.operands)
	}
	for i, operand := range a.operands {
		a.operands[i].text = strings.TrimPrefix(operand.text, "./")
	}
	leading = min(max(leading, a.subcommands), len(a.operands))
	pattern := Pattern{Source: source, Program: name, Subcommands: texts(a.operands[:leading]), Flags: []string{}, Idle: a.idle}
	pattern.Words = append(texts(a.operands[leading:]), a.values...)
	for _, flag := range a.flags {
		// A cluster is matched by its letters, which follow it.
		if isCluster := len(flag) > 2 && flag[1] != '-' && slices.Contains(a.flags, flag[:2]); !isCluster {
			pattern.Flags = append(pattern.Flags, flag)
		}
	}
	return pattern, nil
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
}

// ParseCheck reads a command such as "CI=1 npm test". Transparent wrappers are peeled off, as they are from a call.
func ParseCheck(source, home string) (Check, error) {
	if _, err := singleCall(source); err != nil {
		return Check{}, err
	}
	call := readCheck(source, "", home)
	if call == nil {
		return Check{}, errors.New("it names no program")
	}
	return Check{Source: source, Text: call.Text, Env: append([]string{}, call.Env...), Run: &call.run.Run}, nil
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
