package lexical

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

	// unlistedUsage is the share of programmers' prose that is taken to have a word which words/usage.txt lacks.
	unlistedUsage = 0.0005
	// Words of programming are more usual in prompts than in that prose.
	softwareUsage = 0.3
	// listedNovelty is what is left to a word of the lists, and guessNovelty that of Chinese characters outside the glossary.
	listedNovelty = 0.35
	guessNovelty  = 0.35
	// nameNovelty is the least that a name has.
	nameNovelty = 0.7
	// usualCatalog turns a number of skills into a share. A word is no less a catalog's own when the catalog has other fields too.
	usualCatalog = 80
	// topicalBody is how much a skill is about a word that is in neither its name nor its description.
	topicalBody = 0.3
)

// worth is what a word of the prompt counts for.
type worth struct {
	// rank is for telling skills apart, and length for how much the prompt says.
	rank, length float64
}

func (w worth) times(factor float64) worth {
	return worth{w.rank * factor, w.length * factor}
}

func (d *dictionary) worthOf(word token) worth {
	w := worth{1, 1}
	switch term := word.terms[0]; {
	case word.guess && word.extra:
		return worth{0.375, 0.375}
	case word.guess:
		return worth{1.25, 1.25}
	case d.common[term]:
		w = worth{0.6, 0.24}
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
