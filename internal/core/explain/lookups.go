package explain

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/skillgate-dev/skillgate/internal/core/evaluator"
	"github.com/skillgate-dev/skillgate/internal/facts"
	"github.com/skillgate-dev/skillgate/internal/model/input"
)

// Lookup is a fact, and the same in words.
type Lookup struct {
	input.Fact
	LookedFor string `json:"lookedFor"`
	Found     string `json:"found"`
}

func clock(ms int64) string { return time.UnixMilli(ms).Format(time.DateTime) }

// lookups takes the words for evidence from the bundle, and those for any other fact from its kind.
func lookups(ctx context.Context, bundle *evaluator.Bundle, in *input.Input, policies Policies) ([]Lookup, error) {
	documents, err := bundle.Documents(ctx, in, policies)
	all := make([]Lookup, len(in.Facts))
	for i, fact := range in.Facts {
		lookedFor, found := facts.Words(fact, in.Root)
		all[i] = Lookup{fact, cmp.Or(documents[i].LookedFor, lookedFor), cmp.Or(documents[i].Found, found)}
	}
	return all, err
}

// held lists the evidence that every rule sees, by its place in the input.
func held(in *input.Input) []string {
	lines := []string{}
	for scope, document := range map[string]input.Document{"agent": in.Evidence.Agent, "session": in.Evidence.Session, "call": in.Evidence.Call} {
		for section, values := range document {
			for key, value := range values {
				lines = append(lines, fmt.Sprintf("%s.%s[%s] = %s", scope, section, key, value))
			}
		}
	}
	slices.Sort(lines)
	return lines
}
