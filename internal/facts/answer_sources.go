package facts

import (
	"cmp"
	"slices"

	"github.com/skillgate-dev/skillgate/internal/facts/claims"
)

const (
	// maxRoundingTries bounds the hashing for one answer. A number takes a few thousand at most.
	maxRoundingTries = 200_000
	// maxTerms is how many numbers of a paragraph may add up to another.
	maxTerms = 24
)

// numberFinder looks an answer's numbers up in the session's results.
type numberFinder struct {
	*Source
	// exact and coarse give, for a number's key, the call that showed it.
	exact, coarse map[string]string
	tries         int
}

// findSources fills in the source of each number, and of each claim about all.
func (s *Source) findSources(found []claimFact, results map[string]keptResult) {
	finder := numberFinder{Source: s, exact: sourcesOf(results), coarse: map[string]string{}}
	for _, result := range results {
		for _, key := range result.Coarse.keys() {
			finder.coarse[key] = max(finder.coarse[key], result.Call)
		}
	}
	byParagraph := map[int][]*claimFact{}
	for i := range found {
		if fact := &found[i]; fact.Kind == claims.Number {
			finder.lookUp(fact)
			byParagraph[fact.Paragraph] = append(byParagraph[fact.Paragraph], fact)
		}
	}
	totals := map[string]string{}
	for _, numbers := range byParagraph {
		deriveSources(numbers)
		for _, fact := range numbers {
			totals[fact.Value] = max(totals[fact.Value], fact.Source)
		}
	}
	for i := range found {
		fact := &found[i]
		sourced := slices.IndexFunc(fact.Denominators, func(total string) bool { return totals[total] != "" })
		if sourced >= 0 {
			fact.Value = fact.Denominators[sourced]
			fact.Source = totals[fact.Value]
		}
	}
}

func (f *numberFinder) lookUp(fact *claimFact) {
	fact.Source = f.exact[f.numberKey(fact.Value)]
	if fact.Source != "" {
		return
	}
	for number := range fact.Unrounded() {
		f.tries++
		if f.tries > maxRoundingTries {
			return
		}
		key := f.numberKey(number)
		fact.Source = max(f.exact[key], f.coarse[key])
		if fact.Source != "" {
			fact.By = "rounding"
			return
		}
	}
}

// deriveSources gives a paragraph's number that follows from its sourced ones the source of the first of them.
func deriveSources(numbers []*claimFact) {
	var terms []string
	var source string
	for _, fact := range numbers {
		if fact.Source == "" || len(terms) == maxTerms {
			continue
		}
		terms = append(terms, fact.Value)
		source = cmp.Or(source, fact.Source)
	}
	for _, fact := range numbers {
		if fact.Source == "" && fact.FollowsFrom(terms) {
			fact.Source, fact.By = source, "arithmetic"
		}
	}
}
