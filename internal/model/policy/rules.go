package policy

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/model/mcp"
	"github.com/skillgate-dev/skillgate/internal/model/policy/glob"
	"github.com/skillgate-dev/skillgate/internal/shell"
	"github.com/skillgate-dev/skillgate/internal/shell/checks"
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
	// Follow looks into the recipes of task runners. It is on for a rule with requirements unless the policy says otherwise.
	Follow *bool `json:"follow,omitempty"`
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
	// Runs has each proof's check in the terms of the table of tools, and ByTool the keys of those with some tool.
	Runs   map[string]*checks.Run `json:"runs,omitempty"`
	ByTool map[string][]string    `json:"byTool,omitempty"`
	// Follows says that some rule looks into recipes.
	Follows bool `json:"follows,omitempty"`
	// Occasions word each kind of `when`, for the briefing.
	Occasions []Occasion `json:"occasions,omitempty"`
}

// Occasion gives the format of one kind's entries.
type Occasion struct {
	Key    string `json:"key"`
	Format string `json:"format"`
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
	// Bound are the globs, for matching a call's writes.
	Bound []Glob `json:"bound"`
}

// place is a value of the policy that is being read.
type place struct {
	*reader
	pointer string
}

func (p place) at(key string) place { return place{p.reader, p.pointer + "/" + key} }

func (p *Policy) normaliseRules(r *reader) {
	index := &p.Index.RuleIndex
	*index = RuleIndex{Commands: map[string][]CommandWatch{}, Finishes: map[string]Finish{}, Checks: map[string][]string{}, ByTool: map[string][]string{}, Runs: map[string]*checks.Run{}, Proofs: map[string]Proof{}}
	positions := map[string]int{}
	for i := range p.Rules {
		rule, at := &p.Rules[i], place{r, fmt.Sprintf("/rules/%d", i)}
		if first, repeated := positions[rule.ID]; repeated {
			r.errorf(at.pointer+"/id", "$.rules[%d] has the id %q too", first, rule.ID)
		}
		positions[rule.ID] = i
		rule.Effect = cmp.Or(rule.Effect, "deny")
		rule.Follow = cmp.Or(rule.Follow, new(len(rule.Require) > 0))
		index.Follows = index.Follows || *rule.Follow
		index.watch(at.at("when"), &rule.When, Owner{Rule: &i})
		rule.Require = append([]Requirement{}, rule.Require...)
		for j := range rule.Require {
			index.require(at.at(fmt.Sprintf("require/%d", j)), &rule.Require[j])
		}
	}
	if len(p.Rules) == 0 {
		return
	}
	for _, kind := range whenKinds {
		index.Occasions = append(index.Occasions, Occasion{kind.key, kind.occasion})
	}
}

func (x *RuleIndex) watch(at place, when *When, owner Owner) {
	var keys []string
	isEmpty := true
	for _, kind := range whenKinds {
		keys = append(keys, kind.key)
		if entries := *kind.entries(when); len(entries) > 0 {
			isEmpty = false
			kind.index(x, at.at(kind.key), entries, owner)
		}
	}
	if isEmpty {
		at.errorf(at.pointer, "it names no %s, so it can never match", listed(keys, "or"))
	}
}

// listed joins words as a sentence does.
func listed(words []string, conjunction string) string {
	last := len(words) - 1
	if last == 0 {
		return words[0]
	}
	return strings.Join(words[:last], ", ") + " " + conjunction + " " + words[last]
}

func (x *RuleIndex) watchCommands(at place, sources []string, owner Owner) {
	for _, source := range sources {
		pattern, err := shell.ParsePattern(source)
		if err != nil {
			at.errorf(at.pointer, "the pattern %q cannot be used: %v", source, err)
		}
		program := strings.ToLower(pattern.Program)
		x.Commands[program] = append(x.Commands[program], CommandWatch{owner, pattern})
	}
}

func (x *RuleIndex) watchTools(at place, sources []string, owner Owner) {
	for _, source := range sources {
		expression, err := glob.Regexp(mcp.Glob(source))
		if err != nil {
			at.errorf(at.pointer, "%v", err)
		}
		x.Tools = append(x.Tools, GlobWatch{owner, Glob{Source: source, Regexp: expression}})
		x.AnyTool = strings.TrimPrefix(x.AnyTool+"|(?:"+expression+")", "|")
	}
}

func (x *RuleIndex) watchFinish(at place, sources []string, owner Owner) {
	globs := at.treeGlobs(at.pointer, sources)
	key := keyOf(globs)
	x.Finishes[key] = Finish{globs, append(x.Finishes[key].Rules, *owner.Rule), at.boundGlobs(at.pointer, sources)}
}

func watches(globs []Glob, owner Owner) (all []GlobWatch) {
	for _, compiled := range globs {
		all = append(all, GlobWatch{owner, compiled})
	}
	return all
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

// boundGlobs compiles those that treeGlobs has checked.
func (r *reader) boundGlobs(pointer string, sources []string) []Glob {
	if r.problems.HasError() {
		return nil
	}
	return r.pathGlobs(pointer, sources)
}

// keyOf names a value of the policy by its content, so that equal ones share their evidence.
func keyOf(value any) string {
	encoded, _ := json.Marshal(value) // The policy's own types always encode.
	sum := sha256.Sum256(encoded)
	return hex.EncodeToString(sum[:12])
}
