package routescore

import (
	"fmt"
	"strings"
	"testing"

	"github.com/skillgate-dev/skillgate/internal/facts/skills/judge"
	"github.com/skillgate-dev/skillgate/internal/facts/skills/router"
	"github.com/skillgate-dev/skillgate/internal/model/event"
)

func TestParseFixtures(t *testing.T) {
	for content, want := range map[string]string{
		`[{"id":"t1","query":"merge","expect":["pdf"],"note":"x"},{"query":3},7]`:                        "[{t1 merge [pdf]}] 2 <nil>",
		"\uFEFF{\"prompt\":\"a long prompt here\"}\r\n\r\n{\"id\":2,\"prompt\":\"b\",\"expect\":\" ｘ\"}": "[{a long promp a long prompt here []} {2 b [x]}] 0 <nil>",
		"{\"prompt\":\"a\"}\n{\"prompt\":":                                                               "line 2: not valid JSON",
		"{\"prompt\":\"a\"}\n\n]":                                                                        "line 3: not valid JSON",
		`[{"prompt":"a"}`:                                                                                "not valid JSON",
		`{"prompt":"a","expect":[1]}`:                                                                    `line 1: "expect" must be a list`,
		"{\"prompt\":\"caf\xe9\"}":                                                                       "save it as UTF-8",
		"":                                                                                               "no entry has",
	} {
		if got := fmt.Sprint(ParseFixtures([]byte(content))); !strings.Contains(got, want) {
			t.Errorf("%q: want %s, got %s", content, want, got)
		}
	}
}

func FuzzParseFixtures(f *testing.F) {
	f.Add([]byte(`[{"id":"t1","query":"merge","expect":["pdf"]}]`))
	f.Add([]byte("{\"prompt\":\"a\"}\n{\"prompt\":\"b\",\"expect\":null}\n"))
	f.Fuzz(func(t *testing.T, content []byte) {
		if fixtures, _, err := ParseFixtures(content); (err == nil) != (len(fixtures) > 0) {
			t.Fatalf("got %v and %v", fixtures, err)
		}
	})
}

func TestAReportCounts(t *testing.T) {
	routed := func(score float64, listed int, names ...string) (routing Routing) {
		for i, name := range names {
			routing.Ranks = append(routing.Ranks, router.Match{Name: name, Score: score})
			if i < listed {
				routing.Skills = append(routing.Skills, event.Suggestion{Name: name})
			}
		}
		return routing
	}
	wantsA, failed := Fixture{Expect: []string{"a"}}, routed(0.9, 1, "a")
	report := Report{Router: Lexical}
	report.Add(wantsA, routed(0.99, 1, "a"), 0)
	report.Add(wantsA, routed(0.9, 2, "b", "a"), 0)
	report.Add(wantsA, routed(0.1, 0, "a"), 0)
	report.Add(wantsA, routed(0.9, 1, "b", "c", "d", "a"), 0)
	report.Add(Fixture{}, routed(0.95, 1, "b"), 0)
	report.Add(Fixture{}, routed(0, 0), 0)
	report.Finish()
	got := fmt.Sprint(report.Positive, report.Negative, report.Hit1, report.Hit3, *report.Hit3AtFivePercent, report.Shortlisted, report.FalseSuggestions,
		report.Exact, report.Extra, report.Missed)
	if want := "4 2 2 3 1 2 1 2 3 2"; got != want {
		t.Errorf("want %s, got %s", want, got)
	}

	failed.Judge, report = &judge.Verdict{Failure: "judge-timeout"}, Report{Router: Judge}
	if report.Add(wantsA, failed, 0); report.Invalid != 1 || report.Missed != 1 || report.Hit1 != 0 {
		t.Errorf("the fallback counted for the judge: %+v", report)
	}
}
