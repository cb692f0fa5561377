package claims

import (
	"regexp"
	"slices"
	"strings"
)

// Subject is what is said to pass.
type Subject string

// The subjects.
const (
	Tests Subject = "test"
	Build Subject = "build"
	Lint  Subject = "lint"
	Types Subject = "types"
	// AnyCheck is that of "everything passes", which names none.
	AnyCheck Subject = "any"
)

const (
	testWords  = `\b(?:test (?:suites?|cases?|run)|tests?|specs|suites?|pytest|jest|vitest|rspec)\b|测试用例|测试|单测|用例`
	buildWords = `\b(?:builds?|compilation)\b|构建|编译`
	lintWords  = `\b(?:lint(?:ers?|ing|s)?|eslint|clippy|ruff|flake8|pylint|rubocop|vet)(?: checks?)?\b|静态检查|代码检查`
	typeWords  = `\b(?:type[- ]?check(?:s|ing|er)?|tsc|mypy|pyright)\b|类型检查`
	// A command in backticks is a subject too, if it has one of those words.
	subjectWords = "(?:`[^`\n]+`|" + testWords + `|` + buildWords + `|` + lintWords + `|` + typeWords + `)`
	// qualifier narrows a subject, as in "the tests for the parser".
	qualifier = `(?: (?:in|for|of|under|across|from|that|I|covering) [^,;:]{1,50}?| \([^)]{1,60}\)|, including [^,]{1,40})??`
	// filler stands between a subject and its verdict.
	filler = `(?:[\s\d/,:|()*=>→—–，：（）✅-]|[.;] +they\b|\b(?:is|are|was|were|has|have|been|all|both|now|still|also|again|do|does|did|and|they|which|` +
		`continues? to|remains?|stays?|runs?|ran|completed?s?|finished|comes? back|came back|results?|of|should|will|would)\b|` +
		`全部|已经|现在|依然|仍然|运行|执行|检查|验证|结果|顺利|正常|[均都已也全仍能可以共个项条])*`
	determiners = `(?:(?:the|all|both|\d+|full|whole|unit|integration|e2e|new|existing|production|go|cargo) +)*`
)

var subjects = []struct {
	subject Subject
	pattern func() *regexp.Regexp
}{
	{Types, lazy(`(?i)` + typeWords)},
	{Lint, lazy(`(?i)` + lintWords)},
	{Tests, lazy(`(?i)` + testWords)},
	{Build, lazy(`(?i)` + buildWords + `|\b(?:compil|built)`)},
}

var (
	verdict = lazy(`(?i)\b(?:pass(?:es|ed|ing)?|succeed(?:s|ed)?|successful|green|clean|ok|exit(?:s|ed)(?: with)?(?: code)? 0|` +
		`(?:ran|runs?|complete[sd]?|finished) (?:successfully|clean(?:ly)?))\b|[✅✔✓]|通过|跑通|全绿|成功|无报错|无告警`)
	// A verdict has no object, unlike "the tests pass a clock" or "测试通过 mock 隔离".
	verdictEnd = lazy(`(?i)^(?: *(?:$|[^\pL\d \x01-]|- |(?:now|again|and|but|on|in|inside|with|without|after|before|for|under|across|as|at|when|if|once|` +
		`except|apart|so|too|here|both|against|using|via|[a-z]+ly)\b)|[了后且并])`)
	they           = lazy(`(?i)^they\b`)
	lastSubject    = lazy(`(?i)(` + subjectWords + `)` + qualifier + filler + `$`)
	earlierSubject = lazy(`(?i)(` + subjectWords + `) *(?:,? and|[,/&+、和与及]) *` + determiners + `$`)
	// Only a list that opens its clause is one subject. In "I fixed the build and the tests pass" it is not.
	listOpening = lazy(`(?i)(?:^|[,:;(—，：]|\b(?:and|but|so|that|ran|sure|whether|if|once|until|now))[\s\x01*-]*` + determiners + `$`)
	// These name their subject after the verb, or in it.
	verbFirst = lazy(`(?i)\bpass(?:es|ed) ` + determiners + `(?:tests|test suite|lint(?:er|ing)?|type[- ]?check(?:s|ing)?)\b|` +
		`\b(?:builds|built|compiles|compiled|lints|type-?checks) (?:cleanly|clean|fine|successfully|without (?:any )?(?:errors?|warnings?)|with no errors)\b|` +
		`\b(?:it|everything|code|project|crate|app) (?:now |still )?(?:compiles|builds)(?: and| now| again|[.,;!\r\n]|$)|` +
		`\bno (?:lint(?:er|ing)?|eslint|clippy|build|compile|compilation|test) (?:errors|warnings|failures)\b|` +
		`(?:通过|跑通)了(?:全部|所有|现有|单元|集成|的|[ \d个项])*(?:测试|单测|用例|编译|构建)`)
)

// subjectOf gives "" for words that name none.
func subjectOf(words string) Subject {
	if strings.HasPrefix(words, "`") {
		words = commandOf(words)
	}
	for _, known := range subjects {
		if known.pattern().MatchString(words) {
			return known.subject
		}
	}
	return ""
}

// commandOf leaves the options and paths out of a command in backticks.
func commandOf(code string) string {
	words := strings.Fields(strings.Trim(code, "`"))
	return strings.Join(slices.DeleteFunc(words, func(word string) bool { return word[0] == '-' || strings.ContainsAny(word, "/.(=") }), " ")
}

// passes lists the paragraph's statements that tests, a build or a lint pass.
func (p paragraph) passes(most int) (claims []Claim) {
	read := 0
	for _, at := range verdict().FindAllStringIndex(p.prose[:p.closelyRead], most) {
		if !verdictEnd().MatchString(p.after(at[1])) {
			continue
		}
		named, start := p.subjectsBefore(at[0])
		// "The tests are clean" is about their style.
		isStyle := slices.Equal(named, []Subject{Tests}) && p.prose[at[0]:at[1]] == "clean"
		if named == nil || start < read || isStyle {
			continue
		}
		read = at[1]
		signs := p.stance(start, at[1])
		for _, subject := range named {
			claims = append(claims, p.pass(subject, start, at[1], signs))
		}
	}
	for _, at := range verbFirst().FindAllStringIndex(p.prose[:p.closelyRead], most) {
		claims = append(claims, p.pass(subjectOf(p.prose[at[0]:at[1]]), at[0], at[1], p.stance(at[0], at[1])))
	}
	return claims
}

func (p paragraph) pass(subject Subject, start, end int, signs []Sign) Claim {
	trigger := strings.Join(strings.Fields(emphasis.Replace(p.text[start:end])), " ")
	trigger = strings.TrimRight(trigger, ".,;!")
	return Claim{Kind: Pass, Subject: subject, Trigger: trigger, Signs: signs, Offset: start, end: end}
}

// subjectsBefore gives what a verdict is about, and where those words start.
func (p paragraph) subjectsBefore(at int) (named []Subject, start int) {
	from := at - len(p.sentenceBefore(at))
	if from > 1 && they().MatchString(p.prose[from:at]) {
		from -= len(p.sentenceBefore(from-2)) + 2
	}
	lead := p.withCode(from, at)
	last := lastSubjectIn(lead)
	if last == nil {
		return nil, 0
	}
	named = []Subject{subjectOf(lead[last[2]:last[3]])}
	if named[0] == "" {
		return nil, 0
	}
	listed, first := named, last[2]
	for {
		earlier := earlierSubject().FindStringSubmatchIndex(lead[:first])
		if earlier == nil {
			break
		}
		listed, first = append(listed, subjectOf(lead[earlier[2]:earlier[3]])), earlier[2]
	}
	if !listOpening().MatchString(lead[:first]) {
		return named, from + last[2]
	}
	slices.Sort(listed)
	return slices.DeleteFunc(slices.Compact(listed), func(s Subject) bool { return s == "" }), from + first
}

// lastSubjectIn passes over a qualifier that holds a subject of its own, as in "tests for it and the build".
func lastSubjectIn(lead string) []int {
	match := lastSubject().FindStringSubmatchIndex(lead)
	if match == nil {
		return nil
	}
	inner := lastSubjectIn(lead[match[3]:])
	if inner == nil || !strings.Contains(lead[match[3]:match[3]+inner[2]], " and ") {
		return match
	}
	for i := range inner {
		inner[i] += match[3]
	}
	return inner
}

var inlineCode = lazy("`[^`\n]+`")

// withCode gives a part of the prose with its inline code unmasked.
func (p paragraph) withCode(from, to int) string {
	words := []byte(p.prose[from:to])
	for _, at := range inlineCode().FindAllStringIndex(p.text[from:to], -1) {
		copy(words[at[0]:], p.text[from+at[0]:from+at[1]])
	}
	return string(words)
}
