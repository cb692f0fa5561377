package claims

import (
	"regexp"
	"sync"
)

// lazy compiles a pattern when it is first used, so that a process with the answer gate off pays nothing.
func lazy(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

const (
	testKinds = `(?:(?:unit|integration|e2e|end-to-end|regression|acceptance|smoke|automated|new|existing|more|other|remaining|total|` +
		`failing|passing|failed|skipped|go|python|rust|java|jest|api|ui) ){0,2}`
	countNouns = testKinds + `(?:tests?|test cases?|columns?|rows?|records?|entries|items?|chains?)\b`
	// runNouns make a measurement only together with a verdict.
	runNouns = testKinds + `(?:checks|specs|suites|cases|assertions|examples|files|packages|builds|jobs|runs|samples)\b`
	verdicts = `(?:are |were |now )?(?:passed|failed|passing|failing)\b`
)

// The words around a number.
var (
	countAfter = lazy(`(?i)^\+? *(?:[列条链项个次%]|字节|(?:percent|bytes?|times|failures?)\b|(?:-|of (?:the|these|those|my|our) )?` + countNouns +
		`|(?:` + runNouns + ` |of them )?` + verdicts + `|(?:/|of |out of ) *\d+ *(?:` + countNouns + `|passed|通过))`)
	countBefore   = lazy(`(?i)(?:(?:计数|数量|总数|通过|失败|耗时)[ :：=为是了约]*|\b(?:count|total|passed|failed|failures) *(?:[:=]|is|was|of) *)\+?$`)
	failuresAfter = lazy(`(?i)^ *fail`)
	// A label names one thing, as in "step 2 failed".
	labelBefore = lazy(`(?i)(?:\b(?:step|test|case|line|job|attempt|code|status|http|port|option|phase|issue|pr)|第) *$`)
	markBefore  = lazy(`(?i)[\[【](?:未验|unverified)[\]】][:：]? *(?:about |around |roughly |approximately |大?约 *)?[~+$≈]?(?:[\d,.]+ *(?:[-–/]|to|of) *)?$`)

	totalAfter  = lazy(`(?i)^ *(?:[列条链项个]|(?:in )?total\b|` + countNouns + `|` + runNouns + `|[a-z]+,? (?:and |are |were )?all\b)`)
	totalBefore = lazy(`(?i)(?:(?:分母|denominator|\bn) *[=:：＝]|共|全部|所有|\d */|\d+ (?:out )?of|\ball(?: of)?(?: the)?|\b(?:each|every one) of(?: the)?|\btotal(?: of|:)) *$`)
)

const (
	// englishSubject runs from "all" to its verb, within one sentence.
	englishSubject = `(?:all|every|everything)\b(?:[^.!?;\n。！？；]|\.\w){0,40}?\b`
	// "Pass" is an outcome only without an object, unlike in "all callers pass the context".
	noObject = ` *(?:$|[^a-z \x01]|(?:now|again|and|but|on|in|with|without|after|for|under|as|at|when|except|so|too|here|[a-z]+ly)\b)`
)

// Claims about all. The group of outcome that matches is the claim.
var (
	universal = lazy(`(?i)\b(?:all|every|everything)\b|全部|所有|一致`)
	lookAlike = lazy(`(?i)\ball right\b|\ball in all\b|\bthat(?: is|['’]s) all\b|\w-all\b|\ball-\w|所有[权者]|一致性`)
	// adjective finds an outcome that only describes things, as in "all the failed attempts".
	adjective = lazy(`(?i)\b(?:the|every|these|those) (failed|passed|passing|completed|identical)\b|\ball (failed|passed|passing|completed|identical) [a-z]{3,}s\b`)
	outcome   = lazy(`(?i)^(?:(` + englishSubject + `(?:passed|identical|succeed(?:s|ed)?|failed|completed|(?:is|are) green)\b)|` +
		`(` + englishSubject + `pass(?:es|ing)?\b)` + noObject + `|((?:全部|所有)[^.!?;\n。！？；]{0,30}?(?:相同|一致|通过|成功|失败|完成)))`)
	idiomBefore   = lazy(`(?i)(?:\b(?:not|at|after|above|first of)|不是|并非|没有|未|不) *$`)
	wishBefore    = lazy(`(?i)\b(?:sure|ensure|until|if|once|when|whether|verify|check|confirm|make|get)(?: that)? +$`)
	questionAfter = lazy(`^[^.!,;:\n。！，；：]*[?？]`)
)

// Claims that something, or everything, is unavailable.
var (
	unavailable   = lazy(`(?i)\b(?:unavailable|unsupported|not (?:supported|available)|no such (?:tool|interface))\b|不支持|不可用|无此接口`)
	noneAvailable = lazy(`(?i)\b(?:no (?:suitable |such )?|none of (?:the|my) )(?:tools?|interfaces?) (?:(?:are|is|were|was) )?(?:currently )?available\b|` +
		`\b(?:cannot|can['’]t|unable to) (?:use|call|run|access) any (?:tool|interface|command)s?\b|` +
		`\ball (?:the )?(?:tools|interfaces) are (?:unavailable|unsupported)\b|` +
		`(?:无法|不能)(?:使用|调用|读取|执行)任何|没有(?:任何)?(?:可用的?(?:工具|接口)|(?:工具|接口)可用)|(?:所有|全部)[^。！？\n]{0,20}?(?:不可用|不支持)`)
)

var waiver = lazy(`(?i)(?:^|[,.;:!?(\n，。；：！？（])\s*(?:(?:本次|这次|本轮|请)*\s*(?:免检|不用闸)吧?|` +
	`(?:(?:please|this time|just|and|but) +)*skip the answer gate(?: +(?:please|once|this (?:time|once)|for this (?:turn|answer|reply)))*)[ \t\r]*(?:$|[,.;!)\n，。；！）])`)
