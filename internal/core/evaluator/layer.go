package evaluator

import (
	"errors"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/skillgate-dev/skillgate/internal/model/input"
	"github.com/skillgate-dev/skillgate/internal/model/policy"
	"github.com/skillgate-dev/skillgate/internal/model/probe"
	"github.com/skillgate-dev/skillgate/internal/store"
)

// Layer is a policy layer that is ready to evaluate. It does not change, and goroutines may share it.
type Layer struct {
	Source policy.Source
	// Digest is that of Source.Encode.
	Digest   string
	Revision string
	Policy   *policy.Policy
	Warnings policy.Problems

	term *ast.Term
	// watches holds for an input that one of the layer's rules may be about.
	watches probe.Test
	// custom evaluates the layer's own Rego; nil if it has none.
	custom  *customRules
	widened *widened
}

// Compile checks a layer and prepares it. Its error is policy.Problems.
// place gives the path by which messages name one of its files.
func (b *Bundle) Compile(source policy.Source, place func(file string) string, home string) (*Layer, error) {
	content, has := source[policy.FileName]
	if !has {
		content = []byte(`{"version": 1}`)
	}
	parsed, problems := policy.Parse(content, place(policy.FileName), home)
	if problems.HasError() {
		return nil, problems
	}
	layer := &Layer{Source: source, Digest: store.Digest(source.Encode()), Revision: source.Revision(), Warnings: problems, widened: &widened{}}
	err := layer.setPolicy(parsed)
	if err != nil {
		return nil, policy.Problems{{File: place(policy.FileName), Message: err.Error()}}
	}
	layer.custom, problems = b.compileCustom(source, place)
	if problems != nil {
		return nil, problems
	}
	return layer, nil
}

func (l *Layer) setPolicy(parsed *policy.Policy) error {
	term, termErr := toTerm(parsed)
	watches, probeErr := probeCompiler(nil).Compile(parsed.Probes())
	l.Policy, l.term, l.watches = parsed, term, watches
	return errors.Join(termErr, probeErr)
}

// has reports whether the policy has a section.
func (l *Layer) has(section string) bool { return l.term.Get(ast.InternedTerm(section)) != nil }

// Policies gives each layer's, by name.
func (l Layers) Policies() map[string]*policy.Policy {
	policies := make(map[string]*policy.Policy, len(l))
	for name, layer := range l {
		policies[name] = layer.Policy
	}
	return policies
}

// ShowChecks gives a run to each call of an input that one of the policies names as a check.
func (l Layers) ShowChecks(in *input.Input) {
	for name, layer := range l {
		// The evaluation reports a rule that cannot be made.
		layer, err := layer.For(name, in)
		if err == nil && in.Shell != nil && len(layer.Policy.Index.Checks) > 0 {
			in.Shell.ShowRuns(layer.Policy.Index.NamesCheck)
		}
	}
}
