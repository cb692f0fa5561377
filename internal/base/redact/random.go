package redact

import "strings"

// shortestRandom is longer than the ids that hosts give to sessions and calls.
const shortestRandom = 32

// findRandom gives the words that have no sign of a secret but their form: long, and a jumble of both letter cases.
// Hexadecimal is left alone, since a key cannot be told from a commit or a digest. So is a part of a file's name.
func findRandom(text string) (spans []span) {
	for at := 0; at < len(text); at++ {
		end := skip(text, at, func(c byte) bool { return isLetter(c) || isDigit(c) || isOneOf(c, "+/_-.") })
		if word := strings.TrimRight(text[at:end], "."); len(word) >= shortestRandom && word[0] != '/' && !strings.Contains(word, ".") && isJumble(word) {
			spans = append(spans, span{at, at + len(word)})
		}
		at = end
	}
	return spans
}

// isJumble tells random text from a name: one in camel case has few capitals in a row, and one in snake case few changes of case.
func isJumble(word string) bool {
	var digitEdges, humps, capitalPairs int
	for i := 1; i < len(word); i++ {
		switch before, c := word[i-1], word[i]; {
		case isDigit(before) != isDigit(c):
			digitEdges++
		case isCapital(before) && isCapital(c):
			capitalPairs++
		case isLetter(before) && isCapital(c):
			humps++
		}
	}
	return humps > 1 && 5*(digitEdges+min(humps, capitalPairs)) >= len(word)
}

func isCapital(c byte) bool { return 'A' <= c && c <= 'Z' }
