package evaluator

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/skillgate-dev/skillgate/internal/model/input"
)

// maxProofRounds is more than the rules gate takes.
const maxProofRounds = 8

// Prove lets the rules gate judge a check for a layer's own Rego. The facts that the gate needs for it stay out of the input.
func (b *Bundle) Prove(ctx context.Context, in input.Input, layers Layers, need input.ProofNeed,
	fill func(context.Context, json.RawMessage) (input.Fact, error),
) (input.Proof, error) {
	in.Facts = []input.Fact{}
	for range maxProofRounds {
		judged, err := b.judgeProof(ctx, &in, layers, need)
		switch {
		case err != nil:
			return input.Proof{}, err
		case judged.Mistake != "":
			return input.Proof{}, errors.New(judged.Mistake)
		case len(judged.Needs) == 0:
			return judged.Proof, nil
		}
		for _, further := range judged.Needs {
			fact, err := fill(ctx, further)
			if err != nil {
				return input.Proof{}, err
			}
			in.Facts = append(in.Facts, fact)
		}
	}
	return input.Proof{}, fmt.Errorf("it is not judged after %d rounds of facts", maxProofRounds)
}

// judgedProof is provisional while it has needs.
type judgedProof struct {
	Needs   []json.RawMessage `json:"needs"`
	Proof   input.Proof       `json:"proof"`
	Mistake string            `json:"mistake"`
}

func (b *Bundle) judgeProof(ctx context.Context, in *input.Input, layers Layers, need input.ProofNeed) (judged judgedProof, err error) {
	position := slices.IndexFunc(in.Layers, func(layer input.Layer) bool { return layer.Name == need.Layer })
	if layers[need.Layer] == nil {
		return judged, fmt.Errorf("no layer %q is in force", need.Layer)
	}
	common, err := commonInput(in, layers)
	if err != nil {
		return judged, err
	}
	asked, err := toTerm(need)
	if err != nil {
		return judged, err
	}
	q, err := b.query("data.skillgate.gates.rules.asked", gatesFolder+"rules/")
	if err != nil {
		return judged, err
	}
	err = q.eval(ctx, with(layerInput(common, layers[need.Layer], position), ast.Item(ast.InternedTerm("asked"), asked)), &judged)
	return judged, err
}
