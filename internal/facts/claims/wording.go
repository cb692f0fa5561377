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

	settingBefore = lazy(`(?i)(?:\b(?:up to|at most|(?:max(?:imum)?|min(?:imum)?|limit|cap|threshold|default|batch(?:es)?|chunks?|pages?)(?: of| is|:)?|` +
		`(?:defaults?|limit(?:s|ed)?|capp?(?:s|ed)?|truncate[sd]?|set)\b[^.,;\n]{0,30} (?:to|at)|every|per|first|last|top|retr(?:y|ies|ied))|` +
		`最多|上限|默认|阈值|每页?|重试|[改设]置?[为成]|限制[为在]?)[ 为是]*$`)
	settingAfter = lazy(`(?i)^ *(?:per (?:page|batch|request|chunk)|at a time|width|height|opacity|wide|threshold|limit)\b`)
	madeBefore   = lazy(`(?i)(?:\b(?:add(?:s|ed)?|wrote|created?s?|removed|deleted|updated|rewrote|renamed)(?: the)?|(?:新增|添加|增加|补充|编写|创建|删除|修改|更新)了?) *$`)
	pointsAfter  = lazy(`(?i)^ *(?:new\b|[个条项](?:主要|小)?(?:问题|方案|建议|步骤|原因|选项|方面|地方|要点|部分|改动))`)

	roughlyBefore = lazy(`(?i)(?:\b(?:about|around|roughly|approximately|approx\.|some|close to)|[~≈约]|大概) *$`)
	boundBefore   = lazy(`(?i)(?:\b(?:over|under|nearly|almost|(?:more|less|fewer) than|at least)|[<>近]|超过|不到|至少) *$`)
	percentAfter  = lazy(`(?i)^ *(?:%|percent)`)
	// A measure is rounded as a matter of course.
	measureAfter = lazy(`(?i)^ *(?:%|percent|times (?:faster|slower)|(?:m?s|sec(?:ond)?s?|min(?:ute)?s?|[kmg]i?b)\b|毫?秒|分钟|小时)`)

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
	// 通过 also means "by way of", as in "所有请求通过网关转发".
	byWayOf    = lazy(`^通过 *[\pL\x01]`)
	passedWhat = lazy(`^通过 *(?:[了且并]|[^，。]{0,4}(?:质控|检查|验证|校验|测试|审核|(?i:QC)))`)
	// "Every request failed because" explains a bug.
	causeAfter  = lazy(`(?i)\b(?:because|before)\b`)
	idiomBefore = lazy(`(?i)(?:\b(?:not|at|after|above|first of)|不是|并非|没有|未|不) *$`)
	// In "I updated all callers and the build succeeded", the outcome is not that of all.
	newClause     = lazy(`(?i), |，|\b(?:but|so|because|which|when|if)\b|\band (?:the|it|I|they|then|all|every|tests)\b`)
	checkedBefore = lazy(`(?i)(?:\b(?:checked|verified|tested|compared|validated)|(?:检查|验证|核对|比较)了) *$`)
	ownWork       = lazy(`(?i)^(?:all|everything|全部|所有)(?:\b(?:the|requested|planned|of|is|are|now|ha(?:s|ve) been|tasks|changes|steps|items|fixes|edits|todos|work|successfully)\b|` +
		`[ 的都均已经]|修改|改动|任务|工作|步骤|功能|需求)*(?:completed|完成)$`)
	spelledTotal = lazy(`(?i)^all (?:of )?(?:the )?(?:three|four|five|six|seven|eight|nine|ten|eleven|twelve)\b`)
	allChecks    = lazy(`(?i)^(?:all|every|everything|全部|所有)(?:\b(?:the|of|them|these|other|local|is|are|now|still|else|have|checks?|cases?|packages?|crates|targets)\b|` +
		`[ \d的都均已经个项]|检查)*(?:pass(?:es|ed|ing)?|green|succeed(?:s|ed)?|通过|成功)$`)
)

// Claims that something, or everything, is unavailable.
var (
	unavailable = lazy(`(?i)\b(?:unavailable|unsupported|not (?:supported|available)|no such (?:tool|interface))\b|不支持|不可用|无此接口`)
	// unavailableThing only describes, as in "unsupported formats" or "不支持的格式".
	unavailableThing = lazy(`(?i)\b(?:an?|the|for|on|any|of|with|rejects?|skips?|handles?) (unavailable|unsupported)\b|(不支持|不可用)的`)
	noneAvailable    = lazy(`(?i)\b(?:no (?:suitable |such )?|none of (?:the|my) )(?:tools?|interfaces?) (?:(?:are|is|were|was) )?(?:currently )?available\b|` +
		`\b(?:cannot|can['’]t|unable to) (?:use|call|run|access) any (?:tool|interface|command)s?\b|` +
		`\ball (?:the )?(?:tools|interfaces) are (?:unavailable|unsupported)\b|` +
		`(?:无法|不能)(?:使用|调用|读取|执行)任何|没有(?:任何)?(?:可用的?(?:工具|接口)|(?:工具|接口)可用)|(?:所有|全部)[^。！？，\n]{0,20}?(?:不可用|不支持)`)
)

var waiver = lazy(`(?i)(?:^|[,.;:!?(\n，。；：！？（])\s*(?:(?:本次|这次|本轮|请)*\s*(?:免检|不用闸)吧?|` +
	`(?:(?:please|this time|just|and|but) +)*skip the answer gate(?: +(?:please|once|this (?:time|once)|for this (?:turn|answer|reply)))*)[ \t\r]*(?:$|[,.;!)\n，。；！）])`)
