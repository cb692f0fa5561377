package shell

import (
	"maps"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// state is what is known of a shell at one point of the line.
type state struct {
	// cwd is "" when only known at run time. With cwdUnsure it is the likeliest folder.
	cwd, previousCwd string
	cwdUnsure        bool
	pushed           []string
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
}

type function struct {
	body   *syntax.Stmt
	source string
	// entered is true while its body is being walked.
	walked, entered bool
}

// positional is the variable that holds $1, $2 and so on.
const positional = "@"

func newState(cwd, home string) *state {
	s := &state{cwd: cwd, variables: map[string][]word{}, functions: map[string]*function{}}
	if home != "" {
		s.variables["HOME"] = []word{{text: home}}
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
		s.altered = by
	}
}

func (s *state) alterEnvironment(by string) {
	s.alter(by)
	s.exported = true
}

// assigned notes an assignment. A name with a capital may be exported already, and then programs see the new value.
func (s *state) assigned(name string) {
	if name != strings.ToLower(name) {
		s.alterEnvironment("setting " + name)
	}
}

// merge keeps what holds whether the shell is in this state or in other. Of two folders, this state's is the guess.
func (s *state) merge(other *state) {
	s.cwdUnsure = s.cwdUnsure || other.cwdUnsure || s.cwd != other.cwd
	s.pipefail = s.pipefail && other.pipefail
	s.errexit, s.dotglob, s.exported = s.errexit || other.errexit, s.dotglob || other.dotglob, s.exported || other.exported
	s.alter(other.altered)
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
