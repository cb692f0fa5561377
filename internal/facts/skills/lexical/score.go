package lexical

import (
	"math"
	"slices"
	"sort"
	"strings"
)

// Match is how well one skill fits a prompt.
type Match struct {
	// Skill is the position of its Document.
	Skill int
	// Fit orders the matches. It is 1 for the best.
	Fit float64
	// Confidence, from 0 to 1, is how likely it is that a prompt which fits a skill like this needs one.
	Confidence float64
	// Coverage is the weighted share of the prompt's words that the skill has.
	Coverage float64
	// Words are the strongest matches, as the catalog spells them: none is taken from the prompt.
	Words []string
}

const (
	// MaxPromptBytes is how much of a prompt is read: its start and its end, between which pasted material usually lies.
	MaxPromptBytes = 4096
	wordsShown     = 4
)

// Shorten cuts the middle out of a prompt that is over limit bytes.
func Shorten(prompt string, limit int) string {
	if len(prompt) <= limit {
		return prompt
	}
	return strings.ToValidUTF8(prompt[:limit/2]+"\n…\n"+prompt[len(prompt)-limit/2:], "")
}

// hit is a word of the prompt, found in a skill.
type hit struct {
	term   uint32
	points float64
}

// credit is what one word gives one skill.
type credit struct {
	hit
	// prominent says that the word is in the skill's name or description.
	inName, prominent bool
}

// tally adds up a prompt's words for one skill.
type tally struct {
	clues
	covered float64
	hits    [wordsShown]hit
}

// search is the work on one prompt.
type search struct {
	*Index
	tallies []tally
	credits []credit
	// asked holds, by id, the weight with which the prompt has each term.
	asked   []float32
	length  float64
	setting setting
}

// Rank gives at most limit skills that share a word with the prompt, the best first.
func (x *Index) Rank(prompt string, limit int) []Match {
	s := &search{Index: x, tallies: make([]tally, len(x.names)), credits: make([]credit, len(x.names)), asked: make([]float32, len(x.spellings))}
	prompt = Shorten(prompt, MaxPromptBytes)
	reader := newTokenizer()
	tokens := reader.split(prompt)
	s.setting = setting{skills: float64(len(x.names)), followUps: float64(reader.followUps)}
	if isChinese(prompt) {
		s.setting.chinese = 1
	}
	s.addWords(tokens)
	s.addPairs(tokens)
	var order []int
	lengthNorm := math.Cbrt(s.length + 0.5)
	for skill := range s.tallies {
		if t := &s.tallies[skill]; t.fit > 0 {
			t.name = s.nameShare(skill)
			t.fit = (t.fit + nameWeight*t.name) / lengthNorm
			place := sort.Search(len(order), func(i int) bool { return s.tallies[order[i]].fit < t.fit })
			order = slices.Insert(order, place, skill)[:min(len(order)+1, limit)]
		}
	}
	matches := make([]Match, len(order))
	for i := range matches {
		matches[i] = s.match(order[i], s.tallies[order[0]].fit)
	}
	return matches
}

func (s *search) match(skill int, bestFit float64) Match {
	t := s.tallies[skill]
	match := Match{Skill: skill, Fit: t.fit / bestFit, Confidence: t.confidence(s.setting), Coverage: t.covered / max(s.length, math.SmallestNonzeroFloat64)}
	for _, found := range t.hits {
		if word := s.spellings[found.term]; word != "" && !slices.Contains(match.Words, word) {
			match.Words = append(match.Words, word)
		}
	}
	return match
}

// reading is a term of the catalog that a word of the prompt may mean.
type reading struct {
	term           uint32
	weight, rarity float64
}

// readings gives a word's own terms, and then its synonyms, none of which counts as rarer than the word.
func (s *search) readings(word token) (found []reading, own int) {
	rarity := 1.0
	for _, term := range s.known(word.terms) {
		found = append(found, reading{term, 1, s.rarities[term]})
		rarity = found[0].rarity
	}
	own = len(found)
	for _, term := range s.known(words().synonyms[word.terms[0]]) {
		found = append(found, reading{term, synonymWeight, min(rarity, s.rarities[term])})
	}
	return found, own
}

func (x *Index) known(terms []string) (ids []uint32) {
	for _, term := range terms {
		if id := x.ids[term]; id != 0 {
			ids = append(ids, id)
		}
	}
	return ids
}

func (s *search) addWords(tokens []token) {
	seen := map[string]bool{}
	for place, word := range tokens {
		if seen[word.terms[0]] {
			continue
		}
		seen[word.terms[0]] = true
		value := words().worthOf(word)
		stress := emphasis(tokens, place)
		value.rank, value.length = value.rank*stress, value.length*stress
		readings, own := s.readings(word)
		if own > 0 {
			value.length *= readings[0].rarity
		} else if word.guess || word.extra {
			value.length = 0
		}
		s.length += value.length
		s.addToSetting(word, readings[:own])
		s.addWord(word, value, readings)
	}
}

func (s *search) addToSetting(word token, own []reading) {
	if word.extra {
		return
	}
	s.setting.words++
	if word.guess {
		return
	}
	holders := 0.0
	if len(own) > 0 {
		holders = s.spreads[own[0].term]
	}
	s.setting.topical += words().topicality(word.terms[0], holders)
}

// addWord credits each skill with its best reading of a word.
func (s *search) addWord(word token, value worth, readings []reading) {
	best := s.credits
	clear(best)
	for _, r := range readings {
		s.asked[r.term] = max(s.asked[r.term], float32(r.weight))
		for _, p := range s.postings[uint64(r.term)] {
			points := value.rank * r.weight * r.rarity * float64(p.strength)
			if points > best[p.skill].points {
				best[p.skill] = credit{hit{r.term, points}, p.counts[fieldName] > 0, p.isProminent()}
			}
		}
	}
	s.tallyCredits(word, value)
}

// tallyCredits adds a word's credits to each skill's clues.
func (s *search) tallyCredits(word token, value worth) {
	isName := word.proper && !word.extra && !words().common[word.terms[0]]
	isAmbient := words().ambient[word.terms[0]]
	novelty := words().novelty(word)
	// Chinese has words of its own for ordinary things, so an unusual word in Latin letters is a name.
	isBorrowed := s.setting.chinese > 0 && novelty > nameNovelty && !strings.ContainsFunc(word.word, isHan)
	for skill, found := range s.credits {
		t := &s.tallies[skill]
		if found.points == 0 {
			if isName {
				t.strangers++
			}
			continue
		}
		t.keep(found.hit)
		t.covered += value.length
		t.fit += found.points
		t.points += found.points
		t.telling += found.points * novelty * novelty
		if found.inName {
			t.inName += found.points
		} else if isAmbient {
			t.ambient += found.points
		}
		if isBorrowed && found.prominent {
			t.borrowed = 1
		}
	}
}

// keep holds on to the strongest hits, in order.
func (t *tally) keep(found hit) {
	for i := range t.hits {
		if found.points > t.hits[i].points {
			t.hits[i], found = found, t.hits[i]
		}
	}
}

// addPairs credits the skills that have two neighbouring words of the prompt side by side, in either order.
func (s *search) addPairs(tokens []token) {
	seen := map[uint64]bool{}
	var previous []uint32
	for _, word := range tokens {
		if word.extra {
			continue
		}
		if word.opens {
			previous = nil
		}
		terms := s.known(word.terms)
		for _, a := range previous {
			for _, b := range terms {
				if key := pairKey(a, b); !seen[key] && s.postings[key] != nil {
					seen[key] = true
					s.addPair(key, math.Pow((s.rarities[a]+s.rarities[b])/2, pairPower))
				}
			}
		}
		previous = terms
	}
}

func (s *search) addPair(key uint64, weight float64) {
	weight *= pairWeight * s.rarity(key)
	for _, p := range s.postings[key] {
		strength := float64(p.strength)
		s.tallies[p.skill].fit += weight * strength
		s.tallies[p.skill].pairs += strength
	}
}

func (s *search) nameShare(skill int) float64 {
	held, whole := 0.0, math.SmallestNonzeroFloat64
	for _, term := range s.names[skill] {
		rarity := s.rarities[term]
		held, whole = held+rarity*float64(s.asked[term]), whole+rarity
	}
	return held / whole
}
