package authoring

import (
	"context"
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/base/terminal"
	"github.com/skillgate-dev/skillgate/internal/core/evaluator"
	"github.com/skillgate-dev/skillgate/internal/facts/hashing"
	"github.com/skillgate-dev/skillgate/internal/model/policy"
)

// Holdup says which files a decision has no time for, and what to do about it.
type Holdup struct {
	Cause string `json:"cause"`
	Cure  string `json:"cure"`

	// pointer is the first place of the policy that needs the files.
	pointer string
}

func (h Holdup) String() string { return terminal.Line(h.Cause + ". " + h.Cure) }

// question is a fact that a place of a policy needs.
type question struct {
	pointer string
	need
}

// Holdups gives those of the layers in force.
func (p Project) Holdups(ctx context.Context, layers evaluator.Layers) []Holdup {
	var questions []question
	for _, name := range slices.Sorted(maps.Keys(layers)) {
		questions = slices.Concat(questions, p.trees(layers[name].Policy), p.largePins(layers[name].Policy))
	}
	return p.holdups(ctx, questions)
}

func (c *checker) checkHoldups(ctx context.Context) {
	for _, holdup := range c.holdups(ctx, c.trees(c.layer.Policy)) {
		c.warnf(holdup.pointer, "the rule cannot be judged: %s", holdup)
		c.isHeldUp = true
	}
}

// holdups waits no longer than a decision would. It stops at one that has taken long, since the rest would have too little time.
func (p Project) holdups(ctx context.Context, questions []question) (found []Holdup) {
	ctx, cancel := context.WithTimeout(ctx, p.Variables.Deadline())
	defer cancel()
	source := p.newSource()
	for _, q := range questions {
		fact := fill(ctx, source, q.need)
		if fact.Cure != "" && !slices.ContainsFunc(found, func(h Holdup) bool { return h.Cause == fact.Error }) {
			found = append(found, Holdup{fact.Error, fact.Cure, q.pointer})
		}
		if source.HasRunLate() {
			break
		}
	}
	return found
}

func (p Project) trees(of *policy.Policy) (questions []question) {
	for i, rule := range of.OwnRules() {
		for _, part := range rule.Parts() {
			if part.Syntax == policy.TreeGlobs && len(part.Entries) > 0 && part.Pointer != "/each" {
				questions = append(questions, question{fmt.Sprintf("/rules/%d%s", i, part.Pointer), p.treeOf(part)})
			}
		}
	}
	return questions
}

func (p Project) treeOf(part policy.Part) need {
	tree := need{Kind: "tree", Dir: p.Root}
	for _, glob := range part.Entries {
		tree.Globs = append(tree.Globs, policy.CleanGlob(glob))
	}
	for _, glob := range part.Except {
		tree.Except = append(tree.Except, policy.CleanGlob(glob))
	}
	return tree
}

// largePins gives, for the first few actions of each entry, the inputs that may be large.
func (p Project) largePins(of *policy.Policy) (questions []question) {
	for _, action := range firstOfEntries(of.Register.All, -1) {
		for _, file := range action.Files {
			info, err := os.Stat(paths.Expand(p.Root, p.Home, file.Path))
			switch {
			case err != nil || file.Role == "output":
			case info.IsDir():
				questions = append(questions, question{need: need{Kind: "files", Path: file.Path}})
			case info.Size() >= hashing.LargeBytes:
				questions = append(questions, question{need: need{Kind: "file", Path: file.Path}})
			}
		}
	}
	return questions
}
