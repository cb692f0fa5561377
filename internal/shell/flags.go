package shell

import (
	"cmp"
	"slices"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/shell/options"
)

// dashes is the flag of a call that has a --, or that names paths as if it had one.
const dashes = "--"

// givenFlag is an option as a call has it. Option is zero for one whose spellings are not known.
type givenFlag struct {
	options.Option
	written string
	// isGlobal says that it is the program's own, and comes before the sub-command.
	isGlobal bool
}

// globalFlag tells git's own -C from that of git switch.
func (a *arguments) globalFlag(name string) string { return a.name + " " + name }

// readCall reads the arguments of the program with a name.
func readCall(name string, powerShell bool, words []word) *arguments {
	a := &arguments{row: findRow(name, powerShell), name: name, syntax: options.Program(name), byRole: map[role][]word{}}
	if powerShell && (a.row == unknownProgram || a.row == cmdlets()[strings.ToLower(name)]) {
		a.syntax = cmp.Or(options.Cmdlet(name), a.syntax)
	}
	a.read(words)
	return a
}

// followSyntax moves to the options of the sub-command that an operand names.
func (a *arguments) followSyntax(operand word) {
	if len(a.operands) != len(a.path) || !a.syntax.HasSubs() || a.pastDashes {
		return
	}
	sub := a.syntax.Sub(operand.text)
	switch {
	case sub != nil:
		a.syntax, a.path = sub, append(a.path, sub.Names[0])
	case len(a.path) == 0:
		a.syntax = nil
	}
}

// noteFlag records an option, and takes back the trait of the one that it undoes.
func (a *arguments) noteFlag(name string) {
	spelled, known := a.syntax.Find(name)
	if !known && a.syntax.IsCmdlet() {
		spelled.Names = []string{strings.ToLower(name)}
	}
	a.given = append(a.given, givenFlag{spelled, name, known && len(a.operands) == 0 && a.syntax.HasSubs()})
	if undone, listed := a.listedOption(spelled.Undoes...); listed {
		a.traits = slices.DeleteFunc(a.traits, func(t trait) bool { return t == undone.trait })
	}
}

// inEffect leaves out the options that a later one undoes.
func (a *arguments) inEffect() (flags []givenFlag) {
	undone := map[string]bool{}
	for _, flag := range slices.Backward(a.given) {
		if !undone[flag.Name()] {
			flags = append(flags, flag)
		}
		for _, name := range flag.Undoes {
			undone[name] = true
		}
	}
	slices.Reverse(flags)
	return flags
}

// spellings gives every name of each option in effect, and of those that the operands imply.
func (a *arguments) spellings(implied []string) []string {
	var global, own []string
	for _, flag := range a.inEffect() {
		if !flag.isGlobal {
			own = append(append(own, flag.written), flag.Names...)
			continue
		}
		global = append(global, a.globalFlag(flag.Name()))
		for _, name := range flag.Names {
			if _, isTaken := a.syntax.Find(name); !isTaken || len(a.path) == 0 {
				global = append(global, name)
			}
		}
	}
	return distinct(slices.Concat(global, a.syntax.Complete(distinct(append(own, implied...)))))
}

// hasFlag reports whether an option is in effect, given its usual name.
func (a *arguments) hasFlag(names ...string) bool {
	return slices.ContainsFunc(a.inEffect(), func(flag givenFlag) bool { return !flag.isGlobal && slices.Contains(names, flag.Name()) })
}

// withoutClusters drops a word such as -rf, which is matched by its letters.
func withoutClusters(flags []string) []string {
	kept := []string{}
	for _, flag := range flags {
		if isCluster := len(flag) > 2 && strings.HasPrefix(flag, "-") && flag[1] != '-' && slices.Contains(flags, flag[:2]); !isCluster {
			kept = append(kept, flag)
		}
	}
	return kept
}

func distinct(texts []string) []string {
	if len(texts) < 2 {
		return texts
	}
	seen := map[string]bool{}
	return slices.DeleteFunc(texts, func(text string) bool {
		isRepeat := seen[text]
		seen[text] = true
		return isRepeat
	})
}
