// Package probe asks cheap questions of Rego's input while it is still a Go value, so that a gate which would find nothing is not run.
//
// A probe makes no verdict. It may hold where its gate then finds nothing, but never the other way round,
// so words are compared loosely.
package probe

import (
	"encoding/json"
	"errors"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Probe holds if some value at one of its paths passes all of its tests. Without a test, the value must not be empty.
type Probe struct {
	// At are paths of JSON names, in which * stands for every member, as in "writes.*.path", and {layer} for the layer's name.
	// Inside All and Any they start at the value that is being tested. Without any, that value itself is meant.
	At List `json:"at,omitempty"`
	// Absent turns the whole probe round.
	Absent bool `json:"absent,omitempty"`

	// Is are words, of which the value must be one. Letter case, a folder before it and ".exe", ".cmd" or ".bat" do not matter.
	Is Words `json:"is,omitzero"`
	// Holds are texts, of which the value must contain one. Letter case does not matter.
	Holds Words `json:"holds,omitzero"`
	// Like are regular expressions, of which the value must match one.
	Like []string `json:"like,omitempty"`
	// KeyOf and NotKeyOf are paths from the top of the input, to objects that must, and must not, have the value as a key.
	KeyOf    List `json:"keyOf,omitempty"`
	NotKeyOf List `json:"notKeyOf,omitempty"`

	All []Probe `json:"all,omitempty"`
	Any []Probe `json:"any,omitempty"`
}

// List is written as a list, or as its one entry.
type List []string

// UnmarshalJSON reads either form.
func (l *List) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		data = slices.Concat([]byte("["), data, []byte("]"))
	}
	return json.Unmarshal(data, (*[]string)(l))
}

// Words are written as a list, or as the path at which they stand: from the top of the input, or "data." and a path in the bundle's data.
type Words struct {
	List []string
	Path string
}

// UnmarshalJSON reads either form.
func (w *Words) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		return json.Unmarshal(data, &w.Path)
	}
	return json.Unmarshal(data, &w.List)
}

// Subject is an input, and the name of the layer that it is evaluated for.
type Subject struct {
	Input reflect.Value
	Layer string
}

// Test is a compiled probe, or several of which one must hold.
type Test func(*Subject) bool

// check tests one value inside a subject.
type check func(*Subject, reflect.Value) bool

// Compiler makes tests for inputs of one type.
type Compiler struct {
	Input reflect.Type
	// Data is the bundle's, as encoding/json decodes it.
	Data any
}

// Compile refuses a path that the input can never have, since its probe would never hold.
func (c Compiler) Compile(probes []Probe) (Test, error) {
	checks, err := c.compileAll(probes, c.Input)
	return func(s *Subject) bool { return anyPasses(checks, s, s.Input) }, err
}

func (c Compiler) compileAll(probes []Probe, from reflect.Type) (checks []check, err error) {
	for _, p := range probes {
		compiled, err := c.compile(p, from)
		if err != nil {
			return nil, err
		}
		checks = append(checks, compiled)
	}
	return checks, nil
}

func (c Compiler) compile(p Probe, from reflect.Type) (check, error) {
	if len(p.At) == 0 {
		p.At = List{""}
	}
	var places []check
	for _, text := range p.At {
		at, err := parsePath(text, from)
		if err != nil {
			return nil, err
		}
		tests, err := c.tests(p, at.end)
		if err != nil {
			return nil, err
		}
		passes := func(s *Subject, value reflect.Value) bool { return allPass(tests, s, value) }
		places = append(places, func(s *Subject, start reflect.Value) bool { return at.some(s, start, passes) })
	}
	return func(s *Subject, start reflect.Value) bool { return anyPasses(places, s, start) != p.Absent }, nil
}

// tests gives what a probe asks of each value of a type.
func (c Compiler) tests(p Probe, of reflect.Type) ([]check, error) {
	tests, err := c.textTests(p)
	if err != nil {
		return nil, err
	}
	if len(tests) > 0 && of.Kind() != reflect.String {
		return nil, errors.New("a probe compares " + strings.Join(p.At, ", ") + ", which is no text")
	}
	all, allErr := c.compileAll(p.All, of)
	alternatives, anyErr := c.compileAll(p.Any, of)
	tests = append(tests, all...)
	if len(alternatives) > 0 {
		tests = append(tests, func(s *Subject, value reflect.Value) bool { return anyPasses(alternatives, s, value) })
	}
	if len(tests) == 0 {
		tests = append(tests, func(_ *Subject, value reflect.Value) bool { return !isEmpty(value) })
	}
	return tests, errors.Join(allErr, anyErr)
}

func (c Compiler) textTests(p Probe) (tests []check, err error) {
	add := func(test check, cause error) {
		tests = append(tests, test)
		err = errors.Join(err, cause)
	}
	if p.Is.List != nil || p.Is.Path != "" {
		add(c.is(p.Is))
	}
	if p.Holds.List != nil || p.Holds.Path != "" {
		add(c.holds(p.Holds))
	}
	if p.Like != nil {
		add(like(p.Like), nil)
	}
	if p.KeyOf != nil {
		add(c.keyOf(p.KeyOf, true))
	}
	if p.NotKeyOf != nil {
		add(c.keyOf(p.NotKeyOf, false))
	}
	return tests, err
}

func (c Compiler) is(words Words) (check, error) {
	list, err := c.fixed(words)
	set := map[string]bool{}
	for _, word := range list {
		set[loose(word)] = true
	}
	return func(_ *Subject, value reflect.Value) bool { return set[loose(value.String())] }, err
}

func loose(word string) string {
	name := strings.ToLower(word[strings.LastIndexAny(word, `/\`)+1:])
	for _, extension := range []string{".exe", ".cmd", ".bat"} {
		name = strings.TrimSuffix(name, extension)
	}
	return name
}

func (c Compiler) holds(words Words) (check, error) {
	if words.Path == "" || strings.HasPrefix(words.Path, dataPrefix) {
		list, err := c.fixed(words)
		return func(_ *Subject, value reflect.Value) bool {
			text := strings.ToLower(value.String())
			return slices.ContainsFunc(list, func(word string) bool { return strings.Contains(text, strings.ToLower(word)) })
		}, err
	}
	at, err := parsePath(words.Path, c.Input)
	return func(s *Subject, value reflect.Value) bool {
		text := strings.ToLower(value.String())
		return at.some(s, s.Input, func(_ *Subject, word reflect.Value) bool {
			return strings.Contains(text, strings.ToLower(word.String()))
		})
	}, err
}

// like compiles its expressions when they are first needed, and leaves one that does not compile for Rego to report.
func like(expressions []string) check {
	compiled := sync.OnceValue(func() []*regexp.Regexp {
		all := make([]*regexp.Regexp, len(expressions))
		for i, expression := range expressions {
			all[i], _ = regexp.Compile(expression)
		}
		return all
	})
	return func(_ *Subject, value reflect.Value) bool {
		return slices.ContainsFunc(compiled(), func(r *regexp.Regexp) bool { return r == nil || r.MatchString(value.String()) })
	}
}

// keyOf never holds for an empty value.
func (c Compiler) keyOf(objects List, wanted bool) (check, error) {
	var places []path
	for _, text := range objects {
		at, err := parsePath(text, c.Input)
		if err != nil {
			return nil, err
		}
		if at.end.Kind() != reflect.Map {
			return nil, errors.New("a probe looks for a key of " + text + ", which is no object")
		}
		places = append(places, at)
	}
	return func(s *Subject, value reflect.Value) bool {
		has := func(_ *Subject, object reflect.Value) bool {
			return object.MapIndex(value.Convert(object.Type().Key())).IsValid()
		}
		return value.Len() > 0 && wanted == slices.ContainsFunc(places, func(at path) bool { return at.some(s, s.Input, has) })
	}, nil
}

func anyPasses(checks []check, s *Subject, value reflect.Value) bool {
	return slices.ContainsFunc(checks, func(passes check) bool { return passes(s, value) })
}

func allPass(checks []check, s *Subject, value reflect.Value) bool {
	return !slices.ContainsFunc(checks, func(passes check) bool { return !passes(s, value) })
}
