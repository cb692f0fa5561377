package shell

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
)

// state is what is known of a shell at one point of the line.
type state struct {
	// cwd is "" when only known at run time. With cwdUnsure it is the likeliest folder.
	cwd, previousCwd string
	cwdUnsure        bool
	pushed           []string
	// inTemporary says that a cwd which is not known is a temporary folder. doubtedMove is the last cd that may have failed.
	inTemporary bool
	doubtedMove *Call
	// variables holds those whose value is known; an array has several.
	variables map[string][]word
	functions map[string]*function
	// borrowed says that the two maps belong to another state, and are copied before a change.
	borrowed bool

	pipefail, errexit, dotglob bool
	// altered says what changed the meaning of later commands, such as an export.
	altered string
	// exported says that later commands may see a variable that the line has set.
	exported bool
	// exports holds NAME=value for each variable that the line has surely exported, and the name alone for one that it may have.
	exports []string
	// environment holds the variables that the line hands to later programs. With exportsAll, each assignment adds one.
	environment []assignment
	exportsAll  bool
	// venv is the virtual environment that the line has activated.
	venv string

	// last is what $? holds, and stages what each entry of PIPESTATUS implies.
	last   *status
	stages [][]*Call
	// reached are calls that have succeeded, or the shell would have failed by now. ended says that it has.
	reached []*Call
	ended   bool
}

type function struct {
	body   *syntax.Stmt
	source string
	// entered is true while its body is being walked.
	walked, entered bool
	// isTyped says that the line defines it, and no script.
	isTyped bool
	repeats
}

func (f *function) text() string { return (&bashWalker{source: f.source}).sourceOf(f.body) }

// positional is the variable that holds $1, $2 and so on.
const positional = "@"

func newState(cwd, home string) *state {
	s := &state{cwd: cwd, variables: map[string][]word{}, functions: map[string]*function{}}
	if home != "" {
		s.variables["HOME"] = []word{{text: home}}
		s.variables["USERPROFILE"] = s.variables["HOME"]
	}
	if paths.HasDrive(home) {
		for name, value := range homeVariables(home) {
			s.variables[name] = []word{{text: value}}
		}
	}
	return s
}

func (s *state) clone() *state {
	s.borrowed = true
	copied := *s
	return &copied
}

func (s *state) own() {
	if s.borrowed {
		s.variables, s.functions, s.borrowed = maps.Clone(s.variables), maps.Clone(s.functions), false
	}
}

func (s *state) set(name string, value ...word) {
	s.own()
	s.variables[name] = value
}

func (s *state) forget(name string) {
	if _, known := s.variables[name]; known {
		s.own()
		delete(s.variables, name)
	}
}

func (s *state) alter(by string) {
	if s.altered == "" {
		// Every later call repeats it.
		s.altered = strings.ToValidUTF8(by[:min(len(by), maxNameBytes)], "")
	}
}

func (s *state) alterEnvironment(by string) {
	s.alter(by)
	s.exported = true
}

// assigned notes an assignment. A name with a capital may be exported already, and then programs see the new value.
func (s *state) assigned(name string) {
	if name != strings.ToLower(name) || slices.ContainsFunc(s.exports, sets(name)) {
		s.export(name)
	}
}

// maxExports keeps the copies of a state small.
const maxExports = 64

// export is given NAME=value, or only a name.
func (s *state) export(assignment string) {
	name, _, _ := strings.Cut(assignment, "=")
	s.exported = true
	// These change what the shell itself makes of later words.
	if len(s.exports) == maxExports || slices.Contains([]string{"IFS", "CDPATH", "GLOBIGNORE", "PIPESTATUS", "PWD"}, name) {
		s.alter("setting " + name)
		return
	}
	s.exports = append(slices.DeleteFunc(slices.Clone(s.exports), sets(name)), assignment)
}

func sets(name string) func(assignment string) bool {
	return func(assignment string) bool { return assignment == name || strings.HasPrefix(assignment, name+"=") }
}

// influence names the first thing that the line has done to the environment of later programs.
func (s *state) influence() string {
	switch {
	case len(s.exports) > 0:
		name, _, _ := strings.Cut(s.exports[0], "=")
		return "setting " + name
	case s.venv != "":
		return "the activation of " + s.venv
	}
	return ""
}

// mergeEnvironment leaves only the name of a variable that differs between two ways.
func (s *state) mergeEnvironment(other *state) {
	own := s.exports
	for _, assignment := range slices.Concat(own, other.exports) {
		if !slices.Contains(own, assignment) || !slices.Contains(other.exports, assignment) {
			name, _, _ := strings.Cut(assignment, "=")
			s.export(name)
		}
	}
	if s.venv != other.venv {
		s.venv = ""
	}
}

// merge keeps what holds whether the shell is in this state or in other. Of two folders, this state's is the guess.
func (s *state) merge(other *state) {
	s.cwdUnsure = s.cwdUnsure || other.cwdUnsure || s.cwd != other.cwd
	s.inTemporary = s.inTemporary && other.inTemporary
	s.doubtedMove = cmp.Or(s.doubtedMove, other.doubtedMove)
	s.pipefail = s.pipefail && other.pipefail
	s.errexit, s.dotglob, s.exported = s.errexit || other.errexit, s.dotglob || other.dotglob, s.exported || other.exported
	s.alter(other.altered)
	s.mergeEnvironment(other)
	s.mergeShared(other)
	s.ended = s.ended && other.ended
	s.reached = slices.DeleteFunc(slices.Clone(s.reached), func(call *Call) bool { return !slices.Contains(other.reached, call) })
	for name, f := range other.functions {
		if s.functions[name] == nil {
			s.own()
			s.functions[name] = f
		}
	}
	if !maps.Equal(s.functions, other.functions) {
		s.alter("a function that may be defined")
	}
	for name, value := range s.variables {
		if otherValue, known := other.variables[name]; !known || !slices.Equal(value, otherValue) {
			s.forget(name)
		}
	}
}
