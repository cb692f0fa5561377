package replay

import (
	"strings"
	"sync"

	"github.com/skillgate-dev/skillgate/internal/core"
	"github.com/skillgate-dev/skillgate/internal/core/evaluator"
	"github.com/skillgate-dev/skillgate/internal/model/input"
	"github.com/skillgate-dev/skillgate/internal/model/policy"
)

// policies compiles each layer once in a replay. It is safe for concurrent use.
type policies struct {
	bundle *evaluator.Bundle
	parts  *parts

	compiling sync.Mutex
	compiled  map[[3]string]*evaluator.Layer
	cut       map[*evaluator.Layer]map[string]*evaluator.Layer
}

func newPolicies() (*policies, error) {
	bundle, err := evaluator.BuiltIn()
	if err != nil {
		return nil, err
	}
	parts, err := builtInParts()
	return &policies{bundle: bundle, parts: parts, compiled: map[[3]string]*evaluator.Layer{}, cut: map[*evaluator.Layer]map[string]*evaluator.Layer{}}, err
}

// at gives the layer that is in a place today; nil if there is none.
func (p *policies) at(location core.Location, home string) (*evaluator.Layer, error) {
	return p.compile(p.bundle, location.Path, home, location.Place, location.Read)
}

func (p *policies) compile(bundle *evaluator.Bundle, name, home string, place func(string) string, read func() (policy.Source, error)) (*evaluator.Layer, error) {
	p.compiling.Lock()
	defer p.compiling.Unlock()
	key := [3]string{bundle.Digest, name, home}
	layer, done := p.compiled[key]
	if done {
		return layer, nil
	}
	source, err := read()
	if err == nil && len(source) > 0 {
		layer, err = bundle.Compile(source, place, home)
	}
	if err == nil {
		p.compiled[key] = layer
	}
	return layer, err
}

// rulesOf cuts a layer into layers of one rule.
func (p *policies) rulesOf(layer *evaluator.Layer, bundle *evaluator.Bundle, home string) map[string]*evaluator.Layer {
	p.compiling.Lock()
	defer p.compiling.Unlock()
	if cut, done := p.cut[layer]; done {
		return cut
	}
	cut := map[string]*evaluator.Layer{}
	for position, rule := range layer.Policy.Rules {
		alone, err := bundle.Compile(policy.Source{policy.FileName: layer.Policy.Alone(position, "examples")}, strings.Clone, home)
		if err == nil {
			cut[rulePrefix+rule.ID] = alone
		}
	}
	p.cut[layer] = cut
	return cut
}

func stateOf(name, path string, layer *evaluator.Layer) input.Layer {
	return input.Layer{Name: name, Path: path, State: input.LayerOK, Digest: layer.Digest, Revision: layer.Revision}
}
