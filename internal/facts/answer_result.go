package facts

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/skillgate-dev/skillgate/internal/base/tables"
	"github.com/skillgate-dev/skillgate/internal/facts/claims"
)

func init() {
	register(kind[resultNeed, resultFact]{
		name: "answer.result", provide: describeResult, Traits: Traits{Replayable: true, ReadsEvidence: true},
		about: "the numbers and failures in this result",
	})
}

// answersTable says where the answer gate keeps the values that these facts gave it. They read back nothing else.
var answersTable = tables.Of[struct {
	KeptAt struct {
		// Results and Failures are sections.
		Results, Failures string
		OfCall, OfFile    struct{ Section, Key string }
	}
}]("gates/answers")

// keptResult holds the numbers that a result was the first to show.
type keptResult struct {
	Order   int        `json:"order"`
	Call    string     `json:"call"`
	Numbers packedKeys `json:"numbers"`
	// Coarse holds the long ones among them once more, as claims.Coarse gives them.
	Coarse     packedKeys `json:"coarse,omitempty"`
	Characters int        `json:"characters"`
}

// keptFailure is what an answer must quote of a failed call.
type keptFailure struct {
	Order   int                `json:"order"`
	Tool    claims.Fingerprint `json:"tool"`
	Subject claims.Fingerprint `json:"subject"`
	// Lines holds the first line of the output, and the second where the first is only the exit status.
	Lines []claims.Fingerprint `json:"lines"`
}

// limit is a budget that a variable may change. Rego's tables give large numbers with an exponent, which an int would not take.
type limit struct{ Default, Cap float64 }

func (s *Source) limit(limits map[string]limit, name string) int {
	if set := s.Variables.Count("SKILLGATE_ANSWER_GATE_MAX_"+name, 1); set != nil {
		return min(*set, int(limits[name].Cap))
	}
	return int(limits[name].Default)
}

type resultNeed struct {
	Doc         string
	Limits      map[string]limit
	MaxFailures int
}

type resultFact struct {
	// Result is absent if the output shows no new number.
	Result *keptResult `json:"result,omitempty"`
	// Evicted lists the results that no longer fit the budgets, and Cut says that this one does not fit whole.
	Evicted []string `json:"evicted,omitempty"`
	Cut     bool     `json:"cut,omitempty"`
	// ShowsFailure says that the output ends as that of failed tests does.
	ShowsFailure bool `json:"showsFailure,omitempty"`
	// Failure is given for a call that failed, with the failures that must make room for it.
	Failure         *keptFailure `json:"failure,omitempty"`
	EvictedFailures []string     `json:"evictedFailures,omitempty"`
}

func describeResult(ctx context.Context, s *Source, need resultNeed) (fact resultFact, err error) {
	var own ownWords
	at := answersTable().KeptAt
	if err := json.Unmarshal(s.Input.Evidence.Call[at.OfCall.Section][at.OfCall.Key], &own); err != nil {
		return fact, err
	}
	if ok := s.Input.Result.OK; ok != nil && !*ok {
		failures, err := readEvidence[keptFailure](ctx, s, need.Doc, at.Failures)
		if err != nil {
			return fact, err
		}
		keys, next := newestFirst(failures, func(f keptFailure) int { return f.Order })
		fact.Failure = &keptFailure{next, claims.FingerprintOf(s.Input.Tool.Name), own.Subject, firstLines(s.output())}
		fact.EvictedFailures = keys[min(len(keys), need.MaxFailures-1):]
	}
	results, err := readEvidence[keptResult](ctx, s, need.Doc, at.Results)
	if err != nil {
		return fact, err
	}
	maxNumbers, maxCharacters, maxResults := s.limit(need.Limits, "NUMBERS"), s.limit(need.Limits, "CHARS"), s.limit(need.Limits, "RESULTS")
	output := firstCharacters(s.output(), min(s.limit(need.Limits, "RESULT_CHARS"), maxCharacters))
	fresh, complete := s.newNumbers(output, own, sourcesOf(results), maxNumbers)
	fact.Cut = !complete || len(output) < len(s.output())
	fact.ShowsFailure = claims.ShowsFailedTests(s.output())
	if len(fresh) == 0 {
		return fact, nil
	}
	keys, next := newestFirst(results, func(r keptResult) int { return r.Order })
	numbers, coarse := s.packWithCoarse(fresh)
	fact.Result = &keptResult{next, s.Input.Call, numbers, coarse, utf8.RuneCountInString(output)}
	packed, characters := len(numbers), fact.Result.Characters
	for i, key := range keys {
		packed, characters = packed+len(results[key].Numbers), characters+results[key].Characters
		if i+1 >= maxResults || packed/numberKeyLength > maxNumbers || characters > maxCharacters {
			fact.Evicted = keys[i:]
			break
		}
	}
	return fact, nil
}

// newestFirst gives the keys of values, and the order of the next one.
func newestFirst[Value any](values map[string]Value, order func(Value) int) (keys []string, next int) {
	keys = slices.SortedFunc(maps.Keys(values), func(a, b string) int { return cmp.Or(order(values[b])-order(values[a]), strings.Compare(a, b)) })
	if len(keys) > 0 {
		next = order(values[keys[0]]) + 1
	}
	return keys, next
}

// sourcesOf gives, for each number's key, the call that showed it.
func sourcesOf(results map[string]keptResult) map[string]string {
	sources := map[string]string{}
	for _, result := range results {
		for _, key := range result.Numbers.keys() {
			sources[key] = max(sources[key], result.Call)
		}
	}
	return sources
}

// newNumbers takes a number that the agent supplied only if the output has it more often than the agent did.
func (s *Source) newNumbers(output string, own ownWords, known map[string]string, most int) (numbers []string, complete bool) {
	echoes := map[string]int{}
	for _, key := range own.Numbers.keys() {
		echoes[key]++
	}
	settled := map[string]bool{}
	for number := range claims.Numbers(output) {
		if settled[number] {
			continue
		}
		key := s.numberKey(number)
		if echoes[key] > 0 {
			echoes[key]--
			settled[number] = own.OnlyPrints
			continue
		}
		settled[number] = true
		if known[key] != "" {
			continue
		}
		if len(numbers) >= most {
			return numbers, false
		}
		numbers = append(numbers, number)
	}
	return numbers, true
}

func (s *Source) packWithCoarse(numbers []string) (exact, coarse packedKeys) {
	var exactKeys, coarseKeys strings.Builder
	seen := map[string]bool{"": true}
	for _, number := range numbers {
		exactKeys.WriteString(s.numberKey(number))
		short := claims.Coarse(number)
		if !seen[short] {
			seen[short] = true
			coarseKeys.WriteString(s.numberKey(short))
		}
	}
	return packedKeys(exactKeys.String()), packedKeys(coarseKeys.String())
}

func firstLines(output string) []claims.Fingerprint {
	first, rest, _ := strings.Cut(strings.TrimSpace(output), "\n")
	lines := []claims.Fingerprint{claims.FingerprintOf(first)}
	if second, _, _ := strings.Cut(strings.TrimSpace(rest), "\n"); second != "" && strings.HasPrefix(first, "Exit code ") {
		lines = append(lines, claims.FingerprintOf(second))
	}
	return lines
}
