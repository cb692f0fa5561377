package routescore

import (
	"slices"
	"strings"
)

// Report is one router's score on some fixtures. Unless a comment says otherwise, its numbers count cases.
type Report struct {
	Router  string `json:"router"`
	Catalog int    `json:"catalog"`
	// Positive cases expect a skill, and Negative ones none.
	Positive int `json:"positive"`
	Negative int `json:"negative"`
	// Hit1 and Hit3 have an expected skill among the first one or three, whatever the threshold.
	Hit1 int `json:"hit1"`
	Hit3 int `json:"hit3"`
	// Shortlisted have an expected skill on the shortlist; FalseSuggestions are negative and have a shortlist.
	Shortlisted      int `json:"shortlisted"`
	FalseSuggestions int `json:"falseSuggestions"`
	// Hit3AtFivePercent is Hit3 under the lowest threshold that suggests for at most 5% of these negatives. The judge has none.
	Hit3AtFivePercent *int `json:"hit3AtFivePercent,omitempty"`
	// Exact have just the expected skills. Extra and Missed count names.
	Exact   int `json:"exact"`
	Extra   int `json:"fp"`
	Missed  int `json:"fn"`
	Invalid int `json:"invalid"`

	Model string `json:"model,omitempty"`
	Cases []Case `json:"cases"`
}

// Case is the outcome of one fixture.
type Case struct {
	ID      string   `json:"id"`
	Verdict string   `json:"verdict"`
	Expect  []string `json:"expect"`
	Got     []string `json:"got"`
	Error   string   `json:"err,omitempty"`
	Millis  int64    `json:"ms"`

	// rank is the place of the first expected skill, from 1; 0 if none is ranked. score is that of the best skill.
	rank  int
	score float64
}

// The routers that can be scored.
const (
	Lexical = "lexical"
	Judge   = "judge"
)

// Add scores the routing of one fixture. The judge is scored alone: where it fails, the fallback does not count.
func (r *Report) Add(fixture Fixture, routing Routing, millis int64) {
	c := Case{ID: fixture.ID, Expect: fixture.Expect, Got: []string{}, Millis: millis}
	if routing.Judge != nil {
		r.Model, c.Error = routing.Judge.Call.Model, strings.TrimSpace(routing.Judge.Failure+" "+routing.Judge.Call.Error)
	}
	if c.Error == "" {
		for _, skill := range routing.Skills {
			c.Got = append(c.Got, skill.Name)
		}
	}
	ranked := c.Got
	if r.Router == Lexical && len(routing.Ranks) > 0 {
		ranked, c.score = nil, routing.Ranks[0].Score
		for _, match := range routing.Ranks {
			ranked = append(ranked, match.Name)
		}
	}
	c.rank = 1 + slices.IndexFunc(ranked, func(name string) bool { return has(c.Expect, name) })
	r.Catalog = routing.Catalog
	r.count(&c)
	r.Cases = append(r.Cases, c)
}

func has(names []string, name string) bool {
	return slices.ContainsFunc(names, func(other string) bool { return strings.EqualFold(other, name) })
}

// lacking counts the names that are not among the others.
func lacking(names, others []string) int {
	return len(slices.DeleteFunc(slices.Clone(names), func(name string) bool { return has(others, name) }))
}

func (r *Report) count(c *Case) {
	extra, missed := lacking(c.Got, c.Expect), lacking(c.Expect, c.Got)
	r.Extra, r.Missed = r.Extra+extra, r.Missed+missed
	switch {
	case c.Error != "":
		c.Verdict = "invalid"
	case extra+missed == 0:
		c.Verdict = "exact"
	case missed < len(c.Expect):
		c.Verdict = "hit"
	case missed > 0:
		c.Verdict = "miss"
	default:
		c.Verdict = "false"
	}
	for counter, counts := range map[*int]bool{
		&r.Positive: len(c.Expect) > 0, &r.Negative: len(c.Expect) == 0, &r.Hit1: c.rank == 1, &r.Hit3: c.inFirstThree(),
		&r.Shortlisted: missed < len(c.Expect), &r.FalseSuggestions: c.Verdict == "false", &r.Exact: c.Verdict == "exact", &r.Invalid: c.Error != "",
	} {
		if counts {
			*counter++
		}
	}
}

func (c *Case) inFirstThree() bool { return 1 <= c.rank && c.rank <= 3 }

// Finish works out what depends on all the cases.
func (r *Report) Finish() {
	var noise []float64
	for _, c := range r.Cases {
		if len(c.Expect) == 0 {
			noise = append(noise, c.score)
		}
	}
	if r.Router != Lexical || len(noise) == 0 {
		return
	}
	slices.Sort(noise)
	threshold, hits := noise[len(noise)-1-len(noise)/20], 0
	for _, c := range r.Cases {
		if c.inFirstThree() && c.score > threshold {
			hits++
		}
	}
	r.Hit3AtFivePercent = &hits
}
