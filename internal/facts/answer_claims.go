package facts

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/base/redact"
	"github.com/skillgate-dev/skillgate/internal/facts/claims"
)

func init() {
	register(kind[claimsNeed, []claimFact]{
		name: "answer.claims", provide: extractClaims, Traits: Traits{Replayable: true, ReadsEvidence: true},
	})
	register(kind[struct{}, bool]{name: "answer.waiver", provide: findWaiver, Traits: Traits{Replayable: true}})
}

func findWaiver(_ context.Context, s *Source, _ struct{}) (bool, error) {
	return claims.Waives(s.Event.Text), nil
}

const (
	// maxClaimsOfASort keeps a ledger row small. Claims of one sort get one verdict, so those left out change none.
	maxClaimsOfASort  = 10
	snippetCharacters = 240
)

type claimsNeed struct{ Doc string }

type claimFact struct {
	claims.Claim
	// Source is the call whose result shows the number, or one of the denominators.
	Source string `json:"source,omitempty"`
	// Failures counts the different failed calls that the paragraph quotes.
	Failures int    `json:"failures"`
	Snippet  string `json:"snippet"`
}

type claimSort struct {
	kind            claims.Kind
	signs           string
	marked, sourced bool
	failures        int
}

func extractClaims(ctx context.Context, s *Source, need claimsNeed) ([]claimFact, error) {
	results, err := readEvidence[keptResult](ctx, s, need.Doc, answersTable().KeptAt.Results)
	if err != nil {
		return nil, err
	}
	failures, err := readEvidence[keptFailure](ctx, s, need.Doc, answersTable().KeptAt.Failures)
	if err != nil {
		return nil, err
	}
	sources, found, sorts := sourcesOf(results), []claimFact{}, map[claimSort][]string{}
	for _, claim := range claims.Extract(s.Event.Text) {
		fact := claimFact{Claim: claim}
		switch claim.Kind {
		case claims.Number:
			fact.Source = sources[s.numberKey(claim.Value)]
		case claims.Universal:
			if i := slices.IndexFunc(claim.Denominators, func(total string) bool { return sources[s.numberKey(total)] != "" }); i >= 0 {
				fact.Value = claim.Denominators[i]
				fact.Source = sources[s.numberKey(fact.Value)]
			}
		case claims.Unavailable:
			fact.Failures = countQuoted(failures, claims.Quotable(claim.Text))
		}
		sort := claimSort{claim.Kind, fmt.Sprint(claim.Signs), claim.Marked, fact.Source != "", fact.Failures}
		if len(sorts[sort]) < maxClaimsOfASort && !slices.Contains(sorts[sort], claim.Trigger) {
			fact.Snippet = snippet(claim)
			found, sorts[sort] = append(found, fact), append(sorts[sort], claim.Trigger)
		}
	}
	return found, nil
}

func countQuoted(failures map[string]keptFailure, paragraph string) (count int) {
	isQuoted := func(f claims.Fingerprint) bool { return f.In(paragraph) }
	for _, failure := range failures {
		if isQuoted(failure.Tool) && isQuoted(failure.Subject) && slices.ContainsFunc(failure.Lines, isQuoted) {
			count++
		}
	}
	return count
}

// snippet gives the words around a claim. Secrets go first: the cut could leave half of one, which no pattern would know.
func snippet(claim claims.Claim) string {
	const surroundings = 4 << 10
	from := max(0, claim.Offset-surroundings)
	text := new(redact.Redactor).Text(claim.Text[from:min(len(claim.Text), claim.Offset+surroundings)])
	start := max(0, min(claim.Offset-from, len(text))-snippetCharacters/3)
	return firstCharacters(strings.TrimSpace(strings.ToValidUTF8(text[start:], "")), snippetCharacters)
}
