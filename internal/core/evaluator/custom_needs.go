package evaluator

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/facts"
	"github.com/skillgate-dev/skillgate/internal/model/input"
	"github.com/skillgate-dev/skillgate/internal/model/policy"
)

// answerFor gives the fact that a layer's Rego may have for a need; nil if the input does not have it yet.
func answerFor(in ast.Object, need json.RawMessage, term *ast.Term) (*ast.Term, error) {
	if textAt(in, "layer", "name") == policy.Project {
		path, err := facts.ProjectPath(need)
		if err != nil {
			return nil, fmt.Errorf("the need %.200s %w", need, err)
		}
		if strings.ContainsRune(path, 0) || !inProject(in, path) {
			return toTerm(input.Fact{Need: need, Error: "a project's Rego cannot ask about a file outside the project"})
		}
	}
	answered, _ := in.Get(ast.InternedTerm("facts")).Value.(*ast.Array)
	fact := factFor(answered, term)
	if fact != nil && textAt(fact.Value, "error") != "" && facts.TraitsOf(need).MustBeKnown {
		return nil, fmt.Errorf("the need %.200s has no answer: %s", need, textAt(fact.Value, "error"))
	}
	return fact, nil
}

func factFor(facts *ast.Array, need *ast.Term) *ast.Term {
	for i := 0; facts != nil && i < facts.Len(); i++ {
		if fact := facts.Elem(i); need.Equal(fact.Get(ast.InternedTerm("need"))) {
			return fact
		}
	}
	return nil
}

// inProject reports whether a path, with its links followed, is in the root or in the worktree that the event is from.
func inProject(in ast.Object, path string) bool {
	root := textAt(in, "root")
	path = paths.Real(paths.AsOnDisk(paths.Expand(root, textAt(in, "home"), path)))
	for _, checkout := range []string{root, textAt(in, "checkouts", textAt(in, "cwd"))} {
		if _, inside := paths.Rel(checkout, path); inside && checkout != "" {
			return true
		}
	}
	return false
}
