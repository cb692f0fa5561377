package lexical

import "math"

// The numbers here are one set for all catalogs. docs/router.md says how they were chosen.

// fieldTuning gives each field's weight, and how far a long field is marked down.
var fieldTuning = [fieldCount]struct{ weight, byLength float64 }{
	fieldName: {0.9, 1}, fieldDescription: {0.9, 1}, fieldPurpose: {0.5, 0.5},
	fieldBody: {0.35, 0.5}, fieldReferral: {0.35, 0.5}, fieldExcluded: {0.05, 0.5},
}

const (
	// unseenSkills pads the catalog, since among five skills no word is rare or common.
	unseenSkills  = 200
	rarityPower   = 1.3
	bodyHolder    = 0.7
	shortestField = 0.1

	synonymWeight = 0.6
	pairWeight    = 0.2
	pairPower     = 2.0 / 3
	nameWeight    = 0.33
	// A request usually comes before its details: each of the first fadingWords counts a little less than the last.
	fading      = 0.025
	fadingWords = 40
	// The request is most often the last sentence, and its circumstances say less than its object.
	earlierSentence = 0.8
	asideWeight     = 0.7
)

// worth is what a word of the prompt counts for.
type worth struct {
	// rank is for telling skills apart, and length for how much the prompt says.
	rank, length float64
	// signal is for showing that the prompt needs a skill at all.
	signal float64
}

func (w worth) times(factor float64) worth {
	return worth{w.rank * factor, w.length * factor, w.signal * factor}
}

func (d *dictionary) worthOf(word token) worth {
	w := worth{1, 1, 1}
	switch term := word.terms[0]; {
	case word.guess && word.extra:
		return worth{0.375, 0.375, 0.11}
	case word.guess:
		return worth{1.25, 1.25, 0.75}
	case d.common[term]:
		w = worth{0.6, 0.24, 0.2}
	case d.software[term]:
		w.signal = 0.1
	case isNumber(term):
		w = w.times(0.1)
	}
	if word.extra {
		return w.times(0.15)
	}
	return w
}

// emphasis is what a word's place in the prompt makes of its worth.
func emphasis(tokens []token, place int) float64 {
	weight := 1 / (1 + fading*float64(min(place, fadingWords)))
	if tokens[place].aside {
		weight *= asideWeight
	}
	if tokens[place].sentence < tokens[len(tokens)-1].sentence {
		weight *= earlierSentence
	}
	return weight
}

// clues are what speaks for and against a skill being wanted.
type clues struct {
	// fit is the skill's, and usualFit the catalog's mean, which is high when the prompt is in the catalog's field.
	fit, usualFit float64
	// signal is how much of promptSignal the skill matches.
	signal, promptSignal float64
	// strangers counts the prompt's proper names that the skill never mentions.
	strangers float64
	// name is the share of the skill's name that the prompt holds, and pairs the strength of the phrases that they share.
	name, pairs float64
	skills      float64
	// chinese is 1 for a prompt with Chinese in it, which says as much in fewer matching words.
	chinese float64
}

// confidence is a logistic regression on the clues.
func (c clues) confidence() float64 {
	odds := 14.41 + 3.6*math.Log(c.fit+0.05) + 0.97*math.Log(c.usualFit+0.01) +
		1.95*math.Log(c.signal+0.1) + 1.13*math.Log(c.promptSignal+0.5) - 1.26*min(c.strangers, 3) +
		1.86*c.name + 2.3*math.Log(c.pairs+0.5) - 1.38*math.Log(c.skills+100) + 1.8*c.chinese
	return 1 / (1 + math.Exp(-odds))
}
