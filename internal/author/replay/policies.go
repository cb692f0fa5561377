package replay

import (
	"github.com/skillgate-dev/skillgate/internal/core"
	"github.com/skillgate-dev/skillgate/internal/core/evaluator"
	"github.com/skillgate-dev/skillgate/internal/model/input"
	"github.com/skillgate-dev/skillgate/internal/model/policy"
)

// policies compiles each layer once in a replay.
type policies struct {
	bundle   *evaluator.Bundle
	parts    *parts
	compiled map[[3]string]*evaluator.Layer
}

func newPolicies() (*policies, error) {
	bundle, err := evaluator.BuiltIn()
	if err != nil {
		return nil, err
	}
	parts, err := builtInParts()
	return &policies{bundle, parts, map[[3]string]*evaluator.Layer{}}, err
}

// at gives the layer that is in a place today; nil if there is none.
func (p *policies) at(location core.Location, home string) (*evaluator.Layer, error) {
	return p.compile(p.bundle, location.Path, home, location.Place, location.Read)
}

func (p *policies) compile(bundle *evaluator.Bundle, name, home string, place func(string) string, read func() (policy.Source, error)) (*evaluator.Layer, error) {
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

func stateOf(name, path string, layer *evaluator.Layer) input.Layer {
	return input.Layer{Name: name, Path: path, State: input.LayerOK, Digest: layer.Digest, Revision: layer.Revision}
}
