package facts

import (
	"context"
	"errors"
	"fmt"

	"github.com/skillgate-dev/skillgate/internal/model/input"
	"github.com/skillgate-dev/skillgate/internal/model/policy"
)

func init() {
	register(kind[input.ProofNeed, input.Proof]{
		name: "proof", Traits: Traits{ReadsEvidence: true, MustBeKnown: true},
		open: openWith(func(need input.ProofNeed) (string, error) { return "", ownLayer(need.Layer) }),
		provide: func(ctx context.Context, s *Source, need input.ProofNeed) (input.Proof, error) {
			return s.Prove(ctx, need)
		},
		lookedFor: func(need input.ProofNeed, _ func(string) string) string {
			return fmt.Sprintf("a pass of the check `%s`", need.Check)
		},
		found: func(_ input.ProofNeed, proof input.Proof) string {
			if proof.Passed {
				return "yes"
			}
			return proof.Reason
		},
	})
}

// ownLayer keeps a project's Rego to its own policy.
func ownLayer(layer string) error {
	if layer != policy.Project {
		return errors.New("is about another layer")
	}
	return nil
}
