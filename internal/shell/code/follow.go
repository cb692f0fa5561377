package code

import (
	"maps"
	"strings"
)

// Program is code, and the place where it would run.
type Program struct {
	Language, Source string
	// Cwd is "" when only known at run time.
	Cwd, Home string
	// Script is the file that holds the code, and Arguments are its words. Of a script, only what these lead to is followed.
	Script    string
	Arguments []string
	// Content gives what the file at an absolute path holds by now, if that is known.
	Content func(path string) (string, bool)
	// Do is given each effect, in order.
	Do func(Effect)
}

// Verb is what an Effect does.
type Verb int

// The things that code does to the world outside it.
const (
	// RunLine has one word of shell text, and Run a program and its arguments. The others have a path.
	RunLine Verb = iota + 1
	Run
	Read
	Write
	Append
	// Extend adds to a file that an earlier Write or Append has opened.
	Extend
	Delete
	DeleteTree
)

// Effect is a call whose command or path the code spells out. Its words may hold Untold.
type Effect struct {
	Verb  Verb
	Words []string
	// Dir is the working folder; "" when only known at run time.
	Dir string
	// Text is what is written, or a command's input; nil when that is not known.
	Text *string
	// Perhaps says that a script comes to it only under a condition.
	Perhaps bool
}

// reader walks code once, in order, and knows the values that are spelled out.
type reader struct {
	Program
	*syntax
	actions map[string]action
	starred []string

	tokens tokens
	at     int
	// depth bounds recursion, steps the work on calls and loops, and evals the code in texts.
	depth, steps, evals int
	// madeBytes adds up the values that were worked out.
	madeBytes int

	// locals are the globals outside a function.
	globals, locals map[string]value
	cwd             string
	// iterated holds the items of the list whose method is being called.
	iterated []value
	// chosen counts the uses of values that depend on the script's arguments.
	chosen int
	// perhaps is true under a condition, and repeats in a loop of unknown length.
	perhaps, repeats bool
	blocks
	// toolScript is set when the code is read for its calls of a host's tools.
	toolScript *toolScript
}

const maxDepth = 100

// Follow gives a program's effects to its Do. A language that is not known has none.
func Follow(program Program) {
	r := reader{Program: program, syntax: syntaxes[program.Language], cwd: program.Cwd, globals: map[string]value{}}
	if r.syntax == nil {
		return
	}
	r.actions = actions()[program.Language]
	r.locals = r.globals
	r.program(program.Source)
	r.enterUncalled()
}

func (r *reader) program(source string) {
	code := tokenize(r.syntax, source)
	if !r.indents {
		r.evaluate(code)
		return
	}
	names := readPythonNames(&Usage{}, code)
	r.starred = names.starred[:min(len(names.starred), maxStarred)]
	for alias, dotted := range names.aliases {
		r.globals[alias] = r.resolve(dotted)
	}
	r.block(statementsOf(code))
}

// evaluate walks other tokens than the current ones, and gives their items.
func (r *reader) evaluate(code tokens) arguments {
	outer, at := r.tokens, r.at
	r.tokens = code
	r.at = 0
	r.steps += len(code)
	items := r.sequence("")
	r.tokens = outer
	r.at = at
	return items
}

func (r *reader) lookUp(variable string) value {
	if found, isLocal := r.locals[variable]; isLocal {
		return r.ifAffordable(found)
	}
	if found, isGlobal := r.globals[variable]; isGlobal {
		return r.ifAffordable(found)
	}
	return r.resolve(variable)
}

// resolve gives the value of a dotted name that the code has not bound.
func (r *reader) resolve(dotted string) value {
	settled := r.settled(r.actionOf(dotted))
	if settled.kind != unknown || settled.chosen {
		return settled
	}
	return value{kind: reference, text: dotted}
}

// apart walks a part that may not run. What it has changed of the variables is unknown afterwards.
func (r *reader) apart(walk func()) {
	const maxVariables = 500
	if len(r.locals) > maxVariables {
		walk()
		return
	}
	before := maps.Clone(r.locals)
	walk()
	for variable, old := range before {
		now := r.locals[variable]
		if now.kind != old.kind || now.text != old.text {
			r.locals[variable] = value{chosen: old.chosen || now.chosen}
		}
	}
}

// isNamedByArguments reports whether one of the script's arguments is this word, as a sub-command or an option.
func (r *reader) isNamedByArguments(word string) bool {
	fold := func(text string) string {
		text, _, _ = strings.Cut(strings.TrimLeft(text, "-"), "=")
		return strings.ReplaceAll(text, "-", "_")
	}
	for _, argument := range r.Arguments {
		if fold(argument) == fold(word) || strings.Contains(argument, Untold) {
			return true
		}
	}
	return false
}
