package lexical

import "slices"

// Terms is the set of a text's terms.
type Terms map[string]bool

// TermsOf reads a text.
func TermsOf(text string) Terms {
	terms := Terms{}
	for _, word := range newTokenizer().split(text) {
		for _, term := range word.terms {
			terms[term] = true
		}
	}
	return terms
}

// Query is a short text to look for in others.
type Query []token

// NewQuery reads at most MaxPromptBytes of a text.
func NewQuery(text string) Query {
	seen := map[string]bool{}
	return slices.DeleteFunc(newTokenizer().split(Shorten(text, MaxPromptBytes)), func(word token) bool {
		dropped := word.extra || seen[word.terms[0]]
		seen[word.terms[0]] = seen[word.terms[0]] || !dropped
		return dropped
	})
}

// ShareIn gives the share of the query's words that are among the terms. A common word counts for less.
func (q Query) ShareIn(terms Terms) float64 {
	held, whole := 0.0, 0.0
	for _, word := range q {
		weight := words().worthOf(word).length
		whole += weight
		if slices.ContainsFunc(word.terms, func(term string) bool { return terms[term] }) {
			held += weight
		}
	}
	if held == 0 {
		return 0
	}
	return held / whole
}
