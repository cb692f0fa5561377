package policy

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/model/mcp"
	"github.com/skillgate-dev/skillgate/internal/shell"
	"github.com/skillgate-dev/skillgate/internal/shell/checks"
)

// Rule gives the finding rule.<ID> when When matches and a requirement is unmet, or there is none.
type Rule struct {
	ID       string        `json:"id"`
	When     When          `json:"when"`
	If       alternatives  `json:"if,omitempty"`
	Unless   alternatives  `json:"unless,omitempty"`
	Each     string        `json:"each,omitempty"`
	Mode     string        `json:"mode,omitempty"`
	Require  []Requirement `json:"require"`
	Effect   string        `json:"effect"`
	Reason   string        `json:"reason,omitempty"`
	Fix      string        `json:"fix,omitempty"`
	Examples *Examples     `json:"examples,omitempty"`
	// Follow looks into the recipes of task runners. It is on for a rule with requirements unless the policy says otherwise.
	Follow *bool `json:"follow,omitempty"`

	Pack string `json:"pack,omitempty"`
	// Place is set in a rule that the one with `each` at the position Template has made. Calls are those of the line that name it.
	Place    string `json:"place,omitempty"`
	Template *int   `json:"template,omitempty"`
	Calls    []int  `json:"calls,omitempty"`
	// Narrowing words its conditions.
	Narrowing string       `json:"narrowing,omitempty"`
	Change    *ChangeQuery `json:"change,omitempty"`

	// ofPack is the rule as its pack has it.
	ofPack json.RawMessage
	// looksInside says that its places must be folders.
	looksInside bool
}

// RuleIndex is the rules' patterns, arranged by what an event shows. It is empty without rules.
type RuleIndex struct {
	// Commands is keyed by program, in lower case.
	Commands map[string][]CommandWatch `json:"commands,omitempty"`
	Reads    []GlobWatch               `json:"reads,omitempty"`
	Writes   []GlobWatch               `json:"writes,omitempty"`
	Tools    []GlobWatch               `json:"tools,omitempty"`
	Agents   []GlobWatch               `json:"agentTypes,omitempty"`
	// AnyTool matches a name if one of Tools does.
	AnyTool string `json:"anyTool,omitempty"`
	// Finishes is keyed by a digest of the globs.
	Finishes map[string]Finish `json:"finishes,omitempty"`
	// Checks gives the keys of the Proofs that a call with some text can make.
	Checks map[string][]string `json:"checks,omitempty"`
	Proofs map[string]Proof    `json:"proofs,omitempty"`
	// Runs has each proof's check in the terms of the table of tools, and ByTool the keys of those with some tool.
	Runs   map[string]*checks.Run `json:"runs,omitempty"`
	ByTool map[string][]string    `json:"-"`
	// Follows says that some rule looks into recipes.
	Follows bool `json:"follows,omitempty"`
	// Modes holds those that rules set for themselves, by the id of their findings.
	Modes map[string]string `json:"modes,omitempty"`
	Packs []Pack            `json:"packs,omitempty"`
	// Occasions word each kind of `when`, for the briefing.
	Occasions []Occasion `json:"occasions,omitempty"`
}

// Occasion gives the format of one kind's entries.
type Occasion struct {
	Key    string `json:"key"`
	Format string `json:"format"`
}

// Owner is what a pattern belongs to: the When of the rule at a position, or the `after` or `notAfter` with a key.
type Owner struct {
	Rule     *int   `json:"rule,omitempty"`
	NotAfter string `json:"notAfter,omitempty"`
	// Earlier marks the files of which a condition wants to know what the session did to them.
	Earlier bool `json:"earlier,omitempty"`
}

// CommandWatch is one command pattern.
type CommandWatch struct {
	Owner   Owner         `json:"owner"`
	Pattern shell.Pattern `json:"pattern"`
	// First are the spellings of its first sub-command, in lower case, if a call must have one of them.
	First []string `json:"first,omitempty"`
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
	// Lines are the patterns of lines that the rules ask about.
	Lines []string `json:"lines,omitempty"`
}

// place is a value of the policy that is being read.
type place struct {
	*reader
	pointer string
}

func (p place) at(key string) place { return place{p.reader, p.pointer + "/" + key} }

func newRuleIndex() *RuleIndex {
	return &RuleIndex{
		Commands: map[string][]CommandWatch{}, Finishes: map[string]Finish{}, Checks: map[string][]string{}, ByTool: map[string][]string{},
		Runs: map[string]*checks.Run{}, Proofs: map[string]Proof{}, Modes: map[string]string{},
	}
}

// clone gives an index that can be added to.
func (x RuleIndex) clone() RuleIndex {
	x.Commands, x.Checks, x.ByTool = clipped(x.Commands), clipped(x.Checks), clipped(x.ByTool)
	x.Finishes, x.Runs, x.Proofs, x.Modes = maps.Clone(x.Finishes), maps.Clone(x.Runs), maps.Clone(x.Proofs), maps.Clone(x.Modes)
	x.Reads, x.Writes, x.Tools, x.Agents = slices.Clip(x.Reads), slices.Clip(x.Writes), slices.Clip(x.Tools), slices.Clip(x.Agents)
	return x
}

func clipped[T any](lists map[string][]T) map[string][]T {
	copied := make(map[string][]T, len(lists))
	for key, list := range lists {
		copied[key] = slices.Clip(list)
	}
	return copied
}

func (p *Policy) normaliseRules(r *reader) {
	for i := range p.Rules {
		p.Rules[i].Pack = ""
	}
	index := &p.Index.RuleIndex
	*index = *newRuleIndex()
	index.Packs = p.addPacks(r)
	p.home, p.tree, p.version = r.home, &r.tree, r.version
	positions := map[string]int{}
	for i := range p.Rules {
		rule, at := &p.Rules[i], place{r, p.Pointer(i)}
		if first, repeated := positions[rule.ID]; repeated {
			r.errorf(at.pointer+"/id", "$.rules[%d] has the id %q too", first, rule.ID)
		}
		positions[rule.ID] = i
		rule.Place, rule.Template, rule.Calls = "", nil, nil
		if at := slices.Index(rule.When.Write, checkScripts); at >= 0 {
			rule.When.Write = slices.Replace(rule.When.Write, at, at+1, p.scriptsOfChecks()...)
		}
		if rule.isTemplate() {
			p.templates = append(p.templates, index.addTemplate(at, rule, i))
		}
		index.add(at, rule, i)
	}
	if len(p.Rules) == 0 {
		return
	}
	for _, kind := range whenKinds {
		index.Occasions = append(index.Occasions, Occasion{kind.key, kind.occasion})
	}
}

// add fills in a rule, and indexes its patterns. Of a template only the `when` counts.
func (x *RuleIndex) add(at place, rule *Rule, position int) {
	rule.Effect = cmp.Or(rule.Effect, "deny")
	rule.Follow = cmp.Or(rule.Follow, new(len(rule.Require) > 0))
	x.Follows = x.Follows || *rule.Follow
	if rule.Mode != "" {
		x.Modes["rule."+rule.ID] = rule.Mode
	}
	rule.Require = append([]Requirement{}, rule.Require...)
	rule.Narrowing, rule.Change = rule.narrowing(), rule.changeQuery()
	x.watch(at.at("when"), &rule.When, Owner{Rule: &position})
	if len(rule.When.Finish) > 0 && rule.Template == nil {
		x.watchFinish(at.at("when/finish"), rule, position)
	}
	x.watchEarlier(at.at("when/write"), rule)
	if rule.isTemplate() {
		return
	}
	rule.eachGroup(func(name string, group *Conditions) { group.compile(at.at(name), name) })
	for j := range rule.Require {
		x.require(at.at(fmt.Sprintf("require/%d", j)), &rule.Require[j])
	}
}

func (x *RuleIndex) watch(at place, when *When, owner Owner) {
	var keys []string
	isEmpty := true
	for _, kind := range whenKinds {
		keys = append(keys, kind.key)
		entries := *kind.entries(when)
		isEmpty = isEmpty && len(entries) == 0
		if len(entries) > 0 && kind.index != nil {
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
	for _, pattern := range at.commandPatterns(sources) {
		program := strings.ToLower(pattern.Program)
		x.Commands[program] = append(x.Commands[program], CommandWatch{owner, pattern, firstSubcommands(pattern)})
	}
}

func (x *RuleIndex) watchTools(at place, sources []string, owner Owner) {
	for _, source := range sources {
		expression := at.nameGlobs([]string{mcp.Glob(source)})[0].Regexp
		x.Tools = append(x.Tools, GlobWatch{owner, Glob{Source: source, Regexp: expression}})
		x.AnyTool = strings.TrimPrefix(x.AnyTool+"|(?:"+expression+")", "|")
	}
}

func (x *RuleIndex) watchFinish(at place, rule *Rule, position int) {
	sources, lines := rule.watchedAtFinish()
	x.addFinish(at, sources, lines, position)
}

// addFinish has the state of some files noted at each prompt, and gives its key.
func (x *RuleIndex) addFinish(at place, sources, lines []string, rules ...int) string {
	globs := at.treeGlobs(at.pointer, sources)
	key := keyOf(globs)
	if len(lines) > 0 {
		key = keyOf([][]string{globs, lines})
	}
	rules = append([]int{}, slices.Concat(x.Finishes[key].Rules, rules)...)
	x.Finishes[key] = Finish{globs, rules, at.boundGlobs(at.pointer, sources), lines}
	return key
}

func (x *RuleIndex) watchEarlier(at place, rule *Rule) {
	asks := slices.ContainsFunc(slices.Concat(rule.If, rule.Unless), func(group Conditions) bool { return group.Earlier != nil })
	if !asks || rule.Template != nil || at.problems.HasError() {
		return
	}
	globs := rule.When.Write
	if len(globs) == 0 || len(rule.When.Command)+len(rule.When.Read)+len(rule.When.Tool) > 0 {
		globs = textList{"/**", "**"}
	}
	x.Writes = append(x.Writes, watches(at.pathGlobs(at.pointer, globs), Owner{Earlier: true})...)
}

func watches(globs []Glob, owner Owner) (all []GlobWatch) {
	for _, compiled := range globs {
		all = append(all, GlobWatch{owner, compiled})
	}
	return all
}

func (r *reader) pathGlobs(pointer string, sources []string) (globs []Glob) {
	for _, source := range sources {
		compiled, err := CompilePathGlob(source, r.home)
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
