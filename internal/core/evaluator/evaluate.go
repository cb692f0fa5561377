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
	"github.com/open-policy-agent/opa/v1/rego"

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
	// common is the input as Rego sees it, less its facts. facts are those that were known at the last round.
	common ast.Object
	facts  []*ast.Term
	// bytes is the size of both as JSON.
	bytes int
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

// Gates are those that the evaluation runs.
func (e *Evaluation) Gates() []string { return e.gates }

// Expected gives the needs that its gates nearly always raise. Filling them first saves a round.
func (e *Evaluation) Expected() []json.RawMessage { return e.expected }

// Round gives the output for the facts that the input has now.
func (e *Evaluation) Round(ctx context.Context) (*input.Output, error) {
	return e.round(ctx, mainQuery)
}

// QuickRound is Round, but where there are needs it leaves out the rest, which could only be provisional.
func (e *Evaluation) QuickRound(ctx context.Context) (*input.Output, error) {
	// A bundle from a ledger may lack that rule.
	if !e.bundle.isTested {
		return e.Round(ctx)
	}
	return e.round(ctx, needsQuery)
}

func (e *Evaluation) round(ctx context.Context, queryText string) (*input.Output, error) {
	total := &input.Output{Findings: []event.Finding{}}
	if len(e.passes) == 0 || e.err != nil {
		return total, e.err
	}
	common, err := e.convert()
	if err != nil {
		return nil, err
	}
	for i := range e.passes {
		p := &e.passes[i]
		if p.out == nil || len(p.out.Needs) > 0 {
			p.out, err = e.run(ctx, p, queryText, common)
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

func (e *Evaluation) run(ctx context.Context, p *pass, queryText string, in ast.Object) (out *input.Output, err error) {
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
	names := make([]*ast.Term, len(p.gates))
	for i, gate := range p.gates {
		names[i] = ast.InternedTerm(gate)
	}
	return out, e.evalGates(ctx, p, queryText, with(in, ast.Item(ast.InternedTerm("gates"), ast.ArrayTerm(names...))), out)
}

// maxMemoBytes keeps a memo from holding on to a large input.
const maxMemoBytes = 64 << 10

func (e *Evaluation) evalGates(ctx context.Context, p *pass, queryText string, in ast.Object, out *input.Output) error {
	gates, err := e.bundle.gateProgram(e.gates)
	if err != nil {
		return err
	}
	q, err := e.bundle.queryOn(gates, queryText)
	if err != nil {
		return err
	}
	if gates.memos == nil {
		return q.eval(ctx, in, out)
	}
	kind := textAt(in, "layer", "name") + " " + strings.Join(p.gates, " ")
	m := gates.memos.take(kind)
	m.begin(in)
	err = q.eval(ctx, in, out, rego.EvalVirtualCache(m))
	if err == nil && e.bytes <= maxMemoBytes {
		gates.memos.keep(kind, m)
	}
	return err
}

// convert gives the input for a round. Only its new facts have to be converted.
func (e *Evaluation) convert() (ast.Object, error) {
	if e.common == nil {
		bare := *e.in
		bare.Facts = nil
		term, err := e.weigh(&bare)
		if err != nil {
			return nil, err
		}
		e.common = withPolicies(term, e.layers)
	}
	for _, fact := range e.in.Facts[len(e.facts):] {
		term, err := e.weigh(fact)
		if err != nil {
			return nil, err
		}
		e.facts = append(e.facts, term)
	}
	return replaced(e.common, "facts", ast.ArrayTerm(slices.Clone(e.facts)...)), nil
}

// weigh is toTerm that adds to e.bytes.
func (e *Evaluation) weigh(value any) (*ast.Term, error) {
	encoded, err := json.Marshal(value)
	if err != nil {
		return nil, err
	}
	e.bytes += len(encoded)
	return parseTerm(encoded)
}

// layerInput makes the common input that of the layer at a position.
func layerInput(common ast.Object, layer *Layer, position int) ast.Object {
	state := common.Get(ast.InternedTerm("layers")).Get(ast.InternedTerm(position))
	return with(common, ast.Item(ast.InternedTerm("policy"), layer.term), ast.Item(ast.InternedTerm("layer"), state))
}

func commonInput(in *input.Input, layers Layers) (ast.Object, error) {
	term, err := toTerm(in)
	if err != nil {
		return nil, err
	}
	return withPolicies(term, layers), nil
}

// withPolicies splices in the policies, which were converted when they were compiled.
func withPolicies(in *ast.Term, layers Layers) ast.Object {
	policies := ast.NewObject()
	for name, layer := range layers {
		policies.Insert(ast.InternedTerm(name), layer.term)
	}
	common := in.Value.(ast.Object)
	common.Insert(ast.InternedTerm("policies"), ast.NewTerm(policies))
	return common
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
