// Package lexical scores how well a prompt's words fit each skill of a catalog, in English and Chinese. It decides nothing.
package lexical

import "math"

// Document is a skill's text.
type Document struct {
	Name, Description string
	// Body is Markdown.
	Body string
	// Resources holds the names and headings of the skill's other files.
	Resources string
}

// Index is safe for concurrent use.
type Index struct {
	// ids numbers the terms from 1, and spellings gives each as the catalog first wrote it.
	ids       map[string]uint32
	spellings []string
	// spreads holds how many skills are about each term.
	rarities, spreads []float64
	// postings is keyed by a term's id, or by the ids of two neighbours. Each list is in the order of the skills.
	postings map[uint64][]posting
	// lengths holds each field's length as a multiple of its average.
	lengths [][fieldCount]float64
	// names holds the terms of each skill's name.
	names [][]uint32
}

type posting struct {
	skill  int32
	counts [fieldCount]uint8
	// strength says from 0 to 1 how much the skill is about the term.
	strength float32
}

func (p posting) isProminent() bool { return p.counts[fieldName] > 0 || p.counts[fieldDescription] > 0 }

func pairKey(a, b uint32) uint64 { return uint64(max(a, b))<<32 | uint64(min(a, b)) }

// New indexes a catalog.
func New(documents []Document) *Index {
	index := &Index{
		ids: map[string]uint32{}, spellings: []string{""}, postings: map[uint64][]posting{},
		lengths: make([][fieldCount]float64, len(documents)), names: make([][]uint32, len(documents)),
	}
	passages := make([][]passage, len(documents))
	r := newReader(documents, func(p passage) { passages[p.skill] = append(passages[p.skill], p) })
	for skill, document := range documents {
		r.read(skill, document)
	}
	t := newTokenizer()
	for _, own := range passages {
		for _, p := range own {
			index.add(p, t.split(p.text))
		}
	}
	for id := range index.spellings {
		index.rarities = append(index.rarities, index.rarity(uint64(id)))
		index.spreads = append(index.spreads, index.holders(uint64(id), topicalBody))
	}
	for f := range fieldCount {
		total := 0.0
		for _, lengths := range index.lengths {
			total += lengths[f]
		}
		for skill := range index.lengths {
			index.lengths[skill][f] *= float64(len(documents)) / max(total, 1)
		}
	}
	for _, list := range index.postings {
		for i := range list {
			list[i].strength = index.strength(list[i])
		}
	}
	return index
}

func (x *Index) add(p passage, tokens []token) {
	var previous uint32
	for _, word := range tokens {
		var first uint32
		for i, term := range word.terms {
			id := x.ids[term]
			if id == 0 {
				id = uint32(len(x.spellings))
				x.ids[term], x.spellings = id, append(x.spellings, word.word)
			}
			if x.count(uint64(id), p); i == 0 {
				first = id
			}
		}
		if word.extra {
			continue
		}
		if !word.opens {
			x.count(pairKey(previous, first), p)
		}
		if p.field == fieldName {
			x.names[p.skill] = append(x.names[p.skill], first)
		}
		previous = first
		x.lengths[p.skill][p.field]++
	}
}

func (x *Index) count(key uint64, p passage) {
	list := x.postings[key]
	if len(list) == 0 || int(list[len(list)-1].skill) != p.skill {
		list = append(list, posting{skill: int32(p.skill)})
		x.postings[key] = list
	}
	if count := &list[len(list)-1].counts[p.field]; *count < math.MaxUint8 {
		*count++
	}
}

// rarity is an inverse document frequency from 0 to 1.
func (x *Index) rarity(key uint64) float64 {
	skills := float64(len(x.names) + unseenSkills)
	return math.Pow(math.Log(skills/max(x.holders(key, bodyHolder), 1))/math.Log(skills), rarityPower)
}

// holders counts the skills that have a term. One that has it in neither its name nor its description counts as inBody.
func (x *Index) holders(key uint64, inBody float64) float64 {
	holders := 0.0
	for _, p := range x.postings[key] {
		if p.isProminent() {
			holders++
		} else {
			holders += inBody
		}
	}
	return holders
}

// strength is BM25F's saturated frequency.
func (x *Index) strength(p posting) float32 {
	frequency := 0.0
	for f, count := range p.counts {
		if count > 0 {
			tuning := fieldTuning[f]
			frequency += tuning.weight * float64(count) / (1 - tuning.byLength + tuning.byLength*max(x.lengths[p.skill][f], shortestField))
		}
	}
	return float32(frequency / (frequency + 1))
}
