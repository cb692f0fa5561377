package lexical

import (
	"math"
	"strings"
)

// clues speak for and against a skill being wanted.
type clues struct {
	fit float64
	// points is what the prompt's words give the skill. The next three are parts of it.
	points float64
	// telling is the part from words that programmers seldom use, and ambient that from words about the agent's surroundings.
	telling, ambient float64
	// inName is the part from words of the skill's name.
	inName float64
	// name is the share of the skill's name that the prompt holds, and pairs the strength of the phrases that they share.
	name, pairs float64
	// strangers counts the prompt's proper names that the skill never mentions.
	strangers float64
	// borrowed is 1 if a Chinese prompt has a Latin name that the skill's name or description has too.
	borrowed float64
}

// setting is what the clues of all skills share.
type setting struct {
	// topical sums, over the prompt's words, the log of how much likelier each is in this catalog than in programmers' prose.
	topical       float64
	words, skills float64
	// followUps counts the words that carry on from an earlier turn.
	followUps float64
	// chinese is 1 for a Chinese prompt, which says as much in fewer matching words.
	chinese float64
}

// confidence is a logistic regression on the clues.
func (c clues) confidence(s setting) float64 {
	match := 3.29*math.Log(c.fit+0.05) + 1.55*math.Log(c.telling+0.05) + 1.79*math.Log(c.pairs+0.5) - 3.54*c.ambient/(c.points+0.1)
	// A word of a name weighs much in the fit, but proves little without the rest of that name.
	names := 3.12*c.name - 4.93*c.inName*(1-c.name) + 3.68*c.borrowed - 0.53*min(c.strangers, 3)
	prompt := 0.42*s.topical/math.Sqrt(s.words+2) + 0.69*math.Log1p(s.words) - 1.61*math.Log1p(s.followUps) + 2.11*s.chinese
	odds := 17.22 + match + names + prompt - 2.41*math.Log(s.skills+100)
	return 1 / (1 + math.Exp(-odds))
}

// isChinese says whether a text has at least as many Chinese characters as other words.
func isChinese(text string) bool {
	characters := 0
	for _, r := range text {
		if isHan(r) {
			characters++
		}
	}
	return characters > 0 && characters >= len(strings.FieldsFunc(text, func(r rune) bool { return !isLetter(r) }))
}

// novelty is 0 for a word that is in all of programmers' prose, and 1 for one that is in next to none.
func (d *dictionary) novelty(word token) float64 {
	term := word.terms[0]
	if word.guess {
		return guessNovelty
	}
	if isNumber(term) {
		return 0
	}
	novelty := 1 - math.Log1p(d.usage[term]/unlistedUsage)/math.Log1p(1/unlistedUsage)
	if d.common[term] || d.software[term] || d.ambient[term] {
		return novelty * listedNovelty
	}
	return novelty
}

// topicality is the log of how much likelier a term is in a prompt that takes half of its words from the catalog.
func (d *dictionary) topicality(term string, holders float64) float64 {
	usage := d.usage[term] + unlistedUsage
	if d.software[term] || d.ambient[term] {
		usage = max(usage, softwareUsage)
	}
	return math.Log((1 + holders/usualCatalog/usage) / 2)
}
