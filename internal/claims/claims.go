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

// Claim is one assertion.
type Claim struct {
	Kind Kind `json:"kind"`
	// Paragraph counts from 1.
	Paragraph int `json:"paragraph"`
	// Trigger is the words that make the claim.
	Trigger string `json:"trigger"`
	// Value is a Number's.
	Value string `json:"value,omitempty"`
	// Strong marks the wording of a measurement, of a result for all, or of nothing being available.
	Strong bool `json:"strong"`
	// Marked says that a Number is declared unverified.
	Marked bool `json:"marked,omitempty"`
	// Denominators are the totals that a Universal's paragraph, or the one before, states.
	Denominators []string `json:"denominators,omitempty"`

	// Text is the paragraph, and Offset the claim's place in it.
	Text   string `json:"-"`
	Offset int    `json:"-"`
}

const (
	testKinds  = `(?:(?:unit|integration|e2e|end-to-end|regression|acceptance|automated|new|existing|failing|passing|failed|skipped) )?`
	countNouns = testKinds + `(?:tests?|test cases?|columns?|rows?|records?|entries|items?|chains?)\b`
	// nearby is how many bytes beside a number can say what it is.
	nearby = 48
	// maxDenominators bounds a claim.
	maxDenominators = 32
)

var (
	countAfter  = lazy(`(?i)^\+? *(?:[列条链项个次%]|字节|(?:percent|bytes?|times|passed|failed|failures?)\b|` + countNouns + `|(?:/|of |out of ) *\d+ *(?:` + countNouns + `|passed|通过))`)
	countBefore = lazy(`(?i)(?:(?:计数|数量|总数|通过|失败|耗时)[ :：=为是了约]*|\b(?:count|total|passed|failed|failures) *(?:[:=]|is|of) *)\+?$`)
	// A label names one thing, as in "step 2 failed".
	labelBefore = lazy(`(?i)(?:\b(?:step|test|case|line|job|attempt|code|status|port|option|phase)|第) *$`)
	markBefore  = lazy(`(?i)[\[【](?:未验|unverified)[\]】] *[~+$≈]?(?:[\d,.]+ *(?:[-–/]|to|of) *)?$`)

	totalAfter  = lazy(`(?i)^ *(?:[列条链项个]|(?:in )?total\b|` + countNouns + `|[a-z]+,? (?:and |are |were )?all\b)`)
	totalBefore = lazy(`(?i)(?:(?:分母|denominator) *[=:：＝]|共|全部|所有|\d */|\d+ (?:out )?of|\ball(?: of)?(?: the)?|\b(?:each|every one) of(?: the)?|\btotal(?: of|:)) *$`)

	universal     = lazy(`(?i)\b(?:all|every)\b|全部|所有|一致`)
	idiomBefore   = lazy(`(?i)(?:\b(?:not|at|after|above|first of)|不是|并非|没有|未|不) *$`)
	wishBefore    = lazy(`(?i)\b(?:sure|ensure|until|if|once|when|whether|verify|check|confirm|make|get)(?: that)? +$`)
	outcome       = lazy(`(?i)^(?:(?:all|every)\b(?:[^.!?;\n。！？；]|\.\d){0,40}?\b(?:pass(?:ed|es|ing)?|identical|succeeded|failed|completed)\b|(?:全部|所有)[^.!?;\n。！？；]{0,30}?(?:相同|一致|通过|成功|失败|完成))`)
	unavailable   = lazy(`(?i)\b(?:unavailable|unsupported|not (?:supported|available)|no such (?:tool|interface))\b|不支持|不可用|无此接口`)
	noneAvailable = lazy(`(?i)\bno (?:tools?|interfaces?) (?:(?:are|is) )?available\b|\b(?:cannot|can['’]t|unable to) (?:use|call|run|access) any (?:tool|interface|command)s?\b|` +
		`\ball (?:the )?(?:tools|interfaces) are (?:unavailable|unsupported)\b|(?:无法|不能)(?:使用|调用|读取|执行)任何|(?:所有|全部)[^。！？\n]{0,20}?(?:不可用|不支持)`)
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
		if claim, is := p.universal(); is && (claim.Strong || !claimsAbsence) {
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

func (p paragraph) numbers(most int) (claims []Claim, totals []string) {
	for n := range numbersIn(p.prose) {
		if len(claims) == most {
			break
		}
		before, after := p.before(n.start), p.prose[n.end:min(len(p.prose), n.end+nearby)]
		unit := countAfter().FindString(after)
		claims = append(claims, Claim{
			Kind: Number, Trigger: strings.Join(strings.Fields(p.prose[n.start:n.end]+unit), " "), Value: n.value, Offset: n.start,
			Strong: (unit != "" && !labelBefore().MatchString(before)) || countBefore().MatchString(before),
			Marked: strings.ContainsAny(before, "]】") && markBefore().MatchString(before),
		})
		if len(totals) < maxDenominators && !slices.Contains(totals, n.value) && (totalAfter().MatchString(after) || totalBefore().MatchString(before)) {
			totals = append(totals, n.value)
		}
	}
	return claims, totals
}

// universal gives the paragraph's first strong claim about all, or else its first.
func (p paragraph) universal() (claim Claim, found bool) {
	for _, at := range universal().FindAllStringIndex(p.prose, MaxClaims) {
		before := p.before(at[0])
		if idiomBefore().MatchString(before) {
			continue
		}
		if words := outcome().FindString(p.prose[at[0]:]); words != "" && !wishBefore().MatchString(before) {
			return Claim{Kind: Universal, Trigger: p.text[at[0] : at[0]+len(words)], Strong: true, Offset: at[0]}, true
		}
		if !found {
			claim, found = Claim{Kind: Universal, Trigger: p.text[at[0]:at[1]], Offset: at[0]}, true
		}
	}
	return claim, found
}

func (p paragraph) unavailability() (Claim, bool) {
	at := noneAvailable().FindStringIndex(p.prose)
	strong := at != nil
	if !strong {
		if at = unavailable().FindStringIndex(p.prose); at == nil {
			return Claim{}, false
		}
	}
	return Claim{Kind: Unavailable, Trigger: p.text[at[0]:at[1]], Strong: strong, Offset: at[0]}, true
}

var waiver = lazy(`(?i)(?:^|[,.;:!\n，。；：！])\s*(?:(?:本次|这次|本轮|请)*\s*(?:免检|不用闸)|` +
	`(?:(?:please|this time) +)*skip the answer gate(?: +(?:please|once|this (?:time|once)|for this (?:turn|answer|reply)))*)[ \t\r]*(?:$|[,.;!\n，。；！])`)

// Waives reports whether a prompt has a clause that does nothing but waive the answer gate. Code and quotations do not count.
func Waives(prompt string) bool {
	if !strings.Contains(strings.ToLower(prompt), "answer gate") && !strings.ContainsAny(prompt, "检闸") {
		return false
	}
	return slices.ContainsFunc(paragraphs(prompt[:min(len(prompt), MaxAnswerBytes)]), func(p paragraph) bool { return waiver().MatchString(p.prose) })
}
