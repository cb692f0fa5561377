package policy

import (
	"path"
	"slices"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/shell"
)

// Requirement is what must hold when a rule applies. Every part that is set must be met.
type Requirement struct {
	Passed         textList  `json:"passed,omitempty"`
	In             string    `json:"in,omitempty"`
	Unchanged      textList  `json:"unchanged,omitempty"`
	OutputIncludes string    `json:"outputIncludes,omitempty"`
	Within         *Duration `json:"within,omitempty"`
	// Proofs are the keys, in the index, of which any one meets Passed.
	Proofs []string `json:"proofs,omitempty"`

	Skill    string   `json:"skill,omitempty"`
	Read     string   `json:"read,omitempty"`
	AtMost   *float64 `json:"atMost,omitempty"`
	NotAfter *When    `json:"notAfter,omitempty"`
	// NotAfterKey is the Owner of NotAfter's patterns.
	NotAfterKey string `json:"notAfterKey,omitempty"`
}

// Proof is one way to meet a "passed" requirement.
type Proof struct {
	Check shell.Check `json:"check"`
	// In is the check's folder, relative to its checkout.
	In             string   `json:"in"`
	Unchanged      []string `json:"unchanged,omitempty"`
	Bound          []Glob   `json:"bound,omitempty"`
	OutputIncludes string   `json:"outputIncludes,omitempty"`
}

func (q *Requirement) normalise(r *reader, pointer string, index *RuleIndex) {
	q.Proofs, q.NotAfterKey = nil, ""
	switch {
	case len(q.Passed) > 0:
		q.indexProofs(r, pointer, index)
	case q.In != "" || len(q.Unchanged) > 0 || q.OutputIncludes != "" || q.Within != nil:
		r.errorf(pointer, `"in", "unchanged", "outputIncludes" and "within" belong beside a "passed"`)
	case q.Skill == "" && q.Read == "" && q.AtMost == nil && q.NotAfter == nil:
		r.errorf(pointer, "it requires nothing: give it passed, skill, read, atMost or notAfter")
	}
	if q.NotAfter != nil {
		q.NotAfter.Finish = nil
		q.NotAfterKey = keyOf(q.NotAfter)
		index.watch(r, pointer+"/notAfter", *q.NotAfter, Owner{NotAfter: q.NotAfterKey})
	}
}

func (q *Requirement) indexProofs(r *reader, pointer string, index *RuleIndex) {
	proof := Proof{In: path.Clean(paths.Slashes(q.In)), Unchanged: r.treeGlobs(pointer+"/unchanged", q.Unchanged), OutputIncludes: q.OutputIncludes}
	if paths.IsAbs(q.In) || proof.In == ".." || strings.HasPrefix(proof.In, "../") {
		r.errorf(pointer+"/in", "%q must be a folder in the project, relative to its root", q.In)
	}
	if !r.problems.HasError() {
		proof.Bound = r.pathGlobs(pointer+"/unchanged", q.Unchanged)
	}
	for _, source := range q.Passed {
		var err error
		if proof.Check, err = shell.ParseCheck(source, r.home); err != nil {
			r.errorf(pointer+"/passed", `%q cannot be proved: %v. Give each check a requirement of its own, and its folder as "in"`, source, err)
		}
		key := keyOf(proof)
		q.Proofs, index.Proofs[key] = append(q.Proofs, key), proof
		if keys := index.Checks[proof.Check.Text]; !slices.Contains(keys, key) {
			index.Checks[proof.Check.Text] = append(keys, key)
		}
	}
}
