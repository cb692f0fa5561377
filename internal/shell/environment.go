package shell

import (
	"slices"
	"strings"
)

const (
	// maxSeenValue keeps a long value from being repeated for each later call.
	maxSeenValue = 256
	// maxSwitchValue is as long as "false", and too short for a secret.
	maxSwitchValue = 5
)

// putInEnvironment gives later programs a variable. Of too many, the oldest is dropped.
func (s *state) putInEnvironment(name string, value word) {
	s.takeFromEnvironment(name)
	kept := s.environment[max(0, len(s.environment)-maxExports+1):]
	s.environment = append(slices.Clone(kept), assignment{name, word{text: value.text, dynamic: value.dynamic}})
}

func (s *state) takeFromEnvironment(name string) {
	if s.isInEnvironment(name) {
		s.environment = slices.DeleteFunc(slices.Clone(s.environment), func(a assignment) bool { return a.name == name })
	}
}

func (s *state) isInEnvironment(name string) bool {
	return slices.ContainsFunc(s.environment, func(a assignment) bool { return a.name == name })
}

// share puts a variable of the shell's into the environment, with the value that it has now.
func (s *state) share(name string) {
	value, known := s.variables[name]
	if !known {
		value = []word{{dynamic: true}}
	}
	s.putInEnvironment(name, joinWords(value))
}

// mergeShared makes the value unknown of a variable that differs between two ways.
func (s *state) mergeShared(other *state) {
	own := s.environment
	for _, a := range slices.Concat(own, other.environment) {
		if !slices.Contains(own, a) || !slices.Contains(other.environment, a) {
			s.putInEnvironment(a.name, word{dynamic: true})
		}
	}
}

// lend puts a call's assignments into the environment while this very shell runs it. It gives the function that takes them back.
func (s *state) lend(env []assignment) func() {
	before := s.environment
	for _, assigned := range env {
		s.putInEnvironment(assigned.name, assigned.value)
	}
	return func() {
		for _, assigned := range env {
			s.takeFromEnvironment(assigned.name)
			if i := slices.IndexFunc(before, func(a assignment) bool { return a.name == assigned.name }); i >= 0 {
				s.putInEnvironment(assigned.name, before[i].value)
			}
		}
	}
}

// passedOn gives those of the call's assignments that its options do not take away.
func (c *invocation) passedOn() []assignment {
	if c.has(traitClears) {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(c.env), func(a assignment) bool { return slices.Contains(texts(c.byRole[roleUnset]), a.name) })
}

// handDown gives what a call starts the variables that the call has, less those that its options take away.
func (c *invocation) handDown(inner *state) {
	if c.has(traitClears) {
		inner.environment = nil
	}
	for _, name := range c.byRole[roleUnset] {
		inner.takeFromEnvironment(name.text)
	}
	for _, assigned := range c.passedOn() {
		inner.putInEnvironment(assigned.name, assigned.value)
	}
}

// listVariables gives what the line has put into the call's environment, as Call.Variables has it.
func (w *walker) listVariables(c *invocation) (listed []string) {
	seen := state{environment: c.at.environment}
	for _, assigned := range c.env {
		seen.putInEnvironment(assigned.name, assigned.value)
	}
	for _, a := range seen.environment {
		if a.value.dynamic || !w.mayShow(a.value.text) {
			listed = append(listed, a.name)
			continue
		}
		listed = append(listed, a.name+"="+a.value.text)
	}
	return listed
}

// mayShow keeps the values of a file such as a sourced .env out of the ledger.
func (w *walker) mayShow(value string) bool {
	if len(value) <= maxSwitchValue || len(value) > maxSeenValue {
		return len(value) <= maxSwitchValue
	}
	isTyped, isKnown := w.typedValues[value]
	if !isKnown {
		isTyped = strings.Contains(w.line, value)
		w.typedValues[value] = isTyped
	}
	return isTyped
}
