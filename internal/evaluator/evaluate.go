package evaluator

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/skillgate-dev/skillgate/internal/event"
	"github.com/skillgate-dev/skillgate/internal/input"
)

// Layers holds the layers in force, by name.
type Layers map[string]*Layer

// Evaluate runs the built-in gates and then each layer's, and adds up what they give.
// It is a pure function of the bundle, the input and the layers.
func (b *Bundle) Evaluate(ctx context.Context, in *input.Input, layers Layers) (*input.Output, error) {
	total := &input.Output{Findings: []event.Finding{}}
	passes, gates := b.plan(in, layers)
	if len(passes) == 0 {
		return total, nil
	}
	common, err := commonInput(in, layers)
	if err != nil {
		return nil, err
	}
	for _, pass := range passes {
		own := common
		if pass.layer != nil {
			own = with(common, ast.Item(ast.InternedTerm("policy"), pass.layer.term),
				ast.Item(ast.InternedTerm("layer"), common.Get(ast.InternedTerm("layers")).Get(ast.InternedTerm(pass.position))))
			if own, err = pass.layer.custom.add(ctx, own); err != nil {
				return nil, fmt.Errorf("the %s layer's Rego: %w", in.Layers[pass.position].Name, err)
			}
		}
		if len(pass.gates) == 0 && own.Get(customKey) == nil {
			continue
		}
		q, err := b.gateQuery(gates)
		if err == nil {
			err = runGates(ctx, q, pass.gates, own, total)
		}
		if err != nil {
			return nil, err
		}
	}
	slices.SortStableFunc(total.Findings, func(a, b event.Finding) int {
		return cmp.Or(event.Strictness(b.Effect)-event.Strictness(a.Effect), strings.Compare(a.Rule, b.Rule))
	})
	return total, nil
}

// pass is one evaluation: of the built-in gates, or for the layer at a position of the input.
type pass struct {
	gates    []string
	layer    *Layer
	position int
}

// plan gives the passes that have anything to evaluate, and the gates of them all.
func (b *Bundle) plan(in *input.Input, layers Layers) (passes []pass, all []string) {
	if all = b.reachable(in, layers, nil); len(all) > 0 {
		passes = []pass{{gates: all}}
	}
	for i, state := range in.Layers {
		layer := layers[state.Name]
		if layer == nil {
			continue
		}
		if gates := b.reachable(in, layers, &state); len(gates) > 0 || layer.custom != nil {
			passes, all = append(passes, pass{gates, layer, i}), slices.Concat(all, gates)
		}
	}
	return passes, all
}

// commonInput splices in the policies, which were converted when they were compiled.
func commonInput(in *input.Input, layers Layers) (ast.Object, error) {
	term, err := toTerm(in)
	if err != nil {
		return nil, err
	}
	policies := ast.NewObject()
	for name, layer := range layers {
		policies.Insert(ast.InternedTerm(name), layer.term)
	}
	common := term.Value.(ast.Object)
	common.Insert(ast.InternedTerm("policies"), ast.NewTerm(policies))
	return common, nil
}

// with gives a shallow copy of an object with more items.
func with(object ast.Object, items ...[2]*ast.Term) ast.Object {
	object.Foreach(func(key, value *ast.Term) { items = append(items, ast.Item(key, value)) })
	return ast.NewObject(items...)
}

func runGates(ctx context.Context, q *query, gates []string, in ast.Object, total *input.Output) error {
	names := make([]*ast.Term, len(gates))
	for i, gate := range gates {
		names[i] = ast.InternedTerm(gate)
	}
	var out input.Output
	if err := q.eval(ctx, with(in, ast.Item(ast.InternedTerm("gates"), ast.ArrayTerm(names...))), &out); err != nil {
		return err
	}
	total.Needs = append(total.Needs, out.Needs...)
	total.Findings = append(total.Findings, out.Findings...)
	total.Updates = append(total.Updates, out.Updates...)
	total.Context = append(total.Context, out.Context...)
	total.Skills = append(total.Skills, out.Skills...)
	return nil
}

// Decision is the decision that an output amounts to.
func Decision(id string, out *input.Output) event.Decision {
	decision := event.Decision{ID: id, Effect: event.Allow, Findings: out.Findings, Context: strings.Join(out.Context, "\n\n"), Skills: out.Skills}
	for _, finding := range out.Findings {
		if event.Strictness(finding.Effect) > event.Strictness(decision.Effect) {
			decision.Effect = finding.Effect
		}
	}
	return decision
}
