package evaluator

import (
	"context"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/skillgate-dev/skillgate/internal/policy"
)

var customKey = ast.StringTerm("custom")

// customRules is a layer's own Rego, in a compiler of its own.
type customRules struct{}

func (b *Bundle) compileCustom(source policy.Source, place func(string) string) (*customRules, policy.Problems) {
	for name := range source {
		if name != policy.FileName && name != policy.ManifestName {
			return nil, policy.Problems{{File: place(name), Message: "a layer's own Rego is not supported yet"}}
		}
	}
	return nil, nil
}

// add gives the input with what the rules found as its "custom", where they found anything.
func (c *customRules) add(_ context.Context, in ast.Object) (ast.Object, error) { return in, nil }
