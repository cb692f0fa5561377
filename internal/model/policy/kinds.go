package policy

import (
	"fmt"
	"slices"

	"github.com/skillgate-dev/skillgate/internal/model/probe"
)

// This file lists the kinds of `when` and `require`. A kind's field and row drive the schema, the index, routing and `check`.
// Its verdict is in the rules gate.

// When lists what a rule is about. Any entry may match.
type When struct {
	Command textList `json:"command,omitempty"`
	Read    textList `json:"read,omitempty"`
	Write   textList `json:"write,omitempty"`
	Tool    textList `json:"tool,omitempty"`
	Agent   textList `json:"agent,omitempty"`
	Finish  textList `json:"finish,omitempty"`
}

type whenKind struct {
	key, help string
	syntax    Syntax
	entries   func(*When) *textList
	// occasion words one entry for the briefing.
	occasion string
	// isNew says that the key came with version 2.
	isNew bool
	// onlyTriggers keeps it out of after and notAfter.
	onlyTriggers bool
	// unmatched is what follows if no file fits the entries.
	unmatched string
	index     func(x *RuleIndex, at place, entries []string, owner Owner)
	// probes hold for every call that an entry may match.
	probes func(*RuleIndex) []probe.Probe
}

var whenKinds = []whenKind{{
	key: "command", help: `Patterns of a program, its sub-commands and flags, such as "git push --force".`,
	syntax: CommandPatterns, entries: func(w *When) *textList { return &w.Command }, occasion: "`%s`",
	index: (*RuleIndex).watchCommands, probes: (*RuleIndex).commandProbes,
}, {
	key: "read", help: "Globs of files that are read.",
	syntax: PathGlobs, entries: func(w *When) *textList { return &w.Read }, occasion: "reading %s",
	index: func(x *RuleIndex, at place, entries []string, owner Owner) {
		x.Reads = append(x.Reads, watches(at.pathGlobs(at.pointer, entries), owner)...)
	},
	probes: func(x *RuleIndex) []probe.Probe { return fileProbes("reads", x.Reads) },
}, {
	key: "write", help: "Globs of files that are written.",
	syntax: PathGlobs, entries: func(w *When) *textList { return &w.Write }, occasion: "changing %s",
	index: func(x *RuleIndex, at place, entries []string, owner Owner) {
		x.Writes = append(x.Writes, watches(at.pathGlobs(at.pointer, entries), owner)...)
	},
	probes: func(x *RuleIndex) []probe.Probe { return fileProbes("writes", x.Writes) },
}, {
	key: "tool", help: "Globs of the host's tool names.",
	syntax: NameGlobs, entries: func(w *When) *textList { return &w.Tool }, occasion: "%s",
	index: (*RuleIndex).watchTools, probes: func(x *RuleIndex) []probe.Probe { return nameProbes(x.Tools, "tool.name", "tool.aliases.*") },
}, {
	key: "agent", help: "Globs of the types of sub-agents; matches the call that starts one.", isNew: true,
	syntax: NameGlobs, entries: func(w *When) *textList { return &w.Agent }, occasion: "starting the sub-agent %s",
	index: func(x *RuleIndex, at place, entries []string, owner Owner) {
		x.Agents = append(x.Agents, watches(at.nameGlobs(entries), owner)...)
	},
	probes: func(x *RuleIndex) []probe.Probe { return nameProbes(x.Agents, "tool.type") },
}, {
	key: "finish", help: "Globs of files; matches a final answer when one has changed since the user's last prompt.",
	syntax: TreeGlobs, entries: func(w *When) *textList { return &w.Finish }, occasion: "finishing with changes to %s",
	onlyTriggers: true, unmatched: "the rule cannot fire at a finish",
}}

// Requirement is what must hold when a rule applies. Every part that is set must be met.
type Requirement struct {
	Passed         textList  `json:"passed,omitempty"`
	In             string    `json:"in,omitempty"`
	Unchanged      textList  `json:"unchanged,omitempty"`
	OutputIncludes string    `json:"outputIncludes,omitempty"`
	Within         *Duration `json:"within,omitempty"`
	Except         textList  `json:"except,omitempty"`
	Content        string    `json:"content,omitempty"`
	AllowArgs      textList  `json:"allowArgs,omitempty"`
	AllowEnv       textList  `json:"allowEnv,omitempty"`
	Exact          bool      `json:"exact,omitempty"`
	Rewrites       bool      `json:"rewrites,omitempty"`
	// Proofs are the keys, in the index, of which any one meets Passed.
	Proofs []string `json:"proofs,omitempty"`

	Skill    string   `json:"skill,omitempty"`
	Read     string   `json:"read,omitempty"`
	AtMost   *float64 `json:"atMost,omitempty"`
	Per      string   `json:"per,omitempty"`
	Changed  textList `json:"changed,omitempty"`
	After    *When    `json:"after,omitempty"`
	NotAfter *When    `json:"notAfter,omitempty"`
	// AfterKey and NotAfterKey are the Owners of their patterns.
	AfterKey    string `json:"afterKey,omitempty"`
	NotAfterKey string `json:"notAfterKey,omitempty"`

	// shared is, in a rule that `each` has made, the part of Passed that all such rules have in common.
	shared *Requirement
}

type requireKind struct {
	// keys starts with the kind's own. The others belong beside it.
	keys  []requireKey
	index func(*RuleIndex, place, *Requirement)
	// probes hold for the calls, other than triggers, that the gate must see.
	probes func(*RuleIndex) []probe.Probe
	// parts are what `check` looks at. Their pointers start at the requirement.
	parts func(*Requirement) []Part
}

type requireKey struct {
	name, help string
	// schema is that of the value. Its "since" is the policy version that brought the key.
	schema string
}

const (
	textSchema  = `{"$ref": "#/$defs/text"}`
	textsSchema = `{"$ref": "#/$defs/texts"}`
	// eventKinds stands for the keys of a `when`, without those that only trigger.
	eventKinds = "EVENTS"

	cannotBeMet = "the rule cannot be met"
)

var requireKinds = []requireKind{{
	keys: []requireKey{
		{"passed", "A command that must have passed, or a list of alternatives.", textsSchema},
		{"in", "The folder in which it must have run. Default: the project root.", textSchema},
		{"unchanged", "Globs of files that must be as they were when it passed.", textsSchema},
		{"outputIncludes", "Text that its output must have held.", textSchema},
		{"within", "How long ago it may have passed. Default: ttl, or no limit with unchanged.", `{"$ref": "#/$defs/duration"}`},
		{"except", "Globs of files that unchanged does not bind.", `{"$ref": "#/$defs/texts", "since": 2}`},
		{"content", "With worktree, a push or a commit is judged by the work tree too.", `{"enum": ["worktree"], "since": 2}`},
		{"allowArgs", "Globs of further arguments with which a run still counts.", `{"$ref": "#/$defs/texts", "since": 2}`},
		{"allowEnv", "Globs of further variables with which a run still counts.", `{"$ref": "#/$defs/texts", "since": 2}`},
		{"exact", "Only these very words count, not other spellings or flags.", `{"type": "boolean", "since": 2}`},
		{"rewrites", "The check is a formatter: its pass is on the files as it left them.", `{"type": "boolean", "since": 2}`},
	},
	index: (*RuleIndex).addProofs, probes: (*RuleIndex).checkProbes,
	parts: func(q *Requirement) []Part {
		return []Part{
			{Pointer: "/passed", Syntax: Checks, Entries: q.Passed, In: q.In},
			{Pointer: "/in", Syntax: ExistingPath, Entries: []string{q.In}, Unmatched: cannotBeMet},
			{Pointer: "/unchanged", Syntax: TreeGlobs, Entries: q.Unchanged, Except: q.Except, Unmatched: "no edit ends a pass"},
		}
	},
}, {
	keys: []requireKey{{"skill", "A skill that this agent must have loaded.", textSchema}},
	parts: func(q *Requirement) []Part {
		return []Part{{Pointer: "/skill", Syntax: SkillNames, Entries: []string{q.Skill}, Unmatched: cannotBeMet}}
	},
}, {
	keys: []requireKey{{"read", "A file that this agent must have read whole, as it is now.", textSchema}},
	parts: func(q *Requirement) []Part {
		return []Part{{Pointer: "/read", Syntax: ExistingPath, Entries: []string{q.Read}, Unmatched: cannotBeMet}}
	},
}, {
	keys: []requireKey{
		{"atMost", "How many matching calls a session may make.", `{"type": "integer", "minimum": 0}`},
		{"per", "With turn, the count starts again at each prompt. With content, it is of equal calls since a file last changed.", `{"enum": ["session", "turn", "content"], "since": 2}`},
	},
}, {
	keys:  []requireKey{{"changed", "Globs of files of which the change must have one.", `{"$ref": "#/$defs/texts", "since": 2}`}},
	index: func(_ *RuleIndex, at place, q *Requirement) { at.treeGlobs(at.at("changed").pointer, q.Changed) },
	parts: func(q *Requirement) []Part {
		return []Part{{Pointer: "/changed", Syntax: PathGlobs, Entries: q.Changed}}
	},
}, {
	keys:  []requireKey{{"after", "What must have happened earlier in the session.", `{"type": "object", "properties": ` + eventKinds + `, "minProperties": 1, "since": 2}`}},
	index: func(x *RuleIndex, at place, q *Requirement) { q.AfterKey = x.watchEvents(at.at("after"), q.After) },
	parts: func(q *Requirement) []Part { return q.After.parts("/after") },
}, {
	keys: []requireKey{{"notAfter", "What must not have happened earlier in the session.", `{"type": "object", "properties": ` + eventKinds + `, "minProperties": 1}`}},
	index: func(x *RuleIndex, at place, q *Requirement) {
		q.NotAfterKey = x.watchEvents(at.at("notAfter"), q.NotAfter)
	},
	parts: func(q *Requirement) []Part { return q.NotAfter.parts("/notAfter") },
}}

// Syntax says how the entries of a part of a rule are read.
type Syntax int

// The syntaxes.
const (
	CommandPatterns Syntax = iota
	PathGlobs
	NameGlobs
	// TreeGlobs choose files of a checkout.
	TreeGlobs
	Checks
	SkillNames
	ExistingPath
	// Expression is an RE2 pattern.
	Expression
	Plain
)

// Part is a value in a rule that may be valid and yet never match anything.
type Part struct {
	// Pointer is a JSON Pointer from the rule.
	Pointer string
	Syntax  Syntax
	Entries []string
	// Except are the globs that TreeGlobs leave out.
	Except []string
	// In is the folder in which Checks run.
	In string
	// Unmatched is what follows if nothing fits the entries.
	Unmatched string
}

// Parts lists a rule's, by the tables of kinds. It leaves out the entries in which a place is still to be filled in.
func (r *Rule) Parts() []Part {
	parts := r.allParts()
	for i := range parts {
		if r.isTemplate() && (hasMark(parts[i].In) || slices.ContainsFunc(parts[i].Entries, hasMark)) {
			parts[i].Entries = nil
		}
	}
	if r.isTemplate() {
		parts = append(parts, Part{Pointer: "/each", Syntax: TreeGlobs, Entries: []string{r.Each + "/**"}, Unmatched: "the rule cannot fire"})
	}
	return parts
}

func (r *Rule) allParts() []Part {
	parts := r.When.parts("/when")
	r.eachGroup(func(name string, group *Conditions) {
		for _, kind := range conditionKinds {
			// A file that the change may have need not exist yet.
			syntax := map[bool]Syntax{false: kind.syntax, true: PathGlobs}[kind.syntax == TreeGlobs]
			parts = append(parts, Part{Pointer: "/" + name + "/" + kind.key, Syntax: syntax, Entries: kind.entries(group)})
		}
	})
	for i := range r.Require {
		for _, kind := range r.Require[i].kinds() {
			if kind.parts == nil {
				continue
			}
			for _, part := range kind.parts(&r.Require[i]) {
				part.Pointer = fmt.Sprintf("/require/%d%s", i, part.Pointer)
				parts = append(parts, part)
			}
		}
	}
	return parts
}

func (w *When) parts(pointer string) (parts []Part) {
	for _, kind := range whenKinds {
		parts = append(parts, Part{Pointer: pointer + "/" + kind.key, Syntax: kind.syntax, Entries: *kind.entries(w), Unmatched: kind.unmatched})
	}
	return parts
}

// KeyHelp describes the keys of a rule's parts, as the schema does.
type KeyHelp struct{ When, Conditions, Require []Key }

// Key is one key, and what it means.
type Key struct{ Key, Help string }

// Keys lists them from the tables of kinds.
func Keys() (all KeyHelp) {
	for _, kind := range whenKinds {
		all.When = append(all.When, Key{kind.key, kind.help})
	}
	for _, kind := range conditionKinds {
		all.Conditions = append(all.Conditions, Key{kind.key, kind.help})
	}
	for _, kind := range requireKinds {
		for _, key := range kind.keys {
			all.Require = append(all.Require, Key{key.name, key.help})
		}
	}
	return all
}
