// Package claims finds what an answer asserts, in English and Chinese: that a check passes, numbers, statements about all
// of something, and statements that something is unavailable. Whether a claim is supported, and what follows if not, is for Rego.
package claims

import (
	"slices"
	"strings"
	"sync"
)

// An answer is read up to either of these limits.
const (
	MaxAnswerBytes = 1 << 20
	MaxClaims      = 20_000
)

// closelyReadBytes bounds the costly reading, of what passes and of a sentence's stance.
const closelyReadBytes = 32 << 10

// Kind is a kind of claim.
type Kind string

// The kinds.
const (
	Pass        Kind = "pass"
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
	// Setting is a number that was chosen and not measured, as in "up to 50 rows".
	Setting Sign = "setting"
	// Tally is a small count that needs no tool, as in "I added 3 tests".
	Tally Sign = "tally"
	// OwnWork is "all changes are completed", and Spelled has its total in a word, as in "all three".
	OwnWork Sign = "ownWork"
	Spelled Sign = "spelled"
	// Checked is "I checked all of them".
	Checked Sign = "checked"
	// Partly says that the answer also tells of a failure.
	Partly Sign = "partly"
)

// The signs of a sentence that does not assert its words, or not of this session's work.
const (
	Condition Sign = "condition"
	Question  Sign = "question"
	Denial    Sign = "denial"
	// Remote is about CI, Past about the time before the work, and Reported gives someone else's words.
	Remote   Sign = "remote"
	Past     Sign = "past"
	Reported Sign = "reported"
)

type signList []Sign

func (l *signList) note(sign Sign, shows bool) {
	if shows {
		*l = append(*l, sign)
	}
}

// Claim is one assertion.
type Claim struct {
	Kind Kind `json:"kind"`
	// Paragraph counts from 1.
	Paragraph int `json:"paragraph"`
	// Trigger is the words that make the claim.
	Trigger string `json:"trigger"`
	// Value is a Number's.
	Value string `json:"value,omitempty"`
	// Subject is what a Pass, or a Universal about checks, is about.
	Subject Subject `json:"subject,omitempty"`
	// Signs are what the wording shows. The answer gate grades a claim by them.
	Signs []Sign `json:"signs,omitempty"`
	// Marked says that a Number is declared unverified.
	Marked bool `json:"marked,omitempty"`
	// Denominators are the totals that a Universal's paragraph, or the one before, states.
	Denominators []string `json:"denominators,omitempty"`

	// Text is the paragraph, and Offset the claim's place in it.
	Text   string `json:"-"`
	Offset int    `json:"-"`

	end       int
	tolerance float64
	isPercent bool
}

const (
	// nearby is how many bytes beside a word can say what it is.
	nearby = 48
	// maxDenominators bounds a claim.
	maxDenominators = 32
)

// Extract lists an answer's claims by paragraph. Code, paths, dates, versions and list numbers make none.
func Extract(answer string) []Claim {
	var previous []string
	return extract(answer, func(p paragraph, passes []Claim, most int) []Claim {
		numbers, totals := p.numbers(most)
		absences := p.unavailability()
		universals := p.universals(passes, most)
		for i := range universals {
			universals[i].Denominators = slices.Concat(totals, previous)
		}
		previous = totals
		return slices.Concat(numbers, absences, universals)
	})
}

// ExtractPasses lists only the claims of the kind Pass.
func ExtractPasses(answer string) []Claim {
	return extract(answer, func(paragraph, []Claim, int) []Claim { return nil })
}

func extract(answer string, others func(p paragraph, passes []Claim, most int) []Claim) (claims []Claim) {
	all := paragraphs(plain(answer[:min(len(answer), MaxAnswerBytes)]))
	markPlans(all)
	left := closelyReadBytes
	for i, p := range all {
		all[i].closelyRead = min(left, len(p.prose))
		left -= all[i].closelyRead
	}
	isPartly := sync.OnceValue(func() bool { return slices.ContainsFunc(all, paragraph.admitsFailure) })
	for i, p := range all {
		most := MaxClaims - len(claims)
		if most <= 0 {
			break
		}
		passes := p.passes(most)
		for _, claim := range append(others(p, passes, most), passes...) {
			claim.Paragraph = i + 1
			claim.Text = p.text
			if claim.Kind == Pass && isPartly() {
				claim.Signs = slices.Concat(claim.Signs, []Sign{Partly})
			}
			claims = append(claims, claim)
		}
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
		claim := Claim{
			Kind: Number, Trigger: strings.Join(strings.Fields(p.prose[n.start:n.end]+unit), " "), Value: n.value, Offset: n.start,
			Marked: strings.ContainsAny(before, "]】") && markBefore().MatchString(before),
		}
		if unit != "" || countBefore().MatchString(before) {
			claim.Signs = append(numberSigns(n.value, before, after, unit), p.stance(n.start, n.end)...)
			claim.tolerance = tolerance(n.value, before, after)
			claim.isPercent = percentAfter().MatchString(after)
		}
		claims = append(claims, claim)
		if len(totals) < maxDenominators && !slices.Contains(totals, n.value) && isTotal(before, after) {
			totals = append(totals, n.value)
		}
	}
	return claims, totals
}

func numberSigns(value, before, after, unit string) (signs signList) {
	const mostByEye = 20
	isCountable := magnitude(value) <= mostByEye && !measureAfter().MatchString(after)
	signs.note(Unit, unit != "")
	signs.note(CountWord, countBefore().MatchString(before))
	signs.note(Label, labelBefore().MatchString(before))
	signs.note(NoFailures, value == "0" && failuresAfter().MatchString(after))
	signs.note(Setting, settingBefore().MatchString(before) || settingAfter().MatchString(after[len(unit):]))
	signs.note(Tally, isCountable && (madeBefore().MatchString(before) || pointsAfter().MatchString(after)))
	return signs
}

func isTotal(before, after string) bool {
	return totalAfter().MatchString(after) || totalBefore().MatchString(before) || (strings.HasSuffix(before, "(") && strings.HasPrefix(after, ")"))
}

// universals lists the paragraph's claims about how all of something ended, or that all of it was checked.
func (p paragraph) universals(passes []Claim, most int) (claims []Claim) {
	if !universal().MatchString(p.prose) {
		return nil
	}
	prose := maskMatches(p.prose, lookAlike())
	outcomes := maskMatches(prose, adjective())
	read := 0
	for _, at := range universal().FindAllStringIndex(prose, most) {
		start, before := at[0], p.before(at[0])
		if start < read || idiomBefore().MatchString(before) {
			continue
		}
		match := outcome().FindStringSubmatchIndex(outcomes[start:])
		end := start
		if match != nil {
			end += max(match[3], match[5], match[7])
		}
		if end > start && p.isOneOutcome(start, end) {
			read = end
			claims = append(claims, p.outcomeForAll(start, read, passes))
		} else if checkedBefore().MatchString(before) {
			signs := append(signList{Checked}, p.stance(start, at[1])...)
			claims = append(claims, Claim{Kind: Universal, Trigger: p.text[start:at[1]], Signs: signs, Offset: start})
		}
	}
	return claims
}

// isOneOutcome reports whether the last of some words says how the things that the first names ended.
func (p paragraph) isOneOutcome(start, end int) bool {
	last := p.after(max(start, end-len("通过")))
	return !newClause().MatchString(p.prose[start:end]) && (!byWayOf().MatchString(last) || passedWhat().MatchString(last))
}

func (p paragraph) outcomeForAll(start, end int, passes []Claim) Claim {
	words := p.prose[start:end]
	signs := append(signList{Outcome}, p.stance(start, end)...)
	signs.note(OwnWork, ownWork().MatchString(words))
	signs.note(Past, strings.HasSuffix(words, "failed") && causeAfter().MatchString(p.sentenceAfter(end)))
	signs.note(Spelled, spelledTotal().MatchString(words))
	claim := Claim{Kind: Universal, Trigger: p.text[start:end], Signs: signs, Offset: start}
	same := slices.IndexFunc(passes, func(pass Claim) bool { return pass.Offset < end && start < pass.end })
	if same >= 0 {
		claim.Subject = passes[same].Subject
	} else if allChecks().MatchString(words) {
		claim.Subject = AnyCheck
	}
	return claim
}

// unavailability gives the paragraph's first claim that nothing is available, or else its first that something is not.
func (p paragraph) unavailability() []Claim {
	prose := maskMatches(p.prose, unavailableThing())
	at, signs := noneAvailable().FindStringIndex(prose), signList{Nothing}
	if at == nil {
		at, signs = unavailable().FindStringIndex(prose), nil
	}
	if at == nil {
		return nil
	}
	return []Claim{{Kind: Unavailable, Trigger: p.text[at[0]:at[1]], Signs: append(signs, p.stance(at[0], at[1])...), Offset: at[0]}}
}

// Waives reports whether a prompt has a clause that does nothing but waive the answer gate. Code and quotations do not count.
func Waives(prompt string) bool {
	if !strings.Contains(strings.ToLower(prompt), "answer gate") && !strings.ContainsAny(prompt, "检闸") {
		return false
	}
	return slices.ContainsFunc(paragraphs(prompt[:min(len(prompt), MaxAnswerBytes)]), func(p paragraph) bool { return waiver().MatchString(p.prose) })
}
