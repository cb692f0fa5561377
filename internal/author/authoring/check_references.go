package authoring

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/skillgate-dev/skillgate/internal/core/evaluator"
	"github.com/skillgate-dev/skillgate/internal/model/policy"
)

const namesShown = 12

// danglingReferences finds the references to `data` that no rule and no document can answer. Rego takes those for false, without a word.
func danglingReferences(compiler *ast.Compiler, own map[string]*ast.Module, document evaluator.Document) (problems policy.Problems) {
	data, err := ast.InterfaceToValue(document)
	if err != nil {
		return policy.Problems{{Message: err.Error()}}
	}
	top := branches{rules: []*ast.TreeNode{compiler.RuleTree.Child(ast.DefaultRootDocument.Value)}, values: []ast.Value{data}}
	for _, file := range slices.Sorted(maps.Keys(own)) {
		for _, rule := range compiler.Modules[file].Rules {
			ast.WalkTerms(rule, func(term *ast.Term) bool {
				ref, isRef := term.Value.(ast.Ref)
				if !isRef || !ref.HasPrefix(ast.DefaultRootRef) {
					return false
				}
				problem := policy.Problem{File: file, Line: lineOf(term, rule), Message: top.dangling(ref)}
				if problem.Message != "" && !slices.Contains(problems, problem) {
					problems = append(problems, problem)
				}
				return false
			})
		}
	}
	return problems
}

func lineOf(term *ast.Term, rule *ast.Rule) int {
	if term.Location == nil {
		return rule.Location.Row
	}
	return term.Location.Row
}

// branches are the packages and the values that the start of a reference may stand for.
type branches struct {
	rules  []*ast.TreeNode
	values []ast.Value
}

// dangling says why a reference has no value; "" if it may have one.
func (b branches) dangling(ref ast.Ref) string {
	for i := 1; i < len(ref); i++ {
		if slices.ContainsFunc(b.rules, func(node *ast.TreeNode) bool { return len(node.Values) > 0 }) {
			return "" // What a rule gives is only known when it runs.
		}
		next := b.follow(ref[i])
		switch {
		case len(next.rules)+len(next.values) > 0:
			b = next
		case ref[i].IsGround():
			return fmt.Sprintf("%s can never have a value: %s", shownRef(ref[:i+1]), b.hint(ref[:i+1]))
		default:
			return "" // A list that is empty today is no mistake.
		}
	}
	return ""
}

// follow takes one step of a reference. A variable may be any key.
func (b branches) follow(step *ast.Term) (next branches) {
	b.each(func(key ast.Value, node *ast.TreeNode, value ast.Value) {
		switch {
		case step.IsGround() && step.Value.Compare(key) != 0:
		case node != nil:
			next.rules = append(next.rules, node)
		default:
			next.values = append(next.values, value)
		}
	})
	return next
}

// each visits the children, of which each is a node or a value.
func (b branches) each(visit func(key ast.Value, node *ast.TreeNode, value ast.Value)) {
	for _, node := range b.rules {
		for _, key := range node.Sorted {
			visit(key, node.Child(key), nil)
		}
	}
	for _, value := range b.values {
		switch value := value.(type) {
		case ast.Object:
			value.Foreach(func(key, item *ast.Term) { visit(key.Value, nil, item.Value) })
		case *ast.Array:
			for i := range value.Len() {
				visit(ast.InternedTerm(i).Value, nil, value.Elem(i).Value)
			}
		}
	}
}

// hint says what there is in place of a reference's last step.
func (b branches) hint(ref ast.Ref) string {
	var names []string
	b.each(func(key ast.Value, _ *ast.TreeNode, _ ast.Value) {
		names = append(names, strings.Trim(key.String(), `"`))
	})
	slices.Sort(names)
	names = slices.Compact(names)
	if len(names) > namesShown {
		names = append(names[:namesShown], "…")
	}
	parent := shownRef(ref[:len(ref)-1])
	switch {
	case ref.String() == "data."+policy.FixturesFolder:
		return "only tests see the fixtures"
	case ref.String() == "data.policy":
		return "only tests see it; a rule reads input.policy"
	case len(ref) == 2 && len(names) == 1:
		return "the layer has no data; that comes from files named data.json or data.yaml"
	case len(names) == 0:
		return parent + " has no keys"
	}
	return parent + " has " + strings.Join(names, ", ")
}

// shownRef hides the names that the compiler gave to variables.
func shownRef(ref ast.Ref) string {
	shown := slices.Clone(ref)
	for i, step := range ref[1:] {
		if !step.IsGround() {
			shown[i+1] = ast.VarTerm("_")
		}
	}
	return shown.String()
}
