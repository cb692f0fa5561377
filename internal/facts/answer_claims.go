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
		about: "the claims in the answer",
	})
	register(kind[struct{}, bool]{
		name: "answer.waiver", provide: findWaiver, Traits: Traits{Replayable: true},
		about: "a request in the prompt to leave the answer unchecked",
	})
}

func findWaiver(_ context.Context, s *Source, _ struct{}) (bool, error) {
	return claims.Waives(s.Event.Text), nil
}

const (
	// maxClaimsOfASort keeps a ledger row small. Claims of one sort get one verdict, so those left out change none.
	maxClaimsOfASort  = 10
	snippetCharacters = 240
)

type claimsNeed struct {
	Doc string
	// OnlyPasses leaves out the claims that are checked against outputs.
	OnlyPasses bool
}

type claimFact struct {
	claims.Claim
	// Source is the call whose result shows the number, or one of the denominators.
	Source string `json:"source,omitempty"`
	// By is "rounding" or "arithmetic" for a number that the source does not show as it is.
	By string `json:"by,omitempty"`
	// Failures counts the different failed calls that the paragraph quotes.
	Failures int    `json:"failures"`
	Snippet  string `json:"snippet"`
}

type claimSort struct {
	kind            claims.Kind
	subject         claims.Subject
	signs           string
	marked, sourced bool
	failures        int
}

func extractClaims(ctx context.Context, s *Source, need claimsNeed) ([]claimFact, error) {
	if need.OnlyPasses {
		return fewOfEachSort(factsOf(claims.ExtractPasses(s.Event.Text))), nil
	}
	results, err := readEvidence[keptResult](ctx, s, need.Doc, answersTable().KeptAt.Results)
	if err != nil {
		return nil, err
	}
	failures, err := readEvidence[keptFailure](ctx, s, need.Doc, answersTable().KeptAt.Failures)
	if err != nil {
		return nil, err
	}
	found := factsOf(claims.Extract(s.Event.Text))
	s.findSources(found, results)
	for i, fact := range found {
		if fact.Kind == claims.Unavailable {
			found[i].Failures = countQuoted(failures, claims.Quotable(fact.Text))
		}
	}
	return fewOfEachSort(found), nil
}

func factsOf(all []claims.Claim) []claimFact {
	found := make([]claimFact, len(all))
	for i, claim := range all {
		found[i].Claim = claim
	}
	return found
}

func fewOfEachSort(all []claimFact) []claimFact {
	kept, sorts := []claimFact{}, map[claimSort][]string{}
	for _, fact := range all {
		sort := claimSort{fact.Kind, fact.Subject, fmt.Sprint(fact.Signs), fact.Marked, fact.Source != "", fact.Failures}
		if len(sorts[sort]) < maxClaimsOfASort && !slices.Contains(sorts[sort], fact.Trigger) {
			fact.Snippet = snippet(fact.Claim)
			kept = append(kept, fact)
			sorts[sort] = append(sorts[sort], fact.Trigger)
		}
	}
	return kept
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
