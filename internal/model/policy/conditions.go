package policy

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/model/policy/glob"
	"github.com/skillgate-dev/skillgate/internal/shell"
)

// Conditions is one object of an `if` or an `unless`. All that are set must hold. A field's name is that of its row in conditionKinds.
type Conditions struct {
	Command   textList          `json:"command,omitempty"`
	Matches   string            `json:"matches,omitempty"`
	In        textList          `json:"in,omitempty"`
	Path      textList          `json:"path,omitempty"`
	Op        textList          `json:"op,omitempty"`
	Recursive *bool             `json:"recursive,omitempty"`
	Earlier   textList          `json:"earlier,omitempty"`
	Adds      string            `json:"adds,omitempty"`
	Removes   string            `json:"removes,omitempty"`
	Changed   textList          `json:"changed,omitempty"`
	Branch    textList          `json:"branch,omitempty"`
	Dirty     *bool             `json:"dirty,omitempty"`
	Loses     *bool             `json:"loses,omitempty"`
	Message   string            `json:"message,omitempty"`
	Input     map[string]string `json:"input,omitempty"`
	Agent     textList          `json:"agent,omitempty"`

	Compiled CompiledConditions `json:"compiled"`
}

// CompiledConditions is what Rego matches them with.
type CompiledConditions struct {
	// Name is such as "if/0". It is also that of its test in the rule's Change.
	Name string `json:"name"`
	// Keys are those that are set.
	Keys     []string        `json:"keys"`
	Patterns []shell.Pattern `json:"patterns,omitempty"`
	// Globs holds the entries of each key that has globs.
	Globs map[string][]Glob `json:"globs,omitempty"`
}

// alternatives is written as a list, or as its one object.
type alternatives []Conditions

func (a *alternatives) UnmarshalJSON(data []byte) error {
	if data[0] == '{' {
		*a = make(alternatives, 1)
		return json.Unmarshal(data, &(*a)[0])
	}
	return json.Unmarshal(data, (*[]Conditions)(a))
}

type conditionKind struct {
	key, help, schema string
	syntax            Syntax
	// words is the clause for a value, and negated that for false.
	words, negated string
	// of is what the condition is judged on.
	of subject
}

// subject is something that a trigger may have.
type subject int

const (
	ofAnything subject = iota
	ofCall
	ofFile
	ofLines
	ofMessage
	ofArguments
	ofGitCall
)

const booleanSchema = `{"type": "boolean"}`

func someOf(values string) string {
	return `{"if": {"type": "array"}, "then": {"minItems": 1, "items": {"enum": [` + values + `]}}, "else": {"enum": [` + values + `]}}`
}

var conditionKinds = []conditionKind{
	{"command", "The call fits one of these command patterns.", textsSchema, CommandPatterns, "the call is %s", "", ofCall},
	{"matches", "The call's words, with its variables and global options, match this RE2 pattern.", textSchema, Expression, "its words match %s", "", ofCall},
	{"in", "The call's folder fits one of these globs. The project's root is a dot.", textsSchema, PathGlobs, "it runs in %s", "", ofAnything},
	{"path", "The file fits one of these globs.", textsSchema, PathGlobs, "the file is %s", "", ofFile},
	{"op", "What is done to the file.", someOf(`"create", "edit", "delete", "read"`), Plain, "it would %s the file", "", ofFile},
	{"recursive", "Whether it takes a folder with all that is in it.", booleanSchema, Plain, "it takes a whole folder", "it takes no whole folder", ofFile},
	{"earlier", "What this session has already done to the file.", someOf(`"create", "edit"`), Plain, "this session was the one to %s the file", "", ofFile},
	{"adds", "A line that is added matches this RE2 pattern.", textSchema, Expression, "it adds a line that matches %s", "", ofLines},
	{"removes", "A line that is removed matches this RE2 pattern.", textSchema, Expression, "it removes a line that matches %s", "", ofLines},
	{"changed", "The change has a file that fits one of these globs.", textsSchema, TreeGlobs, "the change has %s", "", ofAnything},
	{"branch", "The branch fits one of these globs. @default is the default branch.", textsSchema, NameGlobs, "the branch is %s", "", ofAnything},
	{"dirty", "Whether there is uncommitted work.", booleanSchema, Plain, "there is uncommitted work", "all work is committed", ofAnything},
	{"loses", "Whether the git call may throw away work that nothing else holds.", booleanSchema, Plain, "it would lose work", "it loses no work", ofGitCall},
	{"message", "The message of a commit, a tag or a pull request matches this RE2 pattern.", textSchema, Expression, "its message matches %s", "", ofMessage},
	{
		"input", "Each named argument of the tool matches its RE2 pattern. A dot steps into an object.",
		`{"type": "object", "minProperties": 1, "additionalProperties": {"type": "string"}}`, Expression, "its arguments match %s", "", ofArguments,
	},
	{"agent", "The type of the sub-agent that makes the call fits one of these globs.", textsSchema, NameGlobs, "the sub-agent is %s", "", ofAnything},
}

// entries gives a condition's value as texts; nil if it is not set.
func (k conditionKind) entries(c *Conditions) []string {
	field := reflect.ValueOf(c).Elem().FieldByName(strings.ToUpper(k.key[:1]) + k.key[1:])
	if field.IsZero() {
		return nil
	}
	switch value := field.Interface().(type) {
	case textList:
		return value
	case map[string]string:
		return slices.Sorted(maps.Values(value))
	}
	return []string{fmt.Sprint(reflect.Indirect(field))}
}

// eachGroup gives the objects of a rule's `if` and `unless`, with the JSON Pointers that they have in a list.
func (r *Rule) eachGroup(take func(name string, group *Conditions)) {
	for i := range r.If {
		take(fmt.Sprintf("if/%d", i), &r.If[i])
	}
	for i := range r.Unless {
		take(fmt.Sprintf("unless/%d", i), &r.Unless[i])
	}
}

func (c *Conditions) compile(at place, name string) {
	c.Compiled = CompiledConditions{Name: name, Globs: map[string][]Glob{}}
	for _, kind := range conditionKinds {
		entries := kind.entries(c)
		if entries == nil {
			continue
		}
		c.Compiled.Keys = append(c.Compiled.Keys, kind.key)
		c.Compiled.add(at.at(kind.key), kind, entries)
	}
	if c.Compiled.Keys == nil {
		at.errorf(at.pointer, "it has no condition that skillgate knows")
	}
}

func (c *CompiledConditions) add(at place, kind conditionKind, entries []string) {
	switch kind.syntax {
	case CommandPatterns:
		c.Patterns = at.commandPatterns(entries)
	case PathGlobs:
		c.Globs[kind.key] = at.pathGlobs(at.pointer, entries)
	case NameGlobs:
		c.Globs[kind.key] = at.nameGlobs(entries)
	case TreeGlobs:
		at.treeGlobs(at.pointer, entries)
	case Expression:
		at.checkExpressions(entries)
	}
}

func (p place) commandPatterns(sources []string) (patterns []shell.Pattern) {
	for _, source := range sources {
		// Text that is pasted from a page may have no-break spaces, and would then match nothing.
		pattern, err := shell.ParsePattern(strings.ReplaceAll(source, "\u00a0", " "))
		if err != nil {
			p.errorf(p.pointer, "the pattern %q cannot be used: %v", source, err)
		}
		patterns = append(patterns, pattern)
	}
	return patterns
}

func (p place) nameGlobs(sources []string) (globs []Glob) {
	for _, source := range sources {
		expression, err := glob.Regexp(source)
		if err != nil {
			p.errorf(p.pointer, "%v", err)
		}
		globs = append(globs, Glob{Source: source, Regexp: expression})
	}
	return globs
}

var lookAround = regexp.MustCompile(`\(\?<?[=!]`)

func (p place) checkExpressions(sources []string) {
	for _, source := range sources {
		_, err := regexp.Compile(source)
		switch {
		case err != nil && lookAround.MatchString(source):
			p.errorf(p.pointer, `%q is no RE2 pattern, since RE2 cannot look ahead or behind; put the exception under "unless"`, source)
		case err != nil:
			p.errorf(p.pointer, "%q is no RE2 pattern: %s", source, strings.TrimPrefix(err.Error(), "error parsing regexp: "))
		case strings.Contains(source, "\b"):
			p.errorf(p.pointer, `in JSON, \b is a backspace; write \\b for the edge of a word`)
		}
	}
}

// narrowing words a rule's conditions, to follow what the rule is about.
func (r *Rule) narrowing() string {
	var text string
	if len(r.If) > 0 {
		text = " if " + r.If.words()
	}
	if len(r.Unless) > 0 {
		text += ", unless " + r.Unless.words()
	}
	return text
}

func (a alternatives) words() string {
	var all []string
	for i := range a {
		var clauses []string
		for _, kind := range conditionKinds {
			if entries := kind.entries(&a[i]); entries != nil {
				clauses = append(clauses, kind.clause(entries))
			}
		}
		all = append(all, strings.Join(clauses, " and "))
	}
	return strings.Join(all, ", or ")
}

func (k conditionKind) clause(entries []string) string {
	const mostShown = 5
	switch {
	case k.negated != "" && entries[0] == "false":
		return k.negated
	case k.negated != "":
		return k.words
	}
	shown := slices.Clone(entries[:min(len(entries), mostShown)])
	for i, entry := range shown {
		if k.syntax == CommandPatterns || k.syntax == Expression {
			shown[i] = "`" + entry + "`"
		}
	}
	if len(entries) > mostShown {
		shown = append(shown, "the like")
	}
	return fmt.Sprintf(k.words, listed(shown, "or"))
}

// DependsOnState reports whether the files that are there, or git, have a say in whether the rule applies.
func (r *Rule) DependsOnState() bool {
	return r.Change != nil || slices.ContainsFunc(slices.Concat(r.If, r.Unless), func(c Conditions) bool {
		return c.Branch != nil || c.Dirty != nil || c.Loses != nil
	})
}
