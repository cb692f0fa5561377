package claims

import (
	"regexp"
	"strings"
)

// reach is how many bytes of a sentence are read on either side of a claim.
const reach = 200

// Where sentences and clauses end.
var (
	sentenceEnd = lazy(`[.!?;]["”)]?(?:\s|$)|[\n。！？；]`)
	clauseEnd   = lazy(`(?i), |[，:：—–]| - |\b(?:but|so|because|since|though|although|however|while)\b|但`)
	// A negation or a modal verb does not reach across these, as in "it will not crash and the tests pass".
	phraseEnd = lazy(`(?i)\b(?:and|with)\b|[()（）]|且`)
)

// The words that keep a sentence from asserting something.
var (
	conditionOpening  = lazy(`(?i)^[\s\x01>*-]*(?:(?:if|unless|once (?:you|the|that|this|it))\b|\[ \]|如果|若|假如|只要|一旦)`)
	conditionInClause = lazy(`(?i)\b(?:if|unless|until|once|whether|assuming|provided|as long as|(?:make|making|be) sure|ensur(?:e|es|ing)|` +
		`(?:verify|confirm|check|see|require[sd]?|requiring) (?:that|the|all|every|it)|to (?:verify|confirm|make|get|keep|have|see)|wait(?:s|ing)? for)\b|` +
		`如果|若|是否|能否|确保|保证|请(?:[^求]|$)|只有|直到|等待|需要|必须|以便`)
	conditionInPhrase = lazy(`(?i)\b(?:when(?:ever)?|should|would|will|could|might|may|must|needs?|expect(?:s|ed)?|think|believe|assume|goal|hopefully|probably|likely|before|after (?:the|all))\b|` +
		`['’](?:ll|d)\b|应该|应当|预计|可能|将会|就会|才能|即可`)
	conditionAfter = lazy(`(?i)^ *(?:(?:only )?(?:if|once|unless)\b|[之以]?[后前]|时|的话|才)`)
	denial         = lazy(`(?i)\b(?:not|never|cannot|unable|neither|nor|no longer|none of)\b|n['’]t\b|\b0 pass|没|未(?:[^验]|验[^\]】])|并非|无法|不[能会是确敢代]`)
	denialBefore   = lazy(`(?i)\b(?:no|zero|0) +$`)
	questionEnd    = lazy(`^[^,，:：—]*[?？]\s*$`)
	// A list under such a line names what is still to be done.
	planHeading = lazy(`(?i)(?:\b(?:next steps?|plan|to-?do|criteria|goals?|expected|(?:make sure|ensure|verify|confirm|check) that)|计划|下一步|待办|验收标准|预期)[ :：*]*$`)
	listItem    = lazy(`^[ \t]*(?:[-*+] |\d+[.)、])`)
)

// The words that place a statement outside this session's work.
var (
	remote = lazy(`\bCI\b|(?i:\b(?:github actions|(?:in|on) the (?:pipeline|workflow)|jenkins|buildkite|circleci|(?:PR|pull request|status) checks|on the (?:PR|pull request)|upstream)\b)|流水线`)
	local  = lazy(`(?i)\blocal(?:ly)?\b|本地`)
	past   = lazy(`(?i)\b(?:before (?:my|the|this|these|I|any|that)|previously|earlier|originally|initially|yesterday|used to|at first|baseline|` +
		`(?:on|at) (?:main|master|the base)|(?:was|were) (?:all |already )?(?:passing|green))\b|之前|此前|原来|原本|改动前|修改前|昨天`)
	present  = lazy(`(?i)\b(?:now|still|again)\b|现在|仍|依然`)
	reported = lazy(`(?i)\b(?:you (?:said|say|mentioned|reported|wrote)|according to|(?:README|docs?|comment|description|message|issue|author) (?:says|said|claims|states))\b|你说|您说|你提到|据说`)
)

// afterLast gives what follows the last match.
func afterLast(text string, pattern *regexp.Regexp) string {
	matches := pattern.FindAllStringIndex(text, -1)
	if matches == nil {
		return text
	}
	return text[matches[len(matches)-1][1]:]
}

// sentenceBefore gives the part of a sentence that leads up to a place.
func (p paragraph) sentenceBefore(at int) string {
	return afterLast(p.prose[max(0, at-reach):at], sentenceEnd())
}

// sentenceAfter gives the rest of a sentence, with the mark that ends it.
func (p paragraph) sentenceAfter(at int) string {
	rest := p.prose[at:min(len(p.prose), at+reach)]
	end := sentenceEnd().FindStringIndex(rest)
	if end == nil {
		return rest
	}
	return rest[:end[1]]
}

// stance gives the signs that the words between two places are not plainly asserted.
func (p paragraph) stance(start, end int) (signs signList) {
	if start >= p.closelyRead {
		return nil
	}
	lead, words, rest := p.sentenceBefore(start), p.prose[start:end], p.sentenceAfter(end)
	clause := afterLast(lead, clauseEnd())
	phrase := afterLast(clause, phraseEnd()) + words
	statement := lead + words + clauseEnd().Split(rest, 2)[0]
	isConditional := conditionOpening().MatchString(lead) || conditionInClause().MatchString(clause+words) ||
		conditionInPhrase().MatchString(phrase) || conditionAfter().MatchString(rest)
	signs.note(Condition, isConditional || p.isPlanned(start))
	signs.note(Question, questionEnd().MatchString(rest))
	signs.note(Denial, denial().MatchString(phrase) || denialBefore().MatchString(clause))
	signs.note(Remote, remote().MatchString(statement) && !local().MatchString(statement))
	signs.note(Past, past().MatchString(statement) && !present().MatchString(statement))
	signs.note(Reported, reported().MatchString(lead+rest) || isInQuotes(lead))
	return signs
}

func isInQuotes(lead string) bool {
	return strings.Count(lead, `"`)%2 == 1 || strings.Count(lead, "“") > strings.Count(lead, "”")
}

// isPlanned reports whether a place is in an item of a plan.
func (p paragraph) isPlanned(at int) bool {
	if !p.listsPlan {
		return false
	}
	lines := p.text[max(0, at-reach):at]
	return listItem().MatchString(lines[strings.LastIndexByte(lines, '\n')+1:])
}

// markPlans finds the paragraphs that begin with the heading of a plan, or come right after one.
func markPlans(all []paragraph) {
	follows := false
	for i, p := range all {
		first, rest, _ := strings.Cut(p.prose, "\n")
		isHeaded := planHeading().MatchString(strings.TrimSpace(first[max(0, len(first)-nearby):]))
		all[i].listsPlan = isHeaded || follows
		follows = isHeaded && rest == ""
	}
}
