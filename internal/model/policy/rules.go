package policy

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/model/policy/glob"
	"github.com/skillgate-dev/skillgate/internal/shell"
)

// Rule gives the finding rule.<ID> when When matches and a requirement is unmet, or there is none.
type Rule struct {
	ID       string        `json:"id"`
	When     When          `json:"when"`
	Require  []Requirement `json:"require"`
	Effect   string        `json:"effect"`
	Reason   string        `json:"reason,omitempty"`
	Fix      string        `json:"fix,omitempty"`
	Examples *Examples     `json:"examples,omitempty"`
}

// When lists what a rule is about. Any entry may match.
type When struct {
	Command textList `json:"command,omitempty"`
	Read    textList `json:"read,omitempty"`
	Write   textList `json:"write,omitempty"`
	Tool    textList `json:"tool,omitempty"`
	Finish  textList `json:"finish,omitempty"`
}

// Examples are commands that must, and must not, match a rule's When.
type Examples struct {
	Match   []string `json:"match,omitempty"`
	NoMatch []string `json:"noMatch,omitempty"`
}

// RuleIndex is the rules' patterns, arranged by what an event shows. It is empty without rules.
type RuleIndex struct {
	// Commands is keyed by program, in lower case.
	Commands map[string][]CommandWatch `json:"commands,omitempty"`
	Reads    []GlobWatch               `json:"reads,omitempty"`
	Writes   []GlobWatch               `json:"writes,omitempty"`
	Tools    []GlobWatch               `json:"tools,omitempty"`
	// AnyTool matches a name if one of Tools does.
	AnyTool string `json:"anyTool,omitempty"`
	// Finishes is keyed by a digest of the globs.
	Finishes map[string]Finish `json:"finishes,omitempty"`
	// Checks gives the keys of the Proofs that a call with some text can make.
	Checks map[string][]string `json:"checks,omitempty"`
	Proofs map[string]Proof    `json:"proofs,omitempty"`
}

// Owner is what a pattern belongs to: the When of the rule at a position, or the notAfter with a key.
type Owner struct {
	Rule     *int   `json:"rule,omitempty"`
	NotAfter string `json:"notAfter,omitempty"`
}

// CommandWatch is one command pattern.
type CommandWatch struct {
	Owner   Owner         `json:"owner"`
	Pattern shell.Pattern `json:"pattern"`
}

// GlobWatch is one glob of paths or of tool names.
type GlobWatch struct {
	Owner Owner `json:"owner"`
	Glob  Glob  `json:"glob"`
}

// Finish is a set of files whose change makes the rules at some positions apply to a final answer.
type Finish struct {
	Globs []string `json:"globs"`
	Rules []int    `json:"rules"`
}

func (p *Policy) normaliseRules(r *reader) {
	p.Index.RuleIndex = RuleIndex{Commands: map[string][]CommandWatch{}, Finishes: map[string]Finish{}, Checks: map[string][]string{}, Proofs: map[string]Proof{}}
	index, positions := &p.Index.RuleIndex, map[string]int{}
	for i := range p.Rules {
		rule, pointer := &p.Rules[i], fmt.Sprintf("/rules/%d", i)
		if first, repeated := positions[rule.ID]; repeated {
			r.errorf(pointer+"/id", "$.rules[%d] has the id %q too", first, rule.ID)
		}
		positions[rule.ID], rule.Effect = i, cmp.Or(rule.Effect, "deny")
		index.watch(r, pointer+"/when", rule.When, Owner{Rule: &i})
		if globs := r.treeGlobs(pointer+"/when/finish", rule.When.Finish); len(globs) > 0 {
			key := keyOf(globs)
			index.Finishes[key] = Finish{globs, append(index.Finishes[key].Rules, i)}
		}
		rule.Require = append([]Requirement{}, rule.Require...)
		for j := range rule.Require {
			rule.Require[j].normalise(r, fmt.Sprintf("%s/require/%d", pointer, j), index)
		}
	}
	anyTool := make([]string, len(index.Tools))
	for i, watch := range index.Tools {
		anyTool[i] = "(?:" + watch.Glob.Regexp + ")"
	}
	index.AnyTool = strings.Join(anyTool, "|")
}

func (x *RuleIndex) watch(r *reader, pointer string, when When, owner Owner) {
	if len(slices.Concat(when.Command, when.Read, when.Write, when.Tool, when.Finish)) == 0 {
		r.errorf(pointer, "it names no command, read, write, tool or finish, so it can never match")
	}
	for _, source := range when.Command {
		pattern, err := shell.ParsePattern(source)
		if err != nil {
			r.errorf(pointer+"/command", "the pattern %q cannot be used: %v", source, err)
		}
		program := strings.ToLower(pattern.Program)
		x.Commands[program] = append(x.Commands[program], CommandWatch{owner, pattern})
	}
	for _, compiled := range r.pathGlobs(pointer+"/read", when.Read) {
		x.Reads = append(x.Reads, GlobWatch{owner, compiled})
	}
	for _, compiled := range r.pathGlobs(pointer+"/write", when.Write) {
		x.Writes = append(x.Writes, GlobWatch{owner, compiled})
	}
	for _, source := range when.Tool {
		expression, err := glob.Regexp(source)
		if err != nil {
			r.errorf(pointer+"/tool", "%v", err)
		}
		x.Tools = append(x.Tools, GlobWatch{owner, Glob{Source: source, Regexp: expression}})
	}
}

func (r *reader) pathGlobs(pointer string, sources []string) (globs []Glob) {
	for _, source := range sources {
		compiled, err := compilePathGlob(source, r.home, foldsCase)
		if err != nil {
			r.errorf(pointer, "%v", err)
		}
		globs = append(globs, compiled)
	}
	return globs
}

// treeGlobs checks the globs of files that are hashed, which must lie in a checkout.
func (r *reader) treeGlobs(pointer string, sources []string) (cleaned []string) {
	for _, compiled := range r.pathGlobs(pointer, sources) {
		if compiled.Absolute || compiled.Up > 0 || strings.HasPrefix(compiled.Source, "!") {
			r.errorf(pointer, "%q must be a glob of files in the project, relative to its root, without a leading !", compiled.Source)
		}
		cleaned = append(cleaned, CleanGlob(compiled.Source))
	}
	return cleaned
}

// keyOf names a value of the policy by its content, so that equal ones share their evidence.
func keyOf(value any) string {
	encoded, _ := json.Marshal(value) // The policy's own types always encode.
	sum := sha256.Sum256(encoded)
	return hex.EncodeToString(sum[:12])
}
