package evaluator

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/skillgate-dev/skillgate/internal/model/event"
	"github.com/skillgate-dev/skillgate/internal/model/input"
)

// Layers holds the layers in force, by name.
type Layers map[string]*Layer

// Evaluate runs the built-in gates and then each layer's, and adds up what they give.
// It is a pure function of the bundle, the input and the layers.
func (b *Bundle) Evaluate(ctx context.Context, in *input.Input, layers Layers) (*input.Output, error) {
	return b.Start(in, layers).Round(ctx)
}

// Evaluation is Evaluate in rounds, between which the input only gains facts.
type Evaluation struct {
	bundle *Bundle
	in     *input.Input
	layers Layers
	passes []pass
	// gates and expected are those of all passes.
	gates    []string
	expected []json.RawMessage
	err      error
}

// pass is one run of Rego: for the built-in gates, or for the layer at a position of the input.
type pass struct {
	gates    []string
	layer    *Layer
	position int
	managed  *input.Managed
	// out is the last round's. Once it has no needs, further facts cannot change it.
	out *input.Output
}

// Start plans the passes that have anything to evaluate.
func (b *Bundle) Start(in *input.Input, layers Layers) *Evaluation {
	e := &Evaluation{bundle: b, in: in, layers: layers}
	routing := newRouting(in, layers)
	e.plan(routing, pass{})
	for i := range in.Layers {
		if layer := layers[in.Layers[i].Name]; layer != nil {
			wider, err := layer.For(in.Layers[i].Name, in)
			e.err = errors.Join(e.err, err)
			wider = cmp.Or(wider, layer)
			routing.enter(&in.Layers[i], wider)
			e.plan(routing, pass{layer: wider, position: i, managed: routing.full.Managed})
		}
	}
	return e
}

func (e *Evaluation) plan(routing *routing, p pass) {
	gates, expected := routing.reach(e.bundle.routes, p.layer)
	if len(gates) == 0 && (p.layer == nil || p.layer.custom == nil) {
		return
	}
	p.gates = gates
	e.passes = append(e.passes, p)
	e.gates = append(e.gates, gates...)
	e.expected = append(e.expected, expected...)
}

// Expected gives the needs that its gates nearly always raise. Filling them first saves a round.
func (e *Evaluation) Expected() []json.RawMessage { return e.expected }

// Round gives the output for the facts that the input has now.
func (e *Evaluation) Round(ctx context.Context) (*input.Output, error) {
	total := &input.Output{Findings: []event.Finding{}}
	if len(e.passes) == 0 || e.err != nil {
		return total, e.err
	}
	common, err := commonInput(e.in, e.layers)
	if err != nil {
		return nil, err
	}
	for i := range e.passes {
		p := &e.passes[i]
		if p.out == nil || len(p.out.Needs) > 0 {
			p.out, err = e.run(ctx, p, common)
			if err != nil {
				return nil, err
			}
		}
		total.Needs = append(total.Needs, p.out.Needs...)
		total.Findings = append(total.Findings, p.out.Findings...)
		total.Updates = append(total.Updates, p.out.Updates...)
		total.Context = append(total.Context, p.out.Context...)
		total.Skills = append(total.Skills, p.out.Skills...)
	}
	slices.SortStableFunc(total.Findings, func(a, b event.Finding) int {
		return cmp.Or(event.Strictness(b.Effect)-event.Strictness(a.Effect), strings.Compare(a.Rule, b.Rule))
	})
	return total, nil
}

func (e *Evaluation) run(ctx context.Context, p *pass, in ast.Object) (out *input.Output, err error) {
	if p.managed != nil {
		managed, err := toTerm(p.managed)
		if err != nil {
			return nil, err
		}
		in = with(in, ast.Item(ast.InternedTerm("managed"), managed))
	}
	if p.layer != nil {
		// A fact may have shown further places.
		name := e.in.Layers[p.position].Name
		p.layer, err = e.layers[name].For(name, e.in)
		if err != nil {
			return nil, err
		}
		in, err = p.layer.custom.add(ctx, layerInput(in, p.layer, p.position), e.in.Evidence)
		if err != nil {
			return nil, fmt.Errorf("the %s layer's Rego: %w", e.in.Layers[p.position].Name, err)
		}
	}
	out = &input.Output{}
	if len(p.gates) == 0 && in.Get(customKey) == nil {
		return out, nil
	}
	q, err := e.bundle.gateQuery(e.gates)
	if err != nil {
		return nil, err
	}
	names := make([]*ast.Term, len(p.gates))
	for i, gate := range p.gates {
		names[i] = ast.InternedTerm(gate)
	}
	return out, q.eval(ctx, with(in, ast.Item(ast.InternedTerm("gates"), ast.ArrayTerm(names...))), out)
}

// layerInput makes the common input that of the layer at a position.
func layerInput(common ast.Object, layer *Layer, position int) ast.Object {
	state := common.Get(ast.InternedTerm("layers")).Get(ast.InternedTerm(position))
	return with(common, ast.Item(ast.InternedTerm("policy"), layer.term), ast.Item(ast.InternedTerm("layer"), state))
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
