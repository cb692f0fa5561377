package evaluator

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/model/input"
	"github.com/skillgate-dev/skillgate/internal/model/policy"
)

// answerFor gives the fact that a layer's Rego may have for a need; nil if the input does not have it yet.
func answerFor(in ast.Object, need json.RawMessage, term *ast.Term) (*ast.Term, error) {
	if textAt(in, "layer", "name") == policy.Project {
		path, err := pathAskedAbout(need, textAt(term.Value, "kind"))
		if err != nil {
			return nil, fmt.Errorf("the need %.200s %w", need, err)
		}
		if strings.ContainsRune(path, 0) || !inProject(in, path) {
			return toTerm(input.Fact{Need: need, Error: "a project's Rego cannot ask about a file outside the project"})
		}
	}
	facts, _ := in.Get(ast.InternedTerm("facts")).Value.(*ast.Array)
	return factFor(facts, term), nil
}

func factFor(facts *ast.Array, need *ast.Term) *ast.Term {
	for i := 0; facts != nil && i < facts.Len(); i++ {
		if fact := facts.Elem(i); need.Equal(fact.Get(ast.InternedTerm("need"))) {
			return fact
		}
	}
	return nil
}

// pathAskedAbout checks a project's need to the last key, since one that a provider cannot read fails the whole decision.
func pathAskedAbout(need json.RawMessage, kind string) (string, error) {
	switch kind {
	case "file", "stat":
		fields, err := textFields(need, "kind", "path")
		return fields["path"], err
	case "quote":
		fields, err := textFields(need, "kind", "path", "text")
		return fields["path"], err
	case "evidence":
		fields, err := textFields(need, "kind", "scope", "doc")
		path, isRead := strings.CutPrefix(fields["doc"], "read/")
		if err == nil && (!isRead || fields["scope"] != string(input.ScopeAgent)) {
			err = errors.New("is not open to a project's Rego, which may only ask for the evidence of a read")
		}
		return path, err
	case "skills":
		var fields map[string]json.RawMessage
		var names []string
		if json.Unmarshal(need, &fields) != nil || len(fields) != 2 || json.Unmarshal(fields["names"], &names) != nil {
			return "", errors.New(`needs "names", a list of strings, and no other key`)
		}
		return "", nil
	}
	return "", errors.New("is not of a kind that is open to a project's Rego: file, stat, quote, skills or evidence")
}

// inProject reports whether a path, with its links followed, is in the root or in the worktree that the event is from.
func inProject(in ast.Object, path string) bool {
	root := textAt(in, "root")
	path = paths.Real(paths.Expand(root, textAt(in, "home"), path))
	for _, checkout := range []string{root, textAt(in, "checkouts", textAt(in, "cwd"))} {
		if _, inside := paths.Rel(checkout, path); inside && checkout != "" {
			return true
		}
	}
	return false
}
