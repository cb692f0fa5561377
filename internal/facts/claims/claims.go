// Package claims finds what an answer asserts, in English and Chinese: numbers, statements about all of something,
// and statements that something is unavailable. Whether a claim is supported, and what follows if not, is for Rego.
package claims

import (
	"slices"
	"strings"
)

// An answer is read up to either of these limits.
const (
	MaxAnswerBytes = 1 << 20
	MaxClaims      = 20_000
)

// Kind is a kind of claim.
type Kind string

// The kinds.
const (
	Number      Kind = "number"
	Universal   Kind = "universal"
	Unavailable Kind = "unavailable"
)

// Sign is something about a claim's wording.
type Sign string

// The signs.
const (
	// Unit follows a number, as in "12 rows", and CountWord comes before one, as in "total: 12".
	Unit      Sign = "unit"
	CountWord Sign = "countWord"
	// Label makes a number the name of one thing, as in "step 2".
	Label Sign = "label"
	// NoFailures is "0 failed".
	NoFailures Sign = "noFailures"
	// Outcome says how all things ended, as in "all passed".
	Outcome Sign = "outcome"
	// Nothing says that no tool at all is available.
	Nothing Sign = "nothing"
)

// Claim is one assertion.
type Claim struct {
	Kind Kind `json:"kind"`
	// Paragraph counts from 1.
	Paragraph int `json:"paragraph"`
	// Trigger is the words that make the claim.
	Trigger string `json:"trigger"`
	// Value is a Number's.
	Value string `json:"value,omitempty"`
	// Signs are what the wording shows. The answer gate grades a claim by them.
	Signs []Sign `json:"signs,omitempty"`
	// Marked says that a Number is declared unverified.
	Marked bool `json:"marked,omitempty"`
	// Denominators are the totals that a Universal's paragraph, or the one before, states.
	Denominators []string `json:"denominators,omitempty"`

	// Text is the paragraph, and Offset the claim's place in it.
	Text   string `json:"-"`
	Offset int    `json:"-"`
}

const (
	// nearby is how many bytes beside a word can say what it is.
	nearby = 48
	// maxDenominators bounds a claim.
	maxDenominators = 32
)

// Extract lists an answer's claims by paragraph. Code, paths, dates, versions and list numbers make none.
func Extract(answer string) (claims []Claim) {
	var previous []string
	for i, p := range paragraphs(plain(answer[:min(len(answer), MaxAnswerBytes)])) {
		first := len(claims)
		if first >= MaxClaims {
			break
		}
		numbers, totals := p.numbers(MaxClaims - first)
		claims = append(claims, numbers...)
		absence, claimsAbsence := p.unavailability()
		if claimsAbsence {
			claims = append(claims, absence)
		}
		// "All tools are unavailable" is judged by its failures.
		if claim, is := p.universal(); is && (claim.Signs != nil || !claimsAbsence) {
			claim.Denominators = slices.Concat(totals, previous)
			claims = append(claims, claim)
		}
		for j := range claims[first:] {
			claims[first+j].Paragraph, claims[first+j].Text = i+1, p.text
		}
		previous = totals
	}
	return claims
}

func (p paragraph) before(at int) string { return p.prose[max(0, at-nearby):at] }

func (p paragraph) after(at int) string { return p.prose[at:min(len(p.prose), at+nearby)] }

func (p paragraph) numbers(most int) (claims []Claim, totals []string) {
	for n := range numbersIn(p.prose) {
		if len(claims) == most {
			break
		}
		before, after := p.before(n.start), p.after(n.end)
		unit := countAfter().FindString(after)
		claims = append(claims, Claim{
			Kind: Number, Trigger: strings.Join(strings.Fields(p.prose[n.start:n.end]+unit), " "), Value: n.value, Offset: n.start,
			Signs:  numberSigns(n.value, before, after, unit),
			Marked: strings.ContainsAny(before, "]】") && markBefore().MatchString(before),
		})
		if len(totals) < maxDenominators && !slices.Contains(totals, n.value) && isTotal(before, after) {
			totals = append(totals, n.value)
		}
	}
	return claims, totals
}

func numberSigns(value, before, after, unit string) (signs []Sign) {
	note := func(sign Sign, shows bool) {
		if shows {
			signs = append(signs, sign)
		}
	}
	note(Unit, unit != "")
	note(CountWord, countBefore().MatchString(before))
	note(Label, labelBefore().MatchString(before))
	note(NoFailures, value == "0" && failuresAfter().MatchString(after))
	return signs
}

func isTotal(before, after string) bool {
	return totalAfter().MatchString(after) || totalBefore().MatchString(before) || (strings.HasSuffix(before, "(") && strings.HasPrefix(after, ")"))
}

// universal gives the paragraph's first strong claim about all, or else its first.
func (p paragraph) universal() (claim Claim, found bool) {
	if !universal().MatchString(p.prose) {
		return claim, false
	}
	prose := maskMatches(p.prose, lookAlike())
	outcomes := maskMatches(prose, adjective())
	for _, at := range universal().FindAllStringIndex(prose, MaxClaims) {
		before, word := p.before(at[0]), p.text[at[0]:at[1]]
		if idiomBefore().MatchString(before) {
			continue
		}
		if match := outcome().FindStringSubmatchIndex(outcomes[at[0]:]); match != nil {
			end := at[0] + max(match[3], match[5], match[7])
			if !wishBefore().MatchString(before) && !questionAfter().MatchString(p.after(end)) {
				return Claim{Kind: Universal, Trigger: p.text[at[0]:end], Signs: []Sign{Outcome}, Offset: at[0]}, true
			}
		}
		// Without an outcome, "everything" is seldom about things that can be counted.
		if !found && !strings.EqualFold(word, "everything") {
			claim, found = Claim{Kind: Universal, Trigger: word, Offset: at[0]}, true
		}
	}
	return claim, found
}

func (p paragraph) unavailability() (Claim, bool) {
	at, signs := noneAvailable().FindStringIndex(p.prose), []Sign{Nothing}
	if at == nil {
		at, signs = unavailable().FindStringIndex(p.prose), nil
	}
	if at == nil {
		return Claim{}, false
	}
	return Claim{Kind: Unavailable, Trigger: p.text[at[0]:at[1]], Signs: signs, Offset: at[0]}, true
}

// Waives reports whether a prompt has a clause that does nothing but waive the answer gate. Code and quotations do not count.
func Waives(prompt string) bool {
	if !strings.Contains(strings.ToLower(prompt), "answer gate") && !strings.ContainsAny(prompt, "检闸") {
		return false
	}
	return slices.ContainsFunc(paragraphs(prompt[:min(len(prompt), MaxAnswerBytes)]), func(p paragraph) bool { return waiver().MatchString(p.prose) })
}
