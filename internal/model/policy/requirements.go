package policy

import (
	"encoding/json"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/shell"
)

// Proof is one way to meet a "passed" requirement.
type Proof struct {
	Check shell.Check `json:"check"`
	// In is the check's folder, relative to its checkout.
	In             string   `json:"in"`
	Unchanged      []string `json:"unchanged,omitempty"`
	Bound          []Glob   `json:"bound,omitempty"`
	OutputIncludes string   `json:"outputIncludes,omitempty"`
	Except         []string `json:"except,omitempty"`
	Unbound        []Glob   `json:"unbound,omitempty"`
	// InRespelled is In in its other Unicode forms.
	InRespelled []string `json:"inRespelled,omitempty"`
	// AllowArgs and AllowEnv are regular expressions.
	AllowArgs []string `json:"allowArgs,omitempty"`
	AllowEnv  []string `json:"allowEnv,omitempty"`
	Exact     bool     `json:"exact,omitempty"`
	Rewrites  bool     `json:"rewrites,omitempty"`
}

// has gives the keys that a requirement sets.
func (q *Requirement) has() (keys map[string]json.RawMessage) {
	encoded, _ := json.Marshal(q) // The policy's own types always encode.
	_ = json.Unmarshal(encoded, &keys)
	return keys
}

func (q *Requirement) kinds() []requireKind {
	has := q.has()
	return slices.DeleteFunc(slices.Clone(requireKinds), func(kind requireKind) bool { return has[kind.keys[0].name] == nil })
}

func (x *RuleIndex) require(at place, q *Requirement) {
	q.Proofs, q.AfterKey, q.NotAfterKey = nil, "", ""
	has := q.has()
	var own []string
	isEmpty := true
	for _, kind := range requireKinds {
		name := kind.keys[0].name
		own = append(own, name)
		var beside []string
		hasBeside := false
		for _, key := range kind.keys[1:] {
			if !strings.Contains(key.schema, `"since"`) || has[key.name] == nil {
				hasBeside = hasBeside || has[key.name] != nil
			} else if has[name] == nil {
				at.errorf(at.at(key.name).pointer, "it belongs beside a %q", name)
			}
			if !strings.Contains(key.schema, `"since"`) {
				beside = append(beside, strconv.Quote(key.name))
			}
		}
		switch {
		case has[name] != nil && kind.index != nil:
			kind.index(x, at, q)
		case has[name] == nil && hasBeside:
			at.errorf(at.pointer, "%s belong beside a %q", listed(beside, "and"), name)
		}
		isEmpty = isEmpty && has[name] == nil && !hasBeside
	}
	if isEmpty {
		at.errorf(at.pointer, "it requires nothing: give it %s", listed(own, "or"))
	}
}

// watchEvents gives the key under which a session keeps that one of them has happened.
func (x *RuleIndex) watchEvents(at place, events *When) (key string) {
	for _, kind := range whenKinds {
		if kind.onlyTriggers {
			*kind.entries(events) = nil
		}
	}
	key = keyOf(events)
	x.watch(at, events, Owner{NotAfter: key})
	return key
}

func (x *RuleIndex) addProofs(at place, q *Requirement) {
	own := at.proofOf(q)
	for _, source := range q.Passed {
		proof := own
		if q.shared != nil && slices.Contains(q.shared.Passed, source) && !at.problems.HasError() {
			proof = at.proofOf(q.shared)
		}
		var err error
		proof.Check, err = shell.ParseCheck(source, at.home)
		if err != nil {
			at.errorf(at.pointer+"/passed", `%q cannot be proved: %v. Give each check a requirement of its own, and its folder as "in"`, source, err)
		}
		q.Proofs = append(q.Proofs, x.addProof(proof))
	}
}

// proofOf gives what the checks of a requirement have in common.
func (p place) proofOf(q *Requirement) Proof {
	r, pointer := p.reader, p.pointer
	proof := Proof{In: path.Clean(paths.Slashes(q.In)), Unchanged: r.treeGlobs(pointer+"/unchanged", q.Unchanged), OutputIncludes: q.OutputIncludes}
	if paths.IsAbs(q.In) || proof.In == ".." || strings.HasPrefix(proof.In, "../") {
		r.errorf(pointer+"/in", "%q must be a folder in the project, relative to its root", q.In)
	}
	proof.Bound = r.boundGlobs(pointer+"/unchanged", q.Unchanged)
	proof.Except = r.treeGlobs(pointer+"/except", q.Except)
	proof.Unbound = r.boundGlobs(pointer+"/except", q.Except)
	if len(q.Except) > 0 && len(q.Unchanged) == 0 {
		r.errorf(pointer+"/except", `it takes files out of "unchanged", which is not there`)
	}
	proof.AllowArgs, proof.AllowEnv, proof.Exact, proof.Rewrites = wordGlobs(q.AllowArgs), wordGlobs(q.AllowEnv), q.Exact, q.Rewrites
	return proof
}

func (x *RuleIndex) addProof(proof Proof) (key string) {
	// A stored pass is found by the key, which therefore rests only on what the policy says.
	written := proof
	written.Bound, written.Unbound = asTyped(proof.Bound), asTyped(proof.Unbound)
	key, proof.InRespelled = keyOf(written), paths.Spellings(proof.In)[1:]
	if _, known := x.Proofs[key]; known {
		return key
	}
	x.Proofs[key] = proof
	x.Checks[proof.Check.Text] = append(x.Checks[proof.Check.Text], key)
	if typed := proof.Check.Typed; typed != "" {
		x.Checks[typed] = append(x.Checks[typed], key)
	}
	if run := proof.Check.Run; run != nil {
		x.Runs[key] = run
		x.ByTool[run.Tool] = append(x.ByTool[run.Tool], key)
	}
	return key
}

// NamesCheck reports whether some check has a tool or a text.
func (x *RuleIndex) NamesCheck(tool, text string) bool {
	return x.ByTool[tool] != nil || x.Checks[text] != nil
}

// wordGlobs turns globs into regular expressions. A * stays inside its word, so that "--our-*" allows no path after such a flag.
func wordGlobs(globs []string) (expressions []string) {
	for _, glob := range globs {
		expressions = append(expressions, "^"+strings.NewReplacer(`\*`, `\S*`, `\?`, `\S`).Replace(regexp.QuoteMeta(glob))+"$")
	}
	return expressions
}

// checkScripts stands, among the globs of `write`, for the scripts that the policy's checks run.
const checkScripts = "@checks"

func (p *Policy) scriptsOfChecks() (globs []string) {
	for _, rule := range p.Rules {
		for _, q := range rule.Require {
			for _, source := range q.Passed {
				script := shell.ScriptOf(source)
				if script == "" || paths.IsAbs(script) {
					continue
				}
				glob := strings.NewReplacer(`\{\}`, placeMark, `\{name\}`, nameMark).Replace(escapeGlob(path.Join(paths.Slashes(q.In), script)))
				globs = append(globs, widened(PathGlobs, []string{glob}, rule.Each)...)
			}
		}
	}
	return globs
}
