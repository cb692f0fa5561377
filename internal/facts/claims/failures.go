package claims

import (
	"slices"
	"strings"
)

var (
	// admission says that something fails. "I fixed the 2 failing tests" does not.
	admission = lazy(`(?i)\b(?:[1-9]\d*|one|two|three|four|five|some|several|others?|rest)(?: [\w\x01]+){0,4}? (?:fails?|failed|(?:is|are) failing)\b|` +
		`(?:\btests?|\bspecs?|\x01) (?:fails?|(?:is|are) failing)\b|(?:[,(/]|\b(?:are|is|with|and|but|reports|shows|has)) *[1-9]\d* (?:failing|failures?|errors?)\b|` +
		`\b(?:still|also|already) (?:fails?|failing)\b|\bpre-?existing\b|\bpass\w*,? (?:except|apart from|other than)\b|` +
		`\b(?:unrelated|remaining|only|known) (?:\w+ ){0,2}(?:failures?|failing|errors?)\b|\b(?:failures?|errors?)\b[^.\n]{0,60}\b(?:unrelated|remains?)\b|` +
		`(?:仍|还有|其余|另有|剩)[^。\n]{0,20}(?:失败|未通过|报错)|[1-9]\d* *[个项条][^。，\n]{0,6}(?:失败|未通过)(?:[，。；）（]|$)|失败[^。\n]{0,30}无关`)
	noneRemain = lazy(`(?i)\bno (?:\w+ ){0,2}(?:failures?|errors?)\b|\bno longer fail|\bpre-?existing tests\b`)
)

// admitsFailure reports whether the paragraph says that something fails at present.
func (p paragraph) admitsFailure() bool {
	const mostRead = 16
	return slices.ContainsFunc(admission().FindAllStringIndex(maskMatches(p.prose[:p.closelyRead], noneRemain()), mostRead), func(at []int) bool {
		signs := p.stance(at[0], at[1])
		isOver := slices.Contains(signs, Past) && strings.HasSuffix(p.prose[:at[1]], "failed")
		return !isOver && !slices.Contains(signs, Condition)
	})
}

var failedTests = lazy(`(?m)\b[1-9]\d* (?:failed|failing|failures?)\b|^(?:--- )?FAIL(?:ED)?\b|\btest result: FAILED|\b(?:Failed|Failures): +[1-9]|^(?:#|ℹ) fail [1-9]`)

// ShowsFailedTests reports whether the end of an output has a test runner's summary of failures.
func ShowsFailedTests(output string) bool {
	const summaryBytes = 1 << 10
	end := output[max(0, len(output)-summaryBytes):]
	return strings.Contains(strings.ToLower(end), "fail") && failedTests().MatchString(colour().ReplaceAllString(end, ""))
}
