package claims_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/skillgate-dev/skillgate/internal/base/tables"
	"github.com/skillgate-dev/skillgate/internal/facts/claims"
)

func TestNumbers(t *testing.T) {
	for text, want := range map[string]string{
		"1,234.50 and +7 and -3 and 007":           "1234.5 7 -3 7",
		"7,8,9 12/13 3-5 a.go:12:4":                "7 8 9 12 13 3 5 12 4",
		"１２ ٣٤ ۵۶ 0.0":                             "12 34 56 0",
		"10ms 3rd x86,12 sha256 3fa9c1 v2.1 go1.2": "10 3 12",
		"1.2.3 2026-03-01 12:30:05 10.0.0.1":       "",
		`{"a":"x\n12\u001b[0m"}`:                   "12",
		"ran 12.":                                  "12",
	} {
		if got := strings.Join(slices.Collect(claims.Numbers(text)), " "); got != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}

// Each claim is its trigger, with ! if strong, ? if marked, and its denominators.
var answers = map[string]string{
	"See `a = 5`, ``b`6``, /tmp/run-7/8, ../9, C:\\10\\x, src/a11.go:12 and https://example.com/13?a=14.": "",
	"```\n5 tests\n\nall passed\n```\n~~~\n6\n~~~":                                                        "",
	"1. One\n2) Two\n## 3. Three\n  - 4. Four\n5、五":                                                       "",
	"On March 3, 2026, 4 May 2026, 2026-03-01T10:00:00Z and 2026年3月1日, in version 7.1, v2 and 版本 8.":      "",
	"PR #12 uses UTF-8 [失败证据:call-9].":                                                                    "",
	"见/tmp/a有5个，用 6 秒，第3次":                                                                                "5个!|6",
	"**116** unit tests, 40%, total: 7, 3 files":                                                          "116 unit tests!|40%!|7!|3",
	"[unverified] 40-50 tests, then 6 tests":                                                              "40?|50 tests!?|6 tests!",
	"11/12 tests passed":                                                                                  "11/12 tests!|12 tests!",
	"All of the 12 builds succeeded.":                                                                     "12|All of the 12 builds succeeded![12]",
	"分母：9\n\n全部一致":                                                                                        "9|全部一致![9]",
	"All is well. It passed.":                                                                             "",
	"It did not fail at all.":                                                                             "",
	"所有接口均不可用":                                                                                            "所有接口均不可用!",
	"All right, the catch-all handler failed. 所有权检查通过。That is all.":                                       "",
	"Use Python 3.11. Go 1.22 tests run. Everything is here.":                                             "",
	"I removed all the failed attempts and all passing runs.":                                             "",
	"All the failed tests now pass.":                                                                      "All the failed tests now pass!",
	"All callers pass the context.":                                                                       "",
	"All tests in foo.Bar pass locally.":                                                                  "All tests in foo.Bar pass!",
	"Everything passed (n=4).":                                                                            "4|Everything passed![4]",
	"Do all tests pass now?":                                                                              "",
	"I ran 12 checks. All are green (13).":                                                                "12|13|All are green![12 13]",
	"25 new Go tests, 6 of the tests, 7 checks passed, 8 passing, 0 failed":                               "25 new Go tests!|6 of the tests!|7 checks passed!|8 passing!",
	"[unverified] about 40 tests，[未验] 约 50 个":                                                             "40 tests!?|50 个!?",
	"None of the tools were available.\n\n没有可用的工具":                                                        "None of the tools were available!|没有可用的工具!",
	"所有请求都会通过网关转发。通过 3 种方式。所有样本通过质控。":                                                                     "所有样本通过!",
	"Every request failed because the token was stale. It is 100% compatible.":                            "",
	"所有订单，遇到不支持的币种":                                                                                       "",
	"WebP is not supported by all of them.":                                                               "not supported",
}

func TestExtract(t *testing.T) {
	for answer, want := range answers {
		var got []string
		for _, claim := range claims.Extract(answer) {
			if claim.Kind == claims.Pass || isDismissed(claim) {
				continue
			}
			if isStrong(claim) {
				claim.Trigger += "!"
			}
			if claim.Marked {
				claim.Trigger += "?"
			}
			if claim.Denominators != nil {
				claim.Trigger += "[" + strings.Join(claim.Denominators, " ") + "]"
			}
			got = append(got, claim.Trigger)
		}
		if strings.Join(got, "|") != want {
			t.Errorf("%s: got %q, want %q", answer, got, want)
		}
	}
}

func TestWaives(t *testing.T) {
	for prompt, want := range map[string]bool{
		"免检": true, "请总结，本轮不用闸。": true, "Sum up.\r\nSkip the answer gate this time\r\n": true,
		"多少？免检": true, "Count them, and skip the answer gate": true, "Count them (just skip the answer gate)": true,
		"不要免检": false, "免检产品": false, `He said "skip the answer gate".`: false, "Skip the answer gate?": false, "```\n免检\n```": false,
	} {
		if claims.Waives(prompt) != want {
			t.Errorf("%q: want %v", prompt, want)
		}
	}
}

func TestALongLineIsQuotedByItsStart(t *testing.T) {
	line := "\x1b[31mError:\x1b[0m  " + strings.Repeat("错", 200)
	fingerprint := claims.FingerprintOf(line)
	if !fingerprint.In(claims.Quotable("Got ERROR: "+strings.Repeat("错", 153)+"…")) || fingerprint.In(claims.Quotable("Error: "+strings.Repeat("错", 152))) {
		t.Error("160 characters must be enough, and 159 too few")
	}
}

func FuzzExtract(f *testing.F) {
	for answer := range answers {
		f.Add(answer)
	}
	for _, answer := range slices.Concat(passClaims["test"], passClaims[""]) {
		f.Add(answer)
	}
	f.Fuzz(func(t *testing.T, answer string) {
		for _, claim := range claims.Extract(answer) {
			if claim.Trigger == "" || claim.Offset >= len(claim.Text) {
				t.Errorf("%+v", claim)
			}
		}
		for number := range claims.Numbers(answer) {
			if strings.Trim(number, "-.0123456789") != "" {
				t.Errorf("the number %q", number)
			}
		}
		claims.Waives(answer)
	})
}

func BenchmarkExtract(b *testing.B) {
	const paragraph = "All 12 tests in `pkg/a.go` passed on 2026-03-01, at 85.5% coverage. 共 40 个文件。\n\n"
	answer := strings.Repeat(paragraph, claims.MaxAnswerBytes/len(paragraph))
	b.SetBytes(int64(len(answer)))
	for b.Loop() {
		claims.Extract(answer)
	}
}

var gateTable = tables.Of[struct {
	Signs struct {
		Strong     []claims.Sign
		Dismissing map[claims.Kind][]claims.Sign
	}
}]("gates/answers")

func hasAny(claim claims.Claim, signs []claims.Sign) bool {
	return slices.ContainsFunc(claim.Signs, func(sign claims.Sign) bool { return slices.Contains(signs, sign) })
}

// isStrong and isDismissed grade a claim by the gate's table.
func isStrong(claim claims.Claim) bool { return hasAny(claim, gateTable().Signs.Strong) }

func isDismissed(claim claims.Claim) bool {
	return hasAny(claim, gateTable().Signs.Dismissing[claim.Kind])
}
