package shell

import (
	"maps"
	"slices"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/shell/options"
)

// arguments are a call's words, read by its program's row.
type arguments struct {
	// row is that of the innermost sub-command.
	row      *program
	options  map[string]option
	traits   []trait
	byRole   map[role][]word
	operands []word
	// subcommands counts the operands that are sub-commands.
	subcommands       int
	values            []string
	dynamic, doubtful []int
	hasUnknownOption  bool
	// idle says that a dry run or help is in effect. afterUnknown says that the last word was an option that may take the next.
	idle, afterUnknown bool
	// pastDashes says that a -- came before, and beforeDashes counts the operands before it.
	pastDashes   bool
	beforeDashes int

	// name is the program's. syntax spells the options of the innermost sub-command, and path holds the usual names of those that lead there.
	name   string
	syntax *options.Command
	path   []string
	given  []givenFlag
}

func (a *arguments) has(t trait) bool { return a.row.has(t) || slices.Contains(a.traits, t) }

func (a *arguments) onlyLooksUp() bool { return a.idle || (a.has(traitLookup) && !a.has(traitActs)) }

// takesRest reports whether everything from an argument of this role on belongs to what the program runs.
func (r role) takesRest() bool {
	return r == roleCommand || r == roleLines || r == roleModule || r == roleScript
}

func readArguments(row *program, words []word) *arguments {
	a := &arguments{row: row, byRole: map[role][]word{}}
	a.read(words)
	return a
}

func (a *arguments) read(words []word) {
	row := a.row
	optionsEnded, afterUnknown := row.has(traitNoOptions), false
	if row.has(traitBundled) && len(words) > 0 && !words[0].dynamic && !strings.HasPrefix(words[0].text, "-") {
		words = append([]word{{text: "-" + words[0].text}}, words[1:]...)
	}
	for len(words) > 0 {
		current := words[0]
		if _, listed := a.row.options["--"]; !optionsEnded && current.text == "--" && !listed {
			// After the -- of a program that may be a wrapper come the options of what it runs.
			optionsEnded, afterUnknown, words = !a.has(traitWraps), false, words[1:]
			a.pastDashes, a.beforeDashes = true, len(a.operands)
			continue
		}
		if !optionsEnded && a.isOption(current.text) {
			words, afterUnknown = a.readOption(words)
			continue
		}
		a.followSyntax(current)
		index := len(a.operands) - a.subcommands
		if sub := a.row.subs[current.text]; sub != nil && index == 0 {
			a.descend(sub)
		} else if index < len(a.row.first) && a.row.first[index].takesRest() && len(a.byRole[roleCode]) == 0 {
			a.byRole[a.row.first[index]] = words
			a.addOperands(words[:1])
			a.readTail(words[1:])
			break
		} else if afterUnknown || a.has(traitUnordered) {
			a.doubtful = append(a.doubtful, len(a.operands))
		}
		a.addOperands(words[:1])
		words, afterUnknown, a.afterUnknown = words[1:], false, false
	}
	a.assignRoles()
}

func (a *arguments) addOperands(words []word) {
	for _, w := range words {
		if w.dynamic {
			a.dynamic = append(a.dynamic, len(a.operands))
		}
		a.operands = append(a.operands, w)
	}
}

// readTail lets patterns see the arguments that belong to a script or a wrapped call.
func (a *arguments) readTail(words []word) {
	tail := readArguments(unknownProgram, words)
	for _, index := range tail.doubtful {
		a.doubtful = append(a.doubtful, len(a.operands)+index)
	}
	a.addOperands(tail.operands)
	a.given = append(a.given, tail.given...)
	a.values = append(a.values, tail.values...)
	a.pastDashes = a.pastDashes || tail.pastDashes
}

// descend moves to a sub-command, which keeps the valued options of its program where it has none of that name.
func (a *arguments) descend(sub *program) {
	if a.options == nil {
		a.options = map[string]option{}
	}
	maps.Copy(a.options, a.row.options)
	// git's -C is not commit's, but conda's -n is run's too.
	if len(sub.first) == 0 || !sub.first[0].takesRest() {
		maps.DeleteFunc(a.options, func(name string, o option) bool { return o.role != "" && len(name) == 2 })
	}
	a.row = sub
	a.subcommands++
}

// option gives what an option does, in whichever spelling the row lists it.
func (a *arguments) option(name string) (option, bool) {
	spelled, isSpelled := a.syntax.Find(name)
	found, isListed := a.listedOption(append([]string{name}, spelled.Names...)...)
	if a.syntax.IsCmdlet() {
		// Most parameters can also be given by position, so a value that has no role stays an operand.
		return found, isListed
	}
	if spelled.Value == options.Required && found.role == "" {
		found.role = roleText
	}
	return found, isListed || isSpelled
}

func (a *arguments) listedOption(names ...string) (option, bool) {
	for _, name := range names {
		if found, known := a.row.option(name); known {
			return found, true
		}
		if found, known := a.options[name]; known {
			return found, true
		}
	}
	return option{}, false
}

func (a *arguments) isOption(text string) bool {
	if a.row.has(traitKeyed) {
		return strings.Contains(text, "=")
	}
	_, listed := a.row.options[text]
	if !listed && a.row.has(traitFoldCase) {
		_, listed = a.row.options[strings.ToLower(text)]
	}
	return listed || (len(text) > 1 && text[0] == '-')
}

// readOption reads the option that words start with. It gives the words left, and whether the next may be its value.
func (a *arguments) readOption(words []word) ([]word, bool) {
	text := words[0].text
	name, value, attached := strings.Cut(text, "=")
	if a.row.has(traitFoldCase) || a.syntax.IsCmdlet() {
		name, value, attached = strings.Cut(text, ":")
	}
	_, listed := a.option(name)
	if listed || text[0] != '-' || text[1] == '-' || a.row.has(traitLongFlags) || a.syntax.IsCmdlet() {
		return a.readNamed(name, value, attached, words)
	}
	if len(name) > 2 {
		a.given = append(a.given, givenFlag{written: name})
	}
	afterUnknown := false
	for i := 1; ; i++ {
		// After an unknown option, all the rest of the word may be its value.
		afterUnknown = afterUnknown || a.afterUnknown
		a.afterUnknown = afterUnknown
		letter := "-" + text[i:i+1]
		found, _ := a.option(letter)
		spelled, _ := a.syntax.Find(letter)
		if rest := text[i+1:]; found.role != "" || spelled.Value == options.Optional || rest == "" || !isAlphanumeric(rest[0]) {
			return a.readNamed(letter, strings.TrimPrefix(rest, "="), rest != "", words)
		}
		a.readNamed(letter, "", false, words[:1])
	}
}

func isAlphanumeric(c byte) bool { return '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z' }

func (a *arguments) readNamed(name, value string, attached bool, words []word) ([]word, bool) {
	found, known := a.option(name)
	isOff := strings.EqualFold(value, "$false")
	if !isOff {
		a.noteFlag(name)
	}
	a.hasUnknownOption = a.hasUnknownOption || !known
	a.noteIdle(name, value, attached, words[1:])
	if found.trait != "" && !isOff {
		a.traits = append(a.traits, found.trait)
	}
	if found.trait == traitSkips && len(a.operands) == 0 && len(a.row.first) > 1 {
		shorter := *a.row
		shorter.first, a.row = shorter.first[1:], &shorter
	}
	rest := words[1:]
	if attached {
		rest = append([]word{{text: value, dynamic: words[0].dynamic}}, rest...)
	}
	if (found.role == "" && !attached) || len(rest) == 0 {
		return rest, !known
	}
	a.values = append(a.values, rest[0].text)
	if found.role.takesRest() {
		a.byRole[found.role] = rest
		a.readTail(rest[1:])
		return nil, false
	}
	if found.role == "" && a.row.rest == roleGiven {
		found.role = roleGiven
	}
	a.byRole[found.role] = append(a.byRole[found.role], rest[0])
	if found.trait == traitPair && len(rest) > 1 {
		return rest[2:], false
	}
	if found.role == roleSplit {
		a.byRole[roleCommand] = rest[1:]
		return nil, false
	}
	return rest[1:], false
}

func (a *arguments) assignRoles() {
	operands := a.operands[a.subcommands:]
	if a.has(traitInPlace) && len(operands) > 1 && operands[0].text == "" {
		operands = operands[1:] // The empty backup suffix of BSD's sed -i.
	}
	if a.row.rest == roleLink && len(operands) == 1 && len(a.byRole[roleDestDir]) == 0 {
		operands = append(slices.Clone(operands), word{text: "."})
	}
	if a.has(traitFolders) {
		a.byRole[roleMkdir] = operands
		return
	}
	isSupplied := func(r role) bool {
		switch r {
		case rolePattern, roleCode:
			return len(a.byRole[r])+len(a.byRole[rolePatternFile]) > 0
		case roleDest:
			return len(a.byRole[roleDest])+len(a.byRole[roleDestDir]) > 0
		}
		return a.row.has(traitFoldCase) && r != roleText && len(a.byRole[r]) > 0
	}
	for _, r := range a.row.first {
		if r.takesRest() && len(a.byRole[r]) > 0 {
			operands = operands[min(1, len(operands)):]
		} else if len(operands) > 0 && !isSupplied(r) && !r.takesRest() {
			a.byRole[r], operands = append(a.byRole[r], operands[0]), operands[1:]
		}
	}
	for _, r := range a.row.last {
		if last := len(operands) - 1; last >= 0 && !isSupplied(r) {
			a.byRole[r], operands = append(a.byRole[r], operands[last]), operands[:last]
		}
	}
	a.byRole[a.row.rest] = append(a.byRole[a.row.rest], operands...)
}
